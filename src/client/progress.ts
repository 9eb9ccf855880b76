// What is known of one turn. It folds events from any source, so that each is passed on once.

import { invalidResponse, tooLarge } from "../bindings/client-errors.ts";
import { quote } from "../protocol/errors.ts";
import { fold } from "../protocol/fold.ts";
import { isPaused, isTerminal } from "../protocol/states.ts";
import type { Message, Part, StreamResponse, Task, TaskStatus } from "../protocol/types.ts";
import { isPause, missedEvents } from "./catch-up.ts";
import type { checkMediaTypes } from "./expect.ts";
import type { FollowOptions } from "./options.ts";

/** Above all that a Parley server lets a task hold by default. */
export const MAX_RESULT_BYTES = 256 * 1024 * 1024;
/** What holding a part costs beside its content, so that an endless stream of empty ones is bounded too. */
const PART_OVERHEAD = 64;

const encoder = new TextEncoder();

/** The bytes of content in parts. Unless it is `exact`, a character counts as one. */
function sizeOf(parts: readonly Part[], exact: boolean): number {
  let size = 0;
  for (const { text, raw, url, data } of parts) {
    if (raw !== undefined)
      size += Math.floor((raw.length * 3) / 4) - (raw.endsWith("==") ? 2 : raw.endsWith("=") ? 1 : 0);
    else {
      const content = text ?? url ?? JSON.stringify(data);
      size += exact ? encoder.encode(content).length : content.length;
    }
  }
  return size;
}

/** The state of one turn, as its caller has been told it. */
export class Progress {
  task: Task | undefined;
  /** The direct answer, if the agent gave one. */
  message: Message | undefined;
  /** The task as it stood before the turn. */
  before: Task | undefined;
  /** The pause that the turn answers, for as long as the agent has shown nothing newer. */
  oldPause: TaskStatus | undefined;
  /** Whether the task has ended or paused anew, or a direct answer has come. */
  settled = false;
  /** Told of each event that is news, at the moment that it is folded in. */
  listener: ((event: StreamResponse) => void) | undefined;
  /** Set before the first event, if the caller expects media types. */
  checkMediaTypes: typeof checkMediaTypes | undefined;
  readonly #options: FollowOptions;
  readonly #url: () => string;
  /** At least the size of what is held. It is measured anew only when it passes the limit. */
  #size = 0;

  constructor(options: FollowOptions, url: () => string) {
    this.#options = options;
    this.#url = url;
  }

  /** Notes the task that the turn continues. */
  continues(task: Task): void {
    this.before = task;
    if (isPaused(task.status.state)) this.oldPause = task.status;
  }

  /** Folds events in, and passes on those that are news. Nothing after the end of the turn is. */
  take(events: readonly StreamResponse[]): void {
    for (const event of events) {
      if (this.settled) break;
      if (event.task && this.task) this.#catchUp(this.task, event.task);
      else this.#apply(event);
    }
  }

  #catchUp(known: Task, snapshot: Task): void {
    this.#checkId(snapshot.id);
    for (const event of missedEvents(known, snapshot)) this.#apply(event, true);
    if (snapshot.history) known.history = [...snapshot.history];
    if (snapshot.metadata) known.metadata = snapshot.metadata;
  }

  #checkId(id: string | undefined): void {
    const expected = (this.task ?? this.before)?.id;
    if (id && expected && id !== expected)
      throw invalidResponse(this.#url(), `an event of the task ${quote(id)} in place of ${quote(expected)}`);
  }

  #apply(event: StreamResponse, fromSnapshot = event.task !== undefined): void {
    const { onTask, onEvent, expect } = this.#options;
    const isFirst = !this.task;
    if (event.message && isFirst) {
      this.message = event.message;
      this.settled = true;
    } else {
      this.#checkId(event.task?.id ?? (event.artifactUpdate ?? event.statusUpdate)?.taskId);
      // An answer's stream may open without a snapshot.
      this.task = fold(this.task ?? (this.before && fold(undefined, { task: this.before })), event);
      if (isFirst) onTask?.(fold(undefined, { task: this.task }));
    }
    const status = (event.statusUpdate ?? event.task)?.status;
    const content =
      event.artifactUpdate?.artifact.parts ??
      this.message?.parts ??
      event.task?.artifacts?.flatMap(({ parts }) => parts);
    if (content && expect?.mediaTypes)
      this.checkMediaTypes?.(content, expect.mediaTypes, { url: this.#url() });
    this.#count(content ?? (event.message ?? status?.message)?.parts ?? []);
    if (status && !(fromSnapshot && this.oldPause && isPause(status, this.oldPause))) {
      this.oldPause = undefined;
      this.settled = isTerminal(status.state) || isPaused(status.state);
    }
    this.listener?.(event);
    onEvent?.(event);
  }

  #count(parts: readonly Part[]): void {
    const given = this.#options.expect?.maxBytes;
    const exact = given !== undefined;
    const limit = given ?? MAX_RESULT_BYTES;
    const weigh = (some: readonly Part[]): number =>
      sizeOf(some, exact) + (exact ? 0 : some.length * PART_OVERHEAD);
    this.#size += weigh(parts);
    if (this.#size <= limit) return;
    const { artifacts = [], history = [], status } = this.task ?? {};
    const held = [...artifacts, ...(exact ? [] : history), this.message ?? status?.message];
    this.#size = held.reduce((size, holder) => size + weigh(holder?.parts ?? []), 0);
    if (this.#size > limit) throw tooLarge(this.#url(), limit, "expect.maxBytes");
  }
}
