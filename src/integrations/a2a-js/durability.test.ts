// What an executor gains on Parley, and what becomes of its mistakes.

import { describe, expect, test, vi } from "vitest";
import { card, scripted } from "../../../test/peers/sdk-executor.ts";
import {
  freshStore,
  gate,
  message,
  rpcClient,
  STORES,
  startServer,
  textOfTask,
} from "../../../test/servers.ts";
import { connect } from "../../client/index.ts";
import { textOf } from "../../index.ts";
import { bearer, memoryStore } from "../../server/index.ts";
import { fromExecutor } from "./index.ts";

async function start(script, options?, agentOptions?) {
  const executor = scripted(script);
  return { executor, ...(await startServer(fromExecutor(card, executor, agentOptions), options)) };
}

const reason = ({ status }) => textOf(status.message.parts);

function asking({ open, status, artifact }, { task }) {
  open();
  if (!task) return status("INPUT_REQUIRED", "Which dates?", { metadata: { hotel: 'Ritz, "metadata":' } });
  artifact("booking", task.metadata.hotel);
  status("COMPLETED");
}

describe.each(STORES.filter((kind) => kind !== "memory"))("after a restart on %s", (kind) => {
  test("a paused task goes on, with its metadata", async () => {
    const store = await freshStore(kind);
    const before = await start(asking, { store });
    const { id: taskId } = await before.send("book");
    await before.server.close();
    const done = await (await start(asking, { store })).send("May", { taskId });
    expect([textOfTask(done), done.metadata.hotel]).toEqual(['Ritz, "metadata":', 'Ritz, "metadata":']);
  });

  test("a repeated message gets the same direct answer, and runs nothing", async () => {
    const store = await freshStore(kind);
    const params = { message: message("ping") };
    const before = await start(({ say }) => say("pong"), { store });
    const answer = await before.call("SendMessage", params);
    await before.server.close();
    const after = await start(({ say }) => say("again"), { store });
    expect(await after.call("SendMessage", params)).toEqual(answer);
    expect(after.executor.contexts).toEqual([]);
  });

  test.each([
    [false, "TASK_STATE_FAILED", "one "],
    [true, "TASK_STATE_COMPLETED", "one two"],
  ])("a turn that was cut, with resumable %s, ends in %s", async (resumable, state, text) => {
    const store = await freshStore(kind);
    const script =
      (wait) =>
      async ({ open, artifact, status }) => {
        open();
        artifact("a", "one ", { append: true });
        await wait;
        artifact("a", "two", { append: true });
        status("COMPLETED");
      };
    const before = await start(script(gate().opened), { store }, { resumable });
    const { id } = await before.submit("go");
    await before.server.close({ grace: 0 });
    const { get, executor } = await start(script(undefined), { store }, { resumable });
    await vi.waitFor(async () => expect((await get(id)).status.state).toBe(state), 20_000);
    expect([textOfTask(await get(id)), executor.contexts.length]).toEqual([text, Number(resumable)]);
    expect(before.executor.cancels).toEqual([]);
  });
});

test("an executor runs only once its message is stored, and once for two sends of it", async () => {
  const store = memoryStore();
  const release = gate();
  let stored = [];
  const script = async ({ say }, { taskId }) => {
    stored = await store.heads([taskId]);
    await release.opened;
    say("pong");
  };
  let arrivals = 0;
  const authorize = () => ++arrivals > 0;
  const { call, stream, executor } = await start(script, { store, authorize });
  const sent = message("ping");
  const answers = [call("SendMessage", { message: sent }), stream(sent).then(({ next }) => next())];
  await vi.waitFor(() => expect([arrivals, stored.length]).toEqual([2, 1]));
  release.open();
  const [first, second] = await Promise.all(answers);
  expect(first.message.parts).toEqual([{ text: "pong" }]);
  expect([second, executor.contexts.length]).toEqual([first, 1]);
});

test.each([
  ["GRPC", "1.0"],
  ["HTTP+JSON", "1.0"],
  ["JSONRPC", "0.3"],
])("an executor is served over %s %s", async (binding, version) => {
  const script = (words, context) =>
    context.userMessage.metadata ? words.say("pong") : asking(words, context);
  const { url } = await start(script, { grpc: { port: 0 } });
  const agent = await connect(url, { binding, version });
  expect(await agent.send("ping", { metadata: { direct: true } })).toMatchObject({
    text: "pong",
    task: undefined,
  });
  const { taskId } = await (await agent.send("book")).answer("May");
  expect((await agent.task(taskId).get()).metadata).toEqual({ hotel: 'Ritz, "metadata":' });
});

test("another caller's task is no reference task, and references are bounded", async () => {
  const { url, executor } = await start(asking, { auth: bearer({ verify: (token) => token }) });
  const [alice, bob] = ["alice", "bob"].map((name) => rpcClient(url, { authorization: `Bearer ${name}` }));
  const { id } = await alice.send("book");
  await bob.send("book", { referenceTaskIds: [id] });
  expect(executor.contexts[1].referenceTasks).toEqual([]);
  expect(reason(await bob.send("book", { referenceTaskIds: Array(101).fill(id) }))).toMatch("at most 100");
});

test.each([
  ["throws", () => Promise.reject(new Error("password hunter2")), "hunter2"],
  ["publishes nothing", () => {}, "finished before it published"],
  ["leaves its task working", ({ open }) => open(), "finished before it published"],
  [
    "publishes an event of version 0.3",
    ({ bus }) => bus.publish({ kind: "status-update" }),
    "AgentEvent.task",
  ],
  ["makes up a task id", ({ open }) => open({ id: "mine" }), "requestContext.taskId"],
])("an executor that %s fails its task, and only the log says why", async (_, script, why) => {
  const { send, log } = await start(script);
  const task = await send("go");
  expect(task.status.state).toBe("TASK_STATE_FAILED");
  expect(JSON.stringify(task)).not.toContain(why);
  expect(log.find(({ level }) => level === "error").err.message).toContain(why);
});

test("a task is cancelled even if cancelTask throws, and later events change nothing", async () => {
  const [release, published] = [gate(), gate()];
  const { submit, cancel, get, executor, log } = await start(async ({ open, status }) => {
    open();
    await release.opened;
    status("COMPLETED");
    published.open();
  });
  executor.cancelTask = () => Promise.reject(new Error("Not supported"));
  const { id } = await submit("go");
  await cancel(id);
  release.open();
  await published.opened;
  expect((await get(id)).status.state).toBe("TASK_STATE_CANCELED");
  expect(log.filter(({ level }) => level === "warn").map(({ err }) => err.message)).toEqual([
    "Not supported",
  ]);
});

test("cancelTask is called once, on the node that runs the task, for a cancel elsewhere and for a time-out", async () => {
  const store = freshStore("sqlite");
  const script = ({ open }, _, { canceled }) => Promise.all([open(), canceled.opened]);
  const [running, other] = [await start(script, { store }), await start(script, { store })];
  const { id } = await running.submit("go");
  await other.cancel(id);
  await running.executor.canceled.opened;
  expect([running.executor.cancels, other.executor.cancels]).toEqual([[id], []]);

  const { send, executor } = await start(script, { turnTimeout: "50ms" });
  const late = await send("go");
  await executor.canceled.opened;
  expect([late.status.state, executor.cancels]).toEqual(["TASK_STATE_FAILED", [late.id]]);
});

describe("an executor that is still running in AUTH_REQUIRED", () => {
  const waiting =
    (approved) =>
    async ({ open, status, artifact }, { task }) => {
      if (task) return approved.open();
      open();
      status("AUTH_REQUIRED", "Approve");
      await approved.opened;
      artifact("receipt", "Paid");
      status("COMPLETED");
    };

  test("finishes the turn of the answer that wakes it", async () => {
    const { send } = await start(waiting(gate()));
    expect(textOfTask(await send("approved", { taskId: (await send("pay")).id }))).toBe("Paid");
  });

  test("goes on without waiting", async () => {
    const { send, get } = await start(waiting({ opened: undefined }));
    const { id } = await send("pay");
    await vi.waitFor(async () => expect((await get(id)).status.state).toBe("TASK_STATE_COMPLETED"));
  });

  test("is told of a cancel", async () => {
    const { send, cancel, executor } = await start(waiting(gate()));
    const { id } = await send("pay");
    await cancel(id);
    expect(executor.cancels).toEqual([id]);
  });
});

test("arguments in the wrong order are refused", () => {
  expect(() => fromExecutor(scripted(asking), card)).toThrow("fromExecutor(card, new MyExecutor())");
});
