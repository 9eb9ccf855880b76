// Finds out why an agent has refused to cancel a task. It loads only then.

import { A2AError } from "../protocol/errors.ts";
import { isTerminal } from "../protocol/states.ts";
import type { CancelTaskRequest, Task } from "../protocol/types.ts";
import type { Connection } from "./connection.ts";
import type { CallOptions } from "./options.ts";

/** Gives the task if it is cancelled already, and otherwise throws. */
export async function afterRefusedCancel(
  connection: Connection,
  request: CancelTaskRequest,
  options: CallOptions | undefined,
  error: A2AError,
): Promise<Task> {
  // Older agents give no reason, and their status stands for several errors.
  if (!/^(TASK_NOT_CANCELABLE|UNSUPPORTED_OPERATION|INVALID_PARAMS)$/.test(error.code)) throw error;
  const task = await connection
    .unary("GetTask", { id: request.id, tenant: request.tenant }, options)
    .catch(() => undefined);
  if (!task || !isTerminal(task.status.state)) throw error;
  if (task.status.state === "TASK_STATE_CANCELED") return task;
  throw new A2AError("TASK_NOT_CANCELABLE", error.message, {
    url: error.url,
    details: error.details,
    task,
  });
}
