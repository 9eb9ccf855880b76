// A task's conversation as a model's prompt.

import type { FilePart, ModelMessage, TextPart } from "ai";
import mime from "mime";
import type { RunningTask } from "../../agent/running-task.ts";
import { joined } from "../../client/catch-up.ts";
import { turnOfArtifact } from "../../engine/artifacts.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { isPaused } from "../../protocol/states.ts";
import type { Artifact, Message, Part, Task } from "../../protocol/types.ts";

type Said = Pick<Message, "role" | "parts">;

/** A part's media type: as stated, or else by its name. */
export function mediaTypeOf({ mediaType, filename, url }: Part): string {
  return (
    mediaType || mime.getType(filename ?? parseHttpUrl(url)?.pathname ?? "") || "application/octet-stream"
  );
}

/** A part that holds no bytes, as text. */
export function asText({ text, url, data, filename }: Part): string {
  return text ?? (url === undefined ? JSON.stringify(data) : `${filename ?? "A file"}: ${url}`);
}

function toModelParts(part: Part, mayDownload: boolean): (TextPart | FilePart)[] {
  const data = part.raw ?? (mayDownload ? parseHttpUrl(part.url) : undefined);
  if (data !== undefined)
    return [{ type: "file", data, mediaType: mediaTypeOf(part), filename: part.filename }];
  const text = asText(part);
  // Providers refuse blank text.
  return text.trim() ? [{ type: "text", text }] : [];
}

/** A task's messages. Each turn ends with one of the agent's, which gains that turn's artifacts, or else the last does. */
function withArtifacts(taskId: string, history: readonly Said[], artifacts: readonly Artifact[]): Said[] {
  const ends = history.filter(({ role }) => role === "ROLE_AGENT");
  const made = new Map<Said | undefined, Part[]>();
  for (const { artifactId, parts } of artifacts) {
    const end = ends[(turnOfArtifact(taskId, artifactId) ?? 0) - 1] ?? ends.at(-1);
    made.set(end, (made.get(end) ?? []).concat(joined(parts)));
  }
  return history.map((said) => ({ role: said.role, parts: [...(made.get(said) ?? []), ...said.parts] }));
}

const withoutBytes = (part: Part): Part =>
  part.raw === undefined
    ? part
    : { text: `${part.filename ?? "A file"} (${mediaTypeOf(part)}) is no longer attached` };

/** What was said in an earlier task. Half an answer is not shown as one. */
function saidIn({ id, history = [], artifacts = [], status: { state, message } }: Task): Said[] {
  const before = history.filter(({ messageId }) => messageId !== message?.messageId);
  if (state === "TASK_STATE_COMPLETED" || state === "TASK_STATE_REJECTED" || isPaused(state))
    return withArtifacts(id, [...before, { role: "ROLE_AGENT", parts: message?.parts ?? [] }], artifacts);
  const pauses = before.filter(({ role }) => role === "ROLE_AGENT").length;
  const whole = artifacts.filter(({ artifactId }) => (turnOfArtifact(id, artifactId) ?? Infinity) <= pauses);
  // A file that the model refuses would fail every later task in the context as well.
  const cut = state === "TASK_STATE_FAILED" ? before.findLast(({ role }) => role === "ROLE_USER") : undefined;
  const safe = before.map((said) => (said === cut ? { ...said, parts: said.parts.map(withoutBytes) } : said));
  return withArtifacts(id, safe, whole);
}

/**
 * The `messages` for `streamText` or `generateText`: the caller's earlier tasks in this context, and then this task's
 * turns. `limit` is the most earlier tasks, by default 50.
 */
export async function toModelMessages(
  task: Pick<RunningTask, "id" | "history" | "earlierArtifacts" | "conversation">,
  { limit }: { limit?: number } = {},
): Promise<ModelMessage[]> {
  const earlier = limit === 0 ? [] : (await task.conversation({ limit })).flatMap(saidIn);
  const own = withArtifacts(task.id, task.history, task.earlierArtifacts);
  return [...earlier, ...own].flatMap(({ role, parts }, index): ModelMessage[] => {
    const isUser = role === "ROLE_USER";
    // An earlier task's URL may have expired, and one failed download would fail every later task in the context.
    const content = parts.flatMap((part) => toModelParts(part, isUser && index >= earlier.length));
    return content.length === 0 ? [] : [{ role: isUser ? "user" : "assistant", content }];
  });
}
