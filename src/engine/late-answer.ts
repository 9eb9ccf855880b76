// The answer to a send, for an agent with an adapter. The message is stored as a task like any other, but the caller
// hears of that task only once the turn announces it. A turn that answers directly instead ends with a status
// message that names no task, so a repeat of the message finds the same answer, on any node.

import { parseOwn } from "../protocol/json.ts";
import { isTerminal } from "../protocol/states.ts";
import type { Task } from "../protocol/types.ts";
import { type StoredTask, scopeOf } from "../store/contract.ts";
import type { Arrival, Begun } from "./intake.ts";
import type { Journal } from "./journal.ts";
import { findTask } from "./queries.ts";
import type { Runtime } from "./runtime.ts";
import { taskJson } from "./task-json.ts";

/** Resolves with whether the turn announced its task, or else closed. `listener` runs before any later event. */
function announcement(journal: Journal, listener?: () => void): Promise<boolean> {
  return new Promise((resolve) => {
    journal.awaitingTask?.push(() => {
      listener?.();
      resolve(true);
    });
    void journal.closed.then(() => resolve(false));
  });
}

function answerOf(task: StoredTask): string | StoredTask {
  const { message } = parseOwn<Task>(taskJson(task, { historyLength: 0, artifacts: false })).status;
  if (!message || message.taskId !== undefined) return task;
  return JSON.stringify({ message: isTerminal(task.state) ? message : { ...message, taskId: task.id } });
}

/** Stores a message through `store`. Gives the direct answer as JSON text, or the task once it is announced. */
export async function lateAnswer(
  runtime: Runtime,
  arrival: Arrival,
  store: (arrival: Arrival) => Promise<Begun | StoredTask>,
): Promise<string | Begun | StoredTask> {
  let announced: Promise<boolean> | undefined;
  const result = await store({
    ...arrival,
    onBegun(begun) {
      begun.journal.awaitingTask = [];
      announced = announcement(begun.journal, () => arrival.onBegun?.(begun));
    },
  });
  if (await announced) return result;
  const { id, home } = "journal" in result ? result.journal : result;
  const journal = runtime.scheduler.turns.get(id)?.journal;
  if (!announced && journal?.awaitingTask) await announcement(journal);
  return answerOf(await findTask(runtime, scopeOf(home), id));
}
