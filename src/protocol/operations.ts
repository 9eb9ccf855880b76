// The operation table (§5.3). An operation's name is also its JSON-RPC and gRPC method.

import type { MessageName, Messages } from "./fields.ts";

/** One row of the table. */
export interface Operation {
  readonly request: MessageName;
  readonly response: MessageName;
  readonly streaming: boolean;
  /** The HTTP+JSON methods that a server accepts, in the order that a client tries them. */
  readonly verbs: readonly ("GET" | "POST" | "DELETE")[];
  /** The HTTP+JSON path. `{name}` stands for that field of the request. */
  readonly route: string;
}

/** The eleven operations of A2A. */
export const OPERATIONS = {
  SendMessage: {
    request: "SendMessageRequest",
    response: "SendMessageResponse",
    streaming: false,
    verbs: ["POST"],
    route: "/message:send",
  },
  SendStreamingMessage: {
    request: "SendMessageRequest",
    response: "StreamResponse",
    streaming: true,
    verbs: ["POST"],
    route: "/message:stream",
  },
  GetTask: {
    request: "GetTaskRequest",
    response: "Task",
    streaming: false,
    verbs: ["GET"],
    route: "/tasks/{id}",
  },
  ListTasks: {
    request: "ListTasksRequest",
    response: "ListTasksResponse",
    streaming: false,
    verbs: ["GET"],
    route: "/tasks",
  },
  CancelTask: {
    request: "CancelTaskRequest",
    response: "Task",
    streaming: false,
    verbs: ["POST"],
    route: "/tasks/{id}:cancel",
  },
  // §11.3.2 says POST and the proto says GET. Peers follow either.
  SubscribeToTask: {
    request: "SubscribeToTaskRequest",
    response: "StreamResponse",
    streaming: true,
    verbs: ["POST", "GET"],
    route: "/tasks/{id}:subscribe",
  },
  CreateTaskPushNotificationConfig: {
    request: "TaskPushNotificationConfig",
    response: "TaskPushNotificationConfig",
    streaming: false,
    verbs: ["POST"],
    route: "/tasks/{taskId}/pushNotificationConfigs",
  },
  GetTaskPushNotificationConfig: {
    request: "GetTaskPushNotificationConfigRequest",
    response: "TaskPushNotificationConfig",
    streaming: false,
    verbs: ["GET"],
    route: "/tasks/{taskId}/pushNotificationConfigs/{id}",
  },
  ListTaskPushNotificationConfigs: {
    request: "ListTaskPushNotificationConfigsRequest",
    response: "ListTaskPushNotificationConfigsResponse",
    streaming: false,
    verbs: ["GET"],
    route: "/tasks/{taskId}/pushNotificationConfigs",
  },
  DeleteTaskPushNotificationConfig: {
    request: "DeleteTaskPushNotificationConfigRequest",
    response: "Empty",
    streaming: false,
    verbs: ["DELETE"],
    route: "/tasks/{taskId}/pushNotificationConfigs/{id}",
  },
  GetExtendedAgentCard: {
    request: "GetExtendedAgentCardRequest",
    response: "AgentCard",
    streaming: false,
    verbs: ["GET"],
    route: "/extendedAgentCard",
  },
} as const satisfies Record<string, Operation>;

/** The name of an operation. */
export type OperationName = keyof typeof OPERATIONS;

/** The operations that answer with a stream of events. */
export type StreamingName = {
  [Name in OperationName]: (typeof OPERATIONS)[Name]["streaming"] extends true ? Name : never;
}[OperationName];

/** The operations that answer once. */
export type UnaryName = Exclude<OperationName, StreamingName>;

/** What an operation takes. */
export type RequestOf<Name extends OperationName> = Messages[(typeof OPERATIONS)[Name]["request"]];

/** What an operation gives, or for a stream, each event. */
export type ResponseOf<Name extends OperationName> = Messages[(typeof OPERATIONS)[Name]["response"]];

/** Whether a method name from the wire is an operation. */
export function isOperation(name: string): name is OperationName {
  return Object.hasOwn(OPERATIONS, name);
}

/** Whether an operation answers with a stream. */
export function isStreaming(name: OperationName): name is StreamingName {
  return OPERATIONS[name].streaming;
}

/** The names of the operations, in the table's order. */
export const OPERATION_NAMES: readonly OperationName[] = Object.keys(OPERATIONS).filter(isOperation);
