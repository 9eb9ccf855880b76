// One request: what is sent, what is believed of the reply, and when it is sent again.

import { setImmediate } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { A2AError, connect, notSent } from "../../src/client/index.ts";
import { REPEATS_EXTENSION } from "../../src/protocol/names.ts";
import { message } from "../servers.ts";
import {
  at,
  cardAt,
  chunk,
  closedUrl,
  direct,
  envelope,
  error,
  frames,
  http,
  listen,
  reset,
  snapshot,
  startMock,
  status,
  task,
} from "./mock.ts";
import { all, failureOf } from "./scenarios.ts";

const hello = () => ({ message: message("hello") });
const SSE = { "content-type": "text/event-stream" };

describe.each([
  ["node:http", undefined],
  ["fetch", fetch],
])("on %s", (_, own) => {
  const agentOf = async (script, options = {}) =>
    connect((await startMock(script)).url, { fetch: own, ...options });

  test("an event in awkward SSE, one byte at a time, is read whole", async () => {
    const json = envelope(direct("Zürich 🚀"));
    const body = `\uFEFF: hello\r\rdata:${json.replace(',"id"', '\rdata:,"id"')}\r\r`;
    async function trickle(response) {
      response.writeHead(200, SSE);
      for (const byte of Buffer.from(body)) {
        response.write(Buffer.of(byte));
        await setImmediate();
      }
    }
    expect((await (await agentOf({ SendStreamingMessage: [trickle] })).send("go")).text).toBe("Zürich 🚀");
  });

  test("a 3 MB event is whole, and a line or a body past the limit is an error", async () => {
    const big = "x".repeat(3_000_000);
    const endless = (response) => response.writeHead(200, SSE).write(`data: ${big}${big}`);
    const agent = await agentOf(
      {
        SendStreamingMessage: [[snapshot("WORKING"), chunk(big), status("COMPLETED")], endless],
        GetTask: [task("COMPLETED", big + big)],
      },
      { limits: { bytes: 4_000_000 } },
    );
    expect((await agent.send("go")).text === big).toBe(true);
    expect((await failureOf(agent.send("go"))).code).toBe("PAYLOAD_TOO_LARGE");
    await expect(agent.getTask({ id: "t" })).rejects.toThrow(/limit of 4000000 bytes. Raise limits.bytes/);
  });

  test.each([
    ["a JSON error on HTTP 200", error(-32005, "No PDFs"), "CONTENT_TYPE_NOT_SUPPORTED", /No PDFs/],
    [
      "an error event",
      http(200, SSE, 'event: error\ndata: {"error":{"code":-32001,"message":"Gone"}}\n\n'),
      "TASK_NOT_FOUND",
      /Gone/,
    ],
    [
      "a page",
      http(200, {}, "<html>Log in</html>"),
      "INVALID_AGENT_RESPONSE",
      /127.0.0.1.*<html>.*in place of JSON/,
    ],
    ["an empty stream", [], "CONNECTION_FAILED", /ended before its first event/],
    [
      "a field of the wrong type",
      [{ task: { id: "t", status: 7 } }],
      "INVALID_AGENT_RESPONSE",
      /127.0.0.1.*task.status/,
    ],
    ["a redirect", http(302, { location: "/login" }), "INVALID_AGENT_RESPONSE", /redirect to ".*\/login"/],
    ["words that drive a terminal", error(-32603, "a\u001b[2J\nb"), "INTERNAL_ERROR", /^a \[2J b$/],
  ])("%s in place of a stream is an error", async (_, answer, code, words) => {
    const agent = await agentOf({ SendStreamingMessage: [answer] });
    const failure = await failureOf(agent.send("go"));
    expect(failure).toBeInstanceOf(A2AError);
    expect(failure).toMatchObject({ code, message: expect.stringMatching(words), url: agent.interface.url });
  });

  test("an event of an unknown kind is skipped, and snake_case is read", async () => {
    const update = {
      artifact_update: { task_id: "t", artifact: { artifact_id: "a", parts: [{ text: "hi" }] } },
    };
    const agent = await agentOf({
      SendStreamingMessage: [[{ novelty: {} }, snapshot("WORKING"), update, status("COMPLETED")]],
    });
    expect((await agent.send("go")).text).toBe("hi");
  });

  test("a reply that never comes, or never ends, times out", async () => {
    const agent = await agentOf({ GetTask: [() => {}, (response) => response.write("{")] });
    for (const _ of [1, 2])
      expect((await failureOf(agent.getTask({ id: "t" }, { timeout: 300 }))).code).toBe("TIMEOUT");
  });
});

const REPEATS = { capabilities: { extensions: [{ uri: REPEATS_EXTENSION }] } };

test.each([
  ["a reset", reset, {}, undefined, 1],
  ["a gateway's 502", http(502), {}, undefined, 1],
  ["a 429 that asks for an hour", http(429, { "retry-after": "3600" }), {}, undefined, 1],
  ["a 429", http(429, { "retry-after": "0" }), {}, undefined, 2],
  ["a 503", http(503), {}, undefined, 2],
  ["a reset, where repeats are safe", reset, REPEATS, undefined, 2],
  ["a reset, where repeats are safe but not under this id", reset, REPEATS, "1", 1],
])("a send that meets %s is sent as often as is safe", async (_, first, card, messageId, times) => {
  const { url, calls } = await startMock(
    { SendMessage: [first, direct("ok")] },
    { capabilities: {}, ...card },
  );
  const outcome = await (await connect(url)).send("go", { messageId }).catch((failure) => failure);
  expect(calls).toHaveLength(times);
  expect(calls.at(-1).params).toEqual(calls[0].params);
  expect(outcome instanceof A2AError).toBe(times === 1);
});

test("a read is tried again, a bounded number of times", async () => {
  const { url, calls } = await startMock({ GetTask: [reset] });
  expect((await failureOf((await connect(url, { retries: 2 })).getTask({ id: "t" }))).code).toBe(
    "CONNECTION_FAILED",
  );
  expect(calls).toHaveLength(3);
});

test("an unknown binding is passed over, and the next one's tenant is in every request", async () => {
  const { url, calls } = await startMock(
    { SendMessage: [snapshot("WORKING")], GetTask: [task("COMPLETED")] },
    (own) => ({
      capabilities: {},
      supportedInterfaces: [
        at("wss://example.test", { protocolBinding: "WEBSOCKET" }),
        at(own, { tenant: "acme" }),
      ],
    }),
  );
  await (await connect(url)).send("go");
  expect(calls.map(({ params }) => params.tenant)).toEqual(["acme", "acme"]);
});

test("an interface that is unreachable or not served gives way to the next", async () => {
  const { url } = await startMock({ SendMessage: [direct("ok")] });
  const dead = await closedUrl();
  const supportedInterfaces = [
    at(dead),
    at(new URL(dead).host, { protocolBinding: "GRPC" }),
    at(await listen((_, response) => http(404)(response))),
    at(url),
  ];
  const agent = await connect(cardAt(url, { supportedInterfaces }));
  expect((await agent.sendMessage(hello())).message.parts).toEqual([{ text: "ok" }]);
  expect(agent.interface.url).toBe(url);
  await expect((await connect(cardAt(dead), { retries: 0 })).send("go")).rejects.toThrow(
    `Cannot reach ${dead}: connect ECONNREFUSED`,
  );
});

test("a send that may have arrived does not go to the next interface", async () => {
  const [first, second] = [await startMock({ SendMessage: [reset] }), await startMock({})];
  const agent = await connect(cardAt("", { supportedInterfaces: [at(first.url), at(second.url)] }));
  await failureOf(agent.sendMessage(hello()));
  expect(second.calls).toEqual([]);
});

test("a 0.1 agent that does not say so is named", async () => {
  const { url } = await startMock({});
  await expect((await connect({ name: "Old", url })).send("go")).rejects.toThrow(/may speak A2A 0.1/);
});

test("a message carries what the caller gave, with the version, extensions and headers", async () => {
  const { url, calls } = await startMock({ SendStreamingMessage: [[direct("ok")]] });
  const agent = await connect(url, {
    extensions: ["urn:a"],
    headers: () => ({ "X-Team": "red", "X-Run": "1" }),
  });
  await agent.send(["look", { bytes: Uint8Array.of(1), filename: "a.bin" }], {
    messageId: "m",
    contextId: "c",
    skill: "book",
    metadata: { a: 1 },
    requestMetadata: { b: 2 },
    historyLength: 0,
    acceptedOutputModes: ["text/plain"],
    extensions: ["urn:b"],
    headers: { "x-run": "2\r\n" },
  });
  expect(calls[0].params).toEqual({
    message: {
      messageId: "m",
      contextId: "c",
      role: "ROLE_USER",
      parts: [{ text: "look" }, { raw: "AQ==", filename: "a.bin" }],
      metadata: { a: 1, skillId: "book" },
    },
    configuration: { acceptedOutputModes: ["text/plain"], historyLength: 0 },
    metadata: { b: 2 },
  });
  expect(calls[0].lines["a2a-extensions"]).toEqual(["urn:a", "urn:b"]);
  expect(calls[0].headers).toMatchObject({
    "a2a-version": "1.0",

    "x-team": "red",
    "x-run": "2",
  });
});

test.each([
  [{ contextID: "c" }, /Did you mean "contextId"/],
  [{ wait: "push" }, /wait must be/],
  [{ timeout: "soon" }, /timeout must be/],
  [{ expect: { mediaTypes: "text/plain" } }, /must be a list/],
  [
    { headers: { "x-key": "secret\nhost: other" } },
    /^The header "x-key" needs a plain name, and one line of printable ASCII$/,
  ],
])("the option %j is refused before anything is sent", async (options, words) => {
  const { url, calls } = await startMock({});
  await expect((await connect(url)).send("go", options)).rejects.toThrow(words);
  expect(calls).toEqual([]);
});

test("an observer sees the traffic in order, and no credential", async () => {
  const quotes = (response) => {
    response.setHeader("set-cookie", "session=SECRET-cookie");
    frames(response, [snapshot("WORKING"), status("COMPLETED", "Your key is SECRET-key")]);
  };
  const { url, calls } = await startMock(
    { SendStreamingMessage: [reset, quotes] },
    {
      capabilities: { streaming: true, ...REPEATS.capabilities },
      securitySchemes: { key: { apiKeySecurityScheme: { location: "query", name: "k" } } },
      securityRequirements: [{ schemes: { key: {} } }],
    },
  );
  const seen = [];
  const agent = await connect(`${url}?k=SECRET-url`, {
    credentials: { apiKey: "SECRET-key" },
    headers: { "x-own": "SECRET-own" },
    observe: (item) => seen.push(item),
  });
  await agent.send("go", { webhook: { url: "https://example.test", token: 'SECRET-"token' } });
  expect(calls[0].url).toBe("/?k=SECRET-key");
  expect(seen.map(({ type }) => type).join(" ")).toBe(
    "request response request error request response frame frame",
  );
  expect(seen.at(-1)).toMatchObject({
    operation: "SendStreamingMessage",
    call: seen[4].call,
    elapsedMs: expect.any(Number),
  });
  expect(JSON.stringify(seen)).not.toContain("SECRET");
});

test("a redirect on the same origin is followed, but never with a credential", async () => {
  const moved = http(307, { location: "/rpc/" });
  const { url, calls } = await startMock({ GetTask: [moved, task("WORKING"), moved] });
  await (await connect(url)).getTask({ id: "t" });
  await expect(
    (await connect(url, { credentials: { bearer: "token" } })).getTask({ id: "t" }),
  ).rejects.toThrow(/a credential never follows/);
  expect(calls.map((call) => call.url)).toEqual(["/", "/rpc/", "/"]);
});

test("REST subscribes by GET when POST is refused, and reads the statuses of 1.0.0", async () => {
  const asked = [];
  const url = await listen(({ method, url: path }, response) => {
    asked.push(`${method} ${path}`);
    if (path.endsWith(":send")) return http(415, {}, '{"error":{"message":"No"}}')(response);
    http(...(method === "POST" ? [405] : [200, SSE, `data: ${JSON.stringify(snapshot("WORKING"))}\n\n`]))(
      response,
    );
  });
  const agent = await connect(
    cardAt("", { supportedInterfaces: [at(`${url}/v/`, { protocolBinding: "HTTP+JSON" })] }),
  );
  expect(await all(agent.subscribeToTask({ id: "a/b" }))).toHaveLength(1);
  expect((await failureOf(agent.sendMessage(hello()))).code).toBe("CONTENT_TYPE_NOT_SUPPORTED");
  expect(asked).toEqual([
    "POST /v/tasks/a%2Fb:subscribe",
    "GET /v/tasks/a%2Fb:subscribe",
    "POST /v/message:send",
  ]);
});

test("a custom transport gets retries, time-outs and checked replies", async () => {
  let tries = 0;
  let signal: AbortSignal;
  const queue = () => ({
    unary(_operation, _request, call) {
      signal = call.signal;
      return new Promise(() => {});
    },
    async *stream(_operation, { message: { parts } }) {
      if (tries++ === 0) throw notSent("queue:a", "the broker is away");
      yield { message: { message_id: "m", role: 2, parts } };
    },
  });
  const agent = await connect(
    cardAt("", { supportedInterfaces: [at("queue:a", { protocolBinding: "urn:example:queue" })] }),
    { transports: { "urn:example:queue": queue } },
  );
  expect((await agent.send("echo")).message).toEqual({
    messageId: "m",
    role: "ROLE_AGENT",
    parts: [{ text: "echo" }],
  });
  expect((await failureOf(agent.getTask({ id: "t" }, { timeout: 10 }))).code).toBe("TIMEOUT");
  expect(signal.aborted).toBe(true);
});

describe("a result is held to", () => {
  async function sendFor(parts, expected) {
    const done = { task: { ...task("COMPLETED"), artifacts: [{ artifactId: "a", parts }] } };
    const { url } = await startMock({ SendStreamingMessage: [[done]] });
    return (await connect(url)).send("go", { expect: expected });
  }

  test("media types", async () => {
    const mediaTypes = ["application/json", "image/*"];
    expect(
      (await sendFor([{ data: 1 }, { raw: "AQ==", mediaType: "Image/PNG" }], { mediaTypes })).files[0].bytes,
    ).toEqual(Uint8Array.of(1));
    for (const part of [
      { text: "hi" },
      { raw: "AQ==" },
      { url: "https://example.test", mediaType: "text/html" },
    ])
      await expect(sendFor([part], { mediaTypes })).rejects.toThrow(/expect.mediaTypes allows/);
  });

  test("a size, counted in bytes and while it streams", async () => {
    expect((await sendFor([{ text: "é" }, { raw: "AQ==" }], { maxBytes: 3 })).text).toBe("é");
    await expect(sendFor([{ text: "é" }, { raw: "AQ==" }], { maxBytes: 2 })).rejects.toThrow(
      /expect.maxBytes/,
    );
    const { url } = await startMock({
      SendStreamingMessage: [
        (response) => frames(response, [snapshot("WORKING"), ...Array(20).fill(chunk("x"))]),
      ],
    });
    expect((await failureOf((await connect(url)).send("go", { expect: { maxBytes: 10 } }))).code).toBe(
      "PAYLOAD_TOO_LARGE",
    );
  });

  test("a schema", async () => {
    const schema = z.object({ rooms: z.array(z.number()) });
    expect((await sendFor([{ data: { rooms: [1], extra: 1 } }], { schema })).data).toEqual({ rooms: [1] });
    expect((await sendFor([{ text: '{"rooms":' }, { text: "[2]}" }], { schema })).data).toEqual({
      rooms: [2],
    });
    expect((await sendFor([{ text: "42" }], { schema: z.string() })).data).toBe("42");
    expect(await failureOf(sendFor([{ data: { rooms: ["x"] } }], { schema }))).toMatchObject({
      code: "INVALID_AGENT_RESPONSE",
      message: expect.stringContaining("data.rooms.0"),
      task: { id: "t" },
    });
  });
});

test("a 0.3 interface that lists a tenant is called at its URL, without one", async () => {
  const answer = { kind: "task", id: "t", contextId: "c", status: { state: "completed" } };
  const { url, calls } = await startMock({ "tasks/get": [answer] });
  const supportedInterfaces = [at(`${url}/acme`, { protocolVersion: "0.3", tenant: "acme" })];
  const agent = await connect(cardAt(url, { supportedInterfaces }));
  expect((await agent.getTask({ id: "t" })).status.state).toBe("TASK_STATE_COMPLETED");
  expect(calls.map(({ url, params }) => [url, params])).toEqual([["/acme", { id: "t" }]]);
  await expect(agent.getTask({ id: "t", tenant: "other" })).rejects.toThrow("tenant");
});
