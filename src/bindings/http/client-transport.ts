// What the clients of JSON-RPC and HTTP+JSON share: requests, errors and event streams.

import { A2AError, quote } from "../../protocol/errors.ts";
import { isObject, jsonOrText } from "../../protocol/json.ts";
import type { OperationName } from "../../protocol/operations.ts";
import { invalidResponse, tooLarge } from "../client-errors.ts";
import { frameReader } from "../sse/read.ts";
import type { Transport, TransportCall, TransportTarget } from "../transport.ts";
import type { HttpRequest, HttpResponse } from "./client.ts";
import { httpFor } from "./client-fetch.ts";

/** How a binding spells a call in HTTP. */
interface Framing {
  /** The request, and then any other spellings to try when a server does not know the one before. */
  requests(operation: OperationName, request: object): Pick<HttpRequest, "method" | "url" | "body">[];
  /** Whether a body or a frame holds an error in place of an answer. */
  isError(json: Record<string, unknown>): boolean;
  /** Adds what the binding knows to the message of such an error. */
  explain?(operation: OperationName, error: A2AError): void;
  /** The answer in a body or a frame, in the 1.0 shape. */
  open(operation: OperationName, json: unknown): unknown;
}

const refusals = () => import("../client-refusals.ts");

/** A transport for a binding over HTTP. */
export async function httpTransport(target: TransportTarget, framing: Framing): Promise<Transport> {
  const http = await httpFor(target.fetch, target.tls);
  const { url } = target.interface;
  const limit = target.limits.bytes;

  /** Resolves with a successful response. */
  async function send(operation: OperationName, request: object, call: TransportCall, accept: string) {
    const spellings = framing.requests(operation, request);
    const headers = { accept, ...call.headers };
    for (let hops = 0, next = spellings.shift(); next; ) {
      const { method, url: address, body } = next;
      call.report?.({ type: "request", method, url: address, headers, body });
      const response = await http({ method, url: address, body, headers, query: call.query }, call);
      const { status } = response;
      if (status >= 200 && status < 300) return response;
      const text = await response.text(limit);
      call.report?.({ type: "response", status, headers: response.headers, body: text });
      const { errorOfBody, redirected } = await refusals();
      if (status < 400) {
        next = { method, body, url: redirected(url, address, response, call, hops++) };
        continue;
      }
      const error = errorOfBody(jsonOrText(text), url, status, response.headers["retry-after"]);
      // Where the route is `/tasks/{id}`, a server may take `:subscribe` for part of the id.
      next = status === 404 || status === 405 ? spellings.shift() : undefined;
      if (!next) throw error;
    }
    throw new A2AError("UNSUPPORTED_OPERATION", `${url} has no ${operation}`, { url });
  }

  function parse(text: string): unknown {
    const json = text === "" ? {} : jsonOrText(text);
    if (typeof json === "string") throw invalidResponse(url, `${quote(json)} in place of JSON`);
    return json;
  }

  const isError = (json: unknown): boolean => isObject(json) && framing.isError(json);

  async function errorOf(operation: OperationName, json: unknown): Promise<A2AError> {
    const error = (await refusals()).errorOfBody(json, url, 200);
    framing.explain?.(operation, error);
    return error;
  }

  function openWhole(operation: OperationName, response: HttpResponse, body: string, call: TransportCall) {
    call.report?.({ type: "response", status: response.status, headers: response.headers, body });
    const json = parse(body);
    return isError(json)
      ? errorOf(operation, json).then((error) => Promise.reject(error))
      : framing.open(operation, json);
  }

  return {
    async unary(operation, request, call) {
      const response = await send(operation, request, call, "application/json");
      return openWhole(operation, response, await response.text(target.replyBytes ?? limit), call);
    },

    async *stream(operation, request, call) {
      const response = await send(operation, request, call, "text/event-stream");
      const { status, headers } = response;
      if (!/event-stream/i.test(String(headers["content-type"])))
        return yield await openWhole(operation, response, await response.text(limit), call);
      call.report?.({ type: "response", status, headers });
      const read = frameReader(limit);
      for await (const piece of response.pieces()) {
        const frames = read(piece);
        if (!frames) throw tooLarge(url, limit);
        const events: unknown[] = [];
        try {
          for (const { event, data } of frames) {
            call.report?.({ type: "frame", body: data });
            if (event === "error") throw await errorOf(operation, jsonOrText(data));
            if (data === "[DONE]" || event === "ping") continue;
            const json = parse(data);
            if (isError(json)) throw await errorOf(operation, json);
            events.push(framing.open(operation, json));
          }
        } finally {
          // The events before an error still count.
          yield events;
        }
      }
    },
  };
}
