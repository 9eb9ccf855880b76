import { StoreError } from "../contract.ts";
import type { Database } from "./database.ts";

/** "PRLY": marks a file as Parley's. */
const APPLICATION_ID = 0x50524c59;

/** Migration n takes a file from format n - 1 to format n. A released one never changes. */
const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE homes (
    home INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    tenant TEXT NOT NULL,
    owner TEXT NOT NULL,
    UNIQUE (agent, tenant, owner)
  );

  CREATE TABLE tasks (
    task INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    home INTEGER NOT NULL,
    context TEXT NOT NULL,
    fingerprint TEXT,
    created_at INTEGER NOT NULL,
    state INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    epoch INTEGER NOT NULL,
    holder TEXT,
    followed INTEGER NOT NULL,
    folded_seq INTEGER NOT NULL,
    status TEXT NOT NULL,
    -- A long value of these three is in long_values, and the column holds '*'.
    notes TEXT NOT NULL,
    history TEXT NOT NULL,
    artifacts TEXT NOT NULL
  );
  -- Serves lists, recovery and retention alike, because every index costs every task.
  CREATE INDEX tasks_by_state ON tasks (state, home, updated_at);
  CREATE INDEX tasks_by_context ON tasks (context, home);

  -- SQLite rewrites a whole row to change one column, so a 20 MB message must not share one with a status.
  CREATE TABLE long_values (
    task INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (task, name)
  );

  -- A row for each task and commit, with an event on each line.
  CREATE TABLE runs (
    task INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    state INTEGER NOT NULL,
    out_of_band INTEGER NOT NULL,
    events TEXT NOT NULL,
    UNIQUE (task, seq)
  );

  -- Finished tasks whose folded events are still kept.
  CREATE TABLE kept_runs (
    task INTEGER PRIMARY KEY,
    since INTEGER NOT NULL
  );

  CREATE TABLE steps (
    task INTEGER NOT NULL,
    key TEXT NOT NULL,
    result TEXT NOT NULL,
    UNIQUE (task, key)
  );

  -- count(*) reads every row that it counts.
  CREATE TABLE counts (
    home INTEGER NOT NULL,
    state INTEGER NOT NULL,
    tasks INTEGER NOT NULL,
    PRIMARY KEY (home, state)
  ) WITHOUT ROWID;

  -- The fingerprints of tasks up to repeats_mark.task. Those of later tasks are indexed in memory.
  CREATE TABLE repeats (
    fingerprint TEXT PRIMARY KEY,
    task INTEGER NOT NULL
  ) WITHOUT ROWID;
  CREATE TABLE repeats_mark (task INTEGER NOT NULL);
  INSERT INTO repeats_mark VALUES (0);

  CREATE TABLE nodes (
    node TEXT PRIMARY KEY,
    renewed_at INTEGER NOT NULL,
    ttl INTEGER NOT NULL,
    -- When the node last came back from a gap in its renewals.
    resumed_at INTEGER NOT NULL
  ) WITHOUT ROWID;

  CREATE TABLE webhooks (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    task INTEGER NOT NULL,
    home INTEGER NOT NULL,
    due INTEGER NOT NULL DEFAULT 0,
    stopped INTEGER NOT NULL DEFAULT 0,
    ready_at INTEGER NOT NULL DEFAULT 0,
    holder TEXT,
    cursor INTEGER NOT NULL,
    secrets TEXT NOT NULL,
    id TEXT NOT NULL,
    config TEXT NOT NULL,
    pending TEXT NOT NULL,
    UNIQUE (task, id)
  );
  CREATE INDEX webhooks_due ON webhooks (ready_at, serial, home, holder) WHERE due;
  `,
];

/** Refuses a file that this version must not touch. */
export function checkFormat(database: Database): number {
  const [format = 0, application, tables] =
    database.get<[number, number, number]>(
      "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id",
    ) ?? [];
  if (application !== APPLICATION_ID && (application !== 0 || tables !== 0)) {
    throw new StoreError("it is another program's database. Choose a file for Parley alone");
  }
  if (format > MIGRATIONS.length) {
    throw new StoreError(
      `a newer version of Parley wrote it (format ${format}; this version reads up to ${MIGRATIONS.length}). Upgrade parley-a2a, or choose another file`,
    );
  }
  return format;
}

/** Brings a file to the latest format. Safe when several processes start together. */
export function migrate(database: Database): void {
  database.transaction("IMMEDIATE", () => {
    for (const migration of MIGRATIONS.slice(checkFormat(database))) database.exec(migration);
    // Always a write, so that a file that cannot be written fails now and not at the first message.
    database.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}`);
  });
}
