// The tasks that the page has seen, and when it saw them change.

import { fold } from "../../../src/protocol/fold.ts";
import type { StreamResponse, Task, TaskState } from "../../../src/protocol/types.ts";
import { agentKey } from "./backend.ts";
import { repaint } from "./repaint.ts";

/** A task, and its course by the back end's clock. */
export interface Tracked {
  task: Task;
  /** The key of its agent. */
  readonly agent: string;
  readonly states: { state: TaskState; at: number }[];
  /** When its artifacts grew. */
  readonly chunks: number[];
}

const MAX_TASKS = 200;
const MAX_MARKS = 100_000;

/** By id, oldest first. */
export const tracked = new Map<string, Tracked>();

/** The tasks of the agent on show, latest first. */
export function seenTasks(): Task[] {
  return [...tracked.values()]
    .flatMap(({ task, agent }) => (agent === agentKey.value ? [task] : []))
    .reverse();
}

/** Folds an event into its task. A direct message has none. */
export function track(event: StreamResponse, at: number): Tracked | undefined {
  const id = event.task?.id ?? (event.statusUpdate ?? event.artifactUpdate ?? event.message)?.taskId ?? "";
  const known = tracked.get(id);
  if (event.message && !known) return undefined;
  const task = fold(known?.task, event);
  const entry = known ?? { task, agent: agentKey.peek(), states: [], chunks: [] };
  entry.task = task;
  tracked.set(id, entry);
  if (tracked.size > MAX_TASKS) tracked.delete(tracked.keys().next().value ?? "");
  const { state } = task.status;
  if (entry.states.at(-1)?.state !== state && entry.states.length < MAX_MARKS)
    entry.states.push({ state, at });
  if (event.artifactUpdate && entry.chunks.length < MAX_MARKS) entry.chunks.push(at);
  repaint();
  return entry;
}
