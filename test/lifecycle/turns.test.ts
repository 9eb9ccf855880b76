import { describe, expect, test } from "vitest";
import { z } from "zod";
import { A2AError } from "../../src/index.ts";
import { foldAll, freshStore, gate, message, STORES, startServer, textOfTask } from "../servers.ts";

const states = (events) =>
  events.flatMap((event) => (event.task ?? event.statusUpdate)?.status.state.slice(11) ?? []);
const statusText = (task) => task.status.message.parts[0].text;

describe.each(STORES)("on %s", (kind) => {
  const start = (agent, options) => startServer(agent, { store: freshStore(kind), ...options });

  test.each([
    ["a string", () => "hi", [{ text: "hi" }]],
    ["a part", () => ({ data: { a: 1 } }), [{ data: { a: 1 } }]],
    [
      "a list with bytes",
      () => ["a", { bytes: new Uint8Array([251, 255, 0]) }],
      [{ text: "a" }, { raw: "+/8A" }],
    ],
    [
      "a generator",
      async function* () {
        yield "a";
        yield "b";
        yield { data: 1 };
      },
      [{ text: "ab" }, { data: 1 }],
    ],
    ["a returned task.artifact", (task) => task.artifact({}, "hi"), [{ text: "hi" }]],
    ["a list of those", (task) => Promise.all([task.artifact({ artifactId: "a" }, "hi")]), [{ text: "hi" }]],
    ["a web stream", () => ReadableStream.from(["a", "b"]), [{ text: "ab" }]],
  ])("%s becomes the artifact, in the answer, the stream and the store alike", async (_, run, parts) => {
    const agent = await start({ run });
    const task = await agent.send("go");
    expect(task).toMatchObject({ status: { state: "TASK_STATE_COMPLETED" }, artifacts: [{ parts }] });
    expect(await agent.get(task.id)).toEqual(task);
    const events = await (await agent.stream("go")).rest();
    expect(states(events)).toEqual(["SUBMITTED", "WORKING", "COMPLETED"]);
    expect(events.at(-2).artifactUpdate.lastChunk).toBe(true);
    expect(foldAll(events)).toEqual(await agent.get(events[0].task.id));
    expect(foldAll(events).artifacts[0].parts).toEqual(parts);
  });

  test.each([
    ["complete", "COMPLETED"],
    ["ask", "INPUT_REQUIRED"],
    ["requireAuth", "AUTH_REQUIRED"],
    ["reject", "REJECTED"],
    ["fail", "FAILED"],
  ])("task.%s leads to %s with its message", async (outcome, state) => {
    const agent = await start({ run: (task) => task[outcome]("because") });
    const task = await agent.send("go");
    expect([task.status.state, statusText(task)]).toEqual([`TASK_STATE_${state}`, "because"]);
    expect(task.history.map(({ role }) => role)).toEqual(["ROLE_USER", "ROLE_AGENT"]);
  });

  test("a generator streams, asks, and the next turn has the memory and the history", async () => {
    const agent = await start({
      memory: { turns: 0 },
      async *run(task) {
        yield `turn ${++task.memory.turns} of ${task.history.length};`;
        if (task.text !== "end") return task.ask("More?");
      },
    });
    const first = await agent.send("one");
    const subscription = await agent.subscribe(first.id);
    const second = await (await agent.stream("two", { taskId: first.id })).rest();
    expect(states(second)).toEqual(["SUBMITTED", "WORKING", "INPUT_REQUIRED"]);
    const last = await agent.send("end", { taskId: first.id });
    expect(textOfTask(last)).toBe("turn 1 of 1;turn 2 of 3;turn 3 of 5;");
    expect(foldAll(await subscription.rest())).toEqual(last);
    await expect(agent.send("more", { taskId: first.id })).rejects.toMatchObject({ code: -32004 });
  });

  test("what a handler throws is in the log, and the caller gets only a reference to it", async () => {
    const agent = await start({
      run() {
        throw new Error("password=hunter2");
      },
    });
    const task = await agent.send("go");
    expect(task.status.state).toBe("TASK_STATE_FAILED");
    expect(JSON.stringify(task)).not.toContain("hunter2");
    const entry = agent.log.find(({ level }) => level === "error");
    expect(entry.err.message).toBe("password=hunter2");
    expect(statusText(task)).toContain(entry.reference);
  });

  test.each([
    ["an outcome that is not returned", (task) => void task.ask("Which?"), /return task\.ask/],
    ["a promise as content", (task) => task.artifact({}, Promise.resolve("a")), /the Promise is not content/],
    ["data that JSON would empty", () => ({ data: { page: new Response("a") } }), /Response at "page"/],
    [
      "a wrong step option",
      (task) => task.step("s", () => 1, { once: true }),
      /once must be "turn" or "task"/,
    ],
    ["invalid content that is not awaited", (task) => void task.artifact({}, { txt: "a" }), /no field "txt"/],
    [
      "a failing stream that is not awaited",
      (task) =>
        void task.artifact(
          {},
          (async function* () {
            yield "a";
            throw new Error("broke");
          })(),
        ),
      /broke/,
    ],
    [
      "memory that JSON cannot hold",
      (task) => {
        task.memory.seen = new Set([1]);
        return task.ask("?");
      },
      /Set/,
    ],
    ["a loop of skills", (task) => task.runSkill("again"), /16 times/],
  ])("%s fails the turn, and the log says why", async (_, run, reason) => {
    const agent = await start({ run, skills: { again: { description: "Again" } } });
    expect((await agent.send("go")).status.state).toBe("TASK_STATE_FAILED");
    expect(agent.log.find(({ level }) => level === "error").err.message).toMatch(reason);
  });

  test("a stream that is not awaited is finished, and one whose failure is caught fails nothing", async () => {
    const agent = await start({
      async run(task) {
        void task.artifact(
          {},
          (async function* () {
            await new Promise(setImmediate);
            yield "late";
          })(),
        );
        try {
          await task.artifact({}, ReadableStream.from([Symbol()]));
        } catch {}
      },
    });
    const task = await agent.send("go");
    expect([task.status.state, textOfTask(task)]).toEqual(["TASK_STATE_COMPLETED", "late"]);
  });

  test("a handler cannot change the store through what it was given or has handed over", async () => {
    const agent = await start({
      async run(task) {
        const data = { n: 1 };
        await task.artifact({}, { data });
        data.n = 2;
        task.message.parts[0].text = "changed";
        task.history.length = 0;
      },
    });
    expect(await agent.send("go")).toMatchObject({
      artifacts: [{ parts: [{ data: { n: 1 } }] }],
      history: [{ parts: [{ text: "go" }] }],
    });
  });

  test("progress shows in the status and the stream, and stays out of the history", async () => {
    const done = gate();
    const agent = await start({
      async run({ progress }) {
        await progress("Searching");
        await done.opened;
      },
    });
    const stream = await agent.stream("go");
    while (!(await stream.next()).statusUpdate?.status.message);
    const { id } = stream.events[0].task;
    expect(statusText(await agent.get(id))).toBe("Searching");
    done.open();
    await stream.rest();
    expect((await agent.get(id)).history).toHaveLength(1);
  });

  test("reply answers without a task, and undefined passes the message on", async () => {
    const agent = await start({
      reply: ({ text }) => (text === "ping" ? "pong" : undefined),
      run: () => "ran",
    });
    const { message: answer } = await agent.call("SendMessage", { message: message("ping") });
    expect(answer).toMatchObject({ role: "ROLE_AGENT", parts: [{ text: "pong" }] });
    expect((await agent.call("ListTasks", { contextId: answer.contextId })).totalSize).toBe(0);
    expect(await (await agent.stream("ping")).rest()).toMatchObject([
      { message: { parts: [{ text: "pong" }] } },
    ]);
    expect(textOfTask(await agent.send("other"))).toBe("ran");
  });

  test("reply may throw a protocol error, and any other stays in the log", async () => {
    const agent = await start({
      reply({ text }) {
        throw text === "own"
          ? new A2AError("INVALID_PARAMS", "No")
          : text === "peer"
            ? new A2AError("INVALID_PARAMS", "hunter2", { url: "http://peer" })
            : new Error("hunter2");
      },
    });
    await expect(agent.send("own")).rejects.toMatchObject({ code: -32602, message: "No" });
    for (const text of ["peer", "plain"]) {
      await expect(agent.send(text)).rejects.toMatchObject({
        code: -32603,
        message: expect.not.stringContaining("hunter2"),
      });
    }
  });

  test("a skill's input is checked on entry and kept for later turns", async () => {
    const book = {
      description: "Books",
      input: z.object({ hotel: z.string(), on: z.coerce.date().default(new Date(0)) }),
      run: (task) =>
        task.text === "yes" ? `${task.input.hotel} ${task.input.on.getTime()}` : task.ask("Sure?"),
    };
    const agent = await start({
      skills: { book },
      run: (task) => task.runSkill("book", { hotel: task.text === "bad" ? 1 : task.text }),
    });
    const enter = (data) => agent.send(message("", { parts: [{ data }], metadata: { skillId: "book" } }));
    await expect(enter({ hotel: 7 })).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining("message.parts[0].data.hotel"),
    });
    await expect(agent.send("go", { metadata: { skillId: "fly" } })).rejects.toMatchObject({ code: -32602 });
    for (const { id } of [await enter({ hotel: "Lux" }), await agent.send("Lux")]) {
      expect(textOfTask(await agent.send("yes", { taskId: id }))).toBe("Lux 0");
    }
    const rejected = await agent.send("bad");
    expect([rejected.status.state, statusText(rejected)]).toEqual([
      "TASK_STATE_REJECTED",
      expect.stringContaining("input.hotel"),
    ]);
  });

  test("conversation gives the earlier tasks of the context, oldest first", async () => {
    const agent = await start({
      run: async (task) =>
        `${(await task.conversation({ limit: 2 })).map(({ history }) => history[0].parts[0].text)}`,
    });
    const { contextId } = await agent.send("a");
    await agent.send("elsewhere");
    await agent.send("b", { contextId });
    expect(textOfTask(await agent.send("c", { contextId }))).toBe("a,b");
    expect(textOfTask(await agent.send("d", { contextId }))).toBe("b,c");
  });

  test("a turn past its time-out fails, and its signal says why", async () => {
    const aborted = gate();
    const run = ({ signal }) =>
      new Promise(() => signal.addEventListener("abort", () => aborted.open(signal.reason.code)));
    const agent = await start({ run }, { turnTimeout: 30 });
    const task = await agent.send("go");
    expect([task.status.state, statusText(task)]).toEqual([
      "TASK_STATE_FAILED",
      expect.stringContaining("time-out"),
    ]);
    expect(await aborted.opened).toBe("timeout");
  });

  test("a cancel is stored before the signal aborts, and a handler that goes on changes nothing", async () => {
    const seen = gate();
    const agent = await start({
      async run(task) {
        await new Promise((resolve) => task.signal.addEventListener("abort", resolve));
        const refused = await task.artifact({}, "late").catch((error) => error.code);
        seen.open([(await agent.get(task.id)).status.state, task.signal.reason.code, refused]);
        return "done anyway";
      },
    });
    const stream = await agent.stream("go");
    const { id } = (await stream.next()).task;
    const canceled = await agent.cancel(id);
    expect(await seen.opened).toEqual(["TASK_STATE_CANCELED", "canceled", "canceled"]);
    expect(foldAll(await stream.rest())).toEqual(canceled);
    expect(await agent.cancel(id)).toEqual(canceled);
    expect(canceled.artifacts).toBeUndefined();
  });

  test("a paused task can be canceled, and a completed one cannot", async () => {
    const agent = await start({ run: (task) => (task.text === "ask" ? task.ask("?") : "done") });
    const { id } = await agent.send("ask");
    const subscription = await agent.subscribe(id);
    const canceled = await agent.cancel(id);
    expect(canceled.status.state).toBe("TASK_STATE_CANCELED");
    expect(foldAll(await subscription.rest())).toEqual(canceled);
    await expect(agent.cancel((await agent.send("go")).id)).rejects.toMatchObject({ code: -32002 });
  });

  test("of answers that arrive together, one runs", async () => {
    const done = gate();
    const agent = await start({
      run: (task) => (task.text === "go" ? task.ask("?") : done.opened.then(() => task.text)),
    });
    const { id: taskId } = await agent.send("go");
    const results = await Promise.allSettled(["a", "b", "c"].map((text) => agent.submit(text, { taskId })));
    expect(results.map(({ reason }) => reason?.code).sort()).toEqual([-32004, -32004, undefined]);
    const subscription = await agent.subscribe(taskId);
    done.open();
    const task = foldAll(await subscription.rest());
    expect(textOfTask(task)).toBe("abc"[results.findIndex(({ value }) => value)]);
    expect(task.history).toHaveLength(3);
  });

  test("a repeated message joins its turn and runs once, as a first message and as an answer", async () => {
    let runs = 0;
    const agent = await start({
      async run(task) {
        runs++;
        await new Promise((resolve) => setTimeout(resolve, 20));
        return task.text === "go" ? task.ask("?") : "done";
      },
    });
    const first = message("go", { metadata: { a: 1, b: 2 } });
    const [one, two] = await Promise.all([
      agent.send(first),
      agent.send({ ...first, metadata: { b: 2, a: 1 } }),
    ]);
    expect(two).toEqual(one);
    const answer = message("yes", { taskId: one.id });
    const [sent, streamed] = await Promise.all([
      agent.send(answer),
      agent.stream(answer).then(({ rest }) => rest()),
    ]);
    expect(foldAll(streamed)).toEqual(sent);
    expect(await agent.send(answer)).toEqual(sent);
    expect(runs).toBe(2);
  });

  test("other content, an anonymous id that is no UUID, and repeats: false each make a new task", async () => {
    const agent = await start({ run: () => {} });
    const off = await start({ run: () => {} }, { repeats: false });
    const sent = message("go");
    const differ = async (to, a, b) => expect((await to.send(a)).id).not.toBe((await to.send(b)).id);
    await differ(agent, sent, { ...sent, parts: [{ text: "other" }] });
    await differ(agent, { ...sent, messageId: "1" }, { ...sent, messageId: "1" });
    await differ(off, sent, sent);
  });

  test("turns past the cap wait in SUBMITTED, and past the queue are refused", async () => {
    const done = gate();
    const agent = await start({ run: () => done.opened }, { limits: { runningTurns: 1, queuedTurns: 2 } });
    await agent.submit("runs");
    const [waiting, dropped] = [await agent.submit("waits"), await agent.submit("is canceled")];
    const refused = await agent.post("SendMessage", { message: message("no room") });
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
    await agent.cancel(dropped.id);
    const subscription = await agent.subscribe(waiting.id);
    done.open();
    expect(states(await subscription.rest())).toEqual(["SUBMITTED", "WORKING", "COMPLETED"]);
  });

  test("an out-of-band pause leaves the stream open until the application resumes the task", async () => {
    let allowed = false;
    const agent = await start({
      run: (task) => (allowed ? task.text : task.requireAuth("Sign in", { outOfBand: true })),
    });
    const stream = await agent.stream("go");
    while ((await stream.next()).statusUpdate?.status.state !== "TASK_STATE_AUTH_REQUIRED");
    const { id } = stream.events[0].task;
    allowed = true;
    await agent.server.resume(id);
    const task = foldAll(await stream.rest());
    expect(task).toEqual(await agent.get(id));
    expect(textOfTask(task)).toBe("go");
    await expect(agent.server.resume(id)).rejects.toMatchObject({ code: "UNSUPPORTED_OPERATION" });
  });

  test("an event or a task past its limit fails the turn, and the log names the limit", async () => {
    const run = async function* ({ text }) {
      for (let i = 0; i < 100; i++) yield "x".repeat(Number(text));
    };
    const agent = await start({ run }, { limits: { bytes: 2000, taskSize: 10_000 } });
    for (const [size, limit] of [
      [2000, "limits.bytes"],
      [500, "limits.taskSize"],
    ]) {
      expect((await agent.send(String(size))).status.state).toBe("TASK_STATE_FAILED");
      expect(agent.log.at(-1).err.message).toContain(limit);
    }
    expect(textOfTask(await agent.send("10"))).toHaveLength(1000);
  });

  test("retention deletes finished tasks, and keeps paused ones", async () => {
    const agent = await start(
      { run: (task) => (task.text === "ask" ? task.ask("?") : "done") },
      { retention: 50, leaseTimeout: 500 },
    );
    const [paused, finished] = [await agent.send("ask"), await agent.send("go")];
    await expect.poll(() => agent.get(finished.id).catch(({ code }) => code)).toBe(-32001);
    expect(await agent.get(paused.id)).toEqual(paused);
  });
});
