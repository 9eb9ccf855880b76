import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { InMemoryTaskStore, type TaskStore } from "@a2a-js/sdk/server";
import { DatabaseTaskStore } from "@a2a-js/sdk/server/database";
import { Kysely, PostgresDialect, SqliteDialect } from "kysely";
import Database from "libsql";
import pg from "pg";

/** The SDK's own schema, from its own tool. */
function schema(dialect: string): string {
  const tool = fileURLToPath(new URL("cli/a2a_db.js", import.meta.resolve("@a2a-js/sdk")));
  return execFileSync(process.execPath, [tool, "upgrade", "--sql", "--dialect", dialect], {
    encoding: "utf8",
  });
}

/** The SDK's store of the kind that `store` names. On SQLite it gets Parley's driver, with WAL. */
export async function sdkStore(store: string): Promise<TaskStore> {
  if (store === "memory") return new InMemoryTaskStore();
  if (store.startsWith("postgres")) {
    const pool = new pg.Pool({ connectionString: store });
    await pool.query(schema("postgres"));
    return new DatabaseTaskStore(new Kysely({ dialect: new PostgresDialect({ pool }) }));
  }
  const database = new Database(store);
  database.exec("PRAGMA journal_mode = WAL");
  database.exec(schema("sqlite"));
  return new DatabaseTaskStore(new Kysely({ dialect: new SqliteDialect({ database }) }));
}
