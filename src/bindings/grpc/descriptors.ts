// A schema as a `google.protobuf.FileDescriptorProto`, which is what server reflection hands to tools.

import { snakeCase } from "../../protocol/fields.ts";
import { codecOf } from "./codec.ts";
import { list, map, oneof, optional, type ProtoField, type Schema, single } from "./schema.ts";

/** As much of descriptor.proto as is needed. */
const DESCRIPTOR: Schema = {
  file: "google/protobuf/descriptor.proto",
  package: "google.protobuf",
  messages: {
    File: {
      name: single(1),
      package: single(2),
      dependency: list(3),
      messageType: list(4, "Message"),
      enumType: list(5, "Enum"),
      service: list(6, "Service"),
      syntax: single(12),
    },
    Message: {
      name: single(1),
      field: list(2, "Field"),
      nestedType: list(3, "Message"),
      options: single(7, "MessageOptions"),
      oneofDecl: list(8, "Oneof"),
    },
    MessageOptions: { mapEntry: single(7, "bool") },
    Field: {
      name: single(1),
      number: single(3, "int32"),
      label: single(4, "int32"),
      type: single(5, "int32"),
      typeName: single(6),
      oneofIndex: optional(9, "int32"),
      jsonName: single(10),
      proto3Optional: single(17, "bool"),
    },
    Oneof: { name: single(1) },
    Enum: { name: single(1), value: list(2, "EnumValue") },
    EnumValue: { name: single(1), number: optional(2, "int32") },
    Service: { name: single(1), method: list(2, "Method") },
    Method: {
      name: single(1),
      inputType: single(2),
      outputType: single(3),
      clientStreaming: single(5, "bool"),
      serverStreaming: single(6, "bool"),
    },
  },
};

const google = (name: string, messages: Schema["messages"], enums?: Schema["enums"]): Schema => ({
  file: `google/protobuf/${name}.proto`,
  package: "google.protobuf",
  messages,
  enums,
});

/** The files of protobuf's own that a schema may use. */
export const WELL_KNOWN: readonly Schema[] = [
  google("empty", { Empty: {} }),
  google("timestamp", { Timestamp: { seconds: single(1, "int64"), nanos: single(2, "int32") } }),
  google(
    "struct",
    {
      Struct: { fields: map(1, "Value") },
      Value: {
        nullValue: oneof(1, "NullValue"),
        numberValue: oneof(2, "double"),
        stringValue: oneof(3),
        boolValue: oneof(4, "bool"),
        structValue: oneof(5, "Struct"),
        listValue: oneof(6, "ListValue"),
      },
      ListValue: { values: list(1, "Value") },
    },
    { NullValue: ["NULL_VALUE"] },
  ),
];

/** `FieldDescriptorProto.Type` and `.Label`. */
const TYPES: Readonly<Record<string, number>> = {
  double: 1,
  int64: 3,
  int32: 5,
  bool: 8,
  string: 9,
  id: 9,
  bytes: 12,
};
const MESSAGE = 11;
const ENUM = 14;
const SINGLE = 1;
const REPEATED = 3;

/** The tables do not name a message's `oneof`, as it never travels. These are the names in the sources. */
const ONEOF_NAMES: Readonly<Record<string, string>> = {
  "lf.a2a.v1.Part": "content",
  "a2a.v1.Part": "part",
  FilePart: "file",
  SecurityScheme: "scheme",
  OAuthFlows: "flow",
  Value: "kind",
  ServerReflectionRequest: "message_request",
  ServerReflectionResponse: "message_response",
};

const homeOf = (schema: Schema, type: string): Schema =>
  WELL_KNOWN.find(({ messages }) => type in messages) ?? schema;
const fullName = (schema: Schema, type: string): string => `.${homeOf(schema, type).package}.${type}`;
const ownMessages = (schema: Schema): [string, Schema["messages"][string]][] =>
  Object.entries(schema.messages).filter(([type]) => homeOf(schema, type) === schema);

function describeField(schema: Schema, jsonName: string, field: ProtoField): object {
  const { number, type, shape, name = snakeCase(jsonName) } = field;
  return {
    name,
    jsonName,
    number,
    label: shape === "single" ? SINGLE : REPEATED,
    type: TYPES[type] ?? (schema.enums?.[type] ? ENUM : MESSAGE),
    typeName: type in TYPES ? undefined : fullName(schema, type),
  };
}

function describeMessage(schema: Schema, name: string, fields: Schema["messages"][string]): object {
  const rows = Object.entries(fields);
  const oneofName = ONEOF_NAMES[`${schema.package}.${name}`] ?? ONEOF_NAMES[name] ?? "payload";
  const oneofDecl = rows.some(([, row]) => row.presence === "oneof") ? [{ name: oneofName }] : [];
  const nestedType: object[] = [];
  const field = rows.map(([jsonName, row]) => {
    const described = describeField(schema, jsonName, row);
    if (row.presence === "oneof") return { ...described, oneofIndex: 0 };
    // To protobuf, an optional field is alone in a `oneof`, and a map is a list of entries.
    if (row.presence === "optional") {
      const oneofIndex = oneofDecl.push({ name: `_${snakeCase(jsonName)}` }) - 1;
      return { ...described, oneofIndex, proto3Optional: true };
    }
    if (row.shape !== "map") return described;
    const entry = `${jsonName.charAt(0).toUpperCase()}${jsonName.slice(1)}Entry`;
    nestedType.push({
      name: entry,
      field: [describeField(schema, "key", single(1)), describeField(schema, "value", single(2, row.type))],
      options: { mapEntry: true },
    });
    return { ...described, type: MESSAGE, typeName: `${fullName(schema, name)}.${entry}` };
  });
  return { name, field, nestedType, oneofDecl };
}

/** The other files whose types a schema uses. */
export function importsOf(schema: Schema): Schema[] {
  const types = [
    ...Object.values(schema.messages).flatMap((fields) => Object.values(fields).map(({ type }) => type)),
    ...Object.values(schema.service?.methods ?? {}).map(({ response }) => response),
  ];
  return WELL_KNOWN.filter((file) => file !== schema && types.some((type) => type in file.messages));
}

/** The full names of a schema's messages, enums and service. */
export function symbolsOf(schema: Schema): string[] {
  return [
    ...ownMessages(schema).map(([name]) => name),
    ...Object.keys(schema.enums ?? {}),
    ...(schema.service ? [schema.service.name] : []),
  ].map((name) => `${schema.package}.${name}`);
}

/** A schema's `FileDescriptorProto`, encoded. */
export function describeFile(schema: Schema): Buffer {
  const { service } = schema;
  return codecOf(DESCRIPTOR, "File").encode({
    name: schema.file,
    package: schema.package,
    dependency: importsOf(schema).map(({ file }) => file),
    messageType: ownMessages(schema).map(([name, fields]) => describeMessage(schema, name, fields)),
    enumType: Object.entries(schema.enums ?? {}).map(([name, values]) => ({
      name,
      value: values.map((name, number) => ({ name, number })),
    })),
    service: service && [
      {
        name: service.name,
        method: Object.entries(service.methods).map(([name, { request, response, streaming }]) => ({
          name,
          inputType: fullName(schema, request),
          outputType: fullName(schema, response),
          clientStreaming: streaming === "both",
          serverStreaming: Boolean(streaming),
        })),
      },
    ],
    syntax: "proto3",
  });
}
