// Large inputs: a long conversation, a large file, and a slow disk.

import { execFileSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Call, check, makeTask, posting, rpc, sendParams, task } from "../calls.ts";
import { Connection } from "../connection.ts";
import { type Contender, scratchFolder } from "../contender.ts";
import { compare, durable, overHttp, type Rows, round, sdk, withServers } from "../measure.ts";
import { getOneOf, makeTasks } from "./unary.ts";

/** The µs of a turn among the first hundred of a task, and among the last hundred of 1,000. */
async function turnCosts(server: Contender): Promise<[number, number]> {
  const connection = new Connection(server.url);
  const costs: number[] = [];
  // The first task warms the server up.
  for (const id of [await makeTask(connection, "ask"), await makeTask(connection, "ask")]) {
    const body = (): string =>
      rpc("SendMessage", sendParams("ask", `,"taskId":"${id}"`, ',"configuration":{"historyLength":0}'));
    const answer = posting("/", body, (reply) => reply.includes("TASK_STATE_INPUT_REQUIRED"));
    costs.length = 0;
    while (costs.length < 10) {
      const before = await server.ask("cpu");
      for (let turn = 0; turn < 100; turn++) await answer(connection);
      costs.push(((await server.ask("cpu")) - before) / 100);
    }
  }
  connection.close();
  return [costs[0], costs[9]];
}

export default {
  turns: () =>
    withServers([durable, sdk], async ([parley, peer]) => {
      const [ours, theirs] = [await turnCosts(parley), await turnCosts(peer)];
      return [
        {
          work: "A turn among a task's first 100, one at a time",
          unit: "µs",
          parley: ours[0],
          peer: theirs[0],
        },
        { work: "A turn among the last 100 of 1,000", unit: "µs", parley: ours[1], peer: theirs[1] },
      ];
    }),
  async file() {
    const raw = randomBytes(20_000_000).toString("base64");
    const call: Call = async (connection) => {
      const message = `{"messageId":"${randomUUID()}","role":"ROLE_USER","parts":[{"text":"return"},{"raw":"${raw}"}]}`;
      const reply = await connection.post(
        "/",
        rpc("SendMessage", `{"message":${message},"configuration":{"historyLength":0}}`),
      );
      check(
        reply.includes("TASK_STATE_COMPLETED") && reply.startsWith(raw, reply.indexOf('"raw":"') + 7),
        reply,
      );
      return 1;
    };
    const [parley, peer] = await compare([durable, { ...sdk, large: true }], overHttp(call, 1));
    return [
      {
        work: "A 20 MB file, sent and returned",
        unit: "ms",
        parley: parley.cpu / 1000,
        peer: peer.cpu / 1000,
      },
    ];
  },
  async "slow-disk"() {
    if (process.platform !== "linux") return [];
    const folder = scratchFolder();
    const library = join(folder, "slow-sync.so");
    execFileSync("cc", [
      "-shared",
      "-fPIC",
      "-o",
      library,
      join(import.meta.dirname, "../../../bench/slow-sync.c"),
    ]);
    return withServers([{ ...durable, env: { LD_PRELOAD: library } }, durable], async (servers) => {
      const figures = [];
      for (const server of servers) {
        const get = getOneOf(await makeTasks(server.url, 20));
        await round(server, overHttp(task, 512)(server));
        const many = await round(server, overHttp(task, 512)(server));
        const [, reads] = await Promise.all([
          round({ ask: async () => 0 }, overHttp(task, 8)(server)),
          round(server, overHttp(get, 1)(server)),
        ]);
        figures.push({ rate: many.rate, p50: reads.p50 });
      }
      const [slow, fast] = figures;
      const peerName = "Parley on this disk";
      return [
        {
          work: "Tasks on a disk that syncs in 5 ms, 512 connections",
          unit: "a second",
          parley: slow.rate,
          peer: fast.rate,
          peerName,
          moreIsBetter: true,
        },
        {
          work: "`GetTask` on that disk while others write, p50",
          unit: "µs",
          parley: slow.p50,
          peer: fast.p50,
          peerName,
        },
      ];
    }).finally(() => rmSync(folder, { recursive: true }));
  },
} satisfies Rows;
