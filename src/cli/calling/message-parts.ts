// The parts of a message, from `send`'s flags and standard input (CLI specification §10.2).

import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { quote } from "../../protocol/errors.ts";
import { WIRE_LIMITS } from "../../protocol/limits.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { bytesPart } from "../../protocol/parts.ts";
import type { Json, Part } from "../../protocol/types.ts";
import { Failure, usageError } from "../failure.ts";
import { decodeText, parseJson, readFailure, readText, toPath } from "../files.ts";
import type { Given } from "../flags.ts";

const PART_FLAGS = ["text", "file", "data"];
const STANDARD_INPUT = "Standard input";
const UNKNOWN_TYPE = "application/octet-stream";

const tooLarge = (source: string): Error =>
  usageError(
    `${source} is over the limit of ${WIRE_LIMITS.bytes / 2 ** 20} MiB for a message`,
    "Put it where the agent can fetch it, and give its URL to --file",
  );

/** A pipe has no size to ask for, so the limit is kept while reading. */
async function readWhole(stream: AsyncIterable<Buffer>, source: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > WIRE_LIMITS.bytes) throw tooLarge(source);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const readStandardInput = (): Promise<Buffer> => readWhole(process.stdin, STANDARD_INPUT);

const readPipedText = async (): Promise<string> => decodeText(await readStandardInput(), STANDARD_INPUT);

async function filePart(source: string): Promise<Part> {
  if (source === "-") return bytesPart(await readStandardInput(), { mediaType: UNKNOWN_TYPE });
  const { default: mime } = await import("mime");
  if (/^(?!file:)[a-z][a-z\d+.-]+:\/\//i.test(source)) {
    const filename = parseHttpUrl(source)?.pathname.split("/").at(-1) || undefined;
    return { url: source, filename, mediaType: mime.getType(filename ?? "") ?? undefined };
  }
  const path = toPath(source);
  const bytes = await readWhole(createReadStream(path), path).catch((error: unknown) => {
    throw error instanceof Failure ? error : readFailure(path, "the file", error);
  });
  const options = { filename: basename(path), mediaType: mime.getType(path) ?? UNKNOWN_TYPE };
  return bytesPart(bytes, options);
}

async function dataPart(source: string): Promise<Part> {
  const json =
    source === "-"
      ? parseJson(await readPipedText(), STANDARD_INPUT)
      : /^\s*(\{|\[)/.test(source)
        ? parseJson(source, "--data")
        : parseJson(readText(source, "the data"), source);
  // It came from JSON.
  return { data: json as Json };
}

async function textPart(text: string): Promise<Part> {
  // The last line end belongs to the pipe, as in `echo yes | parley send`.
  return { text: text === "-" ? (await readPipedText()).replace(/\r?\n$/, "") : text };
}

/** The parts in the order given, after the text that stands without a flag. With none, piped text is the one. */
export async function messageParts(words: readonly string[], given: readonly Given[]): Promise<Part[]> {
  const sources: (Given & { mediaType?: string })[] = [];
  for (const { name, value } of given) {
    const last = sources.at(-1);
    if (PART_FLAGS.includes(name)) sources.push({ name, value });
    if (name !== "media-type") continue;
    if (!last || last.mediaType)
      throw usageError("--media-type must follow the --text, --file or --data that it describes");
    if (!/^[\w.+-]+\/[\w.+-]+(\s*;.*)?$/.test(value))
      throw usageError(`--media-type must be a type such as application/pdf, not ${quote(value)}`);
    last.mediaType = value;
  }
  if (words.length > 0) sources.unshift({ name: "text", value: words.join(" ") });
  if (sources.filter(({ value }) => value === "-").length > 1)
    throw usageError("Only one part can come from standard input");
  if (sources.length === 0) {
    const piped = process.stdin.isTTY ? undefined : await textPart("-");
    if (piped?.text) return [piped];
    throw usageError("There is nothing to send", 'Give a message, as in `parley send -a URL "hello"`');
  }
  const parts: Part[] = [];
  for (const { name, value, mediaType } of sources) {
    const part = await (name === "file" ? filePart : name === "data" ? dataPart : textPart)(value);
    parts.push(mediaType ? { ...part, mediaType } : part);
  }
  return parts;
}
