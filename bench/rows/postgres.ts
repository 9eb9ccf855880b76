import { connect } from "parley-a2a/client";
import { postgresFolder, startPostgres } from "../../test/postgres-server.ts";
import { check, task } from "../calls.ts";
import { compare, cpuLine, overHttp, quantile, type Result, type Rows, withServers } from "../measure.ts";

/** The ms from a handler's yield on one node to a subscriber of another. A chunk holds the time of its making. */
function crossNodeMs(store: string): Promise<number> {
  const node = { server: "parley", store };
  return withServers([node, node], async ([first, second]) => {
    const { taskId = "" } = await (await connect(first.url)).send("clock 300", { wait: false });
    const delays: number[] = [];
    for await (const { artifactUpdate } of (await connect(second.url)).subscribeToTask({ id: taskId })) {
      const made = artifactUpdate?.artifact.parts[0]?.data;
      if (typeof made === "number") delays.push(Number(process.hrtime.bigint()) / 1e6 - made);
    }
    check(delays.length > 200, `${delays.length} chunks`);
    return quantile(delays);
  });
}

export default {
  async postgres(): Promise<Result[]> {
    if (!postgresFolder()) {
      console.error("The Postgres rows are left out, since Postgres is not installed.");
      return [];
    }
    const { url, stop } = await startPostgres({});
    const store = `${url}?schema=bench`;
    try {
      const [parley, peer] = await compare(
        [
          { server: "parley", store },
          { server: "sdk", store: url },
        ],
        overHttp(task),
      );
      return [
        {
          work: "Tasks, both on Postgres",
          unit: "a second",
          parley: parley.rate,
          peer: peer.rate,
          moreIsBetter: true,
        },
        cpuLine("Task, both on Postgres", parley, peer),
        {
          work: "A chunk's way to a subscriber on another node, p50",
          unit: "ms",
          parley: await crossNodeMs(store),
        },
      ];
    } finally {
      await stop();
    }
  },
} satisfies Rows;
