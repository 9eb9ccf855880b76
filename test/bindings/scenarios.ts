// One suite for every binding, version and client. Each expects the same results.

import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { foldAll, message, startServer, textOfTask } from "../servers.ts";
import { completes, listen } from "../webhooks/listener.ts";
import { agent, EXTENSION } from "./agent.ts";
import { collect } from "./callers.ts";

/** Serves the mirror agent on every binding until the test ends. */
export const startMirror = (options = {}, definition = agent) =>
  startServer(definition, { grpc: { port: 0 }, push: { only: ["127.0.0.1"] }, ...options });

/** One part of each kind that both versions have. */
export const PARTS = [
  { text: "Zürich 🚀\r\n\ndata: x" },
  { raw: "+/8A", mediaType: "application/octet-stream" },
  { url: "https://files.example/a.png", mediaType: "image/png" },
  { data: { guests: 2, price: 1.5, snake_case: [true, { a: "" }] } },
];

const id = expect.stringMatching(/\S/);
const timestamp = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
const stateOf = ({ status }) => status.state.replace("TASK_STATE_", "");
const counted = (chunks) => Array.from({ length: chunks }, (_, index) => `${index} `).join("");

/** An event in a word: its kind, or the state that it tells of. */
const gist = (event) => (event.statusUpdate ? stateOf(event.statusUpdate) : Object.keys(event)[0]);

const sendText = (caller, text, fields, configuration) =>
  caller.call("SendMessage", { message: message(text, fields), configuration });
const taskOf = async (...sent) => (await sendText(...sent)).task;
const streamText = (caller, text, fields) =>
  caller.stream("SendStreamingMessage", { message: message(text, fields) });
const refused = (call, code) => expect(call).rejects.toMatchObject({ code });

const SCENARIOS = {
  async "a direct message"(caller) {
    const pong = { messageId: id, contextId: id, role: "ROLE_AGENT", parts: [{ text: "pong" }] };
    expect(await sendText(caller, "ping")).toEqual({ message: pong });
    expect(await collect(streamText(caller, "ping"))).toEqual([{ message: pong }]);
  },

  async "every kind of part, there and back"(caller) {
    const sent = message("", { parts: PARTS, contextId: randomUUID(), metadata: { trip: { to: "Paris" } } });
    const { task } = await caller.call("SendMessage", { message: sent });
    expect(task).toEqual({
      id,
      contextId: sent.contextId,
      status: { state: "TASK_STATE_COMPLETED", timestamp },
      artifacts: [{ artifactId: id, parts: PARTS }],
      history: [{ ...sent, taskId: task.id }],
    });
    expect(await caller.call("GetTask", { id: task.id })).toEqual(task);
  },

  async "a file's name, a part's metadata, and null in data"(caller) {
    const parts = [
      { ...PARTS[2], filename: "a.png" },
      { data: { a: null }, metadata: { lang: "de" } },
    ];
    expect((await taskOf(caller, "", { parts })).artifacts[0].parts).toEqual(parts);
  },

  async "a file of 1 MB"(caller) {
    const parts = [{ ...PARTS[1], raw: Buffer.alloc(1e6, 0xfb).toString("base64") }];
    const task = await taskOf(caller, "", { parts }, { historyLength: 1 });
    expect(task.artifacts[0].parts[0].raw === parts[0].raw).toBe(true);
  },

  async "a stream of chunks"(caller) {
    const events = await collect(streamText(caller, "chunks 20"));
    expect([...new Set(events.map(gist))]).toEqual(["task", "WORKING", "artifactUpdate", "COMPLETED"]);
    const chunks = events.flatMap(({ artifactUpdate }) => artifactUpdate ?? []);
    expect(textOfTask({ artifacts: chunks.map(({ artifact }) => artifact) })).toBe(counted(20));
    expect(chunks.at(-1).lastChunk).toBe(true);
    expect(textOfTask(await caller.call("GetTask", { id: events[0].task.id }))).toBe(counted(20));
  },

  async "chunks that append"(caller) {
    expect(textOfTask(foldAll(await collect(streamText(caller, "chunks 3"))))).toBe(counted(3));
  },

  async "each ending and pause, with its words"(caller) {
    for (const [text, state, words] of [
      ["ask", "INPUT_REQUIRED", "Which dates?"],
      ["sign-in", "AUTH_REQUIRED", "Sign in first"],
      ["reject", "REJECTED", "Not today"],
      ["fail", "FAILED", "No rooms"],
    ]) {
      for (const task of [await taskOf(caller, text), foldAll(await collect(streamText(caller, text)))]) {
        expect(stateOf(task)).toBe(state);
        expect(task.status.message).toMatchObject({ role: "ROLE_AGENT", parts: [{ text: words }] });
      }
    }
  },

  async "a question, its answer, and the history"(caller) {
    const { id, contextId } = await taskOf(caller, "ask");
    const task = foldAll(await collect(streamText(caller, "in May", { taskId: id, contextId })));
    expect([task.id, stateOf(task), textOfTask(task)]).toEqual([id, "COMPLETED", "in May"]);
    const said = async (request) =>
      (await caller.call("GetTask", request)).history.map(({ parts }) => parts[0].text);
    expect(await said({ id })).toEqual(["ask", "Which dates?", "in May"]);
    expect(await said({ id, historyLength: 1 })).toEqual(["in May"]);
  },

  async "a send that returns at once, and a cancel"(caller) {
    const { id, ...task } = await taskOf(caller, "hold", {}, { returnImmediately: true });
    expect(stateOf(task)).toMatch(/^(SUBMITTED|WORKING)$/);
    expect(stateOf(await caller.call("CancelTask", { id }))).toBe("CANCELED");
    expect(stateOf(await caller.call("GetTask", { id }))).toBe("CANCELED");
  },

  async "a subscription"(caller) {
    const { id } = await taskOf(caller, "hold", {}, { returnImmediately: true });
    const events = [];
    for await (const event of caller.stream("SubscribeToTask", { id })) {
      if (events.push(event) === 1) await caller.call("CancelTask", { id });
    }
    expect([events[0].task.id, gist(events.at(-1))]).toEqual([id, "CANCELED"]);
  },

  async "the errors of a missing task"(caller) {
    await refused(caller.call("GetTask", { id: "missing" }), "TASK_NOT_FOUND");
    await refused(caller.call("CancelTask", { id: "missing" }), "TASK_NOT_FOUND");
    await refused(sendText(caller, "hi", { taskId: "missing" }), "TASK_NOT_FOUND");
  },

  async "the errors of a finished task"(caller) {
    const { id } = await taskOf(caller, "hi");
    await refused(caller.call("CancelTask", { id }), "TASK_NOT_CANCELABLE");
    await refused(sendText(caller, "again", { taskId: id }), "UNSUPPORTED_OPERATION");
  },

  async "an error in place of a stream"(caller) {
    const { id } = await taskOf(caller, "hi");
    await refused(collect(caller.stream("SubscribeToTask", { id })), "UNSUPPORTED_OPERATION");
    await refused(collect(caller.stream("SubscribeToTask", { id: "missing" })), "TASK_NOT_FOUND");
  },

  async "an extension that is asked for"(caller, { version }) {
    const headers = { [version === "0.3" ? "x-a2a-extensions" : "a2a-extensions"]: `urn:other,${EXTENSION}` };
    const answer = await caller.call("SendMessage", { message: message("extensions") }, headers);
    expect(answer.message.parts).toEqual([{ data: { extensions: [EXTENSION] } }]);
  },

  async "a webhook config, made and read"(caller) {
    const [{ id: taskId }, hook] = await Promise.all([taskOf(caller, "ask"), listen()]);
    const config = { taskId, id: "first", url: hook.url };
    expect(await caller.call("CreateTaskPushNotificationConfig", { ...config, token: "t0" })).toEqual(config);
    expect(await caller.call("GetTaskPushNotificationConfig", { taskId, id: "first" })).toEqual(config);
    await sendText(caller, "in May", { taskId });
    expect((await hook.until(completes)).headers["x-a2a-notification-token"]).toBe("t0");
  },

  async "webhook configs, listed and deleted"(caller) {
    const [{ id: taskId }, { url }] = await Promise.all([taskOf(caller, "ask"), listen()]);
    const configs = ["a", "b"].map((id) => ({ taskId, id, url }));
    for (const config of configs) await caller.call("CreateTaskPushNotificationConfig", config);
    const list = async () => (await caller.call("ListTaskPushNotificationConfigs", { taskId })).configs ?? [];
    expect(await list()).toEqual(configs);
    await caller.call("DeleteTaskPushNotificationConfig", { taskId, id: "a" });
    expect(await list()).toEqual([configs[1]]);
    await caller.call("DeleteTaskPushNotificationConfig", { taskId, id: "b" });
    expect(await list()).toEqual([]);
  },

  async "a webhook sent with its message"(caller, { version }) {
    const hook = await listen();
    const authentication = { scheme: "Bearer", credentials: "c0" };
    await sendText(caller, "hi", {}, { taskPushNotificationConfig: { url: hook.url, authentication } });
    const { headers, json } = await hook.until(completes);
    expect(headers.authorization).toBe("Bearer c0");
    expect(json.kind).toBe(version === "0.3" ? "task" : undefined);
  },
};

/** What 0.3 cannot say. */
const SINCE_1_0 = {
  async "a list, page by page"(caller) {
    const contextId = randomUUID();
    const made = [];
    for (const text of ["one", "ask", "three"]) made.unshift((await taskOf(caller, text, { contextId })).id);
    const list = (fields) => caller.call("ListTasks", { contextId, ...fields });
    const first = await list({ pageSize: 2 });
    const second = await list({ pageSize: 2, pageToken: first.nextPageToken, includeArtifacts: true });
    expect([...first.tasks, ...second.tasks].map((task) => task.id)).toEqual(made);
    expect([first.totalSize, first.tasks[0].artifacts, textOfTask(second.tasks[0])]).toEqual([
      3,
      undefined,
      "one",
    ]);
    expect(second.nextPageToken).toBeFalsy();
    expect((await list({ status: "TASK_STATE_INPUT_REQUIRED" })).tasks).toMatchObject([{ id: made[1] }]);
    expect((await list({ statusTimestampAfter: "2001-01-01T00:00:00Z" })).tasks).toHaveLength(3);
    expect((await list({ statusTimestampAfter: "2999-01-01T00:00:00Z" })).tasks ?? []).toEqual([]);
  },

  async "no history, when none is wanted"(caller) {
    const task = await taskOf(caller, "hi", {}, { historyLength: 0 });
    expect(task).not.toHaveProperty("history");
    expect(await caller.call("GetTask", { id: task.id, historyLength: 0 })).toEqual(task);
  },

  async "data that is no object, and text with a media type"(caller) {
    const parts = [
      { text: "# Hi", mediaType: "text/markdown" },
      { data: [1, "a"] },
      { data: "a" },
      { data: 0 },
    ];
    expect((await taskOf(caller, "", { parts })).artifacts[0].parts).toEqual(parts);
  },
};

/**
 * Declares the suite for one way of calling. `connect` gives a caller for a started server. `faults` names the
 * scenarios that a peer's client cannot pass, each with the reason. They must fail, so that none outlives its cause.
 */
export function testScenarios(way, connect, faults = {}) {
  for (const [name, run] of Object.entries({ ...SCENARIOS, ...(way.version === "1.0" && SINCE_1_0) })) {
    const attempt = async () => run(await connect((await startMirror()).server, way), way);
    if (name in faults) test.fails(`${name}: ${faults[name]}`, attempt);
    else test(name, attempt);
  }
}
