// What a token says of its bearer, whether it is a JWT or was introspected.

import { type Identity, identityOf, textsOf } from "./identity.ts";
import type { ProviderOptions } from "./provider.ts";
import type { Refusal } from "./scheme.ts";

/** Which tokens count, and how they are read. */
export interface TokenOptions extends ProviderOptions {
  /** What this agent is called in a token's `aud`. Of a list, one is enough. */
  audience: string | readonly string[];
  /** The claim that holds the caller's tenant, or a list of them. The default is `"tenant"`. */
  tenantClaim?: string;
}

/** The provider's clock may be this far ahead, so that a token just issued is not yet valid here. */
const CLOCK_SKEW_MS = 60_000;

/** The refusal of a token that another provider issued. */
export const OTHER_ISSUER: Refusal = { refused: "The token is from another issuer" };

/** When a token expires, in milliseconds. */
export function expiryOf({ exp }: Record<string, unknown>): number {
  return exp === undefined ? Number.POSITIVE_INFINITY : Number(exp) * 1000;
}

/** Who bears a token whose claims are known to be the provider's. */
export function bearerOf(claims: Record<string, unknown>, options: TokenOptions): Identity | Refusal {
  const { issuer, audience, tenantClaim = "tenant" } = options;
  const { iss = issuer, aud, nbf = 0, sub, client_id, scope, scp } = claims;
  if (iss !== issuer) return OTHER_ISSUER;
  if (!textsOf(aud).some((name) => textsOf(audience).includes(name)))
    return { refused: "The token is for another audience" };
  if (!(Date.now() < expiryOf(claims))) return { refused: "The token has expired" };
  if (!(Date.now() + CLOCK_SKEW_MS >= Number(nbf) * 1000)) return { refused: "The token is not valid yet" };
  const verified = {
    id: sub ?? client_id,
    scopes: scope ?? scp,
    tenants: textsOf(claims[tenantClaim]),
    claims,
  };
  return identityOf(verified, issuer) ?? { refused: "The token names no subject" };
}
