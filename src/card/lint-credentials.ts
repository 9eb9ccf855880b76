// Finds credentials that were pasted into a card, which anyone can read (§14.3).

import { isObject } from "../protocol/json.ts";
import { WIRE_LIMITS } from "../protocol/limits.ts";
import { pathOf } from "./read/problems.ts";

const SECRET_NAME =
  "(?:api[ _-]?key|access[_-]?key|private[_-]?key|secret|token|password|passwd|credentials?)";
const NAMES_A_SECRET = new RegExp(`${SECRET_NAME}$`, "i");

/** Formats that are credentials whatever stands around them. */
const FORMATS: readonly [kind: string, pattern: RegExp][] = [
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----/g],
  ["a JSON Web Token", /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}/g],
  ["a password in a URL", /:\/\/[^\s/:@]{0,200}:([^\s/@]{1,200})@/g],
];

/** Places where a credential stands. Prose stands there too, so the value must also look generated. */
const PLACES: readonly [kind: string, pattern: RegExp][] = [
  [
    "an API key",
    /\b((?:[sr]k[-_]|gh[opsu]_|github_pat_|glpat-|xox[abps]-|hf_|AIza|AKIA|ASIA)[\w-]{16,200})/g,
  ],
  ["an Authorization value", /\b(?:Bearer|Basic) ([\w.~+/=-]{16,200})/g],
  ["a secret", new RegExp(`(?:${SECRET_NAME}|[?&](?:key|sig))["']? ?[:=] ?["']?([\\w.~+/%-]{8,200})`, "gi")],
];

const isPlaceholder = (value: string): boolean =>
  /^[<{[$]|your|example|placeholder|redacted|x{4}|\*{3}|\.{3}|^pass(word)?$/i.test(value);

const looksGenerated = (value: string): boolean =>
  /^[\w.~+/%=!@#$^&*-]{8,}$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value) && !isPlaceholder(value);

/** The kind of credential that a text holds, if any. */
export function credentialIn(text: string): string | undefined {
  const values = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, value = ""]) => value);
  const found =
    FORMATS.find(([, pattern]) => values(pattern).some((value) => !isPlaceholder(value))) ??
    PLACES.find(([, pattern]) => values(pattern).some(looksGenerated));
  return found?.[0];
}

/** The path and kind of each credential in a JSON value. No path holds one. */
export function* credentialsIn(
  value: unknown,
  path = "",
  depth = 0,
): Generator<[path: string, kind: string]> {
  if (depth > WIRE_LIMITS.depth) return;
  if (typeof value === "string") {
    const kind = credentialIn(value);
    if (kind) yield [path, kind];
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* credentialsIn(item, `${path}[${index}]`, depth + 1);
  } else if (isObject(value)) {
    if (typeof value.kty === "string" && (value.d ?? value.k)) yield [path, "a private key"];
    for (const [key, item] of Object.entries(value)) {
      const inKey = credentialIn(key);
      if (inKey) yield [path, inKey];
      else if (NAMES_A_SECRET.test(key) && typeof item === "string" && looksGenerated(item))
        yield [pathOf(path, key), "a secret"];
      else yield* credentialsIn(item, pathOf(path, key), depth + 1);
    }
  }
}
