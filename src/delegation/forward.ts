// Shows a child's progress and artifacts to the parent's caller.

import { hash } from "node:crypto";
import type { DelegateOptions } from "../agent/delegation.ts";
import { missedEvents } from "../client/catch-up.ts";
import { agentMessage } from "../engine/events.ts";
import type { Turn } from "../engine/turn.ts";
import type { Artifact, StreamResponse, Task } from "../protocol/types.ts";

const NOTHING: Task = { id: "", status: { state: "TASK_STATE_UNSPECIFIED" } };

/** Makes the function that writes a child's events to the parent. `before` is the child at its last pause. */
export function forwarder(
  turn: Turn,
  name: string,
  what: DelegateOptions["forward"],
  before: Task = NOTHING,
): (event: StreamResponse) => void {
  const { journal, artifacts, runtime } = turn;

  function write({ parts, artifactId: own, ...fields }: Artifact, append = false, lastChunk = true): void {
    if (what !== true && what !== "artifacts") return;
    const joined = `${name}/${own}`;
    const artifactId = joined.length > runtime.limits.idLength ? hash("sha256", joined) : joined;
    artifacts.write(artifacts.open({ ...fields, artifactId, append, lastChunk }), parts);
  }

  function forward({ task, message, statusUpdate, artifactUpdate: update }: StreamResponse): void {
    const said = statusUpdate?.status.state === "TASK_STATE_WORKING" && statusUpdate.status.message;
    if (task) for (const event of missedEvents(before, task)) forward(event);
    else if (update) write(update.artifact, update.append, update.lastChunk === true);
    else if (message) write({ artifactId: "answer", parts: message.parts });
    else if (
      said &&
      said.role === "ROLE_AGENT" &&
      said.parts.length > 0 &&
      (what === true || what === "progress")
    )
      journal.status("TASK_STATE_WORKING", agentMessage(journal, said.parts));
  }

  // The try that was cut short may have forwarded more than `before` holds.
  if (turn.isRerun) for (const artifact of before.artifacts ?? []) write(artifact);
  return forward;
}
