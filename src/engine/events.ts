// Spells events. Each is serialised once, from pieces that a task reuses.

import { newId } from "../protocol/ids.ts";
import type { JsonObject, Message, Part, TaskState } from "../protocol/types.ts";

interface TaskIds {
  readonly id: string;
  readonly contextId: string;
}

let stampedAt = 0;
let stamp = "";

function timestamp(time: number): string {
  if (time !== stampedAt) {
    stampedAt = time;
    stamp = new Date(time).toISOString();
  }
  return stamp;
}

/** The fields that every event of a task has. */
export function eventStart({ id, contextId }: TaskIds): string {
  return `"taskId":"${id}","contextId":${JSON.stringify(contextId)}`;
}

/** A `TaskStatus`. */
export function statusJson(state: TaskState, time: number, message?: Message): string {
  const said = message ? `"message":${JSON.stringify(message)},` : "";
  return `{"state":"${state}",${said}"timestamp":"${timestamp(time)}"}`;
}

/** What a task's metadata follows in its stored status. `JSON.stringify` never writes it, in or outside a string. */
export const METADATA_MARK = ', "metadata":';

/** The end of a stored status that is the task's `metadata` field, or `""`. Only an adapter gives a task metadata. */
export function metadataField(status: string): string {
  const start = status.indexOf(METADATA_MARK);
  return start < 0 ? "" : status.slice(start);
}

/** A status or artifact update, with metadata of its own if there is any. */
export function withMetadata(event: string, metadata: JsonObject | undefined): string {
  return metadata ? `${event.slice(0, -2)},"metadata":${JSON.stringify(metadata)}}}` : event;
}

/** The `StreamResponse` that tells a status. */
export function statusEvent(start: string, status: string): string {
  return `{"statusUpdate":{${start},"status":${status}}}`;
}

/** Whether an event is the status that a turn begins with. */
export function beginsTurn(start: string, event: string): boolean {
  return event.startsWith(`{"statusUpdate":{${start},"status":{"state":"TASK_STATE_SUBMITTED"`);
}

/** The `StreamResponse` that tells an `Artifact`. */
export function artifactEvent(start: string, artifact: string, append: boolean, lastChunk: boolean): string {
  const flags = append
    ? lastChunk
      ? ',"append":true,"lastChunk":true'
      : ',"append":true'
    : lastChunk
      ? ',"lastChunk":true'
      : "";
  return `{"artifactUpdate":{${start},"artifact":${artifact}${flags}}}`;
}

/** What the agent says about a task. */
export function agentMessage({ id, contextId }: TaskIds, parts: Part[]): Message {
  return { messageId: newId(), contextId, taskId: id, role: "ROLE_AGENT", parts };
}
