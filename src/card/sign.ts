// Signing keys, and signatures over cards (§8.4.2).

import { calculateJwkThumbprint, exportJWK, FlattenedSign, flattenedVerify, generateKeyPair } from "jose";
import type { AgentCardSignature } from "../protocol/card-types.ts";
import { quote } from "../protocol/errors.ts";
import { failureOf } from "../protocol/fetch-bounded.ts";
import { isObject } from "../protocol/json.ts";
import { type CardJson, canonicalJson, pythonJson, type SignedForms, signedForms } from "./canonical.ts";
import { DIGESTS_HEADER, digestOf } from "./signature.ts";
import type { PublicKey } from "./verify/types.ts";

/** A private key as a JWK. */
export interface SigningKey extends PublicKey {
  d?: string;
}

/** One key, several while they are rotated, or a JWKS of them. */
export type SigningKeys = SigningKey | readonly SigningKey[] | { keys: readonly SigningKey[] };

/** A key that has been checked, with its `kid` and `alg` filled in. */
export type CheckedKey = SigningKey & { kid: string; alg: string };

/** The algorithms for which a key can be made. */
export const SIGNING_ALGORITHMS = ["ES256", "ES384", "ES512", "EdDSA", "RS256", "PS256"] as const;

/** With up to four forms for each, this stays within the 16 signatures that a verifier reads. */
const MAX_KEYS = 4;
const BY_CURVE = new Map([
  ["P-256", "ES256"],
  ["P-384", "ES384"],
  ["P-521", "ES512"],
  ["Ed25519", "EdDSA"],
]);

/** Makes a key. Its `kid` is its RFC 7638 thumbprint. */
export async function generateSigningKey(
  alg: (typeof SIGNING_ALGORITHMS)[number] = "ES256",
): Promise<CheckedKey> {
  if (!SIGNING_ALGORITHMS.includes(alg))
    throw new TypeError(`A signing key is one of ${SIGNING_ALGORITHMS.join(", ")}, not ${quote(alg)}`);
  const jwk = await exportJWK((await generateKeyPair(alg, { extractable: true })).privateKey);
  return { ...jwk, kid: await calculateJwkThumbprint(jwk), alg, use: "sig" };
}

/** The key to publish. Members are picked by name, so that no private one can slip through. */
export function publicHalf({ kty, crv, x, y, n, e, kid, alg, exp }: SigningKey): PublicKey {
  const members = Object.entries({ kty, crv, x, y, n, e, kid, alg, exp, use: "sig" });
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}

async function checkKey(given: unknown): Promise<CheckedKey> {
  if (!isObject(given) || typeof given.kty !== "string")
    throw new TypeError(
      "A signing key must be a private JWK. Make one with `parley keys` or generateSigningKey()",
    );
  const { key_ops: _, ...jwk }: SigningKey = given;
  if (jwk.kty === "oct")
    throw new TypeError("A shared secret cannot sign a card: every verifier could forge it");
  if (!jwk.d) throw new TypeError("The signing key is a public key. Give the private one, which has a `d`");
  if (jwk.exp !== undefined && !(jwk.exp * 1000 > Date.now()))
    throw new TypeError(`The signing key ${quote(jwk.kid ?? "")} has expired. Make a new one`);
  try {
    const alg = jwk.alg ?? BY_CURVE.get(jwk.crv ?? "") ?? "RS256";
    const key = { ...jwk, alg, kid: jwk.kid ?? (await calculateJwkThumbprint(jwk)) };
    const trial = await new FlattenedSign(new Uint8Array(1)).setProtectedHeader({ alg }).sign(key);
    await flattenedVerify(trial, publicHalf(key));
    return key;
  } catch (error) {
    throw new TypeError(`The signing key cannot sign: ${failureOf(error)}`);
  }
}

function parseKeys(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    // The parser's own message would quote the key.
    const found = text.includes("-----BEGIN") ? "PEM" : "not JSON";
    throw new TypeError(`A signing key must be a private JWK, and this is ${found}`);
  }
}

/** Checks keys, given as they are or as the text of a key file. Throws a `TypeError` that shows no key. */
export async function readSigningKeys(given: SigningKeys | string): Promise<CheckedKey[]> {
  const value = typeof given === "string" ? parseKeys(given) : given;
  const list: unknown[] = [isObject(value) && Array.isArray(value.keys) ? value.keys : value].flat();
  if (list.length === 0 || list.length > MAX_KEYS)
    throw new TypeError(`A card is signed by 1 to ${MAX_KEYS} keys, not ${list.length}`);
  const keys = await Promise.all(list.map(checkKey));
  const twin = keys.find(({ kid }, index) => keys.findIndex((key) => key.kid === kid) < index);
  if (twin) throw new TypeError(`Two signing keys have the kid ${quote(twin.kid)}. Give each its own`);
  return keys;
}

/** The JWKS to publish for signing keys. */
export async function publicKeys(keys: SigningKeys | string): Promise<{ keys: PublicKey[] }> {
  return { keys: (await readSigningKeys(keys)).map(publicHalf) };
}

/** The names of a card's schemes, and of those in each requirement. */
function securityOutline({ securitySchemes, securityRequirements, skills }: CardJson): string {
  const names = (value: unknown): string[] => (isObject(value) ? Object.keys(value) : []);
  const items = (value: unknown): CardJson[] => (Array.isArray(value) ? value.filter(isObject) : []);
  const required = (value: unknown): string[][] => items(value).map(({ schemes }) => names(schemes));
  const ofSkills = items(skills).map((skill) => required(skill.securityRequirements));
  return JSON.stringify([names(securitySchemes), required(securityRequirements), ofSkills]);
}

/** The SDKs' form is left out where it loses a scheme or a requirement, which anyone could then remove. */
function safePayloads({ specified, pruned, served }: SignedForms): string[] {
  const ofSdks = securityOutline(pruned) === securityOutline(specified) ? [canonicalJson(pruned)] : [];
  return [canonicalJson(specified), ...ofSdks, canonicalJson(served), ...ofSdks.map(pythonJson)];
}

/** How a card is signed. */
export interface SignOptions {
  /** Where the public keys are published. It becomes each signature's `jku`. */
  jwksUrl?: string;
}

/** Signs a card with keys that have been checked. */
export async function signaturesFor(
  card: object,
  keys: readonly CheckedKey[],
  { jwksUrl }: SignOptions,
): Promise<AgentCardSignature[]> {
  const forms = signedForms({ ...card });
  const payloads = [...new Set(safePayloads(forms))];
  // A 1.0 reader drops the fields that it does not know, and what is left is still the signer's card.
  const digests = [...new Set(await Promise.all([forms.whole, forms.specified].map(digestOf)))];
  const sign = async (key: CheckedKey, payload: string): Promise<AgentCardSignature> => {
    const header = { alg: key.alg, typ: "JOSE", kid: key.kid, jku: jwksUrl, [DIGESTS_HEADER]: digests };
    const jws = await new FlattenedSign(new TextEncoder().encode(payload))
      .setProtectedHeader(header)
      .sign(key);
    return { protected: jws.protected ?? "", signature: jws.signature };
  };
  return Promise.all(keys.flatMap((key) => payloads.map((payload) => sign(key, payload))));
}

/** A card with its signatures replaced: for each key, one for each form that verifiers compute and that is safe. */
export async function signCard<Card extends object>(
  card: Card,
  keys: SigningKeys | string,
  options: SignOptions = {},
): Promise<Card & { signatures: AgentCardSignature[] }> {
  if (!isObject(card)) throw new TypeError(`A card must be an object, not ${quote(card)}`);
  return { ...card, signatures: await signaturesFor(card, await readSigningKeys(keys), options) };
}
