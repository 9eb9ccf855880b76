// Gets a live agent's card as the client does, but keeps the traffic, and keeps a card that the client refuses.

import { createAuthorizer } from "../auth/client/authorizer.ts";
import { readCard } from "../card/read/read.ts";
import { type Discovery, discover } from "../client/discovery/discovery.ts";
import { requestCard } from "../client/discovery/request.ts";
import type { ConnectOptions } from "../client/options.ts";
import { A2AError } from "../protocol/errors.ts";
import type { CheckOptions } from "./options.ts";
import type { Recorder } from "./recorder.ts";
import type { Wire } from "./report.ts";
import type { Evidence } from "./verdicts.ts";

/** A card as it was served. Its traffic has no bodies, since a card may hold a pasted credential. */
interface ServedCard extends Evidence {
  /** Its JSON, or the text of one that cannot be read. */
  readonly source: unknown;
  readonly url: string;
  /** `undefined` for a card that cannot be read. */
  readonly discovery: Discovery | undefined;
  /** Asks for the card again, on the condition that it has changed. */
  revalidate(etag: string): Promise<Evidence>;
}

/** What `read` gives, or `undefined` if it refuses the card. */
export async function unlessRefused<T>(read: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof A2AError && error.code === "INVALID_CARD") return undefined;
    throw error;
  }
}

/** Throws as `connect` does when there is no card. */
export async function fetchCard(
  named: URL,
  { credentials, tls, headers, version }: CheckOptions,
  recorder: Recorder,
  signal: AbortSignal,
): Promise<ServedCard> {
  const exchanges: Wire[][] = [];
  /** The first place that answered with something other than a page. */
  let answered: string | undefined;
  const observe: ConnectOptions["observe"] = ({ type, body, ...rest }) => {
    if (type === "error") return;
    if (type === "request") exchanges.push([]);
    const exchange = exchanges.at(-1) ?? [];
    exchange.push(...recorder.record([{ type, ...rest }]));
    if (rest.status === 200 && /^\s*[[{]/.test(body ?? "")) answered ??= exchange[0]?.url;
  };
  const options: ConnectOptions = {
    credentials,
    tls,
    headers,
    version,
    signal,
    observe,
    cache: false,
    retries: 0,
  };
  const authorizer = createAuthorizer({ credentials, url: named.href });
  const request = (url: string, more?: Record<string, string>) => {
    const isNamed = new URL(url).origin === named.origin;
    const sent = { ...options, headers: { ...(isNamed && headers), ...more } };
    return requestCard(new URL(url + (isNamed ? named.search : "")), sent, authorizer);
  };
  const last = (): Evidence => ({ wire: exchanges.at(-1) ?? [] });
  const served = (source: unknown, url: string, discovery?: Discovery): ServedCard => ({
    ...last(),
    source,
    url,
    discovery,
    async revalidate(etag) {
      // The client takes a 304 that it did not ask for as an error. Here the traffic tells.
      await request(url, { "if-none-match": etag }).catch(() => {});
      return signal.aborted ? { wire: [] } : last();
    },
  });

  try {
    const discovery = await discover(named, options);
    return served(discovery.json, discovery.cardUrl ?? named.href, discovery);
  } catch (error) {
    if (!(error instanceof A2AError && error.code === "INVALID_CARD" && answered)) throw error;
    const { text, url } = await request(answered);
    // A good card that was passed over is another agent's.
    if (await unlessRefused(() => readCard(text, url))) throw error;
    return served(text, url);
  }
}
