// The writes that no caller waits for: leases of nodes, and deleting what has expired.

import { ACTIVE_STATES, TERMINAL_STATES, toWebhook, unpackHome, type WebhookRow } from "../columns.ts";
import { FOLLOW_GRACE_MS, FORGET_NODES_AFTER_MS, type Home, type Retention } from "../contract.ts";
import type { StoredWebhook } from "../webhook-contract.ts";
import { nameList, PACKED_HOME } from "./rows.ts";
import { hasDueWebhook } from "./webhooks.ts";
import type { Writer } from "./writer.ts";

/** How many tasks one transaction deletes, so that commits never wait long. */
const PRUNE_BATCH = 500;
const EXPIRE_REPEATS_EVERY_MS = 60 * 60 * 1000;

/**
 * That the node ?1 may take a row, of one of the agents ?2, at the time ?3. A holder lapses only while the taker is
 * there to see it: after a laptop's sleep, the first process to wake must not take the turns of the others.
 */
const IS_FREE = `holder IS NOT ?1 AND agent IN (SELECT value FROM json_each(?2)) AND NOT EXISTS (
  SELECT 1 FROM nodes WHERE node = holder AND ?3 < ttl + max(renewed_at, coalesce(
    (SELECT iif(?3 > renewed_at + ttl / 2, ?3, resumed_at) FROM nodes WHERE node = ?1), 0)))`;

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
      database.run(
        `INSERT INTO nodes VALUES (?1, ?2, ?3, 0) ON CONFLICT DO UPDATE
        SET renewed_at = ?2, ttl = ?3, resumed_at = iif(?2 > renewed_at + ttl / 2, ?2, resumed_at)`,
        [node, now, ttlMs],
      );
      database.run("DELETE FROM nodes WHERE renewed_at + ttl < ?", [now - FORGET_NODES_AFTER_MS]);
    });
  }

  takeLapsed(node: string, agents: readonly string[], limit: number): { id: string; home: Home }[] {
    const { database } = this.#writer;
    return this.#writer.transaction(() =>
      database
        .all<[number, string, string]>(
          `SELECT task, id, ${PACKED_HOME} FROM tasks CROSS JOIN homes USING (home)
          WHERE state IN ${ACTIVE_STATES} AND ${IS_FREE} LIMIT CAST(?4 AS INTEGER)`,
          [node, nameList(agents), Date.now(), limit],
        )
        .map(([task, id, home]) => {
          database.run("UPDATE tasks SET holder = ?, epoch = epoch + 1, followed = 1 WHERE task = ?", [
            node,
            task,
          ]);
          this.#writer.forget(id);
          return { id, home: unpackHome(home) };
        }),
    );
  }

  claimWebhooks(node: string, agents: readonly string[], limit: number): StoredWebhook[] {
    const { database } = this.#writer;
    return this.#writer.transaction(() => {
      const claimed = database
        .all<WebhookRow>(
          `SELECT (SELECT id FROM tasks WHERE tasks.task = webhooks.task), ${PACKED_HOME},
            serial, id, config, secrets, cursor, pending FROM webhooks CROSS JOIN homes USING (home)
          WHERE due AND ready_at <= ?3 AND ${IS_FREE} ORDER BY ready_at, serial LIMIT CAST(?4 AS INTEGER)`,
          [node, nameList(agents), Date.now(), limit],
        )
        .map(toWebhook);
      for (const { serial } of claimed) this.#writer.webhooks.hold(node, serial);
      return claimed;
    });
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
    const due = database.all<[number, number, number]>(
      `SELECT task, folded_seq, ${hasDueWebhook("tasks")} FROM kept_runs CROSS JOIN tasks USING (task) WHERE since < ? LIMIT ${PRUNE_BATCH}`,
      [before],
    );
    for (const [task, foldedSeq, awaited] of due) {
      database.run("DELETE FROM kept_runs WHERE task = ?", [task]);
      // The webhook's next progress puts the task back in kept_runs.
      if (awaited) continue;
      database.run("DELETE FROM runs WHERE task = ? AND seq <= ?", [task, foldedSeq]);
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
          AND NOT (followed AND ${hasDueWebhook("tasks")})
        LIMIT ${PRUNE_BATCH}`,
        [nameList(agents), finishedBefore],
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
    for (const table of ["runs", "kept_runs", "long_values", "webhooks", "tasks"])
      database.run(`DELETE FROM ${table} WHERE ${chosen}`, list);
    return due.length;
  }
}
