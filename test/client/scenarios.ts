// What the client must get out of any agent that behaves as test/peers/sdk-agent.ts describes.

import { expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { foldAll, gate, textOfTask } from "../servers.ts";

/** Everything that an async iterable yields. */
export async function all(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** The error that a promise rejects with. */
export const failureOf = (promise) =>
  promise.then(
    (value) => expect.unreachable(`gave ${JSON.stringify(value)}`),
    (error) => error,
  );

/** Declares the tests. `start` gives `{ url, release }` of a fresh agent. */
export function scenarios(start, binding, version) {
  async function open() {
    const peer = await start();
    const agent = await connect(peer.url, { binding, version, cache: false });
    expect([agent.interface.protocolBinding, agent.version]).toEqual([binding, version]);
    return { agent, peer };
  }

  test.each(["stream", "poll"])(
    "by %s, a task, a message, a question and a failure come out right",
    async (wait) => {
      const { agent } = await open();
      expect(await agent.send("héllo 🚀", { wait })).toMatchObject({
        state: "TASK_STATE_COMPLETED",
        text: "echo: héllo 🚀",
        question: undefined,
      });
      expect(await agent.send("ping", { wait })).toMatchObject({
        state: "TASK_STATE_COMPLETED",
        text: "pong",
        task: undefined,
      });
      const paused = await agent.send("ask", { wait });
      expect(paused).toMatchObject({ state: "TASK_STATE_INPUT_REQUIRED", question: "Which dates?" });
      const again = await paused.answer("ask");
      expect(again.message.messageId).not.toBe(paused.message.messageId);
      expect(await agent.task(paused.taskId).answer("in May", { wait })).toMatchObject({
        taskId: paused.taskId,
        text: "echo: in May",
      });
      expect(await failureOf(agent.send("fail", { wait }))).toMatchObject({
        code: "TASK_FAILED",
        message: "The task failed: No rooms",
        task: { status: { state: "TASK_STATE_FAILED" } },
      });
    },
  );

  test("a stream gives each chunk once, and its events fold to the task", async () => {
    const { agent } = await open();
    const stream = agent.stream("stream 20");
    const text = Array.from({ length: 20 }, (_, index) => `${index} `).join("");
    expect(textOfTask(foldAll(await all(stream)))).toBe(text);
    expect((await stream.result).text).toBe(text);
    expect((await all(agent.stream("stream 20").text())).join("")).toBe(text);
    expect((await agent.task(stream.taskId).result()).text).toBe(text);
  });

  test("a task that works is picked up again", async () => {
    const { agent, peer } = await open();
    const first = agent.stream("hold");
    for await (const _ of first.text()) break;
    const texts = [];
    for await (const text of agent.task(first.taskId).stream().text()) {
      texts.push(text);
      peer.release();
    }
    expect(texts.join("")).toBe("held released");
  });

  test("a cancel ends the wait, and may be repeated", async () => {
    const { agent } = await open();
    const holding = gate();
    const stream = agent.stream("hold", { onEvent: (event) => event.artifactUpdate && holding.open() });
    const failure = failureOf(stream.result);
    await holding.opened;
    expect((await stream.cancel()).status.state).toBe("TASK_STATE_CANCELED");
    expect((await failure).code).toBe("TASK_CANCELED");
    expect((await agent.task(stream.taskId).cancel()).status.state).toBe("TASK_STATE_CANCELED");
  });

  test("errors have the same code", async () => {
    const { agent } = await open();
    const { taskId } = await agent.send("hello");
    expect((await failureOf(agent.getTask({ id: "missing" }))).code).toBe("TASK_NOT_FOUND");
    expect((await failureOf(agent.task("missing").result())).code).toBe("TASK_NOT_FOUND");
    expect((await failureOf(agent.cancelTask({ id: taskId }))).code).toBe("TASK_NOT_CANCELABLE");
  });

  test("tasks are listed in 1.0, and 0.3 says that it cannot", async () => {
    const { agent } = await open();
    const { taskId, contextId } = await agent.send("hello");
    const listing = agent.listTasks({ contextId });
    if (version === "1.0") expect((await listing).tasks.map(({ id }) => id)).toEqual([taskId]);
    else await expect(listing).rejects.toThrow(/0\.3, which has no ListTasks/);
  });

  test("a webhook is made, read, listed and deleted", async () => {
    const { agent, peer } = await open();
    const { taskId } = await agent.send("ask");
    const config = { taskId, id: "first", url: `${peer.url}/hook` };
    expect(await agent.createTaskPushNotificationConfig(config)).toMatchObject(config);
    expect(await agent.getTaskPushNotificationConfig({ taskId, id: "first" })).toMatchObject(config);
    expect((await agent.listTaskPushNotificationConfigs({ taskId })).configs).toMatchObject([config]);
    await agent.deleteTaskPushNotificationConfig({ taskId, id: "first" });
    expect((await agent.listTaskPushNotificationConfigs({ taskId })).configs).toBeUndefined();
  });
}

/** Each binding in each version. */
export const WAYS = ["1.0", "0.3"].flatMap((version) =>
  ["JSONRPC", "HTTP+JSON", "GRPC"].map((binding) => [binding, version]),
);
