// JWT access tokens, checked against the keys that their issuer publishes.

import type { CompactVerifyGetKey } from "jose";
import { isObject } from "../../protocol/json.ts";
import { bearerOf, expiryOf, OTHER_ISSUER, type TokenOptions } from "./claims.ts";
import { ask, ProviderError, Published } from "./provider.ts";
import type { Finding } from "./token-cache.ts";

interface KeySet {
  readonly json: string;
  readonly find: CompactVerifyGetKey;
}

const always = (): boolean => true;

async function fetchKeys(url: string, options: TokenOptions, previous: KeySet | undefined): Promise<KeySet> {
  const { createLocalJWKSet } = await import("jose");
  const { status, body } = await ask(url, options);
  const { keys } = body;
  if (status !== 200 || !Array.isArray(keys))
    throw new ProviderError(`${url} answered ${status}, with no keys`);
  const json = JSON.stringify(keys);
  // Verdicts stand as long as the set is the same object, so an unchanged set must stay it.
  return json === previous?.json
    ? previous
    : { json, find: createLocalJWKSet({ keys: keys.filter(isObject) }) };
}

/** A key set offers public keys only, so `none` and the HMAC algorithms never verify. */
async function signature(token: string, key: CompactVerifyGetKey): Promise<"good" | "bad" | "unknown key"> {
  const { compactVerify, decodeProtectedHeader, errors } = await import("jose");
  try {
    await compactVerify(token, key);
    return "good";
  } catch (error) {
    if (error instanceof errors.JWKSNoMatchingKey) return "unknown key";
    // A token without a `kid` could be from any key of its type.
    if (error instanceof errors.JWKSMultipleMatchingKeys) {
      for await (const candidate of error)
        if ((await signature(token, () => candidate)) === "good") return "good";
    }
    // Without a `kid`, a token from a new key looks just like a forged one.
    const tried =
      error instanceof errors.JWKSMultipleMatchingKeys ||
      error instanceof errors.JWSSignatureVerificationFailed;
    return tried && decodeProtectedHeader(token).kid === undefined ? "unknown key" : "bad";
  }
}

async function unverifiedClaims(token: string): Promise<Record<string, unknown> | undefined> {
  const { decodeJwt } = await import("jose");
  try {
    return decodeJwt(token);
  } catch {
    return undefined;
  }
}

/** Examines JWTs. A good verdict stands until the token expires, or the issuer's keys change or grow old. */
export function jwtExaminer(
  options: TokenOptions,
  jwksUrl: () => Promise<string>,
): (token: string) => Promise<Finding> {
  const published = new Published<KeySet>(async (previous) => fetchKeys(await jwksUrl(), options, previous));

  return async (token) => {
    // Claims can refuse a token before its signature is checked. Another provider's token then costs this one
    // no request, and does not depend on its being up.
    const claims = await unverifiedClaims(token);
    if (!claims) return { verdict: { refused: "The token is not a JWT" }, stands: always };
    if (claims.iss !== options.issuer) return { verdict: OTHER_ISSUER, stands: always };
    if (claims.exp === undefined) return { verdict: { refused: "The token has no expiry" } };
    const verdict = bearerOf(claims, options);
    if ("refused" in verdict) return { verdict };

    const known = published.current;
    let keys = known ?? (await published.refresh());
    let result = await signature(token, keys.find);
    if (result === "unknown key" && known) {
      keys = await published.refresh();
      result = await signature(token, keys.find);
    }
    if (result !== "good") return { verdict: { refused: "The token's signature is not its issuer's" } };
    const expiry = expiryOf(claims);
    return { verdict, stands: () => Date.now() < expiry && published.current === keys };
  };
}
