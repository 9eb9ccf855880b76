// Gets the document at one address: through redirects, a challenge, retries and the cache.

import type { Authorizer } from "../auth/client/authorizer.ts";
import { errorOfBody } from "../bindings/client-errors.ts";
import { httpFor, ON_NODE } from "../bindings/http/client-fetch.ts";
import { A2AError } from "../protocol/errors.ts";
import { PROTOCOL_VERSION, VERSION_HEADER } from "../protocol/names.ts";
import { parseHttpUrl } from "../protocol/origins.ts";
import { Attempt } from "./attempt.ts";
import { ANONYMOUS } from "./authorize.ts";
import { conditionsOf, type KeptCard, keepCard, keptCards } from "./card-cache.ts";
import { loadOnlookers } from "./onlookers.ts";
import type { ConnectOptions } from "./options.ts";
import { beforeRetry, timeoutOr } from "./waits.ts";

/** How long an agent may take over a request that starts no work. */
export const REQUEST_TIMEOUT_MS = 30_000;

const MAX_CARD_BYTES = 4 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const MISSING = "urn:parley:no-card";

/** A URL as errors and observers show it. A query may hold a key. */
const withoutQuery = (url: string): string => url.replace(/[?#].*/, "");

/** The error for an address that gives no card. */
export function noCard(address: string, reason: string): A2AError {
  const url = withoutQuery(address);
  return new A2AError("INVALID_CARD", `No agent card at ${url}: ${reason}`, {
    url,
    details: [{ "@type": MISSING }],
  });
}

/** Whether an error says that no card was found, where another `INVALID_CARD` says that one is faulty. */
export function isCardMissing(error: unknown): boolean {
  return error instanceof A2AError && error.details[0]?.["@type"] === MISSING;
}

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
    ...(kept && conditionsOf(kept)),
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
      if (status >= 400) {
        const error = errorOfBody("", url, status, response.headers["retry-after"]);
        const absent = /^(METHOD_NOT_FOUND|INVALID_|INTERNAL|UNSUPPORTED)/.test(error.code);
        throw absent ? noCard(url, `HTTP ${status}`) : error;
      }
      const location = String(response.headers.location ?? "");
      const next =
        location && URL.canParse(location, url) ? parseHttpUrl(new URL(location, url).href) : undefined;
      if (!next || next.username || next.password)
        throw noCard(url, "it redirects, and the redirect cannot be followed");
      if (address.protocol === "https:" && next.protocol !== "https:")
        throw noCard(url, "it redirects from HTTPS to plain HTTP");
      if (redirects++ === MAX_REDIRECTS)
        throw noCard(start.href, `it redirects in a loop, or over ${MAX_REDIRECTS} times`);
      address = next;
    } catch (error) {
      await beforeRetry(error, true, failures++, retries, signal);
    }
  }
}
