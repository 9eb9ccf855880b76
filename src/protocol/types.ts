// The task half of the A2A 1.0 data model (§4.1 to §4.3), exactly as it travels in JSON.

/** Any value that JSON can hold. */
export type Json = string | number | boolean | null | Json[] | JsonObject;

/** A JSON object: `google.protobuf.Struct` in the specification. */
export type JsonObject = { [key: string]: Json };

/** Exactly one of the fields of `T`. The others can be read, and are `undefined`. */
export type OneOf<T> = {
  [K in keyof T]: Pick<T, K> & { [Other in Exclude<keyof T, K>]?: undefined };
}[keyof T];

/** Where a task stands in its life. Only a faulty peer sends `TASK_STATE_UNSPECIFIED`. */
export type TaskState =
  | "TASK_STATE_UNSPECIFIED"
  | "TASK_STATE_SUBMITTED"
  | "TASK_STATE_WORKING"
  | "TASK_STATE_COMPLETED"
  | "TASK_STATE_FAILED"
  | "TASK_STATE_CANCELED"
  | "TASK_STATE_INPUT_REQUIRED"
  | "TASK_STATE_REJECTED"
  | "TASK_STATE_AUTH_REQUIRED";

/** Who sent a message. */
export type Role = "ROLE_UNSPECIFIED" | "ROLE_USER" | "ROLE_AGENT";

/** One piece of content: text, bytes in base64, the URL of a file, or JSON data. */
export type Part = OneOf<{ text: string; raw: string; url: string; data: Json }> & {
  metadata?: JsonObject;
  filename?: string;
  mediaType?: string;
};

/** One utterance of a client or an agent. */
export interface Message {
  messageId: string;
  contextId?: string;
  taskId?: string;
  role: Role;
  parts: Part[];
  metadata?: JsonObject;
  extensions?: string[];
  referenceTaskIds?: string[];
}

/** An output of a task. */
export interface Artifact {
  artifactId: string;
  name?: string;
  description?: string;
  parts: Part[];
  metadata?: JsonObject;
  extensions?: string[];
}

/** A task's state, since when it holds, and what the agent said about it. */
export interface TaskStatus {
  state: TaskState;
  message?: Message;
  timestamp?: string;
}

/** A unit of work that an agent does for a client. */
export interface Task {
  id: string;
  contextId?: string;
  status: TaskStatus;
  artifacts?: Artifact[];
  history?: Message[];
  metadata?: JsonObject;
}

/** Tells that a task has a new status. */
export interface TaskStatusUpdateEvent {
  taskId: string;
  contextId: string;
  status: TaskStatus;
  metadata?: JsonObject;
}

/** Adds or replaces an artifact, or with `append`, extends it. */
export interface TaskArtifactUpdateEvent {
  taskId: string;
  contextId: string;
  artifact: Artifact;
  append?: boolean;
  lastChunk?: boolean;
  metadata?: JsonObject;
}

/** One event of a stream, or the body of a webhook. */
export type StreamResponse = OneOf<{
  task: Task;
  message: Message;
  statusUpdate: TaskStatusUpdateEvent;
  artifactUpdate: TaskArtifactUpdateEvent;
}>;

/** The `Authorization` header that a webhook expects. */
export interface AuthenticationInfo {
  scheme: string;
  credentials?: string;
}

/** A webhook that is told of a task's events. */
export interface TaskPushNotificationConfig {
  tenant?: string;
  id?: string;
  taskId?: string;
  url: string;
  token?: string;
  authentication?: AuthenticationInfo;
}

/** How a sender wants its message handled. */
export interface SendMessageConfiguration {
  acceptedOutputModes?: string[];
  taskPushNotificationConfig?: TaskPushNotificationConfig;
  historyLength?: number;
  returnImmediately?: boolean;
}

/** The request of `SendMessage` and `SendStreamingMessage`. */
export interface SendMessageRequest {
  tenant?: string;
  message: Message;
  configuration?: SendMessageConfiguration;
  metadata?: JsonObject;
}

/** A task, or a direct answer. */
export type SendMessageResponse = OneOf<{ task: Task; message: Message }>;

/** The request of `GetTask`. */
export interface GetTaskRequest {
  tenant?: string;
  id: string;
  historyLength?: number;
}

/** The request of `ListTasks`. */
export interface ListTasksRequest {
  tenant?: string;
  contextId?: string;
  status?: TaskState;
  pageSize?: number;
  pageToken?: string;
  historyLength?: number;
  statusTimestampAfter?: string;
  includeArtifacts?: boolean;
}

/** A page of tasks, newest status first. `nextPageToken` is empty on the last page. */
export interface ListTasksResponse {
  tasks: Task[];
  nextPageToken: string;
  pageSize: number;
  totalSize: number;
}

/** The request of `CancelTask`. */
export interface CancelTaskRequest {
  tenant?: string;
  id: string;
  metadata?: JsonObject;
}

/** The request of `SubscribeToTask`. */
export interface SubscribeToTaskRequest {
  tenant?: string;
  id: string;
}

/** The request of `GetTaskPushNotificationConfig`. */
export interface GetTaskPushNotificationConfigRequest {
  tenant?: string;
  taskId: string;
  id: string;
}

/** The request of `DeleteTaskPushNotificationConfig`. */
export type DeleteTaskPushNotificationConfigRequest = GetTaskPushNotificationConfigRequest;

/** The request of `ListTaskPushNotificationConfigs`. */
export interface ListTaskPushNotificationConfigsRequest {
  tenant?: string;
  taskId: string;
  pageSize?: number;
  pageToken?: string;
}

/** A page of a task's webhooks. */
export interface ListTaskPushNotificationConfigsResponse {
  configs?: TaskPushNotificationConfig[];
  nextPageToken?: string;
}

/** The request of `GetExtendedAgentCard`. */
export interface GetExtendedAgentCardRequest {
  tenant?: string;
}

/** A response that says nothing. */
export type Empty = Record<never, never>;
