// Protobuf packages as plain tables. The codec and the descriptors of server reflection both derive from them.

import { ENUMS, FIELDS, type Field } from "../../protocol/fields.ts";
import { OPERATIONS } from "../../protocol/operations.ts";

/** A row of the field table, whose type may be any of its own schema. */
export interface ProtoField extends Pick<Field, "number" | "presence" | "shape"> {
  readonly type: string;
  /** The field's protobuf name, where that is not its JSON name in snake case. */
  readonly name?: string;
}

/** One call of a service. */
export interface Method {
  readonly request: string;
  readonly response: string;
  /** `"both"` when the requests are a stream too. */
  readonly streaming?: boolean | "both";
}

/** What one `.proto` file would hold. */
export interface Schema {
  readonly file: string;
  readonly package: string;
  /** Each message's fields, by JSON name. */
  readonly messages: Readonly<Record<string, Readonly<Record<string, ProtoField>>>>;
  /** A value's index is its number. */
  readonly enums?: Readonly<Record<string, readonly string[]>>;
  readonly service?: { readonly name: string; readonly methods: Readonly<Record<string, Method>> };
}

const row =
  (presence: ProtoField["presence"], shape: ProtoField["shape"]) =>
  (number: number, type = "string", name?: string): ProtoField => ({ number, type, presence, shape, name });

/** A field whose default value is not sent. */
export const single = row("implicit", "single");

/** A field that is sent whenever it is set. */
export const optional = row("optional", "single");

/** One alternative of its message's `oneof`. */
export const oneof = row("oneof", "single");

/** A repeated field. */
export const list = row("implicit", "list");

/** A map with string keys. */
export const map = row("implicit", "map");

/** A2A 1.0. */
export const A2A: Schema = {
  file: "lf/a2a/v1/a2a.proto",
  package: "lf.a2a.v1",
  messages: FIELDS,
  enums: ENUMS,
  service: { name: "A2AService", methods: OPERATIONS },
};

/** The full name of a schema's service. */
export function serviceName(schema: Schema): string {
  return `${schema.package}.${schema.service?.name}`;
}

/** The HTTP/2 path of a method. */
export function methodPath(schema: Schema, method: string): string {
  return `/${serviceName(schema)}/${method}`;
}
