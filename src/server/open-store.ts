import { quote } from "../protocol/errors.ts";
import type { Store } from "../store/contract.ts";
import { memoryStore } from "../store/memory.ts";
import { postgresStore } from "../store/postgres/store.ts";
import { sqliteStore } from "../store/sqlite/store.ts";

/** `"memory"`, the path of a SQLite file, a `postgres://` URL, or a store, which is then its maker's to close. */
export type StoreOption = "memory" | (string & {}) | Store | Promise<Store>;

/** Opens the store that an option names. Without one, it is the default SQLite file. */
export async function openStore(option: StoreOption | undefined): Promise<Store> {
  const given = await option;
  if (given === undefined) return sqliteStore();
  if (typeof given === "object" && given !== null && "commit" in given) return given;
  const advice = 'store must be "memory", the path of a SQLite file, a postgres:// URL or a store';
  if (typeof given !== "string" || given.trim() === "") throw new TypeError(`${advice}, not ${quote(given)}`);
  if (given === "memory" || given === ":memory:") return memoryStore();
  if (/^(?:file|sqlite3?):/i.test(given))
    throw new TypeError(`${advice}. Give the path alone, not ${quote(given)}`);
  // Only the scheme is shown, since the rest may hold a password.
  const scheme = /^\s*([a-z][a-z\d+.-]+):\/\//i.exec(given)?.[1]?.toLowerCase();
  if (scheme === undefined) return sqliteStore(given);
  if (scheme === "postgres" || scheme === "postgresql") return postgresStore(given);
  throw new TypeError(`${advice}, not a ${scheme}:// URL`);
}
