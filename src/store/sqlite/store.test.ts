import { execFile } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeEach, expect, test, vi } from "vitest";
import { tempFolder } from "../../../test/servers.ts";
import { alice, closedAfterTest, completion, creation, everything } from "../../../test/store-fixtures.ts";
import { REPEAT_WINDOW_MS, StoreError, scopeOf } from "../contract.ts";
import { Database } from "./database.ts";
import { migrate } from "./migrations.ts";
import { pack } from "./packing.ts";
import { sqliteStore } from "./store.ts";
import { Writer } from "./writer.ts";

let folder: string;
let file: string;
beforeEach(() => {
  folder = tempFolder();
  file = join(folder, "tasks.db");
});

const open = (path = file) => closedAfterTest(sqliteStore(path));
const total = async (store) => (await store.list(scopeOf(alice), everything)).total;
const message = (fingerprint, fields = {}) =>
  creation({ create: { contextId: "c", fingerprint }, ...fields });

function exec(sql) {
  const database = new Database(file);
  database.exec(sql);
  database.close();
}

/** Runs `body` in a process of its own, with `store` open on the file and `writes` at hand. */
async function inProcess(body, writes = []) {
  const built = new URL("../../../dist/store/sqlite/store.js", import.meta.url).href;
  const source = `const store = await (await import(${JSON.stringify(built)})).sqliteStore(${JSON.stringify(file)});
    const writes = ${JSON.stringify(writes)}; ${body}`;
  return promisify(execFile)(process.execPath, ["--input-type=module", "-e", source], { timeout: 20_000 });
}

test("processes that start together on a new file make each message's task once", async () => {
  const body = `const results = [];
    for (const write of writes) results.push(...(await store.commit(String(process.pid), [write])));
    console.log(JSON.stringify(results));
    await store.close();`;
  const messages = () => Array.from({ length: 100 }, (_, n) => message(`f${n}`));
  const outputs = await Promise.all([1, 2, 3].map(() => inProcess(body, messages())));
  const results = outputs.flatMap(({ stdout }) => JSON.parse(stdout));
  expect(results.filter((result) => result === "done")).toHaveLength(100);
  expect(results.filter((result) => result.repeatOf)).toHaveLength(200);
  expect(await total(await open())).toBe(100);
});

test("a commit survives a kill that follows it at once", async () => {
  const task = message("f");
  const killed = inProcess(`await store.commit("a", writes); process.kill(process.pid, "SIGKILL")`, [task]);
  await expect(killed).rejects.toMatchObject({ signal: "SIGKILL" });
  expect(await (await open()).commit("b", [message("f")])).toEqual([{ repeatOf: task.id }]);
});

test.each([
  ["closes it", "await store.close()"],
  ["forgets to close it", ""],
  ["exits in the middle of a commit", 'store.commit("a", []); process.exit(0)'],
])("a process that %s ends by itself, and prints nothing", async (_, ending) => {
  const output = await inProcess(`await store.commit("a", writes); ${ending}`, [creation()]);
  expect(output).toEqual({ stdout: "", stderr: "" });
  expect(await total(await open())).toBe(1);
});

test("closing finishes the commits under way, leaves the main file whole, and refuses later calls", async () => {
  const store = await open();
  expect(await Promise.all([store.commit("a", [creation()]), store.close()])).toEqual([["done"], undefined]);
  await expect(store.commit("a", [creation()])).rejects.toThrow("the store is closed");
  await expect(store.agents()).rejects.toThrow("the store is closed");
  copyFileSync(file, join(folder, "copy.db"));
  expect(await total(await open(join(folder, "copy.db")))).toBe(1);
});

test.skipIf(process.platform === "win32")(
  "only its owner can read the store, and its own folder keeps out of git",
  async () => {
    const own = join(folder, ".parley");
    await (await open(join(own, "tasks.db"))).commit("a", [creation()]);
    const mode = (name) => statSync(join(own, name)).mode & 0o777;
    expect([".", "tasks.db", "tasks.db-wal", "tasks.db-shm"].map(mode)).toEqual([0o700, 0o600, 0o600, 0o600]);
    expect(readFileSync(join(own, ".gitignore"), "utf8")).toBe("*\n");
    await open();
    expect(readdirSync(folder)).not.toContain(".gitignore");
  },
);

test.each([
  [
    "a newer format",
    () => exec("PRAGMA application_id = 0x50524c59; PRAGMA user_version = 99"),
    /format 99.*Upgrade/,
  ],
  ["another program's database", () => exec("CREATE TABLE notes (text)"), /another program's database/],
  ["another program's empty database", () => exec("PRAGMA application_id = 7"), /another program's database/],
  ["a file that is no database", () => writeFileSync(file, "Dear diary, ".repeat(100)), /not a database/],
])("%s is refused and left as it was", async (_, make, reason) => {
  make();
  const before = readFileSync(file);
  await expect(sqliteStore(file)).rejects.toThrow(reason);
  expect(readFileSync(file).equals(before)).toBe(true);
});

test("a path that cannot be a store gives one line that names it", async () => {
  writeFileSync(file, "");
  await expect(sqliteStore(join(file, "a.db"))).rejects.toThrow(/^Cannot open the store .*a\.db: [^\n]+$/);
  await expect(sqliteStore(folder)).rejects.toThrow(`Cannot open the store ${folder}: it is a folder`);
});

test.skipIf(process.getuid?.() === 0)("a folder that may not be written is refused at once", async () => {
  mkdirSync(join(folder, "locked"));
  chmodSync(join(folder, "locked"), 0o500);
  await expect(sqliteStore(join(folder, "locked", "a.db"))).rejects.toThrow(/permission denied/);
});

test("a full disk fails the write that does not fit, and only until there is room", () => {
  const database = new Database(file);
  migrate(database);
  database.exec("PRAGMA max_page_count = 60");
  const writer = new Writer(database);
  const commit = (...writes) => writer.commit("a", writes.map(pack));
  const [small, large] = [message("small"), message("large", { history: JSON.stringify("x".repeat(1e6)) })];
  const results = commit(large, small);
  expect(results).toEqual([expect.any(StoreError), "done"]);
  expect(results[0]).toMatchObject({ message: "database or disk is full", transient: false });
  expect(commit(completion(small, { artifacts: large.history }))).toEqual([expect.any(StoreError)]);
  database.exec("PRAGMA max_page_count = 10000");
  expect(commit(large, completion(small), message("small"))).toEqual([
    "done",
    "done",
    { repeatOf: small.id },
  ]);
  expect(database.number("SELECT sum(tasks) FROM counts")).toBe(2);
  database.close();
});

test("repeats are found after they leave memory, by another process too, until they expire", async () => {
  const [store, other] = [await open(), await open()];
  const tasks = Array.from({ length: 17_000 }, (_, n) => message(`f${n}`, { state: "TASK_STATE_COMPLETED" }));
  await store.commit("a", tasks.slice(0, 10));
  await other.commit("b", []);
  await store.commit("a", tasks.slice(10, 16_500));
  await store.commit("a", tasks.slice(16_500));
  const repeats = [0, 16_499, 16_999].map((n) => message(`f${n}`));
  const expected = [0, 16_499, 16_999].map((n) => ({ repeatOf: tasks[n].id }));
  for (const each of [store, other, await open()]) expect(await each.commit("c", repeats)).toEqual(expected);
  const database = new Database(file);
  await store.prune(Date.now() + REPEAT_WINDOW_MS / 2);
  expect(database.number("SELECT count(*) FROM repeats")).toBe(16_500);
  await store.prune(Date.now() + REPEAT_WINDOW_MS);
  expect(database.number("SELECT count(*) FROM repeats")).toBe(0);
  database.close();
});

test("after a sleep, the first process to wake gives the other a lease's time to renew", async () => {
  const store = await open();
  await Promise.all([store.renew("a", 500), store.renew("b", 60_000), store.commit("a", [creation()])]);
  exec("UPDATE nodes SET renewed_at = renewed_at - 3600000");
  expect(await store.takeLapsed("b", ["hotels"], 5)).toEqual([]);
  const woke = Date.now();
  await store.renew("b", 60_000);
  await vi.waitFor(async () => expect(await store.takeLapsed("b", ["hotels"], 5)).toHaveLength(1), 5000);
  expect(Date.now() - woke).toBeGreaterThanOrEqual(500);
});

test("an erased webhook secret is in none of the store's files", async () => {
  const store = await open();
  const task = creation({
    webhook: { id: "w", config: "{}", secrets: "open-sesame".repeat(1000), cursor: 0, pending: "" },
  });
  await store.commit("a", [task, completion(task)]);
  const [{ serial }] = await store.claimWebhooks("a", ["hotels"], 1);
  await store.commit("a", [
    { kind: "webhook-progress", id: task.id, home: alice, serial, cursor: 1, pending: "", next: 0 },
  ]);
  await store.close();
  expect(
    readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes("open-sesame")),
  ).toEqual([]);
});

test("a process that exits while its thread is at work prints nothing", async () => {
  const body = `const calls = Array.from({ length: 5000 }, () => store.takeLapsed("node", [], 1));
    await calls[20];
    process.exit();`;
  for (let count = 0; count < 20; count++) expect((await inProcess(body)).stderr).toBe("");
});
