// Reads an answer that is an error or a redirect. The clients of HTTP load this at their first.

import {
  A2AError,
  ERROR_INFO,
  ERRORS,
  type ErrorCode,
  isWireErrorCode,
  quote,
  type WireErrorCode,
} from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import { retryAfterMs } from "../protocol/retry-after.ts";
import type { JsonObject } from "../protocol/types.ts";
import { codeOfV03Type } from "../protocol/v03/errors.ts";
import { invalidResponse, printable } from "./client-errors.ts";
import type { HttpResponse } from "./http/client.ts";
import type { TransportCall } from "./transport.ts";

const MAX_REDIRECTS = 3;

/** The statuses of a request that was turned away. They say more than the catch-all JSON-RPC code beside them. */
const REFUSALS: Readonly<Record<number, ErrorCode>> = {
  401: "UNAUTHENTICATED",
  403: "PERMISSION_DENIED",
  413: "PAYLOAD_TOO_LARGE",
  429: "RATE_LIMITED",
  503: "UNAVAILABLE",
};

/** What a status means in an agent's own error. Peers of 1.0.0 use 409, 415 and 502. */
const STATUSES: Readonly<Record<number, ErrorCode>> = {
  400: "INVALID_PARAMS",
  404: "TASK_NOT_FOUND",
  409: "TASK_NOT_CANCELABLE",
  415: "CONTENT_TYPE_NOT_SUPPORTED",
  422: "INVALID_PARAMS",
  501: "UNSUPPORTED_OPERATION",
  502: "INVALID_AGENT_RESPONSE",
};

function codeOfStatus(status: number, fromAgent: boolean): ErrorCode {
  if (!fromAgent && (status === 404 || status === 405)) return "METHOD_NOT_FOUND";
  // A gateway lost the agent, perhaps after passing the request on.
  if (status === 408 || status === 504 || status >= 520 || (status === 502 && !fromAgent))
    return "CONNECTION_FAILED";
  if (status === 405) return "METHOD_NOT_FOUND";
  return STATUSES[status] ?? (status >= 400 && status < 500 ? "INVALID_REQUEST" : "INTERNAL_ERROR");
}

/** The code that an error's `ErrorInfo` names. */
export function codeOfDetails(details: readonly JsonObject[]): WireErrorCode | undefined {
  const reasons = details.map((detail) => (detail["@type"] === ERROR_INFO ? String(detail.reason) : ""));
  return reasons.find(isWireErrorCode);
}

/** The error that a response or a frame holds: by its `reason`, then its 0.3 name or JSON-RPC code, and its status last. */
export function errorOfBody(body: unknown, url: string, status: number, retryAfter?: unknown): A2AError {
  const outer = isObject(body) ? body : {};
  const error = isObject(outer.error) ? outer.error : outer;
  const { code: number, data } = error;
  const listed = error.details ?? (isObject(data) ? (data.details ?? data) : data);
  // They came from JSON.
  const details = [listed].flat().filter(isObject) as JsonObject[];
  const said = [error.message, error.detail, error.title, outer.error].find(
    (text) => typeof text === "string",
  );
  const http = status < 300 && typeof number === "number" && number >= 400 && number < 600 ? number : status;
  const code =
    codeOfDetails(details) ??
    REFUSALS[http] ??
    codeOfV03Type(String(error.type)) ??
    Object.keys(ERRORS)
      .filter(isWireErrorCode)
      .find((name) => number !== -32000 && ERRORS[name].jsonrpc === number) ??
    codeOfStatus(http, error !== outer || (http === 404 && /task/i.test(String(said))));
  const text = typeof body === "string" && body.trim() ? `: ${quote(body.trim())}` : "";
  const message = said
    ? printable(String(said))
    : `${url} answered with ${status < 300 ? "an error" : `HTTP ${status}`}${text}`;
  return new A2AError(code, message, { url, details, retryAfterMs: retryAfterMs(retryAfter) });
}

/** Where a redirect of the agent at `url` leads. Only one that keeps the request whole, on the same origin, is followed. */
export function redirected(
  url: string,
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
