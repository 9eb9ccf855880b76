/** A public key as a JWK. */
export interface PublicKey {
  kty?: string;
  alg?: string;
  use?: string;
  key_ops?: string[];
  crv?: string;
  x?: string;
  y?: string;
  n?: string;
  e?: string;
  kid?: string;
  /** When the key expires, in seconds since 1970. */
  exp?: number;
}

/** Whose signatures count. A card's own `jku` never earns it trust. */
export interface Trust {
  /** Public keys. A JWKS is a `Trust` as it is. */
  keys?: readonly PublicKey[];
  /** Origins whose published keys count: those at a signature's `jku` there, or else at `/.well-known/jwks.json`. */
  origins?: readonly string[];
}

/** How a verification reaches the network. */
export interface VerifyOptions {
  /** Where the card came from, for errors. */
  url?: string;
  fetch?: typeof fetch;
  signal?: AbortSignal;
}

/** What is known of who made a card. */
export type Verification =
  | {
      status: "verified";
      keyId?: string;
      /** The card without whatever the signature leaves open to change. */
      covered: Record<string, unknown>;
    }
  | { status: "unverified"; reason: string }
  | { status: "unsigned" };
