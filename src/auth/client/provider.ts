// Reaches the OAuth provider that the caller named.

import * as oauth from "oauth4webapi";
import { A2AError, quote } from "../../protocol/errors.ts";
import { failureOf, fetchBounded } from "../../protocol/fetch-bounded.ts";
import { isObject } from "../../protocol/json.ts";
import { isCleartext } from "../../protocol/trusted-origins.ts";
import type { OAuthClient } from "./credentials.ts";
import type { OAuthContext } from "./tokens.ts";
import { unsent } from "./unsent.ts";

/** A provider and a client, as oauth4webapi takes them. */
export interface Provider {
  given: OAuthClient;
  server: oauth.AuthorizationServer;
  client: oauth.Client;
  authentication: oauth.ClientAuth;
  options: {
    [oauth.customFetch]: (url: string, init: RequestInit) => Promise<Response>;
    [oauth.allowInsecureRequests]: true;
    additionalParameters?: { resource: string };
  };
  /** Throws for a URL that would expose what is sent to it. */
  checkUrl(url: string): void;
}

/** The OAuth `error` that a provider answered with, if it did. */
export function errorCodeOf(error: unknown): string | undefined {
  if (error instanceof oauth.WWWAuthenticateChallengeError)
    return error.cause[0]?.parameters.error ?? "invalid_client";
  return error instanceof oauth.ResponseBodyError || error instanceof oauth.AuthorizationResponseError
    ? error.error
    : undefined;
}

/** A library's error as an `A2AError`. It has no cause, since that would hold the provider's tokens. */
export function explain(error: unknown, { issuer, tokenUrl = issuer }: OAuthClient, advice = ""): unknown {
  const code = errorCodeOf(error);
  if (code === undefined) {
    const unusable =
      error instanceof oauth.OperationProcessingError || error instanceof oauth.UnsupportedOperationError;
    return unusable ? new A2AError("UNAUTHENTICATED", `No token from ${tokenUrl}: ${error.message}`) : error;
  }
  const said = isObject(error) && error.error_description ? `, ${quote(error.error_description)}` : "";
  return new A2AError("UNAUTHENTICATED", `${tokenUrl} refused a token: ${quote(code)}${said}${advice}`);
}

/** An ID token is for a relying party. This client has no use for it, so it must not fail over one. */
async function withoutIdToken(response: Response): Promise<Response> {
  const body: unknown = await response
    .clone()
    .json()
    .catch(() => undefined);
  return isObject(body) && "id_token" in body
    ? Response.json({ ...body, id_token: undefined }, { status: response.status })
    : response;
}

function authenticationOf(given: OAuthClient, server: oauth.AuthorizationServer): oauth.ClientAuth {
  const secret = given.clientSecret?.trim();
  if (!secret) return oauth.None();
  const offered = server.token_endpoint_auth_methods_supported ?? [];
  const onlyPost = offered.includes("client_secret_post") && !offered.includes("client_secret_basic");
  if ((given.clientAuthentication ?? (onlyPost ? "post" : "basic")) === "post")
    return oauth.ClientSecretPost(secret);
  // The library also escapes "-", "_" and ".", which providers that skip the decoding of RFC 6749 §2.3.1 refuse.
  const pair = btoa(`${encodeURIComponent(given.clientId)}:${encodeURIComponent(secret)}`);
  return (_server, _client, _body, headers) => headers.set("authorization", `Basic ${pair}`);
}

/** Finds a provider's endpoints: those that the caller gave, or else those that its issuer publishes. */
export async function discover(
  given: OAuthClient,
  context: OAuthContext,
  signal: AbortSignal,
): Promise<Provider> {
  const checkUrl = (url: string): void => {
    if (isCleartext(new URL(url)) && !context.allowCleartext)
      throw unsent(
        "cleartext",
        `The provider's endpoint ${quote(url)} needs HTTPS, or credentials.allowCleartext`,
      );
  };
  // A request that has left is never aborted: its answer may hold the only copy of a rotated refresh token.
  const send = async (url: string, init: RequestInit): Promise<Response> => {
    signal.throwIfAborted();
    checkUrl(url);
    const response = await fetchBounded(url, init, context.fetch).catch((cause: unknown) => {
      const message = `The OAuth provider at ${quote(url)} could not be reached: ${failureOf(cause)}`;
      throw new A2AError("CONNECTION_FAILED", message, { url, cause });
    });
    if (response.status < 500 && response.status !== 429) return withoutIdToken(response);
    throw new A2AError("UNAVAILABLE", `The OAuth provider at ${quote(url)} answered ${response.status}`, {
      url,
    });
  };
  const resource = given.parameters?.resource;
  const options: Provider["options"] = {
    [oauth.customFetch]: send,
    // `send` has the stricter rule, which knows of loopback.
    [oauth.allowInsecureRequests]: true,
    // RFC 8707 §2.2: a resource is named again when a code or a refresh token is redeemed.
    additionalParameters: resource === undefined ? undefined : { resource },
  };

  let server: oauth.AuthorizationServer;
  if (given.tokenUrl === undefined) {
    const issuer = new URL(given.issuer);
    try {
      let response = await oauth.discoveryRequest(issuer, options);
      if (!response.ok) response = await oauth.discoveryRequest(issuer, { ...options, algorithm: "oauth2" });
      if (!response.ok)
        throw new A2AError(
          "UNAUTHENTICATED",
          `${given.issuer} publishes no OAuth metadata. Check the issuer, or give a tokenUrl`,
        );
      server = await oauth.processDiscoveryResponse(issuer, response);
    } catch (error) {
      throw explain(error, given);
    }
  } else {
    server = {
      issuer: given.issuer ?? given.tokenUrl,
      token_endpoint: given.tokenUrl,
      authorization_endpoint: given.authorizationUrl,
      device_authorization_endpoint: given.deviceAuthorizationUrl,
    };
  }
  const client = { client_id: given.clientId };
  return { given, server, client, authentication: authenticationOf(given, server), options, checkUrl };
}
