import { beforeEach, describe, expect, test, vi } from "vitest";
import { AWKWARD, alice, bob, change, completion, creation, storeKinds } from "../../test/store-fixtures.ts";
import { FOLLOW_GRACE_MS, type Store, scopeOf } from "./contract.ts";
import { memoryStore } from "./memory.ts";

const hook = (fields = {}) => ({
  id: "w",
  config: "config",
  secrets: "secret",
  cursor: 0,
  pending: "",
  ...fields,
});
const put = ({ id, home }, fields = {}) => ({ kind: "put-webhook", id, home, webhook: hook(fields) });
const remove = ({ id, home }, webhookId = "w") => ({ kind: "delete-webhook", id, home, webhookId });
const progress = ({ taskId, home, serial }, cursor, next, pending = "") => ({
  kind: "webhook-progress",
  id: taskId,
  home,
  serial,
  cursor,
  pending,
  next,
});

describe.each(storeKinds())("$name", ({ make }) => {
  let open: () => Promise<Store>;
  let store: Store;
  beforeEach(async () => {
    open = make();
    store = await open();
    await Promise.all([store.renew("a", 60_000), store.renew("b", 60_000)]);
  });
  const commit = (...writes) => store.commit("a", writes);
  const claim = (node = "a", limit = 100) => store.claimWebhooks(node, ["hotels"], limit);
  const backlog = () => store.webhookBacklog(["hotels"]);

  test("webhooks are listed oldest first, and one that is added again is a new one", async () => {
    const task = creation({ webhook: hook({ id: "x" }) });
    await commit(task, put(task, { id: "y" }), put(task, { id: "z" }));
    const [, , z] = await store.webhooks(alice, task.id);
    expect(
      await commit(remove(task, "z"), remove(task, "none"), put(task, { id: "x", config: "new" })),
    ).toEqual(["done", "done", "done"]);
    const listed = await store.webhooks(alice, task.id);
    expect(listed).toEqual([
      { id: "y", config: "config", serial: expect.any(Number) },
      { id: "x", config: "new", serial: expect.any(Number) },
    ]);
    expect(listed[1].serial).toBeGreaterThan(z.serial);
  });

  test("another owner can neither see nor change them", async () => {
    const task = creation({ webhook: hook({ pending: "p" }) });
    await commit(task);
    const [held] = await claim();
    const stray = { ...task, home: bob };
    expect(await commit(put(stray), remove(stray), progress({ ...held, home: bob }, 0, "stop"))).toEqual([
      "stale",
      "stale",
      "stale",
    ]);
    expect(await store.webhooks(bob, task.id)).toEqual([]);
    expect(await backlog()).toBe(1);
  });

  test("a write that is stale or a repeat adds no webhook", async () => {
    const create = { contextId: "c", fingerprint: "f" };
    const task = creation({ create });
    await commit(task, creation({ create, webhook: hook() }), change(task, { epoch: 7, webhook: hook() }));
    expect(await store.webhooks(alice, task.id)).toEqual([]);
  });

  test("an event makes a webhook due, says so, and is kept through a fold", async () => {
    const task = creation();
    await commit(task);
    await (await open()).commit("b", [put(task)]);
    expect([await backlog(), await claim()]).toEqual([0, []]);
    const woken = new Promise((resolve) => store.watchWebhooks(resolve));
    await commit(completion(task));
    await woken;
    expect([await backlog(), await store.webhookBacklog(["flights"])]).toEqual([1, 0]);
    expect(await store.claimWebhooks("a", ["flights"], 5)).toEqual([]);
    expect(await claim()).toEqual([{ ...hook(), taskId: task.id, home: alice, serial: expect.any(Number) }]);
    expect(await store.runs(alice, task.id, 0, 100)).toMatchObject([{ events: ['"end"'] }]);
  });

  test("its texts may hold anything", async () => {
    const texts = { id: AWKWARD.repeat(25), config: AWKWARD, secrets: AWKWARD, pending: AWKWARD };
    const task = creation({ webhook: hook(texts) });
    await commit(task);
    const [held] = await claim();
    expect(held).toMatchObject(texts);
    await commit(progress(held, 0, 0, `${AWKWARD}!`));
    expect(await claim()).toMatchObject([{ pending: `${AWKWARD}!` }]);
    expect(await store.webhooks(alice, task.id)).toMatchObject([{ id: texts.id, config: AWKWARD }]);
    await commit(remove(task, texts.id));
    expect(await backlog()).toBe(0);
  });

  test("one node holds a webhook until it lets go or lapses", async () => {
    await commit(creation({ webhook: hook({ pending: "first" }) }));
    const [held] = await claim();
    expect(await commit(progress(held, 0, "hold", "second"))).toEqual(["done"]);
    expect([await claim("a"), await claim("b")]).toEqual([[], []]);
    expect(await store.commit("b", [progress(held, 0, "stop")])).toEqual(["stale"]);
    await store.renew("a", 0);
    expect(await claim("a")).toEqual([]);
    expect(await claim("b")).toMatchObject([{ pending: "second" }]);
    expect(await commit(progress(held, 0, "stop"))).toEqual(["stale"]);
  });

  test("progress on a webhook that was replaced or deleted is stale", async () => {
    const task = creation({ webhook: hook({ pending: "p" }) });
    await commit(task, put(task, { id: "v", pending: "p" }));
    const held = await claim();
    await commit(put(task), remove(task, "v"));
    expect(await commit(...held.map((each) => progress(each, 0, "hold")))).toEqual(["stale", "stale"]);
  });

  test("a webhook waits as long as it was told, whatever events come, and delays no other", async () => {
    const [dead, healthy] = [
      creation({ webhook: hook({ pending: "p" }) }),
      creation({ webhook: hook({ pending: "p" }) }),
    ];
    await commit(dead, healthy);
    const held = await claim();
    await commit(...held.map((each) => progress(each, 0, each.taskId === dead.id ? 60_000 : 30.5)));
    await commit(change(dead, { events: ["1"] }), change(healthy, { events: ["1"] }));
    await vi.waitFor(async () => expect(await claim()).toMatchObject([{ taskId: healthy.id }]), 5000);
    expect(await backlog()).toBe(2);
  });

  test("the one that has been ready longest comes first", async () => {
    const tasks = [1, 2, 3].map(() => creation({ webhook: hook() }));
    await commit(...tasks);
    for (const task of tasks.toReversed()) {
      await commit(change(task, { events: ["1"] }));
      const now = Date.now();
      await vi.waitUntil(() => Date.now() > now + 1, { interval: 1 });
    }
    expect((await claim("a", 2)).map(({ taskId }) => taskId)).toEqual([tasks[2].id, tasks[1].id]);
  });

  test("an event that races a release is never missed, and no webhook goes to two nodes", async () => {
    const other = await open();
    const tasks = Array.from({ length: 30 }, () => creation({ webhook: hook(), events: ["1"], seq: 1 }));
    await commit(...tasks);
    const [mine, theirs] = await Promise.all([claim("a", 15), other.claimWebhooks("b", ["hotels"], 15)]);
    expect(new Set([...mine, ...theirs].map(({ serial }) => serial)).size).toBe(30);
    await Promise.all([
      other.commit(
        "b",
        theirs.map((held) => progress(held, 1, 0)),
      ),
      commit(
        ...tasks.map((task) => change(task, { events: ["2"], seq: 2 })),
        ...mine.map((held) => progress(held, 1, 0)),
      ),
    ]);
    expect((await claim()).map(({ cursor }) => cursor)).toEqual(Array(30).fill(1));
  });

  test("a stopped webhook is still listed, and never due again", async () => {
    const task = creation({ webhook: hook({ pending: "p" }) });
    await commit(task);
    await commit(progress((await claim())[0], 0, "stop", "p"), change(task, { events: ["1"] }));
    expect([await backlog(), await claim()]).toEqual([0, []]);
    expect(await store.webhooks(alice, task.id)).toHaveLength(1);
  });

  test("secrets last until the ending is delivered, and no longer", async () => {
    const task = creation({ webhook: hook(), events: ["1"], seq: 1 });
    await commit(task);
    await commit(progress((await claim())[0], 1, 0), completion(task));
    const [held] = await claim();
    expect(held.secrets).toBe("secret");
    // Only a webhook that is due again shows what is left of it.
    await commit(progress(held, 2, "hold"), progress(held, 2, 0, "again"));
    expect(await claim()).toMatchObject([{ secrets: "" }]);
  });

  test("a task and its events stay while a webhook is due", async () => {
    const task = creation({ webhook: hook() });
    await commit(task, completion(task));
    const later = Date.now() + 2 * FOLLOW_GRACE_MS;
    const retention = { agents: ["hotels"], finishedBefore: later };
    expect(await store.prune(later, retention)).toBe(false);
    expect(await store.runs(alice, task.id, 0, 100)).toHaveLength(1);
    await commit(progress((await claim())[0], 1, 0));
    await store.prune(later);
    expect(await store.runs(alice, task.id, 0, 100)).toEqual([]);
    await store.prune(later, retention);
    expect(await store.load(scopeOf(alice), task.id)).toBeUndefined();
  });
});

test("the memory store drops its oldest finished tasks, each once its webhooks are done", async () => {
  const store = memoryStore({ maxFinishedTasks: 1 });
  const tasks = [creation({ webhook: hook() }), creation(), creation()];
  await store.commit("a", [...tasks, ...tasks.map((task) => completion(task))]);
  const left = async () => (await store.heads(tasks.map(({ id }) => id))).map(({ id }) => id);
  expect(await left()).toEqual([tasks[0].id, tasks[2].id]);
  await store.commit("a", [remove(tasks[0])]);
  expect(await left()).toEqual([tasks[2].id]);
});
