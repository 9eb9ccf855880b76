// The check of one interface, from first contact to the cancelling of its tasks.

import type { Authorization, Authorizer } from "../auth/client/authorizer.ts";
import { isUnsent } from "../auth/client/unsent.ts";
import type { Endpoint } from "../client/interfaces.ts";
import type { AgentCard } from "../protocol/card-types.ts";
import { A2AError } from "../protocol/errors.ts";
import { audit } from "./audit.ts";
import { callerAt, impostorsAt, strangerAt } from "./identities.ts";
import { type Clock, Line, type Outcome } from "./line.ts";
import type { CheckOptions } from "./options.ts";
import { probeListing } from "./probes/listing.ts";
import { probeRefusals } from "./probes/messages.ts";
import { probeCapabilities, probeContact, probeErrors, probeVersions } from "./probes/protocol.ts";
import { takesCertificates } from "./probes/security.ts";
import { probeStream, STREAM_RULES } from "./probes/streams.ts";
import { probeFinishedTask, probeGet, probeOpenTask, probeSend } from "./probes/tasks.ts";
import type { Recorder } from "./recorder.ts";
import type { Report } from "./report.ts";
import { describe, isHindered, type Session } from "./session.ts";
import { Started } from "./started.ts";
import type { Verdicts } from "./verdicts.ts";

/** The text of each valid message, unless the caller gives other parts. */
export const GREETING = "Hello. This is a conformance check: please answer in a few words.";

/** What the checks of all interfaces share. */
export interface Shared {
  readonly card: AgentCard;
  readonly options: CheckOptions;
  readonly authorizer: Authorizer;
  readonly recorder: Recorder;
  readonly clock: Clock;
}

/** An interface whose own probes are done. */
export interface Probed {
  readonly session: Session;
  readonly started: Started;
  /** How far the check got: to nothing, to a refusal of the caller, or in. */
  readonly reach: "none" | "door" | "inside";
  /** Why the rules that no probe spoke of were not checked. */
  readonly otherwise: string;
  readonly incomplete?: Report["incomplete"];
}

const requiredExtensions = ({ capabilities }: AgentCard): string[] =>
  (capabilities.extensions ?? []).flatMap(({ uri, required }) => (required && uri ? uri : []));

/** Leaves out the rules about what the card does not declare. */
export function waiveUndeclared(verdicts: Verdicts, card: AgentCard): void {
  const { streaming, pushNotifications, extendedAgentCard } = card.capabilities;
  if (!streaming) verdicts.waive(...STREAM_RULES);
  if (!pushNotifications) verdicts.waive("push-configs");
  if (!extendedAgentCard) verdicts.waive("extended-card", "extended-card-auth");
  if (streaming && pushNotifications && extendedAgentCard) verdicts.waive("undeclared-capability");
  if (requiredExtensions(card).length === 0) verdicts.waive("required-extension");
  if (card.supportedInterfaces.length === 1) verdicts.waive("interfaces-agree");
}

type Incomplete = NonNullable<Report["incomplete"]>;

/** The caller's authorization for an interface, or why it has none. */
async function authorize(
  { target }: Endpoint,
  { authorizer, clock }: Shared,
): Promise<Authorization | Incomplete> {
  try {
    return await authorizer.authorize(target, clock.signal);
  } catch (error) {
    if (!(error instanceof A2AError)) throw error;
    const keptBack = !authorizer.allows(target) || isUnsent(error, "unsuitable");
    return { reason: keptBack ? "no-credentials" : "credentials-refused", message: error.message };
  }
}

/** Why the check is incomplete, if this is what a call that it cannot do without came to. */
function holdUp(outcome: Outcome, card: AgentCard, hasCredentials: boolean): Incomplete | undefined {
  const { error, operation } = outcome;
  if (!error || !isHindered(outcome)) return undefined;
  const isRefusal = error.code === "UNAUTHENTICATED" || error.code === "PERMISSION_DENIED";
  if (isRefusal && hasCredentials)
    return { reason: "credentials-refused", message: `The credentials did not work: ${error.message}` };
  if (isRefusal || (error.code === "CONNECTION_FAILED" && takesCertificates(card) && !hasCredentials))
    return { reason: "no-credentials", message: "The agent needs credentials, and none were given" };
  return { reason: "unavailable", message: `${operation} got ${describe(error)}` };
}

/** Gives the reason that is left for whatever it could not reach. */
async function probeTasks(session: Session, isDirect: boolean | undefined): Promise<string> {
  await probeGet(session);
  if (session.card.capabilities.streaming) await probeStream(session);
  if (!isDirect || session.tasks.length > 0) await probeOpenTask(session);
  if (session.verdicts.applies("list-tasks")) await probeListing(session);
  await probeRefusals(session);
  await probeFinishedTask(session);
  return session.tasks.length > 0 ? "No answer showed it" : "The agent gave no task";
}

/** Runs the probes that need no other interface. With `withheld`, the reason, it sends nothing secret. */
export async function probeInterface(
  endpoint: Endpoint,
  verdicts: Verdicts,
  shared: Shared,
  withheld: string | undefined,
): Promise<Probed> {
  const { card, options, authorizer, recorder, clock } = shared;
  const stranger = await strangerAt(endpoint, options);
  const first = withheld
    ? ({ reason: "no-credentials", message: withheld } as const)
    : await authorize(endpoint, shared);
  const caller =
    "reason" in first ? stranger : await callerAt(endpoint, options, authorizer, first, recorder);
  const started = new Started();
  /** The latest time that the caller was not known, as when a token expires on the way. */
  let lapse: Outcome | undefined;
  const line = new Line({
    caller,
    extensions: [...new Set([...requiredExtensions(card), ...(options.extensions ?? [])])],
    recorder,
    clock,
    onOutcome(outcome) {
      started.note(outcome);
      const { error, operation, variation } = outcome;
      if (error?.code === "UNAUTHENTICATED" && !variation.as && /^(GetTask|Send)/.test(operation))
        lapse = outcome;
      audit(verdicts, caller.target, outcome);
    },
  });
  const session: Session = {
    card,
    binding: endpoint.interface.protocolBinding,
    version: endpoint.version,
    tenant: endpoint.interface.tenant,
    line,
    verdicts,
    parts: options.parts ?? [{ text: GREETING }],
    stranger,
    impostors: () => impostorsAt(endpoint, card, options, caller.target.tls),
    contextId: crypto.randomUUID(),
    tasks: [],
  };
  if ("reason" in first)
    return { session, started, reach: "door", otherwise: first.message, incomplete: first };
  const hasCredentials = Boolean(
    first.certificate || first.query || Object.keys({ ...first.headers, ...options.headers })[0],
  );

  let contact = await probeContact(session);
  if (lapse && first.refused()) {
    lapse = undefined;
    contact = await probeContact(session);
  }
  const { outcome, obstacle } = contact;
  const atDoor = contact.isBroken ? undefined : holdUp(outcome, card, hasCredentials);
  if (atDoor && atDoor.reason !== "unavailable" && outcome.error?.code !== "CONNECTION_FAILED")
    return { session, started, reach: "door", otherwise: atDoor.message, incomplete: atDoor };
  if (obstacle) return { session, started, reach: "none", otherwise: obstacle, incomplete: atDoor };

  await probeVersions(session, outcome);
  await probeErrors(session, outcome);
  const sent = await probeSend(session);
  const otherwise = sent.obstacle ?? (await probeTasks(session, sent.isDirect));
  await probeCapabilities(session);
  const stopped = sent.failed ?? lapse;
  return {
    session,
    started,
    reach: "inside",
    otherwise,
    incomplete: stopped && holdUp(stopped, card, hasCredentials),
  };
}
