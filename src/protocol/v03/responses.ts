// Responses and events: a server's from 1.0 into 0.3, and a client's the other way.

import { isObject } from "../json.ts";
import { OPERATIONS, type OperationName } from "../operations.ts";
import { isPaused, isTerminal } from "../states.ts";
import type { StreamResponse, Task } from "../types.ts";
import { CONTENT_DOWN, CONTENT_UP } from "./content.ts";
import type { Dialect } from "./names.ts";
import type { V03Task } from "./types.ts";
import { downwards, type Fields, type Rule, type Rules, upwards } from "./walk.ts";

const STATE = "TASK_STATE_";

function stateDown(state: string, proto: boolean): string {
  if (proto) return state === "TASK_STATE_CANCELED" ? "TASK_STATE_CANCELLED" : state;
  return state === "TASK_STATE_UNSPECIFIED"
    ? "unknown"
    : state.slice(STATE.length).toLowerCase().replace("_", "-");
}

function stateUp(state: unknown): unknown {
  if (typeof state !== "string") return state;
  const name = state.toUpperCase().replace(STATE, "").replace("-", "_");
  return STATE + (name === "UNKNOWN" ? "UNSPECIFIED" : name === "CANCELLED" ? "CANCELED" : name);
}

const kinded =
  (kind: string): Rule =>
  (message, proto) =>
    proto ? message : { kind, contextId: "", ...message };
const payloadDown: Rule = (payload, proto) =>
  proto ? payload : (payload.task ?? payload.message ?? payload.statusUpdate ?? payload.artifactUpdate);

const downRules = (): Rules => ({
  ...CONTENT_DOWN,
  TaskStatus: (status, proto) => ({ ...status, state: stateDown(String(status.state), proto) }),
  Task: kinded("task"),
  TaskStatusUpdateEvent: kinded("status-update"),
  TaskArtifactUpdateEvent: kinded("artifact-update"),
  SendMessageResponse: payloadDown,
  StreamResponse: payloadDown,
  ListTaskPushNotificationConfigsResponse: (page, proto) => (proto ? page : (page.configs ?? [])),
});
const down = /* @__PURE__ */ downwards(/* @__PURE__ */ downRules());

/** The 1.0 response of a unary operation in 0.3. A card has a translation of its own. */
export function responseToV03(operation: OperationName, response: object, dialect: Dialect): unknown {
  const type = OPERATIONS[operation].response;
  return type === "Empty" && dialect === "schema" ? null : down(type, response, dialect);
}

/** Whether 0.3 marks an event `final`: its streams end with the task, and at either pause. */
export function isFinal({ statusUpdate }: StreamResponse): boolean {
  return (
    statusUpdate !== undefined &&
    (isTerminal(statusUpdate.status.state) || isPaused(statusUpdate.status.state))
  );
}

/** A 1.0 event in 0.3. */
export function eventToV03(event: StreamResponse, dialect: Dialect): unknown {
  const { statusUpdate } = event;
  const marked = statusUpdate ? { statusUpdate: { ...statusUpdate, final: isFinal(event) } } : event;
  return down("StreamResponse", marked, dialect);
}

/** A task as 0.3 spells it on JSON-RPC and in the body of a webhook. */
export function taskToV03(task: Task): V03Task {
  return down("Task", task, "schema") as V03Task;
}

/** Some peers leave `kind` out, so the fields tell it too. */
function kindOf({ kind, artifact, status, taskId, role }: Fields): unknown {
  return (
    kind ?? (artifact ? "artifact-update" : status ? (taskId ? "status-update" : "task") : role && "message")
  );
}

const payloadUp: Rule = (payload) => {
  const kind = kindOf(payload);
  if (typeof kind === "string") return { [kind.replace("-u", "U")]: payload };
  return { ...payload, message: payload.message ?? payload.msg };
};

const upRules = (): Rules => ({
  ...CONTENT_UP,
  TaskStatus: (status) => ({
    ...status,
    state: stateUp(status.state),
    message: status.message ?? status.update,
  }),
  SendMessageResponse: payloadUp,
  StreamResponse: payloadUp,
});
const up = /* @__PURE__ */ upwards(/* @__PURE__ */ upRules());

/** A 0.3 response or event in the 1.0 shape, not yet validated. A card is left to `readCard`. */
export function responseFromV03(operation: OperationName, response: unknown, dialect: Dialect): unknown {
  const type = OPERATIONS[operation].response;
  if (type === "AgentCard") return response;
  if (type === "Empty") return {};
  const isList = type === "ListTaskPushNotificationConfigsResponse" && !isObject(response);
  return up(type, isList ? { configs: response } : response, dialect);
}
