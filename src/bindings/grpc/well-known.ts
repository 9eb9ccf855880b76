// Protobuf's own types for JSON and time, straight between their JSON form and their bytes. Each function
// handles the inside of a message: its length is the caller's business.

/// <reference lib="es2024.string" />

import protobuf, { type Reader, type Writer } from "protobufjs/minimal.js";
import type { Json, JsonObject } from "../../protocol/types.ts";

/** The wire type of integers, booleans and enums. */
export const VARINT = 0;
const FIXED64 = 1;
/** The wire type of whatever has a length: text, bytes and messages. */
export const DELIMITED = 2;

/** What precedes a field's value. */
export const tagOf = (number: number, wireType: number): number => (number << 3) | wireType;

/** The tag of a map entry's key, a Struct's entries and a ListValue's items. */
export const FIRST = tagOf(1, DELIMITED);
/** The tag of a map entry's value. */
export const SECOND = tagOf(2, DELIMITED);
const NULL = tagOf(1, VARINT);
const NUMBER = tagOf(2, FIXED64);
const STRING = tagOf(3, DELIMITED);
const BOOL = tagOf(4, VARINT);
const STRUCT = tagOf(5, DELIMITED);
const LIST = tagOf(6, DELIMITED);
const SECONDS = tagOf(1, VARINT);
const NANOS = tagOf(2, VARINT);

/** Confines the reader to the nested message that comes next. Gives the `len` to put back after it. */
export function enter(reader: Reader): number {
  const size = reader.size();
  const outer = reader.len;
  if (reader.pos + size > outer)
    throw new RangeError(`index out of range: ${reader.pos} + ${size} > ${outer}`);
  reader.len = reader.pos + size;
  return outer;
}

/** Passes over the value of an unknown field. */
export function skip(reader: Reader, tag: number): void {
  reader.skipType(tag & 7, 0, tag >>> 3);
}

/** Sets a key that a peer chose. Assignment to `__proto__` would set the prototype. */
export function put<Value>(object: Record<string, Value>, key: string, value: Value): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Thrown for JSON that nests deeper than allowed. */
export class TooDeep extends RangeError {}

/** Reads a `google.protobuf.Struct` that may nest `depth` levels. */
export function readStruct(reader: Reader, depth: number): JsonObject {
  if (depth === 0) throw new TooDeep();
  const struct: JsonObject = {};
  while (reader.pos < reader.len) {
    const tag = reader.tag();
    if (tag !== FIRST) {
      skip(reader, tag);
      continue;
    }
    const outer = enter(reader);
    let key = "";
    let value: Json = null;
    while (reader.pos < reader.len) {
      const inner = reader.tag();
      if (inner === FIRST) key = reader.string();
      else if (inner === SECOND) value = nested(reader, readValue, depth - 1);
      else skip(reader, inner);
    }
    reader.len = outer;
    put(struct, key, value);
  }
  return struct;
}

function readList(reader: Reader, depth: number): Json[] {
  if (depth === 0) throw new TooDeep();
  const list: Json[] = [];
  while (reader.pos < reader.len) {
    const tag = reader.tag();
    if (tag === FIRST) list.push(nested(reader, readValue, depth - 1));
    else skip(reader, tag);
  }
  return list;
}

/** Reads a `google.protobuf.Value` that may nest `depth` levels. */
export function readValue(reader: Reader, depth: number): Json {
  let value: Json = null;
  while (reader.pos < reader.len) {
    const tag = reader.tag();
    if (tag === STRING) value = reader.string();
    else if (tag === NUMBER) value = reader.double();
    else if (tag === BOOL) value = reader.bool();
    else if (tag === STRUCT) value = nested(reader, readStruct, depth);
    else if (tag === LIST) value = nested(reader, readList, depth);
    else {
      skip(reader, tag);
      if (tag === NULL) value = null;
    }
  }
  return value;
}

/** Reads the nested message that comes next with `read`. */
export function nested<T>(reader: Reader, read: (reader: Reader, depth: number) => T, depth: number): T {
  const outer = enter(reader);
  const value = read(reader, depth);
  reader.len = outer;
  return value;
}

/** protobufjs would write half a surrogate pair as invalid UTF-8, for which parsers refuse the whole message. */
export const writeText = (writer: Writer, text: string): Writer => writer.string(text.toWellFormed());

/** Writes a `google.protobuf.Struct`. */
export function writeStruct(writer: Writer, struct: JsonObject): Writer {
  for (const key in struct) {
    writeText(writer.uint32(FIRST).fork().uint32(FIRST), key);
    writeValue(writer.uint32(SECOND).fork(), struct[key] ?? null)
      .ldelim()
      .ldelim();
  }
  return writer;
}

/** Writes a `google.protobuf.Value`. */
export function writeValue(writer: Writer, value: Json): Writer {
  if (typeof value === "string") return writeText(writer.uint32(STRING), value);
  if (typeof value === "number") return writer.uint32(NUMBER).double(value);
  if (typeof value === "boolean") return writer.uint32(BOOL).bool(value);
  if (value === null) return writer.uint32(NULL).uint32(0);
  if (!Array.isArray(value)) return writeStruct(writer.uint32(STRUCT).fork(), value).ldelim();
  writer.uint32(LIST).fork();
  for (const item of value) writeValue(writer.uint32(FIRST).fork(), item).ldelim();
  return writer.ldelim();
}

/** The years 1 to 9999, which are all that a Timestamp may hold. */
const EARLIEST_SECOND = -62_135_596_800;
const LATEST_SECOND = 253_402_300_799;

/** Reads a `google.protobuf.Timestamp`, to 3, 6 or 9 decimals. */
export function readTimestamp(reader: Reader): string {
  let seconds = 0;
  let nanos = 0;
  while (reader.pos < reader.len) {
    const tag = reader.tag();
    if (tag === SECONDS) seconds = protobuf.util.LongBits.from(reader.int64()).toNumber();
    else if (tag === NANOS) nanos = reader.int32();
    else skip(reader, tag);
  }
  if (seconds < EARLIEST_SECOND || seconds > LATEST_SECOND || nanos < 0 || nanos > 999_999_999)
    throw new Error(`${seconds} seconds and ${nanos} nanoseconds are no time`);
  const decimals = nanos % 1_000_000 === 0 ? 3 : nanos % 1000 === 0 ? 6 : 9;
  const fraction = String(nanos).padStart(9, "0").slice(0, decimals);
  return `${new Date(seconds * 1000).toISOString().slice(0, 20)}${fraction}Z`;
}

/** Writes a `google.protobuf.Timestamp` from a time in UTC, as the reader spells it. */
export function writeTimestamp(writer: Writer, time: string): Writer {
  const seconds = Math.floor(Date.parse(time) / 1000);
  const nanos = Number(time.slice(20, -1).padEnd(9, "0"));
  if (seconds !== 0) writer.uint32(SECONDS).int64(seconds);
  return nanos === 0 ? writer : writer.uint32(NANOS).int32(nanos);
}
