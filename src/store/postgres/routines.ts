// The store's SQL runs as functions in its schema. A function is one round trip however many statements it has,
// and Postgres keeps its plans even behind a pooler that allows no prepared statement.

import { hash } from "node:crypto";

/** A PL/pgSQL function. */
export interface Routine {
  readonly name: string;
  /** Each is a name and a type. The names start with `_`, which no column does. */
  readonly parameters: readonly string[];
  readonly returns: string;
  /** Without it, the function is `STABLE`, and all its statements see one snapshot. */
  readonly writes?: true;
  readonly body: string;
}

/** The database's clock, in milliseconds. */
export const NOW = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

/**
 * A plan that is made while a table is small is still in use when it is large. These leave the planner only the
 * index scans that each statement was written for.
 */
const SETTINGS = [
  "plan_cache_mode = force_generic_plan",
  "enable_seqscan = off",
  "enable_bitmapscan = off",
  "enable_hashjoin = off",
  "enable_mergejoin = off",
  "jit = off",
];

function definition({ parameters, returns, writes, body }: Routine, schema: string): string {
  const settings = [`search_path = "${schema}", pg_temp`, ...SETTINGS].map((setting) => `SET ${setting}`);
  return `(${parameters.join(", ")}) RETURNS ${returns} LANGUAGE plpgsql ${writes ? "VOLATILE" : "STABLE"}
    ${settings.join(" ")} AS $body$ #variable_conflict use_column\n${body} $body$`;
}

/** The name ends in a hash of the definition, so two versions of Parley can share a schema during an upgrade. */
export function functionName(routine: Routine, schema: string): string {
  return `${routine.name}_${hash("sha256", definition(routine, schema)).slice(0, 12)}`;
}

/** The statement that makes the function. */
export function createText(routine: Routine, schema: string): string {
  return `CREATE FUNCTION "${schema}".${functionName(routine, schema)} ${definition(routine, schema)};`;
}

/** The statement that calls it. */
export function callText(routine: Routine, schema: string): string {
  const values = routine.parameters.map((_, index) => `$${index + 1}`);
  return `SELECT * FROM "${schema}".${functionName(routine, schema)}(${values.join(", ")})`;
}
