import fc from "fast-check";
import { expect, test } from "vitest";
import { fold } from "../protocol/fold.ts";
import { mergeChunks } from "./merge.ts";

const chunk = (artifact, flags) =>
  JSON.stringify({ artifactUpdate: { taskId: "t", contextId: "c", artifact, ...flags } });
const text = (text, flags = { append: true }) => chunk({ artifactId: "a", parts: [{ text }] }, flags);

function mergeAll(events) {
  const merged = [];
  for (let from = 0; from < events.length; ) {
    const { event = events[from], count = 1 } = mergeChunks(events, from) ?? {};
    merged.push(event);
    from += count;
  }
  return merged;
}

test("merged chunks fold into the same task as the chunks themselves", () => {
  const part = fc.oneof(
    { weight: 4, arbitrary: fc.record({ text: fc.constantFrom("", "a", "é\n") }) },
    fc.constantFrom({ text: "m", mediaType: "text/markdown" }, { text: "f", filename: "f" }, { data: 1 }),
  );
  const artifact = fc.record(
    {
      artifactId: fc.constantFrom("a", "a", "a", "b"),
      parts: fc.array(part, { minLength: 1, maxLength: 2 }),
      name: fc.constantFrom("x", "y"),
      metadata: fc.constantFrom({ a: 1 }, { a: 2, b: 1 }),
    },
    { requiredKeys: ["artifactId", "parts"] },
  );
  const flags = fc.constantFrom({ append: true }, { append: true }, { append: true, lastChunk: true }, {});
  const folded = (events) => events.reduce((task, event) => fold(task, JSON.parse(event)), undefined);
  fc.assert(
    fc.property(fc.array(fc.tuple(artifact, flags), { maxLength: 12 }), (pairs) => {
      const events = pairs.map((pair) => chunk(...pair));
      expect(folded(mergeAll(events))).toEqual(folded(events));
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test("merging stops at the last chunk, and keeps its mark", () => {
  const last = { append: true, lastChunk: true };
  expect(mergeAll([text("a", {}), text("b"), text("c", last), text("d")])).toEqual([
    text("abc", { lastChunk: true }),
    text("d"),
  ]);
});

test("a merged delivery stays under the 100 KB that JSON parsers take by default", () => {
  const merged = mergeAll(Array(1000).fill(text("語".repeat(500))));
  expect(merged.length).toBeLessThan(25);
  expect(Math.max(...merged.map((event) => Buffer.byteLength(event)))).toBeLessThan(100_000);
});
