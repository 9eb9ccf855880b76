import { StoreError } from "../contract.ts";
import { type Database, toStoreError } from "./database.ts";
import { createText, functionName, type Routine } from "./routines.ts";

const OLDEST_POSTGRES = 14;
/** A migration may have to rewrite a large table. */
const MIGRATION_MS = 60 * 60 * 1000;

/** Migration n takes a schema from format n - 1 to format n. A released one never changes. */
const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE parley_formats (format integer PRIMARY KEY);

  -- A uuid in these tables is a hash of names, which may be too long for an index.
  CREATE TABLE homes (
    home uuid PRIMARY KEY,
    -- Of the agent and the tenant.
    realm uuid NOT NULL,
    agent text NOT NULL,
    names text NOT NULL
  );
  CREATE INDEX homes_by_realm ON homes (realm);

  CREATE TABLE tasks (
    serial bigint GENERATED ALWAYS AS IDENTITY,
    updated_at bigint NOT NULL,
    home uuid NOT NULL,
    state integer NOT NULL,
    epoch integer NOT NULL,
    seq integer NOT NULL,
    folded_seq integer NOT NULL,
    followed boolean NOT NULL,
    -- Whether the task may have webhooks.
    hooked boolean NOT NULL,
    id text COLLATE "C" PRIMARY KEY,
    context text COLLATE "C" NOT NULL,
    fingerprint text COLLATE "C",
    holder text,
    status text NOT NULL,
    notes text NOT NULL,
    history text NOT NULL,
    artifacts text NOT NULL
  ) WITH (autovacuum_vacuum_scale_factor = 0.05);
  -- Serves lists, recovery and retention alike, because every index costs every task.
  CREATE INDEX tasks_by_state ON tasks (state, home, updated_at, serial);
  -- A prefix and not a hash, so that ids in time order go to one end of the index. The home is spelled
  -- otherwise than above, so that the planner can take neither index for the other's queries.
  CREATE INDEX tasks_by_context ON tasks (left(context, 200), uuid_send(home));

  -- A row for each task and commit, with an event on each line.
  CREATE TABLE runs (
    seq integer NOT NULL,
    state integer NOT NULL,
    out_of_band boolean NOT NULL,
    task text COLLATE "C" NOT NULL,
    events text NOT NULL,
    PRIMARY KEY (task, seq)
  ) WITH (vacuum_truncate = off);

  -- Finished tasks whose folded events are still kept.
  CREATE TABLE kept_runs (
    since bigint NOT NULL,
    task text COLLATE "C" PRIMARY KEY
  );
  CREATE INDEX kept_runs_by_age ON kept_runs (since);

  CREATE TABLE steps (
    key uuid NOT NULL,
    task text COLLATE "C" NOT NULL,
    result text NOT NULL,
    PRIMARY KEY (task, key)
  );

  -- count(*) reads every row that it counts. A count is the sum of its slots.
  CREATE TABLE counts (
    tasks bigint NOT NULL,
    home uuid NOT NULL,
    state integer NOT NULL,
    slot integer NOT NULL,
    PRIMARY KEY (home, state, slot)
  );

  CREATE TABLE repeats (
    created_at bigint NOT NULL,
    fingerprint text COLLATE "C" PRIMARY KEY,
    task text COLLATE "C" NOT NULL
  );
  CREATE INDEX repeats_by_age ON repeats (created_at);

  CREATE TABLE nodes (
    node text PRIMARY KEY,
    renewed_at bigint NOT NULL,
    ttl bigint NOT NULL,
    -- When the node last came back from a gap in its renewals.
    resumed_at bigint NOT NULL
  );

  -- The latest call of each caller, for when its answer is lost on the way.
  CREATE TABLE receipts (
    caller uuid PRIMARY KEY,
    number bigint NOT NULL,
    made_at bigint NOT NULL,
    results text[]
  );

  CREATE TABLE webhooks (
    serial bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    ready_at bigint NOT NULL DEFAULT 0,
    home uuid NOT NULL,
    cursor integer NOT NULL,
    due boolean NOT NULL DEFAULT false,
    stopped boolean NOT NULL DEFAULT false,
    task text COLLATE "C" NOT NULL,
    holder text,
    id text NOT NULL,
    config text NOT NULL,
    secrets text NOT NULL,
    pending text NOT NULL
  );
  CREATE INDEX webhooks_by_task ON webhooks (task);
  CREATE INDEX webhooks_due ON webhooks (ready_at, serial) WHERE due;

  DO $$ BEGIN
    ALTER TABLE tasks ALTER history SET COMPRESSION lz4, ALTER artifacts SET COMPRESSION lz4;
    ALTER TABLE runs ALTER events SET COMPRESSION lz4;
  EXCEPTION WHEN feature_not_supported THEN NULL;
  END $$;
  `,
];

const INSPECT = `SELECT current_setting('server_version_num')::integer / 10000, current_setting('server_encoding'),
    current_setting('transaction_isolation'), current_setting('transaction_read_only'), space.oid,
    (SELECT oid FROM pg_class WHERE relnamespace = space.oid AND relname = 'parley_formats'),
    (SELECT string_agg(proname, ' ') FROM pg_proc WHERE pronamespace = space.oid)
  FROM (SELECT (SELECT oid FROM pg_namespace WHERE nspname = $1)) AS space (oid)`;

type Inspection = [
  version: string,
  encoding: string,
  isolation: string,
  readOnly: string,
  schema: string | null,
  formats: string | null,
  functions: string | null,
];

function checkServer([version, encoding, isolation, readOnly]: Inspection): void {
  if (Number(version) < OLDEST_POSTGRES)
    throw new StoreError(`it is Postgres ${version}, and Parley needs ${OLDEST_POSTGRES} or later`);
  if (encoding !== "UTF8" && encoding !== "SQL_ASCII")
    throw new StoreError(`its encoding is ${encoding}. Create the database with ENCODING 'UTF8'`);
  if (readOnly === "on") throw new StoreError("it is read-only. Connect to the primary");
  if (isolation !== "read committed") {
    throw new StoreError(
      `its transactions are ${isolation}. Give Parley a role with default_transaction_isolation = 'read committed'`,
    );
  }
}

/** The statements that the schema still needs. Refuses one that this version must not touch. */
async function missing(database: Database, routines: readonly Routine[]): Promise<string> {
  const { schema } = database;
  const [found] = await database.query<Inspection>(INSPECT, [schema]);
  if (!found) throw new StoreError("it gave no answer about its settings");
  checkServer(found);
  const [, , , , hasSchema, hasFormats, functions] = found;
  const latest = `SELECT max(format) FROM "${schema}".parley_formats`;
  const format = hasFormats ? Number((await database.query<[string]>(latest))[0]?.[0]) : 0;
  if (format > MIGRATIONS.length) {
    throw new StoreError(
      `a newer version of Parley wrote it (format ${format}; this version reads up to ${MIGRATIONS.length}). Upgrade parley-a2a, or choose another schema`,
    );
  }
  return [
    hasSchema ? "" : `CREATE SCHEMA "${schema}";`,
    ...MIGRATIONS.map((sql, from) => `${sql} INSERT INTO parley_formats VALUES (${from + 1});`).slice(format),
    ...routines
      .filter((routine) => !functions?.includes(functionName(routine, schema)))
      .map((routine) => createText(routine, schema)),
  ].join("");
}

function withAdvice(error: StoreError): StoreError {
  if (error.transient) return error;
  return new StoreError(
    `${error.message}. Choose a schema for Parley alone, and a role that owns it or may create it`,
  );
}

/** Brings a schema to the latest format. One that is there already needs no right to create anything. */
export async function migrate(database: Database, routines: readonly Routine[]): Promise<void> {
  const { schema } = database;
  const start = `SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0; SET LOCAL search_path = "${schema}";
    SELECT pg_advisory_xact_lock(hashtextextended('parley ${schema}', 0));`;
  for (let script = await missing(database, routines); script !== ""; ) {
    try {
      await database.query(start + script, undefined, MIGRATION_MS);
      return;
    } catch (error) {
      // Of the nodes that start together, all but the first find their work done, and are rolled back.
      const left = await missing(database, routines);
      if (left === script) throw withAdvice(toStoreError(error));
      script = left;
    }
  }
}
