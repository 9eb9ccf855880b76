// Tasks, messages and events as text (CLI specification §10.2, §11.2).

import { decodeBase64 } from "../../protocol/base64.ts";
import { isPaused, isTerminal } from "../../protocol/states.ts";
import type { Artifact, Message, Part, StreamResponse, Task, TaskState } from "../../protocol/types.ts";
import type { Output } from "./output.ts";

/** `TASK_STATE_COMPLETED` as `COMPLETED`. */
export const stateName = (state: TaskState): string => state.replace("TASK_STATE_", "");

/** A file part's name, type and size, or where it is. */
export function describeFile({ filename, mediaType, raw, url }: Part): string {
  const where = raw === undefined ? url : `${decodeBase64(raw).length} bytes`;
  return `${filename || "unnamed"} (${mediaType || "unknown type"}, ${where})`;
}

/** A field whose value is JSON, or nothing for a value that is absent. */
const jsonField = (output: Output, label: string, value: unknown): void =>
  output.field(label, JSON.stringify(value));

function showPart(output: Output, part: Part): void {
  if (output.verbose) {
    output.field("Part", part.text !== undefined ? "text" : part.data !== undefined ? "data" : "file");
    output.field("Media type", part.mediaType);
    output.field("File name", part.filename);
    jsonField(output, "Part metadata", part.metadata);
  }
  if (part.text !== undefined) output.block("Text", part.text);
  else if (part.data !== undefined) output.block("Data", JSON.stringify(part.data, null, 2));
  else output.field("File", describeFile(part));
}

function showArtifactHead(output: Output, artifact: Artifact): void {
  output.field("Artifact", artifact.name || artifact.artifactId);
  if (!output.verbose) return;
  output.field("Artifact ID", artifact.artifactId);
  output.field("Description", artifact.description);
  output.field("Extensions", artifact.extensions?.join(", "));
  jsonField(output, "Artifact metadata", artifact.metadata);
}

/** A message's sender and parts, under a label that says why it is shown. */
export function showMessage(output: Output, label: "Message" | "History" | "Sent", message: Message): void {
  output.field(label, message.role.replace("ROLE_", "").toLowerCase());
  if (output.verbose) {
    output.field("Message ID", message.messageId);
    output.field("Extensions", message.extensions?.join(", "));
    output.field("References", message.referenceTaskIds?.join(", "));
    jsonField(output, "Message metadata", message.metadata);
  }
  for (const part of message.parts) showPart(output, part);
}

/** An agent's direct answer, which made no task. */
export function showReply(output: Output, message: Message): void {
  output.field("Task ID", message.taskId);
  output.field("Context ID", message.contextId);
  showMessage(output, "Message", message);
}

/** The three fields that a caller needs to go on. */
export function showIdentity(output: Output, { id, contextId, status }: Task): void {
  output.field("Task ID", id);
  output.field("Context ID", contextId);
  output.field("State", stateName(status.state));
}

/** What the agent said last. Some agents leave their answer in the history alone. */
export function lastWord({ status, artifacts, history }: Task): Message | undefined {
  const last = history?.at(-1);
  return status.message ?? (!artifacts?.length && last?.role === "ROLE_AGENT" ? last : undefined);
}

/** A whole task. Its history is shown when it was asked for, or under `--verbose`. */
export function showTask(output: Output, task: Task, withHistory = output.verbose): void {
  showIdentity(output, task);
  if (output.verbose) {
    output.field("Updated", task.status.timestamp);
    jsonField(output, "Metadata", task.metadata);
  }
  for (const message of (withHistory && task.history) || []) showMessage(output, "History", message);
  for (const artifact of task.artifacts ?? []) {
    showArtifactHead(output, artifact);
    for (const part of artifact.parts) showPart(output, part);
  }
  const said = withHistory ? task.status.message : lastWord(task);
  if (said) showMessage(output, "Message", said);
}

/**
 * Gives a function that shows each event of one stream. The chunks of a text flow on in one block, and the last
 * event restates the ids. With `alone`, every event names its task, for events of several tasks.
 */
export function eventPrinter(output: Output, alone = false): (event: StreamResponse) => void {
  let last: { artifactId: string; inText: boolean } | undefined;
  return ({ task, message, statusUpdate, artifactUpdate }) => {
    if (!artifactUpdate) last = undefined;
    if (task) showTask(output, task);
    else if (message) showReply(output, message);
    else if (statusUpdate) {
      const { taskId: id, contextId, status } = statusUpdate;
      if (alone || isPaused(status.state) || isTerminal(status.state))
        showIdentity(output, { id, contextId, status });
      else output.field("State", stateName(status.state));
      if (status.message) showMessage(output, "Message", status.message);
    } else if (artifactUpdate) {
      const { artifact, append } = artifactUpdate;
      if (alone) output.field("Task ID", artifactUpdate.taskId);
      if (alone || !append || last?.artifactId !== artifact.artifactId) {
        showArtifactHead(output, artifact);
        last = { artifactId: artifact.artifactId, inText: false };
      }
      for (const part of artifact.parts) {
        if (part.text === undefined || output.verbose) showPart(output, part);
        else {
          if (!last.inText) output.openBlock("Text");
          // Two parts of one event are two texts, where two events are chunks of one.
          else if (!append) output.append("\n");
          output.append(part.text);
        }
        last.inText = part.text !== undefined;
      }
    }
  };
}
