// What a real provider will not do on request: issue bad tokens, change keys at once, or fail.

import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { afterEach, expect, test, vi } from "vitest";
import { listenOnLoopback } from "../../../test/loopback.ts";
import { bearing, guardedBy, incomingOf } from "../../../test/security/calls.ts";
import { oauth2, openIdConnect } from "./oauth.ts";

const [first, second] = await Promise.all(
  ["first", "second"].map(async (kid) => {
    const { privateKey, publicKey } = await generateKeyPair("ES256");
    return { kid, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
  }),
);
const audience = "hotels";
const now = () => Math.floor(Date.now() / 1000);
const later = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

afterEach(() => vi.useRealTimers());

async function startIssuer() {
  const state = { keys: [first], fetches: 0, fault: undefined };
  const server = createServer((request, response) => {
    if (state.fault) return state.fault(response);
    if (request.url === "/.well-known/oauth-authorization-server/realm")
      return response.end(JSON.stringify({ issuer, jwks_uri: `${issuer}/keys` }));
    if (request.url !== "/realm/keys") return response.writeHead(404).end();
    state.fetches++;
    response.end(JSON.stringify({ keys: state.keys.map(({ jwk }) => jwk) }));
  });
  const issuer = `${(await listenOnLoopback(server)).url}/realm`;
  const claims = (more) => ({ iss: issuer, aud: audience, sub: "alice", exp: now() + 3600, ...more });
  const sign = (more = {}, { kid, privateKey } = first) =>
    new SignJWT(claims(more)).setProtectedHeader({ alg: "ES256", kid }).sign(privateKey);
  return { state, issuer, claims, sign, ...guardedBy(oauth2({ issuer, audience })) };
}

test("a token gives its subject, issuer, scopes and tenants", async () => {
  const { call, sign, issuer } = await startIssuer();
  const caller = { id: "alice", issuer, scopes: ["a", "b"], tenants: ["acme"] };
  expect(await call(bearing(await sign({ scope: "a b", tenant: "acme" })))).toMatchObject(caller);
  const other = { scp: ["a", "b"], tenant: ["acme"], aud: ["x", audience], nbf: now() + 20 };
  expect(await call(bearing(await sign(other)))).toMatchObject(caller);
  expect((await call(bearing(await sign({ tenant: "all" })))).tenants).toEqual(["all"]);
});

test.each([
  ["expired", ({ sign }) => sign({ exp: now() - 1 }), /has expired/],
  ["without an expiry", ({ sign }) => sign({ exp: undefined }), /no expiry/],
  ["not yet valid", ({ sign }) => sign({ nbf: now() + 600 }), /not valid yet/],
  ["for another audience", ({ sign }) => sign({ aud: `${audience}2` }), /another audience/],
  ["for no audience", ({ sign }) => sign({ aud: undefined }), /another audience/],
  ["from another issuer", ({ sign }) => sign({ iss: "https://other.example.com" }), /another issuer/],
  ["from no issuer", ({ sign }) => sign({ iss: undefined }), /another issuer/],
  ["about no one", ({ sign }) => sign({ sub: undefined }), /no subject/],
  ["bound to a key", ({ sign }) => sign({ cnf: { jkt: "abc" } }), /bound to a key/],
  ["unsigned", ({ claims }) => new UnsecuredJWT(claims()).encode(), /signature/],
  ["signed by another key", ({ sign }) => sign({}, { ...second, kid: "first" }), /signature/],
  ["signed by an unknown key", ({ sign }) => sign({}, second), /signature/],
  [
    "signed with a shared secret",
    ({ claims }) =>
      new SignJWT(claims()).setProtectedHeader({ alg: "HS256", kid: "first" }).sign(Buffer.from(first.jwk.x)),
    /signature/,
  ],
  ["not a JWT", () => "a.b.c", /not a JWT/],
])("a token that is %s is refused", async (_, make, reason) => {
  const issuer = await startIssuer();
  expect(await issuer.call(bearing(await make(issuer)))).toEqual({
    code: "UNAUTHENTICATED",
    message: expect.stringMatching(reason),
    challenge: 'Bearer realm="a2a", error="invalid_token"',
  });
});

test("a verified token is answered without waiting, until it expires", async () => {
  const { call, sign, authenticator } = await startIssuer();
  const sent = bearing(await sign({ exp: now() + 10 }));
  await call(sent);
  expect(authenticator.identify(incomingOf(sent))).toHaveProperty("caller.id", "alice");
  later(10);
  expect((await call(sent)).message).toMatch(/has expired/);
});

test("a new key counts at once, and the key that it replaced no longer does", async () => {
  const { call, sign, state } = await startIssuer();
  const old = bearing(await sign());
  expect((await call(old)).id).toBe("alice");
  state.keys = [second];
  expect((await call(bearing(await sign({}, second)))).id).toBe("alice");
  expect((await call(old)).code).toBe("UNAUTHENTICATED");
});

test("a withdrawn key stops counting within five minutes", async () => {
  const { call, sign, state } = await startIssuer();
  const sent = bearing(await sign());
  await call(sent);
  state.keys = [];
  later(300);
  expect((await call(sent)).code).toBe("UNAUTHENTICATED");
});

test("a token without a key id is tried against each key", async () => {
  const { call, sign, state } = await startIssuer();
  state.keys = [first, second];
  expect((await call(bearing(await sign({}, { ...second, kid: undefined })))).id).toBe("alice");
});

test("many tokens with unknown keys cost the provider one request", async () => {
  const { call, sign, state } = await startIssuer();
  await call(bearing(await sign()));
  const tokens = await Promise.all(
    Array.from({ length: 20 }, (_, n) => sign({}, { ...second, kid: `${n}` })),
  );
  await Promise.all(tokens.map((token) => call(bearing(token))));
  expect(state.fetches).toBe(2);
});

test.each([
  ["drops the connection", (response) => response.destroy(), /could not be read/],
  ["answers 500", (response) => response.writeHead(500).end("<html>"), /answered 500/],
  ["redirects", (response) => response.writeHead(302, { location: "/realm/keys" }).end(), /it redirects/],
  ["answers at length", (response) => response.end(" ".repeat(2 ** 21)), /1048576 bytes/],
  ["names another issuer", (response) => response.end('{"issuer":"https://b.example"}'), /names the issuer/],
])("a provider that %s lets no one in, and the log says why", async (_, fault, cause) => {
  const { call, sign, state, log } = await startIssuer();
  state.fault = fault;
  expect((await call(bearing(await sign()))).code).toBe("UNAVAILABLE");
  expect(log).toEqual([expect.stringMatching(cause)]);
});

test("calls succeed again when the provider is back", async () => {
  const { call, sign, state } = await startIssuer();
  const sent = bearing(await sign());
  state.fault = (response) => response.destroy();
  expect((await call(sent)).code).toBe("UNAVAILABLE");
  state.fault = undefined;
  expect((await call(sent)).id).toBe("alice");
});

test("of two providers, one that is down does not hold up the other's callers", async () => {
  const [down, up] = [await startIssuer(), await startIssuer()];
  down.state.fault = (response) => response.destroy();
  const { call, authenticator, log } = guardedBy(
    [down, up].map(({ issuer }, index) => openIdConnect({ name: `idp${index}`, issuer, audience })),
  );
  const sent = bearing(await up.sign());
  expect(await call(sent)).toMatchObject({ id: "alice", issuer: up.issuer });
  expect(authenticator.identify(incomingOf(sent))).toHaveProperty("caller.id", "alice");
  expect(log).toEqual([]);
});

test("a new key is found for a token without a kid, and an entry that is no key is passed over", async () => {
  const { call, sign, state } = await startIssuer();
  expect((await call(bearing(await sign({}, { ...first, kid: undefined })))).id).toBe("alice");
  state.keys = [{ jwk: null }, second];
  expect((await call(bearing(await sign({}, { ...second, kid: undefined })))).id).toBe("alice");
});
