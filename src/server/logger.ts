// The default log: one line of JSON for each entry, on standard error.

import type { LogFields, Logger } from "../protocol/logger.ts";
import { unicodeEscape } from "../protocol/unicode-escape.ts";

const LEVELS = ["debug", "info", "warn", "error", "silent"] as const;

/** The least that an entry must be to be written. */
export type LogLevel = (typeof LEVELS)[number];

/** Whether a value names a level. */
export const isLogLevel = (value: unknown): value is LogLevel => LEVELS.some((level) => level === value);

const MAX_CAUSES = 4;

const isErrorLike = (value: object): value is Error =>
  "message" in value && typeof value.message === "string";

/** Only what explains an error. Libraries hang whole requests on theirs, credentials included. */
function describe(error: unknown, causes = 0): unknown {
  if (typeof error !== "object" || error === null) return String(error);
  // Some libraries throw plain objects, and an error from another realm is no `Error` here.
  if (!isErrorLike(error)) return Object.prototype.toString.call(error);
  const { name, message, stack, cause } = error;
  const code = "code" in error && typeof error.code === "string" ? error.code : undefined;
  return {
    name,
    message,
    code,
    stack,
    cause: cause === undefined || causes === MAX_CAUSES ? undefined : describe(cause, causes + 1),
  };
}

/** JSON leaves these controls as they are, and a terminal obeys them. */
const LEFT_BY_JSON = /[\u007f-\u009f\u2028\u2029]/g;

function write(level: LogLevel, { err, ...fields }: LogFields, msg: string): void {
  const entry = {
    time: new Date().toISOString(),
    level,
    msg,
    ...fields,
    err: err === undefined ? undefined : describe(err),
  };
  const line = JSON.stringify(entry).replace(LEFT_BY_JSON, unicodeEscape);
  // Unlike a bare write, `console` survives a closed pipe.
  console.error("%s", line);
}

/** A logger that writes the entries from `least` up. */
export function jsonLogger(least: LogLevel): Logger {
  const at = (level: LogLevel): Logger["info"] =>
    LEVELS.indexOf(level) < LEVELS.indexOf(least)
      ? () => {}
      : (fields, message) => write(level, fields, message);
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
