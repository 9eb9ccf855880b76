// Makes commits, each exactly once.

import { StoreError, type Write, type WriteResult } from "../contract.ts";
import { COMMIT } from "./commit-routine.ts";
import { Canceled, type Database, toStoreError } from "./database.ts";
import { pack } from "./packing.ts";
import { Caller, SETTLE } from "./receipts.ts";

/** How long a commit may take: this long, and a second for each megabyte. */
const COMMIT_MS = 10_000;

/** A write that runs out of time this often by itself is refused, since all others wait for it. */
const SLOW_TRIES = 2;

/** Who is told what a commit has brought about. */
interface Effects {
  /** These followed tasks have changed. */
  changed(ids: readonly string[]): void;
  /** A webhook has become due. */
  due(): void;
}

interface Entry {
  readonly write: Write;
  result?: WriteResult;
}

/** Splits writes into the fewest calls of `COMMIT` that keep each task's writes in order. It is nearly always one. */
function roundsOf(entries: readonly Entry[]): Entry[][] {
  const rounds: Entry[][] = [];
  const last = new Map<string | undefined, number>();
  for (const entry of entries) {
    const { write } = entry;
    const fingerprint = write.kind === "task" ? write.create?.fingerprint : undefined;
    const previous = Math.max(last.get(write.id) ?? -1, last.get(fingerprint) ?? -1);
    const round = write.kind === "task" ? previous + 1 : Math.max(previous, 0);
    last.set(write.id, round);
    if (fingerprint !== undefined) last.set(fingerprint, round);
    rounds[round] ??= [];
    rounds[round].push(entry);
  }
  return rounds;
}

/** A store's commits. */
export class Writer {
  readonly #database: Database;
  readonly #effects: Effects;
  readonly #caller = new Caller();
  /** The writes of the call whose answer was lost. */
  #doubtful: readonly Write[] | undefined;
  /** What became of such writes, for when they are sent again. */
  readonly #settled = new WeakMap<Write, WriteResult>();

  constructor(database: Database, effects: Effects) {
    this.#database = database;
    this.#effects = effects;
  }

  commit(node: string, writes: readonly Write[]): Promise<WriteResult[]> {
    return this.#caller.inTurn(async () => {
      const entries = writes.map((write): Entry => ({ write }));
      try {
        if (this.#doubtful) await this.#settle();
        for (const entry of entries) entry.result = this.#settled.get(entry.write);
        for (const round of roundsOf(entries.filter(({ result }) => !result))) await this.#make(node, round);
      } catch (error) {
        for (const entry of entries) entry.result ??= toStoreError(error);
      }
      return entries.map(({ result = "done" }) => result);
    });
  }

  /** Resolves once no commit that has failed can still take effect. */
  settled(): Promise<void> | undefined {
    return this.#doubtful && this.#caller.inTurn(() => this.#settle());
  }

  /** Rejects only with a transient error, which leaves the round in doubt. */
  async #make(node: string, round: readonly Entry[], tries = 1): Promise<void> {
    const writes = round.map(({ write }) => write);
    try {
      const columns = pack(writes);
      const timeoutMs = columns.reduce((sum, { length }) => sum + (length >> 10), COMMIT_MS);
      const values = [...this.#caller.receipt, node, ...columns];
      const [[lines = ""] = []] = await this.#database.call<[string]>(COMMIT, values, timeoutMs);
      this.#caller.advance();
      const results = this.#read(writes, lines);
      for (const [index, entry] of round.entries()) entry.result = results[index];
    } catch (cause) {
      const error = toStoreError(cause);
      if (error.transient) {
        this.#doubtful = writes;
        if (!(error instanceof Canceled)) throw error;
        await this.#settle();
      }
      for (const entry of round) {
        entry.result = this.#settled.get(entry.write);
        if (entry.result) continue;
        // One write that does not fit must not fail the others.
        if (round.length > 1) await this.#make(node, [entry]);
        else if (!error.transient) entry.result = error;
        else if (tries < SLOW_TRIES) await this.#make(node, round, tries + 1);
        else entry.result = new StoreError(`${error.message}. Raise statement_timeout to allow this write`);
      }
    }
  }

  async #settle(): Promise<void> {
    const writes = this.#doubtful;
    if (!writes) return;
    const [[lines = null] = []] = await this.#database.call<[string | null]>(
      SETTLE,
      this.#caller.receipt,
      COMMIT_MS,
    );
    this.#caller.advance();
    this.#doubtful = undefined;
    if (lines === null) return;
    const results = this.#read(writes, lines);
    for (const [index, write] of writes.entries()) this.#settled.set(write, results[index] ?? "done");
  }

  /** Reads the answer of `COMMIT`. */
  #read(writes: readonly Write[], lines: string): WriteResult[] {
    const results = writes.map((): WriteResult => "done");
    const changed: string[] = [];
    let due = false;
    for (const line of lines.split("\n")) {
      const [what, place, repeatOf = ""] = line.split(" ");
      const index = Number(place) - 1;
      if (what === "stale") results[index] = "stale";
      else if (what === "repeat") results[index] = { repeatOf };
      else if (what === "changed") changed.push(writes[index]?.id ?? "");
      else if (what === "due") due = true;
    }
    if (changed.length > 0) this.#effects.changed(changed);
    if (due) this.#effects.due();
    return results;
  }
}
