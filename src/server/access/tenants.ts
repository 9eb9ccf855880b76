// Which tenant a call is for, and whether its caller belongs there.

import { andThen, type Eventually } from "../../auth/server/eventually.ts";
import type { Identity } from "../../auth/server/identity.ts";
import { A2AError, invalidParams, quote } from "../../protocol/errors.ts";
import type { AccessOptions } from "./options.ts";

/** The tenants' ids, or a function that says whether there is such a tenant. */
export type Tenants = readonly string[] | ((tenant: string) => Eventually<boolean>);

/** Whether a verified caller belongs to a declared tenant. */
type Belongs = (identity: Identity, tenant: string) => Eventually<boolean>;

/** An id is a segment of a URL's path, and a look-up should never meet anything stranger. */
const TENANT_ID = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.@~-]{0,127}$/u;

const byCredential: Belongs = ({ tenants }, tenant) => tenants === "all" || tenants.includes(tenant);

function lookUpOf(tenants: Tenants | undefined): (tenant: string) => Eventually<boolean> {
  if (tenants === undefined) return () => false;
  if (typeof tenants === "function") return (tenant) => TENANT_ID.test(tenant) && tenants(tenant);
  if (!Array.isArray(tenants) || tenants.length === 0)
    throw new TypeError('tenants must be a list such as ["acme-corp"], or a function that looks one up');
  for (const id of tenants) {
    if (typeof id !== "string" || !TENANT_ID.test(id))
      throw new TypeError(`A tenant's id is up to 128 letters, digits and "_.@~-", not ${quote(id)}`);
    if (id === "tasks")
      throw new TypeError('A tenant cannot be called "tasks": its routes would be those of a task');
  }
  const declared = new Set(tenants);
  return (tenant) => declared.has(tenant);
}

const badTenant = (description: string): A2AError => invalidParams({ field: "tenant", description });

/** The tenants of a server. */
export class Tenancy {
  readonly #lookUp: (tenant: string) => Eventually<boolean>;
  readonly #belongs: Belongs;
  readonly #required: boolean;

  constructor(tenants: Tenants | undefined, belongs: AccessOptions["belongs"]) {
    this.#lookUp = lookUpOf(tenants);
    this.#belongs = belongs
      ? ({ caller, claims }, tenant) => belongs({ caller, claims, tenant })
      : byCredential;
    this.#required = tenants !== undefined;
  }

  /** Whether there is such a tenant. */
  has(tenant: string): boolean | Promise<boolean> {
    return andThen(this.#lookUp(tenant), (found) => found === true);
  }

  /** The tenant of a call that names `named`, or `""` on a server without tenants. Throws if it is not the caller's. */
  enter(identity: Identity | undefined, named: string | undefined): string | Promise<string> {
    if (!this.#required) {
      if (named) throw badTenant(`is ${quote(named)}, but this agent has no tenants. Leave it out`);
      return "";
    }
    // Protocol 0.3 has no field for a tenant, so a credential that names just one stands in for it.
    const own = identity?.tenants;
    const tenant = named || (own !== "all" && own?.length === 1 ? own[0] : undefined);
    if (!tenant) throw badTenant("is required. Use the card of your tenant, whose interfaces name it");
    const allowed = andThen(this.has(tenant), (declared) =>
      declared && identity ? andThen(this.#belongs(identity, tenant), (member) => member === true) : declared,
    );
    return andThen(allowed, (yes) => {
      if (yes) return tenant;
      if (!identity) throw badTenant(`must be a tenant of this agent, not ${quote(tenant)}`);
      throw new A2AError("PERMISSION_DENIED", `The caller belongs to no tenant ${quote(tenant)}`);
    });
  }
}
