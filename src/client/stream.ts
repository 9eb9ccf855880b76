// A turn as it happens: its events, its text and its result.

import { A2AError } from "../protocol/errors.ts";
import { fold } from "../protocol/fold.ts";
import type { StreamResponse, Task } from "../protocol/types.ts";
import { cancel } from "./operations.ts";
import type { CallOptions } from "./options.ts";
import type { Result } from "./result.ts";
import type { Run, Steps } from "./run.ts";
import { textOfEvents } from "./text.ts";

/** The events of one turn, for one reader. Leaving the loop stops following the task, which goes on. */
export interface TaskStream<Data = unknown> extends AsyncIterable<StreamResponse> {
  /** The task's id, from the first event on. */
  readonly taskId: string | undefined;
  /** What `send` would give. It can be awaited with or without reading the events. */
  readonly result: Promise<Result<Data>>;
  /** The text as it is written, and at a pause the question. Throws as `result` does. */
  text(): AsyncIterable<string>;
  /** Cancels the task, as soon as its id is known. Gives `undefined` when the agent made no task. */
  cancel(options?: CallOptions): Promise<Task | undefined>;
}

/** How many events wait for a reader that has not come, while the result is awaited. A later one gets a snapshot. */
const MAX_UNCLAIMED = 1000;

const DONE = { done: true, value: undefined } as const;

/** A `TaskStream`. It sends at once, and then reads from the agent no faster than it is read. */
export class RunStream<Data> implements TaskStream<Data> {
  readonly #run: Run<Data>;
  readonly #finish: () => Promise<Result<Data>>;
  readonly #opened: Promise<void>;
  #stop = new AbortController();
  #steps: Steps;
  #pulling: Promise<void> | undefined;
  #unread: StreamResponse[] = [];
  #read = 0;
  #reader: "awaited" | "reading" | "gone" = "awaited";
  /** Whether events passed while nobody read them. */
  #skipped = false;
  #ended = false;
  #failure: { error: unknown } | undefined;
  #result: Promise<Result<Data>> | undefined;

  constructor(run: Run<Data>, finish: () => Promise<Result<Data>>) {
    this.#run = run;
    this.#finish = finish;
    run.progress.listener = (event) => this.#hold(event);
    this.#steps = run.steps(this.#stop);
    this.#opened = this.#pull();
  }

  get taskId(): string | undefined {
    return this.#run.taskId;
  }

  get result(): Promise<Result<Data>> {
    if (!this.#result) {
      this.#result = this.#drain();
      // The loop over the events throws the same error, and its caller may never come to await this.
      this.#result.catch(() => {});
    }
    return this.#result;
  }

  text(): AsyncIterable<string> {
    return textOfEvents(
      this,
      () => this.#run.progress.before,
      () => this.result,
    );
  }

  async cancel(options?: CallOptions): Promise<Task | undefined> {
    await this.#opened;
    const { taskId: id, connection, options: sent } = this.#run;
    return id
      ? cancel(connection, { id }, { headers: sent.headers, extensions: sent.extensions, ...options })
      : undefined;
  }

  [Symbol.asyncIterator](): AsyncIterator<StreamResponse> {
    if (this.#reader !== "awaited")
      throw new TypeError("A stream is read once. Use onEvent to watch it as well");
    this.#reader = "reading";
    const { task } = this.#run.progress;
    if (this.#skipped && task) this.#unread = [{ task: fold(undefined, { task }) }];
    return { next: () => this.#next(), return: () => this.#leave() };
  }

  async #next(): Promise<IteratorResult<StreamResponse>> {
    while (this.#reader === "reading") {
      const value = this.#unread[this.#read];
      if (value) {
        this.#read++;
        return { done: false, value };
      }
      this.#unread = [];
      this.#read = 0;
      if (this.#failure) throw this.#failure.error;
      if (this.#ended) break;
      await this.#pull();
    }
    return DONE;
  }

  async #leave(): Promise<IteratorResult<StreamResponse>> {
    this.#reader = "gone";
    if (this.#result || this.#ended) return DONE;
    const steps = this.#steps;
    if (!this.#run.progress.settled)
      this.#stop.abort(new A2AError("CONNECTION_FAILED", "The stream was left"));
    // Should the result be asked for after all, following starts again from what is known.
    this.#stop = new AbortController();
    this.#steps = this.#run.steps(this.#stop);
    await steps.return();
    return DONE;
  }

  async #drain(): Promise<Result<Data>> {
    while (!this.#ended) await this.#pull();
    if (this.#failure) throw this.#failure.error;
    return this.#finish();
  }

  #hold(event: StreamResponse): void {
    if (this.#reader === "gone") return;
    if (this.#reader === "awaited" && this.#result && this.#unread.length >= MAX_UNCLAIMED)
      this.#skipped = true;
    else this.#unread.push(event);
  }

  /** Takes the next group of events. It never rejects. */
  #pull(): Promise<void> {
    const steps = this.#steps;
    this.#pulling ??= steps.next().then(
      ({ done }) => {
        this.#pulling = undefined;
        if (done && steps === this.#steps) this.#ended = true;
      },
      (error: unknown) => {
        this.#pulling = undefined;
        if (steps !== this.#steps && this.taskId) return;
        this.#ended = true;
        this.#failure = { error };
      },
    );
    return this.#pulling;
  }
}
