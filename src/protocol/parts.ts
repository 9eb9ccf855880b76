// Makes parts, and reads them.

import { decodeBase64, encodeBase64 } from "./base64.ts";
import type { Json, JsonObject, Part } from "./types.ts";

/** What any part can say about its content. */
export interface PartOptions {
  mediaType?: string;
  filename?: string;
  metadata?: JsonObject;
}

/** A file in a message or an artifact: its bytes, or where they are. Parley never fetches a `url` by itself. */
export type FileContent = PartOptions &
  ({ bytes: Uint8Array; url?: undefined } | { url: string; bytes?: undefined });

/** A part that holds text. */
export function textPart(text: string, options?: PartOptions): Part {
  return { text, ...options };
}

/** A part that holds JSON data. */
export function dataPart(data: Json, options?: PartOptions): Part {
  return { data, ...options };
}

/** A part that holds a file's bytes. */
export function bytesPart(bytes: Uint8Array, options?: PartOptions): Part {
  return { raw: encodeBase64(bytes), ...options };
}

/** A part that points at a file. */
export function urlPart(url: string | URL, options?: PartOptions): Part {
  return { url: String(url), ...options };
}

/** The text parts, one to a line. */
export function textOf(parts: readonly Part[]): string {
  let joined: string | undefined;
  for (const { text } of parts)
    if (text !== undefined) joined = joined === undefined ? text : `${joined}\n${text}`;
  return joined ?? "";
}

/** The values of the data parts. */
export function dataOf(parts: readonly Part[]): Json[] {
  return parts.flatMap(({ data }) => (data === undefined ? [] : [data]));
}

/** The file parts, with their bytes decoded. */
export function filesOf(parts: readonly Part[]): FileContent[] {
  return parts.flatMap(({ text: _text, data: _data, raw, url, ...options }): FileContent[] => {
    if (raw !== undefined) return [{ bytes: decodeBase64(raw), ...options }];
    return url === undefined ? [] : [{ url, ...options }];
  });
}
