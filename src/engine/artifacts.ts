// Turns a handler's output into artifact updates.

import { hash } from "node:crypto";
import { isModelStream, type ModelStream, readModelStream } from "../agent/model-stream.ts";
import type { ArtifactOptions } from "../agent/running-task.ts";
import { type Content, copyJson, toParts } from "../protocol/content.ts";
import { describeViolations } from "../protocol/errors.ts";
import { fold } from "../protocol/fold.ts";
import { parseOwn } from "../protocol/json.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { check } from "../protocol/read.ts";
import type { Artifact, JsonObject, Part, StreamResponse, Task } from "../protocol/types.ts";
import { artifactEvent, beginsTurn, contentJson, withMetadata } from "./events.ts";
import { type Span, StepScope } from "./step-scope.ts";
import { foldArtifacts, type TaskText } from "./task-json.ts";
import type { Turn } from "./turn.ts";

const OPTION_KEYS = ["artifactId", "name", "description", "metadata", "extensions", "append", "lastChunk"];
/** What follows the task's id in an id that `open` makes: the turn, any step, and a count. */
const MADE_ID_END = /^\.(\d+)(?:\.[\da-f]{12})?\.\d+$/;

/** The turn that made an artifact, unless its handler chose the id. */
export function turnOfArtifact(taskId: string, artifactId: string): number | undefined {
  const found = artifactId.startsWith(taskId) ? MADE_ID_END.exec(artifactId.slice(taskId.length)) : null;
  return found ? Number(found[1]) : undefined;
}

type Streamed = AsyncIterable<unknown> | ModelStream;

/** Whether output comes chunk by chunk. */
export function isStreamed(value: unknown): value is Streamed {
  return (
    typeof value === "object" && value !== null && (Symbol.asyncIterator in value || isModelStream(value))
  );
}

/** An artifact that is about to be written. */
export interface Opening {
  readonly fields: Omit<Artifact, "parts">;
  readonly append: boolean;
  readonly lastChunk: boolean;
}

const withParts = (fields: Opening["fields"], parts: Part[]): Artifact =>
  Object.assign({}, fields, { parts });

/** Whether text ends with the first half of a surrogate pair. */
const endsInHalf = (text: string): boolean => (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;

/** What a turn that runs again knows of the tries that were cut short. */
interface Cut {
  /** The task as they left it, after the event `seq`. */
  readonly task: TaskText;
  readonly seq: number;
  /** The artifacts that this run has written to. */
  readonly written: Set<string>;
  /** The others as the turn found them, with what skipped steps wrote. It is made on first use. */
  kept?: Task;
}

/** The artifacts of one turn. */
export class ArtifactWriter {
  readonly #turn: Turn;
  readonly #cut: Cut | undefined;
  #count = 0;
  /** The ids that the handler chose. */
  #chosen: Set<string> | undefined;
  /** Marks the scopes of this turn's steps, once there is one. */
  #mark: symbol | undefined;

  constructor(turn: Turn) {
    const { journal, isRerun } = turn;
    this.#turn = turn;
    this.#cut = isRerun ? { task: journal.text, seq: journal.seq, written: new Set() } : undefined;
  }

  /** A scope for a step's work. Its artifacts are numbered apart, so that skipping it moves no other's id. */
  scope(key: string): StepScope {
    this.#mark ??= Symbol();
    return new StepScope(this.#mark, hash("sha256", key).slice(0, 12));
  }

  /** A task that holds the artifacts of the earlier turns, and nothing of a try that was cut short. */
  asFound(): Task {
    const { journal } = this.#turn;
    const { artifacts, tail } = this.#cut?.task ?? journal.text;
    if (!this.#cut) return foldArtifacts(artifacts, tail);
    const begin = tail.findLastIndex((event) => beginsTurn(journal.eventStart, event));
    return foldArtifacts(artifacts, tail.slice(0, begin + 1));
  }

  /** Keeps what a step that is skipped had written, though this run starts the same artifacts anew. */
  keep(spans: readonly Span[]): void {
    if (!this.#cut) return;
    const { task, seq, written } = this.#cut;
    const offset = seq - task.tail.length;
    for (const span of spans) {
      const [first, last, append] = span;
      this.#step?.add(span);
      for (const [index, event] of task.tail.slice(first - offset - 1, last - offset).entries()) {
        const update = parseOwn<StreamResponse>(event).artifactUpdate;
        if (!update) continue;
        if (index === 0) update.append = append;
        if (!written.has(update.artifact.artifactId)) fold(this.#kept(this.#cut), { artifactUpdate: update });
        else this.#emit(update.artifact, update.append === true, update.lastChunk === true);
      }
    }
  }

  get #step(): StepScope | undefined {
    return this.#mark && StepScope.of(this.#mark);
  }

  /** Checks the options, and names the artifact. A turn that runs again gets the same ids, and so replaces. */
  open(options?: ArtifactOptions): Opening {
    const { journal, notes, runtime } = this.#turn;
    const artifactId =
      options?.artifactId ?? `${journal.id}.${notes.turn}.${this.#step?.nextName() ?? ++this.#count}`;
    if (!options) return { fields: { artifactId }, append: false, lastChunk: true };
    refuseUnknownKeys(options, OPTION_KEYS, "task.artifact(options, content): options");
    const given = { ...options, artifactId, metadata: copyJson(options.metadata), parts: [{ text: "" }] };
    const { value, violations } = check("Artifact", given, runtime.limits);
    if (violations) throw new TypeError(`Invalid artifact: ${describeViolations(violations)}`);
    const { parts: _, ...fields } = value;
    if (options.artifactId !== undefined) this.#chosen = (this.#chosen ?? new Set<string>()).add(artifactId);
    return { fields, append: options.append === true, lastChunk: options.lastChunk !== false };
  }

  /** Whether a handler has returned what `task.artifact` resolves with, which is no content. */
  isReceipt(result: unknown): boolean {
    if (Array.isArray(result)) return result.length > 0 && result.every((item) => this.isReceipt(item));
    if (typeof result !== "string") return false;
    return this.#chosen?.has(result) || turnOfArtifact(this.#turn.journal.id, result) !== undefined;
  }

  /** Writes whole content. `metadata` is the event's. */
  write({ fields, append, lastChunk }: Opening, content: unknown, metadata?: JsonObject): void {
    const parts = this.partsOf(content);
    if (parts.length > 0) this.#add(withParts(fields, parts), append, lastChunk, metadata);
  }

  /** Writes each chunk as it comes, and gives what a generator returns. */
  async stream({ fields, append, lastChunk }: Opening, chunks: Streamed): Promise<unknown> {
    const { journal } = this.#turn;
    const { artifactId } = fields;
    const iterator = isModelStream(chunks) ? readModelStream(chunks) : chunks[Symbol.asyncIterator]();
    let last: Added | undefined;
    const add = (parts: Part[]): Added =>
      this.#add(last ? { artifactId, parts } : withParts(fields, parts), append || last !== undefined, false);
    // `slice` can cut a character in two, and UTF-8 cannot carry a half. So the first waits for the second.
    let half = "";
    let next = await iterator.next();
    try {
      for (; !next.done; next = await iterator.next()) {
        let chunk = next.value;
        if (typeof chunk === "string") {
          const text = half + chunk;
          half = endsInHalf(text) ? text.slice(-1) : "";
          chunk = half ? text.slice(0, -1) : text;
        }
        const parts = this.partsOf(chunk);
        if (parts.length === 0) continue;
        last = add(parts);
        const wait = journal.pace();
        if (wait) await wait;
      }
    } catch (error) {
      // Runs the generator's `finally`, or cancels the stream. The first error is the one to report.
      Promise.resolve(iterator.return?.()).catch(() => {});
      throw error;
    }
    this.#turn.checkOpen();
    if (half) last = add([{ text: half }]);
    // Holding a chunk back to learn whether it is the last would delay every one of them.
    if (last && lastChunk) {
      const closing = artifactEvent(journal.eventStart, last.json, last.append, true);
      if (!journal.amend(last.event, closing)) this.#add({ artifactId, parts: [{ text: "" }] }, true, true);
    }
    return next.value;
  }

  /** Content as valid parts. */
  partsOf(content: unknown): Part[] {
    this.#turn.checkOpen();
    // `toParts` checks what it is given.
    return toParts(content as Content, this.#turn.runtime.limits);
  }

  #add(artifact: Artifact, append: boolean, lastChunk: boolean, metadata?: JsonObject): Added {
    const cut = this.#cut;
    const { artifactId } = artifact;
    let appends = append;
    if (cut && !cut.written.has(artifactId)) {
      appends &&= this.#undo(cut, artifactId);
      cut.written.add(artifactId);
    }
    const added = this.#emit(artifact, appends, lastChunk, metadata);
    const { seq } = this.#turn.journal;
    this.#step?.add([seq, seq, append], appends === append);
    return added;
  }

  #emit(artifact: Artifact, append: boolean, lastChunk: boolean, metadata?: JsonObject): Added {
    const { journal } = this.#turn;
    const json = contentJson(artifact);
    const event = withMetadata(artifactEvent(journal.eventStart, json, append, lastChunk), metadata);
    if (metadata) journal.annotate(metadata);
    const update = { taskId: journal.id, contextId: journal.contextId, artifact, append };
    journal.artifact(update, event, json);
    return { json, event, append };
  }

  #kept(cut: Cut): Task {
    cut.kept ??= this.asFound();
    return cut.kept;
  }

  /** Takes out of an artifact what this run will append again. Says whether anything is left. */
  #undo(cut: Cut, id: string): boolean {
    const found = this.#kept(cut).artifacts?.find(({ artifactId }) => artifactId === id);
    if (found) this.#emit(found, false, false);
    return found !== undefined;
  }
}

interface Added {
  readonly json: string;
  readonly event: string;
  readonly append: boolean;
}
