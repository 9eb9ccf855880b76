// Calls that answer once, over JSON-RPC.

import { randomUUID } from "node:crypto";
import { askingAgain, type Call, direct, makeTask, rpc, TEXT, task, taskOf } from "../calls.ts";
import { Connection } from "../connection.ts";
import { compare, cpuLine, durable, inMemory, overHttp, type Rows, sdk } from "../measure.ts";

/** A call that reads one of these tasks. */
export const getOneOf = (ids: readonly string[]): Call =>
  askingAgain(ids.map((id) => ({ id, body: rpc("GetTask", `{"id":"${id}"}`) })));

/** Makes tasks one at a time, and gives their ids. */
export async function makeTasks(url: string, count: number): Promise<string[]> {
  const connection = new Connection(url);
  const ids: string[] = [];
  while (ids.length < count) ids.push(await makeTask(connection, TEXT));
  connection.close();
  return ids;
}

export default {
  async direct() {
    const [parley, peer, floor] = await compare(
      [durable, sdk, { server: "floor", store: "" }],
      overHttp(direct),
    );
    return [
      cpuLine("Direct message", parley, peer),
      cpuLine("Direct message, beside the floor", parley, floor, "bare `node:http`"),
    ];
  },
  async task() {
    const [onDisk, memory, peer] = await compare([durable, inMemory, sdk], overHttp(task));
    return [cpuLine("Task", onDisk, peer), cpuLine("Task, both in memory", memory, peer)];
  },
  async sqlite() {
    return [
      cpuLine(
        "Task, both on SQLite",
        ...(await compare([durable, { ...sdk, store: "sqlite" }], overHttp(task))),
      ),
    ];
  },
  async context() {
    const call = taskOf(TEXT, () => `,"contextId":"${randomUUID()}"`);
    return [
      cpuLine(
        "Task with the caller's own random `contextId`",
        ...(await compare([durable, sdk], overHttp(call))),
      ),
    ];
  },
  async waiting() {
    return [
      cpuLine(
        "Task that waits 20 ms, 500 at once",
        ...(await compare([durable, sdk], overHttp(taskOf("wait 20"), 500))),
      ),
    ];
  },
  async steps() {
    return [
      cpuLine("Resumable task of three steps", ...(await compare([durable], overHttp(taskOf("steps"))))),
    ];
  },
  async single() {
    const [parley, peer] = await compare([durable, sdk], overHttp(task, 1));
    return [
      cpuLine("Task, one call at a time", parley, peer),
      { work: "One call at a time, latency at p50", unit: "µs", parley: parley.p50, peer: peer.p50 },
      { work: "One call at a time, latency at p99", unit: "µs", parley: parley.p99, peer: peer.p99 },
    ];
  },
  async get() {
    const figures = await compare([durable, sdk], async (server) =>
      overHttp(getOneOf(await makeTasks(server.url, 250)))(server),
    );
    return [cpuLine("`GetTask`", ...figures)];
  },
} satisfies Rows;
