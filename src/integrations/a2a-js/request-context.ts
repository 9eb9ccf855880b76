import type { Task as SdkTask } from "@a2a-js/sdk";
import type { RequestContext } from "@a2a-js/sdk/server";
import type { RunningTask } from "../../agent/running-task.ts";
import { type TaskText, taskJson } from "../../engine/task-json.ts";
import type { Turn } from "../../engine/turn.ts";
import { PROTOCOL_VERSION } from "../../protocol/names.ts";
import type { TaskStatus } from "../../protocol/types.ts";
import { scopeOf } from "../../store/contract.ts";
import { sdk, sdkServer } from "./sdk.ts";

/** What a task keeps from one turn to the next. */
export interface Memory {
  /** The status that the task paused in. By the next turn the stored one says WORKING, and executors look at it. */
  pause?: TaskStatus;
  /** How many messages the caller had sent by that pause. */
  pausedAt?: number;
  /** The same, if the executor was still running then. */
  runningAt?: number;
}

/** Each reference costs a read of the store. */
export const MAX_REFERENCES = 100;

const toSdkTask = (text: TaskText): SdkTask => sdk.Task.fromJSON(JSON.parse(taskJson(text)));

/** The tasks that a message refers to. Another owner's are left out, as missing ones are. */
async function referencedTasks({ runtime, journal }: Turn, ids: readonly string[]): Promise<SdkTask[]> {
  const tasks: SdkTask[] = [];
  for (const id of new Set(ids)) {
    const stored = await runtime.store.load(scopeOf(journal.home), id);
    if (stored) tasks.push(toSdkTask(stored));
  }
  return tasks;
}

/** What the SDK's own server would give an executor for this turn. */
export async function requestContext(task: RunningTask<Memory>, turn: Turn): Promise<RequestContext> {
  const { id, contextId, message, metadata, acceptedOutputModes, caller, tenant, extensions } = task;
  const request = sdk.SendMessageRequest.fromJSON({
    tenant,
    message,
    configuration: { acceptedOutputModes },
    metadata: turn.notes.metadata && metadata,
  });
  const context = new sdkServer.ServerCallContext({
    user: caller ? { isAuthenticated: true, userName: caller.id } : new sdkServer.UnauthenticatedUser(),
    tenant,
    requestedExtensions: [...extensions],
    requestedVersion: PROTOCOL_VERSION,
    // Headers hold credentials, so they are not stored, and a turn may run after its request is gone.
    state: new Map([[sdkServer.STATE_HEADERS_KEY, {}]]),
  });
  const { pause } = task.memory;
  const stored = pause && { ...toSdkTask(turn.journal.text), status: sdk.TaskStatus.fromJSON(pause) };
  const references = message.referenceTaskIds && (await referencedTasks(turn, message.referenceTaskIds));
  return new sdkServer.RequestContext(request, id, contextId, context, stored, references);
}
