// What the two HTTP bindings share: how a call is served, and how a failure is sent.

import type { A2AError } from "../../protocol/errors.ts";
import type { WireLimits } from "../../protocol/limits.ts";
import type { ProtocolVersion } from "../../protocol/v03/names.ts";
import { retryAfter, sendable } from "../failure.ts";
import type { Service } from "../service.ts";
import type { Exchange } from "./exchange.ts";

/** One agent, as the HTTP bindings serve it. */
export interface HttpAgent {
  readonly service: Service;
  readonly versions: readonly ProtocolVersion[];
  readonly limits: WireLimits;
  /** Whether the agent has tenants, so that any first segment of a path may be one. */
  readonly tenants?: boolean;
}

/** How a binding wraps the answers to one call. */
export interface Envelope {
  readonly contentType: string;
  /** The text before and after the JSON of a response or an event. */
  readonly before: string;
  readonly after: string;
  /** Whether the caller reads a 200 to a streaming call only as a stream. An error is then an ordinary frame. */
  readonly expectsStream?: boolean;
  /** The HTTP status and the JSON text of an error. */
  failure(error: A2AError): { status: number; body: string };
}

/** Sends an error as the whole response. */
export function sendFailure(exchange: Exchange, envelope: Envelope, thrown: unknown): void {
  const error = sendable(thrown);
  const { status, body } = envelope.failure(error);
  if (error.retryAfterMs !== undefined) exchange.setHeader("retry-after", retryAfter(error.retryAfterMs));
  exchange.send(status, envelope.contentType, body);
}
