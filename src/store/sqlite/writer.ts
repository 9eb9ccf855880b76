// Makes commits. It holds the write lock while it decides, so it can check epochs from what it remembers,
// and forgets whenever another process has written.

import { isActive, isTerminal } from "../../protocol/states.ts";
import { type OtherWrite, stateName } from "../columns.ts";
import { REPEAT_WINDOW_MS, type WriteResult } from "../contract.ts";
import { type Database, rowsStatement, toStoreError, type Value } from "./database.ts";
import type { Packed, PackedTask } from "./packing.ts";
import { RepeatIndex } from "./repeats.ts";
import { LONG, SEQ } from "./rows.ts";
import { WebhookWriter } from "./webhooks.ts";

/** A value with more characters than this gets a row of its own. */
const LONG_VALUE = 8192;
const MAX_REMEMBERED_HOMES = 10_000;

// Any error rolls the whole transaction back, and OR FAIL spares SQLite a journal for undoing one statement.
const INSERT_TASKS = rowsStatement(16, (values) => `INSERT OR FAIL INTO tasks ${values}`);
const UPDATE_TASKS = rowsStatement(
  11,
  (values) => `UPDATE OR FAIL tasks SET
    state = column2, updated_at = coalesce(column3, updated_at), epoch = column4, holder = column5, followed = column6,
    folded_seq = coalesce(column7, folded_seq), status = coalesce(column8, status), notes = coalesce(column9, notes),
    history = coalesce(column10, history), artifacts = coalesce(column11, artifacts)
    FROM (${values}) WHERE task = column1`,
);
const INSERT_RUNS = rowsStatement(5, (values) => `INSERT OR IGNORE INTO runs ${values}`);
const ADD_COUNTS = rowsStatement(
  3,
  (values) => `INSERT OR FAIL INTO counts ${values} ON CONFLICT DO UPDATE SET tasks = tasks + excluded.tasks`,
);

/** What deciding on a write needs of a task's row. */
interface Row {
  readonly task: number;
  readonly home: number;
  state: number;
  epoch: number;
  holder: string | null;
  followed: boolean;
  seq: number;
  /** Whether the task may have rows in `runs`, `steps` or `long_values`. Most never do. */
  spread: boolean;
  /** Whether the task may have webhooks. */
  hooked: boolean;
  /** The number of the last batch that changed this row. */
  batch: number;
}

/** Rows that wait to be written together. */
class Batch {
  static #made = 0;
  readonly number = ++Batch.#made;
  readonly inserts: Value[] = [];
  readonly updates: Value[] = [];
  readonly runs: Value[] = [];
  /** Changes to `counts`, by home * 16 + state. */
  readonly counts = new Map<number, number>();

  count(home: number, state: number, change: number): void {
    const key = home * 16 + state;
    this.counts.set(key, (this.counts.get(key) ?? 0) + change);
  }
}

/** The one connection of a process that writes. */
export class Writer {
  readonly database: Database;
  readonly repeats: RepeatIndex;
  readonly webhooks: WebhookWriter;
  /** The rows of active tasks. */
  readonly #rows = new Map<string, Row>();
  readonly #homes = new Map<string, number>();
  #batch = new Batch();
  #dataVersion = -1;

  constructor(database: Database) {
    this.database = database;
    this.repeats = new RepeatIndex(database);
    this.webhooks = new WebhookWriter(database);
  }

  /** Runs `work` in a write transaction, with what is remembered made true first. */
  transaction<T>(work: () => T): T {
    try {
      const result = this.database.transaction("IMMEDIATE", () => {
        const dataVersion = this.database.number("PRAGMA data_version");
        if (dataVersion !== this.#dataVersion) {
          this.#rows.clear();
          this.repeats.catchUp();
          this.#dataVersion = dataVersion;
        }
        return work();
      });
      this.repeats.committed();
      return result;
    } catch (error) {
      this.repeats.rolledBack();
      this.#homes.clear();
      this.#batch = new Batch();
      this.#dataVersion = -1;
      throw error;
    }
  }

  /** Call it after changing a task's row other than through `commit`. */
  forget(id: string): void {
    this.#rows.delete(id);
  }

  commit(node: string, writes: readonly Packed[]): WriteResult[] {
    try {
      return this.transaction(() => {
        const fingerprints: string[] = [];
        for (const write of writes) if (write[0] === "task" && write[6] !== null) fingerprints.push(write[6]);
        const older = this.repeats.lookUp(fingerprints);
        const results = writes.map((write) =>
          write[0] === "task" ? this.#write(node, write, older) : this.#writeOther(node, write[1], write[2]),
        );
        this.#flush();
        return results;
      });
    } catch (cause) {
      const error = toStoreError(cause);
      if (writes.length === 1 || error.transient) return writes.map(() => error);
      // One write that does not fit must not fail the others.
      return writes.flatMap((write) => this.commit(node, [write]));
    }
  }

  #flush(): void {
    const { inserts, updates, runs, counts } = this.#batch;
    this.#batch = new Batch();
    this.database.runRows(INSERT_TASKS, inserts);
    this.database.runRows(UPDATE_TASKS, updates);
    this.database.runRows(INSERT_RUNS, runs);
    const changes: Value[] = [];
    for (const [key, change] of counts)
      if (change !== 0) changes.push(Math.floor(key / 16), key % 16, change);
    this.database.runRows(ADD_COUNTS, changes);
  }

  #home(packed: string): number {
    let home = this.#homes.get(packed);
    if (home === undefined) {
      const columns = packed.split("\n");
      const find = (): number =>
        this.database.number("SELECT home FROM homes WHERE agent = ? AND tenant = ? AND owner = ?", columns);
      home = find();
      if (home === 0) {
        this.database.run("INSERT INTO homes (agent, tenant, owner) VALUES (?, ?, ?)", columns);
        home = find();
      }
      if (this.#homes.size === MAX_REMEMBERED_HOMES) this.#homes.clear();
      this.#homes.set(packed, home);
    }
    return home;
  }

  /** The task's row, with any waiting change to it written. */
  #row(id: string, packedHome: string): Row | undefined {
    let row = this.#rows.get(id);
    if (!row || row.batch === this.#batch.number) this.#flush();
    if (!row) {
      const found = this.database.get<
        [number, number, number, number, string | null, number, number, number]
      >(
        `SELECT task, home, state, epoch, holder, followed, ${SEQ},
          followed AND EXISTS (SELECT 1 FROM webhooks WHERE webhooks.task = tasks.task) FROM tasks WHERE id = ?`,
        [id],
      );
      if (!found) return undefined;
      const [task, home, state, epoch, holder, followed, seq, hooked] = found;
      row = {
        task,
        home,
        state,
        epoch,
        holder,
        followed: followed === 1,
        seq,
        spread: true,
        hooked: hooked === 1,
        batch: 0,
      };
    }
    return row.home === this.#home(packedHome) ? row : undefined;
  }

  #writeOther(node: string, home: string, write: OtherWrite): WriteResult {
    const row = this.#row(write.id, home);
    if (!row) return "stale";
    if (write.kind === "delete-webhook") this.webhooks.delete(row.task, write.webhookId);
    else if (write.kind === "webhook-progress") {
      if (!this.webhooks.progress(node, row.task, row.seq, write)) return "stale";
      this.webhooks.review(row, write.next === "stop");
    } else {
      if (!row.followed) this.database.run("UPDATE tasks SET followed = 1 WHERE task = ?", [row.task]);
      row.followed = true;
      if (write.kind === "put-webhook") {
        this.webhooks.put(row.task, row.home, write.webhook);
        row.hooked = true;
        this.webhooks.review(row);
      }
    }
    if (row.followed && isTerminal(stateName(row.state))) this.#keepRuns(row, Date.now());
    return "done";
  }

  #keepRuns(row: Row, since: number): void {
    this.database.run("INSERT OR IGNORE INTO kept_runs VALUES (?, ?)", [row.task, since]);
  }

  #repeatOf(fingerprint: string, now: number, older: Map<string, number>): string | undefined {
    const task = this.repeats.recent(fingerprint) ?? older.get(fingerprint);
    if (task === undefined) return undefined;
    this.#flush();
    return this.database.get<[string]>("SELECT id FROM tasks WHERE task = ? AND created_at > ?", [
      task,
      now - REPEAT_WINDOW_MS,
    ])?.[0];
  }

  #write(node: string, write: PackedTask, older: Map<string, number>): WriteResult {
    const [
      ,
      id,
      packedHome,
      epoch,
      lease,
      context,
      fingerprint,
      givenSeq,
      eventCount,
      events,
      state,
      outOfBand,
      follow,
      updatedAt,
      status,
      notes,
      history,
      artifacts,
      steps,
      webhook,
    ] = write;
    const repeatOf = fingerprint === null ? undefined : this.#repeatOf(fingerprint, updatedAt ?? 0, older);
    if (repeatOf !== undefined) return { repeatOf };
    const row = context === null ? this.#row(id, packedHome) : this.#newRow(packedHome, fingerprint);
    if (row?.epoch !== epoch) return "stale";

    const batch = this.#batch;
    const { task, home } = row;
    const seq = givenSeq ?? row.seq + eventCount;
    const changesState = state !== row.state;
    if (changesState) {
      if (context === null) batch.count(home, row.state, -1);
      batch.count(home, state, 1);
    }
    if (lease) {
      row.epoch++;
      row.holder = lease === "take" ? node : null;
    }
    const startsFollowing = follow && !row.followed;
    row.followed ||= follow;
    row.state = state;
    row.seq = seq;
    row.batch = batch.number;

    if (artifacts !== null && !row.followed) {
      if (row.spread) this.database.run("DELETE FROM runs WHERE task = ?", [task]);
    } else if (eventCount > 0) {
      batch.runs.push(task, seq, state, outOfBand, events);
      row.spread = true;
    }
    for (const [key, result] of steps ?? []) {
      this.database.run("INSERT OR REPLACE INTO steps VALUES (?, ?, ?)", [task, key, result]);
      row.spread = true;
    }

    if (webhook) {
      this.webhooks.put(task, home, webhook);
      row.hooked = true;
    }
    if (row.hooked) this.webhooks.review(row);

    const followed = row.followed ? 1 : 0;
    const foldedSeq = artifacts === null ? null : seq;
    const notesColumn = this.#column(row, "notes", notes);
    const historyColumn = this.#column(row, "history", history);
    const artifactsColumn = this.#column(row, "artifacts", artifacts);
    if (context !== null) {
      batch.inserts.push(
        task,
        id,
        home,
        context,
        fingerprint,
        updatedAt,
        state,
        updatedAt,
        row.epoch,
        row.holder,
        followed,
        foldedSeq ?? 0,
        status,
        notesColumn ?? "",
        historyColumn ?? "[]",
        artifactsColumn ?? "[]",
      );
    } else if (
      lease ||
      changesState ||
      startsFollowing ||
      (status ?? notes ?? history ?? artifacts) !== null
    ) {
      // Chunks alone leave the row as it is.
      batch.updates.push(
        task,
        state,
        updatedAt,
        row.epoch,
        row.holder,
        followed,
        foldedSeq,
        status,
        notesColumn,
        historyColumn,
        artifactsColumn,
      );
    }

    const name = stateName(state);
    if (isActive(name)) this.#rows.set(id, row);
    else this.#rows.delete(id);
    if (isTerminal(name)) {
      if (row.spread) this.database.run("DELETE FROM steps WHERE task = ?", [task]);
      if (row.followed) this.#keepRuns(row, updatedAt ?? Date.now());
    }
    return "done";
  }

  #newRow(packedHome: string, fingerprint: string | null): Row {
    const task = this.repeats.add(fingerprint ?? undefined);
    return {
      task,
      home: this.#home(packedHome),
      state: 0,
      epoch: 0,
      holder: null,
      followed: false,
      seq: 0,
      spread: false,
      hooked: false,
      batch: 0,
    };
  }

  /** What goes in the task's row for a value, which is stored apart if it is long. */
  #column(row: Row, name: string, value: string | null): string | null {
    if (value === null) return null;
    if (value.length <= LONG_VALUE) {
      if (row.spread)
        this.database.run("DELETE FROM long_values WHERE task = ? AND name = ?", [row.task, name]);
      return value;
    }
    this.database.run("INSERT OR REPLACE INTO long_values VALUES (?, ?, ?)", [row.task, name, value]);
    row.spread = true;
    return LONG;
  }
}
