// The rows of the field table that every client reads: answers, and a card without its security. They have a file of
// their own, so that a page does not download the rest.

import type { MessageName, Messages } from "./fields.ts";
import type * as wire from "./types.ts";

/** Each enum's values. A value's index is its protobuf number. */
export const ENUMS = {
  TaskState: [
    "TASK_STATE_UNSPECIFIED",
    "TASK_STATE_SUBMITTED",
    "TASK_STATE_WORKING",
    "TASK_STATE_COMPLETED",
    "TASK_STATE_FAILED",
    "TASK_STATE_CANCELED",
    "TASK_STATE_INPUT_REQUIRED",
    "TASK_STATE_REJECTED",
    "TASK_STATE_AUTH_REQUIRED",
  ],
  Role: ["ROLE_UNSPECIFIED", "ROLE_USER", "ROLE_AGENT"],
} as const satisfies { TaskState: readonly wire.TaskState[]; Role: readonly wire.Role[] };

/** The types that are not messages or enums. An `id` is a string of limited length. */
export type Scalar = "string" | "id" | "bool" | "int32" | "bytes" | "Timestamp" | "Struct" | "Value";

/** One row of the table. */
export interface Field {
  readonly number: number;
  readonly type: Scalar | keyof typeof ENUMS | MessageName;
  /**
   * §5.7. An `implicit` field at its default value is the same as an absent one; an `optional` one is not.
   * A message holds exactly one of its `oneof` fields.
   */
  readonly presence: "required" | "optional" | "implicit" | "oneof";
  readonly shape: "single" | "list" | "map";
  /** The range of an `int32`, where the specification gives one. */
  readonly range?: readonly [min: number, max: number];
}

const field =
  (presence: Field["presence"]) =>
  (number: number, type: Field["type"], shape: Field["shape"] = "single"): Field => ({
    number,
    type,
    presence,
    shape,
  });
/** The row of a field whose presence is `required`. */
export const required = field("required");
/** The row of a field whose presence is `optional`. */
export const optional = field("optional");
/** The row of a field whose presence is `implicit`. */
export const implicit = field("implicit");
/** The row of a field whose presence is `oneof`. */
export const oneof = field("oneof");

/** The fields of messages, by JSON name. The compiler holds them to the types. */
export type FieldTable = { readonly [Name in MessageName]: Readonly<Record<keyof Messages[Name], Field>> };

/** The messages that a client reads. */
export const CLIENT_FIELDS = {
  Part: {
    text: oneof(1, "string"),
    raw: oneof(2, "bytes"),
    url: oneof(3, "string"),
    data: oneof(4, "Value"),
    metadata: implicit(5, "Struct"),
    filename: implicit(6, "string"),
    mediaType: implicit(7, "string"),
  },
  Message: {
    messageId: required(1, "id"),
    contextId: implicit(2, "id"),
    taskId: implicit(3, "id"),
    role: required(4, "Role"),
    parts: required(5, "Part", "list"),
    metadata: implicit(6, "Struct"),
    extensions: implicit(7, "string", "list"),
    referenceTaskIds: implicit(8, "id", "list"),
  },
  Artifact: {
    artifactId: required(1, "id"),
    name: implicit(2, "string"),
    description: implicit(3, "string"),
    parts: required(4, "Part", "list"),
    metadata: implicit(5, "Struct"),
    extensions: implicit(6, "string", "list"),
  },
  TaskStatus: {
    state: required(1, "TaskState"),
    message: implicit(2, "Message"),
    timestamp: implicit(3, "Timestamp"),
  },
  Task: {
    id: required(1, "id"),
    contextId: implicit(2, "id"),
    status: required(3, "TaskStatus"),
    artifacts: implicit(4, "Artifact", "list"),
    history: implicit(5, "Message", "list"),
    metadata: implicit(6, "Struct"),
  },
  TaskStatusUpdateEvent: {
    taskId: required(1, "id"),
    contextId: required(2, "id"),
    status: required(3, "TaskStatus"),
    metadata: implicit(4, "Struct"),
  },
  TaskArtifactUpdateEvent: {
    taskId: required(1, "id"),
    contextId: required(2, "id"),
    artifact: required(3, "Artifact"),
    append: implicit(4, "bool"),
    lastChunk: implicit(5, "bool"),
    metadata: implicit(6, "Struct"),
  },
  StreamResponse: {
    task: oneof(1, "Task"),
    message: oneof(2, "Message"),
    statusUpdate: oneof(3, "TaskStatusUpdateEvent"),
    artifactUpdate: oneof(4, "TaskArtifactUpdateEvent"),
  },
  AuthenticationInfo: { scheme: required(1, "string"), credentials: implicit(2, "string") },
  TaskPushNotificationConfig: {
    tenant: implicit(1, "id"),
    id: implicit(2, "id"),
    taskId: implicit(3, "id"),
    url: required(4, "string"),
    token: implicit(5, "string"),
    authentication: implicit(6, "AuthenticationInfo"),
  },
  SendMessageResponse: { task: oneof(1, "Task"), message: oneof(2, "Message") },
  ListTasksResponse: {
    tasks: required(1, "Task", "list"),
    nextPageToken: required(2, "string"),
    pageSize: required(3, "int32"),
    totalSize: required(4, "int32"),
  },
  ListTaskPushNotificationConfigsResponse: {
    configs: implicit(1, "TaskPushNotificationConfig", "list"),
    nextPageToken: implicit(2, "string"),
  },
  AgentCard: {
    name: required(1, "string"),
    description: required(2, "string"),
    supportedInterfaces: required(3, "AgentInterface", "list"),
    provider: implicit(4, "AgentProvider"),
    version: required(5, "string"),
    documentationUrl: optional(6, "string"),
    capabilities: required(7, "AgentCapabilities"),
    securitySchemes: implicit(8, "SecurityScheme", "map"),
    securityRequirements: implicit(9, "SecurityRequirement", "list"),
    defaultInputModes: required(10, "string", "list"),
    defaultOutputModes: required(11, "string", "list"),
    skills: required(12, "AgentSkill", "list"),
    signatures: implicit(13, "AgentCardSignature", "list"),
    iconUrl: optional(14, "string"),
  },
  AgentInterface: {
    url: required(1, "string"),
    protocolBinding: required(2, "string"),
    tenant: implicit(3, "id"),
    protocolVersion: required(4, "string"),
  },
  AgentProvider: { url: required(1, "string"), organization: required(2, "string") },
  AgentCapabilities: {
    streaming: optional(1, "bool"),
    pushNotifications: optional(2, "bool"),
    extensions: implicit(3, "AgentExtension", "list"),
    extendedAgentCard: optional(4, "bool"),
  },
  AgentExtension: {
    uri: implicit(1, "string"),
    description: implicit(2, "string"),
    required: implicit(3, "bool"),
    params: implicit(4, "Struct"),
  },
  AgentSkill: {
    id: required(1, "id"),
    name: required(2, "string"),
    description: required(3, "string"),
    tags: required(4, "string", "list"),
    examples: implicit(5, "string", "list"),
    inputModes: implicit(6, "string", "list"),
    outputModes: implicit(7, "string", "list"),
    securityRequirements: implicit(8, "SecurityRequirement", "list"),
  },
  AgentCardSignature: {
    protected: required(1, "string"),
    signature: required(2, "string"),
    header: implicit(3, "Struct"),
  },
} satisfies Partial<FieldTable>;

/** The protobuf spelling of a JSON field name. */
export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
