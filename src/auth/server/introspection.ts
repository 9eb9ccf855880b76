// Opaque access tokens, which only their issuer can read (RFC 7662).

import { type Duration, toMilliseconds } from "../../protocol/duration.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";
import { bearerOf, expiryOf, type TokenOptions } from "./claims.ts";
import { ask, ProviderError } from "./provider.ts";
import type { Finding } from "./token-cache.ts";

/** How this server asks the provider about a token. */
export interface IntrospectionOptions {
  clientId: string;
  /** `undefined`, as from an unset variable, fails at start-up. */
  clientSecret: string | undefined;
  /** The default comes from the issuer's metadata. */
  url?: string;
  /** How long an answer is relied on, and so how long a revoked token still works. The default is 30 s. */
  cache?: Duration;
}

const INACTIVE = { refused: "The token is not active" };

/** Examines tokens by asking their issuer. */
export function introspectionExaminer(
  options: TokenOptions,
  introspection: IntrospectionOptions,
  endpoint: () => Promise<string>,
): (token: string) => Promise<Finding> {
  refuseUnknownKeys(introspection, ["clientId", "clientSecret", "url", "cache"], "introspection");
  const { clientId, clientSecret, cache = "30s" } = introspection;
  if (!clientId || !clientSecret)
    throw new TypeError("introspection needs a clientId and a clientSecret. Are their variables set?");
  const cacheMs = toMilliseconds(cache, "introspection.cache");
  const pair = [clientId, clientSecret].map((text) => encodeURIComponent(text.trim())).join(":");
  const headers = { authorization: `Basic ${btoa(pair)}` };

  return async (token) => {
    const url = await endpoint();
    const form = new URLSearchParams({ token, token_type_hint: "access_token" });
    const { status, body } = await ask(url, options, { method: "POST", headers, body: form });
    // This is how some providers say that a JWT is not theirs to introspect.
    const foreign = body.error === "unsupported_token_type";
    if (!foreign && (status !== 200 || typeof body.active !== "boolean")) {
      const advice = status === 401 ? ". Check introspection.clientId and clientSecret" : "";
      throw new ProviderError(`${url} answered ${status}, with no verdict on the token${advice}`);
    }
    const isAccessToken = !/refresh|^id/i.test(String(body.token_use ?? body.token_type));
    const verdict = body.active === true && isAccessToken ? bearerOf(body, options) : INACTIVE;
    const until = Math.min(Date.now() + cacheMs, expiryOf(body));
    return { verdict, stands: () => Date.now() < until };
  };
}
