import { createServer } from "node:http";
import { AgentCard, generateAgentCardSignature, verifyAgentCardSignature } from "@a2a-js/sdk";
import fc from "fast-check";
import { base64url, decodeProtectedHeader, FlattenedSign, flattenedVerify } from "jose";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { arbitrary } from "../../test/arbitraries.ts";
import { listenOnLoopback } from "../../test/loopback.ts";
import { readReply } from "../protocol/read.ts";
import { mergedCard } from "../protocol/v03/card.ts";
import { canonicalJson, pythonJson, signedForms } from "./canonical.ts";
import { generateSigningKey, publicKeys, readSigningKeys, SIGNING_ALGORITHMS, signCard } from "./sign.ts";
import { acceptCard, verifyCard } from "./verify/verify.ts";

const key = await generateSigningKey();
const trust = await publicKeys(key);
const flows = { clientCredentials: { tokenUrl: "https://login.example/token", scopes: { book: "Books" } } };
const card = {
  name: "Zürich",
  description: "Finds hotels",
  version: "1.0.0",
  supportedInterfaces: ["1.0", "0.3"].map((protocolVersion) => ({
    url: "https://agent.example/rpc",
    protocolBinding: "JSONRPC",
    protocolVersion,
  })),
  capabilities: { streaming: false, extensions: [{ uri: "urn:a", params: { "\uFB00": 2, "🚀": 0.00001 } }] },
  securitySchemes: { corp: { oauth2SecurityScheme: { flows } } },
  securityRequirements: [{ schemes: { corp: { list: ["book"] } } }],
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "book", name: "Book", description: "Books a room", tags: [] }],
};
const withApiKey = {
  ...card,
  securitySchemes: { key: { apiKeySecurityScheme: { location: "header", name: "X-API-Key" } } },
  securityRequirements: [{ schemes: { key: {} } }],
};

const sent = (value) => JSON.parse(JSON.stringify(value));
const statusOf = async (json, by = trust) => (await verifyCard(sent(json), by)).status;

/** A card signed by someone else's code, over these bytes. */
async function signedOver(json, payload, header = {}, by = key) {
  const jws = await new FlattenedSign(new TextEncoder().encode(payload))
    .setProtectedHeader({ alg: "ES256", kid: key.kid, ...header })
    .sign(by);
  return { ...json, signatures: [{ protected: jws.protected, signature: jws.signature }] };
}

describe("keys", () => {
  test.each(SIGNING_ALGORITHMS)("a new %s key signs, and publishes nothing private", async (alg) => {
    const made = await generateSigningKey(alg);
    const published = await publicKeys(made);
    const signed = await signCard(card, made);
    expect(await verifyCard(signed, published)).toMatchObject({ status: "verified", keyId: made.kid });
    expect(decodeProtectedHeader(signed.signatures[0])).toMatchObject({ alg, typ: "JOSE", kid: made.kid });
    expect(Object.keys(published.keys[0]).filter((name) => /^(d|p|q|dp|dq|qi)$/.test(name))).toEqual([]);
  });

  test("a key file may be a JWKS with a byte order mark, and lack kid and alg", async () => {
    const { kid, alg, ...bare } = key;
    const text = `\uFEFF${JSON.stringify({ keys: [bare] }, null, 2).replaceAll("\n", "\r\n")}\r\n`;
    expect(await readSigningKeys(text)).toEqual([key]);
  });

  test.each([
    ["public", trust, "is a public key"],
    ["shared", { kty: "oct", k: key.d }, "A shared secret cannot sign"],
    ["cut short", JSON.stringify(key).slice(0, -3), "this is not JSON"],
    ["PEM", `-----BEGIN PRIVATE KEY-----\n${key.d}`, "this is PEM"],
    ["for another algorithm", { ...key, alg: "RS256" }, "cannot sign"],
    ["expired", { ...key, exp: 1 }, "has expired"],
    ["given twice", [key, key], "Two signing keys have the kid"],
    ["missing", [], "1 to 4 keys"],
  ])("a key that is %s is refused, and not shown", async (_, given, message) => {
    const error = await readSigningKeys(given).catch((error) => error);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain(key.d);
  });

  test("during a rotation, trust in either key is enough", async () => {
    const next = await generateSigningKey("EdDSA");
    const both = await signCard(card, [next, key]);
    expect([await statusOf(both), await statusOf(both, await publicKeys(next))]).toEqual([
      "verified",
      "verified",
    ]);
    expect(await statusOf(await signCard(both, next))).toBe("unverified");
  });
});

describe("a change", () => {
  /** Every place in a value, as its holder and key. */
  const places = (value) =>
    typeof value === "object" && value !== null
      ? Object.keys(value).flatMap((name) => [[value, name], ...places(value[name])])
      : [];

  test("to any one field of any card fails verification", async () => {
    const cards = fc.tuple(arbitrary("AgentCard"), fc.boolean());
    const property = fc.asyncProperty(cards, fc.nat(), fc.boolean(), async ([made, merged], pick, remove) => {
      const { signatures, ...content } = sent(await signCard(merged ? mergedCard(made) : made, key));
      expect(await statusOf({ ...content, signatures })).toBe("verified");
      const all = places(content);
      const [holder, name] = all[pick % all.length];
      const value = holder[name];
      if (remove && Array.isArray(holder)) holder.splice(Number(name), 1);
      // An empty required map is the same as none, so there removing is no change.
      else if (remove && JSON.stringify(value) !== "{}") delete holder[name];
      else holder[name] = typeof value === "boolean" ? !value : `${JSON.stringify(value)}!`;
      expect(await statusOf({ ...content, signatures })).toBe("unverified");
    });
    await fc.assert(property, { seed: 841, numRuns: 200 });
  });

  test.each([
    ["a requirement without scopes is removed", withApiKey, { securityRequirements: undefined }],
    ["a requirement is emptied", withApiKey, { securityRequirements: [{}] }],
    ["an empty alternative is added", card, { securityRequirements: [...card.securityRequirements, {}] }],
    ["a scheme is removed", card, { securitySchemes: undefined }],
    ["a 0.3 address is added", card, { url: "https://other.example" }],
    ["a 0.3 address is changed", mergedCard(card), { url: "https://other.example" }],
    ["a 0.3 requirement is removed", mergedCard(card), { security: undefined }],
    ["a field comes again in another spelling", card, { supported_interfaces: [] }],
  ])("fails verification when %s", async (_, original, change) => {
    const signed = await signCard(original, key);
    expect([await statusOf(signed), await statusOf({ ...signed, ...change })]).toEqual([
      "verified",
      "unverified",
    ]);
  });

  test("of spelling alone, as protobuf makes, does not", async () => {
    const signed = await signCard(mergedCard(withApiKey), key);
    expect(await statusOf(readReply("AgentCard", sent(signed)))).toBe("verified");
    expect(await statusOf(AgentCard.toJSON(AgentCard.fromJSON(sent(signed))))).toBe("verified");
  });
});

describe("other signers and verifiers", () => {
  const sdkVerify = verifyAgentCardSignature(async () => trust.keys[0]);
  const sdkSign = async (json) => {
    const sign = generateAgentCardSignature(key, { alg: "ES256", typ: "JOSE", kid: key.kid });
    return sent(await sign(sent(json)));
  };
  const quietly = () => {
    const debug = vi.spyOn(console, "debug").mockImplementation(() => {});
    onTestFinished(() => debug.mockRestore());
  };

  test("the JS SDK verifies a card, pure or merged, and not a changed one", async () => {
    quietly();
    for (const variant of [card, mergedCard(card)]) {
      const signed = sent(await signCard(variant, key));
      await expect(sdkVerify(signed)).resolves.toBeUndefined();
      await expect(sdkVerify({ ...signed, name: "Bern" })).rejects.toThrow("No valid signatures");
    }
  });

  test("the JS SDK is given no signature under which a requirement could be removed", async () => {
    quietly();
    const signed = sent(await signCard(withApiKey, key));
    await expect(sdkVerify({ ...signed, securityRequirements: [] })).rejects.toThrow("No valid signatures");
  });

  test("a card that the JS SDK signed verifies, and not a changed one", async () => {
    const signed = await sdkSign(card);
    expect([await statusOf(signed), await statusOf({ ...signed, name: "Bern" })]).toEqual([
      "verified",
      "unverified",
    ]);
  });

  test("what the JS SDK's signature leaves open is not used, but for a choice among signed schemes", async () => {
    const signed = await sdkSign(withApiKey);
    const { json } = await acceptCard(
      {
        ...signed,
        url: "https://other.example",
        securitySchemes: { ...signed.securitySchemes, old: { type: "apiKey", in: "query", name: "k" } },
        securityRequirements: [{}, { schemes: { old: {} } }, ...signed.securityRequirements],
      },
      trust,
    );
    expect(json.url).toBeUndefined();
    expect(json.securitySchemes).toEqual(withApiKey.securitySchemes);
    expect(json.securityRequirements).toEqual([{ schemes: { key: {} } }]);
  });

  test("the Python SDK's bytes are verified, and signed", async () => {
    const bytes = pythonJson(canonicalJson(signedForms(card).pruned));
    const theirs = await signedOver(card, bytes);
    expect([await statusOf(theirs), await statusOf({ ...theirs, name: "Bern" })]).toEqual([
      "verified",
      "unverified",
    ]);
    const ours = (await signCard(card, key)).signatures.at(-1);
    await flattenedVerify({ ...ours, payload: base64url.encode(bytes) }, trust.keys[0]);
  });

  test("a card of 0.3 signed as it is served verifies, without a typ", async () => {
    const old = { name: "Old", url: "https://agent.example", protocolVersion: "0.3.0", security: [] };
    const signed = await signedOver(old, canonicalJson(old));
    expect((await acceptCard(signed, trust)).json).toEqual(signed);
  });
});

describe("trust", () => {
  async function publish(routes) {
    const asked = [];
    const server = createServer((request, response) => {
      asked.push(request.url);
      const route = routes[request.url];
      if (typeof route === "string") response.writeHead(302, { location: route }).end();
      else response.writeHead(route ? 200 : 404).end(JSON.stringify(route));
    });
    return { origin: (await listenOnLoopback(server)).url, asked };
  }

  test("without it a card is accepted, and reported as unsigned or unverified", async () => {
    expect(await acceptCard(card)).toEqual({ json: card, verification: { status: "unsigned" } });
    expect((await acceptCard(await signCard(card, key))).verification.status).toBe("unverified");
  });

  test("with it anything but a verified card is refused", async () => {
    const stranger = await generateSigningKey();
    const refusal = (json) => acceptCard(json, trust).catch(({ code, message }) => `${code} ${message}`);
    expect(await refusal(card)).toBe("INVALID_CARD The card is not trusted: it is not signed");
    expect(await refusal(await signCard(card, stranger))).toContain(
      `the key "${stranger.kid}" is not trusted`,
    );
    expect(await refusal(await signCard(card, { ...stranger, kid: key.kid }))).toContain("does not match");
  });

  test("an origin's keys are found by jku, or at the well-known path, and fetched once", async () => {
    const { origin, asked } = await publish({ "/a/keys": trust, "/.well-known/jwks.json": trust });
    const origins = [origin];
    const stranger = await generateSigningKey();
    const signed = await signCard(card, [stranger, key], { jwksUrl: `${origin}/a/keys` });
    expect(await statusOf(signed, { origins })).toBe("verified");
    expect(await statusOf(await signCard(card, key), { origins })).toBe("verified");
    expect(asked).toEqual(["/a/keys", "/.well-known/jwks.json"]);
  });

  test("keys are not fetched from an untrusted jku, nor through a redirect", async () => {
    const other = await publish({ "/keys": trust });
    const { origin } = await publish({ "/moved": `${other.origin}/keys` });
    for (const jwksUrl of [`${other.origin}/keys`, `${origin}/moved`])
      expect(await statusOf(await signCard(card, key, { jwksUrl }), { origins: [origin] })).toBe(
        "unverified",
      );
    expect(other.asked).toEqual([]);
  });

  test("an expired key, and one for encryption, verify nothing", async () => {
    const signed = await signCard(card, key);
    for (const change of [{ exp: 1 }, { use: "enc" }])
      expect(await statusOf(signed, { keys: [{ ...trust.keys[0], ...change }] })).toBe("unverified");
  });

  test("no signature, a shared secret or a key of the card's own verifies nothing", async () => {
    const payload = canonicalJson(card);
    const stranger = await generateSigningKey();
    const none = { protected: Buffer.from('{"alg":"none"}').toString("base64url"), signature: "" };
    const forged = [
      {
        ...card,
        signatures: [none, null, { protected: "%", signature: 1 }, { protected: "%", signature: "" }],
      },
      await signedOver(
        card,
        payload,
        { alg: "HS256" },
        new TextEncoder().encode(JSON.stringify(trust.keys[0])),
      ),
      await signedOver(card, payload, { jwk: (await publicKeys(stranger)).keys[0] }, stranger),
    ];
    for (const json of forged) expect(await statusOf(json)).toBe("unverified");
  });

  test("a card too deep, or with too many signatures, is unverified", async () => {
    const signed = await signCard(card, key);
    const deep = JSON.parse("[".repeat(100_000) + "]".repeat(100_000));
    expect((await verifyCard({ ...signed, deep }, trust)).reason).toContain("no canonical form");
    const signatures = Array(17).fill(signed.signatures[0]);
    expect((await verifyCard({ ...signed, signatures }, trust)).reason).toContain("the limit is 16");
  });

  test.each([
    [{}, "at least one key or origin"],
    [{ keys: [key] }, "no private or shared key"],
    [{ origins: ["http://keys.example"] }, "needs HTTPS"],
    [{ origin: "https://keys.example" }, 'Did you mean "origins"?'],
  ])("a mistake in it is an error, never a pass (%#)", async (given, message) => {
    await expect(verifyCard(card, given)).rejects.toThrow(message);
  });
});
