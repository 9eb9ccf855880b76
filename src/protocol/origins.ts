/** Whether a URL's `hostname` is this machine. */
export function isLoopback(hostname: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Text as an HTTP or HTTPS URL, if it is one. */
export function parseHttpUrl(text: unknown): URL | undefined {
  const url = typeof text === "string" && URL.canParse(text) ? new URL(text) : undefined;
  return url?.protocol === "https:" || url?.protocol === "http:" ? url : undefined;
}

/** A URL as errors and observers show it. A query may hold a key. */
export const withoutQuery = (url: string): string => url.replace(/[?#].*/, "");
