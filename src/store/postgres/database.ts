// The connections. Every transaction is one statement, so a node that freezes holds no lock, and a pooler may give
// each statement to another session.

import type { Client, ClientConfig, Pool } from "pg";
import { StoreError } from "../contract.ts";
import type { Address, PostgresPool } from "./address.ts";
import { callText, type Routine } from "./routines.ts";

/** A parameter of a statement. */
export type Value = string | number | boolean | Buffer | null | readonly (string | number)[];

/** How long a connection may take to open or to come free, and a statement to be answered. */
const CONNECT_MS = 5000;
const ANSWER_MS = 15_000;

/** Writes have their own connections, so that no crowd of readers delays a commit or a lease. */
const CONNECTIONS = { reads: 6, writes: 4 };

/** Every column comes as text, whatever parsers the application has set. */
const AS_TEXT = { getTypeParser: () => (text: string) => text };

/**
 * The SQLSTATEs that pass: a lost connection, a deadlock, a shutdown or start-up, a time-out, no free connection,
 * and what a failover or a change of password gives for a while.
 */
const PASSING = /^(08|28|40|57|3D000|53300|55P03|25006|25P03)/;

/** The server gave a statement up, as it does at its `statement_timeout`. */
export class Canceled extends StoreError {}

/** A driver's error as a `StoreError`. It has no cause, since that may hold the password or a caller's text. */
export function toStoreError(error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  if (error instanceof AggregateError) return toStoreError(error.errors[0]);
  if (!(error instanceof Error)) return new StoreError(String(error));
  // A value that cannot be sent or read is no better on another try.
  if (error instanceof TypeError || error instanceof RangeError) return new StoreError(error.message);
  if (!("severity" in error && "code" in error)) return new StoreError(error.message, { transient: true });
  // The severity is in the server's language, so only a word that is known says that the connection has ended.
  const transient =
    error.severity === "FATAL" || error.severity === "PANIC" || PASSING.test(String(error.code));
  const Kind = error.code === "57014" ? Canceled : StoreError;
  return new Kind(`${error.message} (SQLSTATE ${error.code})`, { transient });
}

/** One schema of a database. */
export class Database {
  readonly schema: string;
  /** Makes a connection that belongs to no pool. */
  readonly newClient: () => Client;
  readonly #reads: PostgresPool;
  readonly #writes: PostgresPool;
  readonly #ownPools: Pool[] = [];
  readonly #calls = new Map<Routine, string>();
  #closing: Promise<unknown> | undefined;

  /** Connects on first use. */
  static async at(address: Address): Promise<Database> {
    return new Database((await import("pg")).default, address);
  }

  private constructor(pg: { Pool: typeof Pool; Client: typeof Client }, { source, schema }: Address) {
    const config: ClientConfig =
      typeof source === "string"
        ? {
            connectionString: source,
            connectionTimeoutMillis: CONNECT_MS,
            fallback_application_name: "parley",
            keepAlive: true,
          }
        : source.options;
    const poolOf = (max: number): PostgresPool => {
      if (typeof source !== "string") return source;
      const pool = new pg.Pool({ ...config, max, allowExitOnIdle: true });
      // The pool replaces an idle connection that drops.
      pool.on("error", () => {});
      this.#ownPools.push(pool);
      return pool;
    };
    this.schema = schema;
    this.newClient = () => new pg.Client(config);
    this.#reads = poolOf(CONNECTIONS.reads);
    this.#writes = poolOf(CONNECTIONS.writes);
  }

  /** Runs SQL of its own. Without `values` it may be several statements, which make one transaction. */
  query<Row>(text: string, values?: Value[], timeoutMs = ANSWER_MS): Promise<Row[]> {
    return this.#run(this.#writes, text, values, timeoutMs);
  }

  /** Gives a routine's rows, each a list of texts. */
  call<Row>(routine: Routine, values: Value[], timeoutMs = ANSWER_MS): Promise<Row[]> {
    let text = this.#calls.get(routine);
    if (text === undefined) {
      text = callText(routine, this.schema);
      this.#calls.set(routine, text);
    }
    return this.#run(routine.writes ? this.#writes : this.#reads, text, values, timeoutMs);
  }

  async #run<Row>(
    pool: PostgresPool,
    text: string,
    values: Value[] | undefined,
    timeoutMs: number,
  ): Promise<Row[]> {
    if (this.#closing) throw new StoreError("the store is closed");
    const query = { text, values, rowMode: "array", types: AS_TEXT, query_timeout: timeoutMs };
    try {
      return (await pool.query(query)).rows as Row[];
    } catch (error) {
      throw toStoreError(error);
    }
  }

  /** Leaves the application's own pool open. */
  async close(): Promise<void> {
    this.#closing ??= Promise.all(this.#ownPools.map((pool) => pool.end()));
    await this.#closing;
  }
}
