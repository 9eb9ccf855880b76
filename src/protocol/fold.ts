// Folds events into a task, for server and client alike.

import type {
  Artifact,
  Message,
  Part,
  StreamResponse,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatus,
} from "./types.ts";

/**
 * The task after `event`. The result depends on the arguments alone, and the event is never changed. So that a
 * chunk costs the same however many came before, `task` is updated in place: pass only what `fold` gave you,
 * or a task that you own. Without a task, the event starts one.
 */
export function fold(task: Task | undefined, event: StreamResponse): Task {
  if (event.task) return ownCopy(event.task);
  const update = event.statusUpdate ?? event.artifactUpdate ?? event.message;
  const folded = task ?? {
    id: update.taskId ?? "",
    contextId: update.contextId,
    status: { state: "TASK_STATE_SUBMITTED" },
  };
  if (event.artifactUpdate) foldArtifact(folded, event.artifactUpdate);
  else if (event.statusUpdate) foldStatus(folded, event.statusUpdate.status);
  else remember(folded, event.message);
  return folded;
}

/** Copies just the containers that later events change. */
function ownCopy(task: Task): Task {
  const copy = { ...task };
  if (task.history) copy.history = [...task.history];
  if (task.artifacts)
    copy.artifacts = task.artifacts.map((artifact) => ({ ...artifact, parts: [...artifact.parts] }));
  return copy;
}

function foldStatus(task: Task, status: TaskStatus): void {
  const { message, state, timestamp } = status;
  // A caller's message reaches subscribers on the status that it causes, but is no part of that status.
  task.status = message?.role === "ROLE_USER" ? { state, timestamp } : status;
  // Progress notes are transient (§3.7).
  if (message && (state !== "TASK_STATE_WORKING" || message.role === "ROLE_USER")) remember(task, message);
}

function remember(task: Task, message: Message): void {
  const last = task.history?.at(-1);
  if (!task.history) task.history = [message];
  else if (!message.messageId || last?.messageId !== message.messageId || last.role !== message.role)
    task.history.push(message);
}

/** Positions by id, for tasks with too many artifacts to search. */
const positions = new WeakMap<Artifact[], Map<string, number>>();
const SEARCHED_ARTIFACTS = 16;

/** Where the artifact with this id is, or where it will go. */
function positionOf(artifacts: Artifact[], id: string): number {
  if (artifacts.length <= SEARCHED_ARTIFACTS) {
    const index = artifacts.findLastIndex(({ artifactId }) => artifactId === id);
    return index < 0 ? artifacts.length : index;
  }
  let known = positions.get(artifacts);
  if (!known) {
    known = new Map(artifacts.map(({ artifactId }, index) => [artifactId, index]));
    positions.set(artifacts, known);
  }
  const index = known.get(id) ?? artifacts.length;
  known.set(id, index);
  return index;
}

function foldArtifact(task: Task, { artifact, append }: TaskArtifactUpdateEvent): void {
  task.artifacts ??= [];
  const index = positionOf(task.artifacts, artifact.artifactId);
  const existing = task.artifacts[index];
  if (!append || !existing) {
    task.artifacts[index] = { ...artifact, parts: [...artifact.parts] };
    return;
  }
  if (artifact.name) existing.name = artifact.name;
  if (artifact.description) existing.description = artifact.description;
  if (artifact.extensions) existing.extensions = artifact.extensions;
  if (artifact.metadata) existing.metadata = { ...existing.metadata, ...artifact.metadata };
  for (const part of artifact.parts) appendPart(existing.parts, part);
}

const isPlainText = (part: Part): part is Part & { text: string } =>
  part.text !== undefined && part.metadata === undefined && part.filename === undefined;

/** Adjacent plain text is one part. Empty text only carries `lastChunk`, and adds nothing. */
function appendPart(parts: Part[], part: Part): void {
  const last = parts.at(-1);
  if (!last || !isPlainText(part)) parts.push(part);
  else if (part.text === "") return;
  else if (!isPlainText(last) || last.mediaType !== part.mediaType) parts.push(part);
  else {
    const text = last.text + part.text;
    parts[parts.length - 1] = part.mediaType === undefined ? { text } : { text, mediaType: part.mediaType };
  }
}
