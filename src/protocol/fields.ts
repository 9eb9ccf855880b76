// The field table: every message of package `lf.a2a.v1`, with each field's number, type and presence.

import type * as card from "./card-types.ts";
import type * as wire from "./types.ts";

/** The TypeScript type of each message, by its name in the specification. */
export interface Messages {
  Part: wire.Part;
  Message: wire.Message;
  Artifact: wire.Artifact;
  TaskStatus: wire.TaskStatus;
  Task: wire.Task;
  TaskStatusUpdateEvent: wire.TaskStatusUpdateEvent;
  TaskArtifactUpdateEvent: wire.TaskArtifactUpdateEvent;
  StreamResponse: wire.StreamResponse;
  AuthenticationInfo: wire.AuthenticationInfo;
  TaskPushNotificationConfig: wire.TaskPushNotificationConfig;
  SendMessageConfiguration: wire.SendMessageConfiguration;
  SendMessageRequest: wire.SendMessageRequest;
  SendMessageResponse: wire.SendMessageResponse;
  GetTaskRequest: wire.GetTaskRequest;
  ListTasksRequest: wire.ListTasksRequest;
  ListTasksResponse: wire.ListTasksResponse;
  CancelTaskRequest: wire.CancelTaskRequest;
  SubscribeToTaskRequest: wire.SubscribeToTaskRequest;
  GetTaskPushNotificationConfigRequest: wire.GetTaskPushNotificationConfigRequest;
  DeleteTaskPushNotificationConfigRequest: wire.DeleteTaskPushNotificationConfigRequest;
  ListTaskPushNotificationConfigsRequest: wire.ListTaskPushNotificationConfigsRequest;
  ListTaskPushNotificationConfigsResponse: wire.ListTaskPushNotificationConfigsResponse;
  GetExtendedAgentCardRequest: wire.GetExtendedAgentCardRequest;
  Empty: wire.Empty;
  AgentCard: card.AgentCard;
  AgentInterface: card.AgentInterface;
  AgentProvider: card.AgentProvider;
  AgentCapabilities: card.AgentCapabilities;
  AgentExtension: card.AgentExtension;
  AgentSkill: card.AgentSkill;
  AgentCardSignature: card.AgentCardSignature;
  StringList: card.StringList;
  SecurityRequirement: card.SecurityRequirement;
  SecurityScheme: card.SecurityScheme;
  APIKeySecurityScheme: card.APIKeySecurityScheme;
  HTTPAuthSecurityScheme: card.HTTPAuthSecurityScheme;
  OAuth2SecurityScheme: card.OAuth2SecurityScheme;
  OpenIdConnectSecurityScheme: card.OpenIdConnectSecurityScheme;
  MutualTlsSecurityScheme: card.MutualTlsSecurityScheme;
  OAuthFlows: card.OAuthFlows;
  AuthorizationCodeOAuthFlow: card.AuthorizationCodeOAuthFlow;
  ClientCredentialsOAuthFlow: card.ClientCredentialsOAuthFlow;
  ImplicitOAuthFlow: card.ImplicitOAuthFlow;
  PasswordOAuthFlow: card.PasswordOAuthFlow;
  DeviceCodeOAuthFlow: card.DeviceCodeOAuthFlow;
}

/** The name of a message type. */
export type MessageName = keyof Messages;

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
const required = field("required");
const optional = field("optional");
const implicit = field("implicit");
const oneof = field("oneof");
const within = (base: Field, min: number, max = 2 ** 31 - 1): Field => ({ ...base, range: [min, max] });

const tenant = implicit(1, "id");
const description = implicit(1, "string");
const pushConfigKey = { tenant, taskId: required(2, "id"), id: required(3, "id") };

/** The fields of each message, by JSON name. The compiler holds it to the types. */
export const FIELDS: { readonly [Name in MessageName]: Readonly<Record<keyof Messages[Name], Field>> } = {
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
    tenant,
    id: implicit(2, "id"),
    taskId: implicit(3, "id"),
    url: required(4, "string"),
    token: implicit(5, "string"),
    authentication: implicit(6, "AuthenticationInfo"),
  },
  SendMessageConfiguration: {
    acceptedOutputModes: implicit(1, "string", "list"),
    taskPushNotificationConfig: implicit(2, "TaskPushNotificationConfig"),
    historyLength: within(optional(3, "int32"), 0),
    returnImmediately: implicit(4, "bool"),
  },
  SendMessageRequest: {
    tenant,
    message: required(2, "Message"),
    configuration: implicit(3, "SendMessageConfiguration"),
    metadata: implicit(4, "Struct"),
  },
  SendMessageResponse: { task: oneof(1, "Task"), message: oneof(2, "Message") },
  GetTaskRequest: { tenant, id: required(2, "id"), historyLength: within(optional(3, "int32"), 0) },
  ListTasksRequest: {
    tenant,
    contextId: implicit(2, "id"),
    status: implicit(3, "TaskState"),
    pageSize: within(optional(4, "int32"), 1, 100),
    pageToken: implicit(5, "string"),
    historyLength: within(optional(6, "int32"), 0),
    statusTimestampAfter: implicit(7, "Timestamp"),
    includeArtifacts: optional(8, "bool"),
  },
  ListTasksResponse: {
    tasks: required(1, "Task", "list"),
    nextPageToken: required(2, "string"),
    pageSize: required(3, "int32"),
    totalSize: required(4, "int32"),
  },
  CancelTaskRequest: { tenant, id: required(2, "id"), metadata: implicit(3, "Struct") },
  SubscribeToTaskRequest: { tenant, id: required(2, "id") },
  GetTaskPushNotificationConfigRequest: pushConfigKey,
  DeleteTaskPushNotificationConfigRequest: pushConfigKey,
  ListTaskPushNotificationConfigsRequest: {
    taskId: required(1, "id"),
    pageSize: within(implicit(2, "int32"), 0),
    pageToken: implicit(3, "string"),
    tenant: implicit(4, "id"),
  },
  ListTaskPushNotificationConfigsResponse: {
    configs: implicit(1, "TaskPushNotificationConfig", "list"),
    nextPageToken: implicit(2, "string"),
  },
  GetExtendedAgentCardRequest: { tenant },
  Empty: {},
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
  StringList: { list: implicit(1, "string", "list") },
  SecurityRequirement: { schemes: implicit(1, "StringList", "map") },
  SecurityScheme: {
    apiKeySecurityScheme: oneof(1, "APIKeySecurityScheme"),
    httpAuthSecurityScheme: oneof(2, "HTTPAuthSecurityScheme"),
    oauth2SecurityScheme: oneof(3, "OAuth2SecurityScheme"),
    openIdConnectSecurityScheme: oneof(4, "OpenIdConnectSecurityScheme"),
    mtlsSecurityScheme: oneof(5, "MutualTlsSecurityScheme"),
  },
  APIKeySecurityScheme: { description, location: required(2, "string"), name: required(3, "string") },
  HTTPAuthSecurityScheme: { description, scheme: required(2, "string"), bearerFormat: implicit(3, "string") },
  OAuth2SecurityScheme: {
    description,
    flows: required(2, "OAuthFlows"),
    oauth2MetadataUrl: implicit(3, "string"),
  },
  OpenIdConnectSecurityScheme: { description, openIdConnectUrl: required(2, "string") },
  MutualTlsSecurityScheme: { description },
  OAuthFlows: {
    authorizationCode: oneof(1, "AuthorizationCodeOAuthFlow"),
    clientCredentials: oneof(2, "ClientCredentialsOAuthFlow"),
    implicit: oneof(3, "ImplicitOAuthFlow"),
    password: oneof(4, "PasswordOAuthFlow"),
    deviceCode: oneof(5, "DeviceCodeOAuthFlow"),
  },
  AuthorizationCodeOAuthFlow: {
    authorizationUrl: required(1, "string"),
    tokenUrl: required(2, "string"),
    refreshUrl: implicit(3, "string"),
    scopes: required(4, "string", "map"),
    pkceRequired: implicit(5, "bool"),
  },
  ClientCredentialsOAuthFlow: {
    tokenUrl: required(1, "string"),
    refreshUrl: implicit(2, "string"),
    scopes: required(3, "string", "map"),
  },
  ImplicitOAuthFlow: {
    authorizationUrl: implicit(1, "string"),
    refreshUrl: implicit(2, "string"),
    scopes: implicit(3, "string", "map"),
  },
  PasswordOAuthFlow: {
    tokenUrl: implicit(1, "string"),
    refreshUrl: implicit(2, "string"),
    scopes: implicit(3, "string", "map"),
  },
  DeviceCodeOAuthFlow: {
    deviceAuthorizationUrl: required(1, "string"),
    tokenUrl: required(2, "string"),
    refreshUrl: implicit(3, "string"),
    scopes: required(4, "string", "map"),
  },
};

/** A message's rows of the table, as pairs of JSON name and field. */
export function fieldsOf(name: MessageName): [string, Field][] {
  return Object.entries<Field>(FIELDS[name]);
}

/** The protobuf spelling of a JSON field name. */
export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
