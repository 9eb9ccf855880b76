/** Whether a URL's `hostname` is this machine. */
export function isLoopback(hostname: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Whether an address names a host that none could have. `URL` would spend the square of its length on it. */
export const hasOverlongHost = (text: string): boolean =>
  text.split(/[/\\?#][/\\\t\n\r]*/, 2).some(({ length }) => length > 1024);

/** A path without its last slashes. The lookbehind keeps a run of them elsewhere from costing its square. */
export const trimSlashes = (path: string): string => path.replace(/(?<!\/)\/+$/, "");

/** Text as an HTTP or HTTPS URL, if it is one. */
export function parseHttpUrl(text: unknown): URL | undefined {
  const url =
    typeof text === "string" && !hasOverlongHost(text) && URL.canParse(text) ? new URL(text) : undefined;
  return url?.protocol === "https:" || url?.protocol === "http:" ? url : undefined;
}

/** A URL as errors and observers show it. A query may hold a key. */
export const withoutQuery = (url: string): string => url.replace(/[?#].*/, "");
