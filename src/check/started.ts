// The tasks that the check has started on one interface, so that it leaves none of them open.

import { wasNotSent } from "../bindings/client-errors.ts";
import { isObject } from "../protocol/json.ts";
import { isTerminal } from "../protocol/states.ts";
import type { StreamResponse, TaskState } from "../protocol/types.ts";
import { V03 } from "../protocol/v03/names.ts";
import type { Identity, Outcome } from "./line.ts";
import { describe, type Session } from "./session.ts";

/** The most tasks that are taken from a list. */
const MAX_TASKS = 32;

/** Watches every call, valid or not: an agent that takes an invalid message has started a task too. */
export class Started {
  /** Each task that was not seen to end, and who started it. */
  readonly #open = new Map<string, Identity | undefined>();
  /** Messages that may have arrived, and whose answer never came. */
  #unanswered = 0;

  note({ operation, value, error, variation, traffic }: Outcome): void {
    const isSend = operation.startsWith("Send");
    // They have been read as the operation's responses.
    const answers = (
      isObject(value) && "status" in value ? [{ task: value }] : [value ?? []].flat()
    ) as StreamResponse[];
    for (const [index, { task, statusUpdate, artifactUpdate }] of answers.entries()) {
      const id = task?.id ?? (statusUpdate ?? artifactUpdate)?.taskId;
      const state: TaskState | undefined = (task ?? statusUpdate)?.status.state;
      if (id && state && isTerminal(state)) this.#open.delete(id);
      else if (id && isSend && index === 0 && !this.#open.has(id)) this.#open.set(id, variation.as);
    }
    const isLost = error?.code === "TIMEOUT" || (error?.code === "CONNECTION_FAILED" && !wasNotSent(error));
    // A handshake that turns a stranger away also looks like a lost connection.
    const mayHaveArrived = traffic.length > 0 && isLost && !(variation.as && error?.code !== "TIMEOUT");
    if (isSend && answers.length === 0 && mayHaveArrived) this.#unanswered++;
  }

  /** Looks for the tasks of unanswered messages in the check's own context. */
  async #findUnanswered({ line, contextId, version, tasks }: Session): Promise<void> {
    if (this.#unanswered === 0 || !contextId || version === V03) return;
    const { value } = await line.unary("ListTasks", { contextId, historyLength: 0 }, { invalid: true });
    for (const { id, status, contextId: itsContext } of value?.tasks.slice(0, MAX_TASKS) ?? []) {
      if (itsContext !== contextId || tasks.some(({ task }) => task.id === id)) continue;
      this.#unanswered--;
      if (!isTerminal(status.state)) this.#open.set(id, undefined);
    }
  }

  /** Cancels what is still open. Gives a sentence for each thing that may be left. */
  async cancelAll(session: Session): Promise<string[]> {
    await this.#findUnanswered(session);
    const left = await Promise.all(
      [...this.#open].map(async ([id, as]) => {
        const { error } = await session.line.unary("CancelTask", { id }, { as, invalid: true });
        if (!this.#open.has(id) || error?.code === "TASK_NOT_FOUND") return [];
        const now = await session.line.unary("GetTask", { id }, { as, invalid: true });
        if (!this.#open.has(id) || now.error?.code === "TASK_NOT_FOUND") return [];
        return [
          `The task ${id} is still open${error ? `: its cancel got ${describe(error)}` : " after a cancel"}`,
        ];
      }),
    );
    if (this.#unanswered > 0) left.push(["A message got no answer, so it may have started a task"]);
    return left.flat();
  }
}
