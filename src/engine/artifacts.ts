// Turns a handler's output into artifact updates.

import { isModelStream, type ModelStream, readModelStream } from "../agent/model-stream.ts";
import type { ArtifactOptions } from "../agent/running-task.ts";
import { type Content, copyJson, toParts } from "../protocol/content.ts";
import { describeViolations } from "../protocol/errors.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { check } from "../protocol/read.ts";
import type { Artifact, JsonObject, Part } from "../protocol/types.ts";
import { artifactEvent, beginsTurn, contentJson, withMetadata } from "./events.ts";
import { foldArtifacts, type TaskText } from "./task-json.ts";
import type { Turn } from "./turn.ts";

const OPTION_KEYS = ["artifactId", "name", "description", "metadata", "extensions", "append", "lastChunk"];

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

/** How far the artifacts had come when a step finished. A turn that skips the step goes on from there. */
export interface ArtifactMark {
  readonly count: number;
  readonly written: readonly string[];
}

/** The artifacts of one turn. */
export class ArtifactWriter {
  readonly #turn: Turn;
  #count = 0;
  /** The ids that the handler chose, and has written to. */
  #written: Set<string> | undefined;
  /** The task as a cut try of this turn left it. */
  readonly #cut: TaskText | undefined;

  constructor(turn: Turn, cut: TaskText | undefined) {
    this.#turn = turn;
    this.#cut = cut;
  }

  get mark(): ArtifactMark {
    return { count: this.#count, written: [...(this.#written ?? [])] };
  }

  skipTo({ count, written }: ArtifactMark): void {
    this.#count = Math.max(this.#count, count);
    this.#written = new Set([...(this.#written ?? []), ...written]);
  }

  /** Checks the options, and names the artifact. A turn that runs again gets the same ids, and so replaces. */
  open(options?: ArtifactOptions): Opening {
    const { journal, notes, runtime } = this.#turn;
    const artifactId = options?.artifactId ?? `${journal.id}.${notes.turn}.${++this.#count}`;
    if (!options) return { fields: { artifactId }, append: false, lastChunk: true };
    refuseUnknownKeys(options, OPTION_KEYS, "task.artifact(options, content): options");
    const given = { ...options, artifactId, metadata: copyJson(options.metadata), parts: [{ text: "" }] };
    const { value, violations } = check("Artifact", given, runtime.limits);
    if (violations) throw new TypeError(`Invalid artifact: ${describeViolations(violations)}`);
    const { parts: _, ...fields } = value;
    let append = options.append === true;
    if (options.artifactId !== undefined) {
      if (append && !this.#written?.has(artifactId)) append = this.#undoCutTry(artifactId);
      this.#written = (this.#written ?? new Set<string>()).add(artifactId);
    }
    return { fields, append, lastChunk: options.lastChunk !== false };
  }

  /** Writes whole content. `metadata` is the event's. */
  write({ fields, append, lastChunk }: Opening, content: unknown, metadata?: JsonObject): void {
    const parts = this.#parts(content);
    if (parts.length > 0) this.#add(withParts(fields, parts), append, lastChunk, metadata);
  }

  /** Writes each chunk as it comes, and gives what a generator returns. */
  async stream({ fields, append, lastChunk }: Opening, chunks: Streamed): Promise<unknown> {
    const { journal } = this.#turn;
    const { artifactId } = fields;
    const iterator = isModelStream(chunks) ? readModelStream(chunks) : chunks[Symbol.asyncIterator]();
    let last: Added | undefined;
    let next = await iterator.next();
    try {
      for (; !next.done; next = await iterator.next()) {
        const parts = this.#parts(next.value);
        if (parts.length === 0) continue;
        last = this.#add(
          last ? { artifactId, parts } : withParts(fields, parts),
          append || last !== undefined,
          false,
        );
        const wait = journal.pace();
        if (wait) await wait;
      }
    } catch (error) {
      // Runs the generator's `finally`, or cancels the stream. The first error is the one to report.
      Promise.resolve(iterator.return?.()).catch(() => {});
      throw error;
    }
    this.#turn.checkOpen();
    // Holding a chunk back to learn whether it is the last would delay every one of them.
    if (last && lastChunk) {
      const closing = artifactEvent(journal.eventStart, last.json, last.append, true);
      if (!journal.amend(last.event, closing)) this.#add({ artifactId, parts: [{ text: "" }] }, true, true);
    }
    return next.value;
  }

  #parts(content: unknown): Part[] {
    this.#turn.checkOpen();
    // `toParts` checks what it is given.
    return toParts(content as Content, this.#turn.runtime.limits);
  }

  #add(artifact: Artifact, append: boolean, lastChunk: boolean, metadata?: JsonObject): Added {
    const { journal } = this.#turn;
    const json = contentJson(artifact);
    const event = withMetadata(artifactEvent(journal.eventStart, json, append, lastChunk), metadata);
    if (metadata) journal.annotate(metadata);
    const update = { taskId: journal.id, contextId: journal.contextId, artifact, append };
    journal.artifact(update, event, json.length - (append ? artifact.artifactId.length : 0));
    return { json, event, append };
  }

  /** Puts an artifact back as the turn found it, so that nothing is appended twice. Says whether there was one. */
  #undoCutTry(id: string): boolean {
    if (!this.#cut) return true;
    const { artifacts, tail } = this.#cut;
    const begin = tail.findLastIndex((event) => beginsTurn(this.#turn.journal.eventStart, event));
    const found = foldArtifacts(artifacts, tail.slice(0, begin + 1)).artifacts?.find(
      ({ artifactId }) => artifactId === id,
    );
    if (found) this.#add(found, false, false);
    return found !== undefined;
  }
}

interface Added {
  readonly json: string;
  readonly event: string;
  readonly append: boolean;
}
