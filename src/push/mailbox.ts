import type { StreamResponse, TaskPushNotificationConfig } from "../protocol/types.ts";
import { Refusal } from "./posted.ts";

/** The events of one task, as a receiver takes them. Iterating ends only when the mailbox is closed. */
export interface Mailbox extends AsyncIterable<StreamResponse> {
  /** What to give the agent. Its token opens this mailbox alone. */
  readonly config: TaskPushNotificationConfig;
  /**
   * Names the task. A delivery can arrive before the send that made the task returns, so events are held until
   * now. Those of any other task are dropped, and from now on refused.
   */
  expect(taskId: string): void;
  /** Drops what is unread, and ends the iteration. Later deliveries get 410, which tells an agent to stop. */
  close(): void;
}

/** The answer to a delivery that nobody waits for any more. */
export const closedMailbox = (): Refusal => new Refusal(410, "Nobody waits for this task any more");

interface Held {
  readonly event: StreamResponse;
  readonly taskId: string;
  readonly size: number;
}

/** A mailbox, with the side that its receiver fills. */
export class OpenMailbox implements Mailbox {
  readonly config: TaskPushNotificationConfig;
  readonly #capacity: number;
  readonly #onClose: () => void;
  readonly #readers: (() => void)[] = [];
  readonly #held: Held[] = [];
  #size = 0;
  #taskId: string | undefined;
  #closed = false;

  constructor(config: TaskPushNotificationConfig, capacity: number, onClose: () => void) {
    this.config = config;
    this.#capacity = capacity;
    this.#onClose = onClose;
  }

  /** Holds an event for the reader, or throws a `Refusal`. */
  put(event: StreamResponse, taskId: string, size: number): void {
    if (this.#closed) throw closedMailbox();
    if (taskId !== (this.#taskId ?? taskId)) throw new Refusal(403, "This token is for another task");
    if (this.#size + size > this.#capacity) {
      throw new Refusal(429, "Earlier events have not been read yet", { "retry-after": "1" });
    }
    this.#size += size;
    this.#held.push({ event, taskId, size });
    this.#wake();
  }

  expect(taskId: string): void {
    this.#taskId = taskId;
    this.#wake();
  }

  close(): void {
    this.#closed = true;
    this.#held.length = 0;
    this.#onClose();
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#readers.splice(0)) wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<StreamResponse> {
    while (!this.#closed) {
      const next = this.#taskId === undefined ? undefined : this.#held.shift();
      this.#size -= next?.size ?? 0;
      if (!next) await new Promise<void>((wake) => this.#readers.push(wake));
      else if (next.taskId === this.#taskId) yield next.event;
    }
  }
}
