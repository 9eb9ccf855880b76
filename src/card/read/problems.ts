// What the parts of the card reader share.

import { snakeCase } from "../../protocol/fields.ts";

/** Something in a card that breaks its version's schema. */
export interface CardProblem {
  /** A warning is something that clients should put up with. */
  level: "error" | "warning";
  /** Where it is, such as `skills[0].tags`. */
  path: string;
  /** What is wrong. It reads on from the path. */
  message: string;
  /** What the card's author should do. */
  fix: string;
}

/** How many problems of one card are kept. */
export const MAX_PROBLEMS = 200;

/** Notes a problem, by default as an error. */
export type Report = (path: string, message: string, fix: string, level?: CardProblem["level"]) => undefined;

/** The path of a key inside `path`. A key that is no plain word is quoted, so that a path stays on one line. */
export function pathOf(path: string, key: string): string {
  if (!/^[\w-]{1,80}$/.test(key)) return `${path}[${JSON.stringify(key.slice(0, 80))}]`;
  return path ? `${path}.${key}` : key;
}

const snakeCases = new Map<string, string>();

/** A field's other spelling. It is kept, as a large card asks for it millions of times. */
export function snakeCased(name: string): string {
  const spelt = snakeCases.get(name) ?? snakeCase(name);
  snakeCases.set(name, spelt);
  return spelt;
}

/** A field in either spelling. Null is absent. */
export function pick(fields: Record<string, unknown>, name: string): unknown {
  return fields[name] ?? fields[snakeCased(name)] ?? undefined;
}
