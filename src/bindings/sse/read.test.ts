import { createParser } from "eventsource-parser";
import fc from "fast-check";
import { expect, test } from "vitest";
import { frameReader } from "./read.ts";

test("any stream, cut anywhere, gives the frames that eventsource-parser finds in it whole", () => {
  const name = fc.constantFrom(
    "data",
    "data:",
    "data: ",
    "data: ",
    "event",
    "event:",
    "event: ",
    "id:",
    ":",
    "",
  );
  const value = fc.constantFrom("", "", "x", " y ", "a:b", "data: z", "\u2028", "é🚀");
  const line = fc.tuple(name, value, fc.constantFrom("\n", "\r", "\r\n", "\n\n", "\r\n\r\n"));
  const cuts = fc.infiniteStream(fc.nat(12));
  let total = 0;
  fc.assert(
    fc.property(fc.array(line, { maxLength: 30 }), fc.boolean(), cuts, (lines, marked, sizes) => {
      const text = `${lines.flat().join("")}:\n`;
      const expected = [];
      createParser({ onEvent: ({ event, data }) => data && expected.push({ event, data }) }).feed(text);
      const read = frameReader(10_000);
      const frames = [];
      for (let rest = marked ? `\uFEFF${text}` : text; rest; ) {
        const size = sizes.next().value;
        frames.push(...read(rest.slice(0, size)));
        rest = rest.slice(size);
      }
      total += frames.length;
      expect(frames).toEqual(expected);
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(total).toBeGreaterThan(1000);
});

test("a frame is given as soon as it ends, also with a CR", () => {
  expect(frameReader(10)("data: a\r\r")).toEqual([{ event: undefined, data: "a" }]);
});

test("the limit holds for a whole frame, for many lines, and for a line that never ends", () => {
  const read = frameReader(4);
  expect([read("data: 1234"), read("\n\n")]).toEqual([[], [{ event: undefined, data: "1234" }]]);
  for (const text of ["data: 12345\n\n", "data\n".repeat(6), `:${"x".repeat(10)}`])
    expect(frameReader(4)(text)).toBeUndefined();
});
