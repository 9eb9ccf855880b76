import { beforeEach, describe, expect, test, vi } from "vitest";
import {
  AWKWARD,
  alice,
  at,
  bob,
  change,
  completion,
  creation,
  everything,
  storeKinds,
} from "../../test/store-fixtures.ts";
import { FOLLOW_GRACE_MS, REPEAT_WINDOW_MS, type Store, StoreError, scopeOf } from "./contract.ts";

describe.each(storeKinds())("$name", ({ make }) => {
  let open: () => Promise<Store>;
  let store: Store;
  beforeEach(async () => {
    open = make();
    store = await open();
  });
  const commit = (...writes) => store.commit("a", writes);
  const load = ({ home, id }) => store.load(scopeOf(home), id);
  const events = async ({ home, id }, seq = 0) =>
    (await store.runs(home, id, seq, 1e9)).flatMap((run) => run.events);
  const listed = async (query = {}, scope = scopeOf(alice)) => {
    const { tasks, ...page } = await store.list(scope, { ...everything, ...query });
    return { ids: tasks.map(({ id }) => id), ...page };
  };

  describe("commits", () => {
    test("a new task comes back as it was written", async () => {
      const task = creation({ status: at(5), notes: '{"n":1}' });
      expect(await commit(task)).toEqual(["done"]);
      expect(await load(task)).toEqual({
        id: task.id,
        contextId: "trip",
        home: alice,
        state: "TASK_STATE_SUBMITTED",
        epoch: 1,
        seq: 0,
        updatedAt: 5,
        holder: "a",
        followed: false,
        status: '{"at":5}',
        history: '["hello"]',
        artifacts: "[]",
        tail: [],
        notes: '{"n":1}',
      });
      expect(await commit()).toEqual([]);
    });

    test("events gather in the tail until a fold drops them", async () => {
      const task = creation();
      await commit(task, change(task, { seq: 2, events: ["1", "2"] }));
      await commit(change(task, { seq: 3, events: ["3"] }));
      expect(await load(task)).toMatchObject({ seq: 3, tail: ["1", "2", "3"], state: "TASK_STATE_WORKING" });
      await commit(completion(task, { seq: 4 }));
      expect(await load(task)).toMatchObject({
        seq: 4,
        tail: [],
        artifacts: '["result"]',
        epoch: 2,
        holder: undefined,
      });
      expect(await events(task)).toEqual([]);
    });

    test("a write at an old epoch changes nothing", async () => {
      const task = creation();
      await commit(task, change(task, { seq: 1, events: ["1"] }));
      const cancel = change(task, { lease: "release", state: "TASK_STATE_CANCELED", events: ["2"] });
      expect(await (await open()).commit("b", [cancel])).toEqual(["done"]);
      const canceled = await load(task);
      expect(canceled).toMatchObject({ seq: 2, tail: ["1", "2"] });
      expect(await commit(completion(task, { seq: 2, steps: [["s", "1"]] }))).toEqual(["stale"]);
      expect(await load(task)).toEqual(canceled);
      expect(await store.step(alice, task.id, "s")).toBeUndefined();
    });

    test("of two answers to a paused task, one takes the lease", async () => {
      const other = await open();
      const tasks = Array.from({ length: 20 }, () =>
        creation({ lease: undefined, state: "TASK_STATE_INPUT_REQUIRED" }),
      );
      await commit(...tasks);
      const answers = tasks.map((task) => change(task, { epoch: 0, lease: "take" }));
      const results = await Promise.all([
        commit(...answers, ...answers),
        other.commit("b", answers.toReversed()),
      ]);
      expect(results.flat().filter((result) => result === "done")).toHaveLength(20);
      expect(results.flat().filter((result) => result === "stale")).toHaveLength(40);
    });

    test("the same chunks written twice are kept once", async () => {
      const task = creation();
      const chunks = change(task, { seq: 2, events: ["1", "2"] });
      expect(await commit(task, chunks, chunks)).toEqual(["done", "done", "done"]);
      expect((await load(task)).tail).toEqual(["1", "2"]);
    });

    test("one write that fails leaves the others of its commit", async () => {
      const [first, second] = [creation(), creation()];
      await commit(first);
      expect(await commit(creation({ id: first.id, home: bob }), second)).toEqual([
        expect.any(StoreError),
        "done",
      ]);
      expect(await listed()).toMatchObject({ total: 2 });
    });

    test("a fingerprint is a repeat for a day, on any node", async () => {
      const message = (time) => creation({ create: { contextId: "c", fingerprint: "f" }, status: at(time) });
      const now = Date.now();
      const first = message(now);
      const repeat = { repeatOf: first.id };
      expect(await commit(first, message(now))).toEqual(["done", repeat]);
      expect(await (await open()).commit("b", [message(now + REPEAT_WINDOW_MS - 1)])).toEqual([repeat]);
      const later = message(now + REPEAT_WINDOW_MS);
      expect(await commit(later, message(now + REPEAT_WINDOW_MS))).toEqual(["done", { repeatOf: later.id }]);
      expect(await listed()).toMatchObject({ total: 2 });
    });

    test("nodes that get the same messages together make each task once", async () => {
      const other = await open();
      const messages = () =>
        Array.from({ length: 50 }, (_, n) => creation({ create: { contextId: "c", fingerprint: `f${n}` } }));
      const results = await Promise.all([commit(...messages()), other.commit("b", messages().reverse())]);
      expect(results.flat().filter((result) => result === "done")).toHaveLength(50);
      expect(results.flat().filter((result) => result.repeatOf)).toHaveLength(50);
    });

    test("steps are kept across a pause, until the task ends", async () => {
      const task = creation();
      await commit(
        task,
        change(task, { steps: [["s", "1"]] }),
        change(task, {
          steps: [
            ["s", "2"],
            ["t", "3"],
          ],
        }),
      );
      await commit(change(task, { lease: "release", state: "TASK_STATE_INPUT_REQUIRED", artifacts: "[]" }));
      expect([await store.step(alice, task.id, "s"), await store.step(alice, task.id, "t")]).toEqual([
        "2",
        "3",
      ]);
      await commit(completion(task, { epoch: 2 }));
      expect(await store.step(alice, task.id, "s")).toBeUndefined();
    });

    test.each([
      ["NUL, half a surrogate pair and quotes", AWKWARD],
      [
        "1,024 characters that do not compress",
        String.fromCharCode(...Array.from({ length: 1024 }, (_, n) => 0x4e00 + ((n * n * 31) % 20_000))),
      ],
    ])("names and values keep %s", async (_, text) => {
      const home = { agent: text, tenant: text, owner: text };
      const json = JSON.stringify(text);
      const task = creation({ home, create: { contextId: text }, history: json, notes: json });
      expect(await commit(task, change(task, { events: [json], steps: [[text, json]] }))).toEqual([
        "done",
        "done",
      ]);
      expect(await load(task)).toMatchObject({
        home,
        contextId: text,
        history: json,
        notes: json,
        tail: [json],
      });
      expect(await store.step(home, task.id, text)).toBe(json);
      expect(await listed({ contextId: text }, scopeOf(home))).toMatchObject({ ids: [task.id] });
      expect(await listed({}, { ...home, owners: "all" })).toMatchObject({ ids: [task.id] });
      expect(await listed({ contextId: `${text}x` }, scopeOf(home))).toMatchObject({ total: 0 });
      expect(await listed({}, scopeOf({ ...home, owner: `${text}x` }))).toMatchObject({ total: 0 });
      expect(await store.agents()).toEqual([text]);
      expect(await store.takeLapsed("b", [text], 5)).toEqual([{ id: task.id, home }]);
    });

    test("a value may grow to megabytes and shrink again", async () => {
      const long = JSON.stringify("é".repeat(3_000_000));
      const task = creation({ history: long });
      await commit(task, change(task, { notes: long, artifacts: long, status: at(1) }));
      const { history, notes, artifacts } = await load(task);
      expect([history, notes, artifacts].map((value) => value === long)).toEqual([true, true, true]);
      await commit(change(task, { history: "[1]", notes: "2", artifacts: "[3]" }));
      expect(await load(task)).toMatchObject({ history: "[1]", notes: "2", artifacts: "[3]" });
    });
  });

  describe("scope", () => {
    test.each([
      ["another owner", (task) => ({ ...task, home: bob })],
      ["another tenant", (task) => ({ ...task, home: { ...alice, tenant: "t" } })],
      ["another agent", (task) => ({ ...task, home: { ...alice, agent: "flights" } })],
      ["an id that goes on after a NUL", (task) => ({ ...task, id: `${task.id}\0\ud800` })],
    ])("the task is missing for %s", async (_, stray) => {
      const task = creation({ events: ["1"], seq: 1, steps: [["s", "1"]] });
      await commit(task);
      const { home, id } = stray(task);
      expect(await load({ home, id })).toBeUndefined();
      expect(await events({ home, id })).toEqual([]);
      expect(await store.step(home, id, "s")).toBeUndefined();
      expect(await commit(change(stray(task)), { kind: "follow", id, home })).toEqual(["stale", "stale"]);
    });

    test("a scope may cover several owners, or all, but never another tenant", async () => {
      const homes = [alice, bob, { ...alice, owner: "" }, { ...alice, tenant: "t" }];
      const tasks = homes.map((home, n) => creation({ home, status: at(10 - n) }));
      await commit(...tasks);
      const ids = tasks.map(({ id }) => id);
      for (const query of [{}, { contextId: "trip" }]) {
        expect(await listed(query, { ...alice, owners: ["bob", "alice", "bob"] })).toEqual({
          ids: ids.slice(0, 2),
          total: 2,
        });
        expect(await listed(query, { ...alice, owners: "all" })).toEqual({ ids: ids.slice(0, 3), total: 3 });
        expect(await listed(query, { ...alice, owners: [] })).toEqual({ ids: [], total: 0 });
      }
    });
  });

  describe("lists", () => {
    test("a task that changes between two pages makes no other skip or repeat", async () => {
      const tasks = Array.from({ length: 5 }, () => creation({ status: at(7) }));
      await commit(...tasks);
      const first = await listed({ limit: 2 });
      expect(first).toMatchObject({ ids: [tasks[4].id, tasks[3].id], total: 5 });
      await commit(completion(tasks[3]));
      expect(await listed({ limit: 3, after: first.next })).toEqual({
        ids: [tasks[2].id, tasks[1].id, tasks[0].id],
        total: 5,
      });
    });

    test("a page stops at its size, but holds at least one task", async () => {
      const tasks = [1, 2, 3].map((time) =>
        creation({ status: at(time), history: JSON.stringify("x".repeat(1000)) }),
      );
      await commit(...tasks);
      expect(await listed({ maxSize: 2500 })).toMatchObject({
        ids: [tasks[2].id, tasks[1].id],
        next: { updatedAt: 2 },
      });
      expect(await listed({ maxSize: 1 })).toMatchObject({ ids: [tasks[2].id], next: { updatedAt: 3 } });
      expect((await listed({ maxSize: 100, history: false })).ids).toHaveLength(3);
    });
  });

  describe("following", () => {
    test("a followed task keeps its events until a grace after its end", async () => {
      const task = creation();
      await commit(task, change(task, { seq: 1, events: ["1"] }), {
        kind: "follow",
        id: task.id,
        home: alice,
      });
      const pause = { state: "TASK_STATE_AUTH_REQUIRED", outOfBand: true, events: ["2", "3"], seq: 3 };
      await commit(change(task, pause), completion(task, { seq: 4 }));
      expect(await store.runs(alice, task.id, 2, 1)).toEqual([pause]);
      await store.prune(Date.now() + FOLLOW_GRACE_MS - 10_000);
      expect(await events(task)).toEqual(["1", "2", "3", '"end"']);
      await store.prune(Date.now() + FOLLOW_GRACE_MS + 10_000);
      expect(await events(task)).toEqual([]);
      expect(await load(task)).toMatchObject({ seq: 4, followed: false, artifacts: '["result"]' });
    });

    test("events that were never folded outlast the grace", async () => {
      const task = creation({ follow: true });
      await commit(task, completion(task, { artifacts: undefined }));
      await store.prune(Date.now() + 2 * FOLLOW_GRACE_MS);
      expect((await load(task)).tail).toEqual(['"end"']);
    });

    test("a node hears of another's change to a followed task", async () => {
      const task = creation({ follow: true });
      await commit(task);
      const other = await open();
      let heads = [];
      const stops = [
        store.watch(() => {}),
        other.watch(async (ids = [task.id]) => {
          heads = await other.heads([...ids, "missing\0"]).catch(() => []);
        }),
      ];
      await commit(change(task, { seq: 1, events: ["1"] }));
      await vi.waitFor(
        () => expect(heads).toEqual([{ id: task.id, state: "TASK_STATE_WORKING", epoch: 1, seq: 1 }]),
        5000,
      );
      for (const stop of stops) stop();
    });
  });

  describe("leases", () => {
    test("a live node's tasks stay its own, and a lapsed node's go to one taker", async () => {
      const other = await open();
      const tasks = Array.from({ length: 10 }, () => creation());
      await store.renew("a", 60_000);
      await commit(...tasks);
      expect(await other.takeLapsed("b", ["hotels"], 100)).toEqual([]);
      await Promise.all([store.renew("a", 0), store.renew("b", 60_000), store.renew("c", 60_000)]);
      expect(await store.takeLapsed("a", ["hotels"], 100)).toEqual([]);
      expect(await other.takeLapsed("b", ["flights"], 100)).toEqual([]);
      const taken = await Promise.all([
        other.takeLapsed("b", ["hotels"], 6),
        store.takeLapsed("c", ["hotels"], 6),
      ]);
      expect(
        taken
          .flat()
          .map(({ id }) => id)
          .sort(),
      ).toEqual(tasks.map(({ id }) => id).sort());
      expect(await load(taken[0][0])).toMatchObject({ holder: "b", epoch: 2, followed: true });
      expect(await commit(...tasks.map((task) => completion(task)))).toEqual(Array(10).fill("stale"));
    });

    test("a lease lapses when its time is up, and a holder that was not relieved carries on", async () => {
      const [kept, lost] = [creation({ home: { ...alice, agent: "flights" } }), creation()];
      await store.renew("a", 50);
      await commit(kept, lost);
      await vi.waitFor(async () => expect(await store.takeLapsed("b", ["hotels"], 5)).toHaveLength(1), 5000);
      expect(await commit(completion(kept), completion(lost))).toEqual(["done", "stale"]);
    });

    test("an active task that was let go is taken at once, and a paused one never", async () => {
      const [handed, paused] = [creation(), creation()];
      await store.renew("a", 60_000);
      await commit(handed, paused, change(handed, { lease: "release" }));
      await commit(change(paused, { lease: "release", state: "TASK_STATE_INPUT_REQUIRED" }));
      expect(await store.takeLapsed("a", ["hotels"], 5)).toEqual([{ id: handed.id, home: alice }]);
    });
  });

  test("retention deletes only the old finished tasks of its agents, and their fingerprints", async () => {
    const create = { contextId: "c", fingerprint: "f" };
    const old = Array.from({ length: 1200 }, (_, n) =>
      creation({ status: at(1), ...(n === 1199 && { create }) }),
    );
    const [recent, paused] = [creation(), creation({ status: at(1), state: "TASK_STATE_INPUT_REQUIRED" })];
    const foreign = creation({ home: { ...alice, agent: "flights" } });
    await commit(recent, paused, foreign, ...old);
    await commit(
      completion(recent, { status: at(100) }),
      ...[foreign, ...old].map((task) => completion(task, { status: at(99) })),
    );
    expect(await store.prune(Date.now())).toBe(false);
    expect(await listed()).toMatchObject({ total: 1202 });
    while (await store.prune(Date.now(), { agents: ["hotels"], finishedBefore: 100 }));
    expect(await listed()).toEqual({ ids: [recent.id, paused.id], total: 2 });
    expect(await commit(creation({ create, status: at(2) }))).toEqual(["done"]);
    expect((await store.agents()).sort()).toEqual(["flights", "hotels"]);
    await store.prune(Date.now(), { agents: ["flights"], finishedBefore: 100 });
    expect(await store.agents()).toEqual(["hotels"]);
  });
});
