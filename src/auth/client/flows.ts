// The OAuth grants: client credentials, device code, authorization code with PKCE, and refresh.

import * as oauth from "oauth4webapi";
import { A2AError, quote } from "../../protocol/errors.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import type { CardScopes } from "./choose.ts";
import type { BrowserLogin, OAuthClient, Tokens } from "./credentials.ts";
import { errorCodeOf, explain, type Provider } from "./provider.ts";
import { cleanSecret } from "./secrets.ts";

/** A token is renewed this long before it expires, so that it is still good when it arrives. */
const EXPIRY_MARGIN_MS = 30_000;
/** How long a user has to sign in. */
const LOGIN_LIMIT_MS = 15 * 60_000;
const MAX_SCOPES_TRIED = 16;

type Parameters = Record<string, string>;

const unauthenticated = (message: string): A2AError => new A2AError("UNAUTHENTICATED", message);

function tokensOf(response: oauth.TokenEndpointResponse, refreshToken?: string): Tokens {
  if (response.token_type !== "bearer")
    throw unauthenticated(
      `The provider issued a ${quote(response.token_type)} token, and only bearer tokens are sent`,
    );
  const lifetime = (response.expires_in ?? 0) * 1000;
  return {
    accessToken: cleanSecret(response.access_token, "The provider's access token"),
    refreshToken: response.refresh_token ?? refreshToken,
    expiresAt: lifetime > 0 ? Date.now() + lifetime - Math.min(EXPIRY_MARGIN_MS, lifetime / 2) : undefined,
  };
}

/** Waits for `work`, or for as long as `ms` when there is none. Rejects as soon as the signal aborts. */
function wait<T>(signal: AbortSignal, ms: number, work?: T | Promise<T>): Promise<T | undefined> {
  let stop = (): void => {};
  return new Promise<T | undefined>((resolve, reject) => {
    const timer = setTimeout(resolve, ms);
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    stop = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    };
    if (work !== undefined) Promise.resolve(work).then(resolve, reject);
    signal.throwIfAborted();
  }).finally(() => stop());
}

function pageUrl(provider: Provider, text: string | undefined, name: string): URL {
  const url = parseHttpUrl(text);
  if (!url) throw unauthenticated(`The provider's ${name} must be a URL, not ${quote(text)}`);
  provider.checkUrl(url.href);
  return url;
}

async function clientCredentials(provider: Provider, parameters: Parameters): Promise<Tokens> {
  const { server, client, authentication, options } = provider;
  const response = await oauth.clientCredentialsGrantRequest(
    server,
    client,
    authentication,
    parameters,
    options,
  );
  return tokensOf(await oauth.processClientCredentialsResponse(server, client, response));
}

async function deviceCode(
  provider: Provider,
  parameters: Parameters,
  prompt: NonNullable<OAuthClient["deviceCode"]>,
  signal: AbortSignal,
): Promise<Tokens> {
  const { server, client, authentication, options } = provider;
  pageUrl(provider, server.device_authorization_endpoint, "deviceAuthorizationUrl");
  const started = await oauth.deviceAuthorizationRequest(server, client, authentication, parameters, options);
  const device = await oauth.processDeviceAuthorizationResponse(server, client, started);
  const expiresAt = Date.now() + Math.min(device.expires_in * 1000, LOGIN_LIMIT_MS);
  const page = (text: string): string => pageUrl(provider, text, "verification page").href;
  const shown = prompt({
    userCode: device.user_code.replace(/\p{C}/gu, ""),
    verificationUrl: page(device.verification_uri),
    verificationUrlComplete: device.verification_uri_complete && page(device.verification_uri_complete),
    expiresAt,
  });
  await wait(signal, expiresAt - Date.now(), Promise.resolve(shown));
  let intervalMs = (device.interval ?? 5) * 1000;
  while (Date.now() < expiresAt) {
    try {
      const response = await oauth.deviceCodeGrantRequest(
        server,
        client,
        authentication,
        device.device_code,
        options,
      );
      return tokensOf(await oauth.processDeviceCodeResponse(server, client, response));
    } catch (error) {
      // RFC 8628 §3.5: a provider that is slow or out of reach is asked less often.
      const code = error instanceof A2AError ? error.code : errorCodeOf(error);
      if (code === "slow_down") intervalMs += 5000;
      else if (code === "CONNECTION_FAILED" || code === "UNAVAILABLE") intervalMs *= 2;
      else if (code !== "authorization_pending") throw error;
    }
    await wait(signal, Math.min(intervalMs, expiresAt - Date.now()));
  }
  throw unauthenticated("The device code expired before it was approved. Sign in again");
}

async function authorizationCode(
  provider: Provider,
  parameters: Parameters,
  login: BrowserLogin,
  signal: AbortSignal,
): Promise<Tokens> {
  const { server, client, authentication, options, given } = provider;
  const url = pageUrl(provider, server.authorization_endpoint, "authorizationUrl");
  const verifier = oauth.generateRandomCodeVerifier();
  const state = oauth.generateRandomState();
  const query = {
    ...parameters,
    response_type: "code",
    client_id: client.client_id,
    redirect_uri: login.redirectUrl,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    state,
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  const over = new AbortController();
  const back = await wait(signal, LOGIN_LIMIT_MS, login.open(url.href, over.signal)).finally(() =>
    over.abort(),
  );
  if (back === undefined || !URL.canParse(String(back), login.redirectUrl))
    throw unauthenticated(
      "The browser did not come back from the login. `open` must give the URL where it ends",
    );
  const { searchParams } = new URL(back, login.redirectUrl);
  // Without an issuer there is nothing to hold `iss` to, and the code can only go to the caller's own tokenUrl.
  if (given.issuer === undefined) searchParams.delete("iss");
  const answer = oauth.validateAuthResponse(server, client, searchParams, state);
  const response = await oauth.authorizationCodeGrantRequest(
    server,
    client,
    authentication,
    answer,
    login.redirectUrl,
    verifier,
    options,
  );
  return tokensOf(await oauth.processAuthorizationCodeResponse(server, client, response));
}

function grant(provider: Provider, scopes: readonly string[], signal: AbortSignal): Promise<Tokens> {
  const { given } = provider;
  const scope = [...new Set(scopes)].join(" ");
  const parameters = { ...given.parameters, ...(scope && { scope }) };
  if (given.deviceCode) return deviceCode(provider, parameters, given.deviceCode, signal);
  if (given.authorizationCode)
    return authorizationCode(provider, parameters, given.authorizationCode, signal);
  return clientCredentials(provider, parameters);
}

/** Gets new tokens by the client's flow, with the required scopes and as many of the skills' as it may have. */
export async function logIn(provider: Provider, scopes: CardScopes, signal: AbortSignal): Promise<Tokens> {
  const { given } = provider;
  const attempt = (more: readonly string[]): Promise<Tokens | undefined> =>
    grant(provider, [...scopes.required, ...more], signal).catch((error: unknown) => {
      if (errorCodeOf(error) === "invalid_scope") return undefined;
      throw error;
    });
  try {
    let tokens = scopes.skills.length > 0 ? await attempt(scopes.skills) : undefined;
    if (tokens) return tokens;
    // A provider refuses all for one scope. A program can ask for each in turn, where a user would have to sign in.
    const granted: string[] = [];
    const singly = scopes.skills.length > 1 && !given.deviceCode && !given.authorizationCode;
    for (const scope of singly ? scopes.skills.slice(0, MAX_SCOPES_TRIED) : []) {
      const wider = await attempt([...granted, scope]);
      if (wider) granted.push(scope);
      tokens = wider ?? tokens;
    }
    return tokens ?? (await grant(provider, scopes.required, signal));
  } catch (error) {
    const unscoped = scopes.required.length + scopes.skills.length === 0;
    const mayWantScope = unscoped && /^(access_denied|invalid_scope)$/.test(errorCodeOf(error) ?? "");
    throw explain(
      error,
      given,
      mayWantScope ? ". No scope was asked for: if one is needed, set oauth.scopes" : "",
    );
  }
}

/** Renews tokens. Gives `undefined` when the refresh token is no longer good. */
export async function refresh(provider: Provider, refreshToken: string): Promise<Tokens | undefined> {
  const { server, client, authentication, options, given } = provider;
  try {
    const response = await oauth.refreshTokenGrantRequest(
      server,
      client,
      authentication,
      refreshToken,
      options,
    );
    return tokensOf(await oauth.processRefreshTokenResponse(server, client, response), refreshToken);
  } catch (error) {
    if (errorCodeOf(error) !== undefined) return undefined;
    throw explain(error, given);
  }
}
