// Requests: a client's from 1.0 into 0.3, and a server's the other way.

import { A2AError } from "../errors.ts";
import { OPERATIONS, type OperationName } from "../operations.ts";
import { CONTENT_DOWN, CONTENT_UP, idsOf, resourceName } from "./content.ts";
import { type Dialect, V03_OPERATIONS } from "./names.ts";
import { camelCased, downwards, type Fields, type Rule, type Rules, upwards } from "./walk.ts";

const taskKeyDown: Rule = ({ id, historyLength, metadata }, proto) =>
  proto ? { name: resourceName(id), historyLength } : { id, historyLength, metadata };
const configKeyDown: Rule = ({ taskId, id }, proto) =>
  proto ? { name: resourceName(taskId, id ?? "") } : { id: taskId, pushNotificationConfigId: id };

const downRules = (): Rules => ({
  ...CONTENT_DOWN,
  // Peers disagree on the default of `blocking`, so it is always sent.
  SendMessageRequest({ message, configuration, metadata }, proto) {
    const { acceptedOutputModes = [], historyLength, returnImmediately, ...rest } = camelCased(configuration);
    const webhook = camelCased(rest.taskPushNotificationConfig).pushNotificationConfig;
    return {
      message,
      configuration: {
        acceptedOutputModes,
        historyLength,
        blocking: !returnImmediately,
        [proto ? "pushNotification" : "pushNotificationConfig"]: webhook,
      },
      metadata,
    };
  },
  GetTaskRequest: taskKeyDown,
  CancelTaskRequest: taskKeyDown,
  SubscribeToTaskRequest: taskKeyDown,
  GetTaskPushNotificationConfigRequest: configKeyDown,
  DeleteTaskPushNotificationConfigRequest: configKeyDown,
  ListTaskPushNotificationConfigsRequest: ({ taskId, pageSize, pageToken }, proto) =>
    proto ? { parent: resourceName(taskId), pageSize, pageToken } : { id: taskId },
  GetExtendedAgentCardRequest: () => ({}),
});
const down = /* @__PURE__ */ downwards(/* @__PURE__ */ downRules());

/** What a request asks for that 0.3 cannot say. */
function lackedFeature(operation: OperationName, request: Fields, proto: boolean): string | undefined {
  const { referenceTaskIds } = camelCased(request.message);
  if (!V03_OPERATIONS[operation]) return operation;
  if (request.tenant) return "tenant";
  if (!proto)
    return request.pageSize || request.pageToken ? "paging of webhook configs on JSON-RPC" : undefined;
  if (operation === "CancelTask" && request.metadata) return "metadata for CancelTask, except on JSON-RPC";
  if (Array.isArray(referenceTaskIds) && referenceTaskIds.length > 0)
    return "referenceTaskIds, except on JSON-RPC";
  return undefined;
}

/** A 1.0 request in 0.3. Throws `UNSUPPORTED_OPERATION`, naming the feature, for one that 0.3 cannot carry. */
export function requestToV03(operation: OperationName, request: object, dialect: Dialect): unknown {
  const fields = camelCased(request);
  const lacked = lackedFeature(operation, fields, dialect === "proto");
  if (lacked) {
    throw new A2AError(
      "UNSUPPORTED_OPERATION",
      `This connection speaks A2A 0.3, which has no ${lacked}. Do without it, or use an interface that speaks 1.0.`,
    );
  }
  const translated = down(OPERATIONS[operation].request, fields, dialect);
  // The proto maps the HTTP body to `config` alone, but the official servers read the whole request there.
  return operation === "CreateTaskPushNotificationConfig" && dialect === "proto"
    ? { parent: resourceName(fields.taskId), configId: fields.id, config: translated }
    : translated;
}

/** The proto cannot tell 0 from unset, and says that it means no limit. A query's `"0"` is no such default. */
const historyLengthUp = (length: unknown, proto: boolean): unknown =>
  proto && length === 0 ? undefined : length;

// Over HTTP+JSON the ids come from the path, under their 1.0 names.
const taskKeyUp: Rule = (request, proto) => ({
  ...request,
  id: request.id ?? idsOf(request.name).taskId,
  historyLength: historyLengthUp(request.historyLength, proto),
});
const configKeyUp: Rule = (request, proto) =>
  proto
    ? { ...idsOf(request.name), ...request }
    : { ...request, taskId: request.id, id: request.pushNotificationConfigId };

const upRules = (): Rules => ({
  ...CONTENT_UP,
  SendMessageRequest: (request) => ({ ...request, message: request.message ?? request.request }),
  SendMessageConfiguration({ blocking, pushNotification, pushNotificationConfig, ...rest }, proto) {
    // An absent `blocking` is false in the proto. On JSON-RPC the official 0.3 servers take it for true.
    const waits = blocking ?? !proto;
    return {
      ...rest,
      historyLength: historyLengthUp(rest.historyLength, proto),
      returnImmediately: typeof waits === "boolean" ? !waits : waits,
      taskPushNotificationConfig: pushNotificationConfig ?? pushNotification,
    };
  },
  GetTaskRequest: taskKeyUp,
  CancelTaskRequest: taskKeyUp,
  SubscribeToTaskRequest: taskKeyUp,
  // On JSON-RPC a get may name only the task, and so means its unnamed config, which has the task's id.
  GetTaskPushNotificationConfigRequest: (request, proto) =>
    configKeyUp(
      { ...request, pushNotificationConfigId: request.pushNotificationConfigId || request.id },
      proto,
    ),
  DeleteTaskPushNotificationConfigRequest: configKeyUp,
  ListTaskPushNotificationConfigsRequest: (request) => ({
    ...request,
    taskId: request.taskId ?? request.id ?? idsOf(request.parent).taskId,
  }),
});
const up = /* @__PURE__ */ upwards(/* @__PURE__ */ upRules());

/** What stands for the parts in a 0.3 send, as it came. */
export function sentParts(send: unknown): unknown {
  const { message, request } = camelCased(send);
  const { parts, content } = camelCased(message ?? request);
  return parts ?? content;
}

/** A 0.3 request in the 1.0 shape, not yet validated. */
export function requestFromV03(operation: OperationName, request: unknown, dialect: Dialect): unknown {
  return up(OPERATIONS[operation].request, request, dialect);
}
