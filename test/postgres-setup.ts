// Vitest's global set-up: one Postgres for the whole run.

import { postgresFolder, startPostgres } from "./postgres-server.ts";

export default async function setup({ provide }) {
  const given = process.env.PARLEY_TEST_POSTGRES;
  const server = !given && postgresFolder() ? await startPostgres() : undefined;
  provide("postgres", given || server?.url);
  if (server) return server.stop;
  if (given) return undefined;
  const advice = "Install the system's postgresql package, or set PARLEY_TEST_POSTGRES to a postgres:// URL.";
  if (process.env.CI)
    throw new Error(`There is no Postgres to test on, and CI may not skip those tests. ${advice}`);
  return () => console.warn(`\nSKIPPED: every test on Postgres, since there is none here. ${advice}\n`);
}
