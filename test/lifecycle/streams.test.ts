import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { foldAll, freshStore, gate, message, STORES, startServer, textOfTask } from "../servers.ts";

/** Opens a stream and reads nothing of it. */
async function stall(url, method, params) {
  const headers = { "content-type": "application/json", "a2a-version": "1.0" };
  const sent = request(url, { method: "POST", headers, agent: false }).end(
    JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  );
  const [response] = await once(sent, "response");
  return response;
}

async function eventsOf(response) {
  const text = Buffer.concat(await response.toArray()).toString();
  return text
    .split("\n")
    .flatMap((line) => (line.startsWith("data:") ? [JSON.parse(line.slice(5)).result] : []));
}

describe.each(STORES)("on %s", (kind) => {
  const start = (agent, options) => startServer(agent, { store: freshStore(kind), ...options });

  test("a task completes after its caller has gone", async () => {
    const gone = gate();
    const agent = await start({
      async *run() {
        yield "a";
        await gone.opened;
        yield "b";
      },
    });
    const stream = await agent.stream("go");
    const { id } = (await stream.next()).task;
    stream.close();
    const subscription = await agent.subscribe(id);
    gone.open();
    await subscription.rest();
    expect(textOfTask(await agent.get(id))).toBe("ab");
  });

  test("whenever a subscriber joins, its snapshot and events make the final task, or it is told that the task has ended", async () => {
    const agent = await start({
      async *run() {
        for (let i = 0; i < 300; i++) yield await sleep(1, `${i},`);
      },
    });
    const { id } = await agent.submit("go");
    const streams = [];
    for (let ended = false; !ended; await sleep(5)) {
      const joining = agent.subscribe(id).then(({ rest }) => streams.push(rest()));
      ended = await joining.then(
        () => false,
        ({ code }) => {
          expect(code).toBe(-32004);
          return true;
        },
      );
    }
    const task = await agent.get(id);
    expect(streams.length).toBeGreaterThan(1);
    for (const events of await Promise.all(streams)) expect(foldAll(events)).toEqual(task);
  });

  test("a burst that never yields starts to arrive before it is over", async () => {
    let seen = false;
    let count = 0;
    const agent = await start({
      async *run() {
        while (!seen && count < 2_000_000) yield `${count++},`;
      },
    });
    const stream = await agent.stream("go");
    while (!(await stream.next()).artifactUpdate);
    seen = true;
    const task = foldAll(await stream.rest());
    expect(count).toBeLessThan(2_000_000);
    expect(textOfTask(task)).toBe(Array.from({ length: count }, (_, i) => `${i},`).join(""));
  });

  test.each([
    ["is folded", 10],
    ["is too large to fold", 34],
  ])(
    "a reader that stalls holds up no one, and later misses nothing of a task that %s",
    async (_, megabytes) => {
      const id = gate();
      const chunk = "x".repeat(64 * 1024);
      const agent = await start({
        async *run(task) {
          id.open(task.id);
          for (let i = 0; i < megabytes * 16; i++) yield `${i}${chunk}`;
        },
      });
      const stalled = await stall(agent.url, "SendStreamingMessage", { message: message("go") });
      await expect
        .poll(async () => (await agent.get(await id.opened)).status.state, { timeout: 20_000, interval: 300 })
        .toBe("TASK_STATE_COMPLETED");
      const events = await eventsOf(stalled);
      expect(events.filter(({ task }) => task)).toHaveLength(1);
      const [streamed, stored] = [foldAll(events), await agent.get(await id.opened)];
      expect(streamed.status).toEqual(stored.status);
      expect(textOfTask(streamed) === textOfTask(stored)).toBe(true);
      expect(textOfTask(stored).length).toBeGreaterThan(megabytes * 2 ** 20);
    },
  );

  test("streams past the cap are refused, and abandoned ones give their places back", async () => {
    const agent = await start({ run: (task) => task.ask("?") }, { limits: { streams: 200 } });
    const { id } = await agent.send("go");
    const openAll = async () => {
      const responses = [];
      for (let i = 0; i < 200; i++) responses.push(await stall(agent.url, "SubscribeToTask", { id }));
      return responses;
    };
    const status = async () => {
      const response = await stall(agent.url, "SubscribeToTask", { id });
      response.destroy();
      return response.statusCode;
    };
    const responses = await openAll();
    expect(responses.map(({ statusCode }) => statusCode)).toEqual(Array(200).fill(200));
    expect(await status()).toBe(503);
    for (const response of responses) response.destroy();
    await expect.poll(status).toBe(200);
  });
});
