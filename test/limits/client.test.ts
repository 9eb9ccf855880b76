// Each limit of the client and the receiver, at its last allowed value and at the next.

import { describe, expect, test } from "vitest";
import { connect, createReceiver } from "../../src/client/index.ts";
import { WAYS } from "../bindings/callers.ts";
import { startMirror } from "../bindings/scenarios.ts";
import { cardAt, listen, status, task } from "../client/mock.ts";

const objects = (depth) => (depth === 0 ? 1 : { a: objects(depth - 1) });
const serveJson = (text) =>
  listen((_request, response) => response.writeHead(200, { "content-type": "application/json" }).end(text()));

describe.each(WAYS)("$binding $version", (way) => {
  test.each(["stream", "poll"])("a reply's data 64 deep and ids of 1,024 characters, by %s", async (wait) => {
    const { url } = await startMirror({ limits: { depth: 100, idLength: 2000 } });
    const agent = await connect(url, { ...way, retries: 0 });
    const send = (content, options) => agent.send(content, { wait, pollInterval: 10, ...options });
    expect((await send({ data: objects(64) })).data).toEqual(objects(64));
    await expect(send({ data: objects(65) })).rejects.toThrow("limit of 64");
    expect((await send("hi", { contextId: "c".repeat(1024) })).contextId).toHaveLength(1024);
    await expect(send("hi", { contextId: "c".repeat(1025) })).rejects.toThrow("1024");
  });
});

test("a card of 4 MiB", async () => {
  let size = 4 * 2 ** 20;
  const url = await serveJson(() => JSON.stringify(cardAt(url)).padEnd(size));
  expect((await connect(url, { cache: false })).card.name).toBe("Mock");
  size++;
  await expect(connect(url, { cache: false })).rejects.toThrow(/4194304|4 MiB/);
});

test.each([
  ["JSONRPC", { jsonrpc: "2.0", id: 1, result: task("COMPLETED") }],
  ["HTTP+JSON", task("COMPLETED")],
])("a reply of exactly limits.bytes over %s", async (protocolBinding, body) => {
  let size = 5000;
  const url = await serveJson(() => JSON.stringify(body).padEnd(size));
  const supportedInterfaces = [{ url, protocolBinding, protocolVersion: "1.0" }];
  const agent = await connect(cardAt(url, { supportedInterfaces }), { limits: { bytes: 5000 } });
  expect((await agent.getTask({ id: "t" })).id).toBe("t");
  size++;
  await expect(agent.getTask({ id: "t" })).rejects.toMatchObject({ code: "PAYLOAD_TOO_LARGE" });
});

describe("a receiver", () => {
  function start(limits) {
    const ids = [];
    const receiver = createReceiver({ token: "s3cret", limits, onEvent: (_event, { id }) => ids.push(id) });
    const post = async (body, id = "") => {
      const headers = { authorization: "Bearer s3cret", "webhook-id": id };
      return (await receiver.fetch(new Request("http://localhost/", { method: "POST", headers, body })))
        .status;
    };
    return { ids, post };
  }
  const body = (metadata) =>
    JSON.stringify({ statusUpdate: { ...status("WORKING").statusUpdate, metadata } });

  test("takes a body of exactly limits.bytes, and metadata 64 deep", async () => {
    const { post } = start({ bytes: 1000 });
    expect([await post(body().padEnd(1000)), await post(body().padEnd(1001))]).toEqual([204, 413]);
    expect([await post(body(objects(64))), await post(body(objects(65)))]).toEqual([204, 400]);
  });

  test("drops repeats among its last 10,000 deliveries", async () => {
    const { ids, post } = start();
    for (let id = 0; id <= 10_000; id++) await post(body(), String(id));
    await post(body(), "1");
    await post(body(), "0");
    expect(ids.slice(10_000)).toEqual(["10000", "0"]);
  });
});
