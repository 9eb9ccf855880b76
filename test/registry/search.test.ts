import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { connectRegistry } from "../../src/registry/index.ts";
import { termsOf } from "../../src/registry/words.ts";
import { startServer, tempFolder } from "../servers.ts";
import { cardOf, names, registryOf } from "./cards.ts";

const CARDS = {
  spam: cardOf("Deals", "hotel ".repeat(500), {}, { defaultInputModes: ["*/*"] }),
  flights: cardOf("Flight Desk", "Books flights", { id: "bookFlight", tags: ["Travel"] }),
  hotels: cardOf("Hôtel Finder", "Books hotels in Zürich and other cities", { id: "book", tags: ["travel"] }),
  photos: cardOf("Photo Lab", "Crops photos NEAR faces", {
    inputModes: ["image/*"],
    outputModes: ["application/pdf"],
  }),
  weather: cardOf("天気予報", "東京の天気を調べます"),
};

test("searches rank and filter", async () => {
  const registry = await connectRegistry((await registryOf(CARDS)).registry.url);
  for (const [search, found] of [
    ["hotel", ["Hôtel Finder", "Deals"]],
    ["I need to book a flight", ["Flight Desk", "Hôtel Finder"]],
    ["ZURICH", ["Hôtel Finder"]],
    ["Zu\u0308rich", ["Hôtel Finder"]],
    ["city", ["Hôtel Finder"]],
    ["cropping", ["Photo Lab"]],
    ["天気", ["天気予報"]],
    ["submarine", []],
    [{ tag: "TRAVEL" }, ["Flight Desk", "Hôtel Finder"]],
    [{ tag: "travel", query: "hotels" }, ["Hôtel Finder"]],
    [{ skill: "book", query: null, pageToken: "" }, ["Hôtel Finder"]],
    [{ mediaType: "image/png" }, ["Photo Lab"]],
    [{ mediaType: "Application/*" }, ["Photo Lab"]],
    [{ mediaType: "image/png", tag: "travel" }, []],
    // Search syntax is text.
    ['"flight', ["Flight Desk"]],
    ["NEAR(", ["Photo Lab"]],
    ["-flight* OR", ["Flight Desk"]],
    ["'; DROP TABLE agents; --", []],
    ["%", []],
    ["constructor __proto__", []],
  ])
    expect([search, names(await registry.search(search))]).toEqual([search, found]);
});

test.each(["movie movies", "city cities", "day days", "query queried querying", "fly flies flying"])(
  "%s are one term",
  (words) => expect(new Set(termsOf(words)).size).toBe(1),
);

test("any text is a query, and pages hold each result once", async () => {
  const { registry } = await registryOf(CARDS);
  const query = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("", "books", "work hotel"));
  const property = fc.asyncProperty(query, fc.integer({ min: 1, max: 6 }), async (query, pageSize) => {
    const all = await registry.search(query);
    const paged = [];
    let pageToken = "";
    do {
      const page = await registry.search({ query, pageSize, pageToken });
      paged.push(...names(page));
      pageToken = page.nextPageToken;
    } while (pageToken);
    expect([paged, paged.length]).toEqual([names(all), all.totalSize]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("any client can search with plain text or with the skill, and nothing is written", async () => {
  const folder = tempFolder();
  const { registry, site } = await registryOf(CARDS, { store: join(folder, "registry.db") });
  const files = () => readdirSync(folder).map((name) => [name, statSync(join(folder, name)).size]);
  const before = files();
  const agent = await connect(registry.url);
  for (const result of [
    await agent.send("flights"),
    await agent.send("flights", { skill: "search" }),
    await agent.skills.search({ query: "flights" }),
  ])
    expect(result.data).toMatchObject({
      agents: [{ cardUrl: site.at("flights") }],
      nextPageToken: "",
      totalSize: 1,
    });
  expect(files()).toEqual(before);
});

test("a bad search names its field, and another agent is no registry", async () => {
  const { registry } = await registryOf({});
  const remote = await connectRegistry(registry.url);
  const agent = await connect(registry.url);
  for (const search of [
    { pageSize: 101 },
    { pageSize: 0 },
    { pageToken: "junk" },
    { query: 7 },
    { tags: "a" },
  ]) {
    const refusal = { code: "INVALID_PARAMS", message: expect.stringContaining(Object.keys(search)[0]) };
    await expect(remote.search(search)).rejects.toMatchObject(refusal);
    await expect(agent.skills.search(search)).rejects.toMatchObject(refusal);
  }
  await expect(connectRegistry((await startServer({ run() {} })).url)).rejects.toThrow("is not a registry");
});

test("large entries shorten a page, and fail no search", async () => {
  const long = (index) => `${index}`.padEnd(300, "x");
  const skills = Array.from({ length: 150 }, (_, index) => ({
    id: long(index),
    name: long(index),
    description: "d",
    tags: [long(index)],
  }));
  const cards = Array.from({ length: 20 }, (_, index) => [
    index,
    cardOf(`Big ${index}`, "Big", {}, { skills }),
  ]);
  const { registry } = await registryOf(Object.fromEntries(cards));
  const { data } = await (await connect(registry.url)).skills.search({ pageSize: 100 });
  expect(data).toMatchObject({ agents: { length: 5 }, nextPageToken: "5", totalSize: 20 });
});
