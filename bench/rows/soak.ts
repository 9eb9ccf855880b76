// Ten minutes of mixed load. It runs only when it is named.

import {
  type Call,
  check,
  direct,
  makeTask,
  posting,
  rpc,
  sendParams,
  streamOf,
  task,
  taskOf,
} from "../calls.ts";
import { Connection } from "../connection.ts";
import { durable, overHttp, type Rows, round, withServers } from "../measure.ts";

const answered: Call = async (connection) => {
  const id = await makeTask(connection, "ask");
  return taskOf("yes", () => `,"taskId":"${id}"`)(connection);
};

/** A task whose subscriber goes away, and which is then cancelled. */
const abandoned =
  (url: string): Call =>
  async (connection) => {
    const sent = rpc(
      "SendMessage",
      sendParams("wait 2000", "", ',"configuration":{"returnImmediately":true}'),
    );
    const { id } = JSON.parse(await connection.post("/", sent)).result.task;
    const subscriber = new Connection(url);
    await new Promise<void>((opened, reject) =>
      subscriber.post("/", rpc("SubscribeToTask", `{"id":"${id}"}`), opened).catch(reject),
    );
    subscriber.close();
    const reply = await connection.post("/", rpc("CancelTask", `{"id":"${id}"}`));
    check(reply.includes("TASK_STATE_CANCELED"), reply);
    return 1;
  };

const invalid = posting(
  "/",
  () => rpc("SendMessage", "{}"),
  (reply) => reply.includes("-32602"),
);

export default {
  soak: () =>
    withServers([{ ...durable, options: { retention: "1m" } }], async ([server]) => {
      const calls = [
        direct,
        task,
        task,
        taskOf("wait 20"),
        streamOf(50),
        streamOf(10, 5),
        answered,
        abandoned(server.url),
        invalid,
      ];
      const mixed: Call = (connection) =>
        calls[Math.floor(Math.random() * calls.length)](connection).then(() => 1);
      const minutes = [];
      while (minutes.length < 10) {
        const { rate } = await round(server, overHttp(mixed)(server), 60_000);
        minutes.push({ rate, heap: (await server.ask("heap")) / 1e6, rss: (await server.ask("rss")) / 1e6 });
      }
      const [early, last, peerName] = [minutes[1], minutes[9], "Parley in minute 2"];
      return [
        {
          work: "Mixed load in minute 10: calls",
          unit: "a second",
          parley: last.rate,
          peer: early.rate,
          peerName,
          moreIsBetter: true,
        },
        { work: "The same: heap", unit: "MB", parley: last.heap, peer: early.heap, peerName },
        { work: "The same: resident memory", unit: "MB", parley: last.rss, peer: early.rss, peerName },
      ];
    }),
} satisfies Rows;
