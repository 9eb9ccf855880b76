// The one tooltip, which explains whatever is pointed at or focused.

import { signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";

/** What a field or a header means. */
export interface Explanation {
  title: string;
  /** Its type, and whether it is required. */
  facts?: string;
  text: string;
}

const WIDTH = 320;
const ROOM_BELOW = 170;
const shown = signal<{ explanation: Explanation; anchor: DOMRect } | undefined>(undefined);

function hide(): void {
  shown.value = undefined;
}

addEventListener("keydown", ({ key }) => key === "Escape" && hide());
addEventListener("wheel", hide, { passive: true });
addEventListener("hashchange", hide);

/** A word that explains itself. */
export function Explained({
  explanation,
  children,
}: {
  explanation: Explanation;
  children: ComponentChildren;
}): JSX.Element {
  const reveal = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    shown.value = { explanation, anchor: currentTarget.getBoundingClientRect() };
  };
  return (
    <button
      type="button"
      class="explained"
      aria-describedby="tooltip"
      onPointerEnter={reveal}
      onFocus={reveal}
      onPointerLeave={hide}
      onBlur={hide}
    >
      {children}
    </button>
  );
}

/** Where explanations appear. */
export function Tooltip(): JSX.Element | null {
  if (!shown.value) return null;
  const { explanation, anchor } = shown.value;
  const left = Math.max(8, Math.min(anchor.left, innerWidth - WIDTH - 8));
  const place =
    anchor.bottom + ROOM_BELOW < innerHeight
      ? { top: `${anchor.bottom + 6}px` }
      : { bottom: `${innerHeight - anchor.top + 6}px` };
  return (
    <div
      id="tooltip"
      class="tooltip"
      role="tooltip"
      style={{ left: `${left}px`, maxWidth: `${WIDTH}px`, ...place }}
    >
      <strong>{explanation.title}</strong>
      {explanation.facts && <small>{explanation.facts}</small>}
      <p>{explanation.text}</p>
    </div>
  );
}
