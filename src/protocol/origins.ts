import { quote } from "./errors.ts";

/** Whether a URL's `hostname` is this machine. */
export function isLoopback(hostname: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Whether others on the network could read or change what is sent to a URL. */
export function isCleartext({ protocol, hostname }: URL): boolean {
  return protocol !== "https:" && !isLoopback(hostname);
}

/** Text as an HTTP or HTTPS URL, if it is one. */
export function parseHttpUrl(text: unknown): URL | undefined {
  const url = typeof text === "string" && URL.canParse(text) ? new URL(text) : undefined;
  return url?.protocol === "https:" || url?.protocol === "http:" ? url : undefined;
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

/** A URL as errors and observers show it. A query may hold a key. */
export const withoutQuery = (url: string): string => url.replace(/[?#].*/, "");
