// The catalogue's SQLite file.

import { resolve } from "node:path";
import { parseOwn } from "../protocol/json.ts";
import { StoreError } from "../store/contract.ts";
import { Database, toStoreError } from "../store/sqlite/database.ts";
import { createFile } from "../store/sqlite/store.ts";
import type { Listing } from "./listing.ts";
import type { HeldCard } from "./visit.ts";

/** "PRLR": marks a file as a registry's. */
const APPLICATION_ID = 0x50524c52;
const FORMAT = 1;

/** All that is known of one agent. */
export interface Row {
  /** The operator named it, so its host need not be public. */
  readonly trusted: boolean;
  /** From the last card that was read. */
  readonly listing: Listing;
  readonly held?: HeldCard;
  /** Why the last try failed, and how many in a row have. */
  readonly failure?: { readonly reason: string; readonly count: number };
  readonly checkedAt?: number;
  readonly dueAt: number;
}

function prepare(database: Database): void {
  const [application, format = 0, tables] =
    database.get<[number, number, number]>(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version",
    ) ?? [];
  if (application !== APPLICATION_ID && (application !== 0 || tables !== 0))
    throw new Error("it holds something else. Choose a file for the registry alone");
  if (format > FORMAT) throw new Error("a newer version of Parley wrote it. Upgrade parley-a2a");
  database.exec(`
    PRAGMA application_id = ${APPLICATION_ID};
    PRAGMA user_version = ${FORMAT};
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS agents (url TEXT NOT NULL UNIQUE, card_url TEXT NOT NULL, due_at INTEGER NOT NULL, row TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS agents_by_card ON agents (card_url);
    CREATE INDEX IF NOT EXISTS agents_due ON agents (due_at, url);
  `);
}

/** Rows by the URL that each agent was added under. */
export class CatalogueFile {
  readonly #database: Database;

  /** `"memory"` keeps nothing. */
  constructor(store: string) {
    const path = store === "memory" || store === ":memory:" ? undefined : resolve(store);
    let database: Database | undefined;
    try {
      if (path) createFile(path);
      database = new Database(path ?? ":memory:");
      prepare(database);
    } catch (cause) {
      database?.close();
      throw new StoreError(`Cannot open the catalogue ${path}: ${toStoreError(cause).message}`, { cause });
    }
    this.#database = database;
  }

  /** Oldest first. */
  urls(): string[] {
    return this.#database.all<[string]>("SELECT url FROM agents ORDER BY rowid").flat();
  }

  /** The agents whose card is at `cardUrl`. */
  urlsOfCard(cardUrl: string): string[] {
    return this.#database.all<[string]>("SELECT url FROM agents WHERE card_url = ?", [cardUrl]).flat();
  }

  /** The agents that are to be tried next, and when. */
  next(count: number): [url: string, dueAt: number][] {
    return this.#database.all("SELECT url, due_at FROM agents ORDER BY due_at LIMIT ?", [count]);
  }

  get(url: string): Row | undefined {
    const found = this.#database.get<[string]>("SELECT row FROM agents WHERE url = ?", [url]);
    return found && parseOwn<Row>(found[0]);
  }

  /** Only what someone has asked for is `durable`. A refresh that a power cut loses is done again. */
  put(url: string, row: Row, durable: boolean): void {
    this.#database.exec(`PRAGMA synchronous = ${durable ? "FULL" : "NORMAL"}`);
    this.#database.run(
      `INSERT INTO agents VALUES (?, ?, ?, ?)
       ON CONFLICT (url) DO UPDATE SET card_url = excluded.card_url, due_at = excluded.due_at, row = excluded.row`,
      [url, row.listing.entry.cardUrl, Math.ceil(row.dueAt), JSON.stringify(row)],
    );
  }

  delete(url: string): void {
    this.#database.exec("PRAGMA synchronous = FULL");
    this.#database.run("DELETE FROM agents WHERE url = ?", [url]);
  }

  close(): void {
    this.#database.close();
  }
}
