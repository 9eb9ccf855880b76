// Holds a stranger's result to what the caller expects of it.

import { A2AError, quote } from "../protocol/errors.ts";
import { matchesMediaType } from "../protocol/media-types.ts";
import type { Part, Task } from "../protocol/types.ts";

/** Whom a fault is laid to. */
export interface Origin {
  url: string;
  task?: Task;
}

const encoder = new TextEncoder();

/** The bytes of content in parts. Unless it is `exact`, a character counts as one. */
export function sizeOf(parts: readonly Part[], exact: boolean): number {
  let size = 0;
  for (const { text, raw, url, data } of parts) {
    if (raw !== undefined)
      size += Math.floor((raw.length * 3) / 4) - (raw.endsWith("==") ? 2 : raw.endsWith("=") ? 1 : 0);
    else {
      const content = text ?? url ?? JSON.stringify(data);
      size += exact ? encoder.encode(content).length : content.length;
    }
  }
  return size;
}

/** Throws for a part of a type that is not accepted. A part that names none is plain text, JSON or bytes. */
export function checkMediaTypes(parts: readonly Part[], accepted: readonly string[], origin: Origin): void {
  for (const { text, data, mediaType } of parts) {
    const type =
      mediaType ??
      (text !== undefined
        ? "text/plain"
        : data !== undefined
          ? "application/json"
          : "application/octet-stream");
    if (text === "" || matchesMediaType(accepted, type)) continue;
    const message = `${origin.url} sent a part of type ${quote(type)}, and expect.mediaTypes allows ${accepted.join(", ")}`;
    throw new A2AError("INVALID_AGENT_RESPONSE", message, origin);
  }
}
