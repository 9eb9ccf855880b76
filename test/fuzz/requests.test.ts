// No path, query, page token or body makes a server fail. Each is served, or refused as the caller's fault.

import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { OPERATION_NAMES, OPERATIONS } from "../../src/protocol/operations.ts";
import { V03_OPERATIONS } from "../../src/protocol/v03/names.ts";
import { createServer } from "../../src/server/index.ts";
import { arbitrary } from "../arbitraries.ts";
import { freshStore, message, STORES } from "../servers.ts";
import { awkwardText, holds, mutatedJson, mutatedText } from "./mutations.ts";

const contextId = "c".repeat(30);

async function start(kind) {
  const errors = [];
  const logger = { debug() {}, info() {}, warn() {}, error: (fields) => errors.push(fields) };
  const agent = { name: "Echo", description: "Says it back", run: (task) => task.message.parts };
  // With an empty `only`, configs are taken and no webhook is ever resolved or called.
  const app = await createServer(agent, {
    auth: "none",
    store: await freshStore(kind),
    logger,
    push: { only: [] },
  });
  onTestFinished(() => app.close({ grace: 0 }));
  async function call(method, path, version, json) {
    const headers = { "content-type": "application/json", "a2a-version": version };
    const body = method === "POST" ? JSON.stringify(json) : undefined;
    const response = await app.fetch(
      new Request(`http://localhost/${path.slice(1)}`, { method, headers, body }),
    );
    const text = await response.text();
    expect(errors).toEqual([]);
    expect(response.status).toBeLessThan(500);
    const isStream = response.headers.get("content-type") === "text/event-stream";
    const answer = isStream ? text : JSON.parse(text);
    expect(answer?.error?.code).not.toBe(-32603);
    return answer;
  }
  const send = () => call("POST", "/message:send", "1.0", { message: message("hi", { contextId }) });
  const [{ task }] = await Promise.all([send(), send()]);
  return { call, id: task.id };
}

test.each(STORES)("paths, queries and page tokens on %s", async (kind) => {
  const { call, id } = await start(kind);
  const { nextPageToken } = await call("GET", `/tasks?contextId=${contextId}&pageSize=1`, "1.0");
  const position = fc.constant(Buffer.from(nextPageToken, "base64url").toString());
  const tokens = mutatedText(position).map((text) => Buffer.from(text).toString("base64url"));
  const routes = [OPERATIONS, V03_OPERATIONS].flatMap((table) =>
    OPERATION_NAMES.filter((name) => table[name]).map((name) =>
      fc.tuple(
        fc.constantFrom(...OPERATIONS[name].verbs),
        mutatedText(fc.constant(`${table[name].route.replace(/{\w+}/g, id)}?historyLength=1&pageToken=1`)),
        fc.constant(table === OPERATIONS ? "1.0" : "0.3"),
      ),
    ),
  );
  const filter = fc.constantFrom(
    "status",
    "pageSize",
    "statusTimestampAfter",
    "includeArtifacts",
    "context_id",
    "tenant",
  );
  const query = fc.oneof(
    tokens.map((token) => `pageToken=${token}`),
    mutatedText(fc.constant(`pageToken=${nextPageToken}&statusTimestampAfter=2027-01-31T09:30:00.5Z`)),
    fc.tuple(filter, awkwardText).map(([name, value]) => `${name}=${value}`),
  );
  const lists = query.map((text) => ["GET", `/tasks?${text}&contextId=${contextId}`, "1.0"]);
  await holds(fc.oneof(fc.oneof(...routes), lists), ([method, path, version]) =>
    call(method, path, version, {}),
  );
});

test.each(STORES)("JSON-RPC bodies on %s", async (kind) => {
  const { call, id } = await start(kind);
  const url = "https://hooks.example/a";
  const fitted = (params) =>
    params.message
      ? {
          message: { ...params.message, role: "ROLE_USER", taskId: undefined, contextId },
          metadata: params.metadata,
        }
      : {
          ...params,
          tenant: undefined,
          pageToken: undefined,
          url,
          ...(params.taskId || params.url ? { taskId: id } : { id }),
        };
  const bodies = OPERATION_NAMES.map((method) =>
    mutatedJson(
      arbitrary(OPERATIONS[method].request).map((params) => ({
        jsonrpc: "2.0",
        id: 1,
        method,
        params: fitted(params),
      })),
    ),
  );
  await holds(fc.oneof(...bodies), (body) => call("POST", "/", "1.0", body), 100);
});
