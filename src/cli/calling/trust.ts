// Whose signatures `--trust` accepts.

import type { PublicKey, Trust } from "../../card/verify/types.ts";
import { isObject } from "../../protocol/json.ts";
import { usageError } from "../failure.ts";
import { parseJson, readText } from "../files.ts";
import type { Flags } from "../flags.ts";

function keysIn(path: string): PublicKey[] {
  const json = parseJson(readText(path, "the public keys"), path);
  const keys = [isObject(json) && Array.isArray(json.keys) ? json.keys : json].flat().filter(isObject);
  if (keys.length === 0 || keys.some(({ kty }) => typeof kty !== "string"))
    throw usageError(
      `${path} holds no JWK`,
      "Give --trust the public keys that `parley keys generate` wrote",
    );
  if (keys.some((key) => "d" in key))
    throw usageError(`${path} is a private key`, "Give --trust the public key, and keep this one secret");
  return keys;
}

/** The keys and origins that `--trust` names, or `undefined` without it. */
export function trustOf(flags: Flags): Trust | undefined {
  const entries = flags.list("trust");
  const origins = entries.filter((entry) => /^https?:\/\//i.test(entry));
  const keys = entries.filter((entry) => !origins.includes(entry)).flatMap(keysIn);
  return entries.length === 0 ? undefined : { keys, origins };
}
