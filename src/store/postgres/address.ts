// Reads what names a database. No error here quotes a URL, since it may hold a password.

import { quote } from "../../protocol/errors.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";

/** The part of a `pg.Pool` that the store uses. */
export interface PostgresPool {
  readonly options: object;
  query(config: { text: string; values?: unknown[] }): Promise<{ rows: unknown[] }>;
}

/** The options of the Postgres store. */
export interface PostgresStoreOptions {
  /** The schema that holds the tables. The default is the URL's `schema` parameter, or else `parley`. */
  schema?: string;
}

/** A database, and a schema in it. */
export interface Address {
  readonly source: string | PostgresPool;
  readonly schema: string;
}

/** Checks the arguments of `postgresStore`. */
export function readAddress(given: string | PostgresPool, options: PostgresStoreOptions): Address {
  refuseUnknownKeys(options, ["schema"], "postgresStore");
  const source = typeof given === "string" ? given.trim() : given;
  if (typeof source !== "string" && !(typeof source?.query === "function" && source.options)) {
    throw new TypeError("postgresStore needs a postgres:// URL or a pg.Pool");
  }
  const inUrl = typeof source === "string" ? parametersOf(source).get("schema") : undefined;
  const schema = options.schema ?? inUrl ?? "parley";
  if (typeof schema !== "string" || !/^[a-z_][\w-]{0,62}$/i.test(schema)) {
    throw new TypeError(
      `schema must be 1 to 63 letters, digits, "_" or "-", starting with a letter or "_", not ${quote(schema)}`,
    );
  }
  return { source, schema };
}

function parametersOf(url: string): URLSearchParams {
  const [, path, query = ""] = /^postgres(?:ql)?:\/\/[^/?#]*([^?]*)(?:\?(.*))?$/is.exec(url) ?? [];
  if (path === undefined) throw new TypeError("The store's URL must start with postgres://");
  // Part of such a password would be taken for a host or a database, and be looked up and shown in errors.
  if (url.includes("#") || path.includes("@") || (path === "" ? /@/ : /^[^=]*@/).test(query)) {
    throw new TypeError(
      "The store's URL is not valid. In a password, write / as %2F, ? as %3F, # as %23 and @ as %40",
    );
  }
  return new URLSearchParams(query);
}
