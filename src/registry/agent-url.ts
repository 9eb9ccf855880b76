import { urlOfSource } from "../client/discovery/discovery.ts";
import { quote } from "../protocol/errors.ts";
import { failureOf } from "../protocol/fetch-bounded.ts";
import { CARD_PATH } from "../protocol/names.ts";
import { trimSlashes } from "../protocol/origins.ts";

const MAX_URL_LENGTH = 2048;

/** A change that the catalogue will not make. The message is for whoever asked. */
export class Refused extends TypeError {}

/** One spelling for an agent's URL and that of its well-known card. Throws for one that cannot be listed. */
export function canonicalUrl(given: string): string {
  let url: URL | undefined;
  try {
    url = urlOfSource(given);
  } catch (error) {
    throw new Refused(failureOf(error));
  }
  if (!url || url.href.length > MAX_URL_LENGTH)
    throw new Refused(
      `An agent is named by a URL of up to ${MAX_URL_LENGTH} characters, not ${quote(given)}`,
    );
  if (url.search)
    throw new Refused(
      "An agent's URL cannot have a query, since it may hold a key and anyone can read a registry",
    );
  const path = trimSlashes(url.pathname);
  return url.origin + (path.endsWith(CARD_PATH) ? path.slice(0, -CARD_PATH.length) : path);
}
