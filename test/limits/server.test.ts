// Each limit of a server, at its last allowed value and at the next.

import { describe, expect, test } from "vitest";
import { methodsOf } from "../../src/bindings/grpc/methods.ts";
import { requestToV03 } from "../../src/protocol/v03/requests.ts";
import { generateSigningKey } from "../../src/server/index.ts";
import { rawCaller, WAYS } from "../bindings/callers.ts";
import { startMirror } from "../bindings/scenarios.ts";
import { freshStore, message, STORES, startServer, textOfTask } from "../servers.ts";

const COMPLETED = "TASK_STATE_COMPLETED";
const lists = (depth) => (depth === 0 ? 1 : [lists(depth - 1)]);
const objects = (depth) => (depth === 0 ? 1 : { a: objects(depth - 1) });

/** Gives what `call` gives at `limit`, and expects an error that states the limit just past it. */
async function upTo(limit, call, past = limit + 1) {
  await expect(call(past)).rejects.toThrow(String(limit));
  return call(limit);
}

describe.each(WAYS)("$binding $version", ({ binding, version }) => {
  async function start(options) {
    // With an empty `only`, configs are taken and no webhook is ever resolved or called.
    const { server } = await startMirror({ push: { only: [] }, ...options });
    const caller = rawCaller(server, { binding, version });
    const send = async (fields) =>
      (await caller.call("SendMessage", { message: message("hi", fields) })).task;
    return { caller, send };
  }

  test("a request of exactly limits.bytes", async () => {
    const { caller } = await start({ limits: { bytes: 5000 } });
    const sent = message("ping");
    const padded = (length) => ({ message: sent, metadata: { pad: "a".repeat(length) } });
    const isOld = version === "0.3";
    const request = padded(1000);
    const params = isOld
      ? requestToV03("SendMessage", request, binding === "JSONRPC" ? "schema" : "proto")
      : request;
    const method = isOld ? "message/send" : "SendMessage";
    const { length } = {
      JSONRPC: () => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
      "HTTP+JSON": () => JSON.stringify(params),
      GRPC: () => methodsOf(version).get("SendMessage").request.encode(params),
    }[binding]();
    const answer = await upTo(5000, (size) => caller.call("SendMessage", padded(1000 + size - length)));
    expect(answer.message.parts).toEqual([{ text: "pong" }]);
  });

  test("data and metadata 64 deep, 1,000 parts, and ids of 1,024 characters", async () => {
    const { caller, send } = await start();
    for (const nest of [lists, objects]) {
      const { artifacts } = await upTo(64, (depth) => send({ parts: [{ data: nest(depth) }] }));
      expect(artifacts[0].parts).toEqual([{ data: nest(64) }]);
    }
    const { history } = await upTo(64, (depth) => send({ metadata: objects(depth) }));
    expect(history[0].metadata).toEqual(objects(64));
    const { artifacts } = await upTo(1000, (count) => send({ parts: Array(count).fill({ data: {} }) }));
    expect(artifacts[0].parts).toHaveLength(1000);
    for (const field of ["messageId", "contextId"])
      expect(
        (await upTo(1024, (length) => send({ [field]: "語".repeat(length) }))).history[0][field],
      ).toHaveLength(1024);
    const missing = upTo(1024, (length) => caller.call("GetTask", { id: "語".repeat(length) }));
    await expect(missing).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
  });

  test("a webhook's URL of 4,096 characters and secrets of 8,192, and 32 webhooks on a task", async () => {
    const { caller, send } = await start();
    const { id: taskId } = await send({ parts: [{ text: "ask" }] });
    const url = "https://hooks.example/";
    const create = (fields) =>
      caller.call("CreateTaskPushNotificationConfig", { taskId, id: "1", url, ...fields });
    await upTo(4096, (length) => create({ url: url.padEnd(length, "a") }));
    await upTo(8192, (length) => create({ token: "a".repeat(length) }));
    await upTo(8192, (length) =>
      create({ authentication: { scheme: "Bearer", credentials: "a".repeat(length) } }),
    );
    await Promise.all(Array.from({ length: 31 }, (_, index) => create({ id: String(index + 2) })));
    await expect(create({ id: "33" })).rejects.toThrow("32");
    expect((await caller.call("ListTaskPushNotificationConfigs", { taskId })).configs).toHaveLength(32);
  });

  test('a made-up context of 20 characters under auth: "none"', async () => {
    const { send } = await start({ auth: "none" });
    expect((await upTo(20, (length) => send({ contextId: "c".repeat(length) }), 19)).status.state).toBe(
      COMPLETED,
    );
  });

  if (version === "0.3") return;

  test("pages of 50 tasks, or of 100", async () => {
    const { caller, send } = await start();
    const contextId = "c".repeat(30);
    await Promise.all(Array.from({ length: 101 }, () => send({ contextId })));
    expect((await caller.call("ListTasks", { contextId })).tasks).toHaveLength(50);
    expect(
      (await upTo(100, (pageSize) => caller.call("ListTasks", { contextId, pageSize }))).tasks,
    ).toHaveLength(100);
  });
});

test.each(STORES)("%s keeps ids of 1,024 characters that do not compress, and data 64 deep", async (kind) => {
  const run = (task) => task.message.parts;
  const { send, call } = await startServer({ run }, { store: await freshStore(kind), push: { only: [] } });
  const id = Array.from({ length: 1024 }, (_, index) =>
    String.fromCharCode(0x4e00 + ((index * 7919) % 20_000)),
  ).join("");
  const task = await send("hi", { messageId: id, contextId: id, parts: [{ data: objects(64) }] });
  expect((await call("ListTasks", { contextId: id, includeArtifacts: true })).tasks).toEqual([task]);
  const config = { taskId: task.id, id, url: "https://hooks.example/" };
  await call("CreateTaskPushNotificationConfig", config);
  expect(await call("GetTaskPushNotificationConfig", config)).toEqual(config);
});

test("four signing keys, and a webhook key of 32 characters", async () => {
  const start = (options) => startServer({ run() {} }, options);
  const keys = await Promise.all(Array.from({ length: 5 }, () => generateSigningKey()));
  await upTo(4, (count) => start({ signingKey: keys.slice(0, count) }));
  await upTo(32, (length) => start({ push: { key: "k".repeat(length) } }), 31);
});

describe("a turn", () => {
  /** The log's last error for a turn that runs `work` at `past`, once it has completed at `limit`. */
  async function faultPast(limit, work, limits) {
    const { send, log } = await startServer({ run: (task) => work(task, Number(task.text)) }, { limits });
    expect((await send(String(limit))).status.state).toBe(COMPLETED);
    expect((await send(String(limit + 1))).status.state).toBe("TASK_STATE_FAILED");
    return log.at(-1).err.message;
  }

  test("may have a step that is saved in limits.bytes", async () => {
    const saved = (size) => "a".repeat(size - '{"turn":1,"result":""}'.length);
    const work = async (task, size) => void (await task.step("big", () => saved(size)));
    expect(await faultPast(2000, work, { bytes: 2000 })).toContain("2000");
  });

  test("may write data 64 deep, and an artifact id of 1,024 characters", async () => {
    expect(await faultPast(64, (_task, depth) => ({ data: objects(depth) }))).toContain("64");
    const write = (task, length) => task.artifact({ artifactId: "a".repeat(length) }, "hi");
    expect(await faultPast(1024, write)).toContain("1024");
  });

  test("counts an event in bytes, not in characters", async () => {
    const { send } = await startServer(
      { run: ({ text }) => "語".repeat(Number(text)) },
      { limits: { bytes: 3000 } },
    );
    expect(textOfTask(await send("900"))).toHaveLength(900);
    expect((await send("1000")).status.state).toBe("TASK_STATE_FAILED");
  });

  test("may be answered until the history reaches limits.taskSize", async () => {
    const { send, get } = await startServer(
      { run: (task) => task.ask("More?") },
      { limits: { taskSize: 10_000 } },
    );
    const { id: taskId } = await send("a".repeat(4000));
    await send("a".repeat(4000), { taskId });
    await expect(send("a".repeat(2000), { taskId })).rejects.toThrow("10000");
    expect((await get(taskId)).status.state).toBe("TASK_STATE_INPUT_REQUIRED");
  });
});
