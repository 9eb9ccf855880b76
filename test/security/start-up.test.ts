// Options that would leave a server less guarded than it looks.

import { expect, test } from "vitest";
import { allOf, apiKey, basic, bearer, createServer, mutualTls, oauth2 } from "../../src/server/index.ts";
import { startServer } from "../servers.ts";
import { WHO } from "./ways.ts";

const SECRET = "0123456789abcdef0123456789abcdef";
const auth = apiKey({ keys: { alice: SECRET } });
const book = { description: "Books", scopes: ["hotels.book"], ...WHO };

test.each([
  [{ publicUrl: "https://agent.example" }, /has no auth/],
  [{ auth: null }, /auth takes schemes/],
  [{ auth: false }, /auth takes schemes/],
  [{ auth: [] }, /auth is an empty list/],
  [{ auth: mutualTls() }, /mutualTls\(\) needs tls/],
  [{ access: () => "all" }, /access needs a scheme in auth/],
  [{ auth, authorize: true }, /authorize must be a function/],
  [{ auth, belongs: () => true }, /belongs needs tenants/],
  [{ tenants: "acme" }, /tenants must be a list/],
  [{ tenants: ["a/b"] }, /A tenant's id/],
  [{ tenants: ["tasks"] }, /cannot be called "tasks"/],
  [{ rateLimit: 100 }, /rateLimit takes the form/],
  [{ rateLimit: { requests: 0, per: "1m" } }, /rateLimit takes the form/],
  [{ rateLimit: { requests: 1 } }, /rateLimit\.per/],
  [{ cors: true }, /cors needs origins/],
  [{ cors: "app.example" }, /cors takes origins/],
  [{ cors: { origins: "*", credentials: true } }, /cannot have credentials with "\*"/],
])("%o is refused", async (options, text) => {
  await expect(startServer(WHO, options)).rejects.toThrow(text);
});

test.each([[undefined], ["none"], [auth]])(
  "a skill whose scope no scheme can grant is refused",
  async (auth) => {
    await expect(startServer({ skills: { book } }, { auth })).rejects.toThrow(
      /"hotels.book", which no scheme/,
    );
  },
);

test.each(["schlüssel", "two\nlines"])("the key %j, which could never be sent, is refused", (key) => {
  expect(() => apiKey({ keys: { alice: key } })).toThrow(/no header can carry/);
});

test.each(["read write", "réserver", 'a"b', ""])(
  "the scope %j, which no token could carry, is refused",
  async (scope) => {
    const verify = () => "alice";
    expect(() => apiKey({ verify, requiredScopes: [scope] })).toThrow(/List each scope by itself/);
    const agent = { skills: { book: { ...book, scopes: [scope] } } };
    await expect(startServer(agent, { auth: apiKey({ verify }) })).rejects.toThrow(/scope/);
  },
);

test("a key that no cookie can carry, and a password together with a token, are refused", () => {
  expect(() => apiKey({ cookie: "key", keys: { alice: "a;b" } })).toThrow(/a cookie cannot carry/);
  const verify = () => "alice";
  expect(() => allOf(basic({ verify }), bearer({ verify }))).toThrow(/one Authorization header/);
});

test("a card that holds a password as its header has it is refused", async () => {
  const description = `Send Authorization: Basic ${btoa(`alice:${SECRET}`)}`;
  const auth = basic({ users: { alice: SECRET } });
  await expect(startServer({ ...WHO, description }, { auth })).rejects.toThrow(/own secrets/);
});

test("createServer does not take an unset variable for a choice", async () => {
  const agent = { name: "Test", description: "A test", ...WHO };
  await expect(createServer(agent, { auth: undefined, store: "memory" })).rejects.toThrow(/needs auth/);
});

const issuer = "https://login.example";
const introspection = { clientId: "agent", clientSecret: SECRET };

test.each([
  ["a key", { auth }],
  [
    "a client secret",
    { auth: oauth2({ issuer, audience: "agent", tokenUrl: `${issuer}/token`, introspection }) },
  ],
  ["the key of webhooks", { push: { key: SECRET } }],
])("a card that holds %s is refused, by an error that does not", async (_, options) => {
  const skills = { ask: { description: "Asks", examples: [`curl -H "Key: ${SECRET}"`], ...WHO } };
  const error = await startServer({ skills }, options).catch((error) => error);
  expect(error.message).toMatch(/^card.skills\[0].examples\[0] holds one of this server's own secrets/);
  expect(error.stack).not.toContain(SECRET);
});
