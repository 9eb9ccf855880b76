// `--debug`: each exchange on standard error, field by field. The client has masked the credentials that it knows.

import type { Observation } from "../../client/options.ts";
import type { Flags } from "../flags.ts";
import { paint, safeLine } from "../terminal/text.ts";

const MAX_VALUE_LENGTH = 500;
const MARKS = { request: ">", response: "<", frame: "<", error: "!" } as const;

/** A JSON value as `path: value` lines, one for each leaf. */
function* leaves(value: unknown, path: string, depth = 0): Generator<string> {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) yield `${path}${path && ": "}${JSON.stringify(value)}`;
  else if (depth > 64) yield `${path}: …`;
  else
    for (const [key, inner] of entries)
      yield* leaves(
        inner,
        Array.isArray(value) ? `${path}[${key}]` : path ? `${path}.${key}` : key,
        depth + 1,
      );
}

function bodyLines(body: string): string[] {
  try {
    return [...leaves(JSON.parse(body), "")];
  } catch {
    return [body];
  }
}

/** The observer that prints traffic. Any of `ownHeaders` may be a credential, so none of their values is shown. */
export function debugObserver(flags: Flags, ownHeaders: readonly string[]): (seen: Observation) => void {
  return ({ type, call, operation, method, url, status, elapsedMs, headers = {}, body }) => {
    const took =
      type === "request"
        ? undefined
        : `${type === "response" ? "" : `${type} `}after ${Math.round(elapsedMs)} ms`;
    const title = [`#${call}`, operation, method, url, status, took]
      .filter((word) => word !== undefined)
      .join(" ");
    const lines = [
      ...Object.entries(headers).map(
        ([name, value]) => `${name}: ${ownHeaders.includes(name) ? "***" : value}`,
      ),
      ...(body ? bodyLines(body) : []),
    ].map((line) => {
      const shown = flags.redact(line);
      const more = shown.length - MAX_VALUE_LENGTH;
      return safeLine(more > 0 ? `${shown.slice(0, MAX_VALUE_LENGTH)}… (${more} more characters)` : shown);
    });
    const mark = MARKS[type];
    const details = lines.map((line) => `${paint("dim", `${mark}   ${line}`)}\n`).join("");
    process.stderr.write(`${paint("bold", `${mark} ${safeLine(title)}`)}\n${details}`);
  };
}
