// What signing and verifying must agree on.

import { base64url } from "jose";
import { canonicalJson } from "./canonical.ts";

/** Where public keys are published, under an agent's URL. */
export const JWKS_PATH = "/.well-known/jwks.json";

/**
 * A protected header that lists digests of the whole card. Other verifiers ignore it. It lets this one refuse
 * changes that a signed form cannot show, such as to a 0.3 field, or the addition of an empty requirement.
 */
export const DIGESTS_HEADER = "card#S256";

/** The SHA-256 of a value's canonical JSON. */
export async function digestOf(value: unknown): Promise<string> {
  const bytes = new TextEncoder().encode(canonicalJson(value));
  return base64url.encode(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}
