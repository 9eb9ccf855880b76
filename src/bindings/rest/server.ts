// The server half of the HTTP+JSON binding (§11).

import { A2AError, quote, toWireError } from "../../protocol/errors.ts";
import { type Field, fieldsOf, snakeCase } from "../../protocol/fields.ts";
import { isObject } from "../../protocol/json.ts";
import { OPERATIONS, type OperationName } from "../../protocol/operations.ts";
import { toV03Error } from "../../protocol/v03/errors.ts";
import { V03 } from "../../protocol/v03/names.ts";
import { answer } from "../http/answer.ts";
import { A2A_JSON_TYPE, JSON_TYPE } from "../http/body.ts";
import type { Exchange } from "../http/exchange.ts";
import { addPathFields } from "../http/path-fields.ts";
import { type Envelope, type HttpAgent, sendFailure } from "../http/reply.ts";
import { inV03 } from "../v03-calls.ts";
import { checkVersion, namedVersion } from "../versions.ts";
import { type Match, matchRoute } from "./routes.ts";

type Fields = Record<string, unknown>;

/** A `google.rpc.Status`, as §11.6 has it. */
function failure(error: A2AError, status?: number): ReturnType<Envelope["failure"]> {
  const { http, grpc, message, details } = toWireError(error);
  const code = status ?? http;
  return { status: code, body: JSON.stringify({ error: { code, status: grpc, message, details } }) };
}

/** In 0.3 the body is the error object of JSON-RPC. */
function v03Failure(error: A2AError): ReturnType<Envelope["failure"]> {
  const { http, jsonrpc: code, message, details, type } = toV03Error(error);
  return { status: http, body: JSON.stringify({ code, message, data: { details }, type }) };
}

const PLAIN: Envelope = { contentType: JSON_TYPE, before: "", after: "", failure };
const REGISTERED: Envelope = { ...PLAIN, contentType: A2A_JSON_TYPE };
const OLD: Envelope = { ...PLAIN, failure: v03Failure };

/** The registered type goes only to a caller that names it: the Go SDK reads no error of that type. */
function envelopeFor(exchange: Exchange): Envelope {
  const accepted = exchange.header("accept");
  const wanted = accepted?.includes("json") ? accepted : exchange.header("content-type");
  return wanted?.toLowerCase().includes(A2A_JSON_TYPE) ? REGISTERED : PLAIN;
}

/** Sends an error in the shape of HTTP+JSON, with its own status, for a request that reached no binding. */
export function sendError(exchange: Exchange, error: A2AError): void {
  sendFailure(exchange, envelopeFor(exchange), error);
}

/** A query has only text, so the values that JSON would not quote are told by their field's type (§11.5). */
function queryValue(text: string, { type }: Field): unknown {
  if (type === "bool" && /^(?:true|false)$/i.test(text)) return text.toLowerCase() === "true";
  return type === "TaskState" && /^\d+$/.test(text) ? Number(text) : text;
}

/** The Go SDK sends this filter by its name in a draft of 1.0. To ignore it would list too much. */
function draftValue(exchange: Exchange, name: string): string | undefined {
  return name === "statusTimestampAfter" ? exchange.query("lastUpdatedAfter") : undefined;
}

function queryFields(exchange: Exchange, operation: OperationName): Fields {
  const fields: Fields = {};
  for (const [name, field] of fieldsOf(OPERATIONS[operation].request)) {
    const text = exchange.query(name) ?? exchange.query(snakeCase(name)) ?? draftValue(exchange, name);
    if (text) fields[name] = queryValue(text, field);
  }
  return fields;
}

async function serveCall(
  exchange: Exchange,
  { service, versions, limits }: HttpAgent,
  { route: { version }, values }: Match,
  operation: OperationName,
): Promise<void> {
  const envelope = version === V03 ? OLD : envelopeFor(exchange);
  try {
    const admission = service.admit(exchange);
    const admitted = admission instanceof Promise ? await admission : admission;
    checkVersion(namedVersion(exchange), version, versions);
    const params =
      exchange.method === "POST"
        ? ((await exchange.readJson(limits.bytes)) ?? {})
        : queryFields(exchange, operation);
    if (isObject(params)) {
      addPathFields(params, values);
      // The proto of 0.3 leaves a new config's id to the query.
      if (version === V03) params.configId ??= exchange.query("configId") ?? exchange.query("config_id");
    }
    const caller = version === V03 ? inV03(admitted, "proto", limits) : admitted;
    void answer(exchange, envelope, { admitted: caller, operation, params, version });
  } catch (error) {
    sendFailure(exchange, envelope, error);
  }
}

function refuseMethod(exchange: Exchange, { route }: Match): void {
  const allowed = [...route.operations.keys()].join(", ");
  const error = new A2AError("METHOD_NOT_FOUND", `This path takes ${allowed}, not ${quote(exchange.method)}`);
  const { status, body } = failure(error, 405);
  exchange.setHeader("allow", allowed);
  exchange.send(status, JSON_TYPE, body);
}

/** Serves a path below an agent's URL, if it is a route of HTTP+JSON. */
export function serveRest(exchange: Exchange, path: string, agent: HttpAgent): boolean {
  const named = namedVersion(exchange);
  const match = matchRoute(path, named);
  if (!match) return false;
  const operation = match.route.operations.get(exchange.method);
  // The app around the agent may have its own `POST /tasks` or `GET /api/tasks`. Its callers name no version.
  const ambiguous = !operation || (match.values?.tenant !== undefined && !agent.tenants);
  if (named === undefined && ambiguous) return false;
  if (operation) void serveCall(exchange, agent, match, operation);
  else refuseMethod(exchange, match);
  return true;
}
