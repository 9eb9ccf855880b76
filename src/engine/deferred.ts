import { MAX_TIMER_MS } from "../protocol/duration.ts";

/** A promise and the function that resolves it. */
export interface Deferred<T> {
  readonly promise: Promise<T>;
  resolve(value: T): void;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<T = void>(): Deferred<T> {
  let resolve!: (value: T) => void;
  const promise = new Promise<T>((given) => {
    resolve = given;
  });
  return { promise, resolve };
}

/** Waits for `promise`, but no longer than `milliseconds`. */
export async function waitAtMost(promise: Promise<unknown>, milliseconds: number): Promise<void> {
  const late = deferred();
  const timer = setTimeout(late.resolve, Math.min(milliseconds, MAX_TIMER_MS));
  await Promise.race([promise, late.promise]).finally(() => clearTimeout(timer));
}
