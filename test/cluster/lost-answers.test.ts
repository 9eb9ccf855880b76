// The Postgres store, when a connection drops in the middle of a call.

import { describe, expect, test } from "vitest";
import { scopeOf } from "../../src/store/contract.ts";
import { postgresStore } from "../../src/store/postgres/store.ts";
import { freshPostgres, postgresUrl } from "../postgres.ts";
import { alice, change, closedAfterTest, completion, creation, everything } from "../store-fixtures.ts";
import { linkTo } from "./link.ts";

const transient = expect.objectContaining({ name: "StoreError", transient: true });
const webhook = { id: "w", config: "", secrets: "s", cursor: 0, pending: "p" };

async function linked() {
  const url = freshPostgres();
  const link = await linkTo(url);
  const [store, other] = await Promise.all(
    [link.url, url].map((each) => closedAfterTest(postgresStore(each))),
  );
  return { link, store, other, load: ({ id }) => store.load(scopeOf(alice), id) };
}

describe.skipIf(!postgresUrl)("on Postgres", () => {
  /** Writes of every result, none of which may be made twice. */
  async function mixed(store) {
    const create = { contextId: "c", fingerprint: "f" };
    const [first, ending, canceled, fresh] = [
      creation({ create }),
      creation(),
      creation(),
      creation({ webhook }),
    ];
    await store.commit("a", [first, ending, canceled]);
    const writes = [
      fresh,
      creation({ create }),
      completion(ending),
      change(canceled, { events: ["1"] }),
      change(first, { epoch: 9 }),
    ];
    return { writes, results: ["done", { repeatOf: first.id }, "done", "done", "stale"] };
  }

  async function expectMadeOnce(store) {
    const { tasks, total } = await store.list(scopeOf(alice), everything);
    expect([total, await store.webhookBacklog(["hotels"])]).toEqual([4, 1]);
    expect(tasks.map(({ epoch, seq }) => `${epoch} ${seq}`).sort()).toEqual(["1 0", "1 0", "1 1", "2 1"]);
  }

  test("writes whose answer was lost get their first results, beside new writes", async () => {
    const { link, store } = await linked();
    const { writes, results } = await mixed(store);
    link.loseAnswerTo(".commit_");
    expect(await store.commit("a", writes)).toEqual(writes.map(() => transient));
    link.loseAnswerTo(".settle_");
    expect(await store.commit("a", writes)).toEqual(writes.map(() => transient));
    expect(await store.commit("a", [change(writes[2]), ...writes])).toEqual(["stale", ...results]);
    await expectMadeOnce(store);
  });

  test("a commit that arrives after its second try changes nothing", async () => {
    const { link, store } = await linked();
    const { writes, results } = await mixed(store);
    const delayed = link.delay(".commit_");
    expect(await store.commit("a", writes)).toEqual(writes.map(() => transient));
    link.loseAnswerTo(".settle_");
    expect(await store.commit("a", writes)).toEqual(writes.map(() => transient));
    expect(await store.commit("a", writes)).toEqual(results);
    await (await delayed)();
    await expectMadeOnce(store);
  });

  test("a write that a load has found missing stays missing", async () => {
    const { link, store, load } = await linked();
    const task = creation();
    const delayed = link.delay(".commit_");
    await store.commit("a", [task]);
    expect(await load(task)).toBeUndefined();
    await (await delayed)();
    expect(await load(task)).toBeUndefined();
  });

  test("a write keeps its first result though another node has changed the task since", async () => {
    const { link, store, other } = await linked();
    const task = creation();
    link.loseAnswerTo(".commit_");
    await store.commit("a", [task]);
    expect(await other.commit("b", [completion(task)])).toEqual(["done"]);
    expect(await store.commit("a", [task])).toEqual(["done"]);
  });

  describe.each([
    ["takeLapsed", ".take_lapsed_"],
    ["claimWebhooks", ".claim_webhooks_"],
  ])("%s", (method, statement) => {
    async function twoFree() {
      const { link, store } = await linked();
      await store.commit("gone", [creation({ webhook }), creation({ webhook })]);
      const take = async () =>
        (await store[method]("a", ["hotels"], 1)).map(({ taskId, id }) => taskId ?? id);
      return { link, take };
    }

    test("gives next time what it took without being able to say so", async () => {
      const { link, take } = await twoFree();
      link.loseAnswerTo(statement);
      await expect(take()).rejects.toEqual(transient);
      expect(new Set([...(await take()), ...(await take())]).size).toBe(2);
      expect(await take()).toEqual([]);
    });

    test("takes nothing when it arrives after its second try", async () => {
      const { link, take } = await twoFree();
      const delayed = link.delay(statement);
      await expect(take()).rejects.toEqual(transient);
      const first = await take();
      await (await delayed)();
      expect(new Set([...first, ...(await take())]).size).toBe(2);
    });
  });
});
