// What a peer sees of HTTP itself: versions, cards, media types, statuses and the shapes of 0.3.

import { describe, expect, test } from "vitest";
import { message } from "../servers.ts";
import { listen } from "../webhooks/listener.ts";
import { collect, framesOf, rawCaller, WAYS } from "./callers.ts";
import { startMirror } from "./scenarios.ts";

const CURRENT = { "a2a-version": "1.0" };
const JSON_BODY = { "content-type": "application/json" };
const rpcBody = (method, params) => JSON.stringify({ jsonrpc: "2.0", id: "r1", method, params });
const post = (url, body, headers) =>
  fetch(url, { method: "POST", body, headers: { ...JSON_BODY, ...headers } });
const json = async (response) => (await response).json();

describe("versions", () => {
  test("a 1.0 call without the header is refused in words that name it, and the query counts too", async () => {
    const { url } = await startMirror();
    const body = rpcBody("SendMessage", { message: message("ping") });
    const advice = expect.stringContaining('"A2A-Version: 1.0"');
    expect((await json(post(url, body))).error).toMatchObject({ code: -32009, message: advice });
    expect((await json(fetch(`${url}/tasks`))).error).toMatchObject({ code: 400, message: advice });
    expect(await json(post(`${url}?A2A-Version=1.0`, body))).toHaveProperty("result.message");
    expect(await json(fetch(`${url}/tasks?A2A-Version=1.0`))).toHaveProperty("tasks");
  });

  test.each(["1.0", "0.3"])("a server of only %s offers and serves no other", async (only) => {
    const { url, server } = await startMirror({ versions: [only] });
    const { supportedInterfaces } = await json(fetch(`${url}/.well-known/agent-card.json`));
    expect(supportedInterfaces.map(({ protocolVersion }) => protocolVersion)).toEqual([only, only, only]);
    for (const { protocolBinding: binding } of supportedInterfaces) {
      const ping = (version) =>
        rawCaller(server, { binding, version }).call("SendMessage", { message: message("ping") });
      expect(await ping(only)).toHaveProperty("message");
      await expect(ping(only === "1.0" ? "0.3" : "1.0")).rejects.toThrow(
        binding === "GRPC" ? /does not implement/ : `this agent speaks A2A ${only}`,
      );
    }
  });
});

describe("the card", () => {
  test.each(["agent-card.json", "agent.json"])(
    "%s is pure for 1.0, and has the 0.3 fields for others",
    async (name) => {
      const { url, server } = await startMirror();
      const pure = await fetch(`${url}/.well-known/${name}`, { headers: CURRENT });
      const merged = await fetch(`${url}/.well-known/${name}`);
      expect(merged.headers.get("vary")).toMatch(/A2A-Version/);
      expect(merged.headers.get("etag")).not.toBe(pure.headers.get("etag"));
      const card = await pure.json();
      const places = { JSONRPC: url, "HTTP+JSON": url, GRPC: `127.0.0.1:${server.grpcPort}` };
      expect(card.supportedInterfaces).toEqual(
        WAYS.map(({ binding, version }) => ({
          url: places[binding],
          protocolBinding: binding,
          protocolVersion: version,
        })),
      );
      expect(card).not.toHaveProperty("url");
      expect(await merged.json()).toEqual({
        ...card,
        protocolVersion: "0.3.0",
        url,
        preferredTransport: "JSONRPC",
        additionalInterfaces: Object.entries(places).map(([transport, url]) => ({ url, transport })),
      });
    },
  );

  test("forwarded headers count only behind a trusted proxy", async () => {
    const headers = { "x-forwarded-host": "agents.example", "x-forwarded-proto": "https" };
    const shown = async ({ url }) =>
      (await json(fetch(`${url}/.well-known/agent-card.json`, { headers }))).url;
    const direct = await startMirror({ auth: "none" });
    expect(await shown(direct)).toBe(direct.url);
    expect(await shown(await startMirror({ auth: "none", trustProxy: true }))).toBe("https://agents.example");
  });
});

describe("HTTP+JSON", () => {
  test.each([
    [{}, "application/json"],
    [{ accept: "application/a2a+json" }, "application/a2a+json"],
    [{ "content-type": "Application/A2A+JSON; charset=utf-8" }, "application/a2a+json"],
    [{ "content-type": "application/a2a+json", accept: "application/json" }, "application/json"],
  ])("a request with %j is answered as %s", async (headers, type) => {
    const { url } = await startMirror();
    for (const request of [{ message: message("ping") }, {}]) {
      const response = await post(`${url}/message:send`, JSON.stringify(request), { ...CURRENT, ...headers });
      expect([response.status, response.headers.get("content-type")]).toEqual([
        request.message ? 200 : 400,
        type,
      ]);
    }
  });

  test.each(["GET", "POST"])("%s on :subscribe is a stream", async (method) => {
    const { url, submit, cancel } = await startMirror();
    const { id } = await submit("hold");
    const frames = framesOf(await fetch(`${url}/tasks/${id}:subscribe`, { method, headers: CURRENT }));
    expect((await frames.next()).value.task.id).toBe(id);
    await cancel(id);
    expect((await collect(frames)).at(-1).statusUpdate.status.state).toBe("TASK_STATE_CANCELED");
  });

  test("cancelling a completed task gives the whole status of §11.6", async () => {
    const { url, send } = await startMirror();
    const response = await fetch(`${url}/tasks/${(await send("hi")).id}:cancel`, {
      method: "POST",
      headers: CURRENT,
    });
    expect(response.status).toBe(400);
    const info = { "@type": "type.googleapis.com/google.rpc.ErrorInfo", domain: "a2a-protocol.org" };
    expect(await response.json()).toEqual({
      error: {
        code: 400,
        status: "FAILED_PRECONDITION",
        message: expect.stringContaining("TASK_STATE_COMPLETED"),
        details: [{ ...info, reason: "TASK_NOT_CANCELABLE" }],
      },
    });
  });

  test("the time filter counts under the name that the Go SDK gives it", async () => {
    const { url, send } = await startMirror();
    const { contextId } = await send("hi");
    const since = (year) =>
      json(
        fetch(`${url}/tasks?contextId=${contextId}&lastUpdatedAfter=${year}-01-01T00:00:00Z`, {
          headers: CURRENT,
        }),
      );
    expect([(await since(2001)).totalSize, (await since(2999)).totalSize]).toEqual([1, 0]);
  });

  test("a delete is 200 with JSON, also the second time", async () => {
    const { url, send, call } = await startMirror();
    const { id } = await send("ask");
    await call("CreateTaskPushNotificationConfig", { taskId: id, id: "c", url: (await listen()).url });
    for (const _ of [1, 2]) {
      const response = await fetch(`${url}/tasks/${id}/pushNotificationConfigs/c/`, {
        method: "DELETE",
        headers: CURRENT,
      });
      expect([response.status, await response.json()]).toEqual([200, {}]);
    }
  });
});

describe("JSON-RPC", () => {
  test("an error travels on 200 with its request's id, also in place of a stream", async () => {
    const { url } = await startMirror();
    for (const method of ["GetTask", "SubscribeToTask"]) {
      const response = await post(url, rpcBody(method, { id: "missing" }), CURRENT);
      expect([response.status, response.headers.get("content-type")]).toEqual([200, "application/json"]);
      expect(await response.json()).toMatchObject({ id: "r1", error: { code: -32001 } });
    }
  });

  test.each([
    ["a client of 0.3", "tasks/resubscribe", {}],
    ["Go's client", "SubscribeToTask", { ...CURRENT, "user-agent": "Go-http-client/1.1" }],
  ])("%s, which reads nothing else, is refused a stream in an ordinary frame", async (_, method, headers) => {
    const response = await post((await startMirror()).url, rpcBody(method, { id: "missing" }), headers);
    expect(response.headers.get("content-type")).toBe("text/event-stream");
    expect(await response.text()).toMatch(
      /^data: {"jsonrpc":"2.0","id":"r1","error":{"code":-32001,.*}\n\n$/,
    );
  });

  test("a stream stays open while the agent waits for authorization elsewhere", async () => {
    const { stream, cancel } = await startMirror();
    const events = await stream("sign-in elsewhere");
    while ((await events.next()).statusUpdate?.status.state !== "TASK_STATE_AUTH_REQUIRED");
    await cancel(events.events[0].task.id);
    expect((await events.rest()).at(-1).statusUpdate.status.state).toBe("TASK_STATE_CANCELED");
  });
});

describe("the shapes of 0.3", () => {
  const ids = { taskId: expect.any(String), contextId: expect.any(String) };
  const status = (state) => ({ state, timestamp: expect.any(String) });
  const artifact = (parts) => ({ artifactId: expect.any(String), parts });

  test("JSON-RPC has kinds, short states and one final event", async () => {
    const { url } = await startMirror();
    const parts = [{ kind: "file", file: { bytes: "+/8A", name: "a.bin", mimeType: "image/png" } }];
    const sent = { kind: "message", messageId: "m", role: "user", parts };
    const frames = await collect(framesOf(await post(url, rpcBody("message/stream", { message: sent }))));
    expect(frames.map(({ result }) => result)).toEqual([
      {
        kind: "task",
        id: ids.taskId,
        contextId: ids.contextId,
        status: status("submitted"),
        history: [{ ...sent, ...ids }],
      },
      { kind: "status-update", ...ids, status: status("working"), final: false },
      { kind: "artifact-update", ...ids, artifact: artifact(parts), lastChunk: true },
      { kind: "status-update", ...ids, status: status("completed"), final: true },
    ]);
  });

  test("a webhook config that was set without an id is read by its task's id alone", async () => {
    const [{ url, send }, hook] = await Promise.all([startMirror(), listen()]);
    const { id } = await send("ask");
    const call = (verb, params) => json(post(url, rpcBody(`tasks/pushNotificationConfig/${verb}`, params)));
    await call("set", { taskId: id, pushNotificationConfig: { url: hook.url } });
    expect((await call("get", { id })).result).toEqual({
      taskId: id,
      pushNotificationConfig: { id, url: hook.url },
    });
  });

  test("a JSON-RPC error has no data, which the Go SDKs disagree on", async () => {
    const { url } = await startMirror();
    const { error } = await json(post(url, rpcBody("tasks/get", { id: "missing" })));
    expect(error).toEqual({ code: -32001, message: 'There is no task "missing"' });
  });

  test("HTTP+JSON follows the proto, where a configuration without `blocking` does not wait", async () => {
    const { url } = await startMirror();
    const content = [{ file: { fileWithUri: "https://files.example/a" } }, { data: { data: { a: 1 } } }];
    const sent = { messageId: "m", role: "ROLE_USER", content };
    const send = (request) => json(post(`${url}/v1/message:send`, JSON.stringify(request)));
    expect((await send({ message: sent, configuration: { blocking: true } })).task).toEqual({
      id: ids.taskId,
      contextId: ids.contextId,
      status: status("TASK_STATE_COMPLETED"),
      artifacts: [artifact(content)],
      history: [{ ...sent, ...ids }],
    });
    const { task } = await send({ message: { ...sent, content: [{ text: "hold" }] }, configuration: {} });
    const canceled = await json(post(`${url}/v1/tasks/${task.id}:cancel`));
    expect(canceled.status.state).toBe("TASK_STATE_CANCELLED");
  });
});
