// Labels, and what stands in for content that is absent, awaited or failed.

import type { ComponentChildren, JSX } from "preact";
import type { Failure } from "../../../src/inspector/api.ts";
import type { TaskState } from "../../../src/protocol/types.ts";
import { stateName } from "../format.ts";
import { Icon, type IconName } from "./icon.tsx";

/** A colour with a meaning. */
export type Tone = "neutral" | "busy" | "good" | "attention" | "bad";

/** The colour of each state. */
export const STATE_TONES: Readonly<Record<TaskState, Tone>> = {
  TASK_STATE_UNSPECIFIED: "neutral",
  TASK_STATE_SUBMITTED: "neutral",
  TASK_STATE_WORKING: "busy",
  TASK_STATE_COMPLETED: "good",
  TASK_STATE_FAILED: "bad",
  TASK_STATE_CANCELED: "neutral",
  TASK_STATE_INPUT_REQUIRED: "attention",
  TASK_STATE_REJECTED: "bad",
  TASK_STATE_AUTH_REQUIRED: "attention",
};

/** A short label in a colour. */
export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A task's state. */
export function StateBadge({ state }: { state: TaskState }): JSX.Element {
  return (
    <span class={`badge state ${STATE_TONES[state]}`} title={state}>
      {stateName(state)}
    </span>
  );
}

/** Words such as tags or media types. */
export function Tags({ words }: { words: readonly string[] }): JSX.Element {
  return (
    <span class="tags">
      {words.map((word) => (
        <span class="tag" key={word}>
          {word}
        </span>
      ))}
    </span>
  );
}

interface EmptyProps {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}

/** Says why there is nothing to show. */
export function Empty({ icon, title, children }: EmptyProps): JSX.Element {
  return (
    <div class="empty">
      <span class="emblem">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Says what is being waited for. */
export function Loading({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="loading" role="status">
      <span class="spinner" />
      {children}
    </div>
  );
}

/** An error, with its protocol code. */
export function Problem({ error }: { error: Failure }): JSX.Element {
  return (
    <div class="callout bad" role="alert">
      <Icon name="error" />
      <div>
        {error.code && <strong class="mono">{error.code}</strong>}
        <p>{error.message}</p>
        {error.code === "UNAUTHENTICATED" && (
          <small>
            The inspector gets its credentials from the command that starts it, such as <code>--api-key</code>{" "}
            or <code>--bearer</code>.
          </small>
        )}
      </div>
    </div>
  );
}
