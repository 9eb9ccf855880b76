// Spells events. Each is serialised once, from pieces that a task reuses.

import { newId } from "../protocol/ids.ts";
import type { Artifact, JsonObject, Message, Part, TaskState } from "../protocol/types.ts";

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

const hasBytes = ({ raw }: Part): boolean => raw !== undefined;

/** The JSON of an object, with one more field before its own. */
function withField(field: string, object: object): string {
  const json = JSON.stringify(object);
  return json === "{}" ? `{${field}}` : `{${field},${json.slice(1)}`;
}

/** A message or an artifact whose parts are valid. Base64 needs no escapes, and looking for them is most of a file's cost. */
export function contentJson(holder: Message | Artifact): string {
  if (!holder.parts.some(hasBytes)) return JSON.stringify(holder);
  const { parts, ...fields } = holder;
  const texts = parts.map(({ raw, ...part }) =>
    raw === undefined ? JSON.stringify(part) : withField(`"raw":"${raw}"`, part),
  );
  return withField(`"parts":[${texts.join(",")}]`, fields);
}

/** A list of artifacts. */
export function artifactsJson(artifacts: readonly Artifact[] = []): string {
  return `[${artifacts.map(contentJson).join(",")}]`;
}

/** The fields that every event of a task has. */
export function eventStart({ id, contextId }: TaskIds): string {
  return `"taskId":"${id}","contextId":${JSON.stringify(contextId)}`;
}

/** A `TaskStatus`. */
export function statusJson(state: TaskState, time: number, message?: Message): string {
  const said = message ? `"message":${contentJson(message)},` : "";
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
