import { describe, expect, test } from "vitest";
import { bearing, guardedBy, incomingOf } from "../../../test/security/calls.ts";
import { prepareAgent } from "../../agent/prepare.ts";
import { A2AError } from "../../protocol/errors.ts";
import { apiKey, apiKeysFromEnvironment } from "./api-key.ts";
import { BoundedMap } from "./bounded-map.ts";
import { refuseSecretsIn } from "./card-secrets.ts";
import { customScheme } from "./custom.ts";
import { allOf, alternativesOf, securedCard } from "./declaration.ts";
import { basic, bearer } from "./http.ts";
import { mutualTls } from "./mutual-tls.ts";
import { oauth2, openIdConnect } from "./oauth.ts";

const keys = { alice: "key-of-alice", bob: { secret: ["old", "new"], scopes: ["book"], tenants: ["acme"] } };
const keyed = (key) => ({ headers: { "x-api-key": key } });
const login = (pair) => ({ headers: { authorization: `basic ${Buffer.from(pair).toString("base64")}` } });

describe("API keys", () => {
  test.each([
    [{}, keyed("key-of-alice")],
    [{ header: "Agent-Key" }, { headers: { "agent-key": "key-of-alice" } }],
    [{ query: "key" }, { query: { key: "key-of-alice" } }],
    [{ cookie: "key" }, { headers: { cookie: 'monkey=new; key="key-of-alice"; other=1' } }],
  ])("are read from their place: %j", async (place, sent) => {
    const { call } = guardedBy(apiKey({ keys, ...place }));
    expect(await call(sent)).toMatchObject({ id: "alice", issuer: "apiKey", scopes: [], tenants: [] });
  });

  test("count in no other place", async () => {
    const { call } = guardedBy(apiKey({ keys, query: "key" }));
    expect(await call(keyed("key-of-alice"))).toEqual({
      code: "UNAUTHENTICATED",
      message: "This agent needs authentication. Send an API key in the query parameter key",
      challenge: 'ApiKey realm="a2a", in="query", name="key"',
    });
  });

  test("both keys of a rotation name one caller, with its grants", async () => {
    const { call } = guardedBy(apiKey({ keys }));
    expect(await call(keyed("old"))).toMatchObject({ id: "bob", scopes: ["book"], tenants: ["acme"] });
    expect(await call(keyed("new"))).toEqual(await call(keyed("old")));
  });

  test.each(["", "key-of-alic", "key-of-alice2", "KEY-OF-ALICE", "alice", "constructor", "undefined"])(
    "%j is refused",
    async (key) => expect((await guardedBy(apiKey({ keys })).call(keyed(key))).code).toBe("UNAUTHENTICATED"),
  );

  test.each([
    "alice:key1,bob:key:2",
    "\uFEFFalice:key1,bob:key:2\r\n",
    " alice : key1 , bob:key:2, ",
    "alice:key1\r\nbob:key:2",
    '"alice:key1,bob:key:2"',
    "alice:key0,bob:key:2,alice:key1",
  ])("PARLEY_API_KEYS=%j names alice and bob", async (text) => {
    const { call } = guardedBy(apiKeysFromEnvironment(text));
    expect([(await call(keyed("key1"))).id, (await call(keyed("key:2"))).id]).toEqual(["alice", "bob"]);
  });

  test.each(["", "hunter2", "alice:ok,:hunter2", "hunter2:", "alice:hunter2,bob:hunter2"])(
    "PARLEY_API_KEYS=%j fails, and the error shows no key",
    (text) =>
      expect(() => apiKeysFromEnvironment(text)).toThrow(/^(?!.*hunter2).*(PARLEY_API_KEYS|secret of)/),
  );
});

describe("HTTP schemes", () => {
  test("a password may hold colons and accents, however they are composed", async () => {
    const { call } = guardedBy(basic({ users: { zoé: "pa:ss é" } }));
    expect((await call(login("zoé:pa:ss é".normalize("NFD")))).id).toBe("zoé");
    expect(await call(login("zoé:pa"))).toMatchObject({ challenge: 'Basic realm="a2a", charset="UTF-8"' });
  });

  test("a verifier is given the user name and the password", async () => {
    const { call } = guardedBy(basic({ verify: async (user, password) => password === "a:b" && user }));
    expect((await call(login("ann:a:b"))).id).toBe("ann");
    expect((await call(login("no colon"))).code).toBe("UNAUTHENTICATED");
  });

  test("the challenge tells a bad token from none", async () => {
    const { call } = guardedBy(bearer({ tokens: keys }));
    expect((await call()).challenge).toBe('Bearer realm="a2a"');
    expect((await call(bearing("wrong"))).challenge).toBe('Bearer realm="a2a", error="invalid_token"');
  });

  test("a missing required scope is denied by name", async () => {
    const { call } = guardedBy(bearer({ tokens: keys, requiredScopes: ["book"] }));
    expect((await call(bearing("new"))).id).toBe("bob");
    expect(await call(bearing("key-of-alice"))).toEqual({
      code: "PERMISSION_DENIED",
      message: 'This agent needs the scope "book"',
      challenge: 'Bearer realm="a2a", error="insufficient_scope", scope="book"',
    });
  });
});

describe("a user's verifier", () => {
  test.each([[true], [{ id: 7 }]])("that gives %j lets no one in, and the log says why", async (answer) => {
    const { call, log } = guardedBy(bearer({ verify: () => answer }));
    expect((await call(bearing("token"))).code).toBe("UNAUTHENTICATED");
    expect(log).toEqual([expect.stringContaining("must give the caller's id as text")]);
  });

  const throwing = (token) => {
    throw new Error(`cannot read\n    at ${token}`);
  };

  test.each([throwing, async (token) => throwing(token)])(
    "that throws refuses the call, and is logged once without the token",
    async (verify) => {
      const { call, log } = guardedBy(bearer({ verify }));
      const answers = [await call(bearing("t0ps3cret")), await call(bearing("t0ps3cret"))];
      expect(answers[1]).toMatchObject({
        code: "UNAUTHENTICATED",
        challenge: expect.stringMatching(/^Bearer/),
      });
      expect(log).toEqual([expect.stringContaining("schemes.test.ts")]);
      expect(JSON.stringify([answers, log])).not.toContain("t0ps3cret");
    },
  );

  test("can say that it is unavailable", async () => {
    const { call } = guardedBy(bearer({ verify: () => Promise.reject(new A2AError("UNAVAILABLE", "db-7")) }));
    expect(await call(bearing("x"))).toEqual({
      code: "UNAVAILABLE",
      message: expect.not.stringMatching("db-7"),
    });
  });

  test.each([[true], [{}], [""], [{ id: 7 }], [[]], [null], [{ id: "x".repeat(1025) }]])(
    "lets no one in with the answer %#",
    async (answer) => {
      expect((await guardedBy(bearer({ verify: () => answer })).call(bearing("x"))).code).toBe(
        "UNAUTHENTICATED",
      );
    },
  );

  test("may read the whole call", async () => {
    const card = { apiKeySecurityScheme: { location: "header", name: "X-User" } };
    const { call } = guardedBy(
      customScheme({ name: "proxy", card, verify: (call) => call.header("x-user") }),
    );
    expect(await call({ headers: { "x-user": "ann" } })).toMatchObject({ id: "ann", issuer: "proxy" });
    expect((await call()).code).toBe("UNAUTHENTICATED");
  });
});

describe("several schemes", () => {
  test("any alternative lets a caller in, and equal names from two of them own different tasks", async () => {
    const { call } = guardedBy([apiKey({ keys }), bearer({ tokens: keys })]);
    const [byKey, byToken] = [await call(keyed("new")), await call(bearing("new"))];
    expect([byKey.id, byToken.id]).toEqual(["bob", "bob"]);
    expect(byKey.owner).not.toBe(byToken.owner);
    expect((await call()).challenge).toBe(
      'ApiKey realm="a2a", in="header", name="X-API-Key", Bearer realm="a2a"',
    );
  });

  test("a combination needs every credential, and a shared key never names the caller", async () => {
    const { call } = guardedBy(allOf(apiKey({ keys: { gateway: "shared" } }), bearer({ tokens: keys })));
    const both = (key, token) => call({ headers: { ...keyed(key).headers, ...bearing(token).headers } });
    expect((await both("shared", "new")).id).toBe("bob");
    for (const refused of [
      both("wrong", "new"),
      both("shared", "wrong"),
      call(keyed("shared")),
      call(bearing("new")),
    ])
      expect((await refused).code).toBe("UNAUTHENTICATED");
  });

  test("a listed key is answered without waiting", () => {
    const { authenticator } = guardedBy([bearer({ tokens: keys }), apiKey({ keys })]);
    expect(authenticator.identify(incomingOf(keyed("new")))).toHaveProperty("caller.id", "bob");
  });
});

describe("the card", () => {
  const provider = { issuer: "https://login.example.com", audience: "hotels" };
  const agent = prepareAgent({
    name: "Hotels",
    description: "Books",
    run() {},
    skills: { find: { description: "Finds" }, book: { description: "Books", scopes: ["pay"] } },
  });

  test("lists each way in, and for a skill only those that can grant its scopes", async () => {
    const tokenUrl = "https://login.example.com/token";
    const deviceAuthorizationUrl = "https://login.example.com/device";
    const flows = ["clientCredentials", "deviceCode"];
    const corp = oauth2({
      ...provider,
      name: "corp",
      requiredScopes: ["a2a"],
      flows,
      tokenUrl,
      deviceAuthorizationUrl,
    });
    const card = await securedCard(agent, alternativesOf([apiKey({ keys }), allOf(mutualTls(), corp)]));
    const scopes = { a2a: "a2a", pay: "pay" };
    expect(card.securitySchemes).toEqual({
      apiKey: { apiKeySecurityScheme: { location: "header", name: "X-API-Key" } },
      corp: { oauth2SecurityScheme: { flows: { clientCredentials: { tokenUrl, scopes } } } },
      "corp-deviceCode": {
        oauth2SecurityScheme: { flows: { deviceCode: { deviceAuthorizationUrl, tokenUrl, scopes } } },
      },
      mutualTls: { mtlsSecurityScheme: {} },
    });
    const combined = (list) =>
      ["corp", "corp-deviceCode"].map((name) => ({ schemes: { [name]: { list }, mutualTls: { list: [] } } }));
    expect(card.securityRequirements).toEqual([{ schemes: { apiKey: { list: [] } } }, ...combined(["a2a"])]);
    expect(card.skills.map((skill) => skill.securityRequirements)).toEqual([
      undefined,
      combined(["a2a", "pay"]),
    ]);
  });

  test("points to OpenID discovery without asking the provider", async () => {
    const card = await securedCard(agent, alternativesOf(openIdConnect(provider)));
    expect(card.securitySchemes.openIdConnect.openIdConnectSecurityScheme).toEqual({
      openIdConnectUrl: "https://login.example.com/.well-known/openid-configuration",
    });
  });

  test.each([[[]], [alternativesOf([apiKey({ keys }), mutualTls()])]])(
    "is refused when no scheme can grant a skill's scope (%#)",
    (alternatives) =>
      expect(securedCard(agent, alternatives)).rejects.toThrow(/"book" needs the scope "pay"/),
  );

  test.each([
    ["Call with key-of-alice.", "key-of-alice"],
    ["https://example.com/?key=a%2Bb%2Fc%3Dd%3D", "a+b/c=d="],
    ["Try key1", "key1"],
  ])("is refused when it says %j", (text, secret) => {
    expect(() => refuseSecretsIn({ skills: [{ examples: [text] }] }, [secret])).toThrow(
      /^card\.skills\[0]\.examples\[0] holds one of this server's own secrets/,
    );
  });

  test("is not refused for an everyday word", () => {
    expect(() => refuseSecretsIn({ description: "A test", version: "1.0" }, ["test", "1"])).not.toThrow();
  });
});

test.each([
  [() => apiKey({ keys: { alice: undefined } }), /keys\["alice"] has no secret/],
  [() => apiKey({ keys: ["key"] }), /either keys/],
  [() => apiKey({ keys, verify: () => "x" }), /either keys/],
  [() => apiKey({ keys, header: "a", query: "b" }), /one place/],
  [() => apiKey({ key: keys }), /Did you mean "keys"/],
  [() => apiKey({ keys: { alice: { secret: "x", scope: ["a"] } } }), /Did you mean "scopes"/],
  [() => basic({ users: { "a:b": "c" } }), /cannot hold a colon/],
  [() => oauth2({ issuer: "https://login.example.com" }), /needs an audience/],
  [() => oauth2({ issuer: "http://login.example.com", audience: "a" }), /issuer must use https/],
  [() => oauth2({ issuer: "login.example.com", audience: "a" }), /issuer must be a URL/],
  [
    () => oauth2({ issuer: "https://login.example.com", audience: "a", flows: ["implicit"] }),
    /flows must be/,
  ],
  [() => customScheme({ card: {}, verify: () => "x" }), /in card/],
  [() => alternativesOf([]), /empty list/],
  [() => alternativesOf("hunter2"), /not this text/],
  [() => alternativesOf([apiKey({ keys }), apiKey({ keys })]), /two schemes called "apiKey"/],
  [() => alternativesOf(apiKey({ keys, requiredScopes: ["admin"] })), /grants it to no one/],
])("a mistake in a declaration is named: %s", (declare, message) => expect(declare).toThrow(message));

test("a bounded map keeps its newest entries, and no more than its limit", () => {
  const map = new BoundedMap(10);
  const numbers = Array.from({ length: 100 }, (_, index) => index);
  for (const number of numbers) map.set(`${number}`, number);
  expect(numbers.filter((number) => map.get(`${number}`) !== undefined)).toEqual(numbers.slice(90));
});
