// Gets the document at one address: through redirects, a challenge, retries and the cache.

import type { Authorizer } from "../../auth/client/authorizer.ts";
import { httpFor } from "../../bindings/http/client-fetch.ts";
import { ON_NODE } from "../../bindings/http/client-runtime.ts";
import { PROTOCOL_VERSION, VERSION_HEADER } from "../../protocol/names.ts";
import { withoutQuery } from "../../protocol/origins.ts";
import { Attempt } from "../attempt.ts";
import { ANONYMOUS } from "../authorize.ts";
import { loadOnlookers } from "../onlookers.ts";
import type { ConnectOptions } from "../options.ts";
import { beforeRetry, timeoutOr } from "../waits.ts";
import { conditionsOf, type KeptCard, keepCard, keptCards } from "./cache.ts";

/** How long an agent may take over a request that starts no work. */
export const REQUEST_TIMEOUT_MS = 30_000;

const MAX_CARD_BYTES = 4 * 1024 * 1024;

async function exchange(
  address: URL,
  options: ConnectOptions,
  authorizer: Authorizer | undefined,
  kept: KeptCard | undefined,
) {
  const { signal, tls } = options;
  const url = withoutQuery(address.href);
  await loadOnlookers(options);
  const authorization = (await authorizer?.authorize({ url }, signal)) ?? ANONYMOUS;
  const { certificate } = authorization;
  const http = await httpFor(options.fetch, certificate ? { ...tls, ...certificate } : tls);
  const headers = {
    accept: "application/json",
    [VERSION_HEADER]: options.version ?? PROTOCOL_VERSION,
    ...(ON_NODE && kept && conditionsOf(kept)),
  };
  const timeoutMs = timeoutOr(REQUEST_TIMEOUT_MS, options.timeout);
  const attempt = new Attempt(
    { operation: "GetAgentCard", url, headers, authorization, timeoutMs, signal },
    options,
  );
  try {
    attempt.report?.({ type: "request", method: "GET", url, headers });
    // A browser shows a script no redirect, so it must follow them itself.
    const follow = !ON_NODE && !attempt.confidential;
    const response = await attempt.wait(
      http({ method: "GET", url, search: address.search, query: attempt.query, headers, follow }, attempt),
    );
    const { status } = response;
    const text = await attempt.wait(response.text(options.limits?.bytes ?? MAX_CARD_BYTES));
    attempt.report?.({ type: "response", status, headers: response.headers, body: text });
    return { response, text, authorization, confidential: attempt.confidential };
  } catch (error) {
    attempt.failed(error);
    throw error;
  } finally {
    attempt.end();
  }
}

/** The text at `start`, and where redirects led. Throws `INVALID_CARD` when there is none. */
export async function requestCard(
  start: URL,
  options: ConnectOptions,
  authorizer: Authorizer | undefined,
): Promise<{ text: string; url: string }> {
  const { version, headers, tls, credentials, retries, signal } = options;
  // A browser has a cache of its own. What depends on who asks, or how, is no one else's to reuse.
  const shared =
    ON_NODE && options.cache !== false && !(options.fetch || headers || tls || credentials?.certificate);
  const key = `${version} ${start}`;
  const kept = shared ? keptCards.get(key) : undefined;
  if (kept && kept.freshUntil > Date.now()) return kept;
  let address = start;
  let challenges = 0;
  for (let redirects = 0, failures = 0; ; ) {
    const url = withoutQuery(address.href);
    try {
      const sent = address.origin === start.origin ? options : { ...options, headers: undefined };
      const held = kept?.url === url ? kept : undefined;
      const { response, text, authorization, confidential } = await exchange(address, sent, authorizer, held);
      const { status } = response;
      if ((status >= 200 && status < 300) || (status === 304 && held)) {
        const found = status === 304 && held ? held : { text, url: response.url ?? url, headers: {} };
        if (shared && !confidential)
          keepCard(key, found.text, found.url, { ...found.headers, age: 0, ...response.headers });
        return found;
      }
      if (status === 401 && challenges++ < 2 && authorization.refused()) continue;
      address = (await import("./search.ts")).nextAddress(response, address, start, redirects++);
    } catch (error) {
      await beforeRetry(error, true, failures++, retries, signal);
    }
  }
}
