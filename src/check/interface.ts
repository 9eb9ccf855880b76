// The check of one interface, from first contact to the cancelling of its tasks.

import type { Authorization, Authorizer } from "../auth/client/authorizer.ts";
import type { Endpoint } from "../client/interfaces.ts";
import type { AgentCard } from "../protocol/card-types.ts";
import { A2AError } from "../protocol/errors.ts";
import { audit } from "./audit.ts";
import { callerAt, impostorsAt, strangerAt } from "./identities.ts";
import { type Clock, Line } from "./line.ts";
import type { CheckOptions } from "./options.ts";
import { probeListing } from "./probes/listing.ts";
import { probeRefusals } from "./probes/messages.ts";
import { probeCapabilities, probeContact, probeErrors, probeVersions } from "./probes/protocol.ts";
import { probeStream, STREAM_RULES } from "./probes/streams.ts";
import { probeFinishedTask, probeGet, probeOpenTask, probeSend } from "./probes/tasks.ts";
import type { Recorder } from "./recorder.ts";
import type { Report } from "./report.ts";
import type { Session } from "./session.ts";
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

/** The caller's authorization for an interface, or why it has none. */
async function authorize(endpoint: Endpoint, { authorizer, clock }: Shared): Promise<Authorization | string> {
  try {
    return await authorizer.authorize(endpoint.target, clock.signal);
  } catch (error) {
    if (error instanceof A2AError) return error.message;
    throw error;
  }
}

/** Gives the reason that is left for whatever it could not reach. */
async function probeTasks(session: Session): Promise<string> {
  const { obstacle, isDirect } = await probeSend(session);
  if (obstacle) return obstacle;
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
  const first = withheld ?? (await authorize(endpoint, shared));
  const caller =
    typeof first === "string" ? stranger : await callerAt(endpoint, options, authorizer, first, recorder);
  const started = new Started();
  const line = new Line({
    caller,
    extensions: [...new Set([...requiredExtensions(card), ...(options.extensions ?? [])])],
    recorder,
    clock,
    onOutcome(outcome) {
      started.note(outcome);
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
  if (typeof first === "string") {
    const incomplete = { reason: "no-credentials", message: first } as const;
    return { session, started, reach: "door", otherwise: first, incomplete };
  }

  let contact = await probeContact(session);
  if (contact.outcome.error?.code === "UNAUTHENTICATED" && first.refused())
    contact = await probeContact(session);
  const { outcome, obstacle } = contact;
  if (outcome.error?.code === "UNAUTHENTICATED" || outcome.error?.code === "PERMISSION_DENIED") {
    const hasAny =
      first.certificate || first.query || Object.keys({ ...first.headers, ...options.headers })[0];
    const incomplete: Report["incomplete"] = hasAny
      ? {
          reason: "credentials-refused",
          message: `The agent refused the credentials: ${outcome.error.message}`,
        }
      : { reason: "no-credentials", message: "The agent needs credentials, and none were given" };
    return { session, started, reach: "door", otherwise: incomplete.message, incomplete };
  }
  if (obstacle) return { session, started, reach: "none", otherwise: obstacle };

  await probeVersions(session, outcome);
  await probeErrors(session, outcome);
  const otherwise = await probeTasks(session);
  await probeCapabilities(session);
  return { session, started, reach: "inside", otherwise };
}
