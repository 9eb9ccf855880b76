// Stores that hold many tasks.

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import Database from "libsql";
import { sqliteStore } from "parley-a2a/server";
import { askingAgain, type Call, check, posting, rpc, sendParams, TEXT, task, taskOf } from "../calls.ts";
import { Connection } from "../connection.ts";
import { type Contender, type Entry, inScratch, startContender } from "../contender.ts";
import {
  alternate,
  cpuLine,
  fill,
  medianMs,
  overHttp,
  type Result,
  type Rows,
  round,
  withServers,
} from "../measure.ts";
import { getOneOf } from "./unary.ts";

const parleyOn = (store: string): Entry => ({
  server: "parley",
  store,
  options: { listAnonymousTasks: true },
});

const listing = (params: () => object): Call =>
  posting(
    "/",
    () => rpc("ListTasks", JSON.stringify(params())),
    (reply) => reply.includes('"tasks":[{'),
  );

/** Fills a store, and gives calls that each reach into all of it. */
async function fillStore(
  server: Contender,
  size: number,
): Promise<{ calls: Record<string, Call>; oldUntil: number }> {
  const connection = new Connection(server.url);
  const samples: { id: string; contextId: string; body: string }[] = [];
  const times: string[] = [];
  for (let part = 0; part < 100; part++) {
    times.push(new Date().toISOString());
    for (let count = 0; count < 10; count++) {
      const body = rpc("SendMessage", sendParams(TEXT));
      samples.push({ ...JSON.parse(await connection.post("/", body)).result.task, body });
    }
    await fill(
      server,
      taskOf("ask", undefined, (reply) => reply.includes("INPUT_REQUIRED")),
      size / 1000,
    );
    await fill(server, task, size / 100 - size / 1000 - 10);
  }
  const { nextPageToken } = JSON.parse(await connection.post("/", rpc("ListTasks", "{}"))).result;
  connection.close();
  const sample = () => samples[Math.floor(Math.random() * samples.length)];
  const calls = {
    "`GetTask`": getOneOf(samples.map(({ id }) => id)),
    "a repeated message": askingAgain(samples),
    "`ListTasks`": listing(() => ({})),
    "`ListTasks`, a later page": listing(() => ({ pageToken: nextPageToken })),
    "`ListTasks` by state": listing(() => ({ status: "TASK_STATE_INPUT_REQUIRED" })),
    "`ListTasks` by context": listing(() => ({ contextId: sample().contextId })),
    "`ListTasks` by time, the latest 10,000": listing(() => ({
      statusTimestampAfter: times[100 - 1_000_000 / size],
    })),
    "`ListTasks` by time, the later half": listing(() => ({ statusTimestampAfter: times[50] })),
    "a task": task,
    "a task in a random context": taskOf(TEXT, () => `,"contextId":"${randomUUID()}"`),
  };
  return { calls, oldUntil: Date.parse(times[Math.max(1, 500_000 / size)]) };
}

/** The µs that deleting an expired task takes. */
async function pruneCost(path: string, finishedBefore: number): Promise<number> {
  const store = await sqliteStore(path);
  const count = async (): Promise<number> =>
    (
      await store.list(
        { agent: "bench", tenant: "", owners: "all" },
        { limit: 1, maxSize: 1, history: false, artifacts: false },
      )
    ).total;
  const [before, start] = [await count(), process.cpuUsage()];
  while (await store.prune(Date.now(), { agents: ["bench"], finishedBefore }));
  const { user, system } = process.cpuUsage(start);
  const deleted = before - (await count());
  await store.close();
  check(deleted > 1000, `${deleted} tasks were deleted`);
  return (user + system) / deleted;
}

export default {
  list: () =>
    inScratch((folder) => {
      const theirs = join(folder, "sdk.db");
      return withServers([parleyOn("sqlite"), { server: "sdk", store: theirs }], async (servers) => {
        await fill(servers[0], task, 100_000);
        // Sending the SDK as many would take minutes, so its one task is copied.
        await fill(servers[1], task, 1);
        const database = new Database(theirs);
        database.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 99999)
          INSERT INTO tasks SELECT tenant, owner, hex(randomblob(18)), hex(randomblob(18)), status_last_updated - i,
          status_state, status, artifacts, history, metadata, protocol_version FROM n, (SELECT * FROM tasks LIMIT 1)`);
        database.close();
        const [parley, peer] = await alternate(
          servers.map(
            (server) => () =>
              round(
                server,
                overHttp(
                  listing(() => ({})),
                  4,
                )(server),
              ),
          ),
        );
        return [cpuLine("`ListTasks`, the first 50 of 100,000, both on SQLite", parley, peer)];
      });
    }),
  million: () =>
    inScratch(async (folder) => {
      const paths = [join(folder, "large.db"), join(folder, "small.db")];
      const results: Result[] = [];
      const add = (work: string, unit: string, [parley, peer]: number[]): number =>
        results.push({
          work: `Among 1,000,000 tasks: ${work}`,
          unit,
          parley,
          peer,
          peerName: "Parley among 10,000",
        });
      const filled = await withServers(paths.map(parleyOn), async (servers) => {
        const both = [await fillStore(servers[0], 1_000_000), await fillStore(servers[1], 10_000)];
        // The small store must stay small, so a server that is sent tasks is warmed up by its filling alone.
        for (const work of Object.keys(both[0].calls)) {
          const runners = servers.map(
            (server, index) => () => round(server, overHttp(both[index].calls[work])(server), 500, 1000),
          );
          add(
            work,
            "µs",
            (await alternate(runners)).map(({ cpu }) => cpu),
          );
        }
        return both;
      });
      const costs: [number[], number[]] = [[], []];
      for (const [index, path] of paths.entries()) {
        costs[0].push(await medianMs(async () => (await startContender(parleyOn(path))).stop()));
        costs[1].push(await pruneCost(path, filled[index].oldUntil));
      }
      add("starting and stopping", "ms", costs[0]);
      add("deleting an expired one", "µs", costs[1]);
      return results;
    }),
} satisfies Rows;
