// Webhooks through a task's whole life, on a real server.

import { describe, expect, test } from "vitest";
import { isTerminal } from "../../src/protocol/states.ts";
import { foldAll, gate, message, startServer } from "../servers.ts";
import { storeKinds } from "../store-fixtures.ts";
import { completes, listen, sendWith, stateIn } from "./listener.ts";

const folded = (posts) => foldAll(posts.map(({ json }) => json));
const states = (posts) => posts.flatMap((post) => stateIn(post)?.replace("TASK_STATE_", "") ?? []);
const reaches = (state) => (post) => stateIn(post) === `TASK_STATE_${state}`;
const taken = (posts) => posts.filter(({ status }) => status === 204);

describe.each(storeKinds())("on $name", (kind) => {
  async function start(run, { open = kind.make(), maxPerTask } = {}) {
    const push = { only: ["127.0.0.1"], retryDelay: 10, maxPerTask };
    const served = await startServer({ run }, { store: await open(), push });
    const send = async (webhook, text = "go", fields = {}) =>
      (await served.call("SendMessage", sendWith(message(text, fields), webhook))).task.id;
    return { ...served, open, send };
  }

  test("a send's webhook starts at the message's own commit, and a burst of chunks takes few requests", async () => {
    const hook = await listen();
    const { send, call } = await start(async function* () {
      for (let count = 0; count < 10_000; count++) yield `${count} `;
    });
    const id = await send({ url: hook.url });
    await hook.until(completes);
    expect(hook.posts[0].json.task).not.toHaveProperty("artifacts");
    expect(states(hook.posts)).toEqual(["SUBMITTED", "WORKING", "COMPLETED"]);
    expect(folded(hook.posts)).toEqual(await call("GetTask", { id }));
    expect(hook.posts.length).toBeLessThan(100);
  });

  test("a handler that writes and completes just after a cancel leaves the webhook one ending", async () => {
    const hook = await listen();
    const [canceled, returned] = [gate(), gate()];
    const { send, call, server } = await start(async (task) => {
      await canceled.opened;
      await task.artifact({}, "too late").catch(() => {});
      returned.open();
      return "too late";
    });
    await call("CancelTask", { id: await send({ url: hook.url }) });
    canceled.open();
    await Promise.all([returned.opened, hook.until(reaches("CANCELED"))]);
    await server.close();
    expect(hook.posts.map(stateIn).filter(isTerminal)).toEqual(["TASK_STATE_CANCELED"]);
    expect(JSON.stringify(hook.posts)).not.toContain("too late");
  });

  test.each([
    ["is not sent again", false],
    ["comes again with the answer", true],
  ])("after AUTH_REQUIRED each chunk is pushed once, when the config %s", async (_, again) => {
    const hook = await listen();
    const { send, call, server } = await start(async function* (task) {
      yield* [`${task.text}-1 `, `${task.text}-2 `];
      return task.text === "first" ? task.requireAuth("Sign in") : undefined;
    });
    const id = await send({ url: hook.url }, "first");
    await hook.until(reaches("AUTH_REQUIRED"));
    await send(again ? { url: hook.url } : undefined, "second", { taskId: id });
    await hook.until(completes);
    expect(folded(hook.posts)).toEqual(await call("GetTask", { id }));
    expect((await call("ListTaskPushNotificationConfigs", { taskId: id })).configs).toHaveLength(1);
    await server.close();
    const chunks = hook.posts.flatMap(({ json }) => json.artifactUpdate?.artifact.parts ?? []);
    expect(chunks.map(({ text }) => text).join("")).toBe("first-1 first-2 second-1 second-2 ");
  });

  test("configs that are added in the middle of a stream each fold into the final task", async () => {
    const hook = await listen();
    let enough = false;
    const { send, call } = await start(async function* () {
      for (let count = 0; !enough; count++)
        yield await new Promise((give) => setTimeout(give, 1, `${count} `));
    });
    const id = await send(undefined);
    const paths = ["/a", "/b", "/c", "/d"];
    for (const path of paths) {
      enough = path === "/d";
      await call("CreateTaskPushNotificationConfig", { taskId: id, url: hook.url + path });
    }
    for (const path of paths) {
      await hook.until((post) => post.path === path && completes(post));
      expect(folded(hook.posts.filter((post) => post.path === path))).toEqual(await call("GetTask", { id }));
    }
  });

  test("a repeated message keeps one config, and its answers cannot pass the limit", async () => {
    const hook = await listen();
    const { call, send, server } = await start((task) => task.ask("More?"), { maxPerTask: 1 });
    const request = sendWith(message("go"), { url: hook.url, token: "t" });
    const { id } = (await call("SendMessage", request)).task;
    await hook.until(reaches("INPUT_REQUIRED"));
    await call("SendMessage", request);
    await expect(send({ url: `${hook.url}/2` }, "yes", { taskId: id })).rejects.toThrow("limit of 1");
    await server.close();
    expect(states(hook.posts)).toEqual(["SUBMITTED", "WORKING", "INPUT_REQUIRED"]);
  });

  test("what a handler throws reaches no webhook, and a webhook's secrets reach no log", async () => {
    const hook = await listen(({ index }) => (index === 0 ? 500 : 204));
    const { send, log } = await start(() => Promise.reject(new Error("postgres://app:hunter2@db")));
    await send({
      url: hook.url,
      token: "s3cret",
      authentication: { scheme: "Bearer", credentials: "s3cret" },
    });
    await hook.until(reaches("FAILED"));
    expect(JSON.stringify(hook.posts)).not.toContain("hunter2");
    expect(log).toContainEqual(expect.objectContaining({ reason: "it answered 500" }));
    expect(JSON.stringify(log)).not.toContain("s3cret");
  });

  test("events that are unsent when the webhook is down and the server restarts all arrive, in order", async () => {
    let up = false;
    const hook = await listen(() => (up ? 204 : 503));
    const run = async (task) => {
      for (const data of [1, 2, 3]) await task.artifact({}, { data });
    };
    const first = await start(run);
    const id = await first.send({ url: hook.url });
    await hook.until(({ index }) => index === 3);
    await first.server.close();
    up = true;
    const second = await start(run, { open: first.open });
    await hook.until(completes);
    expect(
      taken(hook.posts).map((post) => post.json.artifactUpdate?.artifact.parts[0].data ?? states([post])[0]),
    ).toEqual(["SUBMITTED", "WORKING", 1, 2, 3, "COMPLETED"]);
    expect(taken(hook.posts)[0].id).toBe(hook.posts[0].id);
    expect(folded(taken(hook.posts))).toEqual(await second.call("GetTask", { id }));
  });

  test("a turn that a shutdown cuts is reported before the server is gone", async () => {
    const hook = await listen();
    const { send, server } = await start(() => new Promise(() => {}));
    await send({ url: hook.url });
    await server.close({ grace: 0 });
    expect(states(hook.posts)).toEqual(["SUBMITTED", "WORKING", "FAILED"]);
  });
});
