import { once } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { storeKinds } from "../../test/store-fixtures.ts";
import { completes, listen, stateIn } from "../../test/webhooks/listener.ts";
import { pushNode, scope, workingTask } from "../../test/webhooks/nodes.ts";
import { StoreError } from "../store/contract.ts";

const hang = () => undefined;
const partsIn = ({ json }) => json.artifactUpdate?.artifact.parts;
const told = (post) => partsIn(post)?.[0].text ?? partsIn(post)?.[0].data ?? stateIn(post).slice(11);
const drained = (push) => expect.poll(() => push.backlog(), { timeout: 20_000 }).toBe(0);

describe.each(storeKinds())("on $name", (kind) => {
  /** A task with a webhook to a listener, and a node that has not been started. */
  async function start(answer, { options, dependencies, config, version = "1.0" } = {}) {
    const open = kind.make();
    const store = await open();
    const node = await pushNode(store, options, dependencies);
    const hook = await listen(answer);
    const task = await workingTask(store, node.push.accept({ id: "one", url: hook.url, ...config }, version));
    return { ...node, open, store, hook, task };
  }

  test("events arrive in order after a snapshot, on one connection, with one commit each", async () => {
    const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    const { push, hook, task, writes } = await start(undefined, {
      config: { token: "t0ken", authentication: { scheme: "Basic", credentials: "YTpi" } },
      options: { key: "k".repeat(32) },
      dependencies: {
        telemetry: () => ({ webhookTrace: () => ({ traceparent }), delivery: (_, post) => post({}) }),
      },
    });
    await task.text("Hel", "lo");
    await task.text("!");
    await task.data(1, 2);
    await task.complete();
    push.start();
    await drained(push);
    expect(hook.posts.map(told)).toEqual(["WORKING", "Hello!", 1, 2, "COMPLETED"]);
    expect(hook.posts[0].json.task.id).toBe(task.id);
    expect(new Set(hook.posts.map(({ id }) => id)).size).toBe(5);
    expect(hook.posts[4].headers).toMatchObject({
      "content-type": "application/json",
      authorization: "Basic YTpi",
      "x-a2a-notification-token": "t0ken",
      "a2a-notification-token": "t0ken",
      traceparent,
    });
    expect([hook.connections, writes.length]).toEqual([1, 5]);
  });

  test.each([
    ["answers 500", () => 500],
    ["answers 404", () => 404],
    ["redirects", (_, response) => void response.writeHead(308, { location: "/moved" }).end()],
    ["resets", (_, response) => void response.socket.resetAndDestroy()],
    ["hangs", hang],
  ])("a webhook that %s gets the same delivery again, before any later one", async (_, fail) => {
    const answer = (post, response) => ([1, 2].includes(post.index) ? fail(post, response) : 204);
    const { push, hook, task } = await start(answer, { options: { timeout: fail === hang ? 500 : "15s" } });
    await task.text("a", "b");
    push.start();
    await hook.until(({ index }) => index === 1);
    await task.text("c");
    await task.complete();
    await hook.until(completes);
    expect(hook.posts.map(told)).toEqual(["WORKING", "ab", "ab", "ab", "c", "COMPLETED"]);
    expect(new Set(hook.posts.slice(1, 4).map(({ id, path }) => id + path)).size).toBe(1);
  });

  test("after a node dies in mid-delivery, another sends the same id and content, though more has come", async () => {
    const { push, node, open, store, hook, task } = await start(({ index }) =>
      index === 1 ? undefined : 204,
    );
    push.start();
    await drained(push);
    await task.text("a", "b");
    await hook.until(({ index }) => index === 1);
    await task.text("c");
    await task.complete();
    await store.renew(node, 0);
    (await pushNode(await open())).push.start();
    await hook.until(completes);
    expect(hook.posts.map(told)).toEqual(["WORKING", "ab", "ab", "c", "COMPLETED"]);
    expect(hook.posts[2].id).toBe(hook.posts[1].id);
    hook.server.closeAllConnections();
  });

  test("closing lets go of a hanging delivery, so that another node need not wait for the lease", async () => {
    const { push, open, hook, task } = await start(({ index }) => (index === 0 ? undefined : 204));
    await task.complete();
    push.start();
    await hook.until(() => true);
    await push.close();
    (await pushNode(await open())).push.start();
    await hook.until(completes);
    expect(hook.posts.map(told)).toEqual(["WORKING", "WORKING", "COMPLETED"]);
  });

  test("closing first delivers what has just been committed", async () => {
    const { push, hook, task } = await start();
    push.start();
    await drained(push);
    await task.complete();
    await push.close();
    expect(hook.posts.map(told)).toEqual(["WORKING", "COMPLETED"]);
  });

  test("Retry-After is obeyed", async () => {
    const { push, hook } = await start(({ index }, response) => {
      response.setHeader("retry-after", "1");
      return index === 0 ? 429 : 204;
    });
    push.start();
    await drained(push);
    expect(hook.posts[1].at - hook.posts[0].at).toBeGreaterThanOrEqual(1000);
  });

  test("a webhook that keeps failing is given up, and the log says so without a secret", async () => {
    const { push, hook, task, log } = await start(() => 500, { options: { giveUpAfter: 100 } });
    await push.create(
      scope,
      { taskId: task.id, id: "one", url: `${hook.url}/s3cret`, token: "s3cret" },
      "1.0",
    );
    push.start();
    await drained(push);
    await task.complete();
    expect(await push.backlog()).toBe(0);
    expect(log.filter(({ level }) => level !== "debug")).toMatchObject([
      { level: "warn", reason: "it answered 500", taskId: task.id, webhookId: "one", origin: hook.url },
      { level: "error", message: expect.stringMatching(/^Gave up/), failures: hook.posts.length },
    ]);
    expect(JSON.stringify(log)).not.toContain("s3cret");
  });

  test("410 stops a webhook at once", async () => {
    const { push, hook, task } = await start(() => 410);
    await task.complete();
    push.start();
    await drained(push);
    expect(hook.posts).toHaveLength(1);
  });

  test("deleting a config cuts the request that is under way", async () => {
    const { push, hook, task } = await start(hang);
    push.start();
    const [socket] = await once(hook.server, "connection");
    await hook.until(() => true);
    await Promise.all([once(socket, "close"), push.delete(scope, { taskId: task.id, id: "one" })]);
    await task.complete();
    await push.close();
    expect(hook.posts).toHaveLength(1);
  });

  test("a config that another node deletes gets no further delivery", async () => {
    const { push, open, hook, task } = await start(async () => {
      await other.push.delete(scope, { taskId: task.id, id: "one" });
      return 204;
    });
    const other = await pushNode(await open());
    await task.data(1, 2);
    push.start();
    await hook.until(() => true);
    await push.close();
    expect(hook.posts).toHaveLength(1);
  });

  test("a config that is added later starts with a snapshot, also on a finished task", async () => {
    const { push, store, hook } = await start();
    const task = await workingTask(store);
    const add = (path) => push.create(scope, { taskId: task.id, url: hook.url + path }, "1.0");
    await task.text("a");
    await add("/during");
    await task.text("b");
    await task.complete();
    await add("/after");
    push.start();
    await drained(push);
    const seen = (path) =>
      hook.posts
        .filter((post) => post.path === path)
        .map((post) => post.json.task?.artifacts[0].parts ?? told(post));
    expect(seen("/during")).toEqual([[{ text: "a" }], "b", "COMPLETED"]);
    expect(seen("/after")).toEqual([[{ text: "ab" }]]);
  });

  test("a config made over 0.3 gets whole 0.3 tasks", async () => {
    const { push, hook, task } = await start(undefined, { version: "0.3" });
    await task.text("a", "b");
    await task.complete();
    push.start();
    await drained(push);
    const head = { kind: "task", id: task.id, contextId: "trip" };
    expect(hook.posts.map(({ json }) => json)).toEqual([
      { ...head, status: { state: "working" } },
      {
        ...head,
        status: { state: "completed" },
        artifacts: [{ artifactId: "a", parts: [{ kind: "text", text: "ab" }] }],
      },
    ]);
  });

  test("under only, another host's config is accepted, and never resolved or dialled", async () => {
    const resolve = vi.fn(async () => ["127.0.0.1"]);
    const { push, hook, task, log } = await start(undefined, { options: { resolve } });
    await push.create(scope, { taskId: task.id, id: "one", url: `http://hooks.example:${hook.port}` }, "1.0");
    push.start();
    await drained(push);
    expect([resolve.mock.calls.length, hook.connections]).toEqual([0, 0]);
    expect(log).toMatchObject([{ reason: expect.stringContaining("push.only") }]);
  });

  test("a public name that resolves to a private address is not dialled", async () => {
    const store = await kind.make()();
    const hook = await listen();
    const options = { only: undefined, giveUpAfter: 0, resolve: async () => ["127.0.0.1"] };
    const { push, log } = await pushNode(store, options);
    await workingTask(store, push.accept({ url: `http://hooks.example:${hook.port}` }, "1.0"));
    push.start();
    await drained(push);
    expect(hook.connections).toBe(0);
    expect(log).toMatchObject([{ reason: expect.stringContaining("does not resolve to a public address") }]);
  });

  test("a node without the key sends nothing, and leaves the delivery to one that has it", async () => {
    const { push, open, hook } = await start(undefined, {
      options: { key: "k".repeat(32) },
      config: { token: "t" },
    });
    const keyless = await pushNode(await open());
    keyless.push.start();
    await expect.poll(() => keyless.log[0]?.reason).toContain("push.key");
    await keyless.push.close();
    push.start();
    await drained(push);
    expect(hook.posts.map(({ headers }) => headers["a2a-notification-token"])).toEqual(["t"]);
  });

  test("a store that cannot write for a while loses and repeats nothing", async () => {
    const full = new StoreError("the disk is full");
    const beforeCommit = vi.fn().mockRejectedValueOnce(full).mockRejectedValueOnce(full);
    const { push, hook, task } = await start(undefined, { dependencies: { beforeCommit } });
    await task.data(1);
    await task.complete();
    push.start();
    await drained(push);
    expect(hook.posts.map(told)).toEqual(["WORKING", 1, "COMPLETED"]);
  });

  test("more hanging webhooks than a node has room for do not hold up a healthy one", async () => {
    const store = await kind.make()();
    const { push } = await pushNode(store, { concurrency: 64, retryDelay: "1m", timeout: "1h" });
    const [dead, healthy] = [await listen(hang), await listen()];
    for (let count = 0; count < 200; count++) await workingTask(store, push.accept({ url: dead.url }, "1.0"));
    push.start();
    await dead.until(({ index }) => index === 47);
    await (await workingTask(store, push.accept({ url: healthy.url }, "1.0"))).complete();
    await healthy.until(completes);
    expect(dead.posts).toHaveLength(48);
    dead.server.closeAllConnections();
  });
});
