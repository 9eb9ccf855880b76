// Who calls, for which tenant, and what they may see.

import type { Agent } from "../../agent/prepare.ts";
import { Authenticator } from "../../auth/server/authenticator.ts";
import { refuseSecretsIn } from "../../auth/server/card-secrets.ts";
import { alternativesOf, schemesOf, securedCard } from "../../auth/server/declaration.ts";
import { andThen } from "../../auth/server/eventually.ts";
import { type Identity, ownerOf } from "../../auth/server/identity.ts";
import type { Call } from "../../engine/runtime.ts";
import type { AgentCard } from "../../protocol/card-types.ts";
import { A2AError, invalidParams, quote } from "../../protocol/errors.ts";
import type { Incoming } from "../../protocol/incoming.ts";
import type { Logger } from "../../protocol/logger.ts";
import type { OperationName, RequestOf } from "../../protocol/operations.ts";
import { type Scope, scopeOf } from "../../store/contract.ts";
import { type Cors, refuseOtherSites } from "../cors.ts";
import type { ServerOptions } from "../options.ts";
import { type RefusalLog, refusalLog } from "./log.ts";
import { type Attempt, checkHooks, type Visible } from "./options.ts";
import { addressOf, rateLimiter } from "./rate.ts";
import { secretsOf } from "./secrets.ts";
import { Tenancy } from "./tenants.ts";

/** One agent's door. Its methods answer at once where they can, since they are on every call's path. */
export interface Access {
  /** `undefined` without authentication. Throws the errors of 401, 403, 429 and 503. */
  identify(incoming: Incoming): Identity | undefined | Promise<Identity>;
  /** Decides on a validated request. */
  authorize(
    identity: Identity | undefined,
    operation: OperationName,
    request: RequestOf<OperationName>,
  ): Call | Promise<Call>;
  /** Tells the bearer of a token that a skill wants these scopes. */
  challenge(incoming: Incoming, identity: Identity, scopes: readonly string[]): void;
  readonly logRefusal: RefusalLog;
  hasTenant(tenant: string): boolean | Promise<boolean>;
  /** The card with the security that guards the agent. Throws a `TypeError` if it holds a secret of the server's. */
  secure(card: AgentCard): AgentCard;
}

/** An id is the only proof that an anonymous caller has, so one that it makes up must be hard to guess. */
const MIN_ANONYMOUS_CONTEXT_ID = 20;

function refuseGuessableContext(request: RequestOf<OperationName>): void {
  const contextId = "message" in request ? request.message.contextId : undefined;
  if (contextId === undefined || contextId.length >= MIN_ANONYMOUS_CONTEXT_ID) return;
  throw invalidParams({
    field: "message.contextId",
    description: `must have at least ${MIN_ANONYMOUS_CONTEXT_ID} characters, because on an agent without authentication anyone who guesses it can read the conversation. Use a UUID, or leave it out`,
  });
}

function ownersOf(visible: Visible, { owner, caller }: Identity): Scope["owners"] {
  if (visible === "all") return visible;
  const others = visible ?? [];
  const mistake = (value: unknown): TypeError =>
    new TypeError(
      `access must give "all", undefined, or a list of ids or { id, issuer }, not ${quote(value)}`,
    );
  if (!Array.isArray(others)) throw mistake(others);
  const owners = others.map((other) => {
    const named = typeof other === "string" ? { id: other, issuer: caller.issuer } : other;
    if (typeof named?.id !== "string" || typeof named.issuer !== "string") throw mistake(other);
    return ownerOf(named);
  });
  return [...new Set([owner, ...owners])];
}

/** Puts a call to the operator's hooks. */
async function askHooks(
  { authorize, access }: ServerOptions,
  call: Call,
  identity: Identity | undefined,
  asked: Pick<Attempt, "operation" | "request">,
): Promise<Call> {
  const { agent, tenant } = call.home;
  const about = {
    caller: identity?.caller,
    claims: identity?.claims ?? {},
    tenant: tenant || undefined,
    agent,
  };
  // The request has been read as that of its operation.
  const attempt = { ...about, ...asked } as Attempt;
  if (authorize && (await authorize(attempt)) !== true)
    throw new A2AError("PERMISSION_DENIED", `The caller may not make this ${asked.operation} call`);
  if (!access || !identity) return call;
  const owners = ownersOf(await access({ ...attempt, caller: identity.caller }), identity);
  return { ...call, scope: { agent, tenant, owners } };
}

function authorizer(agent: Agent, options: ServerOptions, tenancy: Tenancy): Access["authorize"] {
  const callOf = (identity: Identity | undefined, tenant: string): Call => {
    const home = { agent: agent.id, tenant, owner: identity?.owner ?? "" };
    const listsAll = identity !== undefined || options.listAnonymousTasks === true;
    return { agent, caller: identity?.caller, home, scope: scopeOf(home), listsAll };
  };
  const anonymous = callOf(undefined, "");
  const hooked = options.authorize !== undefined || options.access !== undefined;
  const decide = (
    identity: Identity | undefined,
    tenant: string,
    operation: OperationName,
    request: RequestOf<OperationName>,
  ): Call | Promise<Call> => {
    if (options.auth === "none") refuseGuessableContext(request);
    const call = identity || tenant ? callOf(identity, tenant) : anonymous;
    return hooked ? askHooks(options, call, identity, { operation, request }) : call;
  };
  return (identity, operation, request) => {
    const tenant = tenancy.enter(identity, request.tenant);
    return typeof tenant === "string"
      ? decide(identity, tenant, operation, request)
      : tenant.then((entered) => decide(identity, entered, operation, request));
  };
}

/**
 * Gives the function that makes each agent's door. The doors share what is known of credentials, and each caller's
 * rate. Both functions throw a `TypeError` for options that cannot guard the agents.
 */
export function createGuard(
  options: ServerOptions,
  cors: Cors | undefined,
  logger: Logger,
): (agent: Agent) => Promise<Access> {
  const { auth, rateLimit, trustProxy = false, publicUrl } = options;
  const alternatives = auth === undefined || auth === "none" ? [] : alternativesOf(auth);
  checkHooks(options);
  const schemes = schemesOf(alternatives);
  const secrets = [...schemes.flatMap((scheme) => scheme.secrets()), ...secretsOf(options)];
  const tenancy = new Tenancy(options.tenants, options.belongs);
  const count = rateLimit === undefined ? undefined : rateLimiter(rateLimit);
  const authenticator = new Authenticator(alternatives, logger);
  const logRefusal = refusalLog(logger, trustProxy);
  const ambient = schemes.some((scheme) => scheme.ambient);
  const counted = (identity: Identity): Identity => {
    count?.(identity.owner);
    return identity;
  };
  const check: Access["identify"] = (incoming) => {
    if (alternatives.length === 0) return void count?.(addressOf(incoming, trustProxy));
    if (ambient) refuseOtherSites(incoming, cors);
    return andThen(authenticator.identify(incoming), counted);
  };
  const known = new WeakMap<Incoming, ReturnType<Access["identify"]>>();
  const identify: Access["identify"] = (incoming) => {
    if (!incoming.admittedTwice) return check(incoming);
    if (!known.has(incoming)) known.set(incoming, check(incoming));
    return known.get(incoming);
  };

  return async (agent) => {
    const secured = await securedCard(agent, alternatives);
    refuseSecretsIn({ ...secured, publicUrl }, secrets);
    const { securitySchemes, securityRequirements } = secured;
    const bySkill = new Map(secured.skills.map((skill) => [skill.id, skill.securityRequirements]));
    return {
      identify,
      logRefusal,
      authorize: authorizer(agent, options, tenancy),
      challenge: (incoming, identity, scopes) => authenticator.challenge(incoming, identity, scopes),
      hasTenant: (tenant) => tenancy.has(tenant),
      secure(card) {
        // A caller's own `Host` is in the interfaces, and must not become a way to try out guesses.
        refuseSecretsIn({ ...card, supportedInterfaces: [] }, secrets);
        if (!securitySchemes) return card;
        const skills = card.skills.map((skill) => {
          const requirements = bySkill.get(skill.id);
          return requirements ? { ...skill, securityRequirements: requirements } : skill;
        });
        return { ...card, securitySchemes, securityRequirements, skills };
      },
    };
  };
}
