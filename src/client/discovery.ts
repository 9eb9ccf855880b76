// Finds an agent's card (§8.2), and decides whether to believe it.

import { type CardReading, parseCard, readCard } from "../card/read.ts";
import { acceptCard, type Verification } from "../card/verify.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import { CARD_PATH, OLD_CARD_PATH } from "../protocol/names.ts";
import { isLoopback, parseHttpUrl } from "../protocol/origins.ts";
import { authorizerFor } from "./authorize.ts";
import { isCardMissing, noCard, requestCard } from "./card-request.ts";
import { type ConnectOptions, checkConnectOptions } from "./options.ts";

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

const wellKnown = (path: string): string[] => [path + CARD_PATH, path + OLD_CARD_PATH];

/** Gets and reads an agent's card as `connect` does, even when none of its interfaces can be called. */
export async function discover(source: AgentSource, options: ConnectOptions = {}): Promise<Discovery> {
  checkConnectOptions(options);
  const url = urlOfSource(source);
  if (!url) return admit(source, undefined, options);
  const authorizer = await authorizerFor({
    credentials: options.credentials,
    url: url.href,
    fetch: options.fetch,
  });
  const path = url.pathname.replace(/\/+$/, "");
  const own = /\.json$/i.test(path) ? [url.pathname] : wellKnown(path);
  const inherited = path && own.length > 1 ? wellKnown("") : [];
  // Last, the URL may be that of a card with an unusual name.
  const places = inherited.length > 0 ? [...own, ...inherited, url.pathname] : own;
  // A typo in the path must not reach another agent.
  const serves = (place: string, { card }: CardReading): boolean =>
    !inherited.includes(place) ||
    card.supportedInterfaces.some((entry) => `${parseHttpUrl(entry.url)?.pathname}/`.startsWith(`${path}/`));
  let failure: A2AError | undefined;
  for (const place of places) {
    let found: { text: string; url: string };
    let reading: CardReading;
    try {
      found = await requestCard(new URL(url.origin + place + url.search), options, authorizer);
      // A site may answer every path with its home page, or with an error in JSON.
      reading = readCard(found.text, found.url);
    } catch (error) {
      const elsewhere =
        error instanceof A2AError && /^(INVALID_CARD|UNAUTHENTICATED|PERMISSION_DENIED)$/.test(error.code);
      if (!elsewhere) throw place === url.pathname && !options.signal?.aborted ? (failure ?? error) : error;
      // A document that is there and faulty says more than a place that is empty.
      if (
        !failure ||
        (own.includes(place) &&
          isCardMissing(failure) &&
          error.code === "INVALID_CARD" &&
          !isCardMissing(error))
      )
        failure = error;
      continue;
    }
    const discovery = serves(place, reading) && (await admit(found.text, found.url, options));
    if (discovery && serves(place, discovery)) return discovery;
    if (isCardMissing(failure))
      failure = noCard(
        url.href,
        `the card at ${found.url} is for ${quote(reading.card.name)}, which has no interface under ${path}`,
      );
  }
  throw failure;
}
