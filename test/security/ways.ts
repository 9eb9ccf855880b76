// Makes one call by any binding and version, and gives the answer in one shape.

import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { Client, credentials, Metadata, status } from "@grpc/grpc-js";
import { methodsOf } from "../../src/bindings/grpc/methods.ts";
import { isStreaming, OPERATIONS } from "../../src/protocol/operations.ts";
import { V03_OPERATIONS } from "../../src/protocol/v03/names.ts";
import { requestToV03 } from "../../src/protocol/v03/requests.ts";

/** Each binding in each version. */
export const WAYS = ["1.0", "0.3"].flatMap((version) =>
  ["JSONRPC", "HTTP+JSON", "GRPC"].map((binding) => ({ binding, version })),
);

const GRPC_STATUSES = {
  [status.UNAUTHENTICATED]: 401,
  [status.PERMISSION_DENIED]: 403,
  [status.NOT_FOUND]: 404,
  [status.RESOURCE_EXHAUSTED]: 429,
  [status.UNAVAILABLE]: 503,
  [status.INVALID_ARGUMENT]: 400,
  [status.FAILED_PRECONDITION]: 400,
};
const RPC_STATUSES = { "-32001": 404, "-32602": 400, "-32004": 400, "-32007": 400 };

/** One HTTP request, with any `Host`. Of a stream, it reads the first event. */
export async function request(url, { method = "GET", headers = {}, body = undefined, tls = {} } = {}) {
  const sent = (url.startsWith("https") ? https : http).request(url, {
    method,
    headers,
    agent: false,
    ...tls,
  });
  const [response] = await once(sent.end(body), "response");
  let text = "";
  for await (const chunk of response.setEncoding("utf8")) {
    text += chunk;
    const [, event] = /^data: ?(.*)\n\n/m.exec(text) ?? [];
    if (event === undefined) continue;
    text = event;
    break;
  }
  return { status: response.statusCode, headers: response.headers, text };
}

async function overHttp({ url }, { binding, version }, operation, fields, { headers, tenant, tls, query }) {
  const old = version === "0.3";
  const isRpc = binding === "JSONRPC";
  const params = old ? requestToV03(operation, fields, isRpc ? "schema" : "proto") : fields;
  const base = tenant && (old || !isRpc) ? `${url}/${encodeURIComponent(tenant)}` : url;
  const route = (old ? V03_OPERATIONS : OPERATIONS)[operation].route.replace(
    /{(\w+)}/g,
    (_, key) => fields[key],
  );
  const method = isRpc ? "POST" : OPERATIONS[operation].verbs[0];
  const rpc = {
    jsonrpc: "2.0",
    id: 1,
    method: old ? V03_OPERATIONS[operation].jsonrpc : operation,
    params: old ? params : { ...params, tenant },
  };
  const answer = await request(`${base}${isRpc ? "" : route}?${new URLSearchParams(query)}`, {
    method,
    tls,
    headers: { "content-type": "application/json", "a2a-version": version, ...headers },
    body: method === "POST" ? JSON.stringify(isRpc ? rpc : params) : undefined,
  });
  const json = JSON.parse(answer.text);
  const error = answer.status === 200 ? json.error : (json.error ?? json);
  const own = answer.status === 200 && error ? (RPC_STATUSES[error.code] ?? 500) : answer.status;
  return { ...answer, status: own, message: error?.message };
}

function overGrpc({ grpcPort }, { version }, operation, fields, { headers, tenant, tls }) {
  const { path, request, response } = methodsOf(version).get(operation);
  const channel = tls
    ? credentials.createSsl(...[tls.ca, tls.key, tls.cert].map((pem) => pem && Buffer.from(pem)))
    : credentials.createInsecure();
  const client = new Client(`${tls ? "localhost" : "127.0.0.1"}:${grpcPort}`, channel);
  const params = version === "0.3" ? requestToV03(operation, fields, "proto") : { ...fields, tenant };
  const call = [
    path,
    request.encode,
    (bytes) => response.decode(bytes),
    params,
    Metadata.fromHttp2Headers({ "a2a-version": version, ...headers }),
  ];
  return new Promise((resolve) => {
    const succeed = (value) => resolve({ status: 200, headers: {}, text: JSON.stringify(value) });
    const fail = ({ code, details, metadata }) =>
      resolve({
        status: GRPC_STATUSES[code] ?? 500,
        headers: metadata.getMap(),
        text: details,
        message: details,
      });
    if (!isStreaming(operation))
      client.makeUnaryRequest(...call, (error, value) => (error ? fail(error) : succeed(value)));
    else {
      const stream = client.makeServerStreamRequest(...call).on("error", fail);
      stream.once("data", (event) => {
        succeed(event);
        stream.cancel();
      });
    }
  }).finally(() => client.close());
}

/** Resolves with `{ status, headers, text, message }`. The status is the one that HTTP+JSON would give. */
export const callBy = (server, way, operation, fields, sent = {}) =>
  (way.binding === "GRPC" ? overGrpc : overHttp)(server, way, operation, fields, sent);

/** An agent that says who called, and pauses when told to "wait". */
export const WHO = {
  run: (task) =>
    task.text === "wait"
      ? task.ask("Go on?")
      : `called by ${task.caller?.id} for ${task.tenant ?? "no tenant"}`,
};

/** What a call with this API key sends. */
export const keyed = (key) => ({ headers: { "x-api-key": key } });
