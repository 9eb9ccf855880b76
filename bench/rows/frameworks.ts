// A task with Parley mounted in each web framework. The SDK has handlers for Express alone, and runs in that.

import { task } from "../calls.ts";
import { compare, cpuLine, durable, overHttp, type Rows, sdk } from "../measure.ts";

const HOSTS = ["Express", "Fastify", "Hono"];

export default {
  async frameworks() {
    const entries = HOSTS.map((host) => ({ ...durable, server: "framework", host }));
    const [peer, ...mounted] = await compare([sdk, ...entries], overHttp(task));
    return mounted.map((figures, index) => cpuLine(`Task, Parley in ${HOSTS[index]}`, figures, peer));
  },
} satisfies Rows;
