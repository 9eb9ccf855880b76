import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CARD_URL, ENDPOINT, modern, offering, old, SKILL } from "../../../test/cards/published.ts";
import { check } from "../../protocol/read.ts";
import { mergedCard } from "../../protocol/v03/card.ts";
import { lintCard } from "../lint.ts";
import { readCard } from "./read.ts";

const OLD_ENDPOINT = { ...ENDPOINT, protocolVersion: "0.3" };
const at = (fields) => ({ supportedInterfaces: [{ ...ENDPOINT, ...fields }] });
const KEY = { type: "apiKey", in: "header", name: "X-Key" };
const SECURED = {
  securitySchemes: { key: { apiKeySecurityScheme: { location: "header", name: "X-Key" } } },
  securityRequirements: [{ schemes: { key: { list: ["read"] } } }],
};

describe("a valid card", () => {
  test("of 1.0 reads as it is", () => {
    expect(readCard(modern(SECURED))).toEqual({ card: modern(SECURED), problems: [] });
  });

  test("of 0.3 keeps its interfaces, its scheme and its requirement", () => {
    const card = old({
      additionalInterfaces: [
        { url: ENDPOINT.url, transport: "JSONRPC" },
        { url: "agent.example:443", transport: "GRPC" },
      ],
      securitySchemes: { key: KEY },
      security: [{ key: ["read"] }],
      supportsAuthenticatedExtendedCard: true,
    });
    const grpc = { ...OLD_ENDPOINT, url: "agent.example:443", protocolBinding: "GRPC" };
    const fields = { supportedInterfaces: [OLD_ENDPOINT, grpc], capabilities: { extendedAgentCard: true } };
    expect(readCard(card)).toEqual({ card: modern({ ...SECURED, ...fields }), problems: [] });
  });

  test("of both versions reads as its 1.0 half", () => {
    const card = modern({ ...SECURED, supportedInterfaces: [ENDPOINT, OLD_ENDPOINT] });
    expect(readCard(JSON.stringify(mergedCard(card)))).toEqual({ card, problems: [] });
  });

  test("has its usable interfaces first, and 1.0 before 0.3", () => {
    const [ancient, custom] = [{ protocolVersion: "0.1" }, { protocolBinding: "urn:ws" }].map((fields) => ({
      ...ENDPOINT,
      ...fields,
    }));
    const { card } = readCard(modern({ supportedInterfaces: [ancient, custom, OLD_ENDPOINT, ENDPOINT] }));
    expect(card.supportedInterfaces).toEqual([ENDPOINT, OLD_ENDPOINT, custom, ancient]);
  });

  test("reads the same with a byte order mark and CRLF, as text or bytes", () => {
    const text = `\uFEFF${JSON.stringify(modern(), null, 2).replaceAll("\n", "\r\n")}\r\n`;
    for (const saved of [text, Buffer.from(text)])
      expect(readCard(saved)).toEqual({ card: modern(), problems: [] });
  });
});

// Each row: the card, the path of its one problem, words from the fix, and how the result differs from `modern()`.
test.each([
  ["an unknown key", modern({ homepage: "x" }), "homepage", "Remove", {}],
  ["an unknown key in an interface", offering({ weight: 1 }), "supportedInterfaces[0].weight", "Remove", {}],
  ["a key that would break a line", modern({ "a\nb": 1 }), '["a\\nb"]', "Remove", {}],
  ["a null", modern({ provider: null }), "provider", "Leave it out", {}],
  [
    "snake_case",
    modern({ capabilities: { push_notifications: true } }),
    "capabilities.push_notifications",
    "pushNotifications",
    { capabilities: { pushNotifications: true } },
  ],
  ["no protocolVersion", old({ protocolVersion: undefined }), "protocolVersion", "0.3.0", at(OLD_ENDPOINT)],
  [
    "1.x in the old shape",
    old({ protocolVersion: "1.0" }),
    "protocolVersion",
    "supportedInterfaces",
    at(OLD_ENDPOINT),
  ],
  [
    "an interface without a version",
    offering({ protocolVersion: undefined }),
    "supportedInterfaces[0].protocolVersion",
    "1.0",
    {},
  ],
  [
    "a version that is a number",
    offering({ protocolVersion: 1 }),
    "supportedInterfaces[0].protocolVersion",
    "text",
    {},
  ],
  [
    "transport for protocolBinding",
    offering({ protocolBinding: undefined, transport: "JSONRPC" }),
    "supportedInterfaces[0].transport",
    "protocolBinding",
    {},
  ],
  [
    "jsonrpc",
    offering({ protocolBinding: "jsonrpc" }),
    "supportedInterfaces[0].protocolBinding",
    "JSONRPC",
    {},
  ],
  ...["REST", "http", "HTTP_JSON"].map((protocolBinding) => [
    protocolBinding,
    offering({ protocolBinding }),
    "supportedInterfaces[0].protocolBinding",
    "HTTP+JSON",
    at({ protocolBinding: "HTTP+JSON" }),
  ]),
  ...["/a2a", "agent.example/a2a"].map((url) => [
    `the URL ${url}`,
    offering({ url }),
    "supportedInterfaces[0].url",
    "absolute",
    {},
  ]),
  [
    "a mode that is no media type",
    modern({ defaultInputModes: ["text"] }),
    "defaultInputModes[0]",
    "text/plain",
    {},
  ],
  ["no default modes", modern({ defaultOutputModes: undefined }), "defaultOutputModes", "Add", {}],
  ["one value for a list", modern({ defaultInputModes: "text/plain" }), "defaultInputModes", "list", {}],
  [
    "a skill without tags",
    modern({ skills: [{ ...SKILL, tags: undefined }] }),
    "skills[0].tags",
    "Add",
    { skills: [{ ...SKILL, tags: [] }] },
  ],
  [
    "a skill that is text",
    modern({ skills: ["find"] }),
    "skills[0]",
    "object",
    { skills: [{ id: "find", name: "find", description: "", tags: [] }] },
  ],
  [
    "capabilities as a list",
    modern({ capabilities: ["streaming", "search"] }),
    "capabilities",
    "object",
    { capabilities: { streaming: true } },
  ],
  ["a number for text", modern({ version: 2 }), "version", "value", { version: "2" }],
  [
    "an OpenAPI scheme in 1.0",
    modern({ ...SECURED, securitySchemes: { key: KEY } }),
    "securitySchemes.key",
    "apiKeySecurityScheme",
    SECURED,
  ],
  [
    "bare scopes in 1.0",
    modern({ ...SECURED, securityRequirements: [{ key: ["read"] }] }),
    "securityRequirements[0]",
    "schemes",
    SECURED,
  ],
  [
    "a requirement of no scheme",
    modern({ ...SECURED, securitySchemes: undefined }),
    "securityRequirements[0].key",
    "securitySchemes",
    { securityRequirements: SECURED.securityRequirements },
  ],
])("%s is mended and reported", (_, card, path, fix, fields) => {
  const problems = [expect.objectContaining({ path, fix: expect.stringContaining(fix) })];
  expect(readCard(card, CARD_URL)).toEqual({ card: modern(fields), problems });
});

test.each([
  ["<!doctype html><title>Sign in</title>", "is an HTML page"],
  ['{"name": "a",}', "is not valid UTF-8 JSON at position 13"],
  ["[]", "must be a JSON object, not a list"],
  [modern({ supportedInterfaces: [] }), "names no usable endpoint: it needs supportedInterfaces"],
  [offering({ url: "mailto:a@example.com" }), "names no usable endpoint: supportedInterfaces[0].url is"],
])("refusal %# names the URL and the cause", (card, cause) => {
  expect(() => readCard(card, CARD_URL)).toThrow(`The agent card at ${CARD_URL} ${cause}`);
});

test("any value in any place gives a card of the right types, or INVALID_CARD", () => {
  const whole = JSON.stringify(
    mergedCard(modern({ ...SECURED, ...at({ tenant: "t" }), provider: { url: "u", organization: "o" } })),
  );
  let places = 0;
  JSON.parse(whole, () => places++);
  const odd = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 }), fc.constant([[]]));
  fc.assert(
    fc.property(fc.nat(places - 2), odd, (place, value) => {
      let index = 0;
      const card = JSON.parse(whole, (_, given) => (index++ === place ? value : given));
      const findings = lintCard(card, CARD_URL);
      if (findings.some(({ message }) => message.startsWith("names no usable endpoint"))) return;
      const { violations = [] } = check("AgentCard", readCard(card, CARD_URL).card);
      expect(violations.filter(({ description }) => !/required|empty|at least/.test(description))).toEqual(
        [],
      );
    }),
    { seed: 1, numRuns: 2000 },
  );
});
