// What the clients of JSON-RPC and HTTP+JSON share: requests, errors and event streams.

import { A2AError, quote } from "../../protocol/errors.ts";
import { jsonOrText } from "../../protocol/json.ts";
import type { OperationName } from "../../protocol/operations.ts";
import { errorOfBody, invalidResponse, tooLarge } from "../client-errors.ts";
import { frameReader } from "../sse/read.ts";
import type { Transport, TransportCall, TransportTarget } from "../transport.ts";
import type { HttpRequest, HttpResponse } from "./client.ts";
import { httpFor } from "./client-fetch.ts";

/** How a binding spells a call in HTTP. */
export interface Framing {
  /** The request, and then any other spellings to try when a server does not know the one before. */
  requests(operation: OperationName, request: object): Pick<HttpRequest, "method" | "url" | "body">[];
  /** The answer in a body or a frame, in the 1.0 shape. Throws the error that it holds in place of one. */
  open(operation: OperationName, json: unknown): unknown;
}

const MAX_REDIRECTS = 3;

/** A transport for a binding over HTTP. */
export async function httpTransport(target: TransportTarget, framing: Framing): Promise<Transport> {
  const http = await httpFor(target.fetch, target.tls);
  const { url } = target.interface;
  const limit = target.limits.bytes;

  /** Where a redirect leads. Only one that keeps the request whole, on the same origin, is followed. */
  function redirected(
    from: string,
    { status, headers }: HttpResponse,
    call: TransportCall,
    hops: number,
  ): string {
    const location = String(headers.location ?? "");
    const to = location && URL.canParse(location, from) ? new URL(location, from) : undefined;
    if (to?.origin === new URL(from).origin && status >= 307 && !call.confidential && hops < MAX_REDIRECTS)
      return to.href;
    const where = to ? ` to ${quote(to.origin + to.pathname)}` : "";
    const why = call.confidential ? "a credential never follows one" : "the call cannot follow it";
    throw invalidResponse(url, `a redirect${where}, and ${why}. The agent's card must name its real address`);
  }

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
      if (status < 400) {
        next = { method, body, url: redirected(address, response, call, hops++) };
        continue;
      }
      const error = errorOfBody(jsonOrText(text), url, status, response.headers["retry-after"]);
      // Where the route is `/tasks/{id}`, a server may take `:subscribe` for part of the id.
      next = status === 404 || status === 405 ? spellings.shift() : undefined;
      if (!next) throw error;
    }
    throw new A2AError("UNSUPPORTED_OPERATION", `${url} has no ${operation}`, { url });
  }

  function open(operation: OperationName, text: string): unknown {
    const json = text === "" ? {} : jsonOrText(text);
    if (typeof json === "string") throw invalidResponse(url, `${quote(json)} in place of JSON`);
    return framing.open(operation, json);
  }

  function openWhole(operation: OperationName, response: HttpResponse, body: string, call: TransportCall) {
    call.report?.({ type: "response", status: response.status, headers: response.headers, body });
    return open(operation, body);
  }

  return {
    async unary(operation, request, call) {
      const response = await send(operation, request, call, "application/json");
      return openWhole(operation, response, await response.text(limit), call);
    },

    async *stream(operation, request, call) {
      const response = await send(operation, request, call, "text/event-stream");
      const { status, headers } = response;
      if (!/event-stream/i.test(String(headers["content-type"])))
        return yield openWhole(operation, response, await response.text(limit), call);
      call.report?.({ type: "response", status, headers });
      const read = frameReader(limit);
      for await (const piece of response.pieces()) {
        const frames = read(piece);
        if (!frames) throw tooLarge(url, limit);
        const events: unknown[] = [];
        try {
          for (const { event, data } of frames) {
            call.report?.({ type: "frame", body: data });
            if (event === "error") throw errorOfBody(jsonOrText(data), url, status);
            if (data !== "[DONE]" && event !== "ping") events.push(open(operation, data));
          }
        } finally {
          // The events before an error still count.
          yield events;
        }
      }
    },
  };
}
