// Writes to webhooks. Only a task that has one, or is getting one, comes here.

import { isTerminal } from "../../protocol/states.ts";
import { stateName } from "../columns.ts";
import type { NewWebhook, WebhookProgress } from "../webhook-contract.ts";
import type { Database, Value } from "./database.ts";

const IS_DUE = "(NOT stopped AND (cursor < ?2 OR pending <> ''))";

/** The SQL condition that the row's `task` has a webhook that is due. */
export const hasDueWebhook = (table: string): string =>
  `EXISTS (SELECT 1 FROM webhooks WHERE webhooks.task = ${table}.task AND due)`;

/** Use it only inside a write transaction. Texts come escaped. */
export class WebhookWriter {
  #madeDue = false;
  #blanking = false;
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** SQLite leaves old rows in the file's free space. Blanking that costs, so only writes with webhooks do it. */
  #run(sql: string, values: readonly Value[]): number {
    if (!this.#blanking) this.#database.exec("PRAGMA secure_delete = ON");
    this.#blanking = true;
    return this.#database.run(sql, values);
  }

  /** Call it after a transaction. Says whether a webhook became due in it. */
  finish(): boolean {
    if (this.#blanking) this.#database.exec("PRAGMA secure_delete = OFF");
    const madeDue = this.#madeDue;
    this.#blanking = this.#madeDue = false;
    return madeDue;
  }

  hold(node: string, serial: number): void {
    this.#run("UPDATE webhooks SET holder = ? WHERE serial = ?", [node, serial]);
  }

  put(task: number, home: number, { id, config, secrets, cursor, pending }: NewWebhook): void {
    this.#run(
      "INSERT OR REPLACE INTO webhooks (task, home, id, config, secrets, cursor, pending) VALUES (?, ?, ?, ?, ?, ?, ?)",
      [task, home, id, config, secrets, cursor, pending],
    );
  }

  delete(task: number, id: string): void {
    this.#run("DELETE FROM webhooks WHERE task = ? AND id = ?", [task, id]);
  }

  /** Says whether `node` held the webhook. */
  progress(node: string, task: number, seq: number, progress: Omit<WebhookProgress, "home">): boolean {
    const { serial, cursor, pending, next } = progress;
    const staysDue = next !== "stop" && (cursor < seq || pending !== "");
    const changed = this.#run(
      `UPDATE webhooks SET cursor = ?, pending = ?, stopped = ?, due = due AND ?, holder = ?, ready_at = coalesce(?, ready_at)
      WHERE serial = ? AND task = ? AND holder = ?`,
      [
        cursor,
        pending,
        Number(next === "stop"),
        Number(staysDue),
        next === "hold" ? node : null,
        typeof next === "number" ? Date.now() + next : null,
        serial,
        task,
        node,
      ],
    );
    return changed > 0;
  }

  /** Call it after any change to a task that has webhooks, or to one of them. */
  review({ task, seq, state }: { task: number; seq: number; state: number }, someStopped = false): void {
    const woken = this.#run(
      `UPDATE webhooks SET due = 1, ready_at = max(ready_at, ?3) WHERE task = ?1 AND NOT due AND ${IS_DUE}`,
      [task, seq, Date.now()],
    );
    this.#madeDue ||= woken > 0;
    const ended = isTerminal(stateName(state));
    if (ended || someStopped) {
      this.#run(
        "UPDATE webhooks SET secrets = '' WHERE task = ? AND NOT due AND (stopped OR ?) AND secrets <> ''",
        [task, Number(ended)],
      );
    }
  }
}
