// Adds the caller's credentials to requests, on any binding, and only where the caller meant them to go.

import { A2AError, quote } from "../../protocol/errors.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";
import { parseHttpUrl } from "../../protocol/origins.ts";
import { isCleartext, readOrigins } from "../../protocol/trusted-origins.ts";
import {
  type CardSecurity,
  choose,
  type Held,
  type Placed,
  placeByConvention,
  type Sources,
} from "./choose.ts";
import type { ClientCertificate, Credentials, SchemeCredentials } from "./credentials.ts";
import { basicSource, secretSource } from "./secrets.ts";
import { type OAuthContext, oauthSources } from "./tokens.ts";
import { unsent } from "./unsent.ts";

/** Where a request goes. A gRPC address is given as `https://host:port`, or `http://` when it is plaintext. */
export interface Target {
  readonly url: string;
  readonly protocolBinding?: string;
}

/** What to add to one request. It is for that URL alone, so never carry it over a redirect. */
export interface Authorization {
  /** HTTP headers or gRPC metadata, by their names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  /** Query parameters, not yet encoded. Keep them out of errors and logs. */
  readonly query?: Readonly<Record<string, string>>;
  /** Always the same object, so it can key a pool of connections. */
  readonly certificate?: ClientCertificate;
  /** Call it after a 401. If it gives `true`, authorize the request anew and send it once more. */
  refused(): boolean;
}

/** One caller's credentials, for one agent. */
export interface Authorizer {
  /** Whether the credentials may go to a target. */
  allows(target: Target): boolean;
  /** A promise only while something must be fetched. Throws `UNAUTHENTICATED` if the card cannot be satisfied. */
  authorize(target: Target, signal?: AbortSignal): Authorization | Promise<Authorization>;
}

/** What an authorizer is made from. */
export interface AuthorizerOptions {
  credentials?: Credentials;
  /** The URL that the caller named. Its origin may receive the credentials. */
  url?: string;
  /** Left out to fetch the card itself, which gets only the certificate until it answers 401. */
  card?: CardSecurity;
  /** For requests to an OAuth provider. */
  fetch?: typeof fetch;
}

const KINDS = ["apiKey", "bearer", "basic", "oauth"];
const NOTHING: Authorization = { headers: {}, refused: () => false };

function sourcesOf(given: SchemeCredentials, name: string, context: OAuthContext): Sources {
  const { apiKey, bearer, basic, oauth } = given;
  return {
    oauth: oauth === undefined ? undefined : oauthSources(oauth, `${name}.oauth`, context),
    apiKey: apiKey === undefined ? undefined : secretSource(apiKey, `${name}.apiKey`),
    bearer: bearer === undefined ? undefined : secretSource(bearer, `${name}.bearer`),
    basic: basic === undefined ? undefined : basicSource(basic, `${name}.basic`),
  };
}

function hold(credentials: Credentials, context: OAuthContext): Held | undefined {
  const { certificate, schemes = {} } = credentials;
  if (certificate && !(certificate.cert && certificate.key))
    throw new TypeError("credentials.certificate needs a cert and a key, in PEM");
  const general = sourcesOf(credentials, "credentials", context);
  const bySchemeName = new Map<string, Sources>();
  for (const [scheme, given] of Object.entries(schemes)) {
    const name = `credentials.schemes.${scheme}`;
    if (typeof given !== "object") throw new TypeError(`${name} must be an object, such as { apiKey }`);
    refuseUnknownKeys(given, KINDS, name);
    bySchemeName.set(scheme, sourcesOf(given, name, context));
  }
  const any = certificate || bySchemeName.size > 0 || Object.values(general).some(Boolean);
  return any ? { general, bySchemeName, certificate: certificate !== undefined } : undefined;
}

function assemble(placed: Placed[], values: string[], certificate?: ClientCertificate): Authorization {
  const headers: Record<string, string> = {};
  let query: Record<string, string> | undefined;
  placed.forEach(({ location, name, prefix }, index) => {
    const value = prefix + values[index];
    if (location === "header") headers[name] = value;
    else if (location === "query") query = { ...query, [name]: value };
    else {
      const cookie = `${name}=${/[\s",;\\]/.test(value) ? encodeURIComponent(value) : value}`;
      headers.cookie = headers.cookie ? `${headers.cookie}; ${cookie}` : cookie;
    }
  });
  const refused = (): boolean =>
    placed.filter(({ source }, index) => source.refused(values[index] ?? "")).length > 0;
  return { headers, query, certificate, refused };
}

/** Makes the authorizer for an agent. Throws a `TypeError` for malformed credentials. */
export function createAuthorizer({ credentials = {}, url, card, fetch }: AuthorizerOptions): Authorizer {
  if (typeof credentials !== "object")
    throw new TypeError("credentials must be an object, such as { apiKey } or { bearer }");
  const known = [...KINDS, "certificate", "schemes", "origins", "allowCleartext"];
  refuseUnknownKeys(credentials, known, "credentials");
  const origins = [
    parseHttpUrl(url)?.origin,
    ...readOrigins(credentials.origins ?? [], "credentials.origins"),
  ];
  const { certificate } = credentials;
  const allowCleartext = credentials.allowCleartext === true;
  const held = hold(credentials, { agent: origins.find(Boolean) ?? "", allowCleartext, fetch });
  if (!held) return { allows: () => true, authorize: () => NOTHING };

  const objection = ({ url }: Target): A2AError | undefined => {
    const to = parseHttpUrl(url);
    if (!to || !origins.includes(to.origin)) {
      const message = `The credentials were not given for ${quote(to?.origin ?? url)}. If you trust it with them, add it to credentials.origins`;
      return new A2AError("UNAUTHENTICATED", message, { url });
    }
    if (!isCleartext(to) || allowCleartext) return undefined;
    const message = `Credentials are not sent in clear text to ${to.origin}. Use HTTPS, or set credentials.allowCleartext`;
    return unsent("cleartext", message, url);
  };

  const attach = (placed: Placed[], signal?: AbortSignal): Authorization | Promise<Authorization> => {
    const values = placed.map(({ source }) => source.get(signal));
    return values.every((value) => typeof value === "string")
      ? assemble(placed, values, certificate)
      : Promise.all(values).then((fetched) => assemble(placed, fetched, certificate));
  };

  if (!card) {
    const placed = placeByConvention(held.general);
    let challenged = false;
    const refused = (): boolean => {
      challenged = true;
      return placed.length > 0;
    };
    return {
      allows: (target) => !objection(target),
      authorize(target, signal) {
        if (objection(target)) return NOTHING;
        return challenged ? attach(placed, signal) : { headers: {}, certificate, refused };
      },
    };
  }

  // A client keeps to one interface, so one remembered choice serves every request.
  let last: (Target & { placed: Placed[] }) | undefined;
  return {
    allows: (target) => !objection(target),
    authorize(target, signal) {
      const { url, protocolBinding } = target;
      if (last?.url !== url || last.protocolBinding !== protocolBinding) {
        const error = objection(target);
        if (error) throw error;
        last = { url, protocolBinding, placed: choose(card, held, protocolBinding === "GRPC") };
      }
      return attach(last.placed, signal);
    },
  };
}
