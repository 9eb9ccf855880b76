/** The bounds on what is read from a peer. */
export interface WireLimits {
  /** The size of one request, reply or event. */
  readonly bytes: number;
  /** How deep `data` and `metadata` may nest. */
  readonly depth: number;
  /** The parts of one sent message. */
  readonly parts: number;
  /** The characters of an id. */
  readonly idLength: number;
}

/** The limits that apply unless others are set. */
export const WIRE_LIMITS: WireLimits = { bytes: 32 * 1024 * 1024, depth: 64, parts: 1000, idLength: 1024 };
