// Carries the context, and a paused task, from one message to the next.

import type { Content } from "../protocol/content.ts";
import type { Connection } from "./connection.ts";
import type { SendOptions } from "./options.ts";
import type { Result } from "./result.ts";
import type { Run } from "./run.ts";
import type { TaskStream } from "./stream.ts";
import { complete, type Place, placeAfter, placed, sending, streamOf } from "./turns.ts";

/** What holds for every message of a conversation. `contextId` and `taskId` take up an earlier one. */
export type ConversationOptions = Omit<SendOptions, "messageId">;

/** An exchange with one agent, one turn at a time. */
export class Conversation {
  readonly #connection: Connection;
  readonly #options: ConversationOptions;
  /** The last turn that the agent took up, and the turn after it. */
  #answered: Run<unknown> | undefined;
  #latest: Run<unknown> | undefined;

  constructor(connection: Connection, options: ConversationOptions) {
    this.#connection = connection;
    this.#options = options;
  }

  /** The context, once the agent has named it. */
  get contextId(): string | undefined {
    return this.#place().contextId;
  }

  /** The paused task that the next message will answer. */
  get taskId(): string | undefined {
    return this.#place().taskId;
  }

  /** Sends the next message, and waits until its task ends or pauses. */
  async send<Data = unknown>(content: Content, options?: SendOptions<Data>): Promise<Result<Data>> {
    return complete(this.#next(content, options));
  }

  /** Sends the next message, and follows it as it happens. */
  stream<Data = unknown>(content: Content, options?: SendOptions<Data>): TaskStream<Data> {
    return streamOf(this.#next(content, options));
  }

  #place(): Place {
    const { task, message } = this.#latest?.progress ?? {};
    if (task || message) this.#answered = this.#latest;
    const { contextId, taskId } = this.#options;
    return this.#answered ? placeAfter(this.#answered) : { contextId, taskId };
  }

  #next<Data>(content: Content, options: SendOptions<Data> | undefined): Run<Data> {
    // A schema among the conversation's own options only checks: it gives `data` no type.
    const all = { ...this.#options, ...placed(this.#place(), options) } as SendOptions<Data>;
    const run = sending(this.#connection, content, all, this.#answered?.progress.task);
    this.#latest = run;
    return run;
  }
}
