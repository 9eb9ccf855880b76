import { describe, expect, test } from "vitest";
import { createAuthorizer } from "./authorizer.ts";

const url = "https://agent.example/bots/a";
const target = { url: "https://agent.example/bots/a/rpc", protocolBinding: "JSONRPC" };
const certificate = { cert: "a certificate", key: "a key" };
const apiKey = (location, name) => ({ apiKeySecurityScheme: { location, name } });
const securitySchemes = {
  header: apiKey("header", "X-Hotel-Key"),
  query: apiKey("query", "key"),
  cookie: apiKey("cookie", "session"),
  cookie2: apiKey("cookie", "team"),
  host: apiKey("header", "Host"),
  split: apiKey("header", "X-A\r\nX-B"),
  bearer: { httpAuthSecurityScheme: { scheme: "bearer" } },
  basic: { httpAuthSecurityScheme: { scheme: "Basic" } },
  oidc: { openIdConnectSecurityScheme: { openIdConnectUrl: "https://login.example/.well-known/x" } },
  mtls: { mtlsSecurityScheme: {} },
};
const requirements = (...alternatives) =>
  alternatives.map((names) => ({ schemes: Object.fromEntries(names.map((name) => [name, {}])) }));
const requiring = (...alternatives) => ({
  securitySchemes,
  securityRequirements: requirements(...alternatives),
});

function sent(credentials, card, to = target) {
  const { headers, query, certificate } = createAuthorizer({ credentials, url, card }).authorize(to);
  return { ...headers, query, certificate };
}

describe("the card chooses the credential and its place", () => {
  const all = { apiKey: "k", bearer: "t", basic: { username: "test", password: "123£" } };

  test.each([
    ["header", { "x-hotel-key": "k" }],
    ["query", { query: { key: "k" } }],
    ["cookie", { cookie: "session=k" }],
    ["bearer", { authorization: "Bearer t" }],
    ["oidc", { authorization: "Bearer t" }],
    ["basic", { authorization: "Basic dGVzdDoxMjPCow==" }],
  ])("%s gets its own credential and no other, without waiting", (name, expected) => {
    expect(sent(all, requiring([name]))).toEqual(expected);
  });

  test("the first alternative that can be met is used", () => {
    const card = requiring(["header", "basic"], ["missing"], ["bearer"], ["header"]);
    expect(sent({ apiKey: "k", bearer: "t" }, card)).toEqual({ authorization: "Bearer t" });
  });

  test("a combination sends every part, each scheme's own credential first", () => {
    const credentials = { apiKey: "k", bearer: "t", certificate, schemes: { cookie2: { apiKey: "a; b" } } };
    expect(sent(credentials, requiring(["cookie", "cookie2", "bearer", "mtls"]))).toEqual({
      cookie: "session=k; team=a%3B%20b",
      authorization: "Bearer t",
      certificate,
    });
  });

  test("a certificate that is not held is left to a sidecar only when nothing else serves", () => {
    const card = requiring(["mtls", "header"], ["bearer"]);
    expect(sent({ apiKey: "k", bearer: "t" }, card)).toEqual({ authorization: "Bearer t" });
    expect(sent({ apiKey: "k" }, card)).toEqual({ "x-hotel-key": "k" });
  });

  test("a skill's scheme is preferred among alternatives, and added when it is not one", () => {
    const skills = [{ securityRequirements: requirements(["oidc"]) }];
    expect(sent(all, { ...requiring(["header"], ["oidc"]), skills })).toEqual({ authorization: "Bearer t" });
    expect(sent(all, { ...requiring(["header"]), skills })).toEqual({
      "x-hotel-key": "k",
      authorization: "Bearer t",
    });
  });

  test("a card that admits anyone still learns who calls", () => {
    expect(sent({ bearer: "t" }, requiring([], ["bearer"]))).toEqual({ authorization: "Bearer t" });
    expect(sent({ apiKey: "k" }, { securitySchemes })).toEqual({ "x-hotel-key": "k" });
  });

  test("a card without schemes gets the usual headers", () => {
    expect(sent(all, {})).toEqual({ "x-api-key": "k", authorization: "Bearer t" });
  });

  test("gRPC has no query, so it takes the next alternative", () => {
    const grpc = { url: "https://agent.example:443", protocolBinding: "GRPC" };
    expect(sent(all, requiring(["query"], ["header"]), grpc)).toEqual({ "x-hotel-key": "k" });
  });

  test.each(["host", "split"])("a key is not put in the %s header", (name) => {
    expect(() => sent(all, requiring([name]))).toThrow("meet none of the card's requirements");
  });

  test("the error for the wrong kind of credential says what the card asks for", () => {
    expect(() => sent({ bearer: "t" }, requiring(["header", "mtls"], ["basic"]))).toThrow(
      'It asks for an apiKey ("X-Hotel-Key" in the "header") with a certificate; or HTTP "Basic"',
    );
  });
});

describe("a credential goes only where it was meant to", () => {
  const card = requiring(["bearer"]);

  test.each([
    "https://other.example/rpc",
    "https://agent.example:8443/rpc",
    "https://sub.agent.example/rpc",
    "https://agent.example@other.example/rpc",
    "http://agent.example/rpc",
    "agent.example:443",
  ])("a card cannot send it to %s", (elsewhere) => {
    const authorizer = createAuthorizer({ credentials: { bearer: "t" }, url, card });
    expect(authorizer.authorize(target).headers).toEqual({ authorization: "Bearer t" });
    expect(authorizer.allows({ url: elsewhere })).toBe(false);
    expect(() => authorizer.authorize({ url: elsewhere })).toThrow("credentials.origins");
  });

  test("the caller can name more origins", () => {
    const credentials = { bearer: "t", origins: ["https://API.example:443/"] };
    expect(sent(credentials, card, { url: "https://api.example/rpc" })).toEqual({
      authorization: "Bearer t",
    });
  });

  test("a card that came from no URL has no origin to its name", () => {
    expect(createAuthorizer({ credentials: { bearer: "t" }, card }).allows(target)).toBe(false);
  });

  test.each([
    ["http://localhost:1", true],
    ["http://127.0.0.2:1", true],
    ["http://[::1]:1", true],
    ["http://127.0.0.1.example", false],
    ["http://agent.example", false],
  ])("clear text to %s: %s, unless the caller allows it", (url, allowed) => {
    const allows = (more) =>
      createAuthorizer({ credentials: { bearer: "t", ...more }, url, card }).allows({ url });
    expect([allows({}), allows({ allowCleartext: true })]).toEqual([allowed, true]);
  });

  test("a card's request gets only the certificate until it is refused, and nothing after a redirect", () => {
    const authorizer = createAuthorizer({ credentials: { bearer: "t", certificate }, url });
    const first = authorizer.authorize({ url });
    expect([first.headers, first.certificate, first.refused()]).toEqual([{}, certificate, true]);
    expect(authorizer.authorize({ url }).headers).toEqual({ authorization: "Bearer t" });
    const moved = authorizer.authorize({ url: "https://other.example/card" });
    expect([moved.headers, moved.certificate, moved.refused()]).toEqual([{}, undefined, false]);
  });
});

describe("secrets", () => {
  test("a fixed one is not worth sending again after a 401", () => {
    expect(
      createAuthorizer({ credentials: { bearer: "t" }, url, card: {} })
        .authorize(target)
        .refused(),
    ).toBe(false);
  });

  test("a function learns which of its secrets was refused", async () => {
    const bearer = async ({ refused }) => (refused ? `after-${refused}` : "first");
    const authorizer = createAuthorizer({ credentials: { bearer }, url, card: {} });
    expect((await authorizer.authorize(target)).refused()).toBe(true);
    expect((await authorizer.authorize(target)).headers).toEqual({ authorization: "Bearer after-first" });
  });

  test("one read from a file loses its byte order mark and line end", () => {
    const credentials = { apiKey: "\uFEFFk\r\n", basic: { username: "a", password: "\uFEFF b \r\n" } };
    expect(sent(credentials, {})).toEqual({ "x-api-key": "k", authorization: `Basic ${btoa("a: b ")}` });
  });

  test.each([
    [{ bearer: "hunter2\r\nx: y" }, "credentials.bearer must be one line"],
    [{ apiKey: "" }, "credentials.apiKey must be a string that is not empty"],
    [{ apikey: "hunter2" }, 'Did you mean "apiKey"?'],
    ["hunter2", "credentials must be an object"],
    [{ schemes: { corp: "hunter2" } }, "credentials.schemes.corp must be an object"],
    [{ basic: { username: "a:b", password: "hunter2" } }, 'username without ":"'],
    [{ certificate: { key: "hunter2" } }, "needs a cert and a key"],
    [{ bearer: "hunter2", origins: ["https://*.example"] }, "takes origins such as"],
    [{ bearer: "hunter2", origins: ["https://a.example/only/here"] }, "takes origins such as"],
    [{ oauth: "hunter2" }, "credentials.oauth must be an object"],
    [{ oauth: { clientId: "a", clientSecret: "hunter2" } }, "needs the provider's issuer or tokenUrl"],
    [{ oauth: { issuer: "https://login.example", clientId: "a" } }, "needs a clientSecret"],
    [{ oauth: { issuer: "http://login.example", clientId: "a", clientSecret: "hunter2" } }, "needs HTTPS"],
  ])("%j is refused at once, without showing the secret", (credentials, message) => {
    const create = () => createAuthorizer({ credentials, url });
    expect(create).toThrow(message);
    expect(create).not.toThrow("hunter2");
  });
});
