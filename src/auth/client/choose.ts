// Matches the caller's credentials to the schemes that a card requires.

import type { AgentCard, SecurityRequirement, SecurityScheme } from "../../protocol/card-types.ts";
import { quote } from "../../protocol/errors.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import type { SecretSource } from "./secrets.ts";
import { unsent } from "./unsent.ts";

/** The parts of a card that say how to authenticate. */
export type CardSecurity = Partial<Pick<AgentCard, "securitySchemes" | "securityRequirements" | "skills">>;

/** The scopes that a card asks of a scheme: for every call, and for single skills. */
export interface CardScopes {
  required: readonly string[];
  skills: readonly string[];
}

/** The tokens of one OAuth client. */
export interface OAuthSources {
  /** The provider's origin. */
  origin: string;
  source(scopes: CardScopes, openId?: boolean): SecretSource;
}

/** The sources of one set of credentials. */
export interface Sources {
  apiKey?: SecretSource;
  bearer?: SecretSource;
  basic?: SecretSource;
  oauth?: OAuthSources;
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

/** How one alternative is tried. */
interface Attempt {
  grpc: boolean;
  /** Takes a certificate as given, since a browser or a sidecar may hold it, and a provider under any name. */
  hopeful: boolean;
}

function namesProvider(scheme: SecurityScheme, origin: string): boolean {
  const flows = Object.values(scheme.oauth2SecurityScheme?.flows ?? {});
  return [
    scheme.openIdConnectSecurityScheme?.openIdConnectUrl,
    scheme.oauth2SecurityScheme?.oauth2MetadataUrl,
    ...flows.map((flow) => flow?.tokenUrl),
  ].some((url) => parseHttpUrl(url)?.origin === origin);
}

function place(
  scheme: SecurityScheme,
  from: Sources,
  scopes: CardScopes,
  attempt: Attempt,
): Placed | undefined {
  const key = scheme.apiKeySecurityScheme;
  if (key) return from.apiKey && placeKey(key.location, key.name, from.apiKey, attempt.grpc);
  const http = scheme.httpAuthSecurityScheme?.scheme.toLowerCase();
  if (http === "basic") return inAuthorization("Basic ", from.basic);
  if (http === "bearer") return inAuthorization("Bearer ", from.bearer ?? from.oauth?.source(scopes));
  const openId = scheme.openIdConnectSecurityScheme !== undefined;
  if (!scheme.oauth2SecurityScheme && !openId) return undefined;
  const oauth =
    from.oauth && (attempt.hopeful || namesProvider(scheme, from.oauth.origin)) ? from.oauth : undefined;
  return inAuthorization("Bearer ", oauth?.source(scopes, openId) ?? from.bearer);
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
    inAuthorization("Bearer ", bearer ?? oauth?.source({ required: [], skills: [] })) ??
      inAuthorization("Basic ", basic),
  ].filter((placed) => placed !== undefined);
}

/** Where each scheme's credential goes, with `null` for a certificate. */
type Met = Map<string, Placed | null>;

const namesIn = ({ schemes = {} }: SecurityRequirement): string[] => Object.keys(schemes);

/** The credentials for the first of a card's alternatives that the caller can meet, and for its skills. */
export function choose(card: CardSecurity, held: Held, grpc: boolean): Placed[] {
  const schemes = new Map(Object.entries(card.securitySchemes ?? {}));
  if (schemes.size === 0) return placeByConvention(held.general);
  const stated = card.securityRequirements ?? [];
  const bySkill = (card.skills ?? []).map((skill) => skill.securityRequirements ?? []);
  const skillScopes = new Map<string, string[]>();
  for (const [name, { list = [] }] of bySkill.flat().flatMap(({ schemes = {} }) => Object.entries(schemes)))
    skillScopes.set(name, [...new Set([...(skillScopes.get(name) ?? []), ...list])]);

  const meet = (
    names: string[],
    scoped: SecurityRequirement | undefined,
    hopeful: boolean,
  ): Met | undefined => {
    const met: Met = new Map();
    for (const name of names) {
      const scheme = schemes.get(name);
      if (!scheme) return undefined;
      const scopes = { required: scoped?.schemes?.[name]?.list ?? [], skills: skillScopes.get(name) ?? [] };
      const own = held.bySchemeName.get(name);
      const placed =
        (own && place(scheme, own, scopes, { grpc, hopeful: true })) ??
        place(scheme, held.general, scopes, { grpc, hopeful });
      if (!placed && !(scheme.mtlsSecurityScheme && (held.certificate || hopeful))) return undefined;
      met.set(name, placed ?? null);
    }
    return [...met.values()].some((placed) => placed || held.certificate) ? met : undefined;
  };
  const first = (alternatives: SecurityRequirement[], scoped: boolean): Met | undefined => {
    for (const hopeful of [false, true]) {
      for (const requirement of alternatives) {
        const met = meet(namesIn(requirement), scoped ? requirement : undefined, hopeful);
        if (met) return met;
      }
    }
    return undefined;
  };

  // An alternative that the skills name too gets the caller further than one that they do not.
  const servesSkills = (requirement: SecurityRequirement): number =>
    Number(namesIn(requirement).some((name) => skillScopes.has(name)));
  const open = stated.length === 0 || stated.some((requirement) => namesIn(requirement).length === 0);
  const offered = open ? [...schemes.keys()].map((name) => ({ schemes: { [name]: {} } })) : [];
  const ranked = (list: SecurityRequirement[]): SecurityRequirement[] =>
    list.toSorted((a, b) => servesSkills(b) - servesSkills(a));
  const chosen = first(ranked(stated), true) ?? first(ranked(offered), true);
  if (!chosen) {
    if (open) return [];
    const needs = stated.slice(0, 8).map((requirement) =>
      namesIn(requirement)
        .slice(0, 8)
        .map((name) => describe(name, schemes.get(name)))
        .join(" with "),
    );
    throw unsent(
      "unsuitable",
      `The credentials given meet none of the card's requirements${grpc ? " over gRPC" : ""}. It asks for ${needs.join("; or ")}`,
    );
  }
  for (const alternatives of bySkill) {
    if (alternatives.some((requirement) => namesIn(requirement).every((name) => chosen.has(name)))) continue;
    for (const [name, placed] of first(alternatives, false) ?? [])
      if (!chosen.has(name)) chosen.set(name, placed);
  }
  const bySpot = new Map<string, Placed>();
  for (const placed of chosen.values()) {
    const spot = `${placed?.location} ${placed?.name}`;
    if (placed && !bySpot.has(spot)) bySpot.set(spot, placed);
  }
  return [...bySpot.values()];
}
