import { once } from "node:events";
import { stepCountIs, streamText } from "ai";
import { describe, expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { agentTools, toModelMessages } from "../../src/integrations/ai-sdk/index.ts";
import { memoryStore } from "../../src/server/index.ts";
import { gate, startServer } from "../servers.ts";
import { PNG, startConcierge } from "./concierge.ts";
import { finish, mockModel, text, toolCall } from "./models.ts";

const quiet = { onError() {}, maxRetries: 0 };

async function serveModel(model, options = {}) {
  const run = async (task) =>
    streamText({
      model,
      messages: await toModelMessages(task),
      abortSignal: task.signal,
      ...quiet,
      ...options,
    });
  const { url, log } = await startServer({ run });
  return { agent: await connect(url), log };
}

describe("a streamText result", () => {
  test("is streamed as it is written, with its files and without its reasoning", async () => {
    const heard = gate();
    const { agent } = await serveModel(
      mockModel(async function* () {
        yield* [
          { type: "reasoning-start", id: "r" },
          { type: "reasoning-delta", id: "r", delta: "Hmm" },
        ];
        yield* text("Hello");
        await heard.opened;
        yield* [...text(" there"), { type: "file", data: PNG, mediaType: "image/png" }, finish()];
      }),
    );
    const stream = agent.stream("hi");
    for await (const piece of stream.text()) heard.open(piece);
    expect(await heard.opened).toBe("Hello");
    expect((await stream.result).parts).toEqual([
      { text: "Hello there" },
      { raw: PNG, mediaType: "image/png" },
    ]);
  });

  test("can be a named artifact, and the task can then pause", async () => {
    const model = mockModel([...text("A draft"), finish()]);
    const { send } = await startServer({
      async run(task) {
        await task.artifact({ name: "draft" }, streamText({ model, prompt: task.text }));
        return task.ask("Good?");
      },
    });
    expect(await send("write")).toMatchObject({
      status: { state: "TASK_STATE_INPUT_REQUIRED" },
      artifacts: [{ name: "draft", parts: [{ text: "A draft" }] }],
    });
  });

  async function* breaks() {
    yield* text("Half");
    throw new Error("socket closed");
  }

  test.each([
    [
      "an error event",
      [...text("Half"), { type: "error", error: new Error("overloaded") }, finish()],
      "overloaded",
    ],
    ["a broken stream", breaks, "socket closed"],
    ["a stream that just ends", text("Half"), "ended early"],
    ["the token limit", [...text("Half"), finish("length")], "maxOutputTokens"],
    ["a content filter", [...text("Half"), finish("content-filter")], "content filter"],
    ["the step limit", [...text("Half"), ...toolCall("look", {})], "stopWhen"],
  ])("fails the task on %s, and only the log says why", async (_name, step, why) => {
    const { agent, log } = await serveModel(mockModel(step));
    await expect(agent.send("hi")).rejects.toThrow(
      /^The task failed: The agent failed while working on this task. Reference: \S+$/,
    );
    expect(log.find(({ level }) => level === "error").err.message).toContain(why);
  });

  const hangs = (aborted) =>
    async function* ({ abortSignal }) {
      yield* text("Half");
      if (!abortSignal.aborted) await once(abortSignal, "abort");
      aborted.open(abortSignal.reason);
      throw abortSignal.reason;
    };

  test("fails the task when the model is aborted", async () => {
    const stop = new AbortController();
    const { agent } = await serveModel(mockModel(hangs(gate())), { abortSignal: stop.signal });
    const sent = agent.send("hi", { onEvent: ({ artifactUpdate }) => artifactUpdate && stop.abort() });
    await expect(sent).rejects.toMatchObject({ code: "TASK_FAILED" });
  });

  test("stops the model when the task is cancelled", async () => {
    const aborted = gate();
    const { agent } = await serveModel(mockModel(hangs(aborted)));
    const stream = agent.stream("hi", { onEvent: ({ artifactUpdate }) => artifactUpdate && stream.cancel() });
    await expect(stream.result).rejects.toMatchObject({ code: "TASK_CANCELED" });
    expect(await aborted.opened).toMatchObject({ code: "canceled" });
  });
});

test("a conversation becomes the model's messages, with its files and without a failed answer", async () => {
  const url = "https://files.example/map.png";
  const model = mockModel([...text("A ", "cat"), finish()], text("Half"), [...text("Yes"), finish()]);
  const { agent } = await serveModel(model);
  const { contextId } = await agent.send(["What is it?", { raw: PNG, filename: "cat.png" }, { url }]);
  await expect(agent.send(["", { data: { a: 1 } }], { contextId })).rejects.toThrow("failed");
  await agent.send(["And this?", { url }], { contextId });
  const said = (text) => ({ type: "text", text });
  expect(model.doStreamCalls[2].prompt).toEqual([
    {
      role: "user",
      content: [
        said("What is it?"),
        { type: "file", data: PNG, mediaType: "image/png", filename: "cat.png" },
        said(`A file: ${url}`),
      ],
    },
    { role: "assistant", content: [said("A cat")] },
    { role: "user", content: [said('{"a":1}')] },
    {
      role: "user",
      content: [said("And this?"), { type: "file", data: new URL(url), mediaType: "image/png" }],
    },
  ]);
});

test("what each turn wrote comes before its question, in this task and in later ones", async () => {
  const seen = [];
  const { send } = await startServer({
    async run(task) {
      await task.artifact({}, `On ${task.text}`);
      const messages = await toModelMessages(task);
      seen.push(messages.map(({ role, content }) => `${role}: ${content.map(({ text }) => text)}`));
      return task.history.length < 5 ? task.ask("And?") : task.fail("Broken");
    },
  });
  const { id: taskId, contextId } = await send("a");
  await send("b", { taskId });
  await send("c", { taskId });
  await send("d", { contextId });
  const first = ["user: a", "assistant: On a,And?", "user: b", "assistant: On b,And?", "user: c"];
  expect(seen.slice(2)).toEqual([first, [...first, "user: d"]]);
});

test("a file that the model refuses fails only its own task", async () => {
  const { url } = await startServer({
    async run(task) {
      const parts = (await toModelMessages(task)).flatMap(({ content }) => content);
      return parts.some(({ type }) => type === "file") ? task.fail("No zips") : parts[0].text;
    },
  });
  const agent = await connect(url);
  await expect(agent.send({ raw: PNG, filename: "a.zip" }, { contextId: "c" })).rejects.toThrow("No zips");
  expect((await agent.send("Hello", { contextId: "c" })).text).toBe(
    "a.zip (application/zip) is no longer attached",
  );
});

test("a rerun is not shown what the try that was cut short had written", async () => {
  const [store, cut] = [memoryStore(), gate()];
  let tries = 0;
  async function run(task) {
    if (task.history.length === 1) return task.artifact({}, "Draft").then(() => task.ask("More?"));
    if (tries++ > 0) return task.complete((await toModelMessages(task))[1].content.map(({ text }) => text));
    await task.step("half", () => task.artifact({ artifactId: "mine" }, "Half"));
    return new Promise(() => cut.open());
  }
  const start = () => startServer({ resumable: true, run }, { store });
  const first = await start();
  const { id } = await first.send("Write");
  await first.submit("yes", { taskId: id });
  await cut.opened;
  await first.server.close({ grace: 0 });
  const { message } = await (await connect((await start()).url)).task(id).result();
  expect(message.parts).toEqual([{ text: "Draft" }, { text: "More?" }]);
});

describe("a remote agent as tools", () => {
  const lastOutput = ({ prompt }) => prompt.at(-1).content[0].output;

  async function runWith(steps, abortSignal?) {
    const remote = await startConcierge();
    const model = mockModel(...steps, [...text("Done"), finish()]);
    const tools = await agentTools({ desk: remote.url });
    const result = streamText({
      model,
      tools,
      prompt: "go",
      stopWhen: stepCountIs(5),
      abortSignal,
      ...quiet,
    });
    return { remote, model, result };
  }

  test("progress is preliminary, and the model answers a pause", async () => {
    const answer = (call) =>
      toolCall("desk", { message: "May", taskId: /taskId "(.+?)"/.exec(lastOutput(call).value)[1] });
    const { model, result } = await runWith([toolCall("desk", { message: "ask" }), answer]);
    const progress = [];
    for await (const { output } of result.fullStream)
      if (output?.state === "TASK_STATE_WORKING") progress.push(output.parts[0].text);
    expect(progress).toEqual(["Searching", "Found"]);
    expect(lastOutput(model.doStreamCalls[1]).value).toMatch(/^Which dates\?\n/);
    expect(lastOutput(model.doStreamCalls[2]).value).toMatch(/^You said: May\n/);
  });

  test("the model gets a skill's data, files, and a failure as an error", async () => {
    const { model, result } = await runWith([
      toolCall("desk_book", { hotel: "Ritz", nights: 2 }),
      toolCall("desk", { message: "files" }),
      toolCall("desk", { message: "fail" }),
    ]);
    await result.consumeStream();
    const [booked, files, failed] = model.doStreamCalls.slice(1).map(lastOutput);
    expect(booked.value).toContain('{"hotel":"Ritz","nights":2}');
    expect(files.value.slice(0, 3)).toEqual([
      { type: "image-data", data: PNG, mediaType: "image/png" },
      { type: "file-data", data: PNG, mediaType: "application/pdf", filename: "a bill.pdf" },
      { type: "text", text: "A file: https://files.example/map.png" },
    ]);
    expect(failed).toEqual({ type: "error-text", value: "The task failed: No rooms" });
  });

  test("an abort cancels the remote task", async () => {
    const stop = new AbortController();
    const { remote, result } = await runWith([toolCall("desk", { message: "wait" })], stop.signal);
    void result.consumeStream();
    await remote.working;
    stop.abort();
    expect(await remote.stopped).toBe("canceled");
  });
});
