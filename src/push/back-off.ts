import { retryAfterMs } from "../protocol/retry-after.ts";

const GROWTH = 1.5;
const MAX_WAIT_MS = 15 * 60 * 1000;
const MAX_RETRY_AFTER_MS = 60 * 60 * 1000;

/**
 * How long to wait after a delivery's latest failure. A random half of it keeps the webhooks of one outage from
 * coming back together. `Retry-After` can only lengthen it.
 */
export function retryDelay(failures: number, firstMs: number, retryAfter?: string): number {
  const longest = Math.min(firstMs * GROWTH ** (failures - 1), Math.max(MAX_WAIT_MS, firstMs));
  const jitter = (longest * Math.random()) / 2;
  return Math.ceil(
    Math.max(longest / 2, Math.min(retryAfterMs(retryAfter) ?? 0, MAX_RETRY_AFTER_MS)) + jitter,
  );
}
