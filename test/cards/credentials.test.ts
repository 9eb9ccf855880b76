// Each kind of credential, from `connect` to a handler, and where a credential may not go.

import { createServer } from "node:http";
import { afterAll, describe, expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import {
  allOf,
  apiKey,
  basic,
  bearer,
  generateSigningKey,
  mutualTls,
  oauth2,
  openIdConnect,
  publicKeys,
} from "../../src/server/index.ts";
import { createAuthority } from "../certificates.ts";
import { startIdentityProvider } from "../identity-provider.ts";
import { listenOnLoopback } from "../loopback.ts";
import { startServer } from "../servers.ts";
import { ENDPOINT, modern } from "./published.ts";

const KEY = "alice-key-0001";
const keys = { alice: KEY };
const whoAmI = { run: (task) => task.caller.id };
const { ca, ...authority } = createAuthority();
const serverPair = authority.server();

const idp = await startIdentityProvider();
afterAll(() => idp.close());

const provider = () => ({ issuer: idp.issuer, audience: idp.audience });
const service = () => ({ issuer: idp.issuer, clientId: "service", clientSecret: "service-secret" });

/** Serves an agent on every binding, and connects with credentials that may also go to its gRPC port. */
async function connected(served, { credentials, ...options }, agent = whoAmI) {
  const { url, server } = await startServer(agent, { grpc: { port: 0 }, ...served });
  const origins = [url.replace(/\d+$/, server.grpcPort)];
  return connect(url, { ...options, credentials: credentials && { origins, ...credentials } });
}

/** A server that keeps the headers of each request. */
async function recorder(answer = (_request, response) => response.writeHead(404).end()) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.headers);
    answer(request, response);
  });
  return { url: (await listenOnLoopback(server)).url, seen };
}

const publishing = (card) => recorder((_request, response) => response.end(JSON.stringify(card)));

const WAYS = ["JSONRPC", "HTTP+JSON", "GRPC"].flatMap((binding) =>
  ["1.0", "0.3"].map((version) => ({ binding, version })),
);

describe.each(WAYS)("over $binding $version", (way) => {
  test.each([
    ["an API key", () => apiKey({ keys, header: "Hotel-Key" }), () => ({ apiKey: KEY }), "alice"],
    ["a cookie", () => apiKey({ keys, cookie: "session" }), () => ({ apiKey: KEY }), "alice"],
    ["a bearer token", () => bearer({ tokens: keys }), () => ({ bearer: async () => KEY }), "alice"],
    [
      "a password",
      () => basic({ users: { zoë: "pässword:1" } }),
      () => ({ basic: { username: "zoë", password: "pässword:1" } }),
      "zoë",
    ],
    ["client credentials", () => oauth2(provider()), () => ({ oauth: service() }), "service"],
    [
      "a device code",
      () => oauth2({ ...provider(), flows: ["deviceCode"], requiredScopes: ["read"] }),
      () => ({
        oauth: {
          issuer: idp.issuer,
          clientId: "app",
          deviceCode: (prompt) => idp.approve(prompt.verificationUrlComplete, "dora"),
        },
      }),
      "dora",
    ],
    [
      "an authorization code",
      () => openIdConnect(provider()),
      () => ({
        oauth: {
          issuer: idp.issuer,
          clientId: "app",
          authorizationCode: { redirectUrl: idp.redirectUrl, open: (page) => idp.approve(page, "bob") },
        },
      }),
      "bob",
    ],
  ])(
    "%s reaches the handler",
    async (_, auth, credentials, id) => {
      const agent = await connected({ auth: auth() }, { ...way, credentials: credentials() });
      expect((await agent.send("who")).text).toBe(id);
      expect(agent.interface).toMatchObject({ protocolBinding: way.binding, protocolVersion: way.version });
    },
    30_000,
  );

  test("a certificate and a key get in together, and neither is enough alone", async () => {
    const served = { auth: allOf(mutualTls(), apiKey({ keys })), tls: { ...serverPair, ca } };
    const ask = async (credentials) =>
      (await connected(served, { ...way, tls: { ca }, credentials })).send("who");
    const certificate = authority.client("billing");
    expect((await ask({ certificate, apiKey: KEY })).text).toBe("alice");
    for (const half of [{ certificate }, { apiKey: KEY }])
      await expect(ask(half)).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  });

  test("the extended card is the caller's own, and only for a caller who is known", async () => {
    const served = {
      auth: apiKey({ keys }),
      extendedCard: ({ caller }) => ({ description: `For ${caller.id}` }),
    };
    const agent = await connected(served, { ...way, credentials: { apiKey: KEY } });
    expect(await agent.getExtendedAgentCard()).toMatchObject({
      description: "For alice",
      securitySchemes: agent.card.securitySchemes,
    });
    expect(agent.card.description).toBe("For alice");
    await expect((await connected(served, way)).getExtendedAgentCard()).rejects.toMatchObject({
      code: "UNAUTHENTICATED",
    });
  });
});

test.each(["JSONRPC", "HTTP+JSON", "GRPC"])(
  "a tenant's signed cards are trusted over %s",
  async (binding) => {
    const signingKey = await generateSigningKey();
    const { url, server } = await startServer(whoAmI, {
      auth: apiKey({ keys }),
      tenants: ["acme-corp"],
      belongs: () => true,
      grpc: { port: 0 },
      signingKey,
      extendedCard: ({ tenant }) => ({ description: `For ${tenant}` }),
    });
    const credentials = { apiKey: KEY, origins: [`http://127.0.0.1:${server.grpcPort}`] };
    const agent = await connect(`${url}/acme-corp`, {
      binding,
      credentials,
      trust: await publicKeys(signingKey),
    });
    expect(agent.verification).toMatchObject({ status: "verified", keyId: signingKey.kid });
    expect((await agent.getExtendedAgentCard()).description).toBe("For acme-corp");
    const trust = await publicKeys(await generateSigningKey());
    await expect(connect(`${url}/acme-corp`, { trust })).rejects.toMatchObject({ code: "INVALID_CARD" });
  },
);

test("one token serves many calls, and has the scope that a skill needs", async () => {
  const skills = {
    book: { description: "Books", scopes: ["hotels.book"], run: (task) => task.caller.scopes.join() },
  };
  const agent = await connected(
    { auth: oauth2(provider()) },
    { credentials: { oauth: service() } },
    { skills },
  );
  const before = idp.grants.length;
  const results = await Promise.all([1, 2, 3].map(() => agent.send("book")));
  expect([results.map(({ text }) => text), idp.grants.length - before]).toEqual([
    Array(3).fill("hotels.book"),
    1,
  ]);
});

test("a refused token is replaced, and the message runs once", async () => {
  let runs = 0;
  const credentials = { bearer: ({ refused }) => (refused === "stale" ? KEY : "stale") };
  const agent = await connected(
    { auth: bearer({ tokens: keys }) },
    { credentials },
    { run: () => `run ${++runs}` },
  );
  expect((await agent.send("go")).text).toBe("run 1");
});

test("a key in the query reaches the handler, and no observer", async () => {
  const seen = [];
  const options = { credentials: { apiKey: KEY }, observe: (observation) => seen.push(observation) };
  const agent = await connected({ auth: apiKey({ keys, query: "key" }) }, options);
  expect((await agent.send("who")).text).toBe("alice");
  expect(seen.length).toBeGreaterThan(2);
  expect(JSON.stringify(seen)).not.toContain(KEY);
});

describe("a credential does not go", () => {
  const credentials = { apiKey: KEY };
  const at = (url, fields) => modern({ supportedInterfaces: [{ ...ENDPOINT, url }], ...fields });

  test("with the request for a public card, nor to another origin that the card names", async () => {
    const other = await recorder();
    const site = await publishing(at(other.url));
    await expect((await connect(site.url, { credentials })).send("hi")).rejects.toThrow(
      "credentials.origins",
    );
    expect([other.seen, JSON.stringify(site.seen).includes(KEY)]).toEqual([[], false]);
  });

  test("in the caller's own headers, to an origin that only the card names", async () => {
    const other = await recorder((_request, response) => response.writeHead(403).end());
    const site = await publishing(at(other.url));
    const headers = { "x-key": KEY };
    const send = async (source, options, own?) => (await connect(source, options)).send("hi", own);
    await expect(send(site.url, { headers })).rejects.toThrow("credentials.origins");
    await expect(send(site.url, {}, { headers })).rejects.toThrow("credentials.origins");
    await expect(send(at(other.url), { headers })).rejects.toThrow("credentials.origins");
    expect(other.seen).toEqual([]);
    await expect(send(site.url, { headers, credentials: { origins: [other.url] } })).rejects.toMatchObject({
      code: "PERMISSION_DENIED",
    });
    expect(other.seen[0]).toMatchObject(headers);
  });

  test("to the gRPC port, unless the caller names it", async () => {
    const { url } = await startServer(whoAmI, { auth: apiKey({ keys }), grpc: { port: 0 } });
    const agent = await connect(url, { credentials, binding: "GRPC" });
    await expect(agent.send("hi")).rejects.toThrow("credentials.origins");
  });

  test("over a redirect", async () => {
    const other = await recorder();
    const moved = await recorder((_request, response) =>
      response.writeHead(307, { location: other.url }).end(),
    );
    const agent = await connect(at(moved.url), { credentials: { ...credentials, origins: [moved.url] } });
    await expect(agent.send("hi")).rejects.toThrow("redirect");
    expect([moved.seen[0]["x-api-key"], other.seen]).toEqual([KEY, []]);
  });

  test("to the token endpoint that a card names", async () => {
    const other = await recorder();
    const { url } = await startServer(whoAmI, { auth: oauth2({ ...provider(), tokenUrl: other.url }) });
    const agent = await connect(url, { credentials: { oauth: service() } });
    expect([(await agent.send("who")).text, other.seen]).toEqual(["service", []]);
  });

  test("in clear text beyond loopback, unless the caller says so", async () => {
    const url = "http://agent.example";
    const sent = [];
    const fetch = async (_url, { headers }) => {
      sent.push(new Headers(headers).get("x-api-key"));
      return new Response("", { status: 403 });
    };
    const ask = async (more) =>
      (await connect(at(url), { fetch, credentials: { ...credentials, origins: [url], ...more } })).send(
        "hi",
      );
    await expect(ask({})).rejects.toThrow("allowCleartext");
    await expect(ask({ allowCleartext: true })).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
    expect(sent).toEqual([KEY]);
  });
});
