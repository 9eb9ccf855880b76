// Writes what an executor publishes during one turn to the task's journal.

import { isDeepStrictEqual } from "node:util";
import type { AgentExecutionEvent } from "@a2a-js/sdk/server";
import type { LastStatus } from "../../engine/outcomes.ts";
import { foldArtifacts } from "../../engine/task-json.ts";
import type { Turn } from "../../engine/turn.ts";
import { copyJson } from "../../protocol/content.ts";
import { quote } from "../../protocol/errors.ts";
import { newId } from "../../protocol/ids.ts";
import { parseOwn } from "../../protocol/json.ts";
import type { WireLimits } from "../../protocol/limits.ts";
import { readReply } from "../../protocol/read.ts";
import { isPaused, isTerminal } from "../../protocol/states.ts";
import type * as Wire from "../../protocol/types.ts";
import { sdk } from "./sdk.ts";

const WORKING = "TASK_STATE_WORKING";

const endsTurn = (state: Wire.TaskState): boolean => isPaused(state) || isTerminal(state);

/** Executors fill the SDK's required `metadata` fields with `{}`. */
const unlessEmpty = (metadata: Wire.JsonObject | undefined): Wire.JsonObject | undefined =>
  metadata && Object.keys(metadata).length > 0 ? metadata : undefined;

/** An event in the wire's shape. It shares nothing with the executor's objects. */
export function readEvent(event: AgentExecutionEvent, limits: WireLimits): Wire.StreamResponse {
  const payload = { $case: event?.kind, value: event?.data };
  // The codec leaves out a kind that it does not know.
  const json = sdk.StreamResponse.toJSON({ payload } as Parameters<typeof sdk.StreamResponse.toJSON>[0]);
  const read = readReply("StreamResponse", copyJson(json), limits);
  if (read) return read;
  throw new TypeError(
    `The executor published an event of the kind ${quote(event?.kind)} that is not one of @a2a-js/sdk 1. Make events with AgentEvent.task, .statusUpdate, .artifactUpdate and .message`,
  );
}

/** The events of one turn. */
export class Published {
  /** The status of a whole task that was published. Executors open an answer's turn with the paused one. */
  lastTaskStatus: LastStatus | undefined;
  readonly #turn: Turn;
  readonly #pause: Wire.TaskStatus | undefined;
  #hasTask = false;
  /** Whether the stored status is WORKING and no more, as the engine begins a turn. */
  #bare = true;

  /** `pause` is the status that this turn ends, if it is not the task's first. */
  constructor(turn: Turn, pause: Wire.TaskStatus | undefined) {
    this.#turn = turn;
    this.#pause = pause;
  }

  /** Writes an event, or gives the status that it ends the turn with. */
  add({ message, task, statusUpdate, artifactUpdate }: Wire.StreamResponse): LastStatus | undefined {
    const { journal } = this.#turn;
    if (message) return this.#answer(message);
    const id = task?.id ?? (statusUpdate ?? artifactUpdate)?.taskId;
    if (id && id !== journal.id)
      throw new Error(`The executor published an event of the task ${quote(id)}. Use requestContext.taskId`);
    this.#hasTask = true;
    journal.announceTask();
    if (task) this.#addTask(task);
    if (artifactUpdate) this.#addArtifact(artifactUpdate);
    if (!statusUpdate) return undefined;
    const status = this.#toStatus(statusUpdate.status, statusUpdate.metadata);
    this.lastTaskStatus = undefined;
    if (endsTurn(status.state)) return status;
    this.#progress(status);
    return undefined;
  }

  /** A message in place of a task leaves a paused task waiting, and otherwise completes it. */
  #answer(message: Wire.Message): LastStatus {
    const state = (!this.#hasTask && this.#pause?.state) || "TASK_STATE_COMPLETED";
    return { state, message: this.#own(message, this.#hasTask) };
  }

  #addTask({ status, artifacts = [], history, metadata }: Wire.Task): void {
    const { text } = this.#turn.journal;
    const stored = artifacts.length > 0 ? foldArtifacts(text.artifacts, text.tail).artifacts : undefined;
    for (const artifact of artifacts) {
      const old = stored?.find(({ artifactId }) => artifactId === artifact.artifactId);
      if (!isDeepStrictEqual(old, artifact)) this.#addArtifact({ artifact, lastChunk: true });
    }
    if (!endsTurn(status.state)) {
      this.#progress(this.#toStatus(status, metadata));
      return;
    }
    this.#progress({ state: WORKING, metadata: unlessEmpty(metadata) });
    // Some executors put their answer in the history alone.
    const last = history?.at(-1);
    const isNew =
      last?.role === "ROLE_AGENT" &&
      !parseOwn<Wire.Message[]>(text.history).some(({ messageId }) => messageId === last.messageId);
    this.lastTaskStatus = this.#toStatus({
      ...status,
      message: status.message ?? (isNew ? last : undefined),
    });
  }

  #addArtifact(update: Omit<Wire.TaskArtifactUpdateEvent, "taskId" | "contextId">): void {
    const { artifacts } = this.#turn;
    const { artifact, append = false, lastChunk = false, metadata } = update;
    const { parts, artifactId, ...fields } = artifact;
    const opening = artifacts.open({ ...fields, artifactId: artifactId || undefined, append, lastChunk });
    // A chunk needs a part, and empty text adds nothing.
    artifacts.write(opening, parts.length > 0 ? parts : "", unlessEmpty(metadata));
  }

  #progress({ message, metadata }: LastStatus): void {
    if (this.#bare && !message && !metadata) return;
    this.#bare = !message;
    this.#turn.journal.status(WORKING, message, metadata);
  }

  #toStatus({ state, message }: Wire.TaskStatus, metadata?: Wire.JsonObject): LastStatus {
    const said = message && message.role !== "ROLE_USER" && message.parts.length > 0;
    return { state, message: said ? this.#own(message, true) : undefined, metadata: unlessEmpty(metadata) };
  }

  /** A message as the agent's, in this context. Without the task's id, it is a direct answer. */
  #own(message: Wire.Message, inTask: boolean): Wire.Message {
    const { id, contextId } = this.#turn.journal;
    if (message.parts.length === 0) throw new TypeError("The executor published a message without parts");
    const messageId = message.messageId || newId();
    return { ...message, messageId, contextId, taskId: inTask ? id : undefined, role: "ROLE_AGENT" };
  }
}
