// Groups the writes of all tasks into commits. One commit is under way at a time, and the next fills meanwhile,
// so a slow disk makes commits larger and not more.

import { setTimeout as sleep } from "node:timers/promises";
import { type Store, StoreError, type Write, type WriteResult } from "../store/contract.ts";
import { sizeOf } from "../store/pages.ts";
import type { Telemetry } from "./telemetry.ts";

/** Something with a write to make. */
export interface WriteSource {
  /** Whether to wait out a store that is away. A caller who waits is better served by an error. */
  readonly patient: boolean;
  /** Called as the commit starts, so that the write holds all that has happened until then. */
  take(): Write;
  settle(result: WriteResult): void;
}

/** What became of a write that the store could make. */
export type Committed = Exclude<WriteResult, StoreError>;

interface Taken {
  readonly source: WriteSource;
  readonly write: Write;
  tries: number;
}

const MAX_WRITES = 1024;
const MAX_CHARACTERS = 8 * 1024 * 1024;
/** While writes keep arriving, a commit waits up to this many turns of the event loop for more. */
const MAX_FILLING_TURNS = 4;
/**
 * Most of a small commit's cost is its sync. So after one that took this long, the next waits a moment for as many
 * writers as were about then, up to a number past which a sync is cheap beside them. A lone writer waits at most once.
 */
const COSTLY_COMMIT_MS = 0.25;
const MAX_AWAITED = 64;
const MAX_WAIT_MS = 1;
/** Enough to get past one dropped connection. */
const IMPATIENT_TRIES = 2;
const FIRST_RETRY_MS = 25;
const MAX_RETRY_MS = 500;

function weigh(write: Write): number {
  if (write.kind !== "task") return 0;
  return sizeOf(write.events) + (write.history?.length ?? 0) + (write.artifacts?.length ?? 0);
}

/** A node's group commit. */
export class Committer {
  readonly #store: Store;
  readonly #node: string;
  readonly #telemetry: () => Telemetry | undefined;
  #waiting: WriteSource[] = [];
  #busy = false;
  #givenUp = false;
  #seen = 0;
  #turns = 0;
  #awaited = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(store: Store, node: string, telemetry: () => Telemetry | undefined) {
    this.#store = store;
    this.#node = node;
    this.#telemetry = telemetry;
  }

  enqueue(source: WriteSource): void {
    this.#waiting.push(source);
    if (!this.#busy || (this.#timer && this.#waiting.length >= this.#awaited)) this.#startFilling();
  }

  /** Makes one write. Rejects with a `StoreError`. */
  commit(write: Write): Promise<Committed> {
    return new Promise((resolve, reject) => {
      this.enqueue({
        patient: false,
        take: () => write,
        settle: (result) => (result instanceof StoreError ? reject(result) : resolve(result)),
      });
    });
  }

  /** From now on no write waits for a store that is away. */
  giveUp(): void {
    this.#givenUp = true;
  }

  #startFilling(): void {
    this.#busy = true;
    this.#seen = this.#turns = 0;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const telemetry = this.#telemetry();
    if (telemetry) telemetry.apart(() => setImmediate(this.#fill));
    else setImmediate(this.#fill);
  }

  readonly #fill = (): void => {
    const { length } = this.#waiting;
    this.#timer = undefined;
    if (length < this.#awaited) {
      this.#timer = setTimeout(this.#stopWaiting, MAX_WAIT_MS);
    } else if (length > this.#seen && length > 1 && ++this.#turns < MAX_FILLING_TURNS) {
      this.#seen = length;
      setImmediate(this.#fill);
    } else void this.#drain();
  };

  readonly #stopWaiting = (): void => {
    this.#awaited = 0;
    this.#fill();
  };

  async #drain(): Promise<void> {
    let again = await this.#attempt(this.#takeMore([]));
    for (let wait = FIRST_RETRY_MS; again.length > 0; wait = Math.min(2 * wait, MAX_RETRY_MS)) {
      await sleep(wait);
      again = await this.#attempt(this.#takeMore(again));
    }
    this.#busy = false;
    if (this.#waiting.length > 0) this.#startFilling();
  }

  #takeMore(batch: Taken[]): Taken[] {
    let size = 0;
    let count = 0;
    for (const source of this.#waiting) {
      const write = source.take();
      batch.push({ source, write, tries: 0 });
      size += weigh(write);
      if (++count === MAX_WRITES || size >= MAX_CHARACTERS) break;
    }
    this.#waiting = this.#waiting.slice(count);
    return batch;
  }

  /** Commits a batch, and gives the writes to try again. */
  async #attempt(batch: readonly Taken[]): Promise<Taken[]> {
    let results: readonly WriteResult[] = [];
    let failure: StoreError | undefined;
    const start = performance.now();
    try {
      const committing = this.#store.commit(
        this.#node,
        batch.map(({ write }) => write),
      );
      this.#telemetry()?.commit(batch.length, committing);
      results = await committing;
    } catch (cause) {
      failure = cause instanceof StoreError ? cause : new StoreError(String(cause), { cause });
    }
    const wasCostly = performance.now() - start >= COSTLY_COMMIT_MS;
    this.#awaited = wasCostly ? Math.min(batch.length + this.#waiting.length, MAX_AWAITED) : 0;
    return batch.filter((taken, index) => {
      const result = results[index] ?? failure ?? new StoreError("the store gave no result for a write");
      const waits = ++taken.tries < IMPATIENT_TRIES || taken.source.patient;
      if (result instanceof StoreError && result.transient && waits && !this.#givenUp) return true;
      taken.source.settle(result);
      return false;
    });
  }
}
