// A card's text as JSON.

import { A2AError, quote } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";

/** The error for a card that cannot be used. */
export function refusal(reason: string, url: string | undefined): A2AError {
  return new A2AError("INVALID_CARD", `The agent card${url ? ` at ${url}` : ""} ${reason}`, { url });
}

/** A card's JSON value, from its text or bytes as editors save them. Anything else is taken to be that value. */
export function parseCard(source: unknown, cardUrl?: string): Record<string, unknown> {
  let json = source;
  if (json instanceof Uint8Array) json = new TextDecoder().decode(json);
  if (typeof json === "string") {
    // Trimming also takes off a byte order mark.
    const text = json.trim();
    try {
      json = JSON.parse(text);
    } catch (error) {
      const where = / at position \d+/.exec(String(error))?.[0] ?? "";
      throw refusal(
        text.startsWith("<")
          ? "is an HTML page, not JSON"
          : `is not valid UTF-8 JSON${where}: it begins ${quote(text.slice(0, 12))}`,
        cardUrl,
      );
    }
  }
  if (isObject(json)) return json;
  throw refusal(`must be a JSON object, not ${quote(json)}`, cardUrl);
}
