import type { Agent } from "../agent/prepare.ts";
import { A2AError } from "../protocol/errors.ts";
import { isPaused, isTerminal } from "../protocol/states.ts";
import type { CancelTaskRequest } from "../protocol/types.ts";
import type { StoredTask } from "../store/contract.ts";
import { eventStart, metadataField, statusEvent, statusJson } from "./events.ts";
import { interrupted } from "./feeds.ts";
import { notesOf } from "./notes.ts";
import { findTask } from "./queries.ts";
import type { Call, Runtime } from "./runtime.ts";
import { taskJson } from "./task-json.ts";

const CANCELED = "TASK_STATE_CANCELED";

/** A cancel loses a race only to another turn's start or end, and then tries again. */
const MAX_TRIES = 20;

/** Takes the task from whoever holds it. Raising the epoch makes that node's later writes stale. */
async function cancelWithoutLease(runtime: Runtime, agent: Agent, task: StoredTask): Promise<void> {
  const { id, home, epoch } = task;
  const updatedAt = Math.max(Date.now(), task.updatedAt);
  const json = statusJson(CANCELED, updatedAt);
  const result = await runtime.committer.commit({
    kind: "task",
    id,
    home,
    epoch,
    lease: "release",
    state: CANCELED,
    status: { json: json + metadataField(task.status), updatedAt },
    events: [statusEvent(eventStart(task), json)],
    notes: "",
    // The holder and the readers hear of it as they do of any followed task.
    follow: true,
  });
  runtime.refresh([id]);
  if (result !== "done") return;
  if (agent.adapter && isPaused(task.state)) {
    const telling = agent.adapter.canceledAtPause(id, runtime.logger);
    runtime.waitUntil?.(telling);
  }
  const { children } = notesOf(task);
  if (!children) return;
  const releasing = runtime.delegator.release(agent, id, children);
  runtime.waitUntil?.(releasing);
}

/** `CancelTask`. */
export async function cancelTask(
  runtime: Runtime,
  { agent, scope }: Call,
  { id }: CancelTaskRequest,
): Promise<string> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const task = await findTask(runtime, scope, id);
    if (task.state === CANCELED) return taskJson(task);
    if (isTerminal(task.state)) {
      throw new A2AError("TASK_NOT_CANCELABLE", `The task has already ended in ${task.state}`);
    }
    const turn = runtime.scheduler.turns.get(id);
    if (turn) {
      turn.stop("canceled", CANCELED);
      await turn.journal.closed;
    } else await cancelWithoutLease(runtime, agent, task);
  }
  throw interrupted();
}
