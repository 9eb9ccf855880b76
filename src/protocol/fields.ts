// The field table: every message of package `lf.a2a.v1`, with each field's number, type and presence.

import type * as card from "./card-types.ts";
import {
  CLIENT_FIELDS,
  type Field,
  type FieldTable,
  implicit,
  oneof,
  optional,
  required,
} from "./client-fields.ts";
import type * as wire from "./types.ts";

export { ENUMS, type Field, type Scalar, snakeCase } from "./client-fields.ts";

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

const within = (base: Field, min: number, max = 2 ** 31 - 1): Field => ({ ...base, range: [min, max] });

const tenant = implicit(1, "id");
const description = implicit(1, "string");
const pushConfigKey = { tenant, taskId: required(2, "id"), id: required(3, "id") };

/** The fields of each message, by JSON name. */
export const FIELDS: FieldTable = {
  ...CLIENT_FIELDS,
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
  GetExtendedAgentCardRequest: { tenant },
  Empty: {},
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

/** Whether a field's type is a message of the table. */
export const isMessage = (type: string): type is MessageName => Object.hasOwn(FIELDS, type);
