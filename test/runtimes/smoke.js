// What must work on every runtime. It needs no test runner: build the package, and give this file to node, bun or deno.

import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { defineAgent } from "parley-a2a";
import { connect } from "parley-a2a/client";
import { createServer, serve } from "parley-a2a/server";

const folder = mkdtempSync(join(tmpdir(), "parley-"));
const store = process.env.PARLEY_STORE ?? join(folder, "tasks.db");
const held = new Map();
const log = [];
const note = (fields, message) => log.push(`${message} ${JSON.stringify(fields)} ${fields.err ?? ""}`);
const logger = { debug() {}, info() {}, warn: note, error: note };
/** With room for one stream, the next can open only if the server has noticed the last one's end. */
const limits = { streams: 1 };

const agent = defineAgent({
  name: "Smoke",
  description: "Streams, asks and waits",
  async *run(task) {
    if (task.text === "book") {
      task.memory.hotel = "Zürich 🚀";
      return task.ask("Which dates?");
    }
    const released = new Promise((release) => held.set(task.id, { release, signal: task.signal }));
    yield task.memory.hotel ?? "one";
    if (task.text === "hold") await released;
    yield ` ${task.text}`;
  },
});

async function until(condition) {
  while (!(await condition())) await sleep(20);
}

async function converse(url, binding) {
  const remote = await connect(url, { binding, retries: 0, cache: false });
  const streamed = remote.stream("hold");
  const chunks = [];
  for await (const text of streamed.text()) held.get(streamed.taskId).release(chunks.push(text));
  assert.deepEqual(chunks, ["one", " hold"]);

  const paused = await remote.send("book");
  assert.equal(paused.question, "Which dates?");
  assert.equal((await paused.answer("May")).text, "Zürich 🚀 May");

  const left = remote.stream("hold");
  for await (const _ of left.text()) break;
  const id = left.taskId;
  let events;
  await until(async () => {
    events = remote.subscribeToTask({ id })[Symbol.asyncIterator]();
    return events.next().catch((error) => assert.match(error.message, /streams/));
  });
  assert.equal((await remote.cancelTask({ id })).status.state, "TASK_STATE_CANCELED");
  assert.equal((await events.next()).value.statusUpdate.status.state, "TASK_STATE_CANCELED");
  await events.return();
  await until(() => held.get(id).signal.aborted);
}

async function serving(options, work) {
  const server = await serve(agent, { port: 0, store, signals: false, logger, ...options });
  try {
    return await work(server.url);
  } finally {
    await server.close({ grace: 0 });
  }
}

/** The runtime's own HTTP server around a `fetch` handler, where it has one. */
function listenNatively(fetch) {
  const place = { port: 0, hostname: "127.0.0.1" };
  if (globalThis.Bun) {
    const server = Bun.serve({ ...place, fetch, idleTimeout: 0 });
    return { port: server.port, stop: () => server.stop(true) };
  }
  const server = globalThis.Deno?.serve({ ...place, onListen() {} }, fetch);
  return server && { port: server.addr.port, stop: () => server.shutdown() };
}

const checks = {
  async "streams, pauses, notices a disconnect and cancels, on each binding"() {
    // Deno 2.9 sometimes crashes inside its own HTTP/2 code when a gRPC connection is closed.
    const bindings = ["JSONRPC", "HTTP+JSON", ...(globalThis.Deno ? [] : ["GRPC"])];
    await serving({ grpc: { port: 0 }, limits }, async (url) => {
      for (const binding of bindings) await converse(url, binding);
      const { card } = await connect(url);
      const supportedInterfaces = card.supportedInterfaces.slice(0, 3).reverse();
      const remote = await connect({ ...card, supportedInterfaces });
      assert.equal(remote.interface.protocolBinding, bindings.at(-1));
    });
  },

  async "goes on with a paused task after a restart"() {
    const { taskId } = await serving({}, async (url) => (await connect(url)).send("book"));
    const { text } = await serving({}, async (url) => (await connect(url)).task(taskId).answer("June"));
    assert.equal(text, "Zürich 🚀 June");
  },

  async "delivers a webhook to a name on loopback only when it is allowed"() {
    let connections = 0;
    const bodies = [];
    const listener = createHttpServer(async (request, response) => {
      bodies.push(Buffer.concat(await request.toArray()).toString());
      response.end();
    });
    await once(listener.on("connection", () => connections++).listen(0, "127.0.0.1"), "listening");
    const webhook = { url: `http://hooks.parley.test:${listener.address().port}/` };
    const resolve = async () => ["127.0.0.1"];
    const sending = (push, done) =>
      serving({ push, store: "memory" }, async (url) => {
        await (await connect(url)).send("hi", { webhook });
        await until(done);
      });

    await sending({ resolve, allow: ["hooks.parley.test"] }, () => bodies.join().includes("COMPLETED"));
    const before = [connections, bodies.length];
    await sending({ resolve }, () => log.some((line) => line.includes("not resolve to a public address")));
    assert.deepEqual([connections, bodies.length], before);
    listener.close();
  },

  ...((globalThis.Bun || globalThis.Deno) && {
    async "does the same inside the runtime's own HTTP server"() {
      const app = await createServer(agent, { auth: "none", store, logger, limits });
      const { port, stop } = listenNatively(app.fetch);
      for (const binding of ["JSONRPC", "HTTP+JSON"]) await converse(`http://127.0.0.1:${port}`, binding);
      await app.close({ grace: 0 });
      await stop();
    },
  }),
};

const [runtime] = ["bun", "deno", "node"].filter((name) => process.versions[name]);
let doing = "starts";
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
setTimeout(() => {
  console.error(`${runtime} is stuck where it ${doing}. The server's log:`, log);
  process.exit(1);
}, 60_000).unref();

for (const [name, check] of Object.entries(checks)) {
  doing = name;
  await check();
  console.log(`ok  ${runtime} ${process.versions[runtime]} ${name}`);
}
doing = "should end, with everything closed";
