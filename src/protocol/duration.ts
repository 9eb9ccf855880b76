import { quote } from "./errors.ts";

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** A length of time: milliseconds, or text such as `"30s"`, `"10m"`, `"2h"` or `"30d"`. */
export type Duration = number | `${number}${"ms" | "s" | "m" | "h" | "d"}`;

/** The longest delay that `setTimeout` keeps. It fires a longer one at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** A duration in milliseconds. Throws a `TypeError` that names the `option` when it is none. */
export function toMilliseconds(duration: Duration, option: string): number {
  const [, amount, unit = ""] =
    /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(typeof duration === "string" ? duration : "") ?? [];
  const milliseconds = typeof duration === "number" ? duration : Number(amount) * (UNITS[unit] ?? Number.NaN);
  if (milliseconds >= 0) return milliseconds;
  throw new TypeError(
    `${option} must be milliseconds or text such as "30s", "10m", "2h" or "30d", not ${quote(duration)}`,
  );
}
