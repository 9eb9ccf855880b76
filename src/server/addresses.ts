// Where callers reach the server: for its cards, and to keep a loopback server from other sites' pages.

import type { Exchange } from "../bindings/http/exchange.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { parseHttpUrl, trimSlashes } from "../protocol/origins.ts";
import { type Cors, refuseOtherSites } from "./cors.ts";

/** The options that say where callers find the server. */
export interface AddressOptions {
  /** The URL that the cards show, such as `https://example.com/bots`. Without it, each request tells. */
  publicUrl?: string;
  /** The path that the server is under, when the host does not take it off a request's own. */
  basePath?: string;
  /** Believe `Forwarded` and `X-Forwarded-Host`, `-Proto` and `-Prefix`. Only a proxy may be able to reach the server. */
  trustProxy?: boolean;
}

const HOST = /^(?:[\w.-]+|\[[\da-f:.]+])(?::\d{1,5})?$/i;
const LOOPBACK_HOST = /^(?:(?:[\w-]+\.)*localhost\.?|127(?:\.\d{1,3}){3}|\[::1])(?::\d+)?$/i;
const PATH = /^(?:\/[\w.~%-]+)*$/;

/** Whether a host, with or without a port, is this machine under every resolver. */
export function isLoopback(host: string): boolean {
  return host === "::1" || LOOPBACK_HOST.test(host);
}

function readPublicUrl(text: string): URL {
  const url = parseHttpUrl(String(text));
  if (url && !(url.username || url.password || url.search || url.hash)) return url;
  throw new TypeError(
    "publicUrl must be an http or https URL with no credentials or query, such as https://example.com/bots",
  );
}

/** What the proxy nearest to the caller wrote. */
function forwarded(exchange: Exchange, name: "host" | "proto" | "prefix"): string | undefined {
  const standard = new RegExp(`(?:^|;) *${name}="?([^;"]+)`, "i").exec(
    exchange.header("forwarded")?.split(",")[0] ?? "",
  );
  return (standard?.[1] ?? exchange.header(`x-forwarded-${name}`)?.split(",")[0])?.trim();
}

/** A server's place among URLs. */
export class Addresses {
  /** `publicUrl`, without a slash at its end. */
  readonly publicUrl: string | undefined;
  readonly #basePath: string;
  readonly #trustProxy: boolean;

  constructor({ publicUrl, basePath, trustProxy = false }: AddressOptions) {
    const url = publicUrl === undefined ? undefined : readPublicUrl(publicUrl);
    if (basePath !== undefined && !PATH.test(trimSlashes(basePath))) {
      throw new TypeError(`basePath must be a path such as "/api/agent", not ${quote(basePath)}`);
    }
    this.publicUrl = url && trimSlashes(url.origin + url.pathname);
    this.#basePath = trimSlashes(basePath ?? url?.pathname ?? "");
    this.#trustProxy = trustProxy;
  }

  /** A request's path below the server. Some proxies take the base path off and some do not, so both work. */
  pathOf({ path, mountPath }: Exchange): string {
    const base = this.#basePath;
    const isUnder =
      base !== "" && mountPath === "" && path.startsWith(base) && (path[base.length] ?? "/") === "/";
    return isUnder ? path.slice(base.length) : path;
  }

  /** The URL for a signed card. A caller may pick among this machine's names, and can add none of its own. */
  urlToSign(incoming: Incoming, ownUrl = ""): string {
    if (this.publicUrl !== undefined) return this.publicUrl;
    const url = new URL(ownUrl);
    const named = incoming.header("host")?.replace(/:\d+$/, "");
    if (named === "localhost" || named === "127.0.0.1" || named === "[::1]") url.hostname = named;
    return url.origin + this.#basePath;
  }

  /** The URL at which this caller reaches the server. Throws `INVALID_REQUEST` if its headers give none. */
  urlOf(exchange: Incoming | Exchange, ownUrl = ""): string {
    if (this.publicUrl !== undefined) return this.publicUrl;
    // A call over gRPC does not tell where the HTTP port is.
    if (!("path" in exchange)) return ownUrl + this.#basePath;
    const told = (name: "host" | "proto" | "prefix"): string | undefined =>
      this.#trustProxy ? forwarded(exchange, name) : undefined;
    const host = told("host") ?? exchange.header("host") ?? "";
    const prefix = trimSlashes(told("prefix") ?? "");
    if (!HOST.test(host) || !PATH.test(prefix)) {
      throw new A2AError(
        "INVALID_REQUEST",
        `The request's host ${quote(host + prefix)} cannot stand in a URL`,
      );
    }
    const secure = (told("proto")?.toLowerCase() ?? (exchange.secure ? "https" : "http")) === "https";
    return `${secure ? "https" : "http"}://${host}${prefix}${exchange.mountPath || this.#basePath}`;
  }
}

/**
 * Throws `PERMISSION_DENIED` for a request that another site's page may have made. A browser reaches loopback from
 * any page, and with DNS rebinding under that page's own host.
 */
export function refuseForeign(exchange: Exchange, cors: Cors | undefined): void {
  const host = exchange.header("host") ?? "";
  const advice = "This server has no auth, so it answers only its own machine. Set auth to serve others";
  if (!isLoopback(host))
    throw new A2AError("PERMISSION_DENIED", `The host ${quote(host)} is refused. ${advice}`);
  if (!cors?.allows(exchange.header("origin") ?? "")) refuseOtherSites(exchange, cors);
}
