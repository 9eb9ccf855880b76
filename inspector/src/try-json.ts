import type { Json } from "../../src/protocol/types.ts";

/** A text's JSON value, if it has one. */
export function tryJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
