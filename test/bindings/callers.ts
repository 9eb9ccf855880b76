// Callers that share nothing with Parley's client. A caller has `call` and `stream`, which take an operation, a
// request in the JSON of 1.0 and headers, and give the same JSON. A failure has the `code` of its `ErrorInfo`.

import { Client, credentials, Metadata, status } from "@grpc/grpc-js";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { onTestFinished } from "vitest";
import { methodsOf } from "../../src/bindings/grpc/methods.ts";
import { detailsOf } from "../../src/bindings/grpc/status.ts";
import { ERRORS } from "../../src/protocol/errors.ts";
import { OPERATIONS } from "../../src/protocol/operations.ts";
import { readReply } from "../../src/protocol/read.ts";
import { V03_OPERATIONS } from "../../src/protocol/v03/names.ts";
import { requestToV03 } from "../../src/protocol/v03/requests.ts";
import { responseFromV03 } from "../../src/protocol/v03/responses.ts";

export const BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"];

/** Every binding in every version. */
export const WAYS = ["1.0", "0.3"].flatMap((version) => BINDINGS.map((binding) => ({ binding, version })));

/** An error as it came. `status` is the binding's own: a JSON-RPC code, an HTTP status, or a gRPC code's name. */
function failure(status, message, details) {
  const fields = details.flatMap(({ fieldViolations = [] }) => fieldViolations.map(({ field }) => field));
  return Object.assign(new Error(message), { status, code: details[0]?.reason, fields });
}

/** The data of each event in a response. */
export async function* framesOf(response) {
  const frames = response.body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  for await (const { data } of frames) yield JSON.parse(data);
}

function overHttp(toRequest, open) {
  return async function* (operation, request, params, headers, heard) {
    const { url, method, body } = toRequest(operation, request, params);
    const response = await fetch(url, {
      method,
      headers: { "content-type": "application/json", ...headers },
      body: method === "POST" ? JSON.stringify(body) : undefined,
    });
    heard(Object.fromEntries(response.headers));
    const isStream = response.headers.get("content-type") === "text/event-stream";
    for await (const json of isStream ? framesOf(response) : [response.json()]) yield open(json, response);
  };
}

const jsonRpc = ({ url }, old) =>
  overHttp(
    (operation, _request, params) => ({
      url,
      method: "POST",
      body: { jsonrpc: "2.0", id: 1, method: old ? V03_OPERATIONS[operation].jsonrpc : operation, params },
    }),
    ({ result, error }) => {
      if (!error) return result;
      const reason = Object.keys(ERRORS).find((name) => ERRORS[name].jsonrpc === error.code);
      throw failure(error.code, error.message, old ? [{ reason }] : error.data);
    },
  );

const rest = ({ url }, old) =>
  overHttp(
    (operation, request, body) => {
      const [method] = OPERATIONS[operation].verbs;
      const { route } = (old ? V03_OPERATIONS : OPERATIONS)[operation];
      const path = route.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(request[name]));
      const query = Object.entries(request).filter(([name]) => !route.includes(`{${name}}`));
      return { url: url + path + (method === "POST" ? "" : `?${new URLSearchParams(query)}`), method, body };
    },
    (json, { ok, status }) => {
      if (!ok) throw failure(status, (json.error ?? json).message, (json.error ?? json.data).details);
      return json;
    },
  );

function grpc({ grpcPort }, old) {
  const client = new Client(`127.0.0.1:${grpcPort}`, credentials.createInsecure(), {
    "grpc.max_receive_message_length": -1,
  });
  onTestFinished(() => client.close());
  const methods = methodsOf(old ? "0.3" : "1.0");
  return async function* (operation, _request, params, headers, heard) {
    const { path, request, response } = methods.get(operation);
    const metadata = Metadata.fromHttp2Headers(headers);
    // On the wire, a unary call is a stream of one message.
    const call = client.makeServerStreamRequest(path, request.encode, response.decode, params, metadata);
    call.on("metadata", (given) => heard(given.getMap())).on("error", () => {});
    try {
      yield* call;
    } catch (error) {
      throw failure(status[error.code], error.details, detailsOf(error.metadata));
    } finally {
      call.cancel();
    }
  };
}

const CARRIERS = { JSONRPC: jsonRpc, "HTTP+JSON": rest, GRPC: grpc };

/** A 0.3 answer in the JSON of 1.0. */
export const fromV03 = (operation, answer, dialect) =>
  readReply(OPERATIONS[operation].response, responseFromV03(operation, answer, dialect));

/** Everything that a stream gives. */
export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

/** A caller over one binding. `headers` holds those of the last response, and `wire` translates nothing. */
export function rawCaller(server, { binding, version }) {
  const old = version === "0.3";
  const dialect = binding === "JSONRPC" ? "schema" : "proto";
  const carry = CARRIERS[binding](server, old);
  const send = (operation, request, params, headers) =>
    carry(operation, request, params, { ...(!old && { "a2a-version": version }), ...headers }, (heard) => {
      caller.headers = heard;
    });
  async function* stream(operation, request, headers) {
    const params = old ? requestToV03(operation, request, dialect) : request;
    for await (const answer of send(operation, request, params, headers))
      yield old ? fromV03(operation, answer, dialect) : answer;
  }
  const caller = {
    headers: {},
    stream,
    call: async (...call) => (await collect(stream(...call)))[0],
    wire: (operation, params, pathFields = params) => collect(send(operation, pathFields, params)),
  };
  return caller;
}
