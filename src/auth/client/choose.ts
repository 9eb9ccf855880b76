// Matches the caller's credentials to the schemes that a card requires.

import type { AgentCard, SecurityRequirement, SecurityScheme } from "../../protocol/card-types.ts";
import { A2AError, quote } from "../../protocol/errors.ts";
import type { SecretSource } from "./secrets.ts";

/** The parts of a card that say how to authenticate. */
export type CardSecurity = Partial<Pick<AgentCard, "securitySchemes" | "securityRequirements" | "skills">>;

/** The scopes that a card asks of a scheme: for every call, and for single skills. */
export interface CardScopes {
  required: readonly string[];
  skills: readonly string[];
}

/** The sources of one set of credentials. */
export interface Sources {
  apiKey?: SecretSource;
  bearer?: SecretSource;
  basic?: SecretSource;
  oauth?: (scopes: CardScopes) => SecretSource;
}

/** All that the caller holds. */
export interface Held {
  general: Sources;
  bySchemeName: ReadonlyMap<string, Sources>;
  certificate: boolean;
}

/** A credential, and its place in a request. */
export interface Placed {
  location: "header" | "query" | "cookie";
  name: string;
  prefix: string;
  source: SecretSource;
}

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
/** A key in one of these would change where the request goes, or how it is read. */
const RESERVED_HEADER = /^(?:host|connection|upgrade|te|expect|(?:content|transfer|proxy|a2a|grpc)-.*)$/i;

const inAuthorization = (prefix: string, source: SecretSource | undefined): Placed | undefined =>
  source && { location: "header", name: "authorization", prefix, source };

function placeKey(where: string, name: string, source: SecretSource, grpc: boolean): Placed | undefined {
  const location = where.toLowerCase();
  if (location === "query") return grpc ? undefined : { location, name, prefix: "", source };
  if (!HEADER_NAME.test(name)) return undefined;
  if (location === "cookie") return { location, name, prefix: "", source };
  if (location !== "header" || RESERVED_HEADER.test(name)) return undefined;
  return { location, name: name.toLowerCase(), prefix: "", source };
}

function place(scheme: SecurityScheme, from: Sources, scopes: CardScopes, grpc: boolean): Placed | undefined {
  const key = scheme.apiKeySecurityScheme;
  if (key) return from.apiKey && placeKey(key.location, key.name, from.apiKey, grpc);
  const http = scheme.httpAuthSecurityScheme?.scheme.toLowerCase();
  if (http === "basic") return inAuthorization("Basic ", from.basic);
  if (http === "bearer") return inAuthorization("Bearer ", from.bearer ?? from.oauth?.(scopes));
  if (!scheme.oauth2SecurityScheme && !scheme.openIdConnectSecurityScheme) return undefined;
  return inAuthorization("Bearer ", from.oauth?.(scopes) ?? from.bearer);
}

function describe(name: string, scheme: SecurityScheme | undefined): string {
  const key = scheme?.apiKeySecurityScheme;
  const http = scheme?.httpAuthSecurityScheme;
  if (!scheme) return `${quote(name)}, which it does not define`;
  if (key) return `an apiKey (${quote(key.name)} in the ${quote(key.location)})`;
  if (http) return `HTTP ${quote(http.scheme)}`;
  return scheme.mtlsSecurityScheme ? "a certificate" : "oauth or a bearer token";
}

/** Where credentials go when no card says. */
export function placeByConvention({ apiKey, bearer, basic, oauth }: Sources): Placed[] {
  return [
    apiKey && placeKey("header", "X-API-Key", apiKey, false),
    inAuthorization("Bearer ", bearer ?? oauth?.({ required: [], skills: [] })) ??
      inAuthorization("Basic ", basic),
  ].filter((placed) => placed !== undefined);
}

/** Whether a card says that calls without credentials are refused. */
function requiresCredentials({ securityRequirements = [] }: CardSecurity): boolean {
  const asksSomething = ({ schemes = {} }: SecurityRequirement): boolean => Object.keys(schemes).length > 0;
  return securityRequirements.length > 0 && securityRequirements.every(asksSomething);
}

/** The credentials for the first of a card's alternatives that the caller can meet. */
export function choose(card: CardSecurity, held: Held, grpc: boolean): Placed[] {
  const schemes = new Map(Object.entries(card.securitySchemes ?? {}));
  if (schemes.size === 0) return placeByConvention(held.general);
  const ofSkills = (card.skills ?? []).flatMap((skill) => skill.securityRequirements ?? []);
  const stated = card.securityRequirements ?? [];
  const offered = [...schemes.keys()].map((name) => ({ schemes: { [name]: {} } }));
  const alternatives: SecurityRequirement[] = requiresCredentials(card)
    ? stated
    : [...stated, ...ofSkills.map(withoutScopes), ...offered];

  const meet = (requirement: SecurityRequirement, certificate: boolean): Placed[] | undefined => {
    const wanted = Object.entries(requirement.schemes ?? {});
    const all = new Map<string, Placed>();
    for (const [name, { list: required = [] }] of wanted) {
      const scheme = schemes.get(name);
      if (!scheme) return undefined;
      if (scheme.mtlsSecurityScheme && certificate) continue;
      const scopes = { required, skills: ofSkills.flatMap((skill) => skill.schemes?.[name]?.list ?? []) };
      const own = held.bySchemeName.get(name);
      const placed = (own && place(scheme, own, scopes, grpc)) ?? place(scheme, held.general, scopes, grpc);
      if (!placed) return undefined;
      const spot = `${placed.location} ${placed.name}`;
      if (!all.has(spot)) all.set(spot, placed);
    }
    return all.size > 0 || (wanted.length > 0 && held.certificate) ? [...all.values()] : undefined;
  };

  // A browser or a sidecar may present a certificate that this client does not hold, so that is tried last.
  for (const certificate of [held.certificate, true]) {
    for (const requirement of alternatives) {
      const placed = meet(requirement, certificate);
      if (placed) return placed;
    }
  }
  if (!requiresCredentials(card)) return [];
  const needs = stated.slice(0, 8).map((requirement) =>
    Object.keys(requirement.schemes ?? {})
      .slice(0, 8)
      .map((name) => describe(name, schemes.get(name)))
      .join(" with "),
  );
  throw new A2AError(
    "UNAUTHENTICATED",
    `The credentials given meet none of the card's requirements${grpc ? " over gRPC" : ""}. It asks for ${needs.join("; or ")}`,
  );
}

/** A skill's scopes are wanted where they can be had, and are not required of every call. */
function withoutScopes({ schemes = {} }: SecurityRequirement): SecurityRequirement {
  return { schemes: Object.fromEntries(Object.keys(schemes).map((name) => [name, {}])) };
}
