// Where secrets may go, and keys may come from.

import { quote } from "./errors.ts";
import { isLoopback, parseHttpUrl } from "./origins.ts";

/** Whether others on the network could read or change what is sent to a URL. */
export function isCleartext({ protocol, hostname }: URL): boolean {
  return protocol !== "https:" && !isLoopback(hostname);
}

/** The origins that an option lists. Throws a `TypeError` for a path or a wildcard, which would not be honoured. */
export function readOrigins(origins: readonly string[], option: string): string[] {
  if (!Array.isArray(origins)) throw new TypeError(`${option} must be a list, not ${quote(origins)}`);
  return origins.map((text) => {
    const url = parseHttpUrl(text);
    if (url?.pathname === "/" && !url.hostname.includes("*")) return url.origin;
    throw new TypeError(`${option} takes origins such as "https://example.com:8443", not ${quote(text)}`);
  });
}
