// Any node serves any call.

import { describe, expect, test } from "vitest";
import { freshPostgres, postgresUrl } from "../postgres.ts";
import { eventually, foldAll, gate, message, startServer, textOfTask } from "../servers.ts";
import { completes, listen } from "../webhooks/listener.ts";
import { hasPooler, poolerFor } from "./pooler.ts";

const routes = [["directly", async (url) => url], ...(hasPooler ? [["through a pooler", poolerFor]] : [])];

describe.skipIf(!postgresUrl).each(routes)("two nodes that reach Postgres %s", (_, route) => {
  async function pair(run) {
    const options = { store: await route(freshPostgres()), push: { only: ["127.0.0.1"] } };
    return Promise.all([startServer({ run }, options), startServer({ run }, options)]);
  }

  test("turns on A, B and A make one task, and a subscriber on B sees them all", async () => {
    const [a, b] = await pair(async (task) => {
      await task.artifact({}, task.text);
      if (task.text !== "3") return task.ask(`after ${task.text}?`);
    });
    const { id } = await a.send("1");
    const stream = await b.subscribe(id);
    await b.send("2", { taskId: id });
    const task = await a.send("3", { taskId: id });
    expect(task.artifacts.map(({ parts }) => parts[0].text)).toEqual(["1", "2", "3"]);
    expect(task.history.map(({ parts }) => parts[0].text)).toEqual(["1", "after 1?", "2", "after 2?", "3"]);
    expect([await b.get(id), foldAll(await stream.rest())]).toEqual([task, task]);
  });

  test("whenever a subscriber joins on the other node, it misses nothing", async () => {
    const [a, b] = await pair(async function* () {
      for (let i = 0; i < 200; i++) yield await new Promise((resolve) => setTimeout(resolve, 2, `${i},`));
    });
    const { id } = await a.submit("go");
    const streams = [];
    await expect(async () => {
      for (;;) streams.push((await b.subscribe(id)).rest());
    }).rejects.toMatchObject({ code: -32004 });
    const task = await b.get(id);
    expect(streams).not.toEqual([]);
    for (const events of await Promise.all(streams)) expect(foldAll(events)).toEqual(task);
  });

  test("a cancel on the other node ends the sender's stream, and aborts the handler", async () => {
    const running = gate();
    const [a, b] = await pair((task) => new Promise(() => running.open(task)));
    const stream = await a.stream("go");
    const { id, signal } = await running.opened;
    const canceled = await b.cancel(id);
    expect(canceled.status.state).toBe("TASK_STATE_CANCELED");
    expect(foldAll(await stream.rest())).toEqual(canceled);
    await eventually(() => expect(signal.reason?.code).toBe("canceled"));
  });

  test("a cancel that races the task's end leaves one ending, which all are told", async () => {
    const [a, b] = await pair(async function* ({ text }) {
      for (let i = 0; i < Number(text); i++)
        yield await new Promise((resolve) => setTimeout(resolve, 1, "x"));
    });
    await Promise.all(
      Array.from({ length: 20 }, async (_, n) => {
        const stream = await a.stream(String(2 * n));
        const { id } = (await stream.next()).task;
        const refusal = await b.cancel(id).then(
          () => undefined,
          ({ code }) => code,
        );
        const task = foldAll(await stream.rest());
        expect([task.status.state, refusal]).toBeOneOf([
          ["TASK_STATE_CANCELED", undefined],
          ["TASK_STATE_COMPLETED", -32002],
        ]);
        expect(await b.get(id)).toEqual(task);
      }),
    );
  });

  test("a message that reaches both runs once, and both answer with its task", async () => {
    let runs = 0;
    const nodes = await pair(() => new Promise((resolve) => setTimeout(resolve, 50, `run ${++runs}`)));
    const sent = message("book");
    const [first, second] = await Promise.all(nodes.map((node) => node.send(sent)));
    expect([textOfTask(first), second, runs]).toEqual(["run 1", first, 1]);
  });

  test("of two answers that reach a paused task on two nodes, one runs", async () => {
    const nodes = await pair((task) => (task.text === "ask" ? task.ask("?") : task.text));
    const { id } = await nodes[0].send("ask");
    const answers = await Promise.allSettled(
      nodes.map((node, n) => node.send(`answer ${n}`, { taskId: id })),
    );
    const won = answers.findIndex(({ status }) => status === "fulfilled");
    expect(answers[1 - won].reason).toMatchObject({ code: -32004 });
    expect(textOfTask(await nodes[1].get(id))).toBe(`answer ${won}`);
  });

  test("a webhook that is added on the other node hears of the end", async () => {
    const finish = gate();
    const [[a, b], hook] = await Promise.all([pair(() => finish.opened), listen()]);
    const { id } = await a.submit("go");
    await b.call("CreateTaskPushNotificationConfig", { taskId: id, url: hook.url });
    finish.open("done");
    await hook.until(completes);
    expect(textOfTask(foldAll(hook.posts.map(({ json }) => json)))).toBe("done");
  });
});
