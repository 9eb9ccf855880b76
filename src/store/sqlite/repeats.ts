// Finds the task that a fingerprint made. Fingerprints are random, so an index on them would write a page
// for every task. They are committed in the task's row, indexed in memory, and moved to a table in sorted bulk.

import { REPEAT_WINDOW_MS } from "../contract.ts";
import type { Database } from "./database.ts";

/** Bounds the memory, and what start-up reads. */
const MAX_RECENT = 16_384;

const MOVE = `INSERT OR REPLACE INTO repeats
  SELECT fingerprint, task FROM tasks WHERE task > ? AND fingerprint IS NOT NULL ORDER BY fingerprint, task`;

/** Use it only inside a write transaction. It also hands out task numbers, which never go back. */
export class RepeatIndex {
  readonly #database: Database;
  readonly #recent = new Map<string, number>();
  /** Tasks up to this one are in the table. */
  #mark = -1;
  /** Tasks up to this one are in the table or in memory. */
  #last = 0;
  #uncommitted: string[] = [];
  #committedLast = 0;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Reads what another process has added. */
  catchUp(): void {
    const mark = this.#database.number("SELECT task FROM repeats_mark");
    if (mark !== this.#mark) {
      this.#recent.clear();
      this.#mark = this.#last = mark;
    }
    const added = this.#database.all<[number, string | null]>(
      "SELECT task, fingerprint FROM tasks WHERE task > ? ORDER BY task",
      [this.#last],
    );
    for (const [task, fingerprint] of added) {
      if (fingerprint !== null) this.#recent.set(fingerprint, task);
      this.#last = task;
    }
    this.#committedLast = this.#last;
  }

  /** The tasks in the table that these fingerprints made. One query serves a whole commit. */
  lookUp(fingerprints: readonly string[]): Map<string, number> {
    if (fingerprints.length === 0 || this.#mark === 0) return new Map();
    const [found = "{}"] =
      this.#database.get<[string]>(
        "SELECT json_group_object(fingerprint, task) FROM json_each(?) CROSS JOIN repeats ON fingerprint = value",
        [JSON.stringify(fingerprints)],
      ) ?? [];
    return new Map(Object.entries<number>(JSON.parse(found)));
  }

  /** The task that a fingerprint made since the last move. */
  recent(fingerprint: string): number | undefined {
    return this.#recent.get(fingerprint);
  }

  /** The number of a new task. */
  add(fingerprint: string | undefined): number {
    this.#last++;
    if (fingerprint !== undefined) {
      this.#recent.set(fingerprint, this.#last);
      this.#uncommitted.push(fingerprint);
    }
    return this.#last;
  }

  committed(): void {
    this.#uncommitted = [];
    this.#committedLast = this.#last;
  }

  rolledBack(): void {
    for (const fingerprint of this.#uncommitted) this.#recent.delete(fingerprint);
    this.#uncommitted = [];
    this.#last = this.#committedLast;
  }

  get isFull(): boolean {
    return this.#last - this.#mark >= MAX_RECENT;
  }

  /** Call it before deleting a task: the mark must remember the highest number once its row is gone. */
  beforeDeleting(task: number): void {
    if (task === this.#last) this.move();
  }

  /** Moves the recent fingerprints to the table. If that is rolled back, `catchUp` reads them again. */
  move(): void {
    this.#database.run(MOVE, [this.#mark]);
    this.#database.run("UPDATE repeats_mark SET task = ?", [this.#last]);
    this.#recent.clear();
    this.#mark = this.#last;
  }

  /** Deletes the fingerprints that are too old to matter. Task numbers rise with time, so one number bounds them. */
  expire(now: number): void {
    let [low, high] = [0, this.#mark];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      const createdAt = this.#database.number(
        "SELECT created_at FROM tasks WHERE task >= ? ORDER BY task LIMIT 1",
        [middle],
      );
      if (createdAt <= now - REPEAT_WINDOW_MS) low = middle;
      else high = middle - 1;
    }
    if (low > 0) this.#database.run("DELETE FROM repeats WHERE task <= ?", [low]);
  }
}
