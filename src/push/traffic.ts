// Keeps room for healthy webhooks while others hang. Nothing is held back until three quarters of a node's
// deliveries are taken. The rest are kept for first tries at hosts that have few.

import type { Parcel } from "./parcel.ts";

/** The text that the deliveries under way may hold between them, before large ones wait. */
const MAX_CHARACTERS = 128 * 1024 * 1024;
const LARGE = 64 * 1024;

/** The requests that one node has under way. */
export class Traffic {
  readonly #concurrency: number;
  readonly #byOrigin = new Map<string, number>();
  #requests = 0;
  #characters = 0;

  constructor(concurrency: number) {
    this.#concurrency = concurrency;
  }

  /** Whether a delivery may start now. */
  admits(origin: string, { body, failures }: Parcel): boolean {
    if (body.length > LARGE && this.#characters > MAX_CHARACTERS) return false;
    if (this.#requests < this.#concurrency * 0.75) return true;
    return failures === 0 && (this.#byOrigin.get(origin) ?? 0) < this.#concurrency / 32;
  }

  /** Counts a request as it starts (1), and as it ends (-1). */
  count(origin: string, { body }: Parcel, change: 1 | -1): void {
    this.#requests += change;
    this.#characters += change * body.length;
    const count = (this.#byOrigin.get(origin) ?? 0) + change;
    if (count > 0) this.#byOrigin.set(origin, count);
    else this.#byOrigin.delete(origin);
  }
}
