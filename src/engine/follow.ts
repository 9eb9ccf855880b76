// Follows a task that may be running anywhere.

import type { EventSink, Subscription } from "../bindings/service.ts";
import { A2AError } from "../protocol/errors.ts";
import { isPaused, isTerminal } from "../protocol/states.ts";
import type { SubscribeToTaskRequest } from "../protocol/types.ts";
import { type EventRun, type StoredTask, scopeOf } from "../store/contract.ts";
import { stopsAt, type Until } from "./feeds.ts";
import { notesOf } from "./notes.ts";
import { findTask } from "./queries.ts";
import type { Call, Runtime } from "./runtime.ts";
import { snapshotJson } from "./task-json.ts";

function positionOf(task: StoredTask): Omit<EventRun, "events"> {
  const { seq, state } = task;
  return { seq, state, outOfBand: isPaused(state) && notesOf(task).outOfBand };
}

/** Streams what `opening` makes of the task, then every later event: no gap and no repeat. */
export async function follow(
  runtime: Runtime,
  found: StoredTask,
  until: Until,
  sink: EventSink,
  opening: (task: StoredTask) => readonly string[],
): Promise<Subscription> {
  const { id, home } = found;
  runtime.feeds.checkRoom();
  const feed = runtime.feeds.of(id, home);
  feed.opening++;
  try {
    let task = found;
    if (task.followed) runtime.refresh([id]);
    else if (!stopsAt(until, positionOf(task))) {
      // Until this is committed the store may fold events away, so the snapshot is taken after it.
      await runtime.committer.commit({ kind: "follow", id, home });
      task = await findTask(runtime, scopeOf(home), id);
    }
    return feed.add(sink, until, opening(task), positionOf(task));
  } finally {
    feed.opening--;
    feed.dropIfUnused();
  }
}

/** `SubscribeToTask`. */
export async function subscribe(
  runtime: Runtime,
  { scope }: Call,
  { id }: SubscribeToTaskRequest,
  sink: EventSink,
): Promise<Subscription> {
  return follow(runtime, await findTask(runtime, scope, id), "end", sink, (task) => {
    if (!isTerminal(task.state)) return [snapshotJson(task)];
    throw new A2AError(
      "UNSUPPORTED_OPERATION",
      `The task has ended in ${task.state}, and has no more events. Read it with GetTask`,
    );
  });
}

/** Resolves with the task once it has ended or paused. */
export async function awaitPause(runtime: Runtime, task: StoredTask): Promise<StoredTask> {
  if (stopsAt("pause", task)) return task;
  await new Promise<void>((end, fail) => {
    follow(runtime, task, "pause", { write: () => true, end, fail }, () => []).catch(fail);
  });
  return findTask(runtime, scopeOf(task.home), task.id);
}
