// A real OAuth 2.0 and OpenID Connect provider on loopback, with a scripted user.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, importJWK, SignJWT } from "jose";
import Provider from "oidc-provider";

/** How a provider differs from the usual one. */
interface IdentityProviderOptions {
  /** The scopes that it grants, beside `openid` and `offline_access`. */
  scopes?: string[];
  /** The `aud` of a token whose request names no `resource`. */
  audience?: string;
  /** More confidential clients, by id, each with the scopes that it may have. Its secret is `${id}-secret`. */
  clients?: Record<string, string[]>;
  /** More claims for the tokens of a client or user. */
  claims?: (subject: string) => Record<string, unknown> | undefined;
}

const DEVICE_CODE = "urn:ietf:params:oauth:grant-type:device_code";
const REDIRECT_URL = "http://127.0.0.1/callback";

async function newKey() {
  const { privateKey } = await generateKeyPair("ES256", { extractable: true });
  return { ...(await exportJWK(privateKey)), kid: randomUUID(), alg: "ES256", use: "sig" };
}

/** Follows the provider's pages as a browser would, until they lead elsewhere or end. */
async function browse(start: string, user: string | undefined): Promise<string> {
  const cookies = new Map<string, string>();
  let url = new URL(start);
  let body: URLSearchParams | undefined;
  for (let step = 0; step < 20; step++) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const headers = { cookie, ...(user && { "x-user": user }) };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      cookies.set(name, value);
    }
    const page = await response.text();
    const location = response.headers.get("location");
    const action = /<form[^>]* action="([^"]+)"/.exec(page)?.[1];
    const inputs = [...page.matchAll(/<input type="hidden" name="([^"]+)" value="([^"]*)"/g)];
    body = location ? undefined : new URLSearchParams(inputs.map(([, name, value]) => [name, value]));
    if (!location && !(action && body?.has("user_code"))) return url.href;
    url = new URL(location ?? action, url);
    if (url.origin !== new URL(start).origin) return url.href;
  }
  throw new Error(`The login at ${start} did not end`);
}

/**
 * Starts a provider. Its clients are `service` and `other` (client credentials, every scope), `introspector`,
 * and the public client `app` (device code, and authorization code with PKCE).
 */
export async function startIdentityProvider(options: IdentityProviderOptions = {}) {
  const { scopes = ["read", "write", "hotels.book"], audience = "https://agent.example" } = options;
  const confidential = { service: scopes, other: scopes, introspector: scopes, ...options.clients };
  const keys = [await newKey()];
  const stored = new Map<string, Record<string, unknown>>();
  const settings = { format: "jwt" as "jwt" | "opaque", lifetimeSeconds: 600, down: false };
  const requests: string[] = [];
  const grants: string[] = [];

  // The provider's own memory is shared by all its instances, and would mix up two issuers.
  const adapter = (model: string) => {
    const findBy = (field: string) => async (value: string) =>
      [...stored].find(([key, payload]) => key.startsWith(`${model} `) && payload[field] === value)?.[1];
    return {
      upsert: async (id, payload) => void stored.set(`${model} ${id}`, payload),
      find: async (id) => stored.get(`${model} ${id}`),
      findByUid: findBy("uid"),
      findByUserCode: findBy("userCode"),
      consume: async (id) => void Object.assign(stored.get(`${model} ${id}`) ?? {}, { consumed: true }),
      destroy: async (id) => void stored.delete(`${model} ${id}`),
      async revokeByGrantId(grantId) {
        for (const [key, payload] of stored) if (payload.grantId === grantId) stored.delete(key);
      },
    };
  };

  const configure = () => {
    const lifetime = () => settings.lifetimeSeconds;
    const provider = new Provider(issuer, {
      adapter,
      jwks: { keys },
      cookies: { keys: ["test"] },
      scopes: ["openid", "offline_access", ...scopes],
      clientDefaults: { id_token_signed_response_alg: "ES256" },
      clients: [
        ...Object.entries(confidential).map(([id, allowed]) => ({
          client_id: id,
          client_secret: `${id}-secret`,
          grant_types: ["client_credentials"],
          response_types: [],
          scope: allowed.join(" ") || "openid",
        })),
        {
          client_id: "app",
          application_type: "native",
          token_endpoint_auth_method: "none",
          grant_types: ["authorization_code", "refresh_token", DEVICE_CODE],
          redirect_uris: [REDIRECT_URL],
        },
      ],
      features: {
        devInteractions: { enabled: false },
        clientCredentials: { enabled: true },
        deviceFlow: { enabled: true },
        introspection: { enabled: true, allowedPolicy: () => true },
        resourceIndicators: {
          defaultResource: () => audience,
          useGrantedResource: () => true,
          getResourceServerInfo: (_context, resource) => ({
            scope: scopes.join(" "),
            audience: resource,
            accessTokenFormat: settings.format,
            jwt: { sign: { alg: "ES256" } },
          }),
        },
      },
      issueRefreshToken: (_context, client) => client.grantTypeAllowed("refresh_token"),
      findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
      extraTokenClaims: (_context, token) => options.claims?.(token.accountId ?? token.clientId),
      ttl: {
        ...{ AccessToken: lifetime, ClientCredentials: lifetime, DeviceCode: 600, Grant: 3600 },
        ...{ IdToken: 600, Interaction: 600, RefreshToken: 3600, Session: 3600 },
      },
    });
    provider.on("grant.success", (context) => grants.push(context.oidc.params.grant_type));
    return { provider, handle: provider.callback() };
  };

  const interact = async (request, response) => {
    const { provider } = current;
    const accountId = request.headers["x-user"];
    if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope ?? "");
    grant.addResourceScope(params.resource ?? audience, params.scope ?? "");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  };

  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "", issuer);
    requests.push(pathname);
    if (settings.down) request.socket.destroy();
    else if (pathname.startsWith("/interaction/")) interact(request, response);
    else current.handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  let current = configure();

  return {
    issuer,
    audience,
    discoveryUrl: `${issuer}/.well-known/openid-configuration`,
    tokenUrl: `${issuer}/token`,
    authorizationUrl: `${issuer}/auth`,
    deviceAuthorizationUrl: `${issuer}/device/auth`,
    introspectionUrl: `${issuer}/token/introspection`,
    jwksUrl: `${issuer}/jwks`,
    redirectUrl: REDIRECT_URL,
    /** Change these at any time: the format and lifetime of new tokens, and whether every connection is cut. */
    settings,
    /** The path of each request so far. */
    requests,
    /** The `grant_type` of each token issued so far. */
    grants,

    /** An access token by client credentials. */
    async token({ client = "service", scopes = [] as string[], resource = audience } = {}): Promise<string> {
      const response = await fetch(`${issuer}/token`, {
        method: "POST",
        headers: { authorization: `Basic ${btoa(`${client}:${client}-secret`)}` },
        body: new URLSearchParams({ grant_type: "client_credentials", scope: scopes.join(" "), resource }),
      });
      if (!response.ok) throw new Error(await response.text());
      return (await response.json()).access_token;
    },

    /** A JWT under the provider's current key, with claims that it would not issue, such as a past `exp`. */
    async sign(claims: Record<string, unknown> = {}, header: Record<string, unknown> = {}): Promise<string> {
      const iat = Math.floor(Date.now() / 1000);
      return new SignJWT({ iss: issuer, aud: audience, sub: "service", iat, exp: iat + 600, ...claims })
        .setProtectedHeader({ alg: "ES256", typ: "at+jwt", kid: keys[0].kid, ...header })
        .sign(await importJWK(keys[0]));
    },

    /** Signs in at an authorization URL, or a device's complete URL. Gives the URL where the browser ends. */
    approve: (url: string, user = "alice") => browse(url, user),
    /** The same, for a user who says no. */
    deny: (url: string) => browse(url, undefined),

    /** Signs with a new key from now on. The old ones stay published unless `dropOld` is set. */
    async rotateKeys({ dropOld = false } = {}): Promise<void> {
      keys.splice(0, dropOld ? keys.length : 0, await newKey());
      current = configure();
    },

    /** Revokes every opaque token and refresh token. */
    revokeAll: () => stored.clear(),

    async close(): Promise<void> {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}

/** A running provider. */
export type IdentityProvider = Awaited<ReturnType<typeof startIdentityProvider>>;
