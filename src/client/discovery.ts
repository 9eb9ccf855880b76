// Finds an agent's card (§8.2), and decides whether to believe it.

import { createAuthorizer } from "../auth/client/authorizer.ts";
import { type CardReading, parseCard, readCard } from "../card/read.ts";
import { acceptCard, type Verification } from "../card/verify.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import { CARD_PATH, OLD_CARD_PATH } from "../protocol/names.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { isLoopback, parseHttpUrl } from "../protocol/origins.ts";
import { isCardMissing, noCard, requestCard } from "./card-request.ts";
import { CONNECT_OPTIONS, type ConnectOptions } from "./options.ts";

/** An agent's URL, the URL of its card, or the card itself in any version. */
export type AgentSource = string | URL | object;

/** A card as it was found. */
export interface Discovery extends CardReading {
  /** The card as published. */
  json: Record<string, unknown>;
  /** Where it was found, unless the caller gave it. */
  cardUrl: string | undefined;
  verification: Verification;
}

/** The URL that a source names, if it is no card. One without a scheme is HTTPS, or HTTP on loopback. */
export function urlOfSource(source: AgentSource): URL | undefined {
  if (typeof source === "object" && source !== null && !(source instanceof URL)) return undefined;
  const text = String(source ?? "").trim();
  const bare = /^[\w[][\w.:[\]-]*(\/(?!\/)|$)/.test(text) ? parseHttpUrl(`http://${text}`) : undefined;
  const relative = text.startsWith("/") && typeof location === "object";
  const url = bare
    ? isLoopback(bare.hostname)
      ? bare
      : parseHttpUrl(`https://${text}`)
    : parseHttpUrl(relative ? new URL(text, location.href).href : text);
  if (!url) throw new TypeError(`An agent is an http or https URL, or a card, not ${quote(source)}`);
  if (url.username || url.password)
    throw new TypeError(
      "An agent's URL cannot hold a user name or a password. Give them as credentials.basic",
    );
  return url;
}

/** Reads a card's JSON, once the caller's trust has accepted it. */
export async function admit(
  source: unknown,
  cardUrl: string | undefined,
  { trust, fetch, signal }: ConnectOptions,
): Promise<Discovery> {
  const json = parseCard(source, cardUrl);
  const accepted = await acceptCard(json, trust, { url: cardUrl, fetch, signal });
  return { ...readCard(accepted.json, cardUrl), json, cardUrl, verification: accepted.verification };
}

/** Gets and reads an agent's card as `connect` does, even when none of its interfaces can be called. */
export async function discover(source: AgentSource, options: ConnectOptions = {}): Promise<Discovery> {
  refuseUnknownKeys(options, CONNECT_OPTIONS, "connect");
  const url = urlOfSource(source);
  if (!url) return admit(source, undefined, options);
  const authorizer = createAuthorizer({
    credentials: options.credentials,
    url: url.href,
    fetch: options.fetch,
  });
  const path = url.pathname.replace(/\/+$/, "");
  const under = (base: string): string[] => [base + CARD_PATH, base + OLD_CARD_PATH];
  const own = /\.json$/i.test(path) ? [url.pathname] : [...under(path), ...(path ? [url.pathname] : [])];
  const places = path && own.length > 1 ? [...own, ...under("")] : own;
  let failure: unknown;
  for (const place of places) {
    let found: { text: string; url: string };
    try {
      found = await requestCard(new URL(url.origin + place + url.search), options, authorizer);
      // A site that answers every path with its home page, or with an error in JSON, has no card here.
      readCard(found.text, found.url);
    } catch (error) {
      if (
        !(error instanceof A2AError && /^(INVALID_CARD|UNAUTHENTICATED|PERMISSION_DENIED)$/.test(error.code))
      )
        throw error;
      // A document that is there and faulty says more than a place that is empty.
      const isWellKnown = under(path).includes(place);
      if (
        !failure ||
        (isWellKnown && isCardMissing(failure) && error.code === "INVALID_CARD" && !isCardMissing(error))
      )
        failure = error;
      continue;
    }
    const discovery = await admit(found.text, found.url, options);
    if (own.includes(place)) return discovery;
    // A typo in the path must not reach another agent.
    const { card } = discovery;
    if (
      card.supportedInterfaces.some((entry) => `${parseHttpUrl(entry.url)?.pathname}/`.startsWith(`${path}/`))
    )
      return discovery;
    throw noCard(
      url.href,
      `the card at ${found.url} is for ${quote(card.name)}, which has no interface under ${path}`,
    );
  }
  throw failure;
}
