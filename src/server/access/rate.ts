// The rate limit of each caller. A node counts its own calls only.

import ipaddr from "ipaddr.js";
import { BoundedMap } from "../../auth/server/bounded-map.ts";
import { type Duration, toMilliseconds } from "../../protocol/duration.ts";
import { A2AError } from "../../protocol/errors.ts";
import type { Incoming } from "../../protocol/incoming.ts";
import { isObject } from "../../protocol/json.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";

/** A caller may make `requests` calls at once, and earns them back evenly over `per`. */
export interface RateLimit {
  requests: number;
  per: Duration;
}

const MAX_CALLERS = 200_000;

/** What an anonymous caller is counted by. Those whose address the host does not tell share one count. */
export function addressOf(incoming: Incoming, trustProxy: boolean): string {
  // The last entry is the trusted proxy's own. A caller can write any that come before it.
  const told = trustProxy ? incoming.header("x-forwarded-for")?.split(",").at(-1)?.trim() : undefined;
  // Some proxies add the port, which differs for each connection.
  const address = (told ?? incoming.remoteAddress() ?? "").replace(
    /^\[(.*)](?::\d+)?$|^([\d.]+):\d+$/,
    "$1$2",
  );
  if (!address.includes(":") || !ipaddr.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  // One subscriber holds a whole /64.
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(":") : parsed.toString();
}

/** Gives the function that counts a call by `key`, and throws `RATE_LIMITED` for one too many. */
export function rateLimiter(limit: RateLimit): (key: string) => void {
  const example = 'rateLimit takes the form { requests: 600, per: "1m" }, with both above zero';
  if (!isObject(limit)) throw new TypeError(example);
  refuseUnknownKeys(limit, ["requests", "per"], "rateLimit");
  const { requests } = limit;
  const windowMs = toMilliseconds(limit.per, "rateLimit.per");
  if (!Number.isInteger(requests) || requests < 1 || !(windowMs > 0 && windowMs < Infinity))
    throw new TypeError(example);
  const perMs = requests / windowMs;
  const buckets = new BoundedMap<{ left: number; at: number }>(MAX_CALLERS);

  return (key) => {
    const now = performance.now();
    const bucket = buckets.get(key) ?? { left: requests, at: now };
    // Set on every call, so that it is idle callers whom the map forgets.
    buckets.set(key, bucket);
    bucket.left = Math.min(requests, bucket.left + (now - bucket.at) * perMs);
    bucket.at = now;
    if (bucket.left < 1) {
      throw new A2AError("RATE_LIMITED", `A caller may make ${requests} calls in ${windowMs / 1000} s`, {
        retryAfterMs: Math.ceil((1 - bucket.left) / perMs),
      });
    }
    bucket.left--;
  };
}
