// Any card is read into the 1.0 shape or refused with INVALID_CARD, and the linter never throws.

import fc from "fast-check";
import { expect, test } from "vitest";
import { lintCard } from "../../src/card/lint.ts";
import { readFaultless } from "../../src/card/read/faultless.ts";
import { readCard } from "../../src/card/read/read.ts";
import { skillSchemasOf } from "../../src/card/skill-schemas.ts";
import { readReply } from "../../src/protocol/read.ts";
import { mergedCard, protoCard } from "../../src/protocol/v03/card.ts";
import { arbitrary } from "../arbitraries.ts";
import { holds, mutatedBytes, mutatedJson, mutatedText, valueOrRefusal } from "./mutations.ts";

const CARD_URL = "https://agent.example/.well-known/agent-card.json";
const endpoint = fc.record({
  url: fc.oneof(
    fc.constant("https://agent.example/a2a"),
    mutatedText(fc.constant("http://agent.example:80/a")),
  ),
  protocolBinding: fc.constantFrom("JSONRPC", "HTTP+JSON", "GRPC"),
  protocolVersion: fc.constantFrom("0.3", "1.0"),
});
const modern = fc
  .tuple(arbitrary("AgentCard"), fc.array(endpoint, { minLength: 1, maxLength: 2 }))
  .map(([card, supportedInterfaces]) => ({ ...card, supportedInterfaces }));
const plain = modern.map(({ name, description, version, supportedInterfaces, capabilities }) => ({
  ...{ name, description, version, supportedInterfaces, capabilities },
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "a", name, description, tags: ["a"] }],
}));
const valid = fc.oneof(plain, modern, modern.map(mergedCard), modern.map(protoCard));

function expectReadOrRefused(source) {
  const reading = valueOrRefusal(
    () => readCard(source, CARD_URL),
    ({ code }) => code === "INVALID_CARD",
  );
  const findings = lintCard(source, CARD_URL);
  for (const { path, message, fix } of findings) expect(path + message + fix).not.toMatch(/[\n\r]/);
  if (!reading) return expect(findings).not.toEqual([]);
  const { card, problems } = reading;
  // The cards of 0.3 may have several flows in a scheme, which the reader keeps.
  const { securitySchemes: _, ...rest } = card;
  readReply("AgentCard", rest);
  mergedCard(card);
  skillSchemasOf(card);
  for (const { url, protocolBinding } of card.supportedInterfaces)
    if (protocolBinding === "JSONRPC") expect(new URL(url).protocol).toMatch(/^https?:$/);
  const faultless = readFaultless(source);
  if (faultless) expect({ card: faultless, problems: [] }).toEqual({ card, problems });
}

test("cards with wrong fields", () => holds(mutatedJson(valid), expectReadOrRefused, 150));

test("cards with wrong bytes", () =>
  holds(mutatedBytes(valid.map((card) => Buffer.from(JSON.stringify(card)))), expectReadOrRefused, 50));
