// The one error class, and its table.

import type { WireErrorCode } from "./error-table.ts";
import type { JsonObject, Task } from "./types.ts";

export * from "./error-table.ts";

/** The code of any error. Those beyond the table are a client's own findings, and never travel. */
export type ErrorCode =
  | WireErrorCode
  | "CONNECTION_FAILED"
  | "TIMEOUT"
  | "INVALID_CARD"
  | "TASK_FAILED"
  | "TASK_REJECTED"
  | "TASK_CANCELED";

/** What an error can carry beside its code and message. */
export interface A2AErrorOptions {
  /** `google.rpc` detail objects, each with an `@type`. */
  details?: readonly JsonObject[];
  /** The task that failed, or that was being followed. */
  task?: Task;
  /** The peer that a client was calling. */
  url?: string;
  /** How long to wait before trying again. */
  retryAfterMs?: number;
  cause?: unknown;
}

const BRAND = Symbol.for("parley-a2a.A2AError");

/** Every protocol failure. Its `code` is the same on every binding. */
export class A2AError extends Error {
  override readonly name = "A2AError";
  readonly code: ErrorCode;
  readonly details: readonly JsonObject[];
  declare readonly task?: Task;
  declare readonly url?: string;
  declare readonly retryAfterMs?: number;

  constructor(code: ErrorCode, message: string, { details = [], cause, ...rest }: A2AErrorOptions = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.details = details;
    Object.assign(this, rest);
  }

  get [BRAND](): true {
    return true;
  }

  /** Also recognises errors from another copy of the package, as bundlers and loaders make. */
  static override [Symbol.hasInstance](value: unknown): value is A2AError {
    return typeof value === "object" && value !== null && BRAND in value;
  }
}

/** The `@type` of the detail that names invalid fields. */
const BAD_REQUEST = "type.googleapis.com/google.rpc.BadRequest";

/** One invalid field. The description reads on from the field's path: `message.parts` `is required`. */
export type Violation = { field: string; description: string };

/** Violations as one sentence. */
export function describeViolations(violations: readonly Violation[]): string {
  return violations.map(({ field, description }) => `${field || "the value"} ${description}`).join("; ");
}

/** The error for a request with invalid fields. */
export function invalidParams(...violations: Violation[]): A2AError {
  return new A2AError("INVALID_PARAMS", `Invalid parameters: ${describeViolations(violations)}`, {
    details: [{ "@type": BAD_REQUEST, fieldViolations: violations }],
  });
}

/** Someone else's value as an error message shows it: short, and on one line. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" && value !== null) return "an object";
  if (typeof value === "function") return "a function";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}

/** What was thrown, in words. */
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
