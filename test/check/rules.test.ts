import { readFileSync } from "node:fs";
import { createServer } from "node:http2";
import { expect, onTestFinished, test } from "vitest";
import { generateSigningKey } from "../../src/card/sign.ts";
import { checkAgent } from "../../src/check/index.ts";
import { CARD_RULES, INTERFACE_RULES } from "../../src/check/rules.ts";
import { apiKey } from "../../src/server/index.ts";
import { listenOnLoopback } from "../loopback.ts";
import { asking, failures, finishing, KEY, tampered } from "./agents.ts";

const guarded = {
  options: { auth: apiKey({ keys: { alice: KEY } }), extendedCard: { description: "For members" } },
  check: { credentials: { apiKey: KEY } },
};
const signed = { options: { signingKey: await generateSigningKey() } };
const overRest = { check: { binding: "HTTP+JSON" } };
const EXTENSION = "urn:example:extension";

const card = (change) => ({ card: change });
const request = (method, change) => ({
  request: (call) => call.method === method && change(call.params, call),
});
const result = (method, change) => ({
  response: (call, reply) =>
    call.method === method && reply.json?.result && change(reply.json.result, call.params),
});
const frames = (method, change) => ({
  response: (call, reply) => call.method === method && reply.frames && change(reply.frames, reply),
});
const error = (change) => ({ response: (call, { json }) => json?.error && change(json.error, call, json) });
const recode = (from, to, method?) =>
  error((found, call) => {
    if (found.code === from && call.method === (method ?? call.method))
      Object.assign(found, { code: to, data: undefined });
  });
const refuse = (method) => ({
  response(call, reply) {
    if (call.method !== method) return;
    const json = { jsonrpc: "2.0", id: call.json.id, error: { code: -32004, message: "No" } };
    Object.assign(reply, { json, frames: undefined, status: 200, headers: {} });
  },
});
const version = (from, to) => ({
  request({ headers }) {
    if (headers["a2a-version"] === from) headers["a2a-version"] = to;
  },
});
const keyFor = (isLetIn) => ({
  ...guarded,
  request(call) {
    if (isLetIn(call)) call.headers["x-api-key"] = KEY;
  },
});
const set = (fields) => (target) => Object.assign(target, fields);
const sent = (change) => request("SendMessage", ({ message }) => change(message));
const sentTask = (change) => result("SendMessage", ({ task }) => change(task));

/** A gRPC server that gives every call a bare NOT_FOUND. */
async function bareGrpc(json) {
  const server = createServer();
  server.on("session", (session) => sessions.push(session));
  server.on("stream", (stream) =>
    stream
      .on("error", () => {})
      .resume()
      .respond({ ":status": 200, "content-type": "application/grpc", "grpc-status": 5 }, { endStream: true }),
  );
  const sessions = [];
  onTestFinished(() => sessions.map((session) => session.destroy()));
  const url = `127.0.0.1:${(await listenOnLoopback(server)).port}`;
  json.supportedInterfaces.push({ url, protocolBinding: "GRPC", protocolVersion: "1.0" });
}

/** Each rule, what its finding must say, and an agent that breaks it. */
const BREAKERS = [
  ["card-valid", /skills\[0\]\.tags is missing/, card((json) => delete json.skills[0].tags)],
  ["card-valid", /names no usable endpoint/, card((json) => delete json.supportedInterfaces)],
  [
    "card-clean",
    /patch number/,
    card((json) => set({ protocolVersion: "1.0.1" })(json.supportedInterfaces[0])),
  ],
  ["card-secrets", /description seems to hold/, card(set({ description: "Use token=9f8e7d6c5b4a3210" }))],
  ["card-max-age", /no Cache-Control/, card((_, { headers }) => delete headers["cache-control"])],
  ["card-etag", /no ETag/, card((_, { headers }) => delete headers.etag)],
  ["card-etag", /got 200, not 304/, { request: ({ headers }) => delete headers["if-none-match"] }],
  [
    "signature-header",
    /has no kid/,
    card(set({ signatures: [{ protected: btoa('{"alg":"ES256"}'), signature: "AA" }] })),
  ],
  ["signature-valid", /does not match/, { ...signed, ...card(set({ name: "Changed" })) }],

  ["interface-answers", /METHOD_NOT_FOUND/, card((json) => (json.supportedInterfaces[0].url += "/gone"))],
  ["interface-answers", /without A2A-Version/, { ...version(undefined, "1.0"), check: { version: "0.3" } }],
  [
    "interfaces-agree",
    /differs here in its artifacts/,
    { ...result("GetTask", (task) => delete task.artifacts), check: { binding: undefined } },
  ],
  ["version-refused", /99\.0 was served/, version("99.0", "1.0")],
  ["version-default", /served as 1\.0/, { ...version(undefined, "1.0"), options: { versions: ["1.0"] } }],
  ["version-patch", /VERSION_NOT_SUPPORTED/, version("1.0.99", "2.0")],
  [
    "jsonrpc-envelope",
    /lacks its request's id/,
    { response: (_, { json }) => json && set({ id: "x" })(json) },
  ],
  ["jsonrpc-errors", /got -32603, not -32700/, recode(-32700, -32603)],
  [
    "error-codes",
    /code -32000, not -32001/,
    error((found) => found.code === -32001 && set({ code: -32000 })(found)),
  ],
  [
    "error-codes",
    /status 409, not 400/,
    {
      ...overRest,
      response: ({ path }, reply) =>
        /:cancel/.test(path) && reply.status === 400 && set({ status: 409 })(reply),
    },
  ],
  ["error-details", /data is not a list/, error(set({ data: { why: "so" } }))],
  ["rest-error-info", /without an ErrorInfo/, { ...overRest, ...error((found) => delete found.details) }],
  ["grpc-error-info", /without an ErrorInfo/, { card: bareGrpc, check: { binding: "GRPC" } }],
  ["task-not-found", /CancelTask .* got INTERNAL_ERROR/, recode(-32001, -32603, "CancelTask")],
  [
    "undeclared-capability",
    /ListTaskPush.* accepted/,
    card((json) => delete json.capabilities.pushNotifications),
  ],
  [
    "required-extension",
    /was accepted/,
    card((json) => set({ extensions: [{ uri: EXTENSION, required: true }] })(json.capabilities)),
  ],
  ["extended-card", /UNSUPPORTED_OPERATION/, { ...guarded, ...refuse("GetExtendedAgentCard") }],
  ["push-configs", /UNSUPPORTED_OPERATION/, refuse("ListTaskPushNotificationConfigs")],

  ["invalid-message", /no parts was accepted/, sent(({ parts }) => parts.length || parts.push({ text: "" }))],
  ["invalid-message", /no role got INTERNAL_ERROR/, recode(-32602, -32603)],
  ["unknown-task-message", /was accepted/, sent((message) => delete message.taskId)],
  ["finished-task-message", /was accepted/, sent((message) => delete message.taskId)],
  [
    "context-mismatch",
    /was accepted/,
    { agent: asking, ...sent((one) => one.taskId && delete one.contextId) },
  ],
  ["media-type", /was accepted/, sent(({ parts }) => parts.splice(1))],
  [
    "unknown-fields",
    /INVALID_PARAMS/,
    request("GetTask", (params) => params.fieldOfALaterVersion && delete params.id),
  ],
  ["send-answers", /neither task nor message/, result("SendMessage", (answer) => delete answer.task)],
  ["send-blocks", /TASK_STATE_WORKING/, sentTask(set({ status: { state: "TASK_STATE_WORKING" } }))],
  ["context-kept", /another contextId/, sent((message) => delete message.contextId)],
  [
    "task-ids",
    /same task id/,
    sent(
      (message) => message.messageId && set({ messageId: "0d1f7c52-6b0e-4c55-9d43-8a5a3d6f1e20" })(message),
    ),
  ],
  [
    "get-task",
    /is now in TASK_STATE_WORKING/,
    result("GetTask", set({ status: { state: "TASK_STATE_WORKING" } })),
  ],
  [
    "history-length",
    /historyLength 0 gave more/,
    request("GetTask", (params) => delete params.historyLength),
  ],
  [
    "required-fields",
    /artifactId is required/,
    result("GetTask", (task) => delete task.artifacts?.[0].artifactId),
  ],
  [
    "json-names",
    /spelled context_id/,
    result("GetTask", (task) => set({ context_id: task.contextId })(task)),
  ],
  [
    "json-names",
    /Message\.role is not the name/,
    result("GetTask", (task) => task.history?.map(set({ role: 1 }))),
  ],
  [
    "timestamps",
    /not a time in UTC/,
    sentTask(({ status }) => set({ timestamp: "2027-01-31T10:30:00+01:00" })(status)),
  ],

  ["stream-opens", /UNSUPPORTED_OPERATION/, refuse("SendStreamingMessage")],
  [
    "stream-order",
    /begins with a statusUpdate/,
    frames("SendStreamingMessage", (all) => all.splice(0, all.length - 1)),
  ],
  [
    "stream-order",
    /follows TASK_STATE_COMPLETED/,
    frames("SendStreamingMessage", (all) => all.push(all.at(-2))),
  ],
  [
    "stream-closes",
    /stayed open/,
    {
      ...frames("SendStreamingMessage", (_, reply) => set({ hang: true })(reply)),
      check: { timeout: "12s" },
    },
  ],
  [
    "stream-complete",
    /do not make the text/,
    frames("SendStreamingMessage", (all) =>
      all.splice(
        all.findIndex((frame) => frame.result.artifactUpdate),
        1,
      ),
    ),
  ],
  [
    "subscribe-snapshot",
    /begins with a statusUpdate/,
    {
      agent: asking,
      ...frames("SubscribeToTask", ([first]) => {
        const { id, contextId, status } = first.result.task;
        first.result = { statusUpdate: { taskId: id, contextId, status } };
      }),
    },
  ],
  ["subscribe-finished", /got INTERNAL_ERROR/, recode(-32004, -32603, "SubscribeToTask")],
  [
    "cancel-open",
    /canceled task is in .* again/,
    {
      agent: asking,
      ...request("CancelTask", (_, { json }) => set({ method: "GetTask" })(json)),
      ...result("CancelTask", set({ status: { state: "TASK_STATE_CANCELED" } })),
    },
  ],
  [
    "cancel-finished",
    /was accepted/,
    request("CancelTask", (_, { json }) => set({ method: "GetTask" })(json)),
  ],

  [
    "list-tasks",
    /no nextPageToken/,
    result("ListTasks", (page) => page.nextPageToken || delete page.nextPageToken),
  ],
  [
    "list-tasks",
    /another context/,
    result("ListTasks", ({ tasks }) => tasks.map(set({ contextId: "other" }))),
  ],
  ["list-artifacts", /has an artifacts field/, request("ListTasks", set({ includeArtifacts: true }))],
  ["list-order", /older task/, result("ListTasks", ({ tasks }) => tasks.reverse())],
  ["list-paging", /more tasks than its pageSize/, request("ListTasks", (params) => delete params.pageSize)],
  ["list-paging", /do not end/, request("ListTasks", (params) => delete params.pageToken)],
  ["list-invalid", /pageSize of -1 was accepted/, request("ListTasks", (params) => delete params.pageSize)],

  ["auth-required", /GetTask without credentials was served/, keyFor(({ method }) => method === "GetTask")],
  ["auth-verified", /made-up credential was served/, keyFor(({ headers }) => headers["x-api-key"])],
  [
    "auth-challenge",
    /no WWW-Auth/,
    { ...guarded, response: (_, { headers }) => delete headers["www-authenticate"] },
  ],
  ["extended-card-auth", /was served/, keyFor(({ method }) => method === "GetExtendedAgentCard")],
];

const checkBehind = async ({ check, ...tampering }) =>
  checkAgent((await tampered(tampering)).url, { binding: "JSONRPC", version: "1.0", ...check });

test("every rule has an agent that breaks it", () => {
  expect(new Set(BREAKERS.map(([rule]) => rule))).toEqual(
    new Set(Object.keys({ ...CARD_RULES, ...INTERFACE_RULES })),
  );
});

test.each([finishing, asking])("the proxy itself breaks no rule", async (agent) => {
  expect(
    failures(await checkBehind({ ...guarded, agent, check: { ...guarded.check, binding: undefined } })),
  ).toEqual([]);
});

test.each(BREAKERS)("%s is broken: %s", async (rule, detail, breaker) => {
  const report = await checkBehind(breaker);
  const broken = report.findings.filter((one) => one.rule === rule && one.status === "failed");
  const finding = broken.find((one) => detail.test(one.detail));
  expect(finding, failures(report).join("\n")).toMatchObject({
    fix: expect.stringMatching(/\w/),
    section: expect.stringMatching(/^\d+(\.\d+)*$/),
  });
  if (rule in INTERFACE_RULES) expect(finding.exchange[0].type).toBe("request");
  expect(report.summary[finding.level === "MUST" ? "mustsBroken" : "shouldsBroken"]).toBeGreaterThan(0);
  expect(JSON.stringify(report)).not.toContain(KEY);
});

test("the manual lists every rule as the table has it", () => {
  const manual = readFileSync(new URL("../../docs/check.md", import.meta.url), "utf8");
  const rows = Object.entries({ ...CARD_RULES, ...INTERFACE_RULES }).map(
    ([id, { level, section, v03 = "", title }]) =>
      `| \`${id}\` | ${level} | ${section} | ${v03} | ${title} |`,
  );
  expect(manual.match(/^.* \| (MUST|SHOULD) \| .*$/gm)).toEqual(rows);
});
