// The server half of the JSON-RPC binding (§9).

import { A2AError, quote, toWireError } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import { PROTOCOL_VERSION } from "../../protocol/names.ts";
import { isOperation, OPERATION_NAMES } from "../../protocol/operations.ts";
import { toV03Error } from "../../protocol/v03/errors.ts";
import { V03, V03_OPERATIONS } from "../../protocol/v03/names.ts";
import { answer } from "../http/answer.ts";
import { JSON_TYPE } from "../http/body.ts";
import type { Exchange } from "../http/exchange.ts";
import { addPathFields, type PathFields } from "../http/path-fields.ts";
import { type Envelope, type HttpAgent, sendFailure } from "../http/reply.ts";
import { inV03 } from "../v03-calls.ts";
import { checkVersion, namedVersion } from "../versions.ts";

/** The statuses that proxies and HTTP clients act on. Any other error travels on 200. */
const OWN_STATUSES = new Set([401, 403, 413, 429, 503]);

const V03_METHODS = new Map(OPERATION_NAMES.map((name) => [V03_OPERATIONS[name]?.jsonrpc, name]));

class RpcEnvelope implements Envelope {
  readonly contentType = JSON_TYPE;
  readonly after = "}";
  /** The request's id as JSON text, once it is known. */
  id = "null";
  /** Whether the caller reads errors as 0.3 spells them. */
  old: boolean;
  readonly #exchange: Exchange;

  constructor(exchange: Exchange, old: boolean) {
    this.#exchange = exchange;
    this.old = old;
  }

  get before(): string {
    return `{"jsonrpc":"2.0","id":${this.id},"result":`;
  }

  /** The clients of 0.3 lose a plain error, and Go's takes it for a stream that ended well. The others prefer one. */
  get expectsStream(): boolean {
    return this.old || this.#exchange.header("user-agent")?.startsWith("Go-http-client/") === true;
  }

  failure(error: A2AError): { status: number; body: string } {
    const { http, jsonrpc: code, message, details } = toWireError(error);
    // In 0.3 one Go SDK fails on `data` that is a list, and another on an object.
    const data = this.old ? undefined : details;
    // In a stream's frame, nothing else would tell a client to come back.
    const type = this.old && error.code === "UNAVAILABLE" ? toV03Error(error).type : undefined;
    return {
      status: OWN_STATUSES.has(http) ? http : 200,
      body: `{"jsonrpc":"2.0","id":${this.id},"error":${JSON.stringify({ code, message, data, type })}}`,
    };
  }
}

function invalid(reason: string): A2AError {
  return new A2AError("INVALID_REQUEST", `Invalid JSON-RPC request: ${reason}`);
}

/** Reads a request object, and gives its id to the envelope. One without an id is answered too, as the SDKs do. */
function readRequest(body: unknown, envelope: RpcEnvelope): { method: string; params: unknown } {
  if (body === undefined) throw new A2AError("PARSE_ERROR", "Invalid JSON payload: the body is empty");
  if (Array.isArray(body)) throw invalid("A2A has no batches. Send each request by itself.");
  if (!isObject(body)) throw invalid(`the body must be an object, not ${quote(body)}`);
  const { id = null, jsonrpc, method, params } = body;
  if (typeof id !== "string" && typeof id !== "number" && id !== null)
    throw invalid(`id must be a string or a number, not ${quote(id)}`);
  envelope.id = JSON.stringify(id);
  if (jsonrpc !== "2.0") throw invalid(`jsonrpc must be "2.0", not ${quote(jsonrpc)}`);
  if (typeof method !== "string") throw invalid(`method must be a string, not ${quote(method)}`);
  return { method, params: params ?? {} };
}

function unknownMethod(method: string, named: string | undefined): A2AError {
  const renamed = V03_METHODS.get(method);
  const hint = renamed ? `. That is its name in A2A 0.3: in ${named} it is ${renamed}.` : "";
  return new A2AError("METHOD_NOT_FOUND", `Method not found: ${quote(method)}${hint}`);
}

/** Serves a POST to an agent's URL, or to a tenant's. It never rejects. */
export async function serveJsonRpc(
  exchange: Exchange,
  { service, versions, limits }: HttpAgent,
  values?: PathFields,
): Promise<void> {
  const named = namedVersion(exchange);
  const envelope = new RpcEnvelope(exchange, (named ?? V03) === V03 && versions.includes(V03));
  try {
    // Waiting for a value that is already there would cost a turn of the microtask queue.
    const admission = service.admit(exchange);
    const admitted = admission instanceof Promise ? await admission : admission;
    const { method, params } = readRequest(await exchange.readJson(limits.bytes), envelope);
    if (values && isObject(params)) addPathFields(params, values);
    if (isOperation(method)) {
      envelope.old = false;
      checkVersion(named, PROTOCOL_VERSION, versions);
      return void answer(exchange, envelope, {
        admitted,
        operation: method,
        params,
        version: PROTOCOL_VERSION,
      });
    }
    const operation = V03_METHODS.get(method);
    if (!operation || (named === PROTOCOL_VERSION && versions.includes(named)))
      throw unknownMethod(method, named);
    envelope.old = true;
    checkVersion(named, V03, versions);
    void answer(exchange, envelope, {
      admitted: inV03(admitted, "schema", limits),
      operation,
      params,
      version: V03,
    });
  } catch (error) {
    sendFailure(exchange, envelope, error);
  }
}
