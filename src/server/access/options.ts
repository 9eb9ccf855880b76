// The options that say who may do what.

import type { Caller } from "../../agent/running-task.ts";
import type { Auth } from "../../auth/server/declaration.ts";
import type { Eventually } from "../../auth/server/eventually.ts";
import type { Identity } from "../../auth/server/identity.ts";
import type { OperationName, RequestOf } from "../../protocol/operations.ts";
import type { CorsOptions } from "../cors.ts";
import type { RateLimit } from "./rate.ts";
import type { Tenants } from "./tenants.ts";

/** A verified caller, and the tenant that it calls for. */
export interface Visitor {
  readonly caller: Caller;
  /** A token's claims, or those that a key or a verifier gave. */
  readonly claims: Identity["claims"];
  readonly tenant: string | undefined;
}

/** A valid call that has not been carried out yet. `agent` is the agent's id. Anonymous calls have no `caller`. */
export type Attempt = Omit<Visitor, "caller"> & {
  readonly caller: Caller | undefined;
  readonly agent: string;
} & {
    [Name in OperationName]: { readonly operation: Name; readonly request: RequestOf<Name> };
  }[OperationName];

/** Whose tasks a caller sees beside its own. A bare id is one of the caller's own issuer. `"all"` ends at the tenant. */
export type Visible = "all" | readonly (string | Pick<Caller, "id" | "issuer">)[] | undefined;

/** The options that say who may do what. */
export interface AccessOptions {
  /** The schemes that the card declares and every call must satisfy. `"none"` lets anyone in. */
  auth?: Auth | "none";
  /** With tenants, every task lies in one, and each has its card under `/{tenant}`. */
  tenants?: Tenants;
  /** Whether a caller belongs to a declared tenant. By default its credential says. */
  belongs?: (visitor: Visitor & { readonly tenant: string }) => Eventually<boolean>;
  /** Whose tasks a call may read, answer and cancel. By default, only the caller's. */
  access?: (attempt: Attempt & Visitor) => Eventually<Visible>;
  /** Is asked before each call. Anything but `true` refuses it with 403. */
  authorize?: (attempt: Attempt) => Eventually<boolean>;
  /** Limits the calls of each caller, or without authentication, of each address. */
  rateLimit?: RateLimit;
  /** The web pages that may call from a browser. By default none may. */
  cors?: CorsOptions;
  /** Lets anonymous callers list every task. It is for a developer's own machine. */
  listAnonymousTasks?: boolean;
}

/** The keys of `AccessOptions`. */
export const ACCESS_KEYS: readonly (keyof AccessOptions)[] = [
  "auth",
  "tenants",
  "belongs",
  "access",
  "authorize",
  "rateLimit",
  "cors",
  "listAnonymousTasks",
];

/** Throws a `TypeError` for a hook that would never be asked, and so would guard nothing. */
export function checkHooks(options: AccessOptions): void {
  const anonymous = options.auth === undefined || options.auth === "none";
  for (const name of ["belongs", "access", "authorize"] as const) {
    if (options[name] === undefined) continue;
    if (typeof options[name] !== "function") throw new TypeError(`${name} must be a function`);
    if (anonymous && name !== "authorize")
      throw new TypeError(`${name} needs a scheme in auth, since anonymous callers cannot be told apart`);
  }
  if (options.belongs && options.tenants === undefined)
    throw new TypeError("belongs needs tenants, which declares the tenants to belong to");
}
