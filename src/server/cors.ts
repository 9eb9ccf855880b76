// Which web pages may call the agent from a browser.

import { textsOf } from "../auth/server/identity.ts";
import { JSON_TYPE } from "../bindings/http/body.ts";
import type { Exchange } from "../bindings/http/exchange.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { isObject } from "../protocol/json.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { readOrigins } from "../protocol/trusted-origins.ts";

/** Origins such as `"https://app.example.com"`, or `"*"` for any. */
type Origins = string | readonly string[];

/** With `credentials`, the pages may also use the browser's cookies and client certificates. */
export type CorsOptions = Origins | { origins: Origins; credentials?: boolean };

const EXPOSED = "A2A-Extensions, X-A2A-Extensions, ETag, Retry-After, WWW-Authenticate";
const PREFLIGHT_SECONDS = "7200";

const isList = (options: CorsOptions): options is Origins => !isObject(options);

/** The server's side of CORS. */
export class Cors {
  readonly #origins: ReadonlySet<string>;
  readonly #credentials: boolean;

  constructor(options: CorsOptions) {
    const settings = isList(options) ? { origins: options } : options;
    refuseUnknownKeys(settings, ["origins", "credentials"], "cors");
    const given = textsOf(settings.origins);
    if (given.length === 0) throw new TypeError('cors needs origins, such as ["https://app.example.com"]');
    this.#origins = new Set(given.includes("*") ? ["*"] : readOrigins(given, "cors"));
    this.#credentials = settings.credentials === true;
    if (this.#credentials && this.#origins.has("*"))
      throw new TypeError('cors cannot have credentials with "*": any page could then act as its visitor');
  }

  /** Whether this origin is named, and so trusted more than any that `"*"` lets in. */
  lists(origin: string): boolean {
    return this.#origins.has(origin);
  }

  /** Whether a page from this origin may call. */
  allows(origin: string): boolean {
    return this.#origins.has(origin) || this.#origins.has("*");
  }

  /** Sets a response's CORS headers. */
  label(exchange: Exchange): void {
    exchange.setHeader("vary", "Origin");
    const origin = exchange.header("origin");
    if (origin === undefined || !this.allows(origin)) return;
    exchange.setHeader("access-control-allow-origin", this.#origins.has("*") ? "*" : origin);
    if (this.#credentials) exchange.setHeader("access-control-allow-credentials", "true");
    exchange.setHeader("access-control-expose-headers", EXPOSED);
  }

  /** Answers a labelled request if it is the preflight of a page that may call. */
  preflight(exchange: Exchange): boolean {
    const origin = exchange.header("origin");
    if (exchange.method !== "OPTIONS" || origin === undefined || !this.allows(origin)) return false;
    exchange.setHeader("access-control-allow-methods", "GET, POST, DELETE");
    const headers = exchange.header("access-control-request-headers");
    if (headers) exchange.setHeader("access-control-allow-headers", headers);
    exchange.setHeader("access-control-max-age", PREFLIGHT_SECONDS);
    exchange.send(204);
    return true;
  }
}

/**
 * Throws `PERMISSION_DENIED` for a call from another site's page. A browser adds cookies, passwords and certificates
 * to those by itself, and sends a POST without a body, such as a cancel, without asking first.
 */
export function refuseOtherSites(incoming: Incoming, cors: Cors | undefined): void {
  const origin = incoming.header("origin");
  if (origin === undefined || cors?.lists(origin)) return;
  // These headers make a browser ask first, and the answer for "*" lets it add nothing.
  const asked = incoming.header("a2a-version") !== undefined || incoming.header("content-type") === JSON_TYPE;
  if (asked && cors?.allows(origin)) return;
  // A proxy may have changed `Host`, so the browser's own word comes first.
  if (incoming.header("sec-fetch-site") === "same-origin") return;
  if (origin.replace(/^https?:\/\//, "") === incoming.header("host")) return;
  throw new A2AError(
    "PERMISSION_DENIED",
    `The origin ${quote(origin)} is refused, since the server's cors does not list it`,
  );
}
