// The frame of a view, and the pieces that views share.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "./icon.tsx";

interface HeaderProps {
  title: string;
  children?: ComponentChildren;
}

/** A view's title, with its controls. */
export function ViewHeader({ title, children }: HeaderProps): JSX.Element {
  return (
    <header class="view-header">
      <h1>{title}</h1>
      <div class="view-controls">{children}</div>
    </header>
  );
}

/** A view that is one scrolling column. */
export function Page({
  title,
  controls,
  children,
}: HeaderProps & { controls?: ComponentChildren }): JSX.Element {
  return (
    <>
      <ViewHeader title={title}>{controls}</ViewHeader>
      <div class="scroller">
        <div class="page">{children}</div>
      </div>
    </>
  );
}

interface DisclosureProps {
  summary: ComponentChildren;
  /** Called only while it is open. */
  children(): ComponentChildren;
  open?: boolean;
}

/** A row that opens. */
export function Disclosure({ summary, children, open = false }: DisclosureProps): JSX.Element {
  const [isOpen, setOpen] = useState(open);
  return (
    <details class="disclosure" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        {summary}
      </summary>
      {isOpen && <div class="disclosed">{children()}</div>}
    </details>
  );
}

interface PagedProps<Item> {
  items: readonly Item[];
  children(item: Item, index: number): ComponentChildren;
}

const STEP = 100;

/** The start of a list of any length, and a button for more. */
export function Paged<Item>({ items, children }: PagedProps<Item>): JSX.Element {
  const [shown, setShown] = useState(STEP);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown * 2)}>
          Show more ({(items.length - shown).toLocaleString("en")} left)
        </button>
      )}
    </>
  );
}
