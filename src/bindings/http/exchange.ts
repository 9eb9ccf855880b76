// One HTTP request and its response, the same on `node:http` and on a `fetch` handler.

import type { Incoming } from "../service.ts";

/** What the server's router and the HTTP bindings need of a host. */
export interface Exchange extends Incoming {
  readonly method: string;
  /** The path as it was sent, without the query, and without the prefix that a framework mounted it under. */
  readonly path: string;
  /** That prefix, or `""`. */
  readonly mountPath: string;
  /** Whether the connection to this process uses TLS. */
  readonly secure: boolean;
  /** Sends the whole response, with the headers that have been set. `HEAD` gets no body. */
  send(status: number, contentType?: string, body?: string): void;
}
