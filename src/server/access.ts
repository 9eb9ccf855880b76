// Who calls, for which tenant, and what they may see.

import type { Agent } from "../agent/prepare.ts";
import type { Caller } from "../agent/running-task.ts";
import type { Call } from "../engine/runtime.ts";
import type { AgentCard } from "../protocol/card-types.ts";
import { invalidParams, quote } from "../protocol/errors.ts";
import type { Incoming } from "../protocol/incoming.ts";
import type { Logger } from "../protocol/logger.ts";
import type { OperationName, RequestOf } from "../protocol/operations.ts";
import { scopeOf } from "../store/contract.ts";

/** The options that say who may do what. */
export interface AccessOptions {
  /** `"none"` lets anyone in, wherever the server listens. */
  auth?: "none";
  /** Lets anonymous callers list every task. It is for a developer's own machine. */
  listAnonymousTasks?: boolean;
}

/** The keys of `AccessOptions`. */
export const ACCESS_KEYS: readonly string[] = ["auth", "listAnonymousTasks"];

/** One agent's door. Its methods answer at once where they can, since they are on every call's path. */
export interface Access {
  /** Throws `UNAUTHENTICATED`, or `RATE_LIMITED`. */
  identify(incoming: Incoming): Caller | undefined | Promise<Caller | undefined>;
  /** Decides on a validated request. */
  authorize(
    caller: Caller | undefined,
    operation: OperationName,
    request: RequestOf<OperationName>,
  ): Call | Promise<Call>;
  hasTenant(tenant: string): boolean | Promise<boolean>;
  /** The card with the security that guards the agent. */
  secure(card: AgentCard): AgentCard;
}

/** An id is the only proof that an anonymous caller has, so one that it makes up must be hard to guess. */
const MIN_ANONYMOUS_CONTEXT_ID = 20;

/** Throws a `TypeError` for options that cannot guard this agent. */
export function createAccess(agent: Agent, options: AccessOptions, _logger: Logger): Access {
  const scoped = [...agent.skills.values()].find(({ scopes }) => scopes.length > 0);
  if (scoped)
    throw new TypeError(`The skill ${quote(scoped.id)} has scopes, but no auth scheme can grant them`);
  const home = { agent: agent.id, tenant: "", owner: "" };
  const anonymous: Call = {
    agent,
    caller: undefined,
    home,
    scope: scopeOf(home),
    listsAll: options.listAnonymousTasks === true,
  };
  return {
    identify: () => undefined,
    authorize(_caller, _operation, request) {
      if (request.tenant !== undefined) {
        throw invalidParams({
          field: "tenant",
          description: `is ${quote(request.tenant)}, which is no tenant of this agent`,
        });
      }
      const contextId = "message" in request ? request.message.contextId : undefined;
      if (options.auth === "none" && contextId !== undefined && contextId.length < MIN_ANONYMOUS_CONTEXT_ID) {
        throw invalidParams({
          field: "message.contextId",
          description: `must have at least ${MIN_ANONYMOUS_CONTEXT_ID} characters, because on an agent without authentication anyone who guesses it can read the conversation. Use a UUID, or leave it out`,
        });
      }
      return anonymous;
    },
    hasTenant: () => false,
    secure: (card) => card,
  };
}
