// A2A agents as MCP tools, called by the official MCP client.

import { once } from "node:events";
import { request } from "node:http";
import { Client, InMemoryTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../src/client/index.ts";
import { createMcpServer, serveMcp } from "../../src/integrations/mcp/index.ts";
import { apiKey } from "../../src/server/index.ts";
import { MAIN, parley, startParley } from "../cli/run.ts";
import { gate, startServer, tempFolder } from "../servers.ts";
import { PNG, startConcierge } from "./concierge.ts";

const NAME = "cafe_concierge";

async function overHttp(url) {
  const server = await serveMcp(url, { port: 0 });
  onTestFinished(() => server.close());
  return new StreamableHTTPClientTransport(new URL(server.url));
}

function overStdio(url, ...flags) {
  const cwd = tempFolder();
  const args = [MAIN, "mcp", "-a", url, ...flags];
  return new StdioClientTransport({
    command: process.execPath,
    args,
    cwd,
    env: { HOME: cwd },
    stderr: "ignore",
  });
}

async function clientOn(transport, { mode = "legacy", elicit = undefined } = {}) {
  const capabilities = elicit ? { elicitation: {} } : {};
  const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: { mode } });
  if (elicit) client.setRequestHandler("elicitation/create", ({ params }) => elicit(params));
  await client.connect(await transport);
  onTestFinished(() => client.close());
  const call = (args, options?, name = NAME) => client.callTool({ name, arguments: args }, options);
  return { client, call };
}

const texts = ({ content }) => content.map(({ text }) => text);
const idsOf = (result) => result._meta["parley/task"];
const accept = (answer) => ({ action: "accept", content: { answer } });

describe.each([
  ["HTTP", "legacy", overHttp],
  ["HTTP", { pin: "2026-07-28" }, overHttp],
  ["stdio", "legacy", overStdio],
  ["stdio", { pin: "2026-07-28" }, overStdio],
])("over %s, as %j", (_name, mode, open) => {
  test("a task streams progress, pauses for a form, and is cancelled with its call", async () => {
    const agent = await startConcierge();
    const elicit = vi.fn(() => accept("in May"));
    const { call } = await clientOn(open(agent.url), { mode, elicit });

    const answered = await call({ message: "ask" });
    expect(elicit.mock.calls).toMatchObject([[{ message: "Café Concierge: Which dates?" }]]);
    expect(texts(answered)[0]).toBe("You said: in May");
    expect(idsOf(answered)).toMatchObject({ taskId: await agent.asked, state: "TASK_STATE_COMPLETED" });

    const stop = new AbortController();
    const onprogress = vi.fn(() => stop.abort());
    await expect(call({ message: "wait" }, { signal: stop.signal, onprogress })).rejects.toThrow();
    expect(onprogress.mock.calls).toMatchObject([[{ progress: 1, message: "Searching" }]]);
    expect(await agent.stopped).toBe("canceled");
  });
});

async function setUp(options?) {
  const agent = await startConcierge();
  return { agent, ...(await clientOn(overHttp(agent.url), options)) };
}

test("an agent is a tool, and so is each skill with a schema", async () => {
  const { client, call } = await setUp();
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([NAME, `${NAME}_book`, `${NAME}_count`]);
  expect(tools[0].inputSchema).toMatchObject({
    required: ["message"],
    properties: { skill: { enum: ["chat"] } },
  });
  expect(tools[1].inputSchema).toMatchObject({ required: ["hotel", "nights"] });
  const booking = { hotel: "Ritz", nights: 2 };
  expect((await call(booking, {}, `${NAME}_book`)).structuredContent).toEqual(booking);
  expect(texts(await call({ input: ["a", "b"] }, {}, `${NAME}_count`))[0]).toBe("2");
  const refused = await call({ hotel: 1, nights: 2 }, {}, `${NAME}_book`);
  expect(refused).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("hotel") }] });
});

test("without elicitation, a pause says how to continue, also from a skill's tool", async () => {
  const { call } = await setUp();
  const paused = await call({ hotel: "Ritz", nights: 10 }, {}, `${NAME}_book`);
  const { taskId } = idsOf(paused);
  expect(paused.isError).toBeFalsy();
  expect(texts(paused)).toEqual(["Sure?", expect.stringContaining(`call ${NAME} with taskId "${taskId}"`)]);
  expect(texts(await call({ message: "", taskId }))[0]).toBe("Sure?");
  expect((await call({ message: "yes", taskId })).structuredContent).toEqual({ hotel: "Ritz", nights: 10 });
});

test("a contextId carries a conversation on, and blank arguments count as absent", async () => {
  const { call } = await setUp();
  const { contextId } = idsOf(
    await call({ message: "one", taskId: "", contextId: null, data: {}, files: [] }),
  );
  expect(idsOf(await call({ message: "two", contextId })).contextId).toBe(contextId);
});

test("a declined form leaves the task paused, and authorization is never asked for in a form", async () => {
  const elicit = vi.fn(() => ({ action: "decline" }));
  const { call } = await setUp({ elicit });
  expect(texts(await call({ message: "ask" }))).toEqual([
    "Which dates?",
    expect.stringContaining("did not answer"),
  ]);
  expect(idsOf(await call({ message: "auth" })).state).toBe("TASK_STATE_AUTH_REQUIRED");
  expect(elicit).toHaveBeenCalledOnce();
});

test.each(["legacy", "auto"])("an agent that keeps asking does not lose its task (%s)", async (mode) => {
  const elicit = vi.fn(() => accept("more"));
  const { call } = await setUp({ elicit, mode });
  expect(idsOf(await call({ message: "nag" })).state).toBe("TASK_STATE_INPUT_REQUIRED");
  expect(elicit).toHaveBeenCalledTimes(8);
});

test("cancelling a call while its form is open cancels the task", async () => {
  const stop = new AbortController();
  const { agent, call } = await setUp({ elicit: () => new Promise(() => stop.abort()) });
  await expect(call({ message: "ask" }, { signal: stop.signal })).rejects.toThrow();
  const id = await agent.asked;
  await expect
    .poll(async () => (await agent.get(id)).status.state, { timeout: 20_000 })
    .toBe("TASK_STATE_CANCELED");
});

test("a silent task's latest progress is repeated, so that the client keeps waiting", async () => {
  const { call } = await setUp();
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const again = gate();
  const onprogress = (told) => (told.progress === 1 ? vi.advanceTimersByTime(15_000) : again.open(told));
  call({ message: "wait" }, { onprogress }).catch(() => {});
  expect(await again.opened).toEqual({ progress: 2, message: "Searching" });
});

test("an agent that answers without a task is a tool too", async () => {
  const { url } = await startServer({ reply: () => "pong" });
  const { call } = await clientOn(overHttp(url));
  expect(texts(await call({ message: "ping" }, {}, "test"))[0]).toBe("pong");
});

test("files and data keep their types, both ways", async () => {
  const { call } = await setUp();
  const result = await call({ message: "files" });
  expect(result.structuredContent).toEqual({ total: 3 });
  expect(result.content.slice(0, -1)).toEqual([
    { type: "image", data: PNG, mimeType: "image/png" },
    {
      type: "resource",
      resource: { uri: "attachment:///a%20bill.pdf", mimeType: "application/pdf", blob: PNG },
    },
    {
      type: "resource_link",
      uri: "https://files.example/map.png",
      name: "https://files.example/map.png",
      mimeType: "image/png",
    },
    { type: "text", text: '{"total":3}' },
    { type: "text", text: "Enjoy" },
  ]);
  const mirrored = await call({
    message: "mirror",
    data: { a: 1 },
    files: [{ base64: PNG, mediaType: "audio/wav" }],
  });
  expect(mirrored.structuredContent).toEqual({ a: 1 });
  expect(mirrored.content[2]).toEqual({ type: "audio", data: PNG, mimeType: "audio/wav" });
});

test.each([
  [{ message: "fail" }, "The task failed: No rooms"],
  [{ message: "huge" }, "parley task download"],
  [{}, "The argument message is empty"],
  [{ message: 3 }, "The argument message must be text, not 3"],
  [{ message: "hi", task_id: "1" }, 'Did you mean "taskId"?'],
  [{ message: "hi", files: [{}] }, "files[0] needs either url or base64"],
  [{ message: "hi", taskId: "gone" }, "gone"],
])("%j is a tool error", async (args, text) => {
  const { call } = await setUp();
  expect(await call(args)).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining(text) }],
  });
});

test("tools get distinct names that providers take, and a record chooses them", async () => {
  const [one, two] = await Promise.all([
    startConcierge({}, "東京"),
    startConcierge({}, `4 ${"x".repeat(80)}`),
  ]);
  const server = await serveMcp([one.url, one.url, two.url], { port: 0 });
  await server.close();
  expect(new Set(server.tools).size).toBe(9);
  for (const name of server.tools) expect(name).toMatch(/^[a-z_][\w-]{0,63}$/);

  const [near, far] = InMemoryTransport.createLinkedPair();
  await (await createMcpServer({ desk: await connect(one.url) })).connect(far);
  expect(texts(await (await clientOn(near)).call({ message: "hi" }, {}, "desk"))[0]).toBe("You said: hi");
  await expect(serveMcp([])).rejects.toThrow("No agent is given");
});

test("HTTP answers only this machine's own callers", async () => {
  const server = await serveMcp((await startConcierge()).url, { port: 0 });
  onTestFinished(() => server.close());
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "t", version: "1" } };
  async function status(
    headers,
    body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }),
  ) {
    const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const sent = request(server.url, { method: "POST", headers: { ...usual, ...headers } });
    const [response] = await once(sent.end(body), "response");
    return response.resume().statusCode;
  }
  expect(await status({})).toBe(200);
  expect(await status({ host: "other.example" })).toBe(403);
  expect(await status({ origin: "https://other.example" })).toBe(403);
  expect(await status({ origin: "null" })).toBe(403);
  expect(await status({ "mcp-session-id": "old" })).toBe(404);
  expect(await status({}, "{")).toBe(400);
});

describe("parley mcp", () => {
  test("--port serves HTTP, and a signal cancels what is running", async () => {
    const agent = await startConcierge();
    const { child, until, ended } = startParley(["mcp", "-a", agent.url, "--port", "0"]);
    const { call } = await clientOn(
      new StreamableHTTPClientTransport(new URL(await until(/Listening: (\S+)/))),
    );
    call({ message: "wait" }).catch(() => {});
    await agent.working;
    child.kill("SIGTERM");
    expect(await agent.stopped).toBe("canceled");
    expect(await ended).toMatchObject({ status: 0, stdout: "" });
  });

  test("a client that leaves stdio has its tasks cancelled", async () => {
    const agent = await startConcierge();
    const { client, call } = await clientOn(overStdio(agent.url));
    call({ message: "wait" }).catch(() => {});
    await agent.working;
    await client.close();
    expect(await agent.stopped).toBe("canceled");
  });

  test("each of several agents gets only its own credentials", async () => {
    const keys = { ann: "a-key-that-is-long-enough-for-ann", bob: "a-key-that-is-long-enough-for-bob" };
    const [one, two, three] = await Promise.all(
      ["One", "Two", "Three"].map((name) => startConcierge({ auth: apiKey({ keys }) }, name)),
    );
    const { call } = await clientOn(
      overStdio(one.url, "--api-key", keys.ann, "-a", two.url, "--api-key", keys.bob, "-a", three.url),
    );
    expect(texts(await call({ message: "who" }, {}, "one"))[0]).toBe("ann");
    expect(texts(await call({ message: "who" }, {}, "two"))[0]).toBe("bob");
    expect((await call({ message: "who" }, {}, "three")).isError).toBe(true);

    const unclear = await parley(["mcp", "-a", one.url, "-a", two.url], {
      env: { A2ACLI_API_KEY: keys.ann },
    });
    expect(unclear).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("which of the agents --api-key"),
    });
  });
});
