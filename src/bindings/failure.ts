// What every binding does with an error before it spells it.

import { A2AError } from "../protocol/errors.ts";

/** An error that is safe to send. The text of any other might hold a secret. */
export function sendable(error: unknown): A2AError {
  return error instanceof A2AError ? error : new A2AError("INTERNAL_ERROR", "The response could not be sent");
}

/** A wait as the value of `Retry-After`, which counts whole seconds. */
export function retryAfter(milliseconds: number): string {
  return String(Math.ceil(milliseconds / 1000));
}
