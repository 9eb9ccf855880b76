// Protobuf bytes straight from and to ProtoJSON values, as a schema's table describes them.

import protobuf, { type Reader, type Writer } from "protobufjs/minimal.js";
import { messageOf } from "../../protocol/errors.ts";
import { WIRE_LIMITS } from "../../protocol/limits.ts";
import type { Json, JsonObject } from "../../protocol/types.ts";
import type { ProtoField, Schema } from "./schema.ts";
import {
  DELIMITED,
  enter,
  FIRST,
  nested,
  put,
  readStruct,
  readTimestamp,
  readValue,
  SECOND,
  skip,
  TooDeep,
  tagOf,
  VARINT,
  writeStruct,
  writeText,
  writeTimestamp,
  writeValue,
} from "./well-known.ts";

type Fields = Record<string, unknown>;

/** How the values of one type travel. `write` trusts its value to be of that type. */
interface Kind<Value = unknown> {
  readonly wireType: number;
  /** The default, which an implicit field leaves out. */
  readonly zero?: Value;
  /** `earlier` is what the same field has held so far: protobuf merges a message that comes in pieces. */
  read(reader: Reader, depth: number, earlier?: Value): Value;
  write(writer: Writer, value: Value): void;
}

interface Slot {
  readonly name: string;
  readonly tag: number;
  readonly kind: Kind;
  readonly shape: ProtoField["shape"];
  readonly presence: ProtoField["presence"];
  /** The value that is not written. */
  readonly unwritten: unknown;
}

interface Plan {
  readonly slots: Slot[];
  readonly byNumber: (Slot | undefined)[];
}

const string: Kind<string> = {
  wireType: DELIMITED,
  zero: "",
  read: (reader) => reader.string(),
  write: writeText,
};

const wellKnown = <Value>(
  read: (reader: Reader, depth: number) => Value,
  write: (writer: Writer, value: Value) => Writer,
): Kind<Value> => ({
  wireType: DELIMITED,
  read: (reader, depth) => nested(reader, read, depth),
  write: (writer, value) => write(writer.fork(), value).ldelim(),
});

const SCALAR_KINDS: Readonly<Record<string, Kind>> = {
  string,
  id: string,
  bool: {
    wireType: VARINT,
    zero: false,
    read: (reader) => reader.bool(),
    write: (writer, value: boolean) => writer.bool(value),
  },
  int32: {
    wireType: VARINT,
    zero: 0,
    read: (reader) => reader.int32(),
    write: (writer, value: number) => writer.int32(value),
  },
  bytes: {
    wireType: DELIMITED,
    zero: "",
    read(reader) {
      const { buffer, byteOffset, byteLength } = reader.bytes();
      return Buffer.from(buffer, byteOffset, byteLength).toString("base64");
    },
    write: (writer, base64: string) => writer.bytes(base64),
  },
  Timestamp: wellKnown(readTimestamp, writeTimestamp),
  Struct: wellKnown<JsonObject>(readStruct, writeStruct),
  Value: wellKnown<Json>(readValue, writeValue),
};

/** A number that the enum lacks stays a number, as in ProtoJSON. */
const enumKind = (names: readonly string[]): Kind<string | number> => ({
  wireType: VARINT,
  zero: names[0],
  read(reader) {
    const number = reader.int32();
    return names[number] ?? number;
  },
  write: (writer, value) => writer.int32(typeof value === "number" ? value : names.indexOf(value)),
});

const messageKind = (plan: Plan): Kind<Fields> => ({
  wireType: DELIMITED,
  read(reader, depth, earlier) {
    const outer = enter(reader);
    const message = readFields(plan, reader, depth, earlier ?? {});
    reader.len = outer;
    return message;
  },
  write: (writer, message) => writeFields(plan, writer.fork(), message).ldelim(),
});

const plans = new Map<Schema, Map<string, Plan>>();

function planOf(schema: Schema, type: string): Plan {
  const known = plans.get(schema) ?? new Map<string, Plan>();
  plans.set(schema, known);
  let plan = known.get(type);
  if (plan) return plan;
  const fields = schema.messages[type];
  if (!fields) throw new TypeError(`Package ${schema.package} has no message ${type}`);
  plan = { slots: [], byNumber: [] };
  known.set(type, plan);
  for (const [name, { number, type, shape, presence }] of Object.entries(fields)) {
    const values = schema.enums?.[type];
    const kind: Kind = SCALAR_KINDS[type] ?? (values ? enumKind(values) : messageKind(planOf(schema, type)));
    const tag = tagOf(number, shape === "map" ? DELIMITED : kind.wireType);
    const unwritten = presence === "optional" || presence === "oneof" ? undefined : kind.zero;
    const slot = { name, tag, kind, shape, presence, unwritten };
    plan.slots.push(slot);
    plan.byNumber[number] = slot;
  }
  plan.slots.sort((a, b) => a.tag - b.tag);
  return plan;
}

function readEntry(reader: Reader, kind: Kind, depth: number, entries: Fields): void {
  const outer = enter(reader);
  let key = "";
  let value = kind.zero;
  while (reader.pos < reader.len) {
    const tag = reader.tag();
    if (tag === FIRST) key = reader.string();
    else if (tag === SECOND) value = kind.read(reader, depth);
    else skip(reader, tag);
  }
  reader.len = outer;
  put<unknown>(entries, key, value ?? {});
}

function readFields(plan: Plan, reader: Reader, depth: number, message: Fields): Fields {
  let chosen: string | undefined;
  while (reader.pos < reader.len) {
    const tag = reader.tag();
    const slot = plan.byNumber[tag >>> 3];
    if (slot?.tag !== tag) {
      skip(reader, tag);
      continue;
    }
    const { name, kind, shape } = slot;
    if (shape === "single") {
      if (slot.presence === "oneof") {
        if (chosen !== undefined && chosen !== name) delete message[chosen];
        chosen = name;
      }
      message[name] = kind.read(reader, depth, message[name]);
    } else {
      message[name] ??= shape === "list" ? [] : {};
      const held = message[name];
      if (Array.isArray(held)) held.push(kind.read(reader, depth));
      else readEntry(reader, kind, depth, held as Fields);
    }
  }
  return message;
}

function writeFields(plan: Plan, writer: Writer, message: Fields): Writer {
  for (const { name, tag, kind, shape, unwritten } of plan.slots) {
    const value = message[name];
    if (value === undefined) continue;
    if (shape === "single") {
      if (value !== unwritten) kind.write(writer.uint32(tag), value);
    } else if (Array.isArray(value)) {
      for (const item of value) kind.write(writer.uint32(tag), item);
    } else {
      for (const [key, item] of Object.entries(value ?? {})) {
        kind.write(writeText(writer.uint32(tag).fork().uint32(FIRST), key).uint32(SECOND), item);
        writer.ldelim();
      }
    }
  }
  return writer;
}

/** One message type's way to and from bytes. */
export interface Codec {
  /** Takes only a valid message in the one outgoing spelling, such as the reader gives. */
  encode(message: object): Buffer;
  /**
   * Gives ProtoJSON, not yet validated. Throws an error whose message reads on from the message's name. `depth`
   * is the limit on nested JSON.
   */
  decode(bytes: Buffer, depth?: number): Record<string, unknown>;
}

/** The codec of a schema's message type. */
export function codecOf(schema: Schema, type: string): Codec {
  const plan = planOf(schema, type);
  return {
    // In Node the writer allocates a Buffer.
    encode: (message) =>
      writeFields(plan, protobuf.Writer.create(), message as Fields).finish(true) as Buffer,
    decode(bytes, depth = WIRE_LIMITS.depth) {
      try {
        // This guards the stack. The spare level holds 0.3's wrapper for data; the reader keeps the exact limit.
        return readFields(plan, protobuf.Reader.create(bytes), depth + 1, {});
      } catch (cause) {
        throw new Error(describeFault(cause, bytes.length, depth), { cause });
      }
    },
  };
}

function describeFault(fault: unknown, size: number, depth: number): string {
  if (fault instanceof TooDeep) return `holds JSON that is nested deeper than the limit of ${depth}`;
  const reason = messageOf(fault);
  return reason.startsWith("index out of range")
    ? `is truncated protobuf: a field runs past the end of its message, of ${size} bytes in all`
    : `is not valid protobuf: ${reason}`;
}
