// When to try again, and how to wait until then.

import { wasNotSent } from "../bindings/client-errors.ts";
import { type Duration, MAX_TIMER_MS, toMilliseconds } from "../protocol/duration.ts";
import { A2AError } from "../protocol/errors.ts";

/** An agent that asks for a longer wait than this gets its error passed to the caller. */
const MAX_RETRY_AFTER_MS = 30_000;

/** An option's duration in milliseconds, or `fallback` when it is not set. */
export function millisecondsOr(fallback: number, duration: Duration | undefined, option: string): number {
  return duration === undefined ? fallback : toMilliseconds(duration, option);
}

/** The option `timeout` in milliseconds. As elsewhere in Node, 0 is no limit. */
export function timeoutOr(fallback: number, timeout: Duration | undefined): number {
  return timeout === undefined ? fallback : toMilliseconds(timeout, "timeout") || Number.POSITIVE_INFINITY;
}

/** `setTimeout`, for any length of time. */
export function startTimer(fire: () => void, milliseconds: number): ReturnType<typeof setTimeout> {
  return setTimeout(fire, Math.min(milliseconds, MAX_TIMER_MS));
}

const watchers = new WeakMap<AbortSignal, Set<() => void>>();

function tellWatchers(this: AbortSignal): void {
  for (const listener of watchers.get(this) ?? []) listener();
}

/**
 * Calls `listener` when a signal aborts, and gives the function that stops watching. Calls that share a signal
 * share one listener on it, since Node warns of a leak at the eleventh.
 */
export function watchAbort(signal: AbortSignal, listener: () => void): () => void {
  const listeners = watchers.get(signal) ?? new Set();
  watchers.set(signal, listeners.add(listener));
  signal.addEventListener("abort", tellWatchers);
  return () => {
    listeners.delete(listener);
    // A signal that has a listener is kept in memory by those that it depends on.
    if (listeners.size === 0) signal.removeEventListener("abort", tellWatchers);
  };
}

/** Waits, unless the function that `sooner` is given is called first. Rejects with the signal's reason. */
export function sleep(
  milliseconds: number,
  signal: AbortSignal | undefined,
  sooner?: (wake: () => void) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const wake = (): void => {
      clearTimeout(timer);
      unwatch?.();
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    const timer = startTimer(wake, milliseconds);
    const unwatch = signal && watchAbort(signal, wake);
    sooner?.(wake);
  });
}

/** The wait after `count` earlier ones: it doubles from 100 ms, with jitter so that clients spread out. */
export function backOff(count: number, longest: number): number {
  return Math.min(100 * 2 ** count, longest) * (0.75 + Math.random() / 4);
}

/** Whether an error may pass by itself. */
export function isTransient(error: unknown): error is A2AError {
  return (
    error instanceof A2AError && /^(CONNECTION_FAILED|TIMEOUT|UNAVAILABLE|RATE_LIMITED)$/.test(error.code)
  );
}

/** Waits to try a request again, or throws its error: one that is not `repeatable` must not have been taken. */
export async function beforeRetry(
  error: unknown,
  repeatable: boolean,
  count: number,
  retries = 4,
  signal?: AbortSignal,
): Promise<void> {
  if (!isTransient(error) || error.code === "TIMEOUT" || count >= retries) throw error;
  const { code, retryAfterMs = 0 } = error;
  const mayHaveRun = code === "CONNECTION_FAILED" && !wasNotSent(error);
  if ((mayHaveRun && !repeatable) || retryAfterMs > MAX_RETRY_AFTER_MS) throw error;
  await sleep(Math.max(retryAfterMs, backOff(count, 5000)), signal);
}
