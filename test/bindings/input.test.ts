// Requests as peers really spell them, and as they get them wrong.

import { describe, expect, test, vi } from "vitest";
import { freshStore, message } from "../servers.ts";
import { agent } from "./agent.ts";
import { BINDINGS, rawCaller, WAYS } from "./callers.ts";
import { startMirror } from "./scenarios.ts";

const HTTP = ["JSONRPC", "HTTP+JSON"];
const INVALID = { JSONRPC: -32602, "HTTP+JSON": 400, GRPC: "INVALID_ARGUMENT" };

async function start(binding, version = "1.0", options = {}) {
  const run = vi.fn(agent.run);
  const started = await startMirror(options, { ...agent, run });
  const caller = rawCaller(started.server, { binding, version });
  const send = async (fields, configuration) =>
    (await caller.call("SendMessage", { message: message("hi", fields), configuration })).task;
  const refuses = async (call, field) => {
    await expect(call).rejects.toMatchObject({
      code: "INVALID_PARAMS",
      status: INVALID[binding],
      fields: [field],
      message: expect.stringContaining(field),
    });
    expect(run).not.toHaveBeenCalled();
  };
  return { ...started, caller, send, refuses, run };
}

describe.each(BINDINGS)("%s", (binding) => {
  test.each([
    [{ parts: undefined }, "message.parts"],
    [{ parts: [] }, "message.parts"],
    [{ parts: [{}] }, "message.parts[0]"],
    [{ parts: [{ text: "a" }, { filename: "a" }] }, "message.parts[1]"],
    [{ role: undefined }, "message.role"],
    [{ role: "ROLE_AGENT" }, "message.role"],
    [{ messageId: "" }, "message.messageId"],
    [{ contextId: "c".repeat(1025) }, "message.contextId"],
  ])("a message with %j is refused by naming %s", async (fields, field) => {
    const { send, refuses } = await start(binding);
    await refuses(send(fields), field);
  });

  test.each([
    ["GetTask", { id: "t", historyLength: -1 }, "historyLength"],
    ["ListTasks", { pageSize: 101 }, "pageSize"],
    ["ListTasks", { pageSize: 0 }, "pageSize"],
    ["ListTasks", { pageToken: "junk" }, "pageToken"],
    [
      "SendMessage",
      { message: message("hi"), configuration: { historyLength: -1 } },
      "configuration.historyLength",
    ],
    ["SendStreamingMessage", {}, "message"],
  ])("%s with %j is refused by naming %s", async (operation, request, field) => {
    const { caller, refuses } = await start(binding);
    await refuses(caller.call(operation, request), field);
  });

  test("a message's context must be its task's", async () => {
    const { send } = await start(binding);
    const { id } = await send({ parts: [{ text: "ask" }] });
    await expect(send({ taskId: id, contextId: "c".repeat(30) })).rejects.toMatchObject({
      fields: ["message.contextId"],
    });
  });

  test("null is a value of data", async () => {
    const { send } = await start(binding);
    expect((await send({ parts: [{ data: null }] })).artifacts[0].parts).toEqual([{ data: null }]);
  });

  test.each(["memory", "sqlite"])("a context id of 200 characters is served from %s", async (kind) => {
    const { caller, send } = await start(binding, "1.0", { store: freshStore(kind) });
    const contextId = "ü/c ".repeat(50);
    const { id } = await send({ contextId });
    expect((await caller.call("ListTasks", { contextId })).tasks).toMatchObject([{ id, contextId }]);
  });

  test("a patch number is ignored, and an unknown version is refused", async () => {
    const { caller } = await start(binding);
    const send = (version) =>
      caller.call("SendMessage", { message: message("hi") }, { "a2a-version": version });
    expect(await send("1.0.5")).toHaveProperty("task");
    await expect(send("7.2")).rejects.toMatchObject({
      code: "VERSION_NOT_SUPPORTED",
      status: { JSONRPC: -32009, "HTTP+JSON": 400, GRPC: "FAILED_PRECONDITION" }[binding],
      message: expect.stringMatching(/"7\.2".* 1\.0 and 0\.3/),
    });
  });

  test("a task that changes between two pages makes no other be skipped or repeated", async () => {
    const { caller, send } = await start(binding);
    const contextId = "c".repeat(30);
    const ids = [];
    while (ids.length < 5) ids.unshift((await send({ contextId, parts: [{ text: "ask" }] })).id);
    const first = await caller.call("ListTasks", { contextId, pageSize: 2 });
    await send({ taskId: ids[1] });
    const second = await caller.call("ListTasks", { contextId, pageToken: first.nextPageToken });
    expect([...first.tasks, ...second.tasks].map(({ id }) => id)).toEqual(ids);
  });
});

describe.each(WAYS)("$binding $version", ({ binding, version }) => {
  test("a message of 80 KB and a file of 5 MB are served", async () => {
    const { send } = await start(binding, version);
    for (const part of [{ text: "é".repeat(40_000) }, { raw: Buffer.alloc(5e6, 7).toString("base64") }]) {
      const { artifacts } = await send({ parts: [part] });
      expect(JSON.stringify(artifacts[0].parts) === JSON.stringify([part])).toBe(true);
    }
  });

  test("a request past the limit gets an error that states it, and the server goes on", async () => {
    const { send } = await start(binding, version, { limits: { bytes: 100_000 } });
    await expect(send({ parts: [{ text: "a".repeat(100_001) }] })).rejects.toMatchObject({
      status: { JSONRPC: -32600, "HTTP+JSON": 413, GRPC: "RESOURCE_EXHAUSTED" }[binding],
      message: expect.stringContaining("100000"),
    });
    expect(await send()).toHaveProperty("artifacts");
  });
});

describe.each(HTTP)("the JSON of %s", (binding) => {
  test.each([
    [{ parts: "hi" }, "message.parts"],
    [{ parts: [null] }, "message.parts[0]"],
    [{ parts: [{ text: { a: 1 } }] }, "message.parts[0].text"],
    [{ parts: [{ text: "a", url: "https://files.example/a" }] }, "message.parts[0]"],
    [{ parts: [{ raw: "%%%" }] }, "message.parts[0].raw"],
    [{ role: "boss" }, "message.role"],
    [{ role: 7 }, "message.role"],
  ])("a message with %j is refused by naming %s", async (fields, field) => {
    const { send, refuses } = await start(binding);
    await refuses(send(fields), field);
  });

  test("bytes in either alphabet come back in the standard one", async () => {
    const { send } = await start(binding);
    const { artifacts } = await send({ parts: [{ raw: "+/8A" }, { raw: "-_8A" }, { raw: "-_8" }] });
    expect(artifacts[0].parts).toEqual([{ raw: "+/8A" }, { raw: "+/8A" }, { raw: "+/8=" }]);
  });

  test("snake_case, enum numbers, nulls and unknown fields are read, and none is sent back", async () => {
    const { caller } = await start(binding);
    const parts = [{ text: "hi", media_type: "text/plain", url: null, data: null, kind: "text" }];
    const { task } = await caller.call("SendMessage", {
      message: { message_id: "m", role: 1, parts, task_id: null, metadata: null, generation: 3 },
      configuration: { history_length: "1", return_immediately: null },
    });
    expect(task.history).toEqual([
      {
        messageId: "m",
        role: "ROLE_USER",
        parts: [{ text: "hi", mediaType: "text/plain" }],
        taskId: task.id,
        contextId: task.contextId,
      },
    ]);
  });

  test("an empty list has all of its fields", async () => {
    const { caller } = await start(binding);
    expect(await caller.call("ListTasks", {})).toEqual({
      tasks: [],
      nextPageToken: "",
      pageSize: 50,
      totalSize: 0,
    });
  });

  test.each(["1.0", "0.3"])("metadata nested 10,000 deep is invalid in %s", async (version) => {
    const { url } = await start(binding);
    const old = version === "0.3";
    const metadata = `${'{"a":'.repeat(10_000)}1${"}".repeat(10_000)}`;
    const params = `{"message":{"messageId":"m","role":1,"parts":[{"text":"hi"}],"metadata":${metadata}}}`;
    const [path, body] =
      binding === "JSONRPC"
        ? [
            "",
            `{"jsonrpc":"2.0","id":1,"method":"${old ? "message/send" : "SendMessage"}","params":${params}}`,
          ]
        : [`${old ? "/v1" : ""}/message:send`, params];
    const headers = { "content-type": "application/json", "a2a-version": version };
    const answer = await (await fetch(url + path, { method: "POST", headers, body })).json();
    expect(answer.error ?? answer).toMatchObject({
      code: old ? -32602 : INVALID[binding],
      message: expect.stringMatching(/message\.metadata .*64/),
    });
  });
});

describe("0.3", () => {
  test.each([
    [{ parts: undefined }, "message.parts"],
    [{ parts: "hi" }, "message.parts"],
    [{ parts: [null] }, "message.parts[0]"],
    [{ parts: [{ kind: "text" }] }, "message.parts[0]"],
    [{ parts: [{ kind: "video", text: "a" }] }, "message.parts[0]"],
    [{ parts: [{ kind: "text", text: { a: 1 } }] }, "message.parts[0].text"],
    [
      { parts: [{ kind: "file", file: { bytes: "AA==", uri: "https://files.example/a" } }] },
      "message.parts[0]",
    ],
    [{ role: "agent" }, "message.role"],
    [{ role: "boss" }, "message.role"],
  ])("a message with %j is refused by naming %s", async (fields, field) => {
    for (const binding of HTTP) {
      const { caller, run } = await start(binding, "0.3");
      const sent = { kind: "message", messageId: "m", role: "user", parts: [{ kind: "text", text: "hi" }] };
      await expect(caller.wire("SendMessage", { message: { ...sent, ...fields } })).rejects.toMatchObject({
        code: "INVALID_PARAMS",
        message: expect.stringContaining(`: ${field} `),
      });
      expect(run).not.toHaveBeenCalled();
    }
  });
});
