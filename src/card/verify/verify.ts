// Whether a card comes from someone whom the caller trusts (§8.4.3).

import { A2AError } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import type { Trust, Verification, VerifyOptions } from "./types.ts";

export type { PublicKey, Trust, Verification, VerifyOptions } from "./types.ts";

/**
 * Checks the signatures of a card, as it was received and before `readCard`. Without `trust` a signed card is
 * unverified, and nothing is fetched or loaded.
 */
export async function verifyCard(
  json: unknown,
  trust?: Trust,
  options: VerifyOptions = {},
): Promise<Verification> {
  if (trust !== undefined) return (await import("./signatures.ts")).verifySignatures(json, trust, options);
  return isObject(json) && Array.isArray(json.signatures) && json.signatures.length > 0
    ? { status: "unverified", reason: "no keys or origins are trusted" }
    : { status: "unsigned" };
}

/**
 * The JSON to read a card from, which of a verified card is only what its signature covers. With `trust`, throws
 * `INVALID_CARD` for any card that is not verified.
 */
export async function acceptCard(
  json: unknown,
  trust?: Trust,
  options: VerifyOptions = {},
): Promise<{ json: unknown; verification: Verification }> {
  const verification = await verifyCard(json, trust, options);
  if (verification.status === "verified") return { json: verification.covered, verification };
  if (trust === undefined) return { json, verification };
  const reason = verification.status === "unsigned" ? "it is not signed" : verification.reason;
  throw new A2AError("INVALID_CARD", `The card is not trusted: ${reason}`, { url: options.url });
}
