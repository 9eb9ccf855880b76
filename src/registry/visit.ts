// One try at reading an agent's card, bounded in time and size, and through the address guard at every hop.

import { readCard } from "../card/read/read.ts";
import { type Trust, verifyCard } from "../card/verify/verify.ts";
import { conditionsOf, lifetimeMs } from "../client/discovery/cache.ts";
import { discover } from "../client/discovery/discovery.ts";
import { AddressGuard } from "../push/address-guard.ts";
import { GuardedHttp } from "../push/guarded-http.ts";
import { type Listing, listingOf } from "./listing.ts";

const MAX_CARD_BYTES = 1024 * 1024;
const CACHE_HEADERS = ["etag", "last-modified", "cache-control", "expires", "date", "age", "location"];

/** A card as it was served, to ask next time only whether it has changed. */
export interface HeldCard {
  readonly url: string;
  readonly text: string;
  readonly headers: Readonly<Record<string, string>>;
}

/** How cards are read. */
export interface VisitSettings {
  /** The hosts that may be called although they are not public. */
  readonly allow: readonly string[];
  readonly trust: Trust | undefined;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

/** A card that has been read. */
interface Visit {
  readonly listing: Listing;
  readonly held: HeldCard | undefined;
  /** How long its headers say that it stays fresh, if they say. */
  readonly freshMs: number | undefined;
}

/** Finds the card as a client would. Rejects with an `AddressRefused`, or an error that says what the agent did. */
export async function visit(
  url: string,
  before: HeldCard | undefined,
  settings: VisitSettings,
): Promise<Visit> {
  const { allow, trust, timeoutMs, signal } = settings;
  const http = new GuardedHttp(new AddressGuard({ allow }));
  const deadline = Date.now() + timeoutMs;
  let last: HeldCard | undefined;
  let failure: unknown;

  const guardedFetch: typeof fetch = async (input, init) => {
    const address = new URL(String(input));
    const held = before?.url === address.href ? before : undefined;
    const headers = { ...Object.fromEntries(new Headers(init?.headers)), ...(held && conditionsOf(held)) };
    const limits = { timeoutMs: Math.max(1, deadline - Date.now()), maxBytes: MAX_CARD_BYTES, signal };
    const response = await http.request(address, { headers, ...limits }).catch((error: unknown) => {
      failure = error;
      throw error;
    });
    const told = CACHE_HEADERS.filter((name) => response.headers[name]).map((name) => [
      name,
      String(response.headers[name]),
    ]);
    const same = response.status === 304 ? held : undefined;
    last = {
      url: address.href,
      text: same?.text ?? response.body.toString(),
      headers: { ...same?.headers, age: "0", ...Object.fromEntries(told) },
    };
    const status = same ? 200 : response.status;
    return new Response(status === 200 ? last.text : null, { status, headers: last.headers });
  };

  try {
    const found = await discover(url, { fetch: guardedFetch, retries: 0, timeout: Number.POSITIVE_INFINITY });
    const { json, cardUrl = url } = found;
    const verification = await verifyCard(json, trust, { url: cardUrl, signal });
    // A verified entry shows nothing that the signature leaves open to change.
    const card =
      verification.status === "verified" ? readCard(verification.covered, cardUrl).card : found.card;
    const headers = last?.headers ?? {};
    const control = headers["cache-control"] ?? "";
    const isStated = /max-age|no-cache|no-store/i.test(control) || headers.expires;
    return {
      listing: listingOf({ card, json }, cardUrl, verification.status),
      held: /no-store/i.test(control) ? undefined : last,
      freshMs: isStated ? lifetimeMs(control, headers) : undefined,
    };
  } catch (error) {
    // The client calls any failure of a `fetch` a lost connection.
    throw failure ?? error;
  } finally {
    http.close();
  }
}
