import fc from "fast-check";
import { expect, test } from "vitest";
import { emptyListing } from "./listing.ts";
import { SearchIndex } from "./search-index.ts";

const change = fc.record({
  id: fc.nat(400),
  weight: fc.nat(300),
  reachable: fc.boolean(),
  removes: fc.nat(5),
});

test("after any changes, the pages are what sorting every match gives", () => {
  const property = fc.property(fc.array(change, { minLength: 300, maxLength: 600 }), (changes) => {
    const index = new SearchIndex();
    const model = new Map();
    for (const { id, weight, reachable, removes } of changes) {
      const url = String(id);
      if (removes === 0) {
        index.delete(url);
        model.delete(url);
        continue;
      }
      const { entry } = emptyListing(url);
      const terms = [[weight % 4 ? "hotel" : "flight", weight + 1]];
      index.set(url, { entry: { ...entry, reachable }, terms, mediaTypes: [] });
      model.set(url, weight % 4 ? weight + (reachable ? 1000 : 0) : undefined);
    }
    const expected = [...model.values()].filter(Boolean).sort((a, b) => b - a);
    const urls = [];
    for (let start = 0; start < expected.length + 7; start += 7) {
      const { agents, totalSize } = index.search({ query: "hotel", pageSize: 7, pageToken: String(start) });
      expect(totalSize).toBe(expected.length);
      urls.push(...agents.map(({ cardUrl }) => cardUrl));
    }
    expect(urls.map((url) => model.get(url))).toEqual(expected);
    expect(new Set(urls).size).toBe(urls.length);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});
