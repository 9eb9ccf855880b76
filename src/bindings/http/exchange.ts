// One HTTP request and its response, the same on `node:http` and on a `fetch` handler.

import type { Incoming, Subscription } from "../service.ts";

/** A response whose body is still being written. */
export interface ResponseStream {
  /** `false` asks for no more until the producer is resumed. */
  write(text: string): boolean;
  end(): void;
}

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
  /** Reads the body as JSON, of at most `limit` bytes. An empty body is `undefined`. Fails with an `A2AError`. */
  readJson(limit: number): Promise<unknown>;
  /** Begins a 200 response. `producer` is told when it may write again, and when the peer has gone. */
  open(contentType: string, producer: Subscription): ResponseStream;
}

/** The headers of a response that has not begun, by their names in lower case. */
export type ResponseHeaders = Record<string, string>;

/** Sets a header. `Vary` is added to, as several parts of a server each have a reason of their own. */
export function putHeader(headers: ResponseHeaders, name: string, value: string): void {
  const key = name.toLowerCase();
  headers[key] = key === "vary" && headers.vary ? `${headers.vary}, ${value}` : value;
}
