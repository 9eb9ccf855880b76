import { expect, test } from "vitest";
import { CARD_URL, modern, offering, old, SKILL } from "../../test/cards/published.ts";
import { lintCard } from "./lint.ts";
import { generateSigningKey, signCard } from "./sign.ts";

const summary = (card) =>
  lintCard(card, CARD_URL).map(({ level, section, path }) => `${level} ${section} ${path}`.trim());
const securedBy = (scheme) =>
  modern({ securitySchemes: { a: scheme }, securityRequirements: [{ schemes: { a: {} } }] });
const keyIn = (location) => ({ apiKeySecurityScheme: { location, name: "key" } });
const flowing = (flows) => securedBy({ oauth2SecurityScheme: { flows } });
const withParams = (params) => modern({ capabilities: { extensions: [{ uri: "urn:a", params }] } });
const RANDOM = "q7Zp2Lm9Xc4Vb8Nn1Tr6";

test("a valid card of either version has no findings, signed or not", async () => {
  const signed = await signCard(securedBy(keyIn("header")), await generateSigningKey());
  expect([modern(), old(), signed].flatMap(summary)).toEqual([]);
});

test.each([
  ["error 8.2", "<html>"],
  ["error 8.3.1", modern({ supportedInterfaces: undefined })],
  ["error 4.4.5 skills[0].tags", modern({ skills: [{ ...SKILL, tags: undefined }] })],
  ["error 5.5 icon_url", modern({ icon_url: "https://agent.example/a.png" })],
  ["warning 4.4.1 homepage", modern({ homepage: "x" })],
  ["error 5.7 description", modern({ description: " " })],
  ["error 5.7 skills", modern({ skills: [] })],
  ["warning 5.7 skills", old({ skills: [] })],
  ["error 4.4.5 skills[1].id", modern({ skills: [SKILL, SKILL] })],
  ["error 8.3.1 url", old({ url: "http://localhost:9999" })],
  ["error 8.3.1 supportedInterfaces[0].url", offering({ url: "0.0.0.0:50051", protocolBinding: "GRPC" })],
  ["warning 7.1 supportedInterfaces[0].url", offering({ url: "http://agent.example" })],
  ["warning 3.6 supportedInterfaces[0].protocolVersion", offering({ protocolVersion: "1.0.1" })],
  ["warning 5.8 supportedInterfaces[0].protocolBinding", offering({ protocolBinding: "websocket" })],
  ["error 3.6", old({ protocolVersion: "0.1.0" })],
  ["error 4.6.1 capabilities.extensions[0].uri", modern({ capabilities: { extensions: [{}] } })],
  ["error 13.3 capabilities.extendedAgentCard", modern({ capabilities: { extendedAgentCard: true } })],
  ["warning 7.3 securitySchemes", modern({ securitySchemes: { a: keyIn("header") } })],
  ["warning 4.5.2 securitySchemes.a", securedBy(keyIn("query"))],
  ["error 4.5.2 securitySchemes.a", securedBy(keyIn("body"))],
  ["error 4.5.7 securitySchemes.a", flowing({})],
  ["warning 4.5.7 securitySchemes.a", flowing({ implicit: {} })],
  [
    "error 7.1 securitySchemes.a",
    flowing({ clientCredentials: { tokenUrl: "http://id.example", scopes: {} } }),
  ],
])("%s", (finding, card) => {
  expect(summary(card)).toEqual([finding]);
});

test("errors come first", () => {
  expect(summary(modern({ homepage: "x", name: "" }))).toEqual(["error 5.7 name", "warning 4.4.1 homepage"]);
});

test.each([
  ["description", modern({ description: `Send Authorization: Bearer ${RANDOM}` })],
  ["description", modern({ description: `Use the API key: ${RANDOM}` })],
  ["description", modern({ description: `eyJhbGciOiJub25l.eyJzdWIiOiJhIn0.${RANDOM}` })],
  ["skills[0].examples[0]", modern({ skills: [{ ...SKILL, examples: [`Try sk-${RANDOM}`] }] })],
  ["supportedInterfaces[0].url", offering({ url: `https://me:${RANDOM}@agent.example` })],
  ["supportedInterfaces[0].url", offering({ url: `/a2a?key=${RANDOM}` })],
  ["capabilities.extensions[0].params.clientSecret", withParams({ clientSecret: RANDOM })],
  ["capabilities.extensions[0].params", withParams({ kty: "EC", d: RANDOM })],
  ["authentication.credentials", old({ authentication: { credentials: RANDOM } })],
  ["url", old({ url: `ftp://me:${RANDOM}@agent.example` })],
  ["", modern({ [`sk-${RANDOM}`]: true })],
])("a credential in %j is flagged, and shown nowhere (%#)", (path, card) => {
  expect(summary(card)).toContain(`error 14.3 ${path}`.trim());
  expect(JSON.stringify(lintCard(card, CARD_URL))).not.toContain(RANDOM);
});

test("text that is not JSON is not repeated either", () => {
  expect(JSON.stringify(lintCard(`{"pin": "${RANDOM}",}`))).not.toContain(RANDOM);
});

test.each([
  "Send Authorization: Bearer YOUR_TOKEN_GOES_HERE_123",
  "Bearer authentication/authorization is required",
  "Connect to postgres://user:password@host, with ?token=<token>",
  "Explains task-management-for-2025-teams, with sk-learn-pipelines-and-more",
  "The price of a token: 12345678",
])("%j is no credential", (description) => {
  expect(summary(modern({ description }))).toEqual([]);
});

test("the findings of a huge card are bounded", () => {
  const skills = Array.from({ length: 2000 }, () => ({ id: "same" }));
  expect(lintCard(modern({ skills }))).toHaveLength(400);
});
