// Reads single ProtoJSON values. Each reader gives the value in its one outgoing spelling, or a Fault.

import { isPlainBase64 } from "./base64.ts";
import { quote } from "./errors.ts";
import type { Field, Scalar } from "./fields.ts";
import { isObject } from "./json.ts";
import type { WireLimits } from "./limits.ts";

/** Why a value cannot be read. */
export class Fault {
  readonly description: string;

  constructor(description: string) {
    this.description = description;
  }
}

/** The fault of a value that is of the wrong kind. */
export function expected(what: string, value: unknown): Fault {
  return new Fault(`must be ${what}, not ${quote(value)}`);
}

/** Reads one value of a field. */
export type ScalarReader = (value: unknown, limits: WireLimits, field: Field) => unknown;

const NOT_BASE64 = /[^A-Za-z0-9+/]/;

/** Takes both alphabets, with or without padding and the line breaks that `base64` tools add. */
function readBytes(value: unknown): string | Fault {
  if (typeof value !== "string") return expected("base64 text", value);
  if (isPlainBase64(value)) return value;
  const unpadded = (text: string): string =>
    text.slice(0, text.length - (text.endsWith("==") ? 2 : text.endsWith("=") ? 1 : 0));
  let digits = unpadded(value);
  if (NOT_BASE64.test(digits)) {
    digits = unpadded(value.replace(/[\r\n]/g, ""))
      .replaceAll("-", "+")
      .replaceAll("_", "/");
    if (NOT_BASE64.test(digits)) return expected("base64 text", value);
  }
  const spare = digits.length % 4;
  return spare === 1
    ? expected("whole base64 text", value)
    : digits + "==".slice(0, spare === 0 ? 0 : 4 - spare);
}

// A `+` that was not escaped in a query string arrives as a space.
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(\.\d{1,9})?(?:[Zz]|([-+ ])(\d\d:\d\d))?$/;
const USUAL_TIMESTAMP =
  /^[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?Z$/;

/** Gives UTC, keeping the fraction. A time without a zone is UTC, as all times are (§5.6.1). */
function readTimestamp(value: unknown): string | Fault {
  if (typeof value === "string") {
    if (USUAL_TIMESTAMP.test(value)) return value;
    const [, date, time, fraction = "", sign, offset] = TIMESTAMP.exec(value) ?? [];
    const instant = new Date(`${date}T${time}${offset ? `${sign === "-" ? "-" : "+"}${offset}` : "Z"}`);
    // Date rolls 30 February over into March.
    const real = date && !Number.isNaN(instant.getTime()) && new Date(date).toISOString().startsWith(date);
    const utc = real ? instant.toISOString() : "";
    if (/^(?!0000)\d/.test(utc)) return `${utc.slice(0, 19)}${fraction}Z`;
  }
  return expected("a time such as 2027-01-31T09:30:00Z", value);
}

function readInt32(value: unknown, _limits: WireLimits, field: Field): number | Fault {
  const number = typeof value === "string" && /^-?\d+$/.test(value) ? Number(value) : value;
  if (typeof number !== "number" || !Number.isInteger(number)) return expected("a whole number", value);
  const [min, max] = field.range ?? [-(2 ** 31), 2 ** 31 - 1];
  return number < min || number > max ? expected(`from ${min} to ${max}`, number) : number;
}

/** Finds what would not survive being stored and sent on. */
function jsonFault(value: unknown, depthLeft: number, limit: number): Fault | undefined {
  if (typeof value === "number")
    return Number.isFinite(value) ? undefined : new Fault("holds a number too large for JSON");
  if (typeof value !== "object" || value === null) return undefined;
  if (depthLeft === 0) return new Fault(`is nested deeper than the limit of ${limit}`);
  for (const inner of Array.isArray(value) ? value : Object.values(value)) {
    const fault = jsonFault(inner, depthLeft - 1, limit);
    if (fault) return fault;
  }
  return undefined;
}

const readJson: ScalarReader = (value, { depth }) => jsonFault(value, depth, depth) ?? value;

/** The reader of each scalar type. */
export const SCALARS: Readonly<Record<Scalar, ScalarReader>> = {
  string: (value) => (typeof value === "string" ? value : expected("a string", value)),
  id(value, { idLength }) {
    if (typeof value !== "string") return expected("a string", value);
    return value.length > idLength
      ? new Fault(`has ${value.length} characters, and the limit is ${idLength}`)
      : value;
  },
  bool: (value) => (typeof value === "boolean" ? value : expected("true or false", value)),
  int32: readInt32,
  bytes: readBytes,
  Timestamp: readTimestamp,
  Struct: (value, limits, field) =>
    isObject(value) ? readJson(value, limits, field) : expected("an object", value),
  Value: readJson,
};

/** The reader of an enum, which takes a value's name or number. */
export function enumReader(names: readonly string[]): ScalarReader {
  return (value) =>
    (typeof value === "number" ? names[value] : names.find((name) => name === value)) ??
    expected(`one of ${names.slice(1).join(", ")}`, value);
}
