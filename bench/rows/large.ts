// Large inputs: a long conversation, a large file, and a slow disk.

import { execFileSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { join } from "node:path";
import { type Call, check, makeTask, posting, rpc, sendParams, task } from "../calls.ts";
import { Connection } from "../connection.ts";
import { type Contender, inScratch } from "../contender.ts";
import { compare, durable, overHttp, type Rows, round, sdk, withServers } from "../measure.ts";
import { getOneOf, makeTasks } from "./unary.ts";

/** The µs of a turn, for each hundred of one task's. */
async function turnCosts(server: Contender, hundreds: number): Promise<number[]> {
  await round(server, overHttp(task)(server));
  const connection = new Connection(server.url);
  const inTask = `,"taskId":"${await makeTask(connection, "ask")}"`;
  const body = (): string =>
    rpc("SendMessage", sendParams("ask", inTask, ',"configuration":{"historyLength":0}'));
  const answer = posting("/", body, (reply) => reply.includes("TASK_STATE_INPUT_REQUIRED"));
  const costs: number[] = [];
  while (costs.length < hundreds) {
    const before = await server.ask("cpu");
    for (let turn = 0; turn < 100; turn++) await answer(connection);
    costs.push(((await server.ask("cpu")) - before) / 100);
  }
  connection.close();
  return costs;
}

export default {
  turns: () =>
    withServers([durable, sdk], async ([parley, peer]) => {
      // The SDK would take minutes over 1,000.
      const [ours, theirs] = [await turnCosts(parley, 10), await turnCosts(peer, 3)];
      return [2, 9].map((hundred) => ({
        work: `A turn from number ${hundred}01 to ${hundred + 1}00 of one task`,
        unit: "µs",
        parley: ours[hundred],
        peer: theirs[hundred],
      }));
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
    return inScratch((folder) => {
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
      });
    });
  },
} satisfies Rows;
