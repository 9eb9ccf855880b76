import { expect, test, vi } from "vitest";
import { openStore } from "../../src/server/open-store.ts";
import { StoreError } from "../../src/store/contract.ts";
import { listen } from "../client/mock.ts";
import { gate, message, startServer } from "../servers.ts";
import { startSdk } from "./sdk.ts";

test("metrics alone, registered after the start, count calls, turns, streams, commits and webhooks", async () => {
  const finish = gate();
  const options = { limits: { runningTurns: 1 }, push: { allow: ["127.0.0.1"] } };
  const agent = await startServer({ id: "hotels", run: () => finish.opened }, options);
  const sdk = startSdk({ traces: false });
  const hook = await listen((_, response) => void finish.opened.then(() => response.end()));
  const stream = await agent.stream("first");
  await agent.call("SendMessage", {
    message: message("second"),
    configuration: { returnImmediately: true, taskPushNotificationConfig: { url: hook } },
  });
  await expect(agent.get("missing")).rejects.toThrow();
  expect(await sdk.collect()).toMatchObject({
    "parley.turn.active": [
      { "parley.turn.state": "running", value: 1 },
      { "parley.turn.state": "queued", value: 1 },
    ],
    "parley.stream.open": [{ value: 1 }],
    "parley.webhook.backlog": [{ "parley.agents": "hotels", value: 1 }],
  });

  finish.open();
  await stream.rest();
  const call = (method, code) => ({
    "rpc.system.name": "a2a",
    "rpc.method": method,
    "rpc.response.status_code": code,
    "gen_ai.agent.id": "hotels",
    "a2a.protocol.version": "1.0",
    value: 1,
  });
  const some = expect.toSatisfy((count) => count > 0);
  await expect.poll(sdk.collect, { timeout: 20_000 }).toEqual({
    "rpc.server.call.duration": [
      call("SendMessage", "OK"),
      call("GetTask", "TASK_NOT_FOUND"),
      call("SendStreamingMessage", "OK"),
    ],
    "parley.turn.duration": [{ "gen_ai.agent.id": "hotels", "parley.turn.outcome": "completed", value: 2 }],
    "parley.turn.active": [expect.objectContaining({ value: 0 }), expect.objectContaining({ value: 0 })],
    "parley.stream.open": [{ "parley.agents": "hotels", value: 0 }],
    "parley.webhook.backlog": [{ "parley.agents": "hotels", value: 0 }],
    "parley.webhook.delivery.duration": [{ value: some }],
    "parley.commit.duration": [{ value: some }],
    "parley.commit.writes": [{ value: some }],
  });
});

test("a commit whose writes the store refuses is counted as failed", async () => {
  const sdk = startSdk();
  const store = await openStore("memory");
  vi.spyOn(store, "commit").mockResolvedValue([new StoreError("the disk is full")]);
  await expect((await startServer({ run: () => "done" }, { store })).send("hi")).rejects.toThrow();
  expect((await sdk.collect())["parley.commit.duration"]).toEqual([{ "error.type": "StoreError", value: 1 }]);
});

test("a stream that its reader leaves is counted as cancelled", async () => {
  const sdk = startSdk();
  const agent = await startServer({ run: () => gate().opened });
  (await agent.stream("wait")).close();
  const [span] = await sdk.named("SendStreamingMessage");
  expect(span.attributes["rpc.response.status_code"]).toBe("CANCELLED");
});

test("a server that has closed is no longer asked for its backlog", async () => {
  const sdk = startSdk();
  const store = await openStore("memory");
  const backlog = vi.spyOn(store, "webhookBacklog");
  const { server } = await startServer({ run: () => "Hi" }, { store });
  await sdk.collect();
  await server.close();
  await sdk.collect();
  expect(backlog).toHaveBeenCalledTimes(1);
});
