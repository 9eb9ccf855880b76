// The client against Parley's server: restarts behind a proxy, webhooks, and TLS.

import { request as forward } from "node:http";
import { pipeline } from "node:stream";
import { expect, test } from "vitest";
import { connect, createReceiver } from "../../src/client/index.ts";
import { createAuthority } from "../certificates.ts";
import { freshStore, gate, startServer, textOfTask } from "../servers.ts";
import { at, listen } from "./mock.ts";
import { all, failureOf } from "./scenarios.ts";

test.each(["JSONRPC", "HTTP+JSON"])(
  "on %s, a task is followed through a restart behind a proxy",
  async (protocolBinding) => {
    let tries = 0;
    const definition = {
      resumable: true,
      async *run(task) {
        yield "one ";
        if (tries++ === 0) await new Promise((stopped) => task.signal.addEventListener("abort", stopped));
        yield "two";
      },
    };
    const store = freshStore("sqlite");
    let node = await startServer(definition, { store });
    const missed = gate();
    const proxy = await listen((request, response) => {
      const { host: _, ...headers } = request.headers;
      const upstream = forward(new URL(request.url, node.url), {
        method: request.method,
        headers,
        agent: false,
      });
      upstream.on("response", (answer) =>
        pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {}),
      );
      upstream.on("error", () => {
        if (!response.headersSent) response.writeHead(502).end("<h1>Bad Gateway</h1>");
        missed.open();
      });
      request.pipe(upstream);
    });
    const { card } = await connect(node.url, { cache: false });
    const path = new URL(
      card.supportedInterfaces.find((entry) => entry.protocolBinding === protocolBinding).url,
    ).pathname;
    const agent = await connect({ ...card, supportedInterfaces: [at(proxy + path, { protocolBinding })] });
    const stream = agent.stream("go");
    const texts = stream.text()[Symbol.asyncIterator]();
    expect((await texts.next()).value).toBe("one ");
    const rest = all(texts);
    await node.server.close({ grace: 0 });
    await missed.opened;
    node = await startServer(definition, { store });
    expect(await rest).toEqual(["two"]);
    expect(textOfTask(await node.get(stream.taskId))).toBe("one two");
  },
);

test.each(["1.0", "0.3"])(
  "in %s, send waits at a webhook through a question, with no stream and no polling",
  async (version) => {
    const { url } = await startServer(
      { run: (task) => (task.text === "book" ? task.ask("When?") : `Booked ${task.text}`) },
      { push: { allow: ["127.0.0.1"] } },
    );
    const receiver = createReceiver({
      url: await listen((request, response) => receiver.node(request, response)),
    });
    const operations = new Set();
    const agent = await connect(url, { version, observe: ({ operation }) => operations.add(operation) });
    const paused = await agent.send("book", { webhook: receiver, pollInterval: "1h" });
    expect(paused.question).toBe("When?");
    expect((await paused.answer("May")).text).toBe("Booked May");
    expect([...operations].filter((name) => /Stream|Subscribe/.test(name))).toEqual([]);
  },
);

test("a task is picked up at a webhook, and one whose deliveries are lost is still found", async () => {
  const held = gate();
  const { url } = await startServer({ run: () => held.opened }, { push: { allow: ["127.0.0.1"] } });
  const receiver = createReceiver({
    url: await listen((request, response) => receiver.node(request, response)),
  });
  const deaf = createReceiver({ url: await listen((_, response) => response.end()) });
  const agent = await connect(url, { cache: false });
  const task = agent.task((await agent.send("go", { wait: false })).taskId);
  let waiting = 0;
  const onTask = () => ++waiting === 2 && held.open("done");
  const results = await Promise.all([
    task.result({ webhook: receiver, pollInterval: "1h", onTask }),
    task.result({ webhook: deaf, pollInterval: 50, onTask }),
  ]);
  expect(results.map(({ text }) => text)).toEqual(["done", "done"]);
});

test("a message that is sent again under its id runs once, an answer too", async () => {
  let turns = 0;
  const { url } = await startServer({ run: (task) => task.ask(`Question ${++turns}`) });
  const agent = await connect(url, { cache: false });
  const { taskId } = await agent.send("go");
  const messageId = crypto.randomUUID();
  for (const wait of ["stream", "stream", "poll"])
    expect((await agent.send("yes", { taskId, messageId, wait })).question).toBe("Question 2");
});

test.each(["JSONRPC", "GRPC"])("on %s, a certificate must be trusted", async (binding) => {
  const authority = createAuthority();
  const { url } = await startServer({ run: () => "hello" }, { tls: authority.server(), grpc: { port: 0 } });
  const { card } = await connect(url, { tls: { ca: authority.ca } });
  const send = async (tls) => (await connect(card, { binding, tls, retries: 0 })).send("go");
  expect((await send({ ca: authority.ca })).text).toBe("hello");
  expect((await send({ rejectUnauthorized: false })).text).toBe("hello");
  expect(await failureOf(send(undefined))).toMatchObject({
    code: "CONNECTION_FAILED",
    message: expect.stringContaining("certificate"),
  });
});
