// The error table (§5.4, §9.5). It has a file of its own, so that a page loads it only at its first error.

import type { A2AError } from "./errors.ts";
import type { JsonObject } from "./types.ts";

/** The names of the `google.rpc.Code`s that errors have. */
type GrpcCode =
  | "FAILED_PRECONDITION"
  | "INTERNAL"
  | "INVALID_ARGUMENT"
  | "NOT_FOUND"
  | "PERMISSION_DENIED"
  | "RESOURCE_EXHAUSTED"
  | "UNAUTHENTICATED"
  | "UNAVAILABLE"
  | "UNIMPLEMENTED";

/** How one error is spelled on each binding. */
export interface ErrorRow {
  readonly jsonrpc: number;
  readonly http: number;
  readonly grpc: GrpcCode;
}

const row = (jsonrpc: number, http: number, grpc: GrpcCode): ErrorRow => ({ jsonrpc, http, grpc });

/** Every error that travels, by the `reason` of its `ErrorInfo`. Of rows that share a number, the first owns it. */
export const ERRORS = {
  TASK_NOT_FOUND: row(-32001, 404, "NOT_FOUND"),
  TASK_NOT_CANCELABLE: row(-32002, 400, "FAILED_PRECONDITION"),
  PUSH_NOTIFICATION_NOT_SUPPORTED: row(-32003, 400, "FAILED_PRECONDITION"),
  UNSUPPORTED_OPERATION: row(-32004, 400, "FAILED_PRECONDITION"),
  CONTENT_TYPE_NOT_SUPPORTED: row(-32005, 400, "INVALID_ARGUMENT"),
  INVALID_AGENT_RESPONSE: row(-32006, 500, "INTERNAL"),
  EXTENDED_AGENT_CARD_NOT_CONFIGURED: row(-32007, 400, "FAILED_PRECONDITION"),
  EXTENSION_SUPPORT_REQUIRED: row(-32008, 400, "FAILED_PRECONDITION"),
  VERSION_NOT_SUPPORTED: row(-32009, 400, "FAILED_PRECONDITION"),
  PARSE_ERROR: row(-32700, 400, "INVALID_ARGUMENT"),
  INVALID_REQUEST: row(-32600, 400, "INVALID_ARGUMENT"),
  METHOD_NOT_FOUND: row(-32601, 404, "UNIMPLEMENTED"),
  INVALID_PARAMS: row(-32602, 400, "INVALID_ARGUMENT"),
  INTERNAL_ERROR: row(-32603, 500, "INTERNAL"),
  // The specification gives the rest no JSON-RPC code, so there too they carry their HTTP status.
  UNAUTHENTICATED: row(-32000, 401, "UNAUTHENTICATED"),
  PERMISSION_DENIED: row(-32000, 403, "PERMISSION_DENIED"),
  PAYLOAD_TOO_LARGE: row(-32600, 413, "RESOURCE_EXHAUSTED"),
  RATE_LIMITED: row(-32000, 429, "RESOURCE_EXHAUSTED"),
  UNAVAILABLE: row(-32603, 503, "UNAVAILABLE"),
} as const satisfies Record<string, ErrorRow>;

/** The code of an error that a server can send. */
export type WireErrorCode = keyof typeof ERRORS;

/** Whether a code is in the table. */
export function isWireErrorCode(code: string): code is WireErrorCode {
  return Object.hasOwn(ERRORS, code);
}

/** The `@type` of the detail that names an error. */
export const ERROR_INFO = "type.googleapis.com/google.rpc.ErrorInfo";

/** An error as each binding sends it. */
export interface WireError extends ErrorRow {
  readonly message: string;
  readonly details: readonly JsonObject[];
}

/** Spells an error for the wire, with its `ErrorInfo` first (§11.6). */
export function toWireError(error: A2AError): WireError {
  const reason = isWireErrorCode(error.code) ? error.code : "INTERNAL_ERROR";
  const info = { "@type": ERROR_INFO, reason, domain: "a2a-protocol.org" };
  const named = error.details.some((detail) => detail["@type"] === ERROR_INFO);
  return {
    ...ERRORS[reason],
    message: error.message,
    details: named ? error.details : [info, ...error.details],
  };
}
