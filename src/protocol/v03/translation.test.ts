import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { arbitrary } from "../../../test/arbitraries.ts";
import { methodsOf } from "../../bindings/grpc/methods.ts";
import { A2AError, ERRORS } from "../errors.ts";
import { sortedJson } from "../json.ts";
import { OPERATIONS } from "../operations.ts";
import { readReply, readRequest } from "../read.ts";
import { mergedCard } from "./card.ts";
import { codeOfV03Type, toV03Error } from "./errors.ts";
import { requestFromV03, requestToV03 } from "./requests.ts";
import { eventToV03, responseFromV03, responseToV03, taskToV03 } from "./responses.ts";

const sent = (value) => JSON.parse(JSON.stringify(value));
const read = (operation, params, dialect) =>
  readRequest(OPERATIONS[operation].request, requestFromV03(operation, params, dialect));
const hi = { messageId: "m", role: "ROLE_USER", parts: [{ text: "hi" }] };

/** Takes out of a generated value what 0.3 has no place for. */
function within03(value, proto) {
  if (Array.isArray(value)) return value.map((item) => within03(item, proto));
  if (typeof value !== "object" || value === null) return value;
  const lacked = [
    ...(proto ? ["referenceTaskIds"] : []),
    ...("text" in value || "data" in value ? ["filename", "mediaType"] : []),
  ];
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key, inner]) => !lacked.includes(key) && !(key === "metadata" && sortedJson(inner) === "{}"))
      .map(([key, inner]) => [key, key === "data" || key === "metadata" ? inner : within03(inner, proto)]),
  );
}

const { response: streamCodec } = methodsOf("0.3").get("SubscribeToTask");
test.each([
  ["JSON-RPC", "schema", sent],
  ["HTTP+JSON", "proto", sent],
  ["gRPC", "proto", (value) => streamCodec.decode(streamCodec.encode(sent(value)))],
])("every event comes back unchanged through 0.3 on %s", (_, dialect, carry) =>
  fc.assert(
    fc.property(arbitrary("StreamResponse"), (generated) => {
      const event = within03(generated, dialect === "proto");
      const before = sortedJson(event);
      const back = responseFromV03("SubscribeToTask", carry(eventToV03(event, dialect)), dialect);
      expect(sortedJson(readReply("StreamResponse", back))).toBe(before);
      expect(sortedJson(event)).toBe(before);
    }),
    { seed: 7, numRuns: 150 },
  ),
);

test("a task has kinds, lower-case states and file objects, and reads back", () => {
  const task = {
    id: "t",
    contextId: "c",
    status: { state: "TASK_STATE_INPUT_REQUIRED", message: { ...hi, role: "ROLE_AGENT" } },
    artifacts: [
      { artifactId: "a", parts: [{ raw: "AAE=", filename: "f", mediaType: "x/y" }, { data: [1] }] },
    ],
  };
  expect(sent(taskToV03(task))).toEqual({
    kind: "task",
    id: "t",
    contextId: "c",
    status: {
      state: "input-required",
      message: { kind: "message", messageId: "m", role: "agent", parts: [{ kind: "text", text: "hi" }] },
    },
    artifacts: [
      {
        artifactId: "a",
        parts: [
          { kind: "file", file: { bytes: "AAE=", name: "f", mimeType: "x/y" } },
          { kind: "data", data: { value: [1] }, metadata: { data_part_compat: true } },
        ],
      },
    ],
  });
  const readTask = (json) => readReply("Task", responseFromV03("GetTask", json, "schema"));
  expect(readTask(sent(taskToV03(task)))).toEqual(task);
  expect(() => readTask("a task")).toThrow(/invalid Task/);
});

test.each([
  ["WORKING", false],
  ["INPUT_REQUIRED", true],
  ["AUTH_REQUIRED", true],
  ["CANCELED", true],
])("a status of %s is final: %s", (state, final) => {
  const statusUpdate = { taskId: "t", contextId: "c", status: { state: `TASK_STATE_${state}` } };
  expect(eventToV03({ statusUpdate }, "schema")).toMatchObject({ kind: "status-update", final });
});

describe("a server reads", () => {
  test.each([
    ["schema", undefined, undefined],
    ["schema", {}, undefined],
    ["schema", { blocking: false }, true],
    ["proto", undefined, undefined],
    ["proto", {}, true],
    ["proto", { blocking: true }, undefined],
  ])(
    "in the %s dialect the configuration %j as returnImmediately: %s",
    (dialect, configuration, expected) => {
      const request = read("SendMessage", { message: hi, configuration }, dialect);
      expect(request.configuration?.returnImmediately).toBe(expected);
    },
  );

  test("a historyLength of 0 as no limit only where the proto's default made it", () => {
    expect(read("GetTask", { name: "tasks/t", historyLength: 0 }, "proto")).toEqual({ id: "t" });
    expect(read("GetTask", { id: "t", historyLength: "0" }, "proto")).toEqual({ id: "t", historyLength: 0 });
    expect(read("GetTask", { id: "t", historyLength: 0 }, "schema")).toEqual({ id: "t", historyLength: 0 });
  });

  test("the proto's own field names, and leaves the keys of data alone", () => {
    const content = [{ file: { file_with_uri: "u", mime_type: "x/y" } }, { data: { data: { a_b: 1 } } }];
    expect(read("SendMessage", { request: { message_id: "m", role: 1, content } }, "proto").message).toEqual({
      ...hi,
      parts: [{ url: "u", mediaType: "x/y" }, { data: { a_b: 1 } }],
    });
  });

  test("a webhook config in each body that HTTP+JSON clients send", () => {
    const config = { url: "https://example.com/", authentication: { schemes: ["Bearer"], credentials: "s" } };
    for (const body of [
      { parent: "tasks/t", config_id: "c", config: { push_notification_config: config } },
      { name: "tasks/t/pushNotificationConfigs/c", pushNotificationConfig: config },
      { pushNotificationConfig: { id: "c", ...config } },
    ]) {
      expect(read("CreateTaskPushNotificationConfig", { ...body, taskId: "t" }, "proto")).toEqual({
        taskId: "t",
        id: "c",
        url: config.url,
        authentication: { scheme: "Bearer", credentials: "s" },
      });
    }
  });

  test.each([
    [undefined],
    ["hi"],
    [[null]],
    [[{}]],
    [[{ kind: "text" }]],
    [[{ kind: "video", text: "hi" }]],
    [[{ kind: "file", file: "f" }]],
    [[{ kind: "file", file: { bytes: "AA==", uri: "u" } }]],
  ])("the parts %j as invalid", (parts) => {
    expect(() => read("SendMessage", { message: { ...hi, parts } }, "schema")).toThrow(/message\.parts/);
  });
});

describe.each(["schema", "proto"])("in the %s dialect", (dialect) => {
  const config = { taskId: "t", id: "c", url: "https://example.com/", authentication: { scheme: "Basic" } };

  test.each([
    ["SendMessage", { message: hi, configuration: { historyLength: 2, returnImmediately: true } }],
    ["SendMessage", { message: hi, configuration: { taskPushNotificationConfig: { id: "c", url: "u" } } }],
    ["GetTask", { id: "a/b", historyLength: 1 }],
    ["CancelTask", { id: "t" }],
    ["SubscribeToTask", { id: "t" }],
    ["CreateTaskPushNotificationConfig", config],
    ["GetTaskPushNotificationConfig", { taskId: "t", id: "c" }],
    ["ListTaskPushNotificationConfigs", { taskId: "t" }],
    ["DeleteTaskPushNotificationConfig", { taskId: "t", id: "c" }],
  ])("a request of %s comes back unchanged", (operation, request) => {
    expect(read(operation, sent(requestToV03(operation, request, dialect)), dialect)).toEqual(request);
  });

  test.each([
    ["GetTaskPushNotificationConfig", config],
    ["ListTaskPushNotificationConfigs", { configs: [config] }],
    ["ListTaskPushNotificationConfigs", {}],
    ["DeleteTaskPushNotificationConfig", {}],
  ])("a response of %s comes back unchanged", (operation, response) => {
    const back = responseFromV03(operation, sent(responseToV03(operation, response, dialect)), dialect);
    expect(readReply(OPERATIONS[operation].response, back)).toEqual(response);
  });
});

test.each([
  ["ListTasks", {}, "schema", "no ListTasks"],
  ["GetTask", { id: "t", tenant: "acme" }, "schema", "no tenant"],
  ["ListTaskPushNotificationConfigs", { taskId: "t", pageSize: 5 }, "schema", "no paging"],
  ["CancelTask", { id: "t", metadata: { why: "late" } }, "proto", "no metadata for CancelTask"],
  ["SendMessage", { message: { ...hi, referenceTaskIds: ["t"] } }, "proto", "no referenceTaskIds"],
])("a client names what 0.3 lacks for %s %j", (operation, request, dialect, feature) => {
  expect(() => requestToV03(operation, request, dialect)).toThrow(feature);
});

test("a client tells events without a kind by their fields, and drops those of an unknown kind", () => {
  const event = (value) => readReply("StreamResponse", responseFromV03("SubscribeToTask", value, "schema"));
  expect(event({ id: "t", status: { state: "unknown" } }).task.status.state).toBe("TASK_STATE_UNSPECIFIED");
  expect(event({ taskId: "t", status: { state: "working" } })).toHaveProperty("statusUpdate");
  expect(event({ taskId: "t", artifact: { parts: [] } })).toHaveProperty("artifactUpdate");
  expect(event({ role: "agent", parts: [{ type: "text", text: "hi" }] }).message.parts).toEqual(hi.parts);
  expect(event({ kind: "heartbeat", status: "alive" })).toBeUndefined();
});

test("every error's 0.3 name leads back to its code", () => {
  expect(toV03Error(new A2AError("TASK_NOT_FOUND", "")).type).toBe("TaskNotFoundError");
  for (const code of Object.keys(ERRORS))
    expect(codeOfV03Type(toV03Error(new A2AError(code, "")).type)).toBe(code);
});

test("the merged card is the 1.0 card to a 1.0 reader, and has the addresses and security of 0.3", () => {
  const requirement = [{ schemes: { key: { list: ["read"] } } }];
  const card = {
    ...fc.sample(arbitrary("AgentCard"), { seed: 1, numRuns: 1 })[0],
    signatures: undefined,
    supportedInterfaces: [
      { url: "https://a.example/new", protocolBinding: "JSONRPC", protocolVersion: "1.0" },
      { url: "https://a.example/old", protocolBinding: "HTTP+JSON", protocolVersion: "0.3" },
    ],
    capabilities: { extendedAgentCard: true },
    securitySchemes: { key: { apiKeySecurityScheme: { location: "header", name: "X-API-Key" } } },
    securityRequirements: requirement,
    skills: [{ id: "s", name: "s", description: "s", tags: ["s"], securityRequirements: requirement }],
  };
  const merged = sent(mergedCard(card));
  expect(readRequest("AgentCard", merged)).toEqual(card);
  expect(merged).toMatchObject({
    protocolVersion: "0.3.0",
    url: "https://a.example/old",
    preferredTransport: "HTTP+JSON",
    supportsAuthenticatedExtendedCard: true,
    securitySchemes: { key: { type: "apiKey", in: "header", name: "X-API-Key" } },
    security: [{ key: ["read"] }],
    skills: [{ security: [{ key: ["read"] }] }],
  });
});
