// The one writer of a task, for as long as this node holds its lease. It numbers and serialises events, hands
// them to the group commit, and tells readers once they are durable.

import { fold } from "../protocol/fold.ts";
import { parseOwn } from "../protocol/json.ts";
import { isActive } from "../protocol/states.ts";
import type { JsonObject, Message, Task, TaskArtifactUpdateEvent, TaskState } from "../protocol/types.ts";
import {
  type Home,
  type StoredTask,
  StoreError,
  type TaskWrite,
  type WriteResult,
} from "../store/contract.ts";
import { sizeOf } from "../store/pages.ts";
import type { Committed, WriteSource } from "./committer.ts";
import { type Deferred, deferred } from "./deferred.ts";
import {
  artifactsJson,
  contentJson,
  eventStart,
  METADATA_MARK,
  metadataField,
  statusEvent,
  statusJson,
  withMetadata,
} from "./events.ts";
import type { Runtime } from "./runtime.ts";
import { foldArtifacts, NONE, type TaskText } from "./task-json.ts";

/** Where a journal starts. */
export type JournalStart = TaskText & Pick<StoredTask, "home" | "state" | "epoch" | "seq" | "updatedAt">;

/** A handler waits once this much is not yet being committed, or has waited this long: it may never yield. */
const MAX_PENDING_SIZE = 256 * 1024;
const MAX_PENDING_MS = 10;

/** Larger artifacts are not held in memory, and stay in the store as the events that made them. */
const MAX_FOLDED_SIZE = 32 * 1024 * 1024;

const NO_EVENTS: readonly string[] = [];

/** What has happened since the last write was taken. */
class Pending {
  readonly events: string[] = [];
  size = 0;
  since = 0;
  status = false;
  history = false;
  notes: string | undefined;
  steps: [key: string, json: string][] | undefined;
  taken: Deferred<void> | undefined;
  settled: Deferred<void> | undefined;
}

/** A task's writer. */
export class Journal implements WriteSource {
  readonly patient = true;
  readonly id: string;
  readonly contextId: string;
  readonly home: Home;
  state: TaskState;
  epoch: number;
  seq: number;
  /** The last event that readers have been told of. */
  committedSeq: number;
  /** A list of `Message`. */
  history: string;
  /** The characters of artifact content that the task has been given. */
  size: number;
  /** The fields that each of the task's events starts with. */
  readonly eventStart: string;
  /** Nothing more may be added. */
  ended = false;
  /** Whether the turn's end may fold its artifacts into one write. */
  folds = true;
  /** What was added last may never be committed. */
  lost = false;
  /** The sends that wait to learn whether an adapter's turn answers with this task. */
  awaitingTask: (() => void)[] | undefined;

  readonly #runtime: Runtime;
  readonly #closed = deferred<boolean>();
  #status: string;
  #metadataField: string;
  #updatedAt: number;
  #artifacts: string;
  #tail: readonly string[];
  /** The artifacts as objects, once this turn has changed them. */
  #folded: Task | undefined;
  /** The JSON of the task's artifact, if it has had just one update. */
  #sole: string | undefined;
  #outOfBand = false;
  #pending = new Pending();
  #writing: { readonly pending: Pending; readonly write: TaskWrite } | undefined;
  /** Whether new events need no `enqueue`: one is made or will be, or the lease is not yet held. */
  #scheduled: boolean;

  /** `held` says whether this node has the lease already. If not, nothing is written before `acquire`. */
  constructor(runtime: Runtime, start: JournalStart, held: boolean) {
    this.#runtime = runtime;
    this.id = start.id;
    this.contextId = start.contextId;
    this.home = start.home;
    this.state = start.state;
    this.epoch = start.epoch;
    this.seq = this.committedSeq = start.seq;
    this.history = start.history;
    this.size = start.artifacts.length + sizeOf(start.tail);
    this.eventStart = eventStart(start);
    this.#status = start.status;
    this.#metadataField = start.seq === 0 ? "" : metadataField(start.status);
    this.#updatedAt = start.updatedAt;
    this.#artifacts = start.artifacts;
    this.#tail = start.tail;
    this.#scheduled = !held;
  }

  /** Resolves when the lease is gone: with `true` if this journal's last write is what gave it up. */
  get closed(): Promise<boolean> {
    return this.#closed.promise;
  }

  /** The task as of the last event. It holds this turn's artifacts only once `isWhole`. */
  get text(): TaskText {
    const { id, contextId, history } = this;
    return { id, contextId, history, status: this.#status, artifacts: this.#artifacts, tail: this.#tail };
  }

  /** Whether the journal has ended its turn, and kept every artifact at hand. */
  get isWhole(): boolean {
    return this.ended && this.folds && !isActive(this.state) && this.size <= MAX_FOLDED_SIZE;
  }

  /** Commits what has been added, and takes the lease with it. Rejects with a `StoreError`. */
  async acquire(first: Pick<TaskWrite, "create" | "webhook">): Promise<Committed> {
    const { create, webhook } = first;
    if (create) this.#pending.status = this.#pending.history = true;
    const write = this.#write("take", create && NONE, create, webhook);
    this.#pending = new Pending();
    const { committer, abandoned } = this.#runtime;
    // Recovery must not take this commit for an earlier one whose fate was unknown.
    const earlier = abandoned.get(this.id);
    abandoned.delete(this.id);
    try {
      const result = await committer.commit(write);
      if (result === "done") this.#committed(write);
      else if (earlier) abandoned.set(this.id, earlier);
      return result;
    } catch (error) {
      // A connection can drop after its commit.
      const entry = abandoned.get(this.id) ?? earlier;
      if (entry || (error instanceof StoreError && error.transient))
        abandoned.set(this.id, entry ? { ...entry } : { home: this.home, unstartedAt: this.epoch + 1 });
      throw error;
    }
  }

  /** Lets the sends that wait answer with the task. */
  announceTask(): void {
    for (const listener of this.awaitingTask ?? []) listener();
    this.awaitingTask = undefined;
  }

  /** Merges the metadata of the event that is added next into the task's. */
  annotate(metadata: JsonObject): void {
    const old = this.#metadataField;
    const kept = old ? parseOwn<JsonObject>(old.slice(METADATA_MARK.length)) : {};
    const field = METADATA_MARK + JSON.stringify({ ...kept, ...metadata });
    this.checkSize(field);
    this.#status = this.#status.slice(0, this.#status.length - old.length) + field;
    this.#metadataField = field;
    this.#pending.status = true;
  }

  /** Adds a status update, and gives its event. */
  status(state: TaskState, message?: Message, metadata?: JsonObject): string {
    // A clock that is set back must not reorder a task's own statuses.
    const updatedAt = Math.max(Date.now(), this.#updatedAt);
    let status = statusJson(state, updatedAt, message);
    const event = withMetadata(statusEvent(this.eventStart, status), metadata);
    if (message || metadata) this.checkSize(event);
    if (metadata) this.annotate(metadata);
    if (message) {
      const { id: taskId, contextId } = this;
      const told = fold(undefined, { statusUpdate: { taskId, contextId, status: { state, message } } });
      if (!told.status.message) status = statusJson(state, updatedAt);
      if (told.history) {
        this.history = `${this.history.slice(0, -1)},${contentJson(message)}]`;
        this.#pending.history = true;
      }
    }
    this.state = state;
    this.#status = status + this.#metadataField;
    this.#updatedAt = updatedAt;
    this.#pending.status = true;
    this.#add(event);
    return event;
  }

  /** Adds an artifact update. `event` is its JSON, and `json` its artifact's. */
  artifact(artifactUpdate: TaskArtifactUpdateEvent, event: string, json: string): void {
    const { taskSize } = this.#runtime.limits;
    const size = json.length - (artifactUpdate.append ? artifactUpdate.artifact.artifactId.length : 0);
    this.checkSize(event);
    if (this.size + size > taskSize) {
      throw new RangeError(`The task's artifacts would pass limits.taskSize, which is ${taskSize}`);
    }
    this.#sole = this.size === NONE.length ? json : undefined;
    this.size += size;
    if (this.size > MAX_FOLDED_SIZE) this.#folded = undefined;
    else {
      this.#folded ??= foldArtifacts(this.#artifacts, this.#tail);
      fold(this.#folded, { artifactUpdate });
    }
    this.#add(event);
  }

  /** Swaps the last event for one that folds alike, if it is still `event` and no commit has taken it. */
  amend(event: string, amended: string): boolean {
    const { events } = this.#pending;
    if (events.at(-1) !== event) return false;
    events[events.length - 1] = amended;
    return true;
  }

  /** Throws a `RangeError` for an event that a peer with the same limits would refuse. */
  checkSize(event: string): void {
    const { bytes } = this.#runtime.limits;
    if (event.length * 3 > bytes && Buffer.byteLength(event) > bytes) {
      throw new RangeError(`An event is past limits.bytes, which is ${bytes}. Send the content in chunks`);
    }
  }

  saveNotes(notes: string): void {
    this.#pending.notes = notes;
    this.#schedule();
  }

  saveStep(key: string, json: string): void {
    this.#pending.steps ??= [];
    this.#pending.steps.push([key, json]);
    this.#schedule();
  }

  /** Gives up the lease with the next write. A task that is still active is then any node's to take. */
  end(notes: string, outOfBand = false): void {
    this.ended = true;
    this.#outOfBand = outOfBand;
    this.saveNotes(notes);
  }

  /** What a handler that is too far ahead of the store should wait for. */
  pace(): Promise<void> | undefined {
    const pending = this.#pending;
    if (pending.size === 0 || this.ended) return undefined;
    if (pending.size < MAX_PENDING_SIZE && Date.now() - pending.since < MAX_PENDING_MS) return undefined;
    pending.taken ??= deferred();
    return pending.taken.promise;
  }

  /** Resolves once what was just added is durable, or the journal has closed. */
  durable(): Promise<void> {
    if (this.lost) return Promise.resolve();
    this.#pending.settled ??= deferred();
    return this.#pending.settled.promise;
  }

  /** Another writer has the task, or the store has failed. Whatever is not committed is dropped. */
  lose(): void {
    this.ended = this.lost = true;
    this.#pending.taken?.resolve();
    this.#pending.settled?.resolve();
    this.#closed.resolve(false);
  }

  take(): TaskWrite {
    const pending = this.#pending;
    const write = this.#write(this.ended ? "release" : undefined, this.isWhole ? this.#fold() : undefined);
    this.#pending = new Pending();
    this.#writing = { pending, write };
    pending.taken?.resolve();
    return write;
  }

  settle(result: WriteResult): void {
    if (!this.#writing) return;
    const { pending, write } = this.#writing;
    this.#writing = undefined;
    if (result === "done") this.#committed(write);
    else if (result instanceof StoreError) this.#fail(result);
    else this.lose();
    pending.settled?.resolve();
  }

  #add(event: string): void {
    const pending = this.#pending;
    if (pending.size === 0) pending.since = Date.now();
    pending.size += event.length;
    pending.events.push(event);
    this.seq++;
    this.#schedule();
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    this.#runtime.committer.enqueue(this);
  }

  #fold(): string {
    if (this.#sole !== undefined) this.#artifacts = `[${this.#sole}]`;
    else if (this.#folded || this.#tail.length > 0) {
      this.#artifacts = artifactsJson((this.#folded ?? foldArtifacts(this.#artifacts, this.#tail)).artifacts);
      this.#tail = NO_EVENTS;
    }
    return this.#artifacts;
  }

  #write(
    lease: TaskWrite["lease"],
    artifacts: string | undefined,
    create?: TaskWrite["create"],
    webhook?: TaskWrite["webhook"],
  ): TaskWrite {
    const { id, home, epoch, seq, state } = this;
    const { events, status, history, notes, steps } = this.#pending;
    const outOfBand = this.#outOfBand;
    // Readers who outlast this journal, or have not had all before this write, read on from the store.
    const follow =
      lease === "release" &&
      (isActive(state) || this.#runtime.feeds.needsEvents(id, seq - events.length, outOfBand));
    return {
      kind: "task",
      id,
      home,
      epoch,
      seq,
      state,
      events,
      outOfBand,
      lease,
      create,
      webhook,
      artifacts,
      notes,
      steps,
      follow,
      status: status ? { json: this.#status, updatedAt: this.#updatedAt } : undefined,
      history: history ? this.history : undefined,
    };
  }

  #committed({ events, state, outOfBand, lease, seq = 0 }: TaskWrite): void {
    if (lease) this.epoch++;
    this.committedSeq = seq;
    if (events.length > 0) this.#runtime.feeds.publish(this.id, { seq, events, state, outOfBand });
    if (lease === "release") {
      this.#closed.resolve(true);
      return;
    }
    this.#scheduled = false;
    const { size, notes, steps } = this.#pending;
    if (!this.lost && (size > 0 || notes !== undefined || steps)) this.#schedule();
  }

  #fail(error: StoreError): void {
    const { logger, abandoned, feeds } = this.#runtime;
    logger.error({ err: error, taskId: this.id }, "A turn was stopped, because the store could not save it");
    abandoned.set(this.id, { home: this.home, refused: true });
    feeds.interrupt(this.id);
    this.lose();
  }
}
