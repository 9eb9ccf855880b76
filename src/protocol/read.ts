// Reads a peer's JSON into the wire types, as the field table describes them. It takes every ProtoJSON
// spelling, and gives a new object with camelCase names, no unknown field and no default value.
// `data` and `metadata` are checked but not copied.

import { ENUMS, type Field, type FieldTable, snakeCase } from "./client-fields.ts";
import { A2AError, describeViolations, invalidParams, type Violation } from "./errors.ts";
import { FIELDS, type MessageName, type Messages } from "./fields.ts";
import { isObject } from "./json.ts";
import { WIRE_LIMITS, type WireLimits } from "./limits.ts";
import { enumReader, expected, Fault, SCALARS, type ScalarReader } from "./scalars.ts";

/** Reading stops here, so that a request of a million faults costs no more than one of a few. */
const MAX_VIOLATIONS = 20;

interface Reading {
  readonly limits: WireLimits;
  /** Fills in what is missing and drops what is unknown, where a strict reading reports it. */
  readonly forgiving: boolean;
  readonly violations: Violation[];
}

/** A field, made ready for reading. */
interface Slot {
  readonly name: string;
  readonly field: Field;
  readonly scalar: ScalarReader | undefined;
  readonly message: Plan | undefined;
  /** The protobuf default of a single value. */
  readonly zero: unknown;
}

interface Plan {
  readonly slots: Map<string, Slot>;
  readonly required: Slot[];
  readonly oneof: string[];
}

const plans = new Map<MessageName, Plan>();
const ZEROS: Partial<Record<Field["type"], unknown>> = { string: "", id: "", bool: false, int32: 0 };
const isScalar = (type: string): type is keyof typeof SCALARS => type in SCALARS;
const isEnum = (type: string): type is keyof typeof ENUMS => type in ENUMS;

function slotOf(table: Partial<FieldTable>, name: string, field: Field): Slot {
  const { type } = field;
  if (isScalar(type)) return { name, field, scalar: SCALARS[type], message: undefined, zero: ZEROS[type] };
  if (isEnum(type))
    return { name, field, scalar: enumReader(ENUMS[type]), message: undefined, zero: ENUMS[type][0] };
  return { name, field, scalar: undefined, message: planOf(table, type), zero: undefined };
}

function planOf(table: Partial<FieldTable>, type: MessageName): Plan {
  let plan = plans.get(type);
  if (plan) return plan;
  const rows = table[type];
  if (!rows) throw new TypeError(`The table has no ${type}`);
  plan = { slots: new Map(), required: [], oneof: [] };
  for (const [name, field] of Object.entries<Field>(rows)) {
    const slot = slotOf(table, name, field);
    plan.slots.set(name, slot).set(snakeCase(name), slot);
    if (field.presence === "required") plan.required.push(slot);
    if (field.presence === "oneof") plan.oneof.push(name);
  }
  plans.set(type, plan);
  return plan;
}

function report(reading: Reading, { description }: Fault, field = ""): undefined {
  if (reading.violations.length < MAX_VIOLATIONS) reading.violations.push({ field, description });
  return undefined;
}

/** Puts `step` before the path of each violation from `first` on, so that valid input builds no paths. */
function locate({ violations }: Reading, first: number, step: string): void {
  for (const violation of violations.slice(first)) {
    const { field } = violation;
    violation.field = field === "" || field.startsWith("[") ? step + field : `${step}.${field}`;
  }
}

function readSingle(slot: Slot, input: unknown, reading: Reading): unknown {
  if (slot.message) return readFields(slot.message, input, reading);
  const value = slot.scalar?.(input, reading.limits, slot.field);
  if (!(value instanceof Fault)) return value;
  const { type } = slot.field;
  return reading.forgiving && (type === "Timestamp" || type === "Role") ? undefined : report(reading, value);
}

function readList(slot: Slot, input: unknown, reading: Reading): unknown[] | undefined {
  if (!Array.isArray(input)) return report(reading, expected("a list", input));
  const { violations } = reading;
  const list: unknown[] = [];
  for (let index = 0; index < input.length && violations.length < MAX_VIOLATIONS; index++) {
    const first = violations.length;
    const value = readSingle(slot, input[index], reading);
    if (violations.length > first) locate(reading, first, `[${index}]`);
    else if (value !== undefined) list.push(value);
  }
  return list.length > 0 ? list : undefined;
}

function readMap(slot: Slot, input: unknown, reading: Reading): object | undefined {
  if (!isObject(input)) return report(reading, expected("an object", input));
  const entries: [string, unknown][] = [];
  for (const [key, inner] of Object.entries(input)) {
    const first = reading.violations.length;
    const value = readSingle(slot, inner, reading);
    if (reading.violations.length > first) locate(reading, first, key);
    else if (value !== undefined) entries.push([key, value]);
  }
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function fillMissing(slot: Slot, output: Record<string, unknown>, reading: Reading): void {
  const { name, field } = slot;
  if (field.shape === "map") output[name] = {};
  else if (!reading.forgiving) {
    report(reading, new Fault(field.shape === "list" ? "must hold at least one item" : "is required"), name);
  } else if (field.shape === "list") output[name] = [];
  else output[name] = slot.message ? readFields(slot.message, {}, reading) : slot.zero;
}

function readFields(plan: Plan, input: unknown, reading: Reading): object | undefined {
  if (!isObject(input)) return report(reading, expected("an object", input));
  const { violations } = reading;
  const output: Record<string, unknown> = {};
  let faulty: Slot[] | undefined;
  let chosen = 0;
  for (const key in input) {
    const slot = plan.slots.get(key);
    const given = input[key];
    if (slot === undefined || given === undefined) continue;
    const { shape, presence, type } = slot.field;
    if (given === null && (type !== "Value" || holdsOtherContent(plan, input, key))) continue;
    const first = violations.length;
    const value = (shape === "single" ? readSingle : shape === "list" ? readList : readMap)(
      slot,
      given,
      reading,
    );
    if (presence === "oneof") chosen++;
    if (violations.length > first) {
      locate(reading, first, slot.name);
      faulty = [...(faulty ?? []), slot];
    } else if (
      value !== undefined &&
      (value !== slot.zero || presence === "optional" || presence === "oneof")
    ) {
      output[slot.name] = value;
    }
  }
  for (const slot of plan.required) {
    if (output[slot.name] === undefined && !faulty?.includes(slot)) fillMissing(slot, output, reading);
  }
  if (chosen === 1 || plan.oneof.length === 0) return output;
  if (chosen === 0 && reading.forgiving) return undefined;
  return report(reading, new Fault(`must hold exactly one of ${plan.oneof.join(", ")}`));
}

/** `data: null` is a value, unless it comes from a serialiser that writes every absent field as null. */
function holdsOtherContent(plan: Plan, input: Record<string, unknown>, key: string): boolean {
  return plan.oneof.some((name) => name !== key && input[name] !== undefined && input[name] !== null);
}

/** A value of a message type, or why there is none. */
export type Checked<T> =
  { value: T; violations?: undefined } | { value?: undefined; violations: Violation[] };

/** Reads strictly, and gives the violations where `readRequest` would throw. */
export function check<Name extends MessageName>(
  type: Name,
  input: unknown,
  limits: WireLimits = WIRE_LIMITS,
): Checked<Messages[Name]> {
  return checkIn(FIELDS, type, input, limits);
}

/** As `check`, with only the rows of `table`. */
export function checkIn<Name extends MessageName>(
  table: Partial<FieldTable>,
  type: Name,
  input: unknown,
  limits: WireLimits = WIRE_LIMITS,
): Checked<Messages[Name]> {
  const reading: Reading = { limits, forgiving: false, violations: [] };
  const value = readFields(planOf(table, type), input, reading);
  return reading.violations.length > 0
    ? { violations: reading.violations }
    : { value: value as Messages[Name] };
}

/** Reads what a client sent. Throws `INVALID_PARAMS`, naming each invalid field. */
export function readRequest<Name extends MessageName>(
  type: Name,
  input: unknown,
  limits?: WireLimits,
): Messages[Name] {
  const checked = check(type, input, limits);
  if (checked.violations) throw invalidParams(...checked.violations);
  return checked.value;
}

/**
 * Reads what an agent sent. A missing required field gets its empty value, and a part or event of an unknown
 * kind is dropped: `undefined` is such an event. Throws `INVALID_AGENT_RESPONSE` for a value of the wrong type.
 */
export function readReply<Name extends MessageName>(
  type: Name,
  input: unknown,
  limits: WireLimits = WIRE_LIMITS,
): Messages[Name] | undefined {
  return readReplyIn(FIELDS, type, input, limits);
}

/** As `readReply`, with only the rows of `table`. */
export function readReplyIn<Name extends MessageName>(
  table: Partial<FieldTable>,
  type: Name,
  input: unknown,
  limits: WireLimits = WIRE_LIMITS,
): Messages[Name] | undefined {
  const reading: Reading = { limits, forgiving: true, violations: [] };
  const value = readFields(planOf(table, type), input, reading);
  if (reading.violations.length === 0) return value as Messages[Name] | undefined;
  throw new A2AError(
    "INVALID_AGENT_RESPONSE",
    `The agent sent an invalid ${type}: ${describeViolations(reading.violations)}`,
  );
}
