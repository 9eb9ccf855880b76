// The test run's Postgres. Each test gets a schema of its own.

import { randomUUID } from "node:crypto";
import pg from "pg";
import { inject, onTestFinished } from "vitest";

/** The server's URL, unless there is none and its tests are skipped. */
export const postgresUrl = inject("postgres");

/** Runs SQL on a connection of its own, and gives the rows. */
export async function sql(text, values = undefined, url = postgresUrl) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The name of a schema that is dropped when the test ends. */
export function freshSchema() {
  const schema = `test_${randomUUID().replaceAll("-", "")}`;
  onTestFinished(() => sql(`DROP SCHEMA IF EXISTS ${schema} CASCADE`));
  return schema;
}

/** The `store` option for such a schema. */
export function freshPostgres(url = postgresUrl) {
  const fresh = new URL(url);
  fresh.searchParams.set("schema", freshSchema());
  return fresh.href;
}
