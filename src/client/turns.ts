// Starts runs, and links each to the one before it.

import { type Content, toParts } from "../protocol/content.ts";
import { newId } from "../protocol/ids.ts";
import { isPaused } from "../protocol/states.ts";
import type { Message, Task } from "../protocol/types.ts";
import type { Connection } from "./connection.ts";
import type { SendOptions } from "./options.ts";
import { type Result, resultOf } from "./result.ts";
import { Run } from "./run.ts";
import { RunStream, type TaskStream } from "./stream.ts";

/** A run that sends `content`. `before` is the paused task that it answers, if the caller has seen it. */
export function sending<Data>(
  connection: Connection,
  content: Content,
  options: SendOptions<Data>,
  before?: Task,
): Run<Data> {
  const { messageId = newId(), contextId, taskId, skill, metadata, referenceTaskIds } = options;
  const parts = toParts(content);
  if (parts.length === 0) throw new TypeError("A message needs at least one part");
  const message: Message = {
    messageId,
    contextId: contextId || undefined,
    taskId: taskId || undefined,
    role: "ROLE_USER",
    parts,
    metadata: skill === undefined ? metadata : { ...metadata, skillId: skill },
    referenceTaskIds: referenceTaskIds?.slice(),
  };
  return new Run(connection, { options, message, before: before?.id === taskId ? before : undefined });
}

/** Where a message belongs. */
export type Place = Pick<SendOptions, "contextId" | "taskId">;

/** Options with a place, unless they name their own. An id that is `undefined` names none. */
export function placed<Options extends Place>(
  place: Place,
  options: Options | undefined,
): Partial<Options> & Place {
  const { contextId = place.contextId, taskId = place.taskId } = options ?? {};
  return Object.assign({}, options, { contextId, taskId });
}

/** Where the message after a run belongs: in its context, and in its task while that is paused. */
export function placeAfter({ progress, options }: Run<unknown>): Place {
  const { task = progress.before, message } = progress;
  const waits = task && isPaused(task.status.state);
  return {
    contextId: task?.contextId || message?.contextId || options.contextId,
    taskId: waits ? task.id : undefined,
  };
}

function finish<Data>(run: Run<Data>): Promise<Result<Data>> {
  const { connection, progress } = run;
  // These belong to one message or one wait. The rest holds for the next turn too.
  const { signal, messageId, metadata, referenceTaskIds, ...kept } = run.options;
  const before = progress.task ?? progress.before;
  return resultOf(run, {
    answer: async (content, options) =>
      complete(sending(connection, content, { ...kept, ...placed(placeAfter(run), options) }, before)),
    async resume(options) {
      if (!before) return finish(run);
      return complete(
        new Run(connection, {
          options: { ...kept, wait: kept.wait || undefined, ...options, taskId: before.id },
          before,
        }),
      );
    },
  });
}

/** Runs a turn to its result. */
export async function complete<Data>(run: Run<Data>): Promise<Result<Data>> {
  const steps = run.steps();
  while (!(await steps.next()).done);
  return finish(run);
}

/** Runs a turn as a stream. */
export function streamOf<Data>(run: Run<Data>): TaskStream<Data> {
  return new RunStream(run, () => finish(run));
}
