import type { Json } from "./types.ts";

/** Whether a value is an object and not a list. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Parses JSON that this program wrote from a `T`. Never use it on a peer's text. */
export function parseOwn<T>(json: string): T {
  return JSON.parse(json);
}

/** The JSON value in a peer's text, or else the text. */
export function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** JSON text that is the same for equal values, whatever the order of their keys. */
export function sortedJson(value: Json | object | undefined): string {
  return JSON.stringify(value, (_key, inner: unknown) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
}
