import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { startIdentityProvider } from "../../../test/identity-provider.ts";
import { bearing, guardedBy } from "../../../test/security/calls.ts";
import { bearer } from "./http.ts";
import { oauth2, openIdConnect } from "./oauth.ts";

const introspection = { clientId: "introspector", clientSecret: "introspector-secret" };

afterEach(() => vi.useRealTimers());

async function start(format = "jwt") {
  const provider = await startIdentityProvider({ claims: () => ({ org: "acme" }) });
  onTestFinished(provider.close);
  provider.settings.format = format;
  const { issuer, audience } = provider;
  const options = { issuer, audience, tenantClaim: "org", ...(format === "opaque" && { introspection }) };
  return { provider, options, ...guardedBy(oauth2(options)) };
}

test.each([
  ["jwt", oauth2],
  ["jwt", openIdConnect],
  ["opaque", oauth2],
  ["opaque", openIdConnect],
])("a provider's %s token counts for this audience alone (%#)", async (format, scheme) => {
  const { provider, options } = await start(format);
  const { call } = guardedBy(scheme(options));
  expect(await call(bearing(await provider.token({ scopes: ["read", "write"] })))).toMatchObject({
    id: "service",
    issuer: provider.issuer,
    scopes: ["read", "write"],
    tenants: ["acme"],
  });
  const foreign = await provider.token({ resource: "https://other.example" });
  expect((await call(bearing(foreign))).message).toMatch(/another audience/);
  for (const token of ["made-up", await provider.sign({ exp: 1 })])
    expect((await call(bearing(token))).code).toBe("UNAUTHENTICATED");
});

test("tokens from before and after a rotation both count", async () => {
  const { provider, call } = await start();
  const before = bearing(await provider.token());
  await call(before);
  await provider.rotateKeys();
  expect((await call(bearing(await provider.token()))).id).toBe("service");
  expect((await call(before)).id).toBe("service");
});

test("a provider is not shown a token that another scheme takes, though that one is listed later", async () => {
  const { provider, options } = await start("opaque");
  const { call } = guardedBy([oauth2(options), bearer({ tokens: { monitor: "a-token-of-our-own" } })]);
  expect((await call(bearing("a-token-of-our-own"))).id).toBe("monitor");
  expect(provider.requests.filter((path) => path.endsWith("/introspection"))).toEqual([]);
  expect((await call(bearing(await provider.token()))).id).toBe("service");
});

test("a token is introspected once for many calls, and a revoked one lasts 30 seconds at most", async () => {
  const { provider, call } = await start("opaque");
  const sent = bearing(await provider.token());
  await Promise.all([call(sent), call(sent)]);
  provider.revokeAll();
  expect((await call(sent)).id).toBe("service");
  expect(provider.requests.filter((path) => path.endsWith("/introspection"))).toHaveLength(1);
  vi.setSystemTime(Date.now() + 30_000);
  expect((await call(sent)).message).toMatch(/not active/);
});

test.each(["jwt", "opaque"])("while the provider is down, a new %s token lets no one in", async (format) => {
  const { provider, call, log } = await start(format);
  const token = await provider.token();
  provider.settings.down = true;
  expect((await call(bearing(token))).code).toBe("UNAVAILABLE");
  expect(log).toEqual([expect.not.stringContaining(token)]);
});

test("a wrong introspection secret is the server's fault, and the log says so without it", async () => {
  const { provider, options } = await start("opaque");
  const { call, log } = guardedBy(
    oauth2({ ...options, introspection: { ...introspection, clientSecret: "oops1" } }),
  );
  expect((await call(bearing(await provider.token()))).code).toBe("UNAVAILABLE");
  expect(log).toEqual([expect.stringMatching(/^(?!.*oops1).*Check introspection.clientId/)]);
});

test("the card's URLs come from the provider's metadata", async () => {
  const { provider, options } = await start();
  const { tokenUrl, authorizationUrl, deviceAuthorizationUrl } = provider;
  const entries = await oauth2({ ...options, flows: ["authorizationCode", "deviceCode"] }).describe([]);
  expect(Object.values(entries).map((entry) => entry.oauth2SecurityScheme.flows)).toEqual([
    { authorizationCode: { authorizationUrl, tokenUrl, scopes: {}, pkceRequired: true } },
    { deviceCode: { deviceAuthorizationUrl, tokenUrl, scopes: {} } },
  ]);
});

test("a provider that is down stops the start only if the card needs it", async () => {
  const { provider, options } = await start();
  provider.settings.down = true;
  await expect(oauth2(options).describe([])).rejects.toThrow(/Set tokenUrl to start without asking/);
  expect(await oauth2({ ...options, tokenUrl: provider.tokenUrl }).describe([])).toHaveProperty("oauth2");
});
