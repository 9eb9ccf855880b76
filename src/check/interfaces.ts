// Checks a card's interfaces side by side, and decides which of them may be called, and with what.

import ipaddr from "ipaddr.js";
import { createAuthorizer } from "../auth/client/authorizer.ts";
import type { TransportFactory } from "../bindings/transport.ts";
import { bindingName, spokenVersion } from "../card/interface-names.ts";
import { credentialIn } from "../card/lint-credentials.ts";
import type { Discovery } from "../client/discovery/discovery.ts";
import { chooseEndpoints, type Endpoint } from "../client/interfaces.ts";
import type { AgentInterface } from "../protocol/card-types.ts";
import { A2AError } from "../protocol/errors.ts";
import { isLoopback, parseHttpUrl } from "../protocol/origins.ts";
import { type Probed, probeInterface, type Shared, waiveUndeclared } from "./interface.ts";
import { OUT_OF_TIME } from "./line.ts";
import type { CheckOptions } from "./options.ts";
import { probeAgreement } from "./probes/agreement.ts";
import { probeSecurity } from "./probes/security.ts";
import type { Report } from "./report.ts";
import { INTERFACE_RULES } from "./rules.ts";
import { Verdicts } from "./verdicts.ts";

/** Three bindings in two versions, and two to spare. */
const MAX_CALLED = 8;
const MAX_LISTED = 32;
/** The time for cancelling, beyond the check's own. */
const CLEAN_UP_MS = 10_000;

/** The client's own refuses to send an invalid request. */
const GRPC: TransportFactory = async (target) =>
  (await import("../bindings/grpc/client.ts")).uncheckedGrpcTransport(target);

/** The part of a report that is about interfaces. */
export type InterfacesReport = Pick<Report, "findings" | "leftRunning" | "incomplete">;

async function endpointsOf(
  discovery: Discovery,
  { version, binding, credentials }: CheckOptions,
  named: URL,
): Promise<Endpoint[]> {
  try {
    return await chooseEndpoints(
      discovery,
      { version, binding, credentials, transports: { GRPC } },
      undefined,
      named,
    );
  } catch (error) {
    // A card that offers nothing is a finding. To ask for what it does not offer is a mistake.
    if (error instanceof A2AError && !version && [binding ?? []].flat().length === 0) return [];
    throw error;
  }
}

/** Whether an origin is a private address other than the agent's. A card must not aim the check at the machine or the network that the check runs in. */
export function pointsInward(origin: string, named: URL): boolean {
  const { hostname = "" } = parseHttpUrl(origin) ?? {};
  if (hostname === named.hostname || (isLoopback(hostname) && isLoopback(named.hostname))) return false;
  const address = hostname.replace(/^\[|\]$/g, "");
  return ipaddr.isValid(address)
    ? ipaddr.process(address).range() !== "unicast"
    : /(^|\.)localhost\.?$/.test(hostname);
}

/** An interface's name in a report. */
function subjectOf(entry: AgentInterface, all: readonly AgentInterface[]): string {
  const kindOf = ({ protocolBinding, protocolVersion }: AgentInterface) =>
    `${protocolBinding} ${protocolVersion}`;
  const isAlone = all.every((other) => other === entry || kindOf(other) !== kindOf(entry));
  return isAlone ? kindOf(entry) : `${kindOf(entry)} #${all.indexOf(entry) + 1}`;
}

/** Checks each interface that the options ask for. `named` is the URL that the caller gave. */
export async function checkInterfaces(
  discovery: Discovery,
  named: URL,
  shared: Omit<Shared, "authorizer" | "card">,
  forbidden: string | undefined,
): Promise<InterfacesReport> {
  const { card } = discovery;
  const { options, clock } = shared;
  const { credentials, headers = {} } = options;
  const authorizer = createAuthorizer({ credentials, url: named.href, card });
  const endpoints = await endpointsOf(discovery, options, named);
  const bindings = [options.binding ?? []].flat().map(bindingName);
  const entries = card.supportedInterfaces
    .filter(({ protocolBinding }) => bindings.length === 0 || bindings.includes(protocolBinding))
    .filter(({ protocolVersion }) => !options.version || options.version === spokenVersion(protocolVersion))
    .slice(0, MAX_LISTED);

  async function begin(entry: AgentInterface, index: number) {
    const address = credentialIn(entry.url) && parseHttpUrl(entry.url);
    if (address) shared.recorder.conceal({}, [address.password, ...address.searchParams.values()]);
    const version = spokenVersion(entry.protocolVersion) ?? "1.0";
    const subject = subjectOf(entry, entries);
    const verdicts = new Verdicts(subject, INTERFACE_RULES, version, entry.protocolBinding);
    waiveUndeclared(verdicts, card);
    const uncalled = (otherwise: string) => ({ subject, verdicts, otherwise, probed: undefined });
    const endpoint = endpoints.find((one) => one.interface === entry);
    if (forbidden) return uncalled(forbidden);
    if (!endpoint) return uncalled("The check does not speak this binding or version");
    if (!parseHttpUrl(endpoint.origin)) return uncalled("Its address is not a host and a port");
    if (index >= MAX_CALLED) return uncalled(`The check calls at most ${MAX_CALLED} interfaces`);
    if (!endpoint.named && pointsInward(endpoint.origin, named))
      return uncalled(`${endpoint.origin} is a private address. To call it, add it to credentials.origins`);
    const withheld =
      !endpoint.named && Object.keys(headers).length > 0
        ? `The headers were not given for ${endpoint.origin}. If you trust it with them, add it to credentials.origins`
        : undefined;
    const probed = await probeInterface(endpoint, verdicts, { ...shared, card, authorizer }, withheld);
    return { subject, verdicts, otherwise: probed.otherwise, probed };
  }

  const checks = await Promise.all(entries.map(begin));
  const called = checks.flatMap(({ probed }): Probed | [] => probed ?? []);
  const inside = called.filter(({ reach }) => reach === "inside").map(({ session }) => session);
  await Promise.all(inside.map((session) => probeAgreement(session, inside)));
  // These come last, since an agent may lock out an address after refusals.
  await Promise.all(called.map(({ reach, session }) => reach !== "none" && probeSecurity(session)));

  const isLate = clock.signal.aborted;
  const cleanUp = new AbortController();
  const timer = setTimeout(() => cleanUp.abort(OUT_OF_TIME), CLEAN_UP_MS);
  clock.signal = cleanUp.signal;
  const leftRunning = await Promise.all(
    checks.map(async ({ subject, probed }) => {
      const left = (await probed?.started.cancelAll(probed.session)) ?? [];
      return left.map((sentence) => `${subject}: ${sentence}`);
    }),
  ).finally(() => clearTimeout(timer));

  const stopped = { reason: "timeout", message: "The check was stopped, or ran out of time" } as const;
  const reasons = called.flatMap(({ incomplete }) => incomplete ?? []);
  const incomplete = isLate
    ? stopped
    : (reasons.find(({ reason }) => reason !== "no-credentials") ?? reasons[0]);
  return {
    findings: checks.flatMap(({ verdicts, otherwise }) => verdicts.findings(otherwise)),
    leftRunning: leftRunning.flat(),
    ...(incomplete && { incomplete }),
  };
}
