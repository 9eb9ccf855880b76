// Streams are cursors over a task's committed events. A reader that keeps up is handed each commit. One that does
// not is left alone, and reads on from the store when it can, so it costs no memory and slows no one.

import type { EventSink, Subscription } from "../bindings/service.ts";
import { A2AError } from "../protocol/errors.ts";
import { isPaused, isTerminal } from "../protocol/states.ts";
import { type EventRun, type Home, type Store, scopeOf } from "../store/contract.ts";
import { ChurnMap } from "./churn-map.ts";
import { snapshotJson } from "./task-json.ts";

/** Where a reader stops: at any pause, at a pause that is the caller's to end (§7.6.1), or with the task. */
export type Until = "pause" | "question" | "end";

/** Whether a reader stops at a task in this state. */
export function stopsAt(until: Until, { state, outOfBand }: Pick<EventRun, "state" | "outOfBand">): boolean {
  return (
    isTerminal(state) || (isPaused(state) && (until === "pause" || (until === "question" && !outOfBand)))
  );
}

/** How much a reader that is behind gets from the store at once. */
const CATCH_UP_SIZE = 256 * 1024;
const RETRY_MS = 500;

/** The error for a call that this node cannot see through. The task may well go on. */
export function interrupted(): A2AError {
  const message = "This server cannot follow the task any further. Ask for it again shortly";
  return new A2AError("UNAVAILABLE", message, { retryAfterMs: 1000 });
}

class Reader implements Subscription {
  cursor: number;
  blocked = false;
  readonly sink: EventSink;
  readonly #feed: Feed;
  readonly #until: Until;

  constructor(feed: Feed, sink: EventSink, cursor: number, until: Until) {
    this.#feed = feed;
    this.sink = sink;
    this.cursor = cursor;
    this.#until = until;
  }

  offer(run: EventRun): void {
    const missing = run.seq - this.cursor;
    if (missing <= 0 || missing > run.events.length) return;
    // The last run is written even to a full sink, since the store may have dropped it for the folded task.
    if (this.blocked && !stopsAt(this.#until, run)) return;
    this.write(missing === run.events.length ? run.events : run.events.slice(-missing), run);
  }

  write(events: readonly string[], after: Omit<EventRun, "events">): void {
    this.cursor = after.seq;
    try {
      this.blocked = !this.sink.write(events);
    } catch {
      // One binding's fault must not keep a commit from the other readers.
      this.fail(new A2AError("INTERNAL_ERROR", "An event could not be sent"));
    }
    if (stopsAt(this.#until, after) && this.#feed.remove(this)) this.sink.end();
  }

  fail(error: A2AError): void {
    if (this.#feed.remove(this)) this.sink.fail(error);
  }

  resume(): void {
    this.blocked = false;
    this.#feed.catchUp();
  }

  close(): void {
    this.#feed.remove(this);
  }
}

/** One task's readers on this node. */
class Feed {
  readonly readers = new Set<Reader>();
  /** The last event that is known to be committed. */
  head = 0;
  /** Calls that are about to add a reader, and must miss no commit meanwhile. */
  opening = 0;
  readonly #feeds: Feeds;
  readonly #id: string;
  readonly #home: Home;
  #catchingUp = false;

  constructor(feeds: Feeds, id: string, home: Home) {
    this.#feeds = feeds;
    this.#id = id;
    this.#home = home;
  }

  /** Starts a stream with `events`, which bring it to `after`. */
  add(
    sink: EventSink,
    until: Until,
    events: readonly string[],
    after: Omit<EventRun, "events">,
  ): Subscription {
    const reader = new Reader(this, sink, after.seq, until);
    this.readers.add(reader);
    this.#feeds.streams++;
    reader.write(events, after);
    if (this.#feeds.closed) reader.fail(interrupted());
    this.catchUp();
    return reader;
  }

  remove(reader: Reader): boolean {
    if (!this.readers.delete(reader)) return false;
    this.#feeds.streams--;
    this.dropIfUnused();
    return true;
  }

  dropIfUnused(): void {
    if (this.readers.size === 0 && this.opening === 0) this.#feeds.drop(this.#id);
  }

  /** Serves from the store whoever is behind and can take more. */
  catchUp(): void {
    if (this.#catchingUp || this.#cursorsBehind().size === 0) return;
    this.#catchingUp = true;
    const again = (): void => {
      this.#catchingUp = false;
      this.catchUp();
    };
    // A turn of the event loop between reads lets sockets drain, and other calls in.
    this.#readOnce().then(
      () => setImmediate(again),
      () => setTimeout(again, RETRY_MS).unref(),
    );
  }

  #cursorsBehind(): Set<number> {
    const cursors = new Set<number>();
    for (const { cursor, blocked } of this.readers) if (!blocked && cursor < this.head) cursors.add(cursor);
    return cursors;
  }

  /** Readers at the same place share a read. */
  async #readOnce(): Promise<void> {
    for (const cursor of this.#cursorsBehind()) {
      const runs = await this.#feeds.store.runs(this.#home, this.#id, cursor, CATCH_UP_SIZE);
      const [first] = runs;
      if (!first || first.seq - first.events.length > cursor) await this.#restart(cursor);
      else {
        const group = [...this.readers].filter((reader) => !reader.blocked);
        for (const run of runs) {
          for (const reader of group) {
            // What has been read is bounded, so it is written even if the sink fills up on the way.
            if (reader.cursor >= cursor && reader.cursor < run.seq) reader.blocked = false;
            if (this.readers.has(reader)) reader.offer(run);
          }
        }
      }
    }
  }

  /** The events after `cursor` have expired, so its readers get the task anew. */
  async #restart(cursor: number): Promise<void> {
    const task = await this.#feeds.store.load(scopeOf(this.#home), this.#id);
    for (const reader of this.readers) {
      if (reader.cursor !== cursor) continue;
      if (task) reader.write([snapshotJson(task)], task);
      else reader.fail(new A2AError("TASK_NOT_FOUND", "The task has been deleted"));
    }
  }
}

/** All readers on this node, by task. */
export class Feeds {
  readonly store: Store;
  /** How many streams are open. */
  streams = 0;
  closed = false;
  readonly #feeds = new ChurnMap<string, Feed>();
  readonly #maxStreams: number;

  constructor(store: Store, maxStreams: number) {
    this.store = store;
    this.#maxStreams = maxStreams;
  }

  /** Throws `UNAVAILABLE` unless another stream may open. */
  checkRoom(): void {
    if (this.streams < this.#maxStreams) return;
    const message = `This server is at its limit of ${this.#maxStreams} open streams. Try again shortly`;
    throw new A2AError("UNAVAILABLE", message, { retryAfterMs: 1000 });
  }

  /** A task's feed. Add a reader to it, or mark it as `opening`. */
  of(id: string, home: Home): Feed {
    let feed = this.#feeds.get(id);
    if (!feed) {
      feed = new Feed(this, id, home);
      this.#feeds.set(id, feed);
    }
    return feed;
  }

  has(id: string): boolean {
    return this.#feeds.has(id);
  }

  ids(): Iterable<string> {
    return this.#feeds.keys();
  }

  drop(id: string): void {
    this.#feeds.delete(id);
  }

  /** Whether a reader will need events from the store, once the run after `seq` is committed. */
  needsEvents(id: string, seq: number, readsOn: boolean): boolean {
    for (const { cursor } of this.#feeds.get(id)?.readers ?? []) if (readsOn || cursor < seq) return true;
    return false;
  }

  /** Tells of a commit made on this node. */
  publish(id: string, run: EventRun): void {
    for (const reader of this.#feeds.get(id)?.readers ?? []) reader.offer(run);
    this.advance(id, run.seq);
  }

  /** Tells that the events up to `seq` are in the store. */
  advance(id: string, seq: number): void {
    const feed = this.#feeds.get(id);
    if (!feed) return;
    feed.head = Math.max(feed.head, seq);
    feed.catchUp();
  }

  /** Ends a task's streams with an error that says to come back. */
  interrupt(id: string): void {
    for (const reader of this.#feeds.get(id)?.readers ?? []) reader.fail(interrupted());
  }

  close(): void {
    this.closed = true;
    for (const id of this.ids()) this.interrupt(id);
  }
}
