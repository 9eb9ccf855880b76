// The client half of a binding. A transport only carries requests: retries, time-outs, credentials and the
// checking of replies are the client's, and the same for all.

import type { AgentInterface } from "../protocol/card-types.ts";
import type { WireLimits } from "../protocol/limits.ts";
import type { RequestOf, StreamingName, UnaryName } from "../protocol/operations.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";

/**
 * Carries the operations over one binding. Requests and answers are in the JSON of A2A 1.0. A failure is an
 * `A2AError`: the agent's own, `notSent(...)` when the request cannot have arrived, else `CONNECTION_FAILED`.
 */
export interface Transport {
  /** Resolves with the response, which the client then validates. */
  unary(operation: UnaryName, request: RequestOf<UnaryName>, call: TransportCall): Promise<unknown>;
  /**
   * Yields each event, or a list of those that arrived together. An empty list is a sign of life. The client ends
   * the iteration when it has heard enough.
   */
  stream(
    operation: StreamingName,
    request: RequestOf<StreamingName>,
    call: TransportCall,
  ): AsyncIterable<unknown>;
}

/** One try at one request. */
export interface TransportCall {
  /** Service parameters and credentials, by their names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  /** Credentials that belong in the query string. */
  readonly query: Readonly<Record<string, string>> | undefined;
  /** Whether the call carries a credential, or headers of the caller's that may be one. */
  readonly confidential: boolean;
  /** How long the client will wait for the answer. */
  readonly timeoutMs: number;
  /** Aborts when the client gives up. */
  readonly signal: AbortSignal;
  /** Sets the one function to run when the client gives up. It costs less than `signal`. */
  onAbort(stop: () => void): void;
  /** Tells the observer, if there is one. The client masks credentials. */
  readonly report: ((traffic: Traffic) => void) | undefined;
}

/** Something that was sent or received. */
export interface Traffic {
  type: "request" | "response" | "frame";
  /** The HTTP method, or the gRPC method's path. */
  method?: string;
  url?: string;
  /** The HTTP or gRPC status. */
  status?: number;
  headers?: Readonly<Record<string, unknown>>;
  /** The text on the wire. For gRPC, the message as JSON. */
  body?: string;
}

/** What a TLS connection presents and trusts, in PEM. */
export interface TlsOptions {
  cert?: string;
  key?: string;
  passphrase?: string;
  /** The authorities to trust in place of the system's. */
  ca?: string;
  /** `false` accepts any certificate, so anyone on the way can read and change the traffic. */
  rejectUnauthorized?: boolean;
}

/** Where a transport is to call. */
export interface TransportTarget {
  /** The card's entry. Its `tenant` is in each request already. */
  readonly interface: AgentInterface;
  readonly version: ProtocolVersion;
  readonly limits: WireLimits;
  /** The size of a unary reply, where it is not `limits.bytes`. A task holds many events. */
  readonly replyBytes?: number;
  readonly tls: TlsOptions | undefined;
  /** The caller's own `fetch`, if it gave one. */
  readonly fetch: typeof fetch | undefined;
}

/** Makes the transport for an interface, at its first use. */
export type TransportFactory = (target: TransportTarget) => Transport | Promise<Transport>;
