// Following a task at an agent that cuts, repeats and omits things.

import { getEventListeners, once } from "node:events";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { connect } from "../../src/client/index.ts";
import { foldAll, gate, textOfTask } from "../servers.ts";
import {
  chunk,
  cut,
  direct,
  error,
  frames,
  http,
  open,
  reset,
  snapshot,
  startMock,
  status,
  task,
} from "./mock.ts";
import { all, failureOf } from "./scenarios.ts";

async function agentOf(script, card = {}, options = {}) {
  const mock = await startMock(script, card);
  return { agent: await connect(mock.url, options), ...mock };
}
const NO_STREAMS = { capabilities: {} };
const begun = cut(snapshot("WORKING"), chunk("one "));

test("a stream that is cut is resumed, and yields only what was missed", async () => {
  const { agent, methods } = await agentOf({
    SendStreamingMessage: [begun],
    SubscribeToTask: [
      http(502),
      reset,
      cut(snapshot("WORKING", "one two ")),
      [snapshot("WORKING", ["one ", "two ", "three "]), chunk("four"), status("COMPLETED")],
    ],
    GetTask: [http(503), reset],
  });
  const stream = agent.stream("go");
  const events = await all(stream);
  expect(events.slice(1, -1).map(({ artifactUpdate }) => artifactUpdate.artifact.parts)).toEqual(
    ["one ", "two ", "three ", "four"].map((text) => [{ text }]),
  );
  expect(textOfTask(foldAll(events))).toBe("one two three four");
  expect((await stream.result).text).toBe("one two three four");
  expect(methods().filter((method) => method.startsWith("Send"))).toHaveLength(1);
});

test("a stream that ends cleanly while the task works is not taken for finished", async () => {
  const { agent } = await agentOf({
    SendStreamingMessage: [[snapshot("WORKING"), chunk("one ")]],
    SubscribeToTask: [[snapshot("WORKING", "one "), chunk("two"), status("COMPLETED")]],
  });
  expect((await agent.send("go")).text).toBe("one two");
});

test.each([
  ["unsupported", error(-32004)],
  ["invalid params", error(-32602)],
  ["not found", error(-32001)],
  ["an empty stream", []],
  ["events without a snapshot", open(chunk("three"))],
])("when a subscription gets %s, the task is read", async (_, answer) => {
  const { agent } = await agentOf({
    SendStreamingMessage: [begun],
    SubscribeToTask: [answer],
    GetTask: [task("WORKING", "one two "), task("COMPLETED", "one two three")],
  });
  expect(await all(agent.stream("go").text())).toEqual(["one ", "two ", "three"]);
});

test("a silent stream is given up, and the task followed anew", async () => {
  const script = {
    SendStreamingMessage: [open(snapshot("WORKING"))],
    SubscribeToTask: [open()],
    GetTask: [task("COMPLETED", "done")],
  };
  const { card } = await startMock(script);
  expect((await (await connect(card, { timeout: 500 })).send("go")).text).toBe("done");
});

test("an agent that stays away is given up, with the task attached", async () => {
  const { agent } = await agentOf(
    { SendStreamingMessage: [begun], SubscribeToTask: [reset], GetTask: [reset] },
    {},
    { reconnectFor: 200 },
  );
  expect(await failureOf(agent.send("go"))).toMatchObject({ code: "CONNECTION_FAILED", task: { id: "t" } });
});

test("without streaming the task is polled, and each chunk comes once", async () => {
  const { agent, calls } = await agentOf(
    {
      SendMessage: [snapshot("SUBMITTED")],
      GetTask: [task("WORKING", "a"), task("WORKING", "a"), task("COMPLETED", "ab")],
    },
    NO_STREAMS,
  );
  expect(await all(agent.stream("go", { pollInterval: 5 }).text())).toEqual(["a", "b"]);
  expect(calls[0].params.configuration).toEqual({ returnImmediately: true });
});

test("a card that promises streaming in vain is polled too", async () => {
  const { agent } = await agentOf({ SendMessage: [snapshot("COMPLETED", "done")] });
  expect((await agent.send("go")).text).toBe("done");
  expect((await failureOf(agent.send("go", { wait: "stream" }))).code).toBe("METHOD_NOT_FOUND");
});

test("wait: false gives the task as it first stands, and resume waits", async () => {
  const { agent } = await agentOf(
    { SendMessage: [snapshot("SUBMITTED")], GetTask: [task("WORKING"), task("COMPLETED", "done")] },
    NO_STREAMS,
  );
  const started = await agent.send("go", { wait: false });
  expect(started).toMatchObject({ state: "TASK_STATE_SUBMITTED", taskId: "t" });
  expect((await started.resume()).text).toBe("done");
});

test("a pause hands control back though the stream stays open, and resume waits past it", async () => {
  const paused = task("AUTH_REQUIRED");
  const { agent } = await agentOf({
    SendStreamingMessage: [open(snapshot("WORKING"), status("AUTH_REQUIRED"))],
    GetTask: [paused],
    SubscribeToTask: [[{ task: paused }, chunk("booked"), status("COMPLETED")]],
  });
  const result = await agent.send("go");
  expect(result.question).toBe("The agent needs authorization");
  expect((await result.resume()).text).toBe("booked");
});

test("a conversation sends the task's id only while it is paused", async () => {
  const { agent, calls } = await agentOf({
    SendStreamingMessage: [
      [snapshot("WORKING"), chunk("Found. "), status("INPUT_REQUIRED", "When?")],
      error(-32602),
      // The old pause, and not even quite as it was.
      [snapshot("INPUT_REQUIRED", "Found. "), chunk("Booked."), status("COMPLETED")],
      [direct("Bye")],
    ],
  });
  const conversation = agent.conversation();
  expect(await all(conversation.stream("book").text())).toEqual(["Found. ", "\nWhen?"]);
  await failureOf(conversation.send("never"));
  expect(await all(conversation.stream("May", { contextId: undefined, taskId: undefined }).text())).toEqual([
    "Booked.",
  ]);
  expect(await all(conversation.stream("thanks").text())).toEqual(["Bye"]);
  expect(calls.map(({ params: { message } }) => [message.contextId, message.taskId])).toEqual([
    [undefined, undefined],
    ["c", "t"],
    ["c", "t"],
    ["c", undefined],
  ]);
  expect(conversation.contextId).toBe("c");
});

test("polling waits past the old pause, even once its question has moved to the history", async () => {
  const asking = task("INPUT_REQUIRED", undefined, "When?");
  const { agent } = await agentOf(
    {
      SendMessage: [{ task: asking }],
      GetTask: [asking, task("INPUT_REQUIRED"), task("INPUT_REQUIRED", undefined, "Where?")],
    },
    NO_STREAMS,
  );
  expect((await agent.task("t").answer("May")).question).toBe("Where?");
});

test("a pause is not believed while the agent cannot be asked", async () => {
  const { agent } = await agentOf({
    SendStreamingMessage: [
      [snapshot("INPUT_REQUIRED", undefined, "When?")],
      cut(snapshot("INPUT_REQUIRED", undefined, "Old?")),
    ],
    GetTask: [http(502), task("COMPLETED", "Booked")],
  });
  expect((await (await agent.send("go")).answer("May")).text).toBe("Booked");
});

test("one signal stops many calls, through one listener", async () => {
  const { agent } = await agentOf({ SendStreamingMessage: [open(snapshot("WORKING"))] });
  const controller = new AbortController();
  const { signal } = controller;
  const listeners = [];
  const onTask = () =>
    listeners.push(getEventListeners(signal, "abort").length) === 20 && controller.abort("enough");
  const failures = Array.from({ length: 20 }, () => failureOf(agent.send("go", { signal, onTask })));
  expect(await Promise.all(failures)).toEqual(Array(20).fill("enough"));
  expect(listeners).toEqual(Array(20).fill(1));
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("an answer whose stream is one snapshot of a new pause gives that pause", async () => {
  const next = task("INPUT_REQUIRED", undefined, "Where?");
  const { agent } = await agentOf({
    SendStreamingMessage: [[snapshot("INPUT_REQUIRED", undefined, "When?")], [{ task: next }]],
    GetTask: [next],
  });
  expect((await (await agent.send("go")).answer("May")).question).toBe("Where?");
});

test("an artifact that was never opened is created, and one that is sent again is replaced", async () => {
  const { agent } = await agentOf({
    SendStreamingMessage: [[snapshot("WORKING"), chunk("draft"), chunk("final", false), status("COMPLETED")]],
  });
  const stream = agent.stream("go");
  expect((await all(stream))[2].artifactUpdate.append).toBeUndefined();
  expect((await stream.result).text).toBe("final");
  await expect(all(agent.stream("go").text())).rejects.toThrow(/replaced text of the artifact "a"/);
});

test("a replacement that says the same again yields nothing twice, and one that stays short throws", async () => {
  const rerun = [snapshot("WORKING"), chunk("one two"), chunk("one", false)];
  const { agent } = await agentOf({
    SendStreamingMessage: [
      [...rerun, chunk(" two three"), status("COMPLETED")],
      [...rerun, status("COMPLETED")],
    ],
  });
  expect(await all(agent.stream("go").text())).toEqual(["one two", " three"]);
  await expect(all(agent.stream("go").text())).rejects.toThrow(/replaced/);
});

test("wherever a stream is cut, and however much is missed, the text is whole", async () => {
  const script = { SendStreamingMessage: [], SubscribeToTask: [] };
  const { agent } = await agentOf(script);
  const chunks = fc.array(fc.constantFrom("a", "aa", "é", "🚀", " "), { minLength: 1, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(chunks, fc.nat(8), fc.nat(8), fc.boolean(), async (texts, seen, missed, joins) => {
      const stored = texts.slice(0, seen + missed);
      script.SendStreamingMessage = [
        cut(snapshot("WORKING"), ...texts.slice(0, seen).map((text) => chunk(text))),
      ];
      script.SubscribeToTask = [
        [
          snapshot("WORKING", joins ? stored.join("") : stored),
          ...texts.slice(seen + missed).map((text) => chunk(text)),
          status("COMPLETED"),
        ],
      ];
      expect((await all(agent.stream("go").text())).join("")).toBe(texts.join(""));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a last snapshot without artifacts loses none, and a last message is the answer", async () => {
  const { agent } = await agentOf({
    SendStreamingMessage: [
      [snapshot("WORKING"), chunk("kept"), snapshot("COMPLETED")],
      [snapshot("WORKING"), direct("said")],
    ],
    GetTask: [task("WORKING")],
  });
  expect((await agent.send("go")).text).toBe("kept");
  expect((await agent.send("go")).text).toBe("said");
});

test.each([
  [
    "another task's event",
    { SendStreamingMessage: [[snapshot("WORKING"), { task: { ...task("COMPLETED"), id: "other" } }]] },
    /"other" in place of "t"/,
  ],
  ["a task without an id", { SendMessage: [{ task: { ...task("WORKING"), id: "" } }] }, /without an id/],
  [
    "a state that stays unknown",
    { SendMessage: [snapshot("UNSPECIFIED")], GetTask: [task("UNSPECIFIED")] },
    /stays unknown/,
  ],
])("%s is an error", async (_, script, message) => {
  const { agent } = await agentOf(script);
  await expect(agent.send("go", { pollInterval: 1 })).rejects.toThrow(message);
});

test("a time-out and an abort end the wait and close the stream", async () => {
  const closed = [];
  const holds = (response) => {
    closed.push(once(response, "close"));
    frames(response, [snapshot("WORKING")]);
  };
  const { agent } = await agentOf({ SendStreamingMessage: [holds] });
  expect(await failureOf(agent.send("go", { timeout: "1s" }))).toMatchObject({
    code: "TIMEOUT",
    task: { id: "t" },
    message: expect.stringContaining('agent.task("t")'),
  });
  const controller = new AbortController();
  const reason = new Error("enough");
  expect(
    await failureOf(agent.send("go", { signal: controller.signal, onTask: () => controller.abort(reason) })),
  ).toBe(reason);
  expect(await failureOf(agent.stream("go", { signal: controller.signal }).result)).toBe(reason);
  expect(await Promise.all(closed)).toHaveLength(2);
});

test("leaving a stream closes it, and its result can still be had", async () => {
  const closed = gate();
  const { agent } = await agentOf({
    SendStreamingMessage: [
      (response) => frames(response.on("close", closed.open), [snapshot("WORKING"), chunk("one ")]),
    ],
    GetTask: [task("COMPLETED", "one two")],
  });
  const stream = agent.stream("go");
  for await (const _ of stream) break;
  await closed.opened;
  expect((await stream.result).text).toBe("one two");
  expect(() => stream[Symbol.asyncIterator]()).toThrow(/read once/);
});

test.each([3, 3000])("a reader who comes after the result misses nothing of %i chunks", async (count) => {
  const { agent } = await agentOf({
    SendStreamingMessage: [[snapshot("WORKING"), ...Array(count).fill(chunk("x")), status("COMPLETED")]],
  });
  const onTask = vi.fn();
  const stream = agent.stream("go", { onTask });
  await stream.result;
  expect((await all(stream.text())).join("")).toBe("x".repeat(count));
  expect(onTask.mock.calls).toMatchObject([[{ id: "t", status: { state: "TASK_STATE_WORKING" } }]]);
});

test("the events before an error are yielded, and then the error is thrown", async () => {
  const fails = (response) => {
    frames(response, [snapshot("WORKING"), chunk("one")]);
    response.end('data: {"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"Broke"}}\n\n');
  };
  const { agent } = await agentOf({ SendStreamingMessage: [fails] });
  const texts = agent.stream("go").text()[Symbol.asyncIterator]();
  expect((await texts.next()).value).toBe("one");
  expect(await failureOf(texts.next())).toMatchObject({
    code: "INTERNAL_ERROR",
    message: "Broke",
    task: { id: "t" },
  });
});
