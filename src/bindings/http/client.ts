// One HTTP request, the same on `node:http` and on `fetch`.

import type { TransportCall } from "../transport.ts";

/** What is sent. */
export interface HttpRequest {
  method: string;
  url: string;
  /** A query that may hold a secret, and credentials to add to it. Both are kept apart from `url`, which errors show. */
  search?: string;
  query?: Readonly<Record<string, string>> | undefined;
  headers: Readonly<Record<string, string>>;
  /** JSON text. */
  body?: string | undefined;
  /** Lets a browser follow redirects, whose targets it hides from scripts. */
  follow?: boolean;
}

/** What came back. Read its body once. A redirect that a browser hides has the status 0. */
export interface HttpResponse {
  readonly status: number;
  readonly headers: Readonly<Record<string, unknown>>;
  /** Where a browser's redirects led. */
  readonly url?: string;
  text(limit: number): Promise<string>;
  /** The body's text as it arrives. */
  pieces(): AsyncIterable<string>;
}

/** Sends a request, and resolves at the response's headers. */
export type Http = (request: HttpRequest, call: TransportCall) => Promise<HttpResponse>;

/** The URL of a request, with its credentials. */
export function urlOf({ url, search = "", query }: HttpRequest): URL {
  const whole = new URL(url + search);
  for (const [name, value] of Object.entries(query ?? {})) whole.searchParams.set(name, value);
  return whole;
}
