// The HTTP bindings on every host, over a service that only records what reaches it.

import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { gzipSync } from "node:zlib";
import express from "express";
import { afterEach, describe, expect, test, vi } from "vitest";
import { listenOnLoopback } from "../../../test/loopback.ts";
import { A2AError } from "../../protocol/errors.ts";
import { WIRE_LIMITS } from "../../protocol/limits.ts";
import { fetchExchange } from "./fetch.ts";
import { nodeExchange } from "./node.ts";
import { httpBindings } from "./serve.ts";

const LIMIT = 100_000;
const HEADERS = { "a2a-version": "1.0", "content-type": "application/json" };
const rpc = (method, params = {}) => JSON.stringify({ jsonrpc: "2.0", id: 7, method, params });

/** A unary call answers with what it was given. A stream starts with one event, and is left to the test. */
function recorder({ admit = () => {}, versions = ["1.0", "0.3"], tenants = false } = {}) {
  const subscription = { resume: vi.fn(), close: vi.fn() };
  const sinks = [];
  const admitted = {
    unary: vi.fn(async (operation, params) => JSON.stringify({ operation, params })),
    stream: vi.fn(async (_operation, _params, _version, sink) => {
      sinks.push(sink);
      sink.write(['{"n":0}']);
      return subscription;
    }),
  };
  const service = { admit: (incoming) => admit(incoming) ?? admitted };
  const bindings = httpBindings({ service, versions, tenants, limits: { ...WIRE_LIMITS, bytes: LIMIT } });
  const serve = (exchange) =>
    bindings(exchange, exchange.path) || exchange.send(404, "text/plain", "the app's");
  return { admitted, subscription, sinks, serve, node: (req, res) => serve(nodeExchange(req, res)) };
}

async function listening(server, prefix = "") {
  const { port, url } = await listenOnLoopback(server);
  return Object.assign((path, init) => fetch(`${url}${prefix}${path}`, init), { port });
}

const underExpress = (parser) => (agent) =>
  listening(createServer(express().use(parser).use("/bots/a", agent.node)), "/bots/a");

const UNPARSED = {
  "node:http": (agent) => listening(createServer(agent.node)),
  "a fetch handler": (agent) => (path, init) => {
    const { exchange, response } = fetchExchange(new Request(`http://agent.test${path}`, init));
    agent.serve(exchange);
    return response;
  },
  "Express, after a parser of another type": underExpress(express.urlencoded()),
};

const PARSED = {
  "Express, after its JSON parser": underExpress(express.json({ limit: "1mb" })),
  "Express, after its raw parser": underExpress(express.raw({ type: "*/*", limit: "1mb" })),
  "Express, after its text parser": underExpress(express.text({ type: "*/*", limit: "1mb" })),
};

const post = (call, path, body, headers = {}, init = {}) =>
  call(path, { method: "POST", body, headers: { ...HEADERS, ...headers }, duplex: "half", ...init });

async function readUntil(reader, end) {
  let text = "";
  while (!text.includes(end)) text += Buffer.from((await reader.read()).value).toString();
  return text;
}

afterEach(() => void vi.useRealTimers());

describe.each(Object.entries({ ...UNPARSED, ...PARSED }))("under %s", (_name, host) => {
  test("both bindings answer, with text that is not ASCII intact", async () => {
    const call = await host(recorder());
    const result = { operation: "SendMessage", params: { text: "Zürich 🚀" } };
    const overRpc = await post(call, "/", rpc("SendMessage", result.params));
    expect(await overRpc.json()).toEqual({ jsonrpc: "2.0", id: 7, result });
    expect(await (await post(call, "/message:send", JSON.stringify(result.params))).json()).toEqual(result);
  });

  test("a byte order mark is dropped", async () => {
    const response = await post(await host(recorder()), "/message:send", '\uFEFF{\r\n"a":1}\r\n');
    expect((await response.json()).params).toEqual({ a: 1 });
  });

  test("a POST with no body and no type is served", async () => {
    const call = await host(recorder());
    const response = await call("/tasks/t1:cancel", { method: "POST", headers: { "a2a-version": "1.0" } });
    expect(await response.json()).toEqual({ operation: "CancelTask", params: { id: "t1" } });
  });

  test("a body past the limit gets a 413 that states the limit", async () => {
    const response = await post(await host(recorder()), "/", rpc("SendMessage", { text: "x".repeat(LIMIT) }));
    expect(response.status).toBe(413);
    expect((await response.json()).error.message).toContain(`limit of ${LIMIT} bytes`);
  });

  test("JSON sent as text/plain, as a page of another origin can, does not reach the service", async () => {
    const agent = recorder();
    const response = await post(await host(agent), "/", rpc("SendMessage"), { "content-type": "text/plain" });
    expect((await response.json()).error.code).toBe(-32005);
    expect(agent.admitted.unary).not.toHaveBeenCalled();
  });

  test("a stream starts at once, and an error after that is an error event", async () => {
    const agent = recorder();
    const response = await post(await host(agent), "/", rpc("SubscribeToTask"));
    expect(response.headers.get("content-type")).toBe("text/event-stream");
    const reader = response.body.getReader();
    expect(await readUntil(reader, "\n\n")).toBe('data: {"jsonrpc":"2.0","id":7,"result":{"n":0}}\n\n');
    agent.sinks[0].write(['{"n":1}', '{"n":2}']);
    agent.sinks[0].fail(new A2AError("UNAVAILABLE", "Closing"));
    expect((await readUntil(reader, "]}}\n\n")).split("\n\n")).toEqual([
      'data: {"jsonrpc":"2.0","id":7,"result":{"n":1}}',
      'data: {"jsonrpc":"2.0","id":7,"result":{"n":2}}',
      expect.stringMatching(/^event: error\ndata: \{"jsonrpc":"2.0","id":7,"error":\{"code":-32603,/),
      "",
    ]);
    expect((await reader.read()).done).toBe(true);
  });

  test("a peer that leaves closes its subscription", async () => {
    const agent = recorder();
    const leave = new AbortController();
    await post(await host(agent), "/tasks/t1:subscribe", "{}", {}, { signal: leave.signal });
    leave.abort();
    await vi.waitFor(() => expect(agent.subscription.close).toHaveBeenCalled());
  });
});

describe.each(Object.entries(UNPARSED))("reading for itself under %s", (_name, host) => {
  test("a body of unknown length is cut off at the limit, while it is still being sent", async () => {
    const body = new ReadableStream({ start: (queue) => queue.enqueue(new Uint8Array(LIMIT + 1)) });
    expect((await post(await host(recorder()), "/message:send", body)).status).toBe(413);
  });

  test("a sender that goes on with a large body still reads its 413", async () => {
    expect((await post(await host(recorder()), "/", Buffer.alloc(20_000_000))).status).toBe(413);
  });

  test("a character that is split between two chunks is whole", async () => {
    const bytes = Buffer.from('{"a":"é"}');
    const body = ReadableStream.from([bytes.subarray(0, 7), bytes.subarray(7)]);
    expect((await (await post(await host(recorder()), "/message:send", body)).json()).params).toEqual({
      a: "é",
    });
  });

  test.each([
    ["Latin-1", Buffer.from(rpc("SendMessage", { a: "é" }), "latin1"), {}, -32700, "not UTF-8"],
    ["truncated JSON", '{"jsonrpc":', {}, -32700, "Invalid JSON"],
    ["gzip", gzipSync(rpc("SendMessage")), { "content-encoding": "gzip" }, -32005, "uncompressed"],
  ])("a body in %s is refused", async (_kind, body, headers, code, reason) => {
    const { error } = await (await post(await host(recorder()), "/", body, headers)).json();
    expect(error).toMatchObject({ code, message: expect.stringContaining(reason) });
  });

  test("a reader that stalls holds the producer back, until it reads on", async () => {
    const agent = recorder();
    const response = await post(await host(agent), "/tasks/t1:subscribe");
    agent.subscription.resume.mockClear();
    expect(agent.sinks[0].write([JSON.stringify("x".repeat(4_000_000))])).toBe(false);
    const reading = response.text();
    await vi.waitFor(() => expect(agent.subscription.resume).toHaveBeenCalled());
    agent.sinks[0].end();
    expect((await reading).length).toBeGreaterThan(4_000_000);
  });

  test("a peer that leaves before the first event closes the subscription that comes after", async () => {
    const agent = recorder();
    const leave = new AbortController();
    agent.admitted.stream.mockImplementation(async () => {
      leave.abort();
      await new Promise((resolve) => setImmediate(resolve));
      return agent.subscription;
    });
    const call = await host(agent);
    await post(call, "/tasks/t1:subscribe", "{}", {}, { signal: leave.signal }).catch(() => {});
    await vi.waitFor(() => expect(agent.subscription.close).toHaveBeenCalled());
  });
});

describe("as time passes", () => {
  /** The shared timer is made on first use, so these tests load their own copy. */
  async function onFakeClock(agent) {
    vi.resetModules();
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const fresh = { ...(await import("./serve.ts")), ...(await import("./node.ts")) };
    const service = { admit: () => agent.admitted };
    const bindings = fresh.httpBindings({ service, versions: ["1.0"], limits: WIRE_LIMITS });
    const server = createServer((request, response) => bindings(fresh.nodeExchange(request, response), ""));
    return { server, call: await listening(server) };
  }

  test("idle streams get heartbeats from one timer, which stops after them", async () => {
    const agent = recorder();
    const { call } = await onFakeClock(agent);
    const streams = await Promise.all([1, 2, 3].map(() => post(call, "/", rpc("SubscribeToTask"))));
    expect(vi.getTimerCount()).toBe(1);
    vi.advanceTimersByTime(15_000);
    for (const sink of agent.sinks) sink.end();
    for (const stream of streams) expect(await stream.text()).toMatch(/\n\n: keep-alive\n\n$/);
    vi.advanceTimersByTime(15_000);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("a body that stops coming times out", async () => {
    const { server, call } = await onFakeClock(recorder());
    const socket = connect(call.port, "127.0.0.1");
    socket.write(
      "POST / HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 50\r\n\r\n{",
    );
    await once(server, "request");
    vi.advanceTimersByTime(30_000);
    expect(String(await once(socket, "data"))).toContain("The body timed out");
  });
});

describe("a refusal before the body", () => {
  test.each(["/", "/message:send"])(
    "at %s keeps its status and headers, and says when to retry",
    async (path) => {
      const admit = (incoming) => {
        incoming.setHeader("RateLimit", "remaining=0");
        throw new A2AError("RATE_LIMITED", "Slow down", { retryAfterMs: 1200 });
      };
      const response = await post(
        UNPARSED["a fetch handler"](recorder({ admit })),
        path,
        new ReadableStream(),
      );
      expect(response.status).toBe(429);
      expect(Object.fromEntries(response.headers)).toMatchObject({
        "retry-after": "2",
        ratelimit: "remaining=0",
      });
    },
  );
});

describe("routes", () => {
  const call = UNPARSED["a fetch handler"](recorder());

  test.each([
    ["POST", "/message:send/", "SendMessage", {}],
    ["POST", "//message%3Asend", "SendMessage", {}],
    ["POST", "/acme/tasks/a%2Fb%3acancel", "CancelTask", { tenant: "acme", id: "a/b" }],
    ["GET", "/tasks/urn:uuid:1?history_length=2", "GetTask", { id: "urn:uuid:1", historyLength: "2" }],
    ["GET", "/tasks/t1?id=t2", "GetTask", { id: "t1" }],
    [
      "GET",
      "/tasks?includeArtifacts=True&status=3&pageToken=",
      "ListTasks",
      { includeArtifacts: true, status: 3 },
    ],
    ["GET", "/v1/tasks", "ListTasks", { tenant: "v1" }],
    [
      "DELETE",
      "/tasks/t/pushNotificationConfigs/c",
      "DeleteTaskPushNotificationConfig",
      { taskId: "t", id: "c" },
    ],
  ])("%s %s is %s", async (method, path, operation, params) => {
    expect(await (await call(path, { method, headers: HEADERS })).json()).toEqual({ operation, params });
  });

  test("the task in the path wins over one in the body, in either spelling", async () => {
    const response = await post(call, "/tasks/mine/pushNotificationConfigs", '{"taskId":"a","task_id":"b"}');
    expect((await response.json()).params).toEqual({ taskId: "mine" });
  });

  test.each([
    ["/acme", rpc("tasks/cancel", { id: "t1", tenant: "other" })],
    ["/acme/v1/tasks/t1:cancel", ""],
  ])("in 0.3 a POST to %s is for that tenant", async (path, body) => {
    const agent = recorder({ tenants: true });
    await post(UNPARSED["a fetch handler"](agent), path, body, { "a2a-version": "" });
    expect(agent.admitted.unary.mock.calls).toEqual([["CancelTask", { tenant: "acme", id: "t1" }, "0.3"]]);
  });

  test("broken percent-encoding names the field", async () => {
    const { error } = await (await call("/tasks/%E0%A4", { headers: HEADERS })).json();
    expect(error).toMatchObject({
      code: 400,
      message: expect.stringContaining("id must be percent-encoded"),
    });
  });

  test("the wrong method gets 405 and the right ones", async () => {
    const response = await call("/tasks/t1:cancel", { headers: HEADERS });
    expect([response.status, response.headers.get("allow")]).toEqual([405, "POST"]);
  });

  test.each([
    ["GET", "/"],
    ["GET", "/api/tasks"],
    ["POST", "/tasks"],
    ["POST", "/login"],
  ])("%s %s is left to the app around the agent", async (method, path) => {
    expect(await (await call(path, { method })).text()).toBe("the app's");
  });

  test.each([
    [{}, "application/json"],
    [{ accept: "application/a2a+json" }, "application/a2a+json"],
    [{ "content-type": "Application/A2A+JSON; charset=utf-8" }, "application/a2a+json"],
    [{ "content-type": "application/a2a+json", accept: "application/json" }, "application/json"],
  ])("with the headers %j the answer is %s", async (headers, type) => {
    expect((await post(call, "/message:send", "{}", headers)).headers.get("content-type")).toBe(type);
  });
});

describe("JSON-RPC", () => {
  const call = UNPARSED["a fetch handler"](recorder());

  test.each([
    ["", null, -32700],
    ["[]", null, -32600],
    ["7", null, -32600],
    ['{"jsonrpc":"2.0","id":{},"method":"GetTask"}', null, -32600],
    ['{"jsonrpc":"1.0","id":0,"method":"GetTask"}', 0, -32600],
    ['{"jsonrpc":"2.0","id":"a\\n\\"b"}', 'a\n"b', -32600],
    [rpc("constructor"), 7, -32601],
    [rpc("tasks/get"), 7, -32601],
  ])("%s is answered for id %j with %i, on HTTP 200", async (body, id, code) => {
    const response = await post(call, "/", body);
    expect([response.status, await response.json()]).toMatchObject([200, { id, error: { code } }]);
  });

  test("a server that speaks only 1.0 refuses a 0.3 call, and says what it speaks", async () => {
    const narrow = UNPARSED["a fetch handler"](recorder({ versions: ["1.0"] }));
    const { error } = await (await post(narrow, "/", rpc("tasks/get"), { "a2a-version": "" })).json();
    expect(error).toMatchObject({ code: -32009, message: expect.stringContaining("speaks A2A 1.0") });
  });
});

test("a body that the host has read and kept to itself is an error that says what to do", async () => {
  const agent = recorder();
  const drain = (request, _response, next) => request.resume().on("end", next);
  const call = await underExpress(drain)(agent);
  expect((await (await post(call, "/", rpc("GetTask"))).json()).error.message).toContain("request.body");
});
