// Turns what a program hands over into parts.

import { encodeBase64 } from "./base64.ts";
import { CLIENT_FIELDS } from "./client-fields.ts";
import { describeViolations, quote } from "./errors.ts";
import { isObject } from "./json.ts";
import type { WireLimits } from "./limits.ts";
import { checkIn } from "./read.ts";
import type { OneOf, Part } from "./types.ts";

/** A part as a program may write it: with bytes in place of base64, and any data that JSON can hold. */
export type PartInput = OneOf<{
  text: string;
  raw: string | Uint8Array;
  bytes: Uint8Array;
  url: string;
  data: object | string | number | boolean | null;
}> & { mediaType?: string; filename?: string; metadata?: object };

/** One piece of content: text, bytes or a part. */
export type Chunk = string | Uint8Array | PartInput;

/** What a message or an artifact is made from. */
export type Content = Chunk | readonly Chunk[];

/** Valid parts that share nothing with `content`. Throws a `TypeError` that says how to mend invalid content. */
export function toParts(content: Content, limits?: WireLimits): Part[] {
  if (typeof content === "string") return [{ text: content }];
  const chunks: readonly unknown[] = Array.isArray(content) ? content : [content];
  return chunks.map((chunk) => toPart(chunk, limits));
}

function toPart(chunk: unknown, limits: WireLimits | undefined): Part {
  if (typeof chunk === "string") return { text: chunk };
  if (chunk instanceof Uint8Array) return { raw: encodeBase64(chunk) };
  if (!isObject(chunk)) throw invalidContent(`${quote(chunk)} is not content`);
  if (chunk instanceof Blob)
    throw invalidContent("a Blob or File must be read first, as in { bytes: await file.bytes() }");
  const kind = hollowKind(chunk);
  if (kind) throw invalidContent(`the ${kind} is not content`);
  const { bytes, raw = bytes, data, metadata, ...rest } = chunk;
  const stray = Object.keys(rest).find((key) => !["text", "url", "mediaType", "filename"].includes(key));
  // Dropping the key would lose part of an answer without a word.
  if (stray !== undefined) throw invalidContent(`a part has no field ${quote(stray)}`);
  const part = {
    ...rest,
    raw: raw instanceof Uint8Array ? encodeBase64(raw) : raw,
    data: copyJson(data),
    metadata: copyJson(metadata),
  };
  const { value, violations } = checkIn(CLIENT_FIELDS, "Part", part, limits);
  if (violations) throw invalidContent(describeViolations(violations));
  return value;
}

/** A value as it will be after a trip through JSON. Throws a `TypeError` where JSON would silently empty it. */
export function copyJson(value: unknown): unknown {
  const json: string | undefined = JSON.stringify(value);
  // A Map, a Response or a forgotten `await` comes out as `{}`. Only then is the slower, checking pass needed.
  if (json?.includes("{}")) JSON.stringify(value, refuseHollow);
  return json === undefined ? undefined : JSON.parse(json);
}

/** The name of a built-in object, such as a Response or an Error, of which JSON would keep nothing. */
function hollowKind(value: object): string | undefined {
  const tag = Object.prototype.toString.call(value);
  return tag !== "[object Object]" && Object.keys(value).length === 0 ? tag.slice(8, -1) : undefined;
}

function refuseHollow(key: string, value: unknown): unknown {
  const kind = isObject(value) && hollowKind(value);
  if (!kind) return value;
  throw new TypeError(
    `JSON cannot hold the ${kind}${key && ` at ${quote(key)}`}: use a plain object or a list`,
  );
}

function invalidContent(reason: string): TypeError {
  return new TypeError(
    `Invalid content: ${reason}. Give a string, bytes, or a part such as { text }, { data }, { bytes } or { url }`,
  );
}
