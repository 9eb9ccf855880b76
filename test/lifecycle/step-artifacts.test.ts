import { expect, test, vi } from "vitest";
import { memoryStore } from "../../src/server/index.ts";
import { freshStore, gate, STORES, startServer } from "../servers.ts";

const textsOf = (task) => task.artifacts.map(({ parts }) => parts.map(({ text }) => text).join("")).sort();
const log = (task, text) => task.artifact({ artifactId: "log", append: true }, text);

/** The task that a handler completes, when its server stops the first time that it comes to each `cut(name)`. */
async function resumed(kind, run) {
  const store = kind === "memory" ? memoryStore() : freshStore(kind);
  const passed = new Set();
  let stalled = gate();
  function cut(name) {
    if (passed.has(name)) return undefined;
    passed.add(name);
    stalled.open(true);
    return new Promise(() => {});
  }
  const agent = { resumable: true, run: (task) => run(task, cut).then(() => stalled.open(false)) };
  let node = await startServer(agent, { store });
  const { id } = await node.submit("hi");
  while (await stalled.opened) {
    stalled = gate();
    await node.server.close({ grace: 0 });
    node = await startServer(agent, { store });
  }
  await vi.waitFor(async () => expect((await node.get(id)).status.state).toMatch(/COMPLETED/), 10_000);
  return node.get(id);
}

const CASES = {
  "follow steps that run side by side": [
    ["a", "b"],
    async (task, cut) => {
      const first = gate();
      const find = async (name) => {
        await task.step(name, () => (name === "b" ? first.opened : undefined));
        await task.artifact({}, name);
        first.open();
      };
      await Promise.all([find("a"), find("b")]);
      await cut("end");
    },
  ],
  "are written in steps that run side by side": [
    ["a", "b", "c"],
    async (task, cut) => {
      const write = (name) => task.step(name, () => task.artifact({}, name));
      const slow = async () => {
        await task.artifact({}, "a");
        await quick.opened;
        await cut("a");
      };
      const quick = gate();
      await Promise.all([task.step("a", slow), write("b").then(quick.open)]);
      await task.artifact({}, "c");
    },
  ],
  "are appended to before, in and after steps": [
    ["12345"],
    async (task, cut) => {
      await log(task, "1");
      await task.step("one", () => log(task, "2"));
      await log(task, "3");
      await task.step("two", async () => {
        await task.step("inner", () => log(task, "4"));
        await cut("in");
      });
      await log(task, "5");
      await cut("end");
    },
  ],
  "a finished step began": [
    ["123"],
    async (task, cut) => {
      const artifactId = await task.step("one", () => task.artifact({ lastChunk: false }, "1"));
      await task.step("two", async () => {
        await task.artifact({ artifactId, append: true }, "2");
        await cut("in");
      });
      await task.artifact({ artifactId, append: true }, "3");
      await cut("end");
    },
  ],
};

test.each(STORES.flatMap((kind) => Object.keys(CASES).map((name) => [kind, name])))(
  "on %s, a rerun neither doubles nor loses artifacts that %s",
  async (kind, name) => {
    const [expected, run] = CASES[name];
    expect(textsOf(await resumed(kind, run))).toEqual(expected);
  },
);

test("a step's retry replaces the artifact that its failed try had half streamed", async () => {
  let tries = 0;
  async function* answer() {
    yield "half";
    if (++tries === 1) throw new Error("the model is busy");
    yield " and half";
  }
  const node = await startServer({
    async run(task) {
      await task.step("answer", () => task.artifact({}, answer()), { retries: 1, retryDelay: 1 });
    },
  });
  expect(textsOf(await node.send("hi"))).toEqual(["half and half"]);
});
