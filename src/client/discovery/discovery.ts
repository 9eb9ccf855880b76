// Finds an agent's card (§8.2), and decides whether to believe it.

import { parseCard } from "../../card/parse.ts";
import { readFaultless } from "../../card/read/faultless.ts";
import type { CardReading } from "../../card/read/read.ts";
import { acceptCard, type Verification } from "../../card/verify/verify.ts";
import { A2AError, quote } from "../../protocol/errors.ts";
import { CARD_PATH } from "../../protocol/names.ts";
import { isLoopback, parseHttpUrl, trimSlashes } from "../../protocol/origins.ts";
import { authorizerFor } from "../authorize.ts";
import { type ConnectOptions, checkConnectOptions } from "../options.ts";
import { requestCard } from "./request.ts";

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

/** A card's text, where it was found, and what it says. */
export interface FoundCard extends CardReading {
  text: string;
  url: string;
}

/** Where a card is looked for. */
export interface Site {
  readonly url: URL;
  readonly signal: AbortSignal | undefined;
  /** Reads the card at a path. */
  look(place: string): Promise<FoundCard>;
  admit(found: FoundCard): Promise<Discovery>;
  /** Whether an error of `look` leaves hope for a card at another path. */
  mayBeElsewhere(error: unknown): error is A2AError;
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

/** As `readCard`, which is loaded only for a card that is old, secured or faulty. */
async function read(source: unknown, cardUrl: string | undefined): Promise<CardReading> {
  const json = parseCard(source, cardUrl);
  const card = readFaultless(json);
  return card ? { card, problems: [] } : (await import("../../card/read/read.ts")).readCard(json, cardUrl);
}

/** Reads a card's JSON, once the caller's trust has accepted it. */
export async function admit(
  source: unknown,
  cardUrl: string | undefined,
  { trust, fetch, signal }: ConnectOptions,
): Promise<Discovery> {
  const json = parseCard(source, cardUrl);
  const accepted = await acceptCard(json, trust, { url: cardUrl, fetch, signal });
  return { ...(await read(accepted.json, cardUrl)), json, cardUrl, verification: accepted.verification };
}

const mayBeElsewhere = (error: unknown): error is A2AError =>
  error instanceof A2AError && /^(INVALID_CARD|UNAUTHENTICATED|PERMISSION_DENIED)$/.test(error.code);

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
  const site: Site = {
    url,
    signal: options.signal,
    async look(place) {
      const found = await requestCard(new URL(url.origin + place + url.search), options, authorizer);
      // A site may answer every path with its home page, or with an error in JSON.
      return { ...found, ...(await read(found.text, found.url)) };
    },
    mayBeElsewhere,
    admit: (found) => admit(found.text, found.url, options),
  };
  const path = trimSlashes(url.pathname);
  return site
    .look(/\.json$/i.test(path) ? url.pathname : path + CARD_PATH)
    .then(site.admit, async (error) => {
      if (!mayBeElsewhere(error)) throw error;
      return (await import("./search.ts")).searchOn(site, path, error);
    });
}
