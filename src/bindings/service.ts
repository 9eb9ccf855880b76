// What the server half of every binding calls. A binding only decodes and encodes.

import type { A2AError } from "../protocol/errors.ts";
import type { StreamingName, UnaryName } from "../protocol/operations.ts";

/** What a binding knows of a call, beside its request. */
export interface Incoming {
  /** An HTTP header or gRPC metadata value, by its name in lower case. */
  header(name: string): string | undefined;
  /** A query parameter. Only the HTTP bindings have any. */
  query(name: string): string | undefined;
  /** Adds a header to the response. It has no effect once the response has begun. */
  setHeader(name: string, value: string): void;
}

/** Where a stream's events go. After `end` or `fail`, nothing more is called. */
export interface EventSink {
  /**
   * Sends events, each a `StreamResponse` as JSON text. Readers of one task share the list, so do not change it.
   * `false` asks for no more until the subscription is resumed.
   */
  write(events: readonly string[]): boolean;
  end(): void;
  fail(error: A2AError): void;
}

/** A binding's hold on an open stream. */
export interface Subscription {
  /** The sink can take more. */
  resume(): void;
  /** The peer has gone. The task is not affected. */
  close(): void;
}

/**
 * One agent's operations. `params` is the request in the 1.0 JSON shape, not yet validated. Both methods reject
 * only with an `A2AError` that is safe to send.
 */
export interface Service {
  /** Resolves with the response as JSON text. */
  unary(operation: UnaryName, params: unknown, incoming: Incoming): Promise<string>;
  /** Rejects only before the first event. The sink may be written to, and ended, before this resolves. */
  stream(
    operation: StreamingName,
    params: unknown,
    incoming: Incoming,
    sink: EventSink,
  ): Promise<Subscription>;
}
