// Keeps public cards for as long as their headers allow (§8.6.2, RFC 9111).

type ResponseHeaders = Readonly<Record<string, unknown>>;

/** A card's text, and what its response said about keeping it. */
export interface KeptCard {
  readonly text: string;
  /** Where it was found, after any redirects. */
  readonly url: string;
  readonly freshUntil: number;
  readonly headers: ResponseHeaders;
}

const MAX_CARDS = 256;
const MAX_KEPT_LENGTH = 128 * 1024;

/** Cards by the URL that was asked for, oldest first. */
export const keptCards = /* @__PURE__ */ new Map<string, KeptCard>();

/** The headers that ask for a card only if it differs from the one held. */
export function conditionsOf({ headers }: Pick<KeptCard, "headers">): Record<string, string> {
  if (headers.etag) return { "if-none-match": String(headers.etag) };
  return headers["last-modified"] ? { "if-modified-since": String(headers["last-modified"]) } : {};
}

/** How much longer a response is fresh, given its `Cache-Control` and its other headers. */
export function lifetimeMs(control: string, { expires, date, age }: ResponseHeaders): number {
  if (/no-cache/i.test(control)) return 0;
  const maxAge = /\bmax-age="?(\d+)/i.exec(control)?.[1];
  const granted = maxAge
    ? Number(maxAge) * 1000
    : Date.parse(String(expires)) - (Date.parse(String(date)) || Date.now());
  return (granted || 0) - (Number(age) || 0) * 1000;
}

/** Keeps a card under `key`, if its headers allow that. */
export function keepCard(key: string, text: string, url: string, headers: ResponseHeaders): void {
  const control = String(headers["cache-control"]);
  keptCards.delete(key);
  if (/no-store/i.test(control) || text.length > MAX_KEPT_LENGTH) return;
  keptCards.set(key, { text, url, headers, freshUntil: Date.now() + lifetimeMs(control, headers) });
  if (keptCards.size > MAX_CARDS) keptCards.delete(keptCards.keys().next().value ?? "");
}
