// The writes that no caller waits for: leases of nodes, and deleting what has expired.

import { ACTIVE_STATES, escapeText, TERMINAL_STATES } from "../columns.ts";
import { FOLLOW_GRACE_MS, type Home, type Retention } from "../contract.ts";
import { toHome } from "./rows.ts";
import type { Writer } from "./writer.ts";

/** How many tasks one transaction deletes, so that commits never wait long. */
const PRUNE_BATCH = 500;
const EXPIRE_REPEATS_EVERY_MS = 60 * 60 * 1000;

const names = (agents: readonly string[]): string => JSON.stringify(agents.map(escapeText));

/** The store's upkeep, on the writer's connection. */
export class Upkeep {
  readonly #writer: Writer;
  #repeatsExpiredAt = Date.now();

  constructor(writer: Writer) {
    this.#writer = writer;
  }

  renew(node: string, ttlMs: number): void {
    const { database } = this.#writer;
    this.#writer.transaction(() => {
      const now = Date.now();
      database.run("INSERT OR REPLACE INTO nodes VALUES (?, ?)", [node, now + ttlMs]);
      database.run("DELETE FROM nodes WHERE expires_at <= ?", [now]);
    });
  }

  takeLapsed(node: string, agents: readonly string[], limit: number): { id: string; home: Home }[] {
    const { database } = this.#writer;
    return this.#writer.transaction(() =>
      database
        .all<[number, string, string, string, string]>(
          `SELECT task, id, agent, tenant, owner FROM tasks CROSS JOIN homes USING (home)
          WHERE state IN ${ACTIVE_STATES} AND holder IS NOT ?1 AND agent IN (SELECT value FROM json_each(?2))
            AND NOT EXISTS (SELECT 1 FROM nodes WHERE node = holder AND expires_at > ?3)
          LIMIT CAST(?4 AS INTEGER)`,
          [node, names(agents), Date.now(), limit],
        )
        .map(([task, id, ...home]) => {
          database.run("UPDATE tasks SET holder = ?, epoch = epoch + 1, followed = 1 WHERE task = ?", [
            node,
            task,
          ]);
          this.#writer.forget(id);
          return { id, home: toHome(...home) };
        }),
    );
  }

  prune(now: number, retention: Retention | undefined): boolean {
    return this.#writer.transaction(() => {
      if (now - this.#repeatsExpiredAt >= EXPIRE_REPEATS_EVERY_MS) {
        this.#writer.repeats.expire(now);
        this.#repeatsExpiredAt = now;
      }
      const trimmed = this.#trimRuns(now - FOLLOW_GRACE_MS);
      return Math.max(trimmed, retention ? this.#deleteFinished(retention) : 0) === PRUNE_BATCH;
    });
  }

  #trimRuns(before: number): number {
    const { database } = this.#writer;
    const due = database.all<[number, number]>(
      `SELECT task, folded_seq FROM kept_runs CROSS JOIN tasks USING (task) WHERE since < ? LIMIT ${PRUNE_BATCH}`,
      [before],
    );
    for (const [task, foldedSeq] of due) {
      database.run("DELETE FROM runs WHERE task = ? AND seq <= ?", [task, foldedSeq]);
      database.run("DELETE FROM kept_runs WHERE task = ?", [task]);
      database.run("UPDATE tasks SET followed = 0 WHERE task = ?", [task]);
    }
    return due.length;
  }

  #deleteFinished({ agents, finishedBefore }: Retention): number {
    const { database, repeats } = this.#writer;
    const due = database
      .all<[number]>(
        `SELECT task FROM homes CROSS JOIN tasks USING (home)
        WHERE agent IN (SELECT value FROM json_each(?)) AND state IN ${TERMINAL_STATES} AND updated_at < ?
        LIMIT ${PRUNE_BATCH}`,
        [names(agents), finishedBefore],
      )
      .map(([task]) => task);
    if (due.length === 0) return 0;
    repeats.beforeDeleting(Math.max(...due));
    const chosen = "task IN (SELECT value FROM json_each(?))";
    const list = [JSON.stringify(due)];
    database.run(
      `UPDATE counts SET tasks = tasks - gone
      FROM (SELECT home AS h, state AS s, count(*) AS gone FROM tasks WHERE ${chosen} GROUP BY home, state)
      WHERE home = h AND state = s`,
      list,
    );
    for (const table of ["runs", "kept_runs", "long_values", "tasks"])
      database.run(`DELETE FROM ${table} WHERE ${chosen}`, list);
    return due.length;
  }
}
