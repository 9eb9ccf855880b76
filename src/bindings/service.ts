// What the server half of every binding calls. A binding only decodes and encodes.

import type { A2AError } from "../protocol/errors.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { StreamingName, UnaryName } from "../protocol/operations.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";

export type { Incoming };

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

/** One agent's operations. Every method here fails only with an `A2AError` that is safe to send. */
export interface Service {
  /** Finds out who calls. A binding asks before it reads a body, so that a stranger cannot make it hold one. */
  admit(incoming: Incoming): Admitted | Promise<Admitted>;
}

/**
 * A call that may go on. `params` is the request in the 1.0 JSON shape, not yet validated, and answers are in
 * that shape too, whatever the caller's `version`.
 */
export interface Admitted {
  /** Resolves with the response as JSON text. An extended card comes in the form that `version` reads. */
  unary(operation: UnaryName, params: unknown, version: ProtocolVersion): Promise<string>;
  /** Rejects only before the first event. The sink may be written to, and ended, before this resolves. */
  stream(
    operation: StreamingName,
    params: unknown,
    version: ProtocolVersion,
    sink: EventSink,
  ): Promise<Subscription>;
}
