// Each scheme through a real server, on every binding and version.

import { once } from "node:events";
import { connect } from "node:tls";
import { SignJWT, UnsecuredJWT } from "jose";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { apiKeysFromEnvironment } from "../../src/auth/server/api-key.ts";
import {
  allOf,
  apiKey,
  basic,
  bearer,
  customScheme,
  mutualTls,
  oauth2,
  openIdConnect,
} from "../../src/server/index.ts";
import { createAuthority } from "../certificates.ts";
import { startIdentityProvider } from "../identity-provider.ts";
import { message, startServer } from "../servers.ts";
import { bearing } from "./calls.ts";
import { callBy, keyed, request, WAYS, WHO } from "./ways.ts";

const provider = await startIdentityProvider();
const trusted = { issuer: provider.issuer, audience: provider.audience };
afterAll(() => provider.close());

const authority = createAuthority();
const { ca } = authority;
const tls = { ...authority.server(), ca };
const certified = { tls: { ca, ...authority.client("billing") } };
// Its authority has the name of the real one, so that a client presents it.
const selfMade = { tls: { ca, ...createAuthority().client("billing") } };
const keys = { alice: "key-of-alice" };

describe.each(WAYS)("by $binding $version", (way) => {
  async function guarded(auth, options = {}, agent = WHO) {
    const { server } = await startServer(agent, { auth, grpc: { port: 0 }, ...options });
    return (sent, fields, operation = "SendMessage") =>
      callBy(server, way, operation, { message: message("hi", fields) }, sent);
  }
  const admits = (id) => ({ status: 200, text: expect.stringContaining(`called by ${id} `) });
  const challenges = (text) => ({
    status: 401,
    headers: { "www-authenticate": expect.stringContaining(text) },
  });

  test("each alternative lets its caller in, and a call with none is told of them all", async () => {
    const card = { apiKeySecurityScheme: { location: "header", name: "X-Badge" } };
    const send = await guarded([
      apiKeysFromEnvironment("alice:key1,bob:key2"),
      apiKey({ name: "session", cookie: "session", keys: { carol: "cookie-of-carol" } }),
      basic({ users: { dave: "pass:wörd" } }),
      bearer({ tokens: { erin: "token-of-erin" } }),
      openIdConnect(trusted),
      customScheme({ card, verify: async (call) => call.header("x-badge") === "7" && "frank" }),
    ]);
    const password = `Basic ${Buffer.from("dave:pass:wörd").toString("base64")}`;
    expect(await send(keyed("key2"))).toMatchObject(admits("bob"));
    expect(await send({ headers: { cookie: "a=b; session=cookie-of-carol" } })).toMatchObject(
      admits("carol"),
    );
    expect(await send({ headers: { authorization: password } })).toMatchObject(admits("dave"));
    expect(await send(bearing("token-of-erin"))).toMatchObject(admits("erin"));
    expect(await send(bearing(await provider.token()))).toMatchObject(admits("service"));
    expect(await send({ headers: { "x-badge": "7" } })).toMatchObject(admits("frank"));
    const refused = await send();
    for (const scheme of ["ApiKey", "Basic", "Bearer"]) expect(refused).toMatchObject(challenges(scheme));
  });

  test.skipIf(way.binding === "GRPC")("a key may be in the query", async () => {
    const send = await guarded(apiKey({ query: "key", keys }));
    expect(await send({ query: { key: keys.alice } })).toMatchObject(admits("alice"));
    expect(await send({ query: { key: "other" } })).toMatchObject(challenges('in="query"'));
  });

  test("an expired, unsigned, wrongly signed or wrong-audience token gets 401", async () => {
    const send = await guarded(oauth2(trusted));
    const claims = { iss: provider.issuer, aud: provider.audience, sub: "service", exp: 4e9 };
    const [head, , signature] = (await provider.sign()).split(".");
    const tokens = [
      await provider.sign({ exp: Math.floor(Date.now() / 1000) - 1 }),
      new UnsecuredJWT(claims).encode(),
      await new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).sign(new Uint8Array(32)),
      [head, (await provider.sign({ sub: "admin" })).split(".")[1], signature].join("."),
      await provider.token({ resource: "https://another.example" }),
    ];
    for (const token of tokens) expect(await send(bearing(token))).toMatchObject(challenges("invalid_token"));
  });

  test("a verifier that throws gives 401, and nothing of its error", async () => {
    const send = await guarded(bearer({ verify: (token) => JSON.parse(token) }));
    const refused = await send(bearing("not-json"));
    expect(refused).toMatchObject(challenges("Bearer"));
    expect(refused.text).not.toContain("not-json");
  });

  test("an unreachable provider gives 503, for a JWT and an opaque token", async () => {
    const token = await provider.token();
    provider.settings.down = true;
    onTestFinished(() => void Object.assign(provider.settings, { down: false }));
    for (const introspection of [
      undefined,
      { clientId: "introspector", clientSecret: "introspector-secret" },
    ]) {
      const send = await guarded(openIdConnect({ ...trusted, introspection }));
      expect(await send(bearing(token))).toMatchObject({ status: 503, headers: { "retry-after": "2" } });
    }
  });

  test("403 names the scope that a skill or the whole agent needs", async () => {
    const agent = { skills: { book: { description: "Books", scopes: ["hotels.book"], ...WHO } } };
    const send = await guarded(oauth2({ ...trusted, requiredScopes: ["read"] }), {}, agent);
    const granted = async (...scopes) => send(bearing(await provider.token({ scopes })));
    const lacks = (scope) => ({ status: 403, message: expect.stringContaining(`the scope "${scope}"`) });
    expect(await granted("hotels.book")).toMatchObject(lacks("read"));
    const challenge = 'Bearer realm="a2a", error="insufficient_scope", scope="read hotels.book"';
    const narrow = bearing(await provider.token({ scopes: ["read"] }));
    for (const operation of ["SendMessage", "SendStreamingMessage"])
      expect(await send(narrow, {}, operation)).toMatchObject({
        ...lacks("hotels.book"),
        headers: { "www-authenticate": challenge },
      });
    expect(await granted("read", "hotels.book")).toMatchObject(admits("service"));
  });

  test("mutual TLS takes only its authority's certificates, and leaves room for another scheme", async () => {
    const send = await guarded([mutualTls(), apiKey({ keys })], { tls });
    expect(await send(certified)).toMatchObject(admits("CN=billing"));
    expect(await send({ tls: { ca }, ...keyed(keys.alice) })).toMatchObject(admits("alice"));
    expect(await send({ tls: { ca } })).toMatchObject(challenges("MutualTLS"));
    // OpenSSL may end the handshake over a bad signature, before any call is made.
    const forged = await send(selfMade).catch(() => ({ status: 503 }));
    expect([401, 503]).toContain(forged.status);
    const foreign = { tls: { ca, ...createAuthority("Other CA").client("billing") } };
    expect(await send(foreign)).toMatchObject(challenges("MutualTLS"));
  });

  test("a combination needs both credentials, and the token says who calls", async () => {
    const send = await guarded(allOf(mutualTls(), oauth2(trusted)), { tls });
    const token = bearing(await provider.token());
    expect(await send({ ...certified, ...token })).toMatchObject(admits("service"));
    expect((await send(certified)).status).toBe(401);
    expect((await send({ tls: { ca }, ...token })).status).toBe(401);
  });
});

test("a connection cannot shake hands again, and so keeps the certificate that was verified", async () => {
  const { url } = await startServer(WHO, { auth: mutualTls(), tls });
  const socket = connect({
    host: "127.0.0.1",
    port: new URL(url).port,
    maxVersion: "TLSv1.2",
    ...certified.tls,
  });
  onTestFinished(() => void socket.destroy());
  await once(socket, "secureConnect");
  const outcome = await new Promise((resolve) =>
    socket.on("error", resolve).resume().renegotiate({}, resolve),
  );
  expect(String(outcome)).toMatch(/no renegotiation/);
});

test("the card is public, and declares what guards the calls, for readers of both versions", async () => {
  const agent = { skills: { book: { description: "Books", scopes: ["hotels.book"], ...WHO } } };
  const { url } = await startServer(agent, { auth: [apiKey({ keys }), oauth2(trusted)] });
  const card = JSON.parse((await request(`${url}/.well-known/agent-card.json`)).text);
  expect(card.securitySchemes).toMatchObject({
    apiKey: { type: "apiKey", apiKeySecurityScheme: { location: "header", name: "X-API-Key" } },
    oauth2: { oauth2SecurityScheme: { flows: { clientCredentials: { tokenUrl: provider.tokenUrl } } } },
  });
  expect(card.security).toEqual([{ apiKey: [] }, { oauth2: [] }]);
  expect(card.skills[0].securityRequirements).toEqual([{ schemes: { oauth2: { list: ["hotels.book"] } } }]);
});
