// Where the value of a credential comes from. No error here shows a secret.

import { encodeBase64 } from "../../protocol/base64.ts";
import type { SchemeCredentials, Secret } from "./credentials.ts";

/** Gives one credential's current value. */
export interface SecretSource {
  get(signal?: AbortSignal): string | Promise<string>;
  /** The agent answered 401 to `value`. Says whether the next `get` may give another. */
  refused(value: string): boolean;
}

/** A secret without the line end or byte order mark of the file that it was read from. */
export function cleanSecret(value: unknown, name: string): string {
  const secret = typeof value === "string" ? value.trim() : "";
  if (secret === "") throw new TypeError(`${name} must be a string that is not empty`);
  if (/[^ -~]/.test(secret)) throw new TypeError(`${name} must be one line of printable ASCII`);
  return secret;
}

const fixed = (value: string): SecretSource => ({ get: () => value, refused: () => false });

/** The source of a secret that the caller gave. */
export function secretSource(secret: Secret, name: string): SecretSource {
  if (typeof secret !== "function") return fixed(cleanSecret(secret, name));
  let refused: string | undefined;
  return {
    get(signal) {
      const value = secret({ refused, signal });
      refused = undefined;
      return typeof value === "object"
        ? Promise.resolve(value).then((given) => cleanSecret(given, name))
        : cleanSecret(value, name);
    },
    refused(value) {
      refused = value;
      return true;
    },
  };
}

/** The source of a user name and password, encoded by RFC 7617. */
export function basicSource(basic: NonNullable<SchemeCredentials["basic"]>, name: string): SecretSource {
  const { username, password } = basic;
  if (typeof username !== "string" || typeof password !== "string" || username.includes(":"))
    throw new TypeError(`${name} needs a username without ":", and a password`);
  // Spaces can belong to a password. A file's line end and byte order mark cannot.
  const pair = [username, password].map((text) => text.replace(/^\uFEFF|[\r\n]+$/g, "")).join(":");
  return fixed(encodeBase64(new TextEncoder().encode(pair)));
}
