import { describe, expect, test } from "vitest";
import { bob, storeKinds } from "../../test/store-fixtures.ts";
import { pushNode, scope, workingTask } from "../../test/webhooks/nodes.ts";
import { scopeOf } from "../store/contract.ts";
import { memoryStore } from "../store/memory.ts";

// No node is started here, so nothing is resolved or dialled.
const url = "https://hooks.example.com/a2a";
const secrets = {
  token: "s3cret-token",
  authentication: { scheme: "Bearer", credentials: "s3cret-credentials" },
};

describe.each(storeKinds())("on $name", (kind) => {
  async function start(options) {
    const store = await kind.make()();
    const { push } = await pushNode(store, options);
    const { id: taskId } = await workingTask(store);
    const create = (config) => push.create(scope, { taskId, url, ...config }, "1.0");
    const ids = async (page) => (await push.list(scope, { taskId, ...page })).configs.map(({ id }) => id);
    return { store, push, taskId, create, ids };
  }

  test("a config comes back without its secrets", async () => {
    const { push, taskId, create } = await start();
    const shown = { id: "one", taskId, url, authentication: { scheme: "Bearer" } };
    expect(await create({ id: "one", ...secrets })).toStrictEqual(shown);
    expect(await push.get(scope, { taskId, id: "one" })).toStrictEqual(shown);
    expect(await push.list(scope, { taskId })).toStrictEqual({ configs: [shown], nextPageToken: "" });
  });

  test("with a key, the store never sees a secret", async () => {
    const { store, create } = await start({ key: "k".repeat(32) });
    await create(secrets);
    const claimed = await store.claimWebhooks("reader", [scope.agent], 10);
    expect(claimed[0].secrets).toMatch(/^sealed1\./);
    expect(JSON.stringify(claimed)).not.toContain("s3cret");
  });

  test("deleting a config between two pages skips and repeats no other", async () => {
    const { push, taskId, create, ids } = await start();
    for (const id of "abcde") await create({ id });
    const { nextPageToken: pageToken } = await push.list(scope, { taskId, pageSize: 2 });
    await push.delete(scope, { taskId, id: "b" });
    expect(await ids({ pageSize: 2, pageToken })).toEqual(["c", "d"]);
    expect((await push.list(scope, { taskId, pageSize: 3, pageToken })).nextPageToken).toBe("");
    await expect(ids({ pageToken: "junk" })).rejects.toMatchObject({ code: "INVALID_PARAMS" });
  });

  test("a burst of configs stops at the limit, where one can still be replaced", async () => {
    const { push, taskId, create, ids } = await start({ maxPerTask: 2 });
    const results = await Promise.allSettled([..."abcde"].map((id) => create({ id })));
    expect(results[2].reason.message).toMatch(/limit of 2 configs/);
    await create({ id: "a", url: `${url}/new` });
    expect(await ids()).toEqual(["b", "a"]);
    await expect(push.checkRoom(scope, taskId, { url }, "1.0")).rejects.toThrow(/limit of 2/);
    await expect(push.join(scope, taskId, { url }, "1.0")).rejects.toThrow(/limit of 2/);
  });

  test("a repeated message adds its config only if the task has none like it", async () => {
    const { store, push } = await start();
    const { id } = await workingTask(store, push.accept({ url, ...secrets }, "1.0"));
    const serials = async () =>
      (await store.webhooks({ ...scope, owner: "alice" }, id)).map(({ serial }) => serial);
    const [first] = await serials();
    await push.join(scope, id, { url, ...secrets }, "1.0");
    expect(await serials()).toEqual([first]);
    await push.join(scope, id, { url, token: "another" }, "1.0");
    await push.join(scope, id, { url: `${url}/2` }, "1.0");
    expect(await serials()).toEqual([first + 1, first + 2]);
  });

  test("to someone else, the task is missing", async () => {
    const { push, taskId, create, ids } = await start();
    await create({ id: "one" });
    for (const operation of ["create", "get", "list", "delete"]) {
      await expect(push[operation](scopeOf(bob), { taskId, id: "one", url }, "1.0")).rejects.toMatchObject({
        code: "TASK_NOT_FOUND",
        message: `There is no task "${taskId}"`,
      });
    }
    expect(await ids()).toEqual(["one"]);
  });
});

test.each([
  [{ url: "ftp://example.com/s3cret" }, "url", /http:\/\/ or https:\/\//],
  [{ url: "/s3cret" }, "url", /whole/],
  [{ url: "https://example.com/s3cret\r\nx" }, "url", /whole/],
  [{ url: `https://example.com/${"s3cret".repeat(1000)}` }, "url", /at most 4096/],
  [{ url: "https://me:s3cret@example.com" }, "url", /authentication/],
  [{ url: "http://10.0.0.1/s3cret" }, "url", /not a public address.*push\.allow/],
  [{ token: "s3cret\r\nx: y" }, "token", /line break/],
  [{ token: "s3cret " }, "token", /either end/],
  [{ token: "s3cret→" }, "token", /ASCII/],
  [{ token: "s3cret".repeat(2000) }, "token", /at most 8192/],
  [{ authentication: { scheme: "Bearer s3cret" } }, "authentication.scheme", /scheme/],
  [
    { authentication: { scheme: "Basic", credentials: "s3cret\n" } },
    "authentication.credentials",
    /line break/,
  ],
])("bad config %# is refused by field, and no secret is quoted", async (config, field, description) => {
  const store = memoryStore();
  const { push } = await pushNode(store);
  const { id: taskId } = await workingTask(store);
  const error = await push.create(scope, { taskId, url, ...config }, "1.0").catch((error) => error);
  expect(error.details[0].fieldViolations).toEqual([
    { field, description: expect.stringMatching(description) },
  ]);
  expect(error.message).not.toContain("s3cret");
  expect(() => push.accept({ url, ...config }, "1.0")).toThrow(`taskPushNotificationConfig.${field} `);
});

test.each([
  [{ alow: [] }, /push has no "alow"/],
  [{ allow: "localhost" }, /push\.allow must be a list/],
  [{ timeout: 0 }, /push\.timeout must be between/],
  [{ giveUpAfter: "a day" }, /push\.giveUpAfter must be/],
  [{ concurrency: 0 }, /push\.concurrency must be a whole number/],
])("the options %j are refused", (options, message) =>
  expect(pushNode(memoryStore(), options)).rejects.toThrow(message),
);
