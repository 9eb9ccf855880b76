import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { memoryStore } from "../../src/server/index.ts";
import { freshStore, gate, reaches, STORES, startServer, textOfTask } from "../servers.ts";

const forever = () => new Promise(() => {});

/** Opens a gate, and then waits: for ever, or for `until`. */
function stall(at, value = undefined, until = forever()) {
  at.open(value);
  return until;
}

const textOfStatus = ({ status }) => status.message.parts[0].text;

describe.each(STORES)("on %s", (kind) => {
  /** Starts servers that share one store. */
  function nodes(agent, options) {
    const store = kind === "memory" ? memoryStore() : freshStore(kind);
    return (changed) => startServer({ ...agent, ...changed }, { store, leaseTimeout: 1000, ...options });
  }

  test("a shutdown lets a running turn finish, and refuses new ones meanwhile", async () => {
    const [started, finish] = [gate(), gate()];
    const node = await nodes({ run: () => stall(started, undefined, finish.opened) })();
    const sending = node.send("hi");
    await started.opened;
    const closing = node.server.close({ grace: "20s" });
    expect((await fetch(`${node.url}/readyz`)).status).toBe(503);
    await expect(node.send("more")).rejects.toThrow("is shutting down");
    finish.open("done");
    expect(textOfTask(await sending)).toBe("done");
    await closing;
  });

  test("a turn that outlasts the grace period fails, says why, and keeps what it had made", async () => {
    const waiting = gate();
    const start = nodes({
      async run(task) {
        await task.artifact({}, "half");
        await stall(waiting, task.signal);
      },
    });
    const first = await start();
    const { id } = await first.submit("hi");
    const signal = await waiting.opened;
    await first.server.close({ grace: 10 });
    expect(signal.reason.code).toBe("shutdown");
    const task = await reaches(await start(), id, "FAILED");
    expect(textOfStatus(task)).toMatch(/server stopped/);
    expect(textOfTask(task)).toBe("half");
  });

  test("a turn that had not started runs on the next node, though the agent is not resumable", async () => {
    const start = nodes({ run: forever }, { limits: { runningTurns: 1 } });
    const first = await start();
    await first.submit("runs");
    const { id } = await first.submit("waits");
    await first.server.close({ grace: 0 });
    const second = await start({ run: ({ text }) => `ran: ${text}` });
    expect(textOfTask(await reaches(second, id, "COMPLETED"))).toBe("ran: waits");
  });

  test("a rerun skips finished steps, repeats the cut one with its key, starts from its memory and doubles no text", async () => {
    const cut = gate();
    const ran = [];
    let tries = 0;
    const start = nodes({
      resumable: true,
      memory: { turns: 0 },
      async *run(task) {
        if (++task.memory.turns === 1) return task.ask("Sure?");
        const found = await task.step("search", () => ran.push("search") && { hotel: "A" });
        yield `turn ${task.memory.turns} `;
        await task.step("book", ({ idempotencyKey }) => {
          ran.push(idempotencyKey);
          if (++tries === 1) return stall(cut);
        });
        yield `booked ${found.hotel}`;
      },
    });
    const first = await start();
    const { id } = await first.send("book");
    await first.submit("yes", { taskId: id });
    await cut.opened;
    await first.server.close({ grace: 0 });
    const task = await reaches(await start(), id, "COMPLETED");
    expect(textOfTask(task)).toBe("turn 2 booked A");
    expect(ran).toEqual(["search", ran[1], ran[1]]);
    expect(task.history.map(({ parts }) => parts[0].text)).toEqual(["book", "Sure?", "yes"]);
  });

  test("a rerun appends to an earlier turn's artifact once", async () => {
    const cut = gate();
    let tries = 0;
    const start = nodes({
      resumable: true,
      async run(task) {
        await task.artifact({ artifactId: "log", append: true }, task.text);
        if (task.text === "a") return task.ask("More?");
        if (++tries === 1) return stall(cut);
      },
    });
    const first = await start();
    const { id } = await first.send("a");
    await first.submit("b", { taskId: id });
    await cut.opened;
    await first.server.close({ grace: 0 });
    expect(textOfTask(await reaches(await start(), id, "COMPLETED"))).toBe("ab");
  });

  test("hand-overs do not count as crashes, however many there are", async () => {
    let started = gate();
    const start = nodes({ resumable: true, run: () => stall(started) }, { limits: { turnTries: 2 } });
    let node = await start();
    const { id } = await node.submit("hi");
    for (let restart = 0; restart < 3; restart++) {
      await started.opened;
      started = gate();
      await node.server.close({ grace: 0 });
      node = await start(restart === 2 ? { run: () => "done" } : {});
    }
    expect(textOfTask(await reaches(node, id, "COMPLETED"))).toBe("done");
  });

  test("a step belongs to its turn unless it is once a task", async () => {
    let count = 0;
    const node = await nodes({
      async run(task) {
        const once = await task.step("once", () => ++count, { once: "task" });
        return task.ask(`${once} ${await task.step("each", () => ++count)}`);
      },
    })();
    const first = await node.send("hi");
    expect([first, await node.send("again", { taskId: first.id })].map(textOfStatus)).toEqual(["1 2", "1 3"]);
  });

  test("a step is tried again as often as it says, and then fails the turn", async () => {
    let tries = 0;
    const flaky = () => (++tries % 3 === 0 ? "ok" : Promise.reject(new Error("busy")));
    const node = await nodes({
      run: (task) => task.step("call", flaky, { retries: Number(task.text), retryDelay: 1 }),
    })();
    expect(textOfTask(await node.send("2"))).toBe("ok");
    expect((await node.send("1")).status.state).toBe("TASK_STATE_FAILED");
    expect(tries).toBe(5);
  });

  test.each([
    ["is not JSON", (task) => task.step("s", () => new Map([[1, 2]]))],
    ["is not JSON", (task) => task.step("s", () => ({ big: 1n }))],
    ["is not JSON", (task) => task.step("s", () => new Response("a"))],
    ["is not JSON", (task) => task.step("s", () => ({ file: Buffer.from("a") }))],
    ["is used twice", (task) => task.step("s", () => 1).then(() => task.step("s", () => 2))],
  ])("a step that %s fails the task, and says so", async (words, run) => {
    const task = await (await nodes({ run })()).send("hi");
    expect(task.status.state).toBe("TASK_STATE_FAILED");
    expect(textOfStatus(task)).toContain(words);
  });

  test("a node whose event loop was blocked past its lease carries on, if no other took its task", async () => {
    const node = await nodes(
      {
        async run() {
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
          await sleep(200);
          return "awake";
        },
      },
      { leaseTimeout: 100 },
    )();
    expect(textOfTask(await node.send("hi"))).toBe("awake");
  });

  test("a second node leaves a live node's turn alone, and can follow and cancel it", async () => {
    const waiting = gate();
    const start = nodes({ run: (task) => stall(waiting, task.signal) });
    const [first, second] = [await start(), await start()];
    const { id } = await first.submit("hi");
    const signal = await waiting.opened;
    const stream = await second.subscribe(id);
    await sleep(1500);
    expect((await second.get(id)).status.state).toBe("TASK_STATE_WORKING");
    await second.cancel(id);
    expect((await stream.rest()).at(-1).statusUpdate.status.state).toBe("TASK_STATE_CANCELED");
    await vi.waitFor(() => expect(signal.reason?.code).toBe("canceled"), 10_000);
  });
});
