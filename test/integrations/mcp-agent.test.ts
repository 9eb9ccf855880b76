// The official MCP server as an A2A agent.

import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { McpServer, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { skillSchemasOf } from "../../src/card/skill-schemas.ts";
import { connect } from "../../src/client/index.ts";
import { listenForMcp } from "../../src/integrations/mcp/http.ts";
import { agentFromMcp } from "../../src/integrations/mcp/index.ts";
import { testAgent } from "../../src/integrations/testing.ts";
import { freshStore, gate, startServer } from "../servers.ts";
import { kitchen } from "./mcp-server.js";

const PROGRAM = fileURLToPath(new URL("mcp-server.js", import.meta.url));
const program = (...args) => ({ command: process.execPath, args: [PROGRAM, ...args] });

async function modernHttp() {
  const { url, close } = await listenForMcp(kitchen, 0);
  onTestFinished(close);
  return { url };
}

/** A server of 2025, with sessions. `restart` cuts its connections and forgets them. */
async function legacyHttp(newServer = kitchen) {
  const sessions = new Map();
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const id = headers["mcp-session-id"];
    let transport = sessions.get(id);
    if (id && !transport) return response.writeHead(404).end();
    if (!transport) {
      transport = new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (newId) => void sessions.set(newId, transport),
      });
      await newServer().connect(transport);
    }
    const body = method === "POST" ? Readable.toWeb(request) : undefined;
    const answer = await transport.handleRequest(
      new Request("http://127.0.0.1/", { method, headers, body, duplex: "half" }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    Readable.from(answer.body ?? []).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const restart = (cuts = true) => {
    sessions.clear();
    if (cuts) server.closeAllConnections();
  };
  onTestFinished(() => {
    server.close();
    restart();
  });
  return { source: { url: `http://127.0.0.1:${server.address().port}/` }, restart };
}

async function setUp(source, options?) {
  const { agent: definition, close } = await agentFromMcp(await source, options);
  onTestFinished(close);
  const agent = await connect(`${(await startServer({ kitchen: definition })).url}/kitchen`);
  const use = (skill, data?) => agent.send(data ? { data } : "go", { skill });

  /** Starts a call that lasts until it is cancelled, and waits for its progress. */
  async function simmer() {
    const progress = gate();
    const stream = agent.stream("go", {
      skill: "simmer",
      onEvent: ({ statusUpdate }) =>
        statusUpdate?.status.message && progress.open(statusUpdate.status.message.parts),
    });
    const { result } = stream;
    expect(await progress.opened).toEqual([{ text: "1 of 4" }]);
    return { stream, result };
  }
  return { agent, use, simmer, close };
}

describe.each([
  ["stdio", () => program()],
  ["stdio of 2025", () => program("legacy")],
  ["HTTP", modernHttp],
  ["HTTP of 2025", async () => (await legacyHttp()).source],
])("over %s", (_name, source) => {
  test("a task streams progress, and cancelling it cancels the call", async () => {
    const { use, simmer } = await setUp(source());
    const before = Number((await use("cancelled")).text);
    const { stream, result } = await simmer();
    await stream.cancel();
    await expect(result).rejects.toMatchObject({ code: "TASK_CANCELED" });
    await expect
      .poll(async () => Number((await use("cancelled")).text), { timeout: 20_000 })
      .toBe(before + 1);
  });

  test("a form pauses the task, and each task's answer reaches its own call", async () => {
    const { use } = await setUp(source());
    const one = await use("order", { form: "one" });
    const two = await use("order", { form: "two" });
    const none = await use("order", { form: "none" });
    expect(one).toMatchObject({ state: "TASK_STATE_INPUT_REQUIRED", question: "Details?" });
    expect(two.data).toMatchObject({ required: ["name", "pets"] });
    expect((await one.answer("0")).question).toMatch(/does not fit.*>= 1/);
    expect((await two.answer("Ann")).question).toContain("send data with the fields name, pets");
    const filled = { name: "Ann", pets: false };
    expect((await two.answer({ data: filled })).data).toEqual({
      action: "accept",
      content: filled,
      state: "kept",
    });
    expect((await one.answer(" 3\r\n")).data.content).toEqual({ nights: 3 });
    expect((await none.answer("No")).data.action).toBe("decline");
  });
});

test("tools become skills with their schemas, and results keep their types", async () => {
  const { agent, use } = await setUp(modernHttp(), { tools: ["add", "plate", "burn"] });
  expect(agent.card).toMatchObject({ name: "Kitchen", description: "Cooks", version: "2.0.0" });
  expect(agent.card.skills.map(({ id }) => id)).toEqual(["add", "burn", "plate"]);
  expect(skillSchemasOf(agent.card).get("add")).toMatchObject({
    input: { required: ["a", "b"] },
    output: { required: ["sum"] },
  });
  expect((await use("add", { a: 1, b: 2 })).parts).toEqual([
    { data: { sum: 3 }, mediaType: "application/json" },
  ]);
  expect((await use("plate")).parts).toEqual([
    { raw: "AAAA", mediaType: "image/png" },
    {
      text: "# Menu",
      mediaType: "text/markdown",
      filename: "my menu.md",
      metadata: { uri: "file:///my%20menu.md" },
    },
    { url: "https://files.example/1", filename: "bill.pdf" },
  ]);
  await expect(use("add", { a: "1" })).rejects.toMatchObject({ code: "INVALID_PARAMS" });
  await expect(use("pid")).rejects.toMatchObject({ code: "INVALID_PARAMS" });
  await expect(use("burn")).rejects.toThrow("The task failed: Burnt");
});

test("a program that dies fails its tasks, is started again, and ends on close", async () => {
  const { use, close } = await setUp(program("legacy"));
  const first = (await use("pid")).text;
  const paused = await use("order", { form: "one" });
  await expect(use("die")).rejects.toThrow("The MCP server stopped before the tool had finished");
  await expect(paused.answer("3")).rejects.toThrow("no longer waits");
  const [second, same] = await Promise.all([use("pid"), use("pid")]);
  expect(second.text).not.toBe(first);
  expect(same.text).toBe(second.text);
  await close();
  expect(() => process.kill(Number(second.text), 0)).toThrow("ESRCH");
});

test("an HTTP server that restarts fails the running task, and the next gets a new session", async () => {
  const { source, restart } = await legacyHttp();
  const { use, simmer } = await setUp(source);
  const { result } = await simmer();
  restart();
  await expect(result).rejects.toThrow("The MCP server stopped");
  expect((await use("add", { a: 1, b: 1 })).data).toEqual({ sum: 2 });
});

test("a question that could be another task's is put to neither", async () => {
  const { use, simmer } = await setUp(program("legacy"));
  const { stream } = await simmer();
  await expect(use("order", { form: "one" })).rejects.toThrow("may belong to another call");
  expect((await stream.cancel()).history).toHaveLength(1);
});

test("a question is not put while another caller's call, which may have asked it, is held open", async () => {
  const { agent, close } = await agentFromMcp(program("legacy"));
  onTestFinished(close);
  const alice = await testAgent(agent, { caller: "alice" });
  onTestFinished(alice.close);
  const bob = await alice.as({ caller: "bob" });
  const paused = await alice.skills.order({ form: "none" });
  await expect(bob.skills.order({ form: "none" })).rejects.toThrow("may belong to another call");
  await paused.answer("yes");
  expect((await bob.skills.order({ form: "none" })).question).toBe("Details?");
  expect((await bob.skills.pid()).text).toMatch(/^\d+$/);
});

test("a result is held to the published schema, also on a new connection", async () => {
  let sum = z.number();
  const { source, restart } = await legacyHttp(() => {
    const server = new McpServer({ name: "Till", version: "1" });
    const structuredContent = { sum: sum.type === "number" ? 1 : "1" };
    server.registerTool("add", { outputSchema: z.object({ sum }) }, () => ({
      content: [],
      structuredContent,
    }));
    return server;
  });
  const { use } = await setUp(source);
  expect((await use("add")).data).toEqual({ sum: 1 });
  sum = z.string();
  restart(false);
  await expect(use("add")).rejects.toThrow("does not match the tool's output schema");
});

test("a wrong source or option says what is wrong", async () => {
  await expect(agentFromMcp({ command: "./no-such-program" })).rejects.toThrow(
    /Cannot connect to the MCP server ".\/no-such-program".*ENOENT/,
  );
  await expect(agentFromMcp({ url: "ftp://127.0.0.1" })).rejects.toThrow("http or https URL");
  await expect(agentFromMcp({ command: "x", arg: [] })).rejects.toThrow('Did you mean "args"?');
  await expect(agentFromMcp(await modernHttp(), { tools: ["ad"] })).rejects.toThrow(
    'has no tool "ad". It has "add"',
  );
});

test("from MCP 2026-07-28 on, a pause outlives both the agent and the server's process", async () => {
  const store = freshStore("sqlite");
  async function start() {
    const { agent, close } = await agentFromMcp(program());
    onTestFinished(close);
    const { server } = await startServer({ kitchen: agent }, { store });
    return {
      agent: await connect(`${server.url}/kitchen`),
      stop: () => Promise.all([server.close(), close()]),
    };
  }
  const first = await start();
  const { taskId } = await first.agent.send({ data: { form: "one" } }, { skill: "order" });
  await first.stop();
  const { data } = await (await start()).agent.task(taskId).answer("2");
  expect(data).toEqual({ action: "accept", content: { nights: 2 }, state: "kept" });
});
