import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Call, check, isEcho, posting, rpc, sendParams, TEXT } from "../calls.ts";
import { compare, cpuLine, durable, fill, overHttp, type Rows, round, sdk, withServers } from "../measure.ts";

const options = { push: { only: ["127.0.0.1"] } };
const withWebhook = (url: string): string =>
  rpc(
    "SendMessage",
    sendParams(TEXT, "", `,"configuration":{"taskPushNotificationConfig":{"url":"${url}"}}`),
  );

/** A receiver that never answers at `/dead`, and a call that ends when it has been told of the task's completion. */
async function withReceiver<T>(work: (told: Call, dead: Call) => Promise<T>): Promise<T> {
  const endings = new EventEmitter().setMaxListeners(0);
  const receiver = createServer(async (request, response) => {
    const body = String(Buffer.concat(await request.toArray()));
    if (request.url === "/dead") return;
    response.writeHead(204).end();
    if (body.includes("TASK_STATE_COMPLETED")) endings.emit(request.url ?? "");
  }).listen({ port: 0, host: "127.0.0.1", backlog: 4096 });
  await once(receiver, "listening");
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  let count = 0;
  const told: Call = async (connection) => {
    const path = `/${++count}`;
    const [reply] = await Promise.all([connection.post("/", withWebhook(url + path)), once(endings, path)]);
    check(isEcho(reply), reply);
    return 1;
  };
  return work(
    told,
    posting("/", () => withWebhook(`${url}/dead`), isEcho),
  ).finally(() => receiver.close().closeAllConnections());
}

export default {
  webhooks: () =>
    withReceiver(async (told, dead) => {
      const figures = await compare(
        [
          { ...durable, options },
          { ...sdk, options },
        ],
        overHttp(told),
      );
      const { p50, p99 } = await withServers([{ ...durable, options }], async ([server]) => {
        await fill(server, dead, 1000);
        return round(server, overHttp(told, 1)(server), 3000);
      });
      return [
        cpuLine("Task with its deliveries to a webhook", ...figures),
        {
          work: "From a send to its last delivery, beside 1,000 webhooks that hang, p50",
          unit: "ms",
          parley: p50 / 1000,
        },
        { work: "The same, p99", unit: "ms", parley: p99 / 1000 },
      ];
    }),
} satisfies Rows;
