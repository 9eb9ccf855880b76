// OAuth 2.0 and OpenID Connect (§4.5.4, §4.5.5). They check tokens alike, and differ in what the card says.

import type { OAuthFlows, SecurityScheme } from "../../protocol/card-types.ts";
import { quote } from "../../protocol/errors.ts";
import type { Incoming } from "../../protocol/incoming.ts";
import { isObject } from "../../protocol/json.ts";
import type { TokenOptions } from "./claims.ts";
import { andThen } from "./eventually.ts";
import { type Identity, textsOf } from "./identity.ts";
import { type IntrospectionOptions, introspectionExaminer } from "./introspection.ts";
import { jwtExaminer } from "./jwt.ts";
import { thumbprintOf } from "./mutual-tls.ts";
import {
  type Endpoints,
  endpointsOf,
  openIdConfigurationUrl,
  ProviderError,
  urlProblem,
} from "./provider.ts";
import {
  authorization,
  BEARER_CHALLENGE,
  described,
  type Scheme,
  type SchemeOptions,
  schemeBasics,
  type Verdict,
} from "./scheme.ts";
import { cachingTokens } from "./token-cache.ts";

/** Tokens are JWTs, unless `introspection` is set. */
export interface OpenIdConnectOptions extends SchemeOptions, TokenOptions {
  /** Where the issuer's keys are. The default comes from its metadata. */
  jwksUrl?: string;
  introspection?: IntrospectionOptions;
}

/** A way for a client to get a token. */
export type OAuthFlowName = "clientCredentials" | "authorizationCode" | "deviceCode";

/** A URL that the card needs and that is not given here is read from the issuer's metadata, at start-up. */
export interface OAuth2Options extends OpenIdConnectOptions {
  /** The flows that the card offers. The default is `["clientCredentials"]`. */
  flows?: readonly OAuthFlowName[];
  tokenUrl?: string;
  authorizationUrl?: string;
  deviceAuthorizationUrl?: string;
}

const TOKEN_KEYS = [
  "issuer",
  "audience",
  "tenantClaim",
  "jwksUrl",
  "introspection",
  "allowCleartext",
  "fetch",
];

/** The options that name an endpoint for the card, each with its key in the issuer's metadata. */
const CARD_URLS = {
  tokenUrl: "token_endpoint",
  authorizationUrl: "authorization_endpoint",
  deviceAuthorizationUrl: "device_authorization_endpoint",
} as const;

type CardUrl = (option: keyof typeof CARD_URLS) => Promise<string>;

const FLOWS: Record<OAuthFlowName, (url: CardUrl, scopes: Record<string, string>) => Promise<OAuthFlows>> = {
  clientCredentials: async (url, scopes) => ({
    clientCredentials: { tokenUrl: await url("tokenUrl"), scopes },
  }),
  authorizationCode: async (url, scopes) => ({
    authorizationCode: {
      authorizationUrl: await url("authorizationUrl"),
      tokenUrl: await url("tokenUrl"),
      scopes,
      pkceRequired: true,
    },
  }),
  deviceCode: async (url, scopes) => ({
    deviceCode: {
      deviceAuthorizationUrl: await url("deviceAuthorizationUrl"),
      tokenUrl: await url("tokenUrl"),
      scopes,
    },
  }),
};

/** A token that is bound to a key counts only with proof of it. Of such proofs, only RFC 8705's is known here. */
function withProof(identity: Identity, incoming: Incoming): Verdict {
  const { cnf } = identity.claims;
  if (!isObject(cnf)) return identity;
  const certificate = incoming.peerCertificate();
  return certificate && cnf["x5t#S256"] === thumbprintOf(certificate)
    ? identity
    : { refused: "The token is bound to a key that this connection does not prove" };
}

function tokenScheme(
  factory: string,
  options: OAuth2Options,
  ownKeys: readonly string[],
): Omit<Scheme, "describe"> & { endpoints: Endpoints } {
  const basics = schemeBasics(factory, options, [...TOKEN_KEYS, ...ownKeys]);
  const { issuer, audience, jwksUrl, introspection, tokenUrl, authorizationUrl, deviceAuthorizationUrl } =
    options;
  const optional = {
    jwksUrl,
    tokenUrl,
    authorizationUrl,
    deviceAuthorizationUrl,
    "introspection.url": introspection?.url,
  };
  for (const [option, url] of [["issuer", issuer], ...Object.entries(optional).filter(([, url]) => url)]) {
    const problem = urlProblem(url, options);
    if (problem) throw new TypeError(`${factory}(): ${option} ${problem}`);
  }
  if (!textsOf(audience).some(Boolean)) {
    throw new TypeError(
      `${factory}() needs an audience: what this agent is called in a token's "aud". Without it, a token for any other service would do`,
    );
  }

  const endpoints = endpointsOf(options);
  const check = cachingTokens(
    introspection
      ? introspectionExaminer(
          options,
          introspection,
          async () => introspection.url || endpoints("introspection_endpoint"),
        )
      : jwtExaminer(options, async () => jwksUrl || endpoints("jwks_uri")),
  );
  return {
    ...basics,
    endpoints,
    credential: "authorization",
    discloses: Boolean(introspection),
    challenge: BEARER_CHALLENGE,
    wanted: `a bearer token from ${issuer}`,
    grants: () => true,
    secrets: () => textsOf(introspection?.clientSecret),
    verify(incoming) {
      const token = authorization(incoming, "bearer");
      if (token === undefined) return undefined;
      return andThen(check(token), (verdict) =>
        "refused" in verdict ? verdict : withProof(verdict, incoming),
      );
    },
  };
}

/** Callers send an access token from an OpenID Connect provider, whose discovery document the card points to. */
export function openIdConnect(options: OpenIdConnectOptions): Scheme {
  const { endpoints: _, ...scheme } = tokenScheme("openIdConnect", options, []);
  const openIdConnectUrl = openIdConfigurationUrl(options.issuer);
  return {
    ...scheme,
    describe: () => ({
      [scheme.name]: { openIdConnectSecurityScheme: { ...described(options), openIdConnectUrl } },
    }),
  };
}

/** Callers send an OAuth 2.0 access token, and the card tells them how to get one. */
export function oauth2(options: OAuth2Options): Scheme {
  const { endpoints, ...scheme } = tokenScheme("oauth2", options, ["flows", ...Object.keys(CARD_URLS)]);
  const { flows = ["clientCredentials"] } = options;
  const known = Object.keys(FLOWS);
  if (
    textsOf(flows).length === 0 ||
    typeof flows === "string" ||
    !flows.every((flow) => known.includes(flow))
  )
    throw new TypeError(`oauth2(): flows must be a list of some of ${known.map(quote).join(", ")}`);

  const url: CardUrl = async (option) =>
    options[option] ||
    endpoints(CARD_URLS[option]).catch((error: Error) => {
      throw new ProviderError(
        `oauth2() cannot write the card. ${error.message}. Set ${option} to start without asking`,
      );
    });
  return {
    ...scheme,
    async describe(scopes) {
      const named = Object.fromEntries(scopes.map((scope) => [scope, scope]));
      const entries: Record<string, SecurityScheme> = {};
      // A card's scheme holds one flow, so each further flow is a scheme of its own.
      for (const [index, flow] of flows.entries()) {
        entries[index === 0 ? scheme.name : `${scheme.name}-${flow}`] = {
          oauth2SecurityScheme: { ...described(options), flows: await FLOWS[flow](url, named) },
        };
      }
      return entries;
    },
  };
}
