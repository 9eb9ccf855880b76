/** What a binding knows of a call, beside its request: the service parameters (§3.2.6) and the connection. */
export interface Incoming {
  /** An HTTP header or gRPC metadata value, by its name in lower case. */
  header(name: string): string | undefined;
  /** A query parameter. Only the HTTP bindings have any. */
  query(name: string): string | undefined;
  /** The address at the other end of the connection, where the host tells it. */
  remoteAddress(): string | undefined;
  /** The client's certificate in DER, if the connection's TLS has verified one. */
  peerCertificate(): Uint8Array | undefined;
  /** Adds a header to the response. It has no effect once the response has begun. */
  setHeader(name: string, value: string): void;
  /** Set on a call that two of a server's agents will admit, so that their guard checks and counts it once. */
  admittedTwice?: boolean;
}
