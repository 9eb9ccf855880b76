// Reads and writes the files that a user names.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { messageOf } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import { Failure } from "./failure.ts";

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  ENOTDIR: "a part of that path is not a folder",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
  EEXIST: "it exists already",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
};

/** The `code` of an error from the system. */
export const systemCode = (error: unknown): string => String(isObject(error) && error.code);

/** Why a file could not be read or written. */
const fileProblem = (error: unknown): string => REASONS[systemCode(error)] ?? messageOf(error);

/** The path that a `file:` URL names. Any other text is one already. */
export function toPath(text: string): string {
  try {
    return /^file:/i.test(text) ? fileURLToPath(text) : text;
  } catch (cause) {
    const hint = "Write file:///path/to/file, or the path alone";
    throw new Failure("USAGE", `${text} names no file: ${messageOf(cause)}`, { hint, cause });
  }
}

/** The failure for a file that could not be read. */
export function readFailure(
  path: string,
  what: string,
  cause: unknown,
  code: Failure["code"] = "USAGE",
): Failure {
  const hint = `Check the path. A relative one starts from ${process.cwd()}`;
  return new Failure(code, `Cannot read ${what} ${path}: ${fileProblem(cause)}`, { hint, cause });
}

/** A file's bytes. `what` names its role in an error, as in "the card". */
export function readBytes(path: string, what: string, code: Failure["code"] = "USAGE"): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    throw readFailure(path, what, cause, code);
  }
}

/** UTF-8 as text, without a byte order mark. `source` names where it came from in an error. */
export function decodeText(bytes: Uint8Array, source: string, code: Failure["code"] = "USAGE"): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Failure(code, `${source} is not UTF-8 text`, { hint: "Save it as UTF-8", cause });
  }
}

/** A file's text. */
export const readText = (path: string, what: string, code?: Failure["code"]): string =>
  decodeText(readBytes(path, what, code), path, code);

/** Parses a user's JSON. `source` names where it came from in an error. */
export function parseJson(text: string, source: string, code: Failure["code"] = "USAGE"): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const hint = "JSON has double quotes around names and text, no comments, and no comma before } or ]";
    throw new Failure(code, `${source} is not JSON: ${messageOf(cause)}`, { hint, cause });
  }
}

/** The failure for a file or folder that could not be written. */
export function writeFailure(path: string, cause: unknown): Failure {
  const hint =
    systemCode(cause) === "EEXIST" ? "Move it away, or choose another name" : "Choose another place";
  return new Failure("INTERNAL", `Cannot write ${path}: ${fileProblem(cause)}`, { hint, cause });
}

/** Writes a new file, and never over an old one. */
export function createFile(path: string, content: string, mode?: number): void {
  try {
    writeFileSync(path, content, { flag: "wx", mode });
  } catch (cause) {
    throw writeFailure(path, cause);
  }
}

/** Makes a folder and its parents, unless they are there. */
export function createFolder(path: string, mode?: number): void {
  try {
    mkdirSync(path, { recursive: true, mode });
  } catch (cause) {
    throw writeFailure(path, cause);
  }
}
