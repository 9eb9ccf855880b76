// Any other server, such as one on the Go SDK. BENCH_PEER is a program that does the work of servers/work.ts over
// JSON-RPC, takes PORT=0, and prints its URL. Its CPU time is read from /proc.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { direct, streamOf, task } from "../calls.ts";
import { type Contender, cpuOfProcess } from "../contender.ts";
import {
  alternate,
  cpuLine,
  durable,
  overHttp,
  type Result,
  type Rows,
  round,
  withServers,
} from "../measure.ts";
import { getOneOf, makeTasks } from "./unary.ts";

async function startPeer(program: string): Promise<Contender> {
  const child = spawn(program, { env: { ...process.env, PORT: "0" }, stdio: ["ignore", "pipe", "inherit"] });
  const [url] = await once(createInterface(child.stdout), "line");
  return {
    url,
    ask: async () => cpuOfProcess(String(child.pid)),
    stop: async () => void child.kill(),
  };
}

export default {
  async peer() {
    const program = process.env.BENCH_PEER;
    if (!program) return [];
    const loads = {
      "Direct message": async () => overHttp(direct),
      Task: async () => overHttp(task),
      "`GetTask`": async ({ url }: Contender) => overHttp(getOneOf(await makeTasks(url, 250))),
      "Stream of 100 chunks, a chunk": async () => overHttp(streamOf(100), 8),
      "Stream of 1,000 chunks, a chunk": async () => overHttp(streamOf(1000), 2),
    };
    const results: Result[] = [];
    for (const [work, load] of Object.entries(loads)) {
      const peer = await startPeer(program);
      const [ours, theirs] = await withServers([durable], ([parley]) =>
        alternate([parley, peer].map((server) => async () => round(server, (await load(server))(server)))),
      ).finally(peer.stop);
      results.push(cpuLine(work, ours, theirs, process.env.BENCH_PEER_NAME ?? basename(program)));
    }
    return results;
  },
} satisfies Rows;
