// What protocol 0.3 calls things.

import type { OperationName } from "../operations.ts";

/** The older version that is spoken, by translation. */
export const V03 = "0.3";

/** A version of the protocol that Parley speaks. */
export type ProtocolVersion = "1.0" | typeof V03;

/** The service parameter that lists extensions. */
export const V03_EXTENSIONS_HEADER = "x-a2a-extensions";

/**
 * 0.3 has two data models. JSON-RPC and webhooks follow its JSON Schema, with `kind` and lower-case states.
 * gRPC and HTTP+JSON follow its proto, with `content` and resource names.
 */
export type Dialect = "schema" | "proto";

/** How 0.3 names one operation on each binding. The HTTP methods are those of 1.0. */
interface V03Operation {
  readonly jsonrpc: string;
  readonly grpc: string;
  /** `{name}` stands for that field of the 1.0 request. */
  readonly route: string;
}

const row = (jsonrpc: string, grpc: string, route: string): V03Operation => ({
  jsonrpc,
  grpc,
  route: `/v1${route}`,
});
const push = (verb: string, grpc: string, rest = ""): V03Operation =>
  row(
    `tasks/pushNotificationConfig/${verb}`,
    `${grpc}TaskPushNotificationConfig`,
    `/tasks/{taskId}/pushNotificationConfigs${rest}`,
  );

/** The operations of 0.3. Its prose mentions `tasks/list`, but neither its schema nor its proto has one. */
export const V03_OPERATIONS: Readonly<Partial<Record<OperationName, V03Operation>>> = {
  SendMessage: row("message/send", "SendMessage", "/message:send"),
  SendStreamingMessage: row("message/stream", "SendStreamingMessage", "/message:stream"),
  GetTask: row("tasks/get", "GetTask", "/tasks/{id}"),
  CancelTask: row("tasks/cancel", "CancelTask", "/tasks/{id}:cancel"),
  SubscribeToTask: row("tasks/resubscribe", "TaskSubscription", "/tasks/{id}:subscribe"),
  CreateTaskPushNotificationConfig: push("set", "Create"),
  GetTaskPushNotificationConfig: push("get", "Get", "/{id}"),
  ListTaskPushNotificationConfigs: push("list", "List"),
  DeleteTaskPushNotificationConfig: push("delete", "Delete", "/{id}"),
  GetExtendedAgentCard: row("agent/getAuthenticatedExtendedCard", "GetAgentCard", "/card"),
};
