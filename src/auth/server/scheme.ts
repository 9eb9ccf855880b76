// What every way to authenticate has in common.

import type { SecurityScheme } from "../../protocol/card-types.ts";
import { quote } from "../../protocol/errors.ts";
import type { Incoming } from "../../protocol/incoming.ts";
import { isObject } from "../../protocol/json.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";
import { andThen, type Eventually } from "./eventually.ts";
import { type Identity, identityOf, textsOf } from "./identity.ts";

/** Why a credential is no good. The caller reads it, so it never quotes the credential. */
export interface Refusal {
  readonly refused: string;
}

/** What a scheme makes of a call. `undefined` means that the call has no credential of its kind. */
export type Verdict = Identity | Refusal | undefined;

/** A way to authenticate, as `apiKey`, `bearer`, `basic`, `oauth2`, `openIdConnect` and `mutualTls` make it. */
export interface Scheme {
  readonly name: string;
  readonly credential: Credential;
  /** Whether a browser adds the credential by itself, also to the requests of other sites' pages. */
  readonly ambient?: boolean;
  /** Whether only a port that asks clients for certificates can satisfy it. */
  readonly needsAuthority?: boolean;
  /** Whether it shows each bearer token to a provider, also one that is meant for another scheme. */
  readonly discloses?: boolean;
  /** What every call must have been granted. */
  readonly requiredScopes: readonly string[];
  /** For `WWW-Authenticate`. */
  readonly challenge: string;
  /** What a caller must send, to follow "Send". */
  readonly wanted: string;
  /** The card's entries, any one of which leads to a credential. `scopes` are all that the agent uses. */
  describe(scopes: readonly string[]): Eventually<Record<string, SecurityScheme>>;
  /** Whether some caller could have this scope. */
  grants(scope: string): boolean;
  /** What must never appear in a card. */
  secrets(): readonly string[];
  verify(incoming: Incoming): Verdict | Promise<Verdict>;
}

/** The kinds of credential, from the most personal to the most likely to be shared, as a gateway's is. */
export const CREDENTIALS = ["authorization", "key", "certificate"] as const;

/** A kind of credential. */
export type Credential = (typeof CREDENTIALS)[number];

/** What every scheme takes. */
export interface SchemeOptions {
  /** The scheme's key in the card. Except with OAuth, it is also the callers' issuer, so their tasks are tied to it. */
  name?: string;
  /** For the card. */
  description?: string;
  /** What every call must have been granted. A skill's `scopes` come on top. */
  requiredScopes?: readonly string[];
}

/** Throws a `TypeError` for a scope that no token could carry, and no challenge name (RFC 6749 §3.3). */
export function checkScopeNames(scopes: readonly string[], where: string): void {
  const bad = scopes.find((scope) => !/^[!#-[\]-~]+$/.test(scope));
  if (bad !== undefined)
    throw new TypeError(
      `${where} has the scope ${quote(bad)}. List each scope by itself, in ASCII without spaces, quotes or backslashes`,
    );
}

/** The parts of a scheme that follow from its options alone. `factory` is also its default name. */
export function schemeBasics(
  factory: string,
  options: SchemeOptions,
  ownKeys: readonly string[],
): Pick<Scheme, "name" | "requiredScopes"> {
  if (!isObject(options)) throw new TypeError(`${factory}() takes an object of options`);
  refuseUnknownKeys(options, [...ownKeys, "name", "description", "requiredScopes"], `${factory}()`);
  const { name = factory, requiredScopes } = options;
  if (typeof name !== "string" || !/^[\w.-]+$/.test(name))
    throw new TypeError(`${factory}(): name must be letters, digits, ".", "_" and "-", not ${quote(name)}`);
  checkScopeNames(textsOf(requiredScopes), `${factory}(): requiredScopes`);
  return { name, requiredScopes: textsOf(requiredScopes) };
}

/** The card's `description` field, if there is one. */
export function described({ description }: SchemeOptions): { description?: string } {
  return description === undefined ? {} : { description };
}

/** A verifier said yes, but not to whom. The message is for the operator. */
export class AnswerError extends Error {}

/** The verdict in the answer of a user's verifier. */
export function verdictOf(
  answer: Eventually<unknown>,
  issuer: string,
  refusal: Refusal,
): Verdict | Promise<Verdict> {
  return andThen(answer, (result): Verdict => {
    const identity = identityOf(result, issuer);
    if (identity || !result) return identity ?? refusal;
    throw new AnswerError("verify must give the caller's id as text, or an object whose id is text");
  });
}

/** The challenge of RFC 6750. */
export const BEARER_CHALLENGE = 'Bearer realm="a2a"';

/** What follows the scheme in the `Authorization` header. `scheme` is in lower case. */
export function authorization(incoming: Incoming, scheme: string): string | undefined {
  const header = incoming.header("authorization");
  if (header?.[scheme.length] !== " " || header.slice(0, scheme.length).toLowerCase() !== scheme)
    return undefined;
  return header.slice(scheme.length + 1).trim() || undefined;
}
