// Finds out what became of a message to a child, when the process that sent it did not live to hear.

import type { RemoteAgent } from "../client/agent.ts";
import { sameStatus } from "../client/catch-up.ts";
import { isTransient } from "../client/waits.ts";
import type { Child } from "../engine/children.ts";
import { quote } from "../protocol/errors.ts";
import { REPEATS_EXTENSION } from "../protocol/names.ts";
import type { Task } from "../protocol/types.ts";

const PAGE_SIZE = 100;

/** The task that a child's first message made, or `undefined` if there is none. Rejects if the agent cannot list. */
export async function findChild(
  remote: RemoteAgent,
  { contextId, sending }: Child,
): Promise<Task | undefined> {
  if (contextId === undefined) throw new Error("The agent took no context, so its task cannot be looked up");
  const { tasks } = await remote.listTasks({ contextId, pageSize: PAGE_SIZE, historyLength: PAGE_SIZE });
  // A context that was made for this message bears its id, and can hold no other task.
  const isOwn = contextId === sending?.messageId;
  return tasks.find(
    (task) =>
      task.contextId === contextId &&
      (isOwn || task.history?.some(({ messageId }) => messageId === sending?.messageId)),
  );
}

/**
 * The id of the task to follow, or `undefined` if the message is to be sent. `before` is the pause that it answers,
 * and `digest` a hash of what it says.
 */
export async function taskToRejoin(
  remote: RemoteAgent,
  child: Child,
  before: Task | undefined,
  digest: string,
): Promise<string | undefined> {
  if (before) {
    // A child may also have gone on by itself, as after an authorization out of band.
    const { id, status } = await remote.getTask({ id: before.id, historyLength: 0 });
    return sameStatus(status, before.status) ? undefined : id;
  }
  if (child.taskId !== undefined || !child.sending) return child.taskId;
  try {
    return (await findChild(remote, child))?.id;
  } catch (cause) {
    if (isTransient(cause)) throw cause;
    // A rerun may word its message otherwise, and it is then no repeat.
    const dropsRepeats = remote.card.capabilities.extensions?.some(({ uri }) => uri === REPEATS_EXTENSION);
    if (dropsRepeats && child.sending.digest === digest) return undefined;
    throw new Error(
      `The message of the delegation ${quote(child.name)} may have arrived before the turn was cut short. Its agent does not list tasks and would not know it as a repeat, so it is not sent again`,
      { cause },
    );
  }
}
