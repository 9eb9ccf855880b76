// The rules that every answer is held to, whatever was asked: its envelope, its error and its spelling.

import type { Traffic, TransportTarget } from "../bindings/transport.ts";
import { ERROR_INFO, ERRORS, type ErrorRow, isWireErrorCode, quote } from "../protocol/errors.ts";
import { ENUMS, fieldsOf, isMessage, type MessageName, snakeCase } from "../protocol/fields.ts";
import { isObject } from "../protocol/json.ts";
import { WIRE_LIMITS } from "../protocol/limits.ts";
import { OPERATIONS } from "../protocol/operations.ts";
import { check } from "../protocol/read.ts";
import type { Outcome } from "./line.ts";
import type { Verdicts } from "./verdicts.ts";

/** The specification limits neither. */
const UNLIMITED = { ...WIRE_LIMITS, idLength: Infinity, depth: 1000 };
const UTC_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/;
/** The numbers of the `google.rpc.Code`s in §5.4. */
const GRPC_CODES: Readonly<Record<string, number>> = {
  INVALID_ARGUMENT: 3,
  NOT_FOUND: 5,
  FAILED_PRECONDITION: 9,
  INTERNAL: 13,
};

/** The JSON object in a piece of traffic, if it holds one. */
function bodyOf(traffic: Traffic | undefined): Record<string, unknown> | undefined {
  try {
    const json: unknown = JSON.parse(traffic?.body ?? "");
    return isObject(json) ? json : undefined;
  } catch {
    return undefined;
  }
}

/** The `error` of a call's last response or frame. */
export function errorObjectOf({ traffic }: Outcome): Record<string, unknown> | undefined {
  const { error } = bodyOf(traffic.at(-1)) ?? {};
  return isObject(error) ? error : undefined;
}

/** The status of a call's last response. */
export function statusOf({ traffic }: Outcome): number | undefined {
  return traffic.findLast(({ status }) => status !== undefined)?.status;
}

function auditEnvelope(verdicts: Verdicts, outcome: Outcome): void {
  // What comes with another status may be a gateway's.
  if (statusOf(outcome) !== 200) return;
  const id = bodyOf(outcome.traffic[0])?.id ?? null;
  for (const piece of outcome.traffic) {
    const body = piece.type === "request" ? undefined : bodyOf(piece);
    if (!body) continue;
    const fault =
      body.jsonrpc !== "2.0"
        ? `A response's jsonrpc is ${quote(body.jsonrpc)}, not "2.0"`
        : body.id !== id && !(body.id === null && body.error) && "A response lacks its request's id";
    verdicts.judge("jsonrpc-envelope", fault, outcome);
  }
}

function auditCode(verdicts: Verdicts, binding: string, outcome: Outcome, code: string, row: ErrorRow): void {
  const status = statusOf(outcome);
  // On a stream that has opened, the status is spent.
  if (binding === "HTTP+JSON" && outcome.traffic.at(-1)?.type === "frame") return;
  const [kind, found, wanted] =
    binding === "JSONRPC"
      ? ["the JSON-RPC code", errorObjectOf(outcome)?.code, row.jsonrpc]
      : binding === "GRPC"
        ? ["the gRPC status", status, GRPC_CODES[row.grpc]]
        : ["the HTTP status", status, row.http];
  const named = binding === "GRPC" ? `${wanted} (${row.grpc})` : wanted;
  const fault = found !== wanted && `${code} came with ${kind} ${quote(found)}, not ${named}`;
  verdicts.judge("error-codes", fault, outcome);
}

function auditError(verdicts: Verdicts, binding: string, outcome: Outcome): void {
  const { code = "", details = [] } = outcome.error ?? {};
  // The client makes this one itself, of an answer that it cannot read.
  if (!isWireErrorCode(code) || code === "INVALID_AGENT_RESPONSE") return;
  const row = ERRORS[code];
  const isOfA2A = row.jsonrpc <= -32001 && row.jsonrpc >= -32099;
  if (isOfA2A) {
    auditCode(verdicts, binding, outcome, code, row);
    const info = details.find((detail) => detail["@type"] === ERROR_INFO);
    const fault = !info
      ? `${code} came without an ErrorInfo`
      : (info.reason !== code || info.domain !== "a2a-protocol.org") &&
        `The ErrorInfo of ${code} has the reason ${quote(info.reason)} and the domain ${quote(info.domain)}`;
    verdicts.judge(binding === "GRPC" ? "grpc-error-info" : "rest-error-info", fault, outcome);
  }
  if (!isOfA2A && code !== "INVALID_PARAMS") return;
  const error = errorObjectOf(outcome) ?? {};
  const key = binding === "JSONRPC" ? "data" : "details";
  const listed = error[key] ?? [];
  const fault =
    typeof error.message !== "string" || error.message === ""
      ? "An error has no error.message"
      : !(Array.isArray(listed) && listed.every((detail) => isObject(detail) && detail["@type"])) &&
        `An error's ${key} is not a list of objects that each have an @type`;
  verdicts.judge("error-details", fault, outcome);
}

/** Readers take any spelling, so this looks at the JSON as it came. */
function auditSpelling(verdicts: Verdicts, outcome: Outcome, type: MessageName, json: unknown): void {
  if (!isObject(json)) return;
  verdicts.pass("json-names");
  for (const [name, field] of fieldsOf(type)) {
    const path = `${type}.${name}`;
    const snake = snakeCase(name);
    if (snake !== name && snake in json)
      verdicts.fail("json-names", `${path} is spelled ${snake}`, [outcome]);
    for (const value of [json[name] ?? json[snake] ?? []].flat()) {
      if (isMessage(field.type)) auditSpelling(verdicts, outcome, field.type, value);
      else if (field.type in ENUMS && typeof value !== "string")
        verdicts.fail("json-names", `${path} is not the name of an enum's value`, [outcome]);
      else if (field.type === "Timestamp")
        verdicts.judge(
          "timestamps",
          !UTC_TIME.test(String(value)) && `${path} is not a time in UTC`,
          outcome,
        );
    }
  }
}

function auditReply(verdicts: Verdicts, outcome: Outcome, reply: unknown): void {
  const type = OPERATIONS[outcome.operation].response;
  if (type === "AgentCard") return;
  if (verdicts.applies("json-names")) auditSpelling(verdicts, outcome, type, reply);
  // A page's own fields are required, and yet may be empty.
  const isPage = type === "ListTasksResponse";
  for (const value of isPage ? [(isObject(reply) && reply.tasks) || []].flat() : [reply]) {
    const name = isPage ? "Task" : type;
    verdicts.pass("required-fields");
    for (const { field, description } of check(name, value, UNLIMITED).violations ?? []) {
      // One fault shows in many replies, under many paths.
      const path = field.replace(/\[\d+\]/g, "[]").replace(/^task\./, "") || name;
      verdicts.fail("required-fields", `${path} ${description}`, [outcome]);
    }
  }
}

/** Judges what came of one call. */
export function audit(verdicts: Verdicts, target: TransportTarget, outcome: Outcome): void {
  const binding = target.interface.protocolBinding;
  if (binding === "JSONRPC") auditEnvelope(verdicts, outcome);
  // A call in another version may be answered in that version's shapes.
  if (outcome.variation.version === null) return;
  auditError(verdicts, binding, outcome);
  if (!outcome.variation.invalid) for (const reply of outcome.replies) auditReply(verdicts, outcome, reply);
}
