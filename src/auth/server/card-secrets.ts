// A card is public, and an example or a URL in it is an easy place to paste a key.

import { isObject } from "../../protocol/json.ts";

/** Under this length a secret could be part of any text by chance. */
const DISTINCT_LENGTH = 8;

function holds(text: string, secret: string): boolean {
  if (secret.length >= DISTINCT_LENGTH)
    return text.includes(secret) || text.includes(encodeURIComponent(secret));
  const isNoWord = /\d/.test(secret) && /[a-z]/i.test(secret);
  return isNoWord && text.split(/[^\w-]+/).includes(secret);
}

function* textsIn(value: unknown, field: string): Generator<[field: string, text: string]> {
  if (typeof value === "string") yield [field, value];
  else if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* textsIn(item, `${field}[${index}]`);
  else if (isObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      yield [field, key];
      yield* textsIn(item, `${field}.${key}`);
    }
  }
}

/** Throws a `TypeError` that names the field, and never the secret, if the card holds one of `secrets`. */
export function refuseSecretsIn(card: object, secrets: readonly string[]): void {
  for (const [field, text] of textsIn(card, "card")) {
    if (secrets.some((secret) => holds(text, secret.trim()))) {
      throw new TypeError(
        `${field} holds one of this server's own secrets, and would publish it. Take it out, or change the secret`,
      );
    }
  }
}
