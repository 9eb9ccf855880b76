// Each limit of a registry, at its last allowed value and at the next.

import { expect, test } from "vitest";
import { connectRegistry } from "../../src/registry/index.ts";
import { cardOf, names, registryOf } from "../registry/cards.ts";

test("a card of 1 MiB", async () => {
  const ofSize = (size) => (_request, response) =>
    response.end(JSON.stringify(cardOf("A", "Books")).padEnd(size));
  const { registry } = await registryOf({ fits: ofSize(2 ** 20), over: ofSize(2 ** 20 + 1) });
  expect((await registry.search()).agents).toMatchObject([
    { reachable: true },
    { reachable: false, problems: [{ message: expect.stringContaining("1048576") }] },
  ]);
});

test("32 words in 1,000 characters of a query, and 100 entries a page", async () => {
  const registry = await connectRegistry((await registryOf({ a: cardOf("Hotel", "Books") })).registry.url);
  const found = async (query, pageSize?) => names(await registry.search({ query, pageSize }));
  const afterWords = (count) => `${Array.from({ length: count }, (_, index) => `w${index}`).join(" ")} hotel`;
  expect([await found(afterWords(31)), await found(afterWords(32))]).toEqual([["Hotel"], []]);
  expect([await found(" hotel".padStart(1000, "w")), await found(" hotel".padStart(1001, "w"))]).toEqual([
    ["Hotel"],
    [],
  ]);
  expect(await found("hotel", 100)).toEqual(["Hotel"]);
  await expect(found("hotel", 101)).rejects.toThrow("100");
});
