import { createServer } from "node:http";
import { inspect } from "node:util";
import { decodeJwt } from "jose";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { type IdentityProvider, startIdentityProvider } from "../../../test/identity-provider.ts";
import { listenOnLoopback } from "../../../test/loopback.ts";
import { createAuthorizer } from "./authorizer.ts";

const url = "https://agent.example";
let idp: IdentityProvider;
beforeEach(async () => {
  idp = await startIdentityProvider({ clients: { reader: ["read"], booker: ["read", "hotels.book"] } });
});
afterEach(() => {
  vi.useRealTimers();
  return idp.close();
});

const oauth2 = (tokenUrl) => ({
  oauth2SecurityScheme: { flows: { clientCredentials: { tokenUrl, scopes: {} } } },
});
const cardFor = (scheme = oauth2(idp.tokenUrl)) => ({
  securitySchemes: { corp: scheme },
  securityRequirements: [{ schemes: { corp: { list: ["read"] } } }],
  skills: [{ securityRequirements: [{ schemes: { corp: { list: ["hotels.book"] } } }] }],
});
const service = (more) => ({
  issuer: idp.issuer,
  clientId: "service",
  clientSecret: "service-secret",
  ...more,
});
const device = (more) => ({
  issuer: idp.issuer,
  clientId: "app",
  deviceCode: (prompt) => idp.approve(prompt.verificationUrlComplete),
  ...more,
});
const browser = (open = (page) => idp.approve(page, "bob"), more = {}) => ({
  issuer: idp.issuer,
  clientId: "app",
  authorizationCode: { redirectUrl: idp.redirectUrl, open },
  ...more,
});

function caller(oauth, options = {}) {
  const authorizer = createAuthorizer({ credentials: { oauth }, url, card: cardFor(), ...options });
  const authorize = (signal) => authorizer.authorize({ url: options.url ?? url }, signal);
  const claims = async () => decodeJwt((await authorize()).headers.authorization.slice("Bearer ".length));
  return { authorize, claims };
}

function memoryStore() {
  const saved = new Map();
  return {
    saved,
    load: async (key) => (saved.has(key) ? JSON.parse(saved.get(key)) : undefined),
    save: async (key, tokens) => void (tokens ? saved.set(key, JSON.stringify(tokens)) : saved.delete(key)),
  };
}

function skipSeconds(seconds) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + seconds * 1000, shouldAdvanceTime: true });
}

const listen = async (handler) => (await listenOnLoopback(createServer(handler))).url;

describe("client credentials", () => {
  test("asks for the scopes of the card and its skills", async () => {
    expect(await caller(service()).claims()).toMatchObject({ sub: "service", scope: "read hotels.book" });
  });

  test("makes do without the skills' scopes when the provider refuses them", async () => {
    const reader = service({ clientId: "reader", clientSecret: "reader-secret\n" });
    expect(await caller(reader).claims()).toMatchObject({ sub: "reader", scope: "read" });
  });

  test("keeps one skill's scope when the provider refuses another's", async () => {
    const card = cardFor();
    card.skills.unshift({ securityRequirements: [{ schemes: { corp: { list: ["write"] } } }] });
    const booker = service({ clientId: "booker", clientSecret: "booker-secret" });
    expect((await caller(booker, { card }).claims()).scope).toBe("read hotels.book");
  });

  test("the caller's own scopes, resource and token endpoint stand", async () => {
    const own = { scopes: ["write"], parameters: { resource: "https://b.example" }, tokenUrl: idp.tokenUrl };
    expect(await caller(service(own)).claims()).toMatchObject({ scope: "write", aud: "https://b.example" });
    expect(idp.requests).toEqual(["/token"]);
  });

  test("of two providers in a card, the caller's decides the scopes", async () => {
    const card = cardFor();
    card.securitySchemes.partner = oauth2("https://partner.example/token");
    card.securityRequirements.unshift({ schemes: { partner: { list: ["write"] } } });
    expect((await caller(service(), { card: { ...card, skills: [] } }).claims()).scope).toBe("read");
  });

  test("requests share one token, and then do not wait", async () => {
    const { authorize } = caller(service());
    const [first] = await Promise.all(Array.from({ length: 20 }, () => authorize()));
    expect(authorize().headers).toEqual(first.headers);
    expect(idp.grants).toEqual(["client_credentials"]);
  });

  test("a token is renewed shortly before it expires", async () => {
    const { claims } = caller(service());
    const { jti } = await claims();
    skipSeconds(560);
    expect((await claims()).jti).toBe(jti);
    skipSeconds(15);
    expect((await claims()).jti).not.toBe(jti);
  });

  test("many 401s for one token fetch one replacement, and its own 401 fetches none", async () => {
    const { authorize } = caller(service());
    const [first, late] = await Promise.all([authorize(), authorize()]);
    expect(first.refused()).toBe(true);
    const second = await authorize();
    expect(second.headers).not.toEqual(first.headers);
    expect(late.refused()).toBe(true);
    expect(second.refused()).toBe(false);
    expect(authorize().headers).toEqual(second.headers);
  });

  test("one request's abort does not fail another that waits for the same token", async () => {
    const { authorize, claims } = caller(service());
    const controller = new AbortController();
    const aborted = authorize(controller.signal);
    controller.abort(new Error("enough"));
    const other = claims();
    await expect(aborted).rejects.toThrow("enough");
    expect((await other).sub).toBe("service");
  });

  test("a wrong secret is the provider's refusal, and is not shown", async () => {
    const error = await caller(service({ clientSecret: "hunter2" }))
      .claims()
      .catch((error) => error);
    expect(error).toMatchObject({
      code: "UNAUTHENTICATED",
      message: expect.stringContaining("invalid_client"),
    });
    expect(inspect(error, { depth: 9 })).not.toContain("hunter2");
  });

  test("a provider's outage is not remembered", async () => {
    const { claims } = caller(service());
    idp.settings.down = true;
    await expect(claims()).rejects.toMatchObject({ code: "CONNECTION_FAILED" });
    idp.settings.down = false;
    expect((await claims()).sub).toBe("service");
  });
});

describe("the client's secret", () => {
  test("does not go to the token endpoint that a card names", async () => {
    const seen = [];
    const other = await listen((request, response) => response.end(String(seen.push(request.url))));
    expect((await caller(service(), { card: cardFor(oauth2(other)) }).claims()).iss).toBe(idp.issuer);
    expect(seen).toEqual([]);
  });

  test("does not follow a redirect", async () => {
    const tokenUrl = await listen((_, response) => response.writeHead(307, { location: idp.tokenUrl }).end());
    await expect(caller(service({ tokenUrl })).claims()).rejects.toThrow("redirects are not followed");
    expect(idp.requests).toEqual([]);
  });

  test("does not go to an endpoint in clear text that the issuer names", async () => {
    const asked = [];
    const fetch = async (url) => {
      asked.push(url);
      return Response.json({ issuer: idp.issuer, token_endpoint: "http://login.example/token" });
    };
    await expect(caller(service(), { fetch }).claims()).rejects.toThrow("needs HTTPS");
    expect(asked).toEqual([idp.discoveryUrl]);
  });

  test("gets no token from an answer without end", async () => {
    const tokenUrl = await listen((_, response) => response.write(" ".repeat(2 ** 21)));
    await expect(caller(service({ tokenUrl })).claims()).rejects.toThrow("over the limit of 1048576 bytes");
  });
});

describe("device code", () => {
  test("polls until the user approves", async () => {
    let page = "";
    let polls = 0;
    // The provider states no interval, and the standard's five seconds would only make this test slow.
    const impatient = async (url, init) => {
      const response = await fetch(url, init);
      if (url === idp.tokenUrl && ++polls === 2) await idp.approve(page);
      if (url !== idp.deviceAuthorizationUrl) return response;
      return Response.json({ ...(await response.json()), interval: 0.01 });
    };
    const deviceCode = ({ verificationUrl, userCode }) => {
      page = `${verificationUrl}?user_code=${userCode}`;
    };
    const claims = await caller(device({ deviceCode }), { fetch: impatient }).claims();
    expect([claims.sub, claims.scope, polls]).toEqual(["alice", "read hotels.book", 3]);
  });

  test("a user's refusal ends it", async () => {
    const deviceCode = (prompt) => idp.deny(prompt.verificationUrlComplete);
    await expect(caller(device({ deviceCode })).claims()).rejects.toThrow("access_denied");
  });

  test("a refusal of no scope at all says how to ask for one", async () => {
    await expect(caller(device({ scopes: [] })).authorize()).rejects.toThrow("set oauth.scopes");
  });

  test("an abort ends it, and the next request starts afresh", async () => {
    const controller = new AbortController();
    const deviceCode = (prompt) =>
      controller.signal.aborted
        ? idp.approve(prompt.verificationUrlComplete)
        : controller.abort(new Error("enough"));
    const { authorize, claims } = caller(device({ deviceCode }));
    await expect(authorize(controller.signal)).rejects.toThrow("enough");
    expect((await claims()).sub).toBe("alice");
  });
});

describe("authorization code", () => {
  test("signs a user in with PKCE, by OpenID Connect", async () => {
    const open = vi.fn((page) => idp.approve(page, "bob"));
    const card = cardFor({ openIdConnectSecurityScheme: { openIdConnectUrl: idp.discoveryUrl } });
    expect(await caller(browser(open), { card }).claims()).toMatchObject({ sub: "bob", aud: idp.audience });
    expect(Object.fromEntries(new URL(open.mock.calls[0][0]).searchParams)).toMatchObject({
      code_challenge_method: "S256",
      scope: "openid read hotels.book",
    });
  });

  test("works with endpoints alone, and keeps its resource through a refresh", async () => {
    const { tokenUrl, authorizationUrl } = idp;
    const own = {
      issuer: undefined,
      tokenUrl,
      authorizationUrl,
      parameters: { resource: "https://b.example" },
    };
    const { claims } = caller(browser(undefined, { ...own, scopes: ["openid", "read"] }));
    expect((await claims()).aud).toBe("https://b.example");
    skipSeconds(600);
    expect((await claims()).aud).toBe("https://b.example");
    expect(idp.grants).toEqual(["authorization_code", "refresh_token"]);
  });

  test.each(["state", "iss"])("an answer with another %s is not redeemed", async (name) => {
    const open = async (page) => {
      const back = new URL(await idp.approve(page));
      back.searchParams.set(name, "other");
      return back;
    };
    await expect(caller(browser(open)).claims()).rejects.toThrow(`unexpected "${name}"`);
    expect(idp.requests).not.toContain("/token");
  });

  test("a user's refusal ends it", async () => {
    await expect(caller(browser(idp.deny)).claims()).rejects.toThrow("access_denied");
  });
});

describe("saved tokens", () => {
  const signedOut = () => {
    throw new Error("Sign in first");
  };

  test("serve a later run without a request, and no other agent", async () => {
    const store = memoryStore();
    const { jti } = await caller(device({ store })).claims();
    idp.settings.down = true;
    const later = device({ store, deviceCode: signedOut });
    expect((await caller(later).claims()).jti).toBe(jti);
    idp.settings.down = false;
    await expect(caller(later, { url: "https://other.example" }).claims()).rejects.toThrow("Sign in first");
  });

  test("are refreshed by each of two runs in turn, though each refresh token works once", async () => {
    const store = memoryStore();
    const runs = [caller(device({ store })), caller(device({ store, deviceCode: signedOut }))];
    for (const run of [...runs, ...runs]) {
      expect((await run.claims()).sub).toBe("alice");
      skipSeconds(600);
    }
    expect(idp.grants.slice(1)).toEqual(["refresh_token", "refresh_token", "refresh_token"]);
  });

  test("outlast an outage, and are removed once they are revoked", async () => {
    const store = memoryStore();
    await caller(device({ store })).claims();
    skipSeconds(600);
    const { claims } = caller(device({ store, deviceCode: signedOut }));
    idp.settings.down = true;
    await expect(claims()).rejects.toMatchObject({ code: "CONNECTION_FAILED" });
    expect(store.saved.size).toBe(1);
    idp.settings.down = false;
    idp.revokeAll();
    await expect(claims()).rejects.toThrow("Sign in first");
    expect(store.saved.size).toBe(0);
  });
});
