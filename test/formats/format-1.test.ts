// Stores that the first release wrote must keep opening. If this fails, add a migration: never make the files again.

import { randomUUID } from "node:crypto";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { headersOf } from "../../src/push/config.ts";
import { Vault } from "../../src/push/vault.ts";
import { postgresUrl, sql } from "../postgres.ts";
import { foldAll, startServer, tempFolder, textOfTask } from "../servers.ts";
import { completes, listen } from "../webhooks/listener.ts";
import { ALICE, agentsWith, LONG_TEXT, OPTIONS, REPEATABLE } from "./agents.ts";

const frozen = (name) => new URL(`1/${name}`, import.meta.url);
const HOUR = 3_600_000;

const TIMES = {
  tasks: ["updated_at"],
  kept_runs: ["since"],
  nodes: ["renewed_at", "resumed_at"],
  webhooks: ["ready_at"],
};

/** Each kind's further columns of times, and how to make a copy of it, run `script` on that, and name it. */
const KINDS = {
  sqlite: {
    times: { tasks: ["created_at", "updated_at"] },
    restore(script) {
      const path = join(tempFolder(), "tasks.db");
      copyFileSync(frozen("sqlite.db"), path);
      const database = new Database(path);
      database.exec(script);
      database.close();
      return path;
    },
  },
  postgres: {
    times: { repeats: ["created_at"], receipts: ["made_at"] },
    async restore(script) {
      const name = `test_${randomUUID().replaceAll("-", "")}`;
      await sql(`CREATE DATABASE ${name}`);
      onTestFinished(() => sql(`DROP DATABASE ${name} WITH (FORCE)`));
      const url = Object.assign(new URL(postgresUrl), { pathname: name }).href;
      await sql(
        `${readFileSync(frozen("postgres.sql"), "utf8")} SET search_path = parley; ${script}`,
        undefined,
        url,
      );
      return url;
    },
  },
};

/** Serves a copy whose times are moved so that it is `age` old today, and whose webhook is the test's listener. */
async function open(kind, age) {
  const facts = JSON.parse(readFileSync(frozen(`${kind}.json`), "utf8"));
  const hook = await listen();
  const shift = Date.now() - age - facts.madeAt;
  const moves = Object.entries({ ...TIMES, ...KINDS[kind].times }).flatMap(([table, columns]) =>
    columns.map((column) => `UPDATE ${table} SET ${column} = ${column} + (${shift}) WHERE ${column} > 0;`),
  );
  const store = await KINDS[kind].restore(
    `${moves.join("")} UPDATE webhooks SET config = replace(config, '${facts.hookUrl}', '${hook.url}/hook');`,
  );
  const done = [];
  const work = (...point) => {
    done.push(point);
    return "done again";
  };
  const { url, log } = await startServer(
    agentsWith(work, () => url),
    { ...OPTIONS, store, leaseTimeout: "2s" },
  );
  const call = (agent, credentials = ALICE) => connect(`${url}/${agent}`, { credentials });
  return { facts, hook, done, log, call, desk: await call("desk") };
}

describe.each(["sqlite", ...(postgresUrl ? ["postgres"] : [])])("format 1 on %s", (kind) => {
  test.each([
    ["an hour", HOUR],
    ["ten years", 87_660 * HOUR],
  ])("every task carries on after %s", async (_name, age) => {
    const { facts, hook, done, log, call, desk } = await open(kind, age);

    for (const task of facts.finished) expect(await desk.getTask({ id: task.id })).toEqual(task);
    expect(textOfTask(await desk.getTask({ id: facts.long }))).toBe(LONG_TEXT);
    expect((await desk.listTasks({})).totalSize).toBe(facts.finished.length + 3);
    const bob = await call("desk", { apiKey: "the key of bob" });
    await expect(bob.getTask({ id: facts.paused })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });

    const trip = await desk.task(facts.paused).answer("May");
    expect(trip.data).toEqual(["Paris", "A view", "the first quote", "A room for May"]);

    const paid = await desk.task(facts.resumable).result();
    expect(paid.parts).toEqual([{ text: "Invoice" }, { data: ["alice", "the first charge"] }]);
    expect(done).toEqual([["mail", facts.idempotencyKey]]);
    await expect((await call("hotel")).task(facts.cut).result()).rejects.toThrow("cut short");

    await hook.until(completes);
    const [{ id, headers }] = hook.posts;
    expect([id, headers["a2a-notification-token"]]).toEqual([facts.deliveryId, "the webhook's token"]);
    expect(foldAll(hook.posts.map(({ json }) => json)).artifacts).toEqual(paid.task.artifacts);
    expect(log.filter(({ level }) => level === "error")).toEqual([]);
  });

  test("a message that is sent again within a day reaches its task, and runs nothing", async () => {
    const { facts, done, desk } = await open(kind, HOUR);
    for (const [index, sent] of REPEATABLE.entries())
      expect((await desk.send(...sent)).taskId).toBe(facts.finished[index].id);
    expect(done).not.toContainEqual(["echo"]);
  });
});

// A seal covers the webhook's URL, which the tests above must change, so their stores have none.
test("a token that format 1 sealed still opens", () => {
  const webhook = {
    taskId: "01a2e0eb-3512-73ec-93de-c67553cbe1f7",
    config:
      '{"url":"http://127.0.0.1:37387/hook","version":"1.0","stream":"01a2e0eb-3512-7eb9-afdd-32bcba7e212a","mark":"4a44"}',
    secrets:
      "sealed1.hAFvrDCN.59sj5-YYgxJgbGbo8-HMaqkZvlv5t1S6NIBrZfqs19ForpB8H8VCgWUAlortinwQuhUpc1Fhu-u3dLQ",
  };
  const vault = new Vault("a key for the frozen stores, and for nothing else");
  expect(headersOf(webhook, JSON.parse(webhook.config), vault)["a2a-notification-token"]).toBe(
    "the webhook's token",
  );
});
