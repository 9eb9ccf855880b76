// What a turn came to, in one shape for a task and a direct message.

import { printable } from "../bindings/client-errors.ts";
import type { Content } from "../protocol/content.ts";
import { A2AError, type ErrorCode } from "../protocol/errors.ts";
import { SKILL_SCHEMAS_EXTENSION } from "../protocol/names.ts";
import { dataOf, filesOf, textOf } from "../protocol/parts.ts";
import { isPaused } from "../protocol/states.ts";
import type { TurnResult } from "../protocol/turn-result.ts";
import type { Artifact, Message, Part, Task, TaskState } from "../protocol/types.ts";
import { joined } from "./catch-up.ts";
import type { Origin } from "./expect.ts";
import type { FollowOptions, SendOptions } from "./options.ts";
import type { Run } from "./run.ts";

/** A completed task, a paused one, or a direct message. */
export interface Result<Data = unknown> extends TurnResult<Data> {
  /** Sends the next message: to the task if it is paused, and otherwise in the same context. */
  answer(content: Content, options?: SendOptions<Data>): Promise<Result<Data>>;
  /** Waits for the task to go on without a message, as after an authorization that is given out of band. */
  resume(options?: FollowOptions<Data>): Promise<Result<Data>>;
}

/** The ways on from a result. */
type Continuation<Data> = Pick<Result<Data>, "answer" | "resume">;

const FAILURES: Partial<Record<TaskState, [ErrorCode, string]>> = {
  TASK_STATE_FAILED: ["TASK_FAILED", "failed"],
  TASK_STATE_REJECTED: ["TASK_REJECTED", "was rejected"],
  TASK_STATE_CANCELED: ["TASK_CANCELED", "was cancelled"],
};

const partsOf = ({ parts }: Artifact): Part[] => (parts.length > 1 ? joined(parts) : parts);

/** Some agents complete a task with their answer in its history alone. */
function lastWordOf({ status, history }: Task): Message | undefined {
  const last = status.state === "TASK_STATE_COMPLETED" ? history?.at(-1) : undefined;
  return status.message ?? (last?.role === "ROLE_AGENT" ? last : undefined);
}

/** The result of a run that has settled. */
export async function resultOf<Data>(
  { progress, options, connection }: Run<Data>,
  continuation: Continuation<Data>,
): Promise<Result<Data>> {
  const reply = { url: connection.endpoint.interface.url, task: progress.task, message: progress.message };
  return Object.assign(await readResult(reply, options), continuation);
}

/** Reads a task, or a direct message. Throws for a task that did not succeed, or is not as expected. */
export async function readResult<Data>(
  { url, task, message: direct }: Origin & { message?: Message },
  options: SendOptions<Data>,
): Promise<TurnResult<Data>> {
  const { historyLength, expect } = options;
  const origin = { url, task };
  const message = direct ?? (task && lastWordOf(task));
  const state = task && !direct ? task.status.state : "TASK_STATE_COMPLETED";
  const said = textOf(message?.parts ?? []);
  if (task?.history && historyLength !== undefined) {
    if (historyLength > 0) task.history = task.history.slice(-historyLength);
    else delete task.history;
  }
  const [code, verb] = FAILURES[state] ?? [];
  if (code) throw new A2AError(code, `The task ${verb}${said && `: ${printable(said)}`}`, origin);
  const made = task?.artifacts?.flatMap(partsOf) ?? [];
  const parts = made.length > 0 ? made : (message?.parts ?? []);
  const completed = state === "TASK_STATE_COMPLETED";
  const checks =
    completed && (expect?.mediaTypes || expect?.schema) ? await import("./expect.ts") : undefined;
  if (expect?.mediaTypes) checks?.checkMediaTypes(parts, expect.mediaTypes, origin);
  const typed =
    task?.artifacts?.findLast(({ extensions }) => extensions?.includes(SKILL_SCHEMAS_EXTENSION))?.parts ??
    parts;
  const need = state === "TASK_STATE_AUTH_REQUIRED" ? "authorization" : "more input";
  return {
    state,
    text: textOf(parts),
    // Without a schema, `Data` is `unknown`.
    data: expect?.schema ? await checks?.checkData(typed, expect.schema, origin) : (dataOf(typed)[0] as Data),
    question: isPaused(state) ? said || `The agent needs ${need}` : undefined,
    taskId: task?.id,
    contextId: task?.contextId || message?.contextId || options.contextId,
    parts,
    get files() {
      return filesOf(parts);
    },
    task,
    message,
  };
}
