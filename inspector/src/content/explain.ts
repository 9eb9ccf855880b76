// Finds what a field of a body means, by walking the field table beside the JSON.

import { FIELDS, type Field, fieldsOf, type MessageName, snakeCase } from "../../../src/protocol/fields.ts";
import { isObject } from "../../../src/protocol/json.ts";
import type { Explanation } from "../controls/tooltip.tsx";
import { ENVELOPE, ERROR, HEADERS, MEANINGS, OLD_FIELDS, STATES } from "./meanings.ts";

/** What an object is. `payload` is a body that holds a message, bare or in a JSON-RPC envelope. */
export type Shape = { type: MessageName } | { payload: MessageName } | { mapOf: Shape | undefined } | "error";

/** A field's meaning, and the shape of its value. */
export interface FieldInfo {
  explanation?: Explanation;
  shape?: Shape | undefined;
}

/** A2A 0.3 names an object's type in its `kind`, where 1.0 wraps it. */
const OLD_KINDS: Readonly<Record<string, MessageName>> = {
  task: "Task",
  message: "Message",
  "status-update": "TaskStatusUpdateEvent",
  "artifact-update": "TaskArtifactUpdateEvent",
};

const own = <Value>(table: Readonly<Record<string, Value>>, key: unknown): Value | undefined =>
  typeof key === "string" && Object.hasOwn(table, key) ? table[key] : undefined;

const isMessageName = (type: string): type is MessageName => Object.hasOwn(FIELDS, type);

function describe({ type, shape, presence }: Field): string {
  const name =
    own(
      {
        id: "string",
        bool: "boolean",
        int32: "integer",
        bytes: "base64",
        Struct: "object",
        Value: "any JSON",
      },
      type,
    ) ?? type;
  const rule = presence === "required" ? "required" : presence === "oneof" ? "one of several" : "optional";
  return `${shape === "single" ? name : `${shape} of ${name}`} · ${rule}`;
}

function explainIn(type: MessageName, key: string, value: unknown): FieldInfo {
  const [name, field] = fieldsOf(type).find(([known]) => known === key || snakeCase(known) === key) ?? [];
  if (!name || !field) {
    const old = own(OLD_FIELDS, key);
    return {
      explanation: {
        title: key,
        facts: old && "A2A 0.3",
        text:
          old ?? `A2A 1.0 gives ${type} no such field. Most readers ignore it, and strict ones refuse it.`,
      },
    };
  }
  const meaning = own<string>(MEANINGS[type], name) ?? "";
  const state =
    field.type === "TaskState"
      ? own(
          STATES,
          String(value)
            .toUpperCase()
            .replace("-", "_")
            .replace(/^(TASK_STATE_)?/, "TASK_STATE_"),
        )
      : undefined;
  const inner = isMessageName(field.type) ? { type: field.type } : undefined;
  return {
    explanation: {
      title: `${type}.${name}`,
      facts: describe(field),
      text: state ? `${meaning} ${state}` : meaning,
    },
    shape: field.shape === "map" ? { mapOf: inner } : inner,
  };
}

/** Explains one key of an object. */
export function explainField(parent: Shape, key: string, value: unknown): FieldInfo {
  if (parent === "error") {
    const text = own(ERROR, key);
    return text ? { explanation: { title: key, facts: "error", text }, shape: "error" } : {};
  }
  if ("mapOf" in parent) return { shape: parent.mapOf };
  if ("type" in parent) return explainIn(parent.type, key, value);
  const text = own(ENVELOPE, key);
  if (!text) return {};
  const type = own(OLD_KINDS, isObject(value) && value.kind) ?? parent.payload;
  return {
    explanation: { title: key, facts: "envelope", text },
    shape: key === "error" ? "error" : { type },
  };
}

/** The shape of a whole body that should hold a `type`. */
export function shapeOfBody(body: unknown, type: MessageName): Shape {
  if (!isObject(body)) return { type };
  return "jsonrpc" in body || "error" in body
    ? { payload: type }
    : { type: own(OLD_KINDS, body.kind) ?? type };
}

/** Explains a header, if it matters to A2A. */
export function explainHeader(name: string): Explanation | undefined {
  const text = own(HEADERS, name.toLowerCase());
  return text ? { title: name, facts: "header", text } : undefined;
}
