import { expect, test } from "vitest";
import { newId } from "./ids.ts";

test("ids are distinct UUIDs of version 7 that start with the time", () => {
  const before = Date.now();
  const ids = Array.from({ length: 2000 }, newId);
  expect(new Set(ids).size).toBe(ids.length);
  for (const id of ids)
    expect(id).toMatch(/^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  const time = Number.parseInt(ids[0].slice(0, 13).replace("-", ""), 16);
  expect(time).toBeGreaterThanOrEqual(before);
  expect(time).toBeLessThanOrEqual(Date.now());
});
