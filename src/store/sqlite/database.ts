// One SQLite connection: `node:sqlite` where the runtime has it, else libsql.

import { createRequire } from "node:module";
import { messageOf } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import { StoreError } from "../contract.ts";

/** What a column or parameter holds. */
export type Value = string | number | null;

interface Statement {
  run(values: readonly Value[]): { changes: number | bigint };
  get(values: readonly Value[]): unknown;
  all(values: readonly Value[]): unknown[];
}

interface Driver {
  prepare(sql: string): Statement;
  exec(sql: string): void;
  close(): void;
}

/** Node 22 warns that the module is experimental, which is nothing that a user of Parley can act on. */
function loadBuiltIn(): unknown {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule("node:sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}

function builtInDriver(path: string): Driver | undefined {
  type BuiltIn = {
    setReturnArrays(arrays: boolean): void;
    run(...values: Value[]): { changes: number | bigint };
    get(...values: Value[]): unknown;
    all(...values: Value[]): unknown[];
  };
  type Module = {
    DatabaseSync: new (path: string) => Omit<Driver, "prepare"> & { prepare(sql: string): BuiltIn };
    StatementSync?: { prototype: Partial<BuiltIn> };
  };
  const sqlite = loadBuiltIn() as Module | undefined;
  if (!sqlite?.StatementSync?.prototype.setReturnArrays) return undefined;
  const database = new sqlite.DatabaseSync(path);
  return {
    exec: (sql) => database.exec(sql),
    close: () => database.close(),
    prepare(sql) {
      // Node builds SQLite with STAT4, which plans a query anew for each value of a bare parameter. A + hides it.
      const statement = database.prepare(sql.replaceAll("?", "+?"));
      statement.setReturnArrays(true);
      return {
        run: (values) => statement.run(...values),
        get: (values) => statement.get(...values),
        all: (values) => statement.all(...values),
      };
    },
  };
}

function libsqlDriver(path: string): Driver {
  const Libsql: typeof import("libsql") = createRequire(import.meta.url)("libsql");
  const database = new Libsql(path);
  return {
    exec: (sql) => database.exec(sql),
    close: () => database.close(),
    prepare(sql) {
      const statement = database.prepare(sql);
      return statement.reader ? statement.raw() : statement;
    },
  };
}

/** How long to wait for another process's write. */
const BUSY_TIMEOUT_MS = 5000;

/** Multi-row statements are prepared for up to this many rows. */
const ROWS_PER_STATEMENT = 32;

/** A connection that keeps its prepared statements. Rows are lists, and their types are the caller's word. */
export class Database {
  readonly #driver: Driver;
  readonly #statements = new Map<string, Statement>();

  constructor(path: string) {
    this.#driver = builtInDriver(path) ?? libsqlDriver(path);
    this.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  }

  exec(sql: string): void {
    this.#driver.exec(sql);
  }

  /** Runs a statement, and gives the number of rows that it changed. */
  run(sql: string, values: readonly Value[] = []): number {
    return Number(this.#call("run", sql, values).changes);
  }

  get<Row extends Value[]>(sql: string, values: readonly Value[] = []): Row | undefined {
    return this.#call("get", sql, values) as Row | undefined;
  }

  all<Row extends Value[]>(sql: string, values: readonly Value[] = []): Row[] {
    return this.#call("all", sql, values) as Row[];
  }

  /** The number that a query gives, or 0. */
  number(sql: string, values?: readonly Value[]): number {
    return this.get<[number | null]>(sql, values)?.[0] ?? 0;
  }

  /** Runs a multi-row statement over `values`, which holds one row after another. */
  runRows({ width, sql }: RowsStatement, values: readonly Value[]): void {
    const step = width * ROWS_PER_STATEMENT;
    for (let start = 0; start < values.length; start += step) {
      const some = values.length <= step ? values : values.slice(start, start + step);
      this.run(sql(some.length / width), some);
    }
  }

  /** Runs `work` in a transaction. `IMMEDIATE` takes the write lock first, so that what it reads stays true. */
  transaction<T>(mode: "DEFERRED" | "IMMEDIATE", work: () => T): T {
    this.run(mode === "IMMEDIATE" ? "BEGIN IMMEDIATE" : "BEGIN");
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } catch (error) {
      try {
        this.exec("ROLLBACK");
      } catch {
        // After a full disk or an I/O error, SQLite has rolled back by itself.
      }
      throw error;
    }
  }

  close(): void {
    this.#statements.clear();
    this.#driver.close();
  }

  #call<Method extends keyof Statement>(
    method: Method,
    sql: string,
    values: readonly Value[],
  ): ReturnType<Statement[Method]> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#driver.prepare(sql);
      this.#statements.set(sql, statement);
    }
    try {
      return statement[method](values) as ReturnType<Statement[Method]>;
    } catch (error) {
      // libsql does not reset a statement that failed, and would run it again with its old values.
      this.#statements.delete(sql);
      throw error;
    }
  }
}

/** A statement for any number of rows of `width` values. */
export interface RowsStatement {
  readonly width: number;
  sql(rows: number): string;
}

/** Makes a multi-row statement. `template` is given the `VALUES` clause. */
export function rowsStatement(width: number, template: (values: string) => string): RowsStatement {
  const row = `(${Array(width).fill("?").join(", ")})`;
  const texts: string[] = [];
  return { width, sql: (rows) => (texts[rows] ??= template(`VALUES ${Array(rows).fill(row).join(", ")}`)) };
}

const SQLITE_BUSY = 5;

/** A driver's error as the contract's. */
export function toStoreError(error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  const code = isObject(error) ? (error.errcode ?? error.rawCode) : undefined;
  const transient = typeof code === "number" && (code & 0xff) === SQLITE_BUSY;
  return new StoreError(messageOf(error), { transient });
}
