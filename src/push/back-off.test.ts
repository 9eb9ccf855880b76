import { expect, test } from "vitest";
import { retryDelay } from "./back-off.ts";

const soon = new Date(Date.now() + 600_000).toUTCString();

test.each([
  [1, undefined, 500, 1000],
  [3, undefined, 1125, 2250],
  [5000, undefined, 450_000, 900_000],
  [1, "30", 30_000, 30_500],
  [1, soon, 540_000, 600_500],
  [1, "99999999999", 3_600_000, 3_600_500],
  [1, "0", 500, 1000],
  [1, "later", 500, 1000],
])(
  "after %i failures and Retry-After %s, waits are spread from %i to %i ms",
  (failures, header, least, most) => {
    const waits = Array.from({ length: 200 }, () => retryDelay(failures, 1000, header));
    expect(Math.min(...waits)).toBeGreaterThanOrEqual(least);
    expect(Math.max(...waits)).toBeLessThanOrEqual(most);
    expect(new Set(waits).size).toBeGreaterThan(50);
  },
);
