// Checks a card's signatures against the caller's trust. It is loaded on first use, with jose.

import { base64url, decodeProtectedHeader, flattenedVerify, type ProtectedHeaderParameters } from "jose";
import type { AgentCardSignature } from "../../protocol/card-types.ts";
import { quote } from "../../protocol/errors.ts";
import { failureOf, fetchBounded } from "../../protocol/fetch-bounded.ts";
import { isObject } from "../../protocol/json.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { isCleartext, readOrigins } from "../../protocol/trusted-origins.ts";
import { type CardJson, canonicalJson, pythonJson, type SignedForms, signedForms } from "../canonical.ts";
import { DIGESTS_HEADER, digestOf, JWKS_PATH } from "../signature.ts";
import type { PublicKey, Trust, Verification, VerifyOptions } from "./types.ts";

const MAX_SIGNATURES = 16;
const MAX_KEY_SETS = 4;
const MAX_KEYS_TRIED = 8;

const isPublicKey = (key: unknown): key is PublicKey =>
  isObject(key) && typeof key.kty === "string" && key.kty !== "oct" && !("d" in key);

const isSignature = (value: unknown): value is AgentCardSignature =>
  isObject(value) && typeof value.protected === "string" && typeof value.signature === "string";

function readTrust(trust: Trust): Required<Trust> {
  if (!isObject(trust)) throw new TypeError("trust must be an object, such as { keys } or { origins }");
  refuseUnknownKeys(trust, ["keys", "origins"], "trust");
  const { keys = [], origins: listed = [] }: Trust = trust;
  const origins = readOrigins(listed, "trust.origins");
  if (!Array.isArray(keys) || !keys.every(isPublicKey))
    throw new TypeError("trust.keys must be a list of public keys as JWKs, with no private or shared key");
  const exposed = origins.find((origin) => isCleartext(new URL(origin)));
  if (exposed)
    throw new TypeError(`trust.origins needs HTTPS: keys from ${exposed} could be swapped on the way`);
  if (keys.length + origins.length === 0) throw new TypeError("trust needs at least one key or origin");
  return { keys, origins };
}

async function fetchKeys(url: string, { fetch, signal }: VerifyOptions): Promise<PublicKey[]> {
  try {
    const response = await fetchBounded(url, { signal }, fetch);
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    const set: unknown = await response.json().catch(() => undefined);
    if (!isObject(set) || !Array.isArray(set.keys)) throw new Error("it is not a JWKS");
    return set.keys.filter(isPublicKey);
  } catch (error) {
    throw new Error(`the keys at ${quote(url)} could not be read: ${failureOf(error)}`);
  }
}

/**
 * The SDKs' form leaves out a requirement without scopes, which a client still needs in order to combine
 * credentials. It is put back as far as it names signed schemes, so it can only choose among those.
 */
function withRequirements({ pruned, specified }: SignedForms): CardJson {
  const { securitySchemes: signed } = pruned;
  if (!isObject(signed) || !Array.isArray(specified.securityRequirements)) return pruned;
  const securityRequirements = specified.securityRequirements.flatMap((requirement: unknown) => {
    const named = isObject(requirement) && isObject(requirement.schemes) ? requirement.schemes : {};
    const schemes = Object.entries(named).filter(([name]) => Object.hasOwn(signed, name));
    return schemes.length > 0 ? [{ schemes: Object.fromEntries(schemes) }] : [];
  });
  return securityRequirements.length > 0 ? { ...pruned, securityRequirements } : pruned;
}

/** One card's verification, which fetches each key set once. */
class Check {
  readonly #forms: SignedForms;
  /** What each payload covers, fullest first. */
  readonly #payloads = new Map<string, CardJson>();
  readonly #keySets = new Map<string, Promise<PublicKey[]>>();
  readonly #trust: Required<Trust>;
  readonly #options: VerifyOptions;

  constructor(card: CardJson, trust: Required<Trust>, options: VerifyOptions) {
    this.#forms = signedForms(card);
    this.#trust = trust;
    this.#options = options;
    const { served, whole, specified, pruned } = this.#forms;
    const add = (text: string, covered: CardJson): void => {
      const payload = base64url.encode(text);
      if (!this.#payloads.has(payload)) this.#payloads.set(payload, covered);
    };
    for (const form of [served, whole, specified]) add(canonicalJson(form), form);
    const ofSdks = canonicalJson(pruned);
    for (const text of [ofSdks, pythonJson(ofSdks)]) add(text, withRequirements(this.#forms));
  }

  /** Throws the reason, unless the signature holds. */
  async verify(signature: unknown): Promise<{ keyId?: string; covered: CardJson }> {
    const header = isSignature(signature) ? readHeader(signature) : undefined;
    if (!isSignature(signature) || !header) throw new Error("a signature is malformed");
    const name = header.kid === undefined ? "without a kid" : quote(header.kid);
    let reason = `the key ${name} is not trusted`;
    for (const url of [undefined, ...this.#keySetUrls(header)]) {
      const keys = await (url === undefined
        ? this.#trust.keys
        : this.#keySet(url).catch((error: Error) => {
            reason = error.message;
            return [];
          }));
      const named = keys.filter(
        ({ kid }) => kid === undefined || header.kid === undefined || kid === header.kid,
      );
      for (const key of named.slice(0, MAX_KEYS_TRIED)) {
        const expired = key.exp !== undefined && !(key.exp * 1000 > Date.now());
        const covered = expired ? undefined : await this.#coveredBy(signature, header, key);
        if (covered) return { keyId: header.kid, covered };
        reason = expired
          ? `the key ${name} has expired`
          : `the signature does not match the key ${name}: the card was changed, or another key signed it`;
      }
    }
    throw new Error(reason);
  }

  #keySetUrls({ jku }: ProtectedHeaderParameters): string[] {
    const { origins } = this.#trust;
    const url = parseHttpUrl(jku);
    return url && origins.includes(url.origin) ? [url.href] : origins.map((origin) => origin + JWKS_PATH);
  }

  async #keySet(url: string): Promise<PublicKey[]> {
    const limit = MAX_KEY_SETS + this.#trust.origins.length;
    if (!this.#keySets.has(url) && this.#keySets.size >= limit)
      throw new Error(`its signatures name more than ${limit} key sets`);
    const keys = this.#keySets.get(url) ?? fetchKeys(url, this.#options);
    this.#keySets.set(url, keys);
    return keys;
  }

  async #coveredBy(
    { protected: protectedHeader, signature }: AgentCardSignature,
    header: ProtectedHeaderParameters,
    key: PublicKey,
  ): Promise<CardJson | undefined> {
    // jose freezes a JWK that it is given.
    const jwk = structuredClone(key);
    for (const [payload, covered] of this.#payloads) {
      const jws = { protected: protectedHeader, signature, payload };
      if (!(await flattenedVerify(jws, jwk).catch(() => false))) continue;
      const digests = header[DIGESTS_HEADER];
      if (!Array.isArray(digests)) return covered;
      const { whole } = this.#forms;
      return digests.includes(await digestOf(whole)) ? whole : undefined;
    }
    return undefined;
  }
}

function readHeader(signature: AgentCardSignature): ProtectedHeaderParameters | undefined {
  try {
    return decodeProtectedHeader(signature);
  } catch {
    return undefined;
  }
}

/** Verifies a card by the first signature that holds. Throws only for a malformed `trust`, or an abort. */
export async function verifySignatures(
  card: unknown,
  given: Trust,
  options: VerifyOptions,
): Promise<Verification> {
  const trust = readTrust(given);
  if (!isObject(card) || !Array.isArray(card.signatures) || card.signatures.length === 0)
    return { status: "unsigned" };
  const { signatures } = card;
  const unverified = (reason: string): Verification => ({ status: "unverified", reason });
  if (signatures.length > MAX_SIGNATURES)
    return unverified(`it has ${signatures.length} signatures, and the limit is ${MAX_SIGNATURES}`);
  let check: Check;
  try {
    check = new Check(card, trust, options);
  } catch (error) {
    return unverified(`it has no canonical form: ${failureOf(error)}`);
  }
  const reasons = new Set<string>();
  for (const signature of signatures) {
    try {
      const { keyId, covered } = await check.verify(signature);
      return { status: "verified", keyId, covered: { ...covered, signatures } };
    } catch (error) {
      options.signal?.throwIfAborted();
      reasons.add(failureOf(error));
    }
  }
  return unverified([...reasons].join("; "));
}
