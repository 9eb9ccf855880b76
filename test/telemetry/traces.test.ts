// Where a trace goes, and where it does not.

import { context, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { apiKey, createServer } from "../../src/server/index.ts";
import { openStore } from "../../src/server/open-store.ts";
import { direct, listen, startMock } from "../client/mock.ts";
import { freshStore, gate, rpcClient, startServer } from "../servers.ts";
import { activeTrace, inTrace, startSdk } from "./sdk.ts";

const TURN = "invoke_agent Test";
const traceOf = (span) => span.spanContext().traceId;
const withBaggage = (work) =>
  context.with(
    propagation.setBaggage(context.active(), propagation.createBaggage({ plan: { value: "gold" } })),
    work,
  );

test.each(
  ["JSONRPC", "HTTP+JSON", "GRPC"].flatMap((binding) => ["1.0", "0.3"].map((version) => [binding, version])),
)("on %s %s a trace goes from the client to the handler", async (binding, version) => {
  const sdk = startSdk();
  const run = () => trace.getTracer("test").startSpan("handler").end();
  const { url } = await startServer({ run }, { grpc: { port: 0 } });
  const agent = await connect(url, { binding, version });
  await inTrace(() => agent.send("streamed"));
  await inTrace(() => agent.send("polled", { wait: "poll" }));
  const sends = [await sdk.named("SendStreamingMessage", 2), await sdk.named("SendMessage", 2)];
  await sdk.named(TURN, 2);
  expect((await sdk.named("handler", 2)).map(sdk.lineOf)).toEqual([
    ["test", "SendStreamingMessage", "SendStreamingMessage", TURN, "handler"],
    ["test", "SendMessage", "SendMessage", TURN, "handler"],
  ]);
  for (const pair of sends) {
    expect(pair.map(({ kind }) => kind).sort()).toEqual([SpanKind.SERVER, SpanKind.CLIENT]);
    expect(pair.find(({ kind }) => kind === SpanKind.CLIENT).attributes).toMatchObject({
      "rpc.response.status_code": "OK",
      "server.port": expect.any(Number),
    });
  }
});

test("a program that is only a client sends its trace, from when it registers a provider", async () => {
  const { url, calls } = await startMock({ SendStreamingMessage: [[direct("Hi")]] });
  const agent = await connect(url);
  await agent.send("before");
  startSdk();
  const id = await inTrace(() => agent.send("after"));
  await agent.send("own", { headers: { traceparent: "mine" } });
  expect(calls.map(({ headers }) => headers.traceparent)).toEqual([
    undefined,
    expect.stringContaining(id),
    "mine",
  ]);
});

test("a trace and its baggage go on to a delegate, and the trace alone to a webhook", async () => {
  const sdk = startSdk();
  const child = await startServer({
    name: "Child",
    run: () => propagation.getActiveBaggage().getEntry("plan").value,
  });
  const run = async (task) => (await task.delegate("child", child.url, "go")).text;
  const { url } = await startServer({ run }, { push: { allow: ["127.0.0.1"] } });
  const posts = [];
  const hook = await listen(({ headers }, response) => posts.push(headers) && response.end());
  const agent = await connect(url);
  const send = async () => expect((await agent.send("go", { webhook: { url: hook } })).text).toBe("gold");
  const id = await inTrace(() => withBaggage(send));
  const [delivery] = await sdk.named("deliver webhook");
  expect(posts[0].traceparent).toBe(`00-${id}-${delivery.spanContext().spanId}-01`);
  expect(posts[0].baggage).toBeUndefined();
  const [childTurn] = await sdk.named("invoke_agent Child");
  await expect
    .poll(() => sdk.lineOf(childTurn).filter((name) => !name.includes("Message")))
    .toEqual(["test", TURN, "invoke_agent Child"]);
});

test("tasks that share commits and wait for each other keep their own traces, and the store is in none", async () => {
  startSdk();
  const store = await openStore(freshStore("sqlite"));
  onTestFinished(() => store.close());
  const commits = [];
  const commit = store.commit.bind(store);
  store.commit = (node, writes) => commits.push([writes.length, activeTrace()]) && commit(node, writes);
  const seen = {};
  async function* run(task) {
    const first = activeTrace();
    yield "chunk";
    await task.step("save", () => 1);
    seen[task.text] = [first, activeTrace()];
  }
  const { url } = await startServer({ run }, { store, limits: { runningTurns: 3 } });
  const agent = await connect(url);
  const names = Array.from({ length: 20 }, (_, index) => `task ${index}`);
  const ids = await Promise.all(names.map((name) => inTrace(() => agent.send(name))));
  expect(names.map((name) => seen[name])).toEqual(ids.map((id) => [id, id]));
  expect(commits.some(([writes]) => writes > 1)).toBe(true);
  expect(commits.filter(([, id]) => id)).toEqual([]);
});

test("a turn that another node takes over stays in its trace", async () => {
  const sdk = startSdk();
  const store = freshStore("sqlite");
  const started = gate();
  const first = await startServer(
    { resumable: true, run: () => new Promise(() => started.open()) },
    { store },
  );
  const id = await inTrace(async () => (await connect(first.url)).send("go", { wait: false }));
  await started.opened;
  await first.server.close({ grace: 0 });
  const resumed = gate();
  await inTrace(() => startServer({ resumable: true, run: () => resumed.open(activeTrace()) }, { store }));
  expect(await resumed.opened).toBe(id);
  expect((await sdk.named(TURN, 2)).map(({ attributes }) => attributes)).toMatchObject([
    { "parley.turn.outcome": "handed_over", "parley.turn.rerun": false },
    { "parley.turn.outcome": "completed", "parley.turn.rerun": true },
  ]);
});

test("an answer's turn is in the answer's trace, and a resumed turn stays in that", async () => {
  const sdk = startSdk();
  const steps = [
    (task) => task.ask("When?"),
    (task) => task.requireAuth("Log in", { outOfBand: true }),
    () => "Done",
  ];
  const { url, server } = await startServer({ run: (task) => steps.shift()(task) });
  const conversation = (await connect(url)).conversation();
  const asked = await inTrace(() => conversation.send("Book"));
  const answered = await inTrace(() => conversation.send("May", { wait: "poll" }));
  await inTrace(() => server.resume(conversation.taskId));
  expect((await sdk.named(TURN, 3)).map(traceOf)).toEqual([asked, answered, answered]);
});

test("a call is under its host's span, but not under the span in which the server started", async () => {
  const sdk = startSdk();
  const definition = { name: "Test", description: "A test", run: () => "Hi" };
  const app = await createServer(definition, { auth: "none", store: "memory" });
  onTestFinished(() => app.close());
  const hosted = await listen((request, response) =>
    trace.getTracer("test").startActiveSpan("POST", (span) =>
      app.node(
        request,
        response.on("close", () => span.end()),
      ),
    ),
  );
  await rpcClient(hosted).send("hosted");
  await sdk.named("POST");
  const served = {};
  await inTrace(async () => Object.assign(served, await startServer(definition)));
  await rpcClient(served.url, { traceparent: "nonsense" }).send("alone");
  expect((await sdk.named("SendMessage", 2)).map(sdk.lineOf)).toEqual([
    ["POST", "SendMessage"],
    ["SendMessage"],
  ]);
});

test("a failure is recorded by its kind, and no content or credential is recorded", async () => {
  const sdk = startSdk();
  const key = "s3cret-".repeat(6);
  const run = (task) => Promise.reject(new Error(task.text));
  const options = { auth: apiKey({ keys: { alice: key } }), push: { allow: ["127.0.0.1"] } };
  const { url } = await startServer({ run }, options);
  const hook = await listen((_, response) => response.writeHead(410).end());
  const agent = await connect(url, { credentials: { apiKey: key } });
  const webhook = { url: `${hook}/s3cret`, token: "s3cret" };
  await expect(agent.send("s3cret", { webhook })).rejects.toMatchObject({ code: "TASK_FAILED" });
  await expect(agent.getTask({ id: "s3cret" })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
  await expect(rpcClient(url, { "x-api-key": "s3cret" }).get("t")).rejects.toThrow();

  const outcome = ({ status, attributes }) => [status.code, attributes["error.type"]];
  const { ERROR, UNSET } = SpanStatusCode;
  expect((await sdk.named(TURN)).map(outcome)).toEqual([[ERROR, "handler"]]);
  expect((await sdk.named("deliver webhook")).map(outcome)).toEqual([[ERROR, "4xx"]]);
  expect((await sdk.named("GetTask", 2)).map(outcome)).toEqual([
    [UNSET, undefined],
    [ERROR, "TASK_NOT_FOUND"],
  ]);
  expect((await sdk.named("a2a"))[0].attributes["rpc.response.status_code"]).toBe("UNAUTHENTICATED");
  const recorded = sdk
    .spans()
    .map(({ name, attributes, events, status }) => [name, attributes, events, status]);
  expect(JSON.stringify([recorded, await sdk.collect()])).not.toMatch(/s3cret|alice/);
});
