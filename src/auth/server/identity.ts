// Who a credential proves a caller to be.

import type { Caller } from "../../agent/running-task.ts";
import { isObject } from "../../protocol/json.ts";

/** What a credential entitles its holder to. */
export interface Grants {
  scopes?: readonly string[];
  /** The tenants that the holder belongs to. */
  tenants?: readonly string[] | "all";
  /** Anything else that the server's hooks should know. It is never stored. */
  claims?: Readonly<Record<string, unknown>>;
}

/** What a verifier says of a good credential. */
export interface Verified extends Grants {
  /** A name that stays the same when the credential changes. It is stored, so it must not be the credential. */
  id: string;
  /** Who vouches for `id`. The default is the scheme's name. */
  issuer?: string;
}

/** A verifier's answer: who calls, or just their id. Anything else refuses the credential. */
export type VerifierResult = Verified | string | undefined | null | false;

/** A verified caller. Calls with the same credential may share one. */
export interface Identity {
  readonly caller: Caller;
  /** The key of the caller's tasks. */
  readonly owner: string;
  readonly tenants: readonly string[] | "all";
  readonly claims: Readonly<Record<string, unknown>>;
}

const MAX_ID_LENGTH = 1024;

/** The key of a caller's tasks. Equal ids from two issuers differ, and none is the anonymous `""`. */
export function ownerOf({ id, issuer }: Pick<Caller, "id" | "issuer">): string {
  return JSON.stringify([issuer, id]);
}

/** The texts in a list, or the one text. A string must never be searched as if it were a list. */
export function textsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

/** The identity in a verifier's answer, which is not trusted to be what its type says. */
export function identityOf(result: unknown, defaultIssuer: string): Identity | undefined {
  const { id, issuer = defaultIssuer, scopes, tenants, claims } = isObject(result) ? result : { id: result };
  if (typeof id !== "string" || id === "" || id.length > MAX_ID_LENGTH || typeof issuer !== "string")
    return undefined;
  const granted = textsOf(scopes).flatMap((text) => text.match(/\S+/g) ?? []);
  const caller = Object.freeze({ id, issuer, scopes: Object.freeze(granted) });
  return {
    caller,
    owner: ownerOf(caller),
    tenants: tenants === "all" ? tenants : textsOf(tenants),
    claims: isObject(claims) ? claims : {},
  };
}
