import { once } from "node:events";
import { get } from "node:http";
import { json } from "node:stream/consumers";
import { verifyAgentCardSignature } from "@a2a-js/sdk";
import { decodeProtectedHeader } from "jose";
import { describe, expect, test } from "vitest";
import { verifyCard } from "../../src/card/verify/verify.ts";
import {
  apiKey,
  createServer,
  generateSigningKey,
  lintCard,
  publicKeys,
  serve,
} from "../../src/server/index.ts";
import { rpcClient, startServer } from "../servers.ts";

const agent = { name: "Zürich", description: "Says it back", run: (task) => task.text };
const signingKey = await generateSigningKey();
const trust = await publicKeys(signingKey);
const auth = apiKey({ keys: { alice: "alice-key-0001", bob: "bob-key-00002" } });
const PURE = { "a2a-version": "1.0" };

const fetchCard = (url, headers = {}) => fetch(`${url}/.well-known/agent-card.json`, { headers });
const cardAt = async (url, headers) => (await fetchCard(url, headers)).json();
const statusOf = async (card, given = trust) => (await verifyCard(card, given)).status;
const urlsIn = (card) => [...new Set(card.supportedInterfaces.map(({ url }) => url))];

/** `fetch` does not let its caller set `Host`. */
async function cardForHost(url, host) {
  const [response] = await once(get(`${url}/.well-known/agent-card.json`, { headers: { host } }), "response");
  return json(response);
}

describe("a public card", () => {
  test("of an agent with only a name, a description and run has nothing to mend", async () => {
    const { url } = await startServer(agent, { grpc: { port: 0 } });
    for (const headers of [PURE, {}]) expect(lintCard(await cardAt(url, headers), url)).toEqual([]);
  });

  test("shows the public URL from behind a proxy, and is signed for it", async () => {
    const publicUrl = "https://example.com/bots/a";
    const { url } = await startServer(agent, { auth, publicUrl, signingKey, trustProxy: true });
    const card = await cardAt(`${url}/bots/a`, { "x-forwarded-host": "other.example" });
    expect([urlsIn(card), card.url, await statusOf(card)]).toEqual([[publicUrl], publicUrl, "verified"]);
    expect(decodeProtectedHeader(card.signatures[0]).jku).toBe(`${publicUrl}/.well-known/jwks.json`);
    expect(lintCard(card, publicUrl)).toEqual([]);
  });
});

describe("a signed card", () => {
  test("verifies in each variant, by key and by the origin's JWKS", async () => {
    const { url } = await startServer({ hotels: agent }, { auth, signingKey, tenants: ["acme-corp"] });
    const base = `${url}/hotels`;
    for (const at of [base, `${base}/acme-corp`]) {
      for (const headers of [PURE, {}]) {
        const card = await cardAt(at, headers);
        expect(card.supportedInterfaces[0].tenant).toBe(at === base ? undefined : "acme-corp");
        expect([await statusOf(card), await statusOf(card, { origins: [url] })]).toEqual([
          "verified",
          "verified",
        ]);
      }
    }
    expect(await (await fetch(`${base}/.well-known/jwks.json`)).json()).toEqual(trust);
    expect((await fetchCard(`${base}/other-corp`)).status).toBe(404);
  });

  test("is the same twice, has one ETag on every node, and then gives 304", async () => {
    const options = { auth, signingKey, publicUrl: "https://example.com" };
    const [one, two] = [await startServer(agent, options), await startServer(agent, options)];
    const [first, second] = await Promise.all([fetchCard(one.url), fetchCard(one.url)]);
    expect(await second.text()).toBe(await first.text());
    const etag = first.headers.get("etag");
    expect(second.headers.get("etag")).toBe(etag);
    expect((await fetchCard(two.url, { "if-none-match": etag })).status).toBe(304);
    expect((await fetchCard(two.url, { "if-none-match": etag, ...PURE })).status).toBe(200);
  });

  test("is fetched anew during a rotation, and either key verifies it", async () => {
    const options = { auth, publicUrl: "https://example.com" };
    const next = await generateSigningKey("EdDSA");
    const before = await startServer(agent, {
      ...options,
      signingKey: `\uFEFF${JSON.stringify(signingKey)}\r\n`,
    });
    const during = await startServer(agent, { ...options, signingKey: [next, signingKey] });
    const etag = (await fetchCard(before.url)).headers.get("etag");
    const card = await cardAt(during.url, { "if-none-match": etag });
    expect([await statusOf(card), await statusOf(card, await publicKeys(next))]).toEqual([
      "verified",
      "verified",
    ]);
    expect((await (await fetch(`${during.url}/.well-known/jwks.json`)).json()).keys).toHaveLength(2);
  });

  test("never names a host or port that its caller chose", async () => {
    const { url, server } = await startServer(agent, { auth, signingKey });
    expect(urlsIn(await cardForHost(url, "other.example"))).toEqual([url]);
    expect(urlsIn(await cardForHost(url, "localhost:1"))).toEqual([`http://localhost:${server.port}`]);
  });

  test("verifies in the official SDK", async () => {
    const { url } = await startServer(agent, { signingKey, grpc: { port: 0 } });
    const verify = verifyAgentCardSignature(async (_kid, jku) => (await (await fetch(jku)).json()).keys[0]);
    const card = await cardAt(url, PURE);
    await verify(card);
    await expect(verify({ ...card, name: "Bern" })).rejects.toThrow();
  });

  test("has no JWKS route without a key", async () => {
    const { url } = await startServer(agent);
    expect((await fetch(`${url}/.well-known/jwks.json`)).status).toBe(404);
  });
});

describe("an extended card", () => {
  const skill = { id: "refund", name: "Refund", description: "Gives money back", tags: ["money"] };
  const extendedFor = (url, key) => rpcClient(url, { "x-api-key": key }).call("GetExtendedAgentCard", {});

  test("differs by caller, is signed, and leaves the public card as it was", async () => {
    const extendedCard = ({ card, caller }) => {
      if (caller.id === "alice") card.skills.push(skill);
      return card;
    };
    const { url } = await startServer(agent, { auth, signingKey, extendedCard });
    const [alice, bob] = [await extendedFor(url, "alice-key-0001"), await extendedFor(url, "bob-key-00002")];
    const open = await cardAt(url, PURE);
    expect([alice, bob, open].map(({ skills }) => skills.length)).toEqual([2, 1, 1]);
    expect([await statusOf(alice), await statusOf(bob)]).toEqual(["verified", "verified"]);
    expect(await extendedFor(url, "alice-key-0001")).toEqual(alice);
    expect(open.capabilities.extendedAgentCard).toBe(true);
  });

  test("needs a credential, and no cache may keep it", async () => {
    const { url } = await startServer(agent, { auth, extendedCard: { skills: [skill] } });
    const ask = (headers) => fetch(`${url}/extendedAgentCard`, { headers: { ...PURE, ...headers } });
    expect((await ask({})).status).toBe(401);
    const response = await ask({ "x-api-key": "bob-key-00002" });
    expect([response.headers.get("cache-control"), (await response.json()).skills]).toEqual([
      "private, no-store",
      [skill],
    ]);
  });

  test("that comes out invalid is the server's fault, which the log explains", async () => {
    const { url, log } = await startServer(agent, { auth, extendedCard: () => ({ skills: [{ id: "a" }] }) });
    await expect(extendedFor(url, "bob-key-00002")).rejects.toMatchObject({ code: -32603 });
    expect(log.flatMap(Object.values).join()).toContain("skills[0].name");
  });

  test("that is declared and not given, or not declared, has the specification's errors", async () => {
    const declared = await startServer({ ...agent, capabilities: { extendedAgentCard: true } }, { auth });
    await expect(extendedFor(declared.url, "bob-key-00002")).rejects.toMatchObject({ code: -32007 });
    await expect((await startServer(agent)).call("GetExtendedAgentCard", {})).rejects.toMatchObject({
      code: -32004,
    });
  });
});

describe("start-up refuses", () => {
  test.each([
    ["a public key", { signingKey: trust.keys[0] }, /is a public key/],
    ["a key behind a proxy without publicUrl", { signingKey, auth, trustProxy: true }, /needs publicUrl/],
    ["an extended card without auth", { extendedCard: {} }, /needs a scheme in auth/],
    ["an invalid extended card", { auth, extendedCard: { version: 2 } }, /invalid: version/],
    ["a misspelled field", { auth, extendedCard: { skils: [] } }, /skils/],
    ["an API key in a card", { auth, extendedCard: { description: "Try bob-key-00002" } }, /own secrets/],
    ["the signing key in a card", { auth, signingKey, extendedCard: { name: signingKey.d } }, /own secrets/],
    ["an age that was meant as seconds", { cardMaxAge: 300 }, /cardMaxAge.*milliseconds/],
  ])("%s", async (_, options, reason) => {
    await expect(serve(agent, { port: 0, store: "memory", ...options })).rejects.toThrow(reason);
  });

  test("a key in createServer without publicUrl", async () => {
    await expect(createServer(agent, { auth, store: "memory", signingKey })).rejects.toThrow(
      /needs publicUrl/,
    );
  });
});
