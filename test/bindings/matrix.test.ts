import { describe, expect, test } from "vitest";
import { message, textOfTask } from "../servers.ts";
import { listen } from "../webhooks/listener.ts";
import { agent, EXTENSION } from "./agent.ts";
import { collect, rawCaller, WAYS } from "./callers.ts";
import { PARTS, startMirror, testScenarios } from "./scenarios.ts";

const REQUIRED = "urn:example:consent";
const demanding = {
  ...agent,
  capabilities: { extensions: [{ uri: EXTENSION }, { uri: REQUIRED, required: true }] },
};

describe.each(WAYS)("$binding $version", (way) => {
  const header = way.version === "0.3" ? "x-a2a-extensions" : "a2a-extensions";
  const start = async (...setUp) => rawCaller((await startMirror(...setUp)).server, way);

  testScenarios(way, rawCaller);

  test("a task made here reads the same, and takes its answer, over every other way", async () => {
    const { server } = await startMirror();
    const here = rawCaller(server, way);
    for (const there of WAYS.map((other) => rawCaller(server, other))) {
      const { task } = await here.call("SendMessage", { message: message("ask") });
      expect(await there.call("GetTask", { id: task.id })).toEqual(task);
      const answered = await there.call("SendMessage", {
        message: message("", { taskId: task.id, parts: PARTS }),
      });
      expect(answered.task.artifacts[0].parts).toEqual(PARTS);
      expect(await here.call("GetTask", { id: task.id })).toEqual(answered.task);
    }
  });

  test("a response and a stream name the extensions that are active, and no others", async () => {
    const caller = await start();
    for (const operation of ["SendMessage", "SendStreamingMessage"]) {
      await collect(
        caller.stream(operation, { message: message("hi") }, { [header]: `urn:other , ${EXTENSION}` }),
      );
      expect(caller.headers[header]).toBe(EXTENSION);
    }
    const unasked = await caller.call("SendMessage", { message: message("extensions") });
    expect(unasked.message.parts).toEqual([{ data: { extensions: [] } }]);
    expect(caller.headers).not.toHaveProperty(header);
  });

  test("a task's handler sees the extensions of its own turn", async () => {
    const run = (task) => task.ask({ data: { extensions: task.extensions } });
    const caller = await start({}, { ...agent, run });
    const seen = ({ task }) => task.status.message.parts[0].data.extensions;
    const first = await caller.call("SendMessage", { message: message("hi") }, { [header]: EXTENSION });
    const second = await caller.call("SendMessage", { message: message("hi", { taskId: first.task.id }) });
    expect([seen(first), seen(second)]).toEqual([[EXTENSION], []]);
  });

  test("an A2AError from another copy of the package keeps its code", async () => {
    const { A2AError } = await import("../../dist/index.js");
    const reply = () => Promise.reject(new A2AError("CONTENT_TYPE_NOT_SUPPORTED", "Send a PDF"));
    const caller = await start({}, { ...agent, reply });
    await expect(caller.call("SendMessage", { message: message("hi") })).rejects.toMatchObject({
      code: "CONTENT_TYPE_NOT_SUPPORTED",
      message: expect.stringContaining("Send a PDF"),
    });
  });

  test("a send without a required extension is refused, in words that name it and its header", async () => {
    const caller = await start({}, demanding);
    for (const operation of ["SendMessage", "SendStreamingMessage"]) {
      const error = await caller
        .call(operation, { message: message("hi") }, { [header]: EXTENSION })
        .catch((e) => e);
      expect(error.code).toBe("EXTENSION_SUPPORT_REQUIRED");
      expect(error.message).toContain(REQUIRED);
      expect(error.message.toLowerCase()).toContain(` ${header} header`);
    }
    const { task } = await caller.call("SendMessage", { message: message("hi") }, { [header]: REQUIRED });
    expect(textOfTask(task)).toBe("hi");
  });

  test("what the card turns off is refused with its own error", async () => {
    const capabilities = { streaming: false, pushNotifications: false };
    const caller = await start({}, { ...agent, capabilities });
    const config = { taskId: "t", id: "c", url: "http://127.0.0.1/" };
    for (const [operation, request, code] of [
      ["SendStreamingMessage", { message: message("hi") }, "UNSUPPORTED_OPERATION"],
      ["SubscribeToTask", { id: "t" }, "UNSUPPORTED_OPERATION"],
      ["GetExtendedAgentCard", {}, "UNSUPPORTED_OPERATION"],
      ["CreateTaskPushNotificationConfig", config, "PUSH_NOTIFICATION_NOT_SUPPORTED"],
      ["GetTaskPushNotificationConfig", { taskId: "t", id: "c" }, "PUSH_NOTIFICATION_NOT_SUPPORTED"],
      ["ListTaskPushNotificationConfigs", { taskId: "t" }, "PUSH_NOTIFICATION_NOT_SUPPORTED"],
      ["DeleteTaskPushNotificationConfig", { taskId: "t", id: "c" }, "PUSH_NOTIFICATION_NOT_SUPPORTED"],
    ])
      await expect(caller.call(operation, request), operation).rejects.toMatchObject({ code });
  });

  test("a file outside the input modes is refused, whatever the case and parameters of its type", async () => {
    const caller = await start({}, { ...agent, defaultInputModes: ["text", "image/*"] });
    const send = (mediaType) =>
      caller.call("SendMessage", { message: message("", { parts: [{ raw: "AA==", mediaType }] }) });
    for (const type of ["IMAGE/PNG", "text/plain; charset=utf-8"])
      expect(await send(type)).toHaveProperty("task");
    await expect(send("audio/ogg")).rejects.toMatchObject({ code: "CONTENT_TYPE_NOT_SUPPORTED" });
  });

  test("a character that the agent cuts between two chunks arrives whole", async () => {
    const caller = await start(
      {},
      {
        ...agent,
        async *run() {
          yield* "a🚀🚀b\ud83d".split("");
        },
      },
    );
    const events = await collect(caller.stream("SendStreamingMessage", { message: message("hi") }));
    const chunks = events.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact.parts ?? []);
    expect(chunks.map(({ text }) => text.toWellFormed()).join("")).toBe("a🚀🚀b\ufffd");
  });

  test("a second cancel returns the task, and a message to a working task is refused", async () => {
    const caller = await start();
    const configuration = { returnImmediately: true };
    const { id } = (await caller.call("SendMessage", { message: message("hold"), configuration })).task;
    await expect(
      caller.call("SendMessage", { message: message("yes", { taskId: id }) }),
    ).rejects.toMatchObject({
      code: "UNSUPPORTED_OPERATION",
    });
    expect(await caller.call("CancelTask", { id })).toEqual(await caller.call("CancelTask", { id }));
  });

  test("a subscription to a paused task stays open for its next turn", async () => {
    const caller = await start();
    const { id } = (await caller.call("SendMessage", { message: message("ask") })).task;
    const events = caller.stream("SubscribeToTask", { id });
    expect((await events.next()).value.task.status.state).toBe("TASK_STATE_INPUT_REQUIRED");
    await caller.call("SendMessage", { message: message("in May", { taskId: id }) });
    expect((await collect(events)).at(-1).statusUpdate.status.state).toBe("TASK_STATE_COMPLETED");
  });

  test("a message that is sent twice gives one task", async () => {
    const caller = await start();
    const request = { message: message("hi") };
    expect(await caller.call("SendMessage", request)).toEqual(await caller.call("SendMessage", request));
  });

  test("a webhook config's id may hold what a path or a resource name treats as its own", async () => {
    const caller = await start();
    const taskId = (await caller.call("SendMessage", { message: message("ask") })).task.id;
    const { url } = await listen();
    const key = { taskId, id: "a/b:c d%?é" };
    await caller.call("CreateTaskPushNotificationConfig", { ...key, url });
    expect(await caller.call("GetTaskPushNotificationConfig", key)).toEqual({ ...key, url });
    await caller.call("DeleteTaskPushNotificationConfig", key);
    await expect(caller.call("GetTaskPushNotificationConfig", key)).rejects.toMatchObject({
      code: "TASK_NOT_FOUND",
    });
  });
});
