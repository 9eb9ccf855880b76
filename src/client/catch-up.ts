// Turns a later snapshot of a task into the events that were missed.

import { fold } from "../protocol/fold.ts";
import { sortedJson } from "../protocol/json.ts";
import type { Artifact, Part, StreamResponse, Task, TaskStatus } from "../protocol/types.ts";

/** Parts as they are when each arrives as a chunk, since agents differ in whether they join adjacent text. */
export function joined(parts: readonly Part[]): Part[] {
  const task: Task = {
    id: "",
    status: { state: "TASK_STATE_WORKING" },
    artifacts: [{ artifactId: "", parts: [] }],
  };
  const artifact = { artifactId: "", parts: parts.filter(({ text }) => text !== "") };
  fold(task, { artifactUpdate: { taskId: "", contextId: "", artifact, append: true } });
  return task.artifacts?.[0]?.parts ?? [];
}

/** What `later` has beyond `earlier`, or `undefined` when it does not continue it. */
function partsAfter(earlier: readonly Part[], later: readonly Part[]): Part[] | undefined {
  const [before, after] = [joined(earlier), joined(later)];
  const rest = after.slice(before.length);
  for (const [index, part] of before.entries()) {
    const now = after[index];
    if (now && sortedJson(now) === sortedJson(part)) continue;
    if (
      index < before.length - 1 ||
      !part.text ||
      !now?.text?.startsWith(part.text) ||
      now.text === part.text
    )
      return undefined;
    rest.unshift({ ...now, text: now.text.slice(part.text.length) });
  }
  return rest;
}

/** Whether two statuses are one and the same. */
export function sameStatus(a: TaskStatus, b: TaskStatus): boolean {
  const said = ({ message }: TaskStatus): string =>
    message?.role === "ROLE_USER" ? "[null,null]" : sortedJson([message?.messageId, message?.parts]);
  const sameTime = !a.timestamp || !b.timestamp || Date.parse(a.timestamp) === Date.parse(b.timestamp);
  return a.state === b.state && sameTime && said(a) === said(b);
}

/** Whether a status is a known pause. Some agents move the question into the history when its answer comes. */
export function isPause(status: TaskStatus, pause: TaskStatus): boolean {
  const asks = status.message?.role === "ROLE_USER" ? undefined : status.message;
  return sameStatus({ ...status, message: asks ?? pause.message }, pause);
}

/** The events that lead from what is `known` to `snapshot`. An artifact that changed otherwise than by growing is replaced. */
export function missedEvents(known: Task, snapshot: Task): StreamResponse[] {
  const ids = { taskId: known.id, contextId: snapshot.contextId ?? known.contextId ?? "" };
  const held = new Map<string, Artifact>(known.artifacts?.map((artifact) => [artifact.artifactId, artifact]));
  const events = (snapshot.artifacts ?? []).flatMap((artifact): StreamResponse | [] => {
    const before = held.get(artifact.artifactId);
    const parts = before && partsAfter(before.parts, artifact.parts);
    if (!parts) return { artifactUpdate: { ...ids, artifact } };
    return parts.length > 0
      ? { artifactUpdate: { ...ids, artifact: { ...artifact, parts }, append: true } }
      : [];
  });
  if (!sameStatus(known.status, snapshot.status))
    events.push({ statusUpdate: { ...ids, status: snapshot.status } });
  return events;
}
