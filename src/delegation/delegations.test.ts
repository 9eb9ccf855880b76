import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import {
  eventually,
  foldAll,
  freshStore,
  gate,
  reaches,
  startServer,
  textOfTask,
} from "../../test/servers.ts";
import { connect } from "../client/index.ts";
import { apiKey, memoryStore } from "../server/index.ts";

const forever = () => new Promise(() => {});
const said = ({ status }) => status.message.parts[0].text;

/** A child that asks `question` and then books. `turns` holds what each of its turns was given. */
async function booker(question, options) {
  const turns = [];
  const run = (task) => {
    turns.push({ id: task.id, text: task.text, caller: task.caller?.id });
    return task.history.length === 1 ? task.ask(question) : `booked ${task.text}`;
  };
  return { turns, ...(await startServer({ run }, options)) };
}

/** A child that streams a word, waits for `finish`, and streams another. */
async function waiter(options) {
  const [started, finish, ids] = [gate(), gate(), []];
  async function* run(task) {
    ids.push(task.id);
    await task.progress("Looking");
    yield "one ";
    started.open();
    await finish.opened;
    yield "two";
  }
  return { started, finish, ids, ...(await startServer({ run }, options)) };
}

test("a child's result comes back, and the caller sees its work only if that is asked for", async () => {
  const child = await waiter();
  child.finish.open();
  const parent = await startServer({
    run: async (task) =>
      task.complete((await task.delegate("hotel", child.url, "go", { forward: task.text === "show" })).text),
  });
  const hidden = await parent.send("hide");
  expect([said(hidden), hidden.artifacts]).toEqual(["one two", undefined]);
  const events = await (await parent.stream("show")).rest();
  expect(JSON.stringify(events)).toContain("Looking");
  expect(textOfTask(foldAll(events))).toBe("one two");
});

test("questions go up one at a time, and each answer goes down to the child that asked", async () => {
  const [hotel, flight] = [await booker("Sure?"), await booker("Sure?")];
  const parent = await startServer({
    async run(task) {
      const both = await Promise.all([
        task.delegate("hotel", hotel.url, "a room"),
        task.delegate("flight", flight.url, "a seat"),
      ]);
      return both.findLast(({ question }) => question)?.passUp() ?? both.map(({ text }) => text).join(", ");
    },
  });
  const { id, status } = await parent.send("plan");
  expect(status.state).toBe("TASK_STATE_INPUT_REQUIRED");
  await parent.send("12A", { taskId: id });
  expect(textOfTask(await parent.send("suite", { taskId: id }))).toBe("booked suite, booked 12A");
  expect(hotel.turns.map(({ text }) => text)).toEqual(["a room", "suite"]);
  expect(new Set(flight.turns.map(({ id }) => id)).size).toBe(1);
});

test("an answer goes down when the parent's own question shows the child's, and not otherwise", async () => {
  const child = await booker("Which dates?");
  const parent = await startServer({
    async run(task) {
      const { question, text } = await task.delegate("hotel", child.url, "a room");
      if (task.history.length === 1) return task.ask("Shall I go on?");
      return question ? task.ask(`The hotel asks: ${question}`) : text;
    },
  });
  const { id } = await parent.send("plan");
  await parent.send("yes", { taskId: id });
  expect(textOfTask(await parent.send("in May", { taskId: id }))).toBe("booked in May");
});

test.each([
  ["holds the other's", ["Date?", "Date? Of the flight"], (asking) => (task) => task.ask(asking[1].question)],
  ["was not the only one passed up", ["A?", "B?"], (asking) => () => asking.map((one) => one.passUp())[1]],
])("an answer goes only to the child whose question %s", async (_, questions, asks) => {
  const children = await Promise.all(questions.map((question) => booker(question)));
  const parent = await startServer({
    async run(task) {
      const both = await Promise.all(children.map(({ url }, index) => task.delegate(`${index}`, url, "go")));
      return task.history.length === 1 ? asks(both)(task) : both.map(({ text }) => text).join();
    },
  });
  const { id } = await parent.send("plan");
  expect(textOfTask(await parent.send("May", { taskId: id }))).toBe(`${questions[0]},booked May`);
});

test("a question that two children ask is not passed on in words that may mean either", async () => {
  const { url } = await booker("Sure?");
  const parent = await startServer({
    async run(task) {
      await Promise.all([task.delegate("hotel", url, "go"), task.delegate("flight", url, "go")]);
      return task.ask("The flight: Sure?");
    },
  });
  expect(said(await parent.send("plan"))).toMatch(/"hotel" and "flight" ask the same/);
});

test.each([
  [{ forward: "artifact" }, /forward must be/],
  [{ expect: { maxSize: 1 } }, /maxSize/],
  [{ expect: { schema: { type: "object" } } }, /Standard Schema/],
])("the options %j are refused before anything is sent", async (options, reason) => {
  const child = await booker("Sure?");
  const run = (task) => task.delegate("hotel", child.url, "go", options).catch(({ message }) => message);
  expect(textOfTask(await (await startServer({ run })).send("go"))).toMatch(reason);
  expect(child.turns).toEqual([]);
});

test("a message that was refused can be sent again in a later turn", async () => {
  let isAllowed = false;
  const authorize = ({ operation }) => isAllowed && operation !== "ListTasks";
  const child = await startServer({ run: (task) => task.text }, { auth: "none", authorize });
  const parent = await startServer({
    run: (task) =>
      task.delegate("hotel", child.url, task.text).then(
        ({ text }) => text,
        () => task.ask("Again?"),
      ),
  });
  const { id } = await parent.send("go");
  isAllowed = true;
  expect(textOfTask(await parent.send("yes", { taskId: id }))).toBe("yes");
});

test("a child is cancelled at once, though another is slow to name its task", async () => {
  const [arrived, admit] = [gate(), gate()];
  const authorize = () => arrived.open() ?? admit.opened;
  const [quick, slow] = [await waiter(), await waiter({ auth: "none", authorize })];
  const parent = await startServer({
    run: (task) =>
      Promise.all([
        task.delegate("slow", slow.url, "go"),
        task.delegate("quick", quick.url, "go", { forward: true }),
      ]),
  });
  const { id } = await parent.submit("go");
  await arrived.opened;
  await eventually(async () => expect(textOfTask(await parent.get(id))).toBe("one "));
  await parent.cancel(id);
  await reaches(quick, quick.ids[0], "CANCELED");
  admit.open(true);
});

test("a parent can answer a child itself, and pass a need for authorization up", async () => {
  const steps = [(task) => task.ask("Who?"), (task) => task.requireAuth("Sign in"), (task) => task.text];
  const child = await startServer({ run: (task) => steps[(task.history.length - 1) / 2](task) });
  const parent = await startServer({
    async run(task) {
      let result = await task.delegate("pay", child.url, "pay");
      if (result.question === "Who?") result = await result.answer("me");
      return result.question ? result.passUp() : result.text;
    },
  });
  const paused = await parent.send("go");
  expect([paused.status.state, said(paused)]).toEqual(["TASK_STATE_AUTH_REQUIRED", "Sign in"]);
  expect(textOfTask(await parent.send("done", { taskId: paused.id }))).toBe("done");
});

test("a child that fails throws in every turn, and runs once", async () => {
  const run = vi.fn((task) => task.fail("No rooms"));
  const child = await startServer({ run });
  const parent = await startServer({
    run: (task) =>
      task.delegate("hotel", child.url, "go").catch((error) => task.ask(`${error.code} ${error.message}`)),
  });
  const first = await parent.send("go");
  expect(said(first)).toBe("TASK_FAILED The task failed: No rooms");
  expect(said(await parent.send("again", { taskId: first.id }))).toBe(said(first));
  expect(run).toHaveBeenCalledTimes(1);
});

test("a direct answer is held to the schema", async () => {
  const child = await startServer({ reply: ({ text }) => ({ data: JSON.parse(text) }) });
  const options = { expect: { schema: z.object({ total: z.number() }) } };
  const parent = await startServer({
    run: (task) =>
      task.delegate("sum", child.url, task.text, options).then(
        ({ data }) => `${data.total}`,
        ({ code }) => code,
      ),
  });
  expect(textOfTask(await parent.send('{"total":3}'))).toBe("3");
  expect(textOfTask(await parent.send('{"total":"3"}'))).toBe("INVALID_AGENT_RESPONSE");
});

test("cancelling a working parent cancels its child, even one whose id is not known yet", async () => {
  for (const isEarly of [false, true]) {
    const [arrived, admit] = [gate(), gate()];
    const authorize = async () => {
      arrived.open();
      await admit.opened;
      return true;
    };
    const child = await waiter({ auth: "none", authorize });
    const parent = await startServer({ run: (task) => task.delegate("hotel", child.url, "go") });
    const { id } = await parent.submit("go");
    if (!isEarly) admit.open();
    await (isEarly ? arrived : child.started).opened;
    await parent.cancel(id);
    admit.open();
    await child.started.opened;
    await reaches(child, child.ids[0], "CANCELED");
  }
});

test("a parent that ends cancels the child that it has left waiting", async () => {
  const child = await booker("Sure?");
  const parent = await startServer({
    run: async (task) => (await task.delegate("hotel", child.url, "go")).question,
  });
  await parent.send("go");
  await reaches(child, child.turns[0].id, "CANCELED");
});

test("the caller's credentials go no further, and a connection's own serve the cancel too", async () => {
  const auth = apiKey({ keys: { alice: "key-of-alice-0123456789", planner: "key-of-planner-0123456789" } });
  const child = await booker("Sure?", { auth });
  const remote = await connect(child.url, { credentials: { apiKey: "key-of-planner-0123456789" } });
  const run = async (task) =>
    (await task.delegate("hotel", task.text === "bare" ? child.url : remote, "go")).passUp();
  const { url, log } = await startServer({ run }, { auth });
  const parent = await connect(url, { credentials: { apiKey: "key-of-alice-0123456789" } });
  await expect(parent.send("bare")).rejects.toMatchObject({ code: "TASK_FAILED" });
  expect(log.find(({ err }) => err).err.code).toBe("UNAUTHENTICATED");
  await parent.cancelTask({ id: (await parent.send("connected")).taskId });
  expect(child.turns).toMatchObject([{ caller: "planner" }]);
  await reaches({ get: (id) => remote.getTask({ id }) }, child.turns[0].id, "CANCELED");
});

test("a loop of agents ends at the hop limit", async () => {
  const run = vi.fn((task) => task.delegate("again", node.url, "go"));
  const node = await startServer({ run }, { limits: { hops: 3 } });
  expect((await node.send("go")).status.state).toBe("TASK_STATE_FAILED");
  expect(run).toHaveBeenCalledTimes(4);
  expect(node.log.find(({ err }) => err).err.message).toMatch(/handed on 3 times/);
});

describe.each(["memory", "sqlite"])("across a restart on %s", (kind) => {
  function parents(agent) {
    const store = kind === "memory" ? memoryStore() : freshStore(kind);
    return () => startServer({ resumable: true, ...agent }, { store, leaseTimeout: 1000 });
  }

  test("a resumable parent rejoins its child, and doubles nothing that it had forwarded", async () => {
    const child = await waiter();
    const start = parents({
      run: async (task) => void (await task.delegate("hotel", child.url, "go", { forward: true })),
    });
    const first = await start();
    const { id } = await first.submit("go");
    await eventually(async () => expect(textOfTask(await first.get(id))).toBe("one "));
    await first.server.close({ grace: 0 });
    const second = await start();
    child.finish.open();
    expect(textOfTask(await reaches(second, id, "COMPLETED"))).toBe("one two");
    expect(child.ids).toHaveLength(1);
  });

  const unlisted = { auth: "none", authorize: ({ operation }) => operation !== "ListTasks" };
  test.each([
    ["only drops repeats", unlisted, "go", "COMPLETED"],
    ["only lists its tasks", { repeats: false }, "go", "COMPLETED"],
    ["does neither", { repeats: false, ...unlisted }, "go", "FAILED"],
    ["does both, when the rerun has other words", {}, "go on", "COMPLETED"],
    ["only drops repeats, when the rerun has other words", unlisted, "go on", "FAILED"],
  ])(
    "a parent that never heard its child's id starts no second one at an agent that %s",
    async (_, options, again, state) => {
      const child = await waiter(options);
      let isDeaf = true;
      const deafFetch = async (url, init) => {
        const response = await fetch(url, init);
        return isDeaf && init.method === "POST" ? forever() : response;
      };
      const start = parents({
        connect: (url) => connect(url, { fetch: deafFetch }),
        run: async (task) => (await task.delegate("hotel", child.url, isDeaf ? "go" : again)).text,
      });
      const first = await start();
      const { id } = await first.submit("go");
      await child.started.opened;
      await first.server.close({ grace: 0 });
      isDeaf = false;
      child.finish.open();
      await reaches(await start(), id, state);
      expect(child.ids).toHaveLength(1);
    },
  );

  test("a rerun gets each result in its order, and sends no answer twice", async () => {
    const child = await booker("Sure?");
    const cut = gate();
    const seen = [];
    const start = parents({
      async run(task) {
        const asked = await task.delegate("hotel", child.url, "go");
        const { text } = await asked.answer("yes");
        if (seen.push([asked.question, text]) > 1) return text;
        cut.open();
        await forever();
      },
    });
    const first = await start();
    const { id } = await first.submit("go");
    await cut.opened;
    await first.server.close({ grace: 0 });
    await reaches(await start(), id, "COMPLETED");
    expect(seen).toEqual([seen[0], ["Sure?", "booked yes"]]);
    expect(child.turns).toHaveLength(2);
  });

  test("cancelling a paused parent on another node cancels its child", async () => {
    const child = await booker("Sure?");
    const start = parents({ run: async (task) => (await task.delegate("hotel", child.url, "go")).passUp() });
    const first = await start();
    const { id } = await first.send("go");
    await first.server.close();
    await (await start()).cancel(id);
    await reaches(child, child.turns[0].id, "CANCELED");
  });
});
