// The callers that an operator lists with their secrets, or a function that knows them.

import { quote } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";
import { digestOf } from "./digest.ts";
import type { Eventually } from "./eventually.ts";
import { type Grants, type Identity, identityOf } from "./identity.ts";
import { type Refusal, type Scheme, type Verdict, verdictOf } from "./scheme.ts";

/** One secret, or several during a rotation. `undefined`, as from an unset variable, fails at start-up. */
export type Secrets = string | undefined | readonly (string | undefined)[];

/** Callers by id, each with its secret alone or with what it is granted. */
export type Holders = Readonly<Record<string, Secrets | (Grants & { secret: Secrets })>>;

/** Tells whose a secret is. */
export interface SecretCheck extends Pick<Scheme, "grants" | "secrets"> {
  check(credential: string): Verdict | Promise<Verdict>;
}

interface Source {
  /** The factory and the option that lists holders, for error messages. */
  readonly factory: string;
  readonly option: string;
  readonly issuer: string;
  readonly holders: Holders | undefined;
  readonly verify: ((credential: string) => Eventually<unknown>) | undefined;
  readonly refusal: Refusal;
  /** What a holder sends, where that is more than the secret. */
  readonly credentialOf?: (id: string, secret: string) => string;
}

/** Checks credentials against the list or the function, of which exactly one must be given. */
export function secretCheck(source: Source): SecretCheck {
  const { factory, option, issuer, holders, verify, refusal } = source;
  if (typeof verify === "function" && holders === undefined) {
    return {
      check: (credential) => verdictOf(verify(credential), issuer, refusal),
      grants: () => true,
      secrets: () => [],
    };
  }
  if (verify !== undefined || !isObject(holders) || Object.keys(holders).length === 0) {
    throw new TypeError(
      `${factory}() takes either ${option}, such as { alice: process.env.ALICE_SECRET }, or a verify function`,
    );
  }

  const identities = new Map<string, Identity>();
  const secrets: string[] = [];
  for (const [id, holder] of Object.entries(holders)) {
    const where = `${factory}(): ${option}[${quote(id)}]`;
    const entry: Record<string, unknown> = isObject(holder) ? holder : { secret: holder };
    refuseUnknownKeys(entry, ["secret", "scopes", "tenants", "claims"], where);
    const identity = identityOf({ ...entry, id }, issuer);
    if (!identity) throw new TypeError(`${where} needs an id of 1 to 1,024 characters`);
    for (const given of [entry.secret].flat()) {
      // A secret read from a file ends in a line break, which no header could carry.
      const secret = typeof given === "string" ? given.trim() : "";
      if (secret === "") throw new TypeError(`${where} has no secret. Is its environment variable set?`);
      // Clients disagree on such bytes in a header, and grpc-js drops the header.
      if (!source.credentialOf && /[^ -~]/.test(secret))
        throw new TypeError(`${where} has a secret that no header can carry. Use printable ASCII only`);
      const credential = source.credentialOf?.(id, secret) ?? secret;
      const digest = digestOf(credential);
      const other = identities.get(digest)?.caller.id ?? id;
      if (other !== id) throw new TypeError(`${where} has the secret of ${quote(other)}. Give each its own`);
      identities.set(digest, identity);
      secrets.push(secret);
      // An example of a call would show a password as the header has it.
      if (source.credentialOf) secrets.push(Buffer.from(credential).toString("base64"));
    }
  }
  const scopes = new Set([...identities.values()].flatMap(({ caller }) => caller.scopes));
  return {
    check: (credential) => identities.get(digestOf(credential)) ?? refusal,
    grants: (scope) => scopes.has(scope),
    secrets: () => secrets,
  };
}
