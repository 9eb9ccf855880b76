// The probes of declared security: is a caller without the right credentials really turned away?

import type { AgentCard } from "../../protocol/card-types.ts";
import { V03 } from "../../protocol/v03/names.ts";
import { errorObjectOf, statusOf } from "../audit.ts";
import type { Outcome } from "../line.ts";
import type { RuleId } from "../rules.ts";
import { describe, messageOf, type Session, submit, unusedId } from "../session.ts";

/** Whether the card declares mutual TLS. */
export function takesCertificates({ securitySchemes = {} }: AgentCard): boolean {
  return Object.values(securitySchemes).some(({ mtlsSecurityScheme }) => mtlsSecurityScheme);
}

/** Whether the card says that every call needs a credential. */
function requiresCredentials({ securityRequirements = [] }: AgentCard): boolean {
  return (
    securityRequirements.length > 0 &&
    securityRequirements.every(({ schemes = {} }) => Object.keys(schemes).length > 0)
  );
}

function isTurnedAway({ card, binding, tasks }: Session, outcome: Outcome): boolean {
  const code = outcome.error?.code;
  if (code === "UNAUTHENTICATED" || code === "PERMISSION_DENIED") return true;
  // The rest are refusals only next to a caller with credentials who got in.
  if (tasks.length === 0) return false;
  // Mutual TLS turns a caller away in the handshake.
  if (code === "CONNECTION_FAILED") return takesCertificates(card);
  // §3.3.2 lets JSON-RPC use a code of its own.
  const number = binding === "JSONRPC" ? errorObjectOf(outcome)?.code : undefined;
  return typeof number === "number" && code === "INTERNAL_ERROR" && number !== -32603;
}

function expectTurnedAway(session: Session, rule: RuleId, who: string, outcome: Outcome): void {
  const { verdicts } = session;
  const { error, operation, replies } = outcome;
  // What was served is for those who have credentials, and a report may go to anyone.
  const wire = outcome.wire.map(({ body, ...rest }) => (rest.type === "request" ? { ...rest, body } : rest));
  if (!error || replies.length > 0) verdicts.fail(rule, `${operation} ${who} was served`, [{ wire }]);
  else if (isTurnedAway(session, outcome)) verdicts.pass(rule);
  else verdicts.skip(rule, `${operation} ${who} got ${describe(error)}, which is no refusal of the caller`);
}

function judgeChallenge({ card, verdicts }: Session, outcome: Outcome): void {
  const schemes = Object.values(card.securitySchemes ?? {});
  const code = outcome.error?.code;
  // HTTP has no challenge that asks for a certificate.
  if (schemes.every(({ mtlsSecurityScheme }) => mtlsSecurityScheme)) verdicts.waive("auth-challenge");
  else if (code === "UNAUTHENTICATED" || code === "PERMISSION_DENIED") {
    const challenge = outcome.traffic.at(-1)?.headers?.["www-authenticate"];
    const fault = !challenge && `A refusal with the status ${statusOf(outcome)} has no WWW-Authenticate`;
    verdicts.judge("auth-challenge", fault, outcome);
  } else verdicts.skip("auth-challenge", "No refusal was seen");
}

/** Calls without credentials, and with made-up ones. */
export async function probeSecurity(session: Session): Promise<void> {
  const { card, line, verdicts } = session;
  const as = session.stranger;
  const anonymous = "without credentials";
  if (card.capabilities.extendedAgentCard) {
    const outcome = await line.unary("GetExtendedAgentCard", {}, { as });
    expectTurnedAway(session, "extended-card-auth", anonymous, outcome);
  }
  if (!requiresCredentials(card))
    return verdicts.skip(
      ["auth-required", "auth-verified", "auth-challenge"],
      "The card requires no credentials",
    );

  const id = session.tasks[0]?.task.id ?? unusedId();
  const sent = await submit(session, messageOf(session), { as });
  const outcomes: Outcome[] = [sent, await line.unary("GetTask", { id }, { as })];
  if (card.capabilities.streaming)
    outcomes.push(
      await line.stream("SendStreamingMessage", { message: messageOf(session) }, () => "enough", { as }),
    );
  if (session.version !== V03)
    outcomes.push(
      await line.unary("ListTasks", { contextId: unusedId(), pageSize: 1, historyLength: 0 }, { as }),
    );
  for (const outcome of outcomes) expectTurnedAway(session, "auth-required", anonymous, outcome);
  judgeChallenge(session, sent);

  const impostors = await session.impostors();
  if (impostors.length === 0) verdicts.skip("auth-verified", "The check cannot make up such a credential");
  for (const impostor of impostors) {
    const outcome = await submit(session, messageOf(session), { as: impostor });
    expectTurnedAway(session, "auth-verified", "with a made-up credential", outcome);
  }
}
