// Package `a2a.v1` of protocol 0.3, as its differences from the 1.0 field table. `Part.metadata`, `FilePart.name`
// and `AgentCard.iconUrl` came just after the tag v0.3.0. Peers that lack them skip them.

import { ENUMS, FIELDS } from "../../protocol/fields.ts";
import { list, type Method, oneof, type Schema, single } from "./schema.ts";

const only = <Table, Key extends keyof Table>(table: Table, ...keys: Key[]): Record<string, Table[Key]> =>
  Object.fromEntries(keys.map((key) => [key, table[key]]));

const named = { name: single(1) };
const taskOrMessage = { task: oneof(1, "Task"), message: oneof(2, "Message", "msg") };

const messages: Schema["messages"] = {
  ...only(
    FIELDS,
    "Task",
    "TaskArtifactUpdateEvent",
    "Empty",
    "AgentProvider",
    "AgentExtension",
    "AgentCardSignature",
    "StringList",
    "SecurityScheme",
    "APIKeySecurityScheme",
    "HTTPAuthSecurityScheme",
    "OAuth2SecurityScheme",
    "OpenIdConnectSecurityScheme",
    "MutualTlsSecurityScheme",
    "ClientCredentialsOAuthFlow",
    "ImplicitOAuthFlow",
    "PasswordOAuthFlow",
  ),
  Part: {
    text: oneof(1),
    file: oneof(2, "FilePart"),
    data: oneof(3, "DataPart"),
    metadata: single(4, "Struct"),
  },
  FilePart: { fileWithUri: oneof(1), fileWithBytes: oneof(2, "bytes"), mimeType: single(3), name: single(4) },
  DataPart: { data: single(1, "Struct") },
  Message: {
    ...only(FIELDS.Message, "messageId", "contextId", "taskId", "role"),
    content: list(5, "Part"),
    ...only(FIELDS.Message, "metadata", "extensions"),
  },
  Artifact: {
    artifactId: single(1),
    name: single(3),
    description: single(4),
    parts: list(5, "Part"),
    metadata: single(6, "Struct"),
    extensions: list(7),
  },
  TaskStatus: { ...FIELDS.TaskStatus, message: single(2, "Message", "update") },
  TaskStatusUpdateEvent: {
    ...only(FIELDS.TaskStatusUpdateEvent, "taskId", "contextId", "status"),
    final: single(4, "bool"),
    metadata: single(5, "Struct"),
  },
  SendMessageResponse: taskOrMessage,
  StreamResponse: { ...FIELDS.StreamResponse, ...taskOrMessage },
  AuthenticationInfo: { schemes: list(1), credentials: single(2) },
  PushNotificationConfig: {
    id: single(1),
    url: single(2),
    token: single(3),
    authentication: single(4, "AuthenticationInfo"),
  },
  TaskPushNotificationConfig: { ...named, pushNotificationConfig: single(2, "PushNotificationConfig") },
  SendMessageConfiguration: {
    acceptedOutputModes: list(1),
    pushNotification: single(2, "PushNotificationConfig"),
    historyLength: single(3, "int32"),
    blocking: single(4, "bool"),
  },
  SendMessageRequest: {
    message: single(1, "Message", "request"),
    configuration: single(2, "SendMessageConfiguration"),
    metadata: single(3, "Struct"),
  },
  GetTaskRequest: { ...named, historyLength: single(2, "int32") },
  CancelTaskRequest: named,
  TaskSubscriptionRequest: named,
  CreateTaskPushNotificationConfigRequest: {
    parent: single(1),
    configId: single(2),
    config: single(3, "TaskPushNotificationConfig"),
  },
  GetTaskPushNotificationConfigRequest: named,
  DeleteTaskPushNotificationConfigRequest: named,
  ListTaskPushNotificationConfigRequest: {
    parent: single(1),
    pageSize: single(2, "int32"),
    pageToken: single(3),
  },
  ListTaskPushNotificationConfigResponse: FIELDS.ListTaskPushNotificationConfigsResponse,
  GetAgentCardRequest: {},
  AgentCard: {
    ...only(
      FIELDS.AgentCard,
      "name",
      "description",
      "provider",
      "version",
      "capabilities",
      "securitySchemes",
    ),
    ...only(FIELDS.AgentCard, "defaultInputModes", "defaultOutputModes", "skills"),
    url: single(3),
    documentationUrl: single(6),
    security: list(9, "Security"),
    supportsAuthenticatedExtendedCard: single(13, "bool"),
    preferredTransport: single(14),
    additionalInterfaces: list(15, "AgentInterface"),
    protocolVersion: single(16),
    signatures: list(17, "AgentCardSignature"),
    iconUrl: single(18),
  },
  AgentInterface: { url: single(1), transport: single(2) },
  AgentCapabilities: {
    streaming: single(1, "bool"),
    pushNotifications: single(2, "bool"),
    extensions: FIELDS.AgentCapabilities.extensions,
  },
  AgentSkill: {
    ...only(FIELDS.AgentSkill, "id", "name", "description", "tags", "examples", "inputModes", "outputModes"),
    security: list(8, "Security"),
  },
  Security: FIELDS.SecurityRequirement,
  OAuthFlows: only(FIELDS.OAuthFlows, "authorizationCode", "clientCredentials", "implicit", "password"),
  AuthorizationCodeOAuthFlow: only(
    FIELDS.AuthorizationCodeOAuthFlow,
    "authorizationUrl",
    "tokenUrl",
    "refreshUrl",
    "scopes",
  ),
};

const method = (name: string, response: string, streaming = false): Record<string, Method> => ({
  [name]: { request: `${name}Request`, response, streaming },
});

/** A2A 0.3. */
export const A2A_V03: Schema = {
  file: "a2a/v1/a2a.proto",
  package: "a2a.v1",
  messages,
  enums: { ...ENUMS, TaskState: ENUMS.TaskState.map((state) => state.replace("CANCELED", "CANCELLED")) },
  service: {
    name: "A2AService",
    methods: {
      ...method("SendMessage", "SendMessageResponse"),
      SendStreamingMessage: { request: "SendMessageRequest", response: "StreamResponse", streaming: true },
      ...method("GetTask", "Task"),
      ...method("CancelTask", "Task"),
      ...method("TaskSubscription", "StreamResponse", true),
      ...method("CreateTaskPushNotificationConfig", "TaskPushNotificationConfig"),
      ...method("GetTaskPushNotificationConfig", "TaskPushNotificationConfig"),
      ...method("ListTaskPushNotificationConfig", "ListTaskPushNotificationConfigResponse"),
      ...method("DeleteTaskPushNotificationConfig", "Empty"),
      ...method("GetAgentCard", "AgentCard"),
    },
  },
};
