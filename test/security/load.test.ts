// Rate limits and caps.

import { describe, expect, onTestFinished, test, vi } from "vitest";
import { addressOf, rateLimiter } from "../../src/server/access/rate.ts";
import { apiKey } from "../../src/server/index.ts";
import { gate, message, rpcClient, startServer } from "../servers.ts";
import { incomingOf } from "./calls.ts";
import { callBy, keyed, WAYS, WHO } from "./ways.ts";

const auth = apiKey({ keys: { alice: ["old-key", "new-key"], bob: "key-of-bob" } });
const rateLimit = { requests: 2, per: "1h" };
const turnedAway = (status) => ({ status, headers: { "retry-after": expect.stringMatching(/^[1-9]\d*$/) } });

describe.each(WAYS)("by $binding $version", (way) => {
  test("a caller past its rate gets 429, whichever key it uses, and no one else pays for it", async () => {
    const { server } = await startServer(WHO, { auth, rateLimit, grpc: { port: 0 } });
    const send = (key) => callBy(server, way, "SendMessage", { message: message("hi") }, keyed(key));
    const statuses = [];
    for (const key of ["wrong", "wrong", "wrong", "old-key", "new-key"])
      statuses.push((await send(key)).status);
    expect(statuses).toEqual([401, 401, 401, 200, 200]);
    expect(await send("new-key")).toMatchObject(turnedAway(429));
    expect((await send("key-of-bob")).status).toBe(200);
  });

  test("turns and streams past their caps get 503, and there is room again afterwards", async () => {
    const { opened, open } = gate();
    const limits = { runningTurns: 1, queuedTurns: 1, streams: 1 };
    const { server, stream, submit, get } = await startServer(
      { run: () => opened },
      { limits, grpc: { port: 0 } },
    );
    await stream("runs");
    const { id } = await submit("waits");
    const send = () => callBy(server, way, "SendMessage", { message: message("hi") });
    expect(await send()).toMatchObject(turnedAway(503));
    expect(await callBy(server, way, "SubscribeToTask", { id })).toMatchObject(turnedAway(503));
    open();
    await expect.poll(async () => (await get(id)).status.state).toBe("TASK_STATE_COMPLETED");
    expect((await send()).status).toBe(200);
  });
});

test("a caller has one rate for all of a server's agents", async () => {
  const agents = Object.fromEntries(["a", "b"].map((name) => [name, { name, description: name, ...WHO }]));
  const { url, server } = await startServer(agents, { auth, rateLimit, grpc: { port: 0 } });
  const send = (key) => rpcClient(`${url}/${key}`, keyed("old-key").headers).send("hi");
  await send("a");
  const grpc = { binding: "GRPC", version: "1.0" };
  const { text } = await callBy(
    server,
    grpc,
    "SendMessage",
    { message: message("hi") },
    { ...keyed("old-key"), tenant: "b" },
  );
  expect(text).toContain("called by alice");
  await expect(send("b")).rejects.toThrow("may make 2 calls in 3600 s");
});

test("on a gRPC port of several agents, a call counts once, and reaches its agent as its caller", async () => {
  const agentOf = (name) => ({ name, description: name, run: ({ caller }) => `${name} for ${caller.id}` });
  const { server } = await startServer(
    { a: agentOf("a"), b: agentOf("b") },
    { auth, rateLimit, grpc: { port: 0 } },
  );
  const send = (tenant, sent = keyed("old-key")) =>
    callBy(
      server,
      { binding: "GRPC", version: "1.0" },
      "SendMessage",
      { message: message("hi") },
      { ...sent, tenant },
    );
  expect((await send("unknown", {})).status).toBe(401);
  for (const key of ["b", "a"]) expect((await send(key)).text).toContain(`${key} for alice`);
  expect((await send("b")).status).toBe(429);
});

test.each([
  [false, 429],
  [true, 200],
])(
  "with trustProxy %s, an anonymous call from another forwarded address gets %i",
  async (trustProxy, status) => {
    const { url } = await startServer(WHO, { auth: "none", rateLimit, trustProxy });
    const from = async (address) =>
      (await rpcClient(url, { "x-forwarded-for": address }).post("ListTasks", {})).status;
    await Promise.all([from("192.0.2.1"), from("192.0.2.1")]);
    expect(await from("192.0.2.9, 192.0.2.1")).toBe(429);
    expect(await from("192.0.2.2")).toBe(status);
  },
);

test.each([
  ["192.0.2.1:4711", "192.0.2.1"],
  ["::ffff:192.0.2.1", "192.0.2.1"],
  ["[2001:db8::1]:4711", "2001:db8::ffff:2"],
])("%s is counted with %s", (one, other) => {
  const key = (address) => addressOf(incomingOf({ headers: { "x-forwarded-for": address } }), true);
  expect(key(one)).toBe(key(other));
  expect(key(one)).not.toBe(key("2001:db8:0:1::1"));
});

test("a call is earned back at the time that the refusal names, and idle time earns no more than the limit", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const count = rateLimiter({ requests: 2, per: "1s" });
  const call = () => count("alice");
  for (const [wait, earned] of [
    [0, 2],
    [500, 1],
    [60_000, 2],
  ]) {
    vi.advanceTimersByTime(wait);
    for (let made = 0; made < earned; made++) call();
    expect(call).toThrow(expect.objectContaining({ code: "RATE_LIMITED", retryAfterMs: 500 }));
  }
});
