// Where to look when a card is not at its usual address. It loads only then.

import { errorOfBody } from "../../bindings/client-refusals.ts";
import type { HttpResponse } from "../../bindings/http/client.ts";
import type { CardReading } from "../../card/read/read.ts";
import { type A2AError, quote } from "../../protocol/errors.ts";
import { CARD_PATH, OLD_CARD_PATH } from "../../protocol/names.ts";
import { parseHttpUrl, withoutQuery } from "../../protocol/origins.ts";
import type { Discovery, FoundCard, Site } from "./discovery.ts";
import { isCardMissing, noCard } from "./missing.ts";

const MAX_REDIRECTS = 5;

/** Where a response without a card redirects to, after so many `redirects` from `start`. Throws if nowhere. */
export function nextAddress(response: HttpResponse, address: URL, start: URL, redirects: number): URL {
  const { status } = response;
  const url = withoutQuery(address.href);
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
  if (redirects === MAX_REDIRECTS)
    throw noCard(start.href, `it redirects in a loop, or over ${MAX_REDIRECTS} times`);
  return next;
}

/** Tries the other places for the card of the agent at `path`, once the usual one has failed with `first`. */
export async function searchOn(site: Site, path: string, first: A2AError): Promise<Discovery> {
  if (/\.json$/i.test(path)) throw first;
  const { url } = site;
  const own = path + OLD_CARD_PATH;
  const inherited = path ? [CARD_PATH, OLD_CARD_PATH] : [];
  // Last, the URL may be that of a card with an unusual name.
  const places = path ? [own, ...inherited, url.pathname] : [own];
  // A typo in the path must not reach another agent.
  const serves = (place: string, { card }: CardReading): boolean =>
    !inherited.includes(place) ||
    card.supportedInterfaces.some((entry) => `${parseHttpUrl(entry.url)?.pathname}/`.startsWith(`${path}/`));
  let failure = first;
  for (const place of places) {
    let found: FoundCard;
    try {
      found = await site.look(place);
    } catch (error) {
      if (!site.mayBeElsewhere(error))
        throw place === url.pathname && !site.signal?.aborted ? failure : error;
      // A document that is there and faulty says more than a place that is empty.
      if (place === own && isCardMissing(failure) && error.code === "INVALID_CARD" && !isCardMissing(error))
        failure = error;
      continue;
    }
    const discovery = serves(place, found) && (await site.admit(found));
    if (discovery && serves(place, discovery)) return discovery;
    if (isCardMissing(failure))
      failure = noCard(
        url.href,
        `the card at ${found.url} is for ${quote(found.card.name)}, which has no interface under ${path}`,
      );
  }
  throw failure;
}
