// A task is stored as the JSON text of its fields, so most answers are spliced together and never parsed.

import { fold } from "../protocol/fold.ts";
import { parseOwn } from "../protocol/json.ts";
import type { Artifact, Message, StreamResponse, Task } from "../protocol/types.ts";
import type { StoredTask } from "../store/contract.ts";
import { artifactsJson } from "./events.ts";

/** What a caller may see of a stored task. */
export type TaskText = Pick<StoredTask, "id" | "contextId" | "status" | "history" | "artifacts" | "tail">;

/** How much of a task to show. */
export interface TaskView {
  /** How many of the latest messages. Without it, all. */
  readonly historyLength?: number;
  /** `true` shows the field even when it is empty, and `false` leaves it out (§3.1.4). */
  readonly artifacts?: boolean;
}

/** The JSON of an empty list. */
export const NONE = "[]";

/** A task that holds only the artifacts after `events`, for `fold` to go on with. */
export function foldArtifacts(artifacts: string, events: readonly string[]): Task {
  const task: Task = { id: "", status: { state: "TASK_STATE_UNSPECIFIED" } };
  if (artifacts !== NONE) task.artifacts = parseOwn<Artifact[]>(artifacts);
  for (const event of events) {
    if (event.startsWith('{"artifactUpdate"')) fold(task, parseOwn<StreamResponse>(event));
  }
  return task;
}

function historyJson(history: string, length: number | undefined): string {
  if (length === undefined) return history;
  return length === 0 ? NONE : JSON.stringify(parseOwn<Message[]>(history).slice(-length));
}

/** The `Task`, as JSON text. */
export function taskJson(task: TaskText, view?: TaskView): string {
  let json = `{"id":"${task.id}","contextId":${JSON.stringify(task.contextId)},"status":${task.status}`;
  if (view?.artifacts !== false) {
    const { tail } = task;
    const artifacts =
      tail.length === 0 ? task.artifacts : artifactsJson(foldArtifacts(task.artifacts, tail).artifacts);
    if (artifacts !== NONE || view?.artifacts) json += `,"artifacts":${artifacts}`;
  }
  const history = historyJson(task.history, view?.historyLength);
  return history === NONE ? `${json}}` : `${json},"history":${history}}`;
}

/** The event that opens a stream, which is also the answer to a send. */
export function snapshotJson(task: TaskText, view?: TaskView): string {
  return `{"task":${taskJson(task, view)}}`;
}
