// Joins text chunks that wait for one webhook, so that a long stream does not cost a request for each.

import { fold } from "../protocol/fold.ts";
import { parseOwn } from "../protocol/json.ts";
import type { StreamResponse, TaskArtifactUpdateEvent } from "../protocol/types.ts";

/** In characters of JSON. Even at three bytes each, that is under the 100 KB that Express takes by default. */
const MAX_MERGED_SIZE = 30_000;

function textChunk(event: string | undefined): TaskArtifactUpdateEvent | undefined {
  if (!event?.startsWith('{"artifactUpdate"') || event.length > MAX_MERGED_SIZE) return undefined;
  const update = parseOwn<StreamResponse>(event).artifactUpdate;
  return !update?.metadata && update?.artifact.parts.every(({ text }) => text !== undefined)
    ? update
    : undefined;
}

/** One event that stands for `count` of them. */
interface Merged {
  readonly event: string;
  readonly count: number;
}

/**
 * The event at `from` joined with the text chunks that continue it: folding the one gives what folding them all
 * would. `undefined` is for an event that nothing could ever be joined to.
 */
export function mergeChunks(events: readonly string[], from: number): Merged | undefined {
  const first = textChunk(events[from]);
  if (!first || first.lastChunk) return undefined;
  const task = fold(undefined, { artifactUpdate: first });
  let size = JSON.stringify(first).length;
  let count = 1;
  let lastChunk: boolean | undefined;
  while (!lastChunk) {
    const next = textChunk(events[from + count]);
    if (!next?.append || next.artifact.artifactId !== first.artifact.artifactId) break;
    size += JSON.stringify({ ...next.artifact, artifactId: undefined }).length;
    if (size > MAX_MERGED_SIZE) break;
    fold(task, { artifactUpdate: next });
    lastChunk = next.lastChunk;
    count++;
  }
  return {
    event: JSON.stringify({ artifactUpdate: { ...first, artifact: task.artifacts?.[0], lastChunk } }),
    count,
  };
}
