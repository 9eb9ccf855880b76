import { execFile } from "node:child_process";
import { inspect, promisify } from "node:util";
import pg from "pg";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { freshPostgres, freshSchema, postgresUrl, sql } from "../../../test/postgres.ts";
import {
  alice,
  at,
  change,
  closedAfterTest,
  completion,
  creation,
  everything,
} from "../../../test/store-fixtures.ts";
import { REPEAT_WINDOW_MS, scopeOf } from "../contract.ts";
import { toStoreError } from "./database.ts";
import { postgresStore } from "./store.ts";

const open = (source, options = undefined) => closedAfterTest(postgresStore(source, options));
const failureOf = (source) => postgresStore(source).then(expect.unreachable, (error) => error);

function withParameter(name, value) {
  const url = new URL(freshPostgres());
  url.searchParams.set(name, value);
  return url.href;
}

test.each([
  "postgres://app:hunter/2@127.0.0.1/db",
  "postgres://app:12#hunter@127.0.0.1/db",
  "postgres://app:12?hunter=@127.0.0.1/db",
  "postgres://app:p@ss/hunter@127.0.0.1/db",
])("a password that is not escaped is refused, and not shown: %s", async (url) => {
  const error = await failureOf(url);
  expect(error.message).toContain("%2F");
  expect(inspect(error)).not.toContain("hunter");
});

test("arguments that make no sense are refused by name", async () => {
  await expect(postgresStore(undefined)).rejects.toThrow("needs a postgres:// URL or a pg.Pool");
  await expect(postgresStore("tasks.db")).rejects.toThrow("must start with postgres://");
  await expect(postgresStore("postgres://127.0.0.1/db", { schema: 'a"b' })).rejects.toThrow("schema must be");
  await expect(postgresStore("postgres://127.0.0.1/db", { schemas: "a" })).rejects.toThrow(
    'Did you mean "schema"',
  );
});

test.each([
  ["ERROR", "53100", false],
  ["FEHLER", "53100", false],
  ["ВАЖНО", "57P01", true],
  ["FATAL", "XX000", true],
])("%s %s passes: %s", (severity, code, transient) => {
  expect(toStoreError(Object.assign(new Error("no"), { severity, code }))).toMatchObject({ transient });
});

describe.skipIf(!postgresUrl)("on Postgres", () => {
  test.each([
    ["an unknown user", (url) => Object.assign(url, { username: "nobody_here" }).href, /nobody_here/],
    ["a port that is no number", (url) => url.href.replace(/:\d+\//, ":x/"), /Invalid URL/],
  ])("the error for %s says so, and holds no password", async (_, spoil, words) => {
    const error = await failureOf(spoil(Object.assign(new URL(postgresUrl), { password: "hunter2" })));
    expect(error.message).toMatch(words);
    expect(inspect(error, { depth: 9, showHidden: true })).not.toContain("hunter2");
  });

  test("nodes that start together on an empty database all open it", async () => {
    const url = freshPostgres();
    const stores = await Promise.all(Array.from({ length: 8 }, () => open(` ${url}\n`)));
    await Promise.all(stores.map((store) => store.commit("a", [creation()])));
    expect(await stores[0].list(scopeOf(alice), everything)).toMatchObject({ total: 8 });
  });

  test("a node waits for another's migration, whatever time-outs its role has", async () => {
    const url = withParameter("options", "-c statement_timeout=500 -c lock_timeout=100");
    const schema = new URL(url).searchParams.get("schema");
    const other = new pg.Client(postgresUrl);
    await other.connect();
    onTestFinished(() => other.end());
    await other.query("SELECT pg_advisory_lock(hashtextextended($1, 0))", [`parley ${schema}`]);
    const opening = open(url);
    const waiting = `SELECT FROM pg_stat_activity
      WHERE wait_event = 'advisory' AND strpos(query, $1) > 0 AND query_start < now() - interval '700ms'`;
    await vi.waitFor(async () => expect(await sql(waiting, [schema])).toHaveLength(1), 10_000);
    await other.query("SELECT pg_advisory_unlock_all()");
    expect(await (await opening).agents()).toEqual([]);
  });

  test("a schema of a newer format is refused", async () => {
    const schema = freshSchema();
    await open(postgresUrl, { schema });
    await sql(`INSERT INTO ${schema}.parley_formats VALUES (99)`);
    await expect(open(postgresUrl, { schema })).rejects.toThrow(
      /newer version of Parley wrote it \(format 99/,
    );
  });

  test("a schema with another program's table of the same name is left as it is", async () => {
    const schema = freshSchema();
    await sql(`CREATE SCHEMA ${schema}; CREATE TABLE ${schema}.tasks (title text)`);
    await expect(open(postgresUrl, { schema })).rejects.toThrow(/"tasks" already exists.*Choose a schema/);
    expect(await sql("SELECT tablename FROM pg_tables WHERE schemaname = $1", [schema])).toHaveLength(1);
  });

  test.each([
    ["default_transaction_isolation=serializable", "read committed"],
    ["default_transaction_read_only=on", "Connect to the primary"],
  ])("a session with %s is refused", async (setting, advice) => {
    await expect(open(withParameter("options", `-c ${setting}`))).rejects.toThrow(advice);
  });

  test("the application's pool needs one connection, keeps its parsers, and stays open", async () => {
    const types = { getTypeParser: () => (text) => ({ text }) };
    const pool = new pg.Pool({ connectionString: postgresUrl, max: 1, types });
    onTestFinished(() => pool.end());
    const schema = freshSchema();
    const [store, other] = [await open(pool, { schema }), await open(postgresUrl, { schema })];
    const heard = vi.fn();
    store.watch(heard);
    const task = creation({ follow: true });
    await store.commit("a", [task]);
    await vi.waitFor(async () => {
      await other.commit("b", [change(task, { events: ["1"] })]);
      expect(heard).toHaveBeenCalledWith([task.id]);
    }, 10_000);
    expect(await store.load(scopeOf(alice), task.id)).toMatchObject({ epoch: 1, followed: true });
    await store.close();
    await expect(store.agents()).rejects.toThrow("closed");
    expect((await pool.query("SELECT 1 AS one")).rows).toEqual([{ one: { text: "1" } }]);
  });

  test("an idle store keeps no process alive", async () => {
    const script = `const { postgresStore } = await import("${new URL("../../../dist/server/index.js", import.meta.url)}");
      const store = await postgresStore(process.argv[1]);
      const alive = setInterval(() => {}, 1000);
      store.watch(() => clearInterval(alive));`;
    const args = ["--input-type=module", "-e", script, freshPostgres()];
    const { stderr } = await promisify(execFile)(process.execPath, args, { timeout: 20_000 });
    expect(stderr).toBe("");
  });

  test("a commit that waits for a row holds up no other node's commit in the same home", async () => {
    const schema = freshSchema();
    const [store, other] = [await open(postgresUrl, { schema }), await open(postgresUrl, { schema })];
    const task = creation();
    await store.commit("a", [task]);
    const blocker = new pg.Client(postgresUrl);
    await blocker.connect();
    onTestFinished(() => blocker.end());
    // That table is written after the counts, so this stops the commit while it has its row of those.
    await blocker.query(`BEGIN; INSERT INTO ${schema}.kept_runs VALUES (0, '${task.id}')`);
    const waiting = store.commit("a", [completion(task, { follow: true })]);
    const blocked = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND strpos(query, $1) > 0";
    await vi.waitFor(async () => expect(await sql(blocked, [schema])).toHaveLength(1), 10_000);
    expect(await other.commit("b", [creation()])).toEqual(["done"]);
    await blocker.query("ROLLBACK");
    expect(await waiting).toEqual(["done"]);
    expect(await store.list(scopeOf(alice), everything)).toMatchObject({ total: 2 });
  });

  test("fingerprints go after their day, and a deleted task leaves no row", async () => {
    const schema = freshSchema();
    const store = await open(postgresUrl, { schema });
    const webhook = { id: "w", config: "", secrets: "", cursor: 1, pending: "" };
    const [old, recent] = [1, REPEAT_WINDOW_MS].map((time) =>
      creation({
        create: { contextId: "c", fingerprint: `f${time}` },
        status: at(time),
        webhook,
        steps: [["s", "1"]],
      }),
    );
    await store.commit("a", [old, recent, completion(old), completion(recent)]);
    await store.prune(REPEAT_WINDOW_MS + 1);
    expect(await sql(`SELECT task FROM ${schema}.repeats`)).toEqual([{ task: recent.id }]);
    await store.prune(REPEAT_WINDOW_MS + 1, { agents: ["hotels"], finishedBefore: Date.now() + 1 });
    for (const table of ["tasks", "runs", "kept_runs", "steps", "repeats", "webhooks"])
      expect(await sql(`SELECT FROM ${schema}.${table}`), table).toEqual([]);
  });
});
