import fc from "fast-check";
import { expect, test } from "vitest";
import { ENDPOINT, modern, SKILL } from "../../../test/cards/published.ts";
import { readFaultless } from "./faultless.ts";
import { readCard } from "./read.ts";

const FULL = modern({
  supportedInterfaces: [
    { ...ENDPOINT, protocolVersion: "0.3" },
    { ...ENDPOINT, tenant: "acme" },
    { ...ENDPOINT, protocolBinding: "GRPC", url: "agent.example:443" },
  ],
  provider: { organization: "Acme", url: "https://acme.example" },
  capabilities: { streaming: true, extensions: [{ uri: "urn:x", required: false, params: { a: [1] } }] },
  skills: [{ ...SKILL, examples: [], inputModes: ["image/png"], securityRequirements: [] }],
  signatures: [{ protected: "e30", signature: "c2ln" }],
  securitySchemes: {},
  securityRequirements: [],
});

const pathsIn = (value) =>
  typeof value === "object"
    ? Object.entries(value).flatMap(([key, inner]) => [
        [key],
        ...pathsIn(inner).map((path) => [key, ...path]),
      ])
    : [];

test("a faultless card is read here, into a copy", () => {
  expect({ card: readFaultless(FULL), problems: [] }).toEqual(readCard(FULL));
  expect(readFaultless(FULL).skills[0]).not.toBe(FULL.skills[0]);
});

test("a card with any changes is left to readCard, or read just as it would be there", () => {
  const texts = ["", " x ", "text", "rest", "1.0.0", "0.2", "9.9", "/a2a", "HTTP+JSON", "x".repeat(1025)];
  const values = [
    undefined,
    null,
    1,
    true,
    [],
    {},
    [""],
    [{}],
    { a: {} },
    [{ schemes: { a: {} } }],
    ...texts,
  ];
  const change = fc.tuple(
    fc.constantFrom(...pathsIn(FULL)),
    fc.constantFrom(...values),
    fc.option(fc.constantFrom("url", "icon_url", "tenant", "constructor"), { freq: 2 }),
  );
  let taken = 0;
  fc.assert(
    fc.property(fc.array(change, { minLength: 1, maxLength: 2 }), (changes) => {
      const json = structuredClone(FULL);
      for (const [path, value, otherKey] of changes) {
        const holder = path.slice(0, -1).reduce((outer, key) => outer?.[key], json);
        if (holder && typeof holder === "object") holder[otherKey ?? path.at(-1)] = structuredClone(value);
      }
      const sent = JSON.parse(JSON.stringify(json));
      const card = readFaultless(sent);
      if (!card) return;
      taken++;
      expect({ card, problems: [] }).toEqual(readCard(sent));
    }),
    { seed: 1, numRuns: 10_000 },
  );
  expect(taken).toBeGreaterThan(500);
});
