// One message to a child: noted before it leaves, sent at most once, and followed to the child's end or next pause.

import { hash } from "node:crypto";
import type { DelegateOptions } from "../agent/delegation.ts";
import type { RemoteAgent } from "../client/agent.ts";
import type { SendOptions } from "../client/options.ts";
import type { TaskStream } from "../client/stream.ts";
import type { Child } from "../engine/children.ts";
import type { Turn } from "../engine/turn.ts";
import { A2AError, type ErrorCode } from "../protocol/errors.ts";
import { newId } from "../protocol/ids.ts";
import { sortedJson } from "../protocol/json.ts";
import { isTerminal } from "../protocol/states.ts";
import type { Message, Part, Task } from "../protocol/types.ts";
import { forwarder } from "./forward.ts";
import { taskToRejoin } from "./rejoin.ts";

/** The key, in a request's metadata, of how many agents have handed the work on. */
export const HOPS = "parleyHops";

/** What a child answered. It is saved as a step, so it is part of the stored format. */
export interface Reply {
  readonly url: string;
  readonly task?: Task;
  readonly message?: Message;
}

/** A message to a child. */
export interface Exchange {
  readonly turn: Turn;
  readonly child: Child;
  readonly remote: RemoteAgent;
  readonly parts: Part[];
  readonly options: DelegateOptions;
  readonly hops: number;
  /** The pause that the message answers. */
  readonly before: Task | undefined;
  /** Aborts when the turn is over. */
  readonly stopped: AbortSignal;
}

/** The errors by which an agent says that it has made no task. */
const REFUSALS: readonly ErrorCode[] = [
  "INVALID_PARAMS",
  "INVALID_REQUEST",
  "UNSUPPORTED_OPERATION",
  "CONTENT_TYPE_NOT_SUPPORTED",
  "EXTENSION_SUPPORT_REQUIRED",
  "RATE_LIMITED",
  "UNAUTHENTICATED",
  "PERMISSION_DENIED",
];

async function saveNotes(turn: Turn): Promise<void> {
  turn.checkOpen();
  turn.journal.saveNotes(JSON.stringify(turn.notes));
  await turn.journal.durable();
  turn.checkOpen();
}

async function follow(exchange: Exchange, open: (options: SendOptions) => TaskStream): Promise<Reply> {
  const { turn, child, remote, options, before, stopped } = exchange;
  const { mediaTypes, maxBytes } = options.expect ?? {};
  const forward = forwarder(turn, child.name, options.forward, before);
  const leave = new AbortController();
  // A message that has left is followed until its task has a name, or nobody could cancel that task.
  const leaveIfNamed = (): void => void (child.taskId !== undefined && leave.abort(turn.overReason));
  stopped.addEventListener("abort", leaveIfNamed);
  try {
    const { timeout } = options;
    const stream = open({
      signal: leave.signal,
      historyLength: 1,
      timeout,
      expect: { mediaTypes, maxBytes },
    });
    for await (const event of stream) {
      if (child.taskId === undefined && stream.taskId !== undefined) {
        child.taskId = stream.taskId;
        await saveNotes(turn);
      }
      turn.checkOpen();
      forward(event);
      await turn.journal.pace();
    }
    const { task, message, state } = await stream.result;
    return { url: remote.interface.url, task, message: state === task?.status.state ? undefined : message };
  } catch (error) {
    const ended = error instanceof A2AError && error.code.startsWith("TASK_") && error.task;
    if (ended && isTerminal(ended.status.state)) return { url: remote.interface.url, task: ended };
    throw error;
  } finally {
    stopped.removeEventListener("abort", leaveIfNamed);
  }
}

/** Sends the message unless it has arrived already, and gives what the child makes of it. */
export async function exchangeWith(exchange: Exchange): Promise<Reply> {
  const { turn, child, remote, parts, options, before, hops } = exchange;
  const { skill, metadata, acceptedOutputModes } = options;
  const digest = hash(
    "sha256",
    sortedJson([parts, skill ?? "", metadata ?? {}, options.contextId ?? ""]),
    "base64url",
  );
  const id = await taskToRejoin(remote, child, before, digest);
  const isFirstTry = child.sending === undefined;
  child.sending ??= { turn: turn.notes.turn, messageId: newId(), digest };
  const { messageId } = child.sending;
  // A context of its own finds the task again at an agent that does not drop repeats.
  if (!before && child.taskId === undefined) child.contextId = options.contextId ?? messageId;
  child.taskId ??= id;
  await saveNotes(turn);
  if (id !== undefined) return follow(exchange, (following) => remote.task(id).stream(following));

  const send = (following: SendOptions): TaskStream =>
    remote.stream(parts, {
      ...following,
      ...(before
        ? { taskId: before.id, contextId: before.contextId }
        : { contextId: child.contextId, skill, metadata }),
      messageId,
      acceptedOutputModes,
      requestMetadata: { [HOPS]: hops },
    });
  for (;;) {
    try {
      return await follow(exchange, send);
    } catch (error) {
      if (!(error instanceof A2AError && REFUSALS.includes(error.code)) || child.taskId !== undefined)
        throw error;
      // An agent may refuse a context that it did not make (§3.4.1).
      if (child.contextId !== messageId || !/context/i.test(error.message)) {
        // There is nothing to cancel, and a later turn is free to send again.
        if (isFirstTry) child.sending = undefined;
        throw error;
      }
      child.contextId = undefined;
      await saveNotes(turn);
    }
  }
}
