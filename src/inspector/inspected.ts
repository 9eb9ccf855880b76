// The agent under inspection: its card, and clients whose traffic goes to one observer each.

import { type Authorizer, createAuthorizer } from "../auth/client/authorizer.ts";
import { lintCard } from "../card/lint.ts";
import type { Verification } from "../card/verify/types.ts";
import { RemoteAgent } from "../client/agent.ts";
import { Connection } from "../client/connection.ts";
import { type AgentSource, type Discovery, discover, urlOfSource } from "../client/discovery/discovery.ts";
import { chooseEndpoints, type Endpoint } from "../client/interfaces.ts";
import type { ConnectOptions, Observation } from "../client/options.ts";
import type { AgentCard } from "../protocol/card-types.ts";
import { quote } from "../protocol/errors.ts";
import { isLoopback, parseHttpUrl } from "../protocol/origins.ts";
import type { AgentView, Wire } from "./api.ts";
import { commandFor, type Sender } from "./command.ts";

/** An agent, and how to call it. */
export interface Target {
  readonly source: AgentSource;
  readonly options: ConnectOptions;
}

/** Takes traffic, with the time at which it passed. */
export type Tap = (wire: Wire, at: number) => void;

interface Found {
  readonly discovery: Discovery;
  readonly authorizer: Authorizer;
  readonly endpoints: readonly Endpoint[];
  /** Why there are no endpoints. */
  readonly refusal: unknown;
}

/** A person is watching, who would rather see an error than wait through retries. */
const IMPATIENT = { retries: 1, reconnectFor: "15s" } as const;

function observer(tap: Tap, sender: Sender & ConnectOptions): (observation: Observation) => void {
  return (observation) => {
    sender.observe?.(observation);
    const { type, operation, method, url, status, body, time } = observation;
    // An HTTP client adds this header after the observer has seen the request. A gRPC method is a path.
    const isJson = type === "request" && body !== undefined && !method?.startsWith("/");
    const headers = isJson
      ? { ...observation.headers, "content-type": "application/json" }
      : observation.headers;
    const command = type === "request" ? commandFor({ ...observation, headers }, sender) : undefined;
    const texts =
      headers && Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]));
    tap(
      {
        type,
        operation,
        method,
        url,
        status,
        headers: texts,
        body,
        command,
        size: Buffer.byteLength(body ?? ""),
      },
      time,
    );
  };
}

function describeSignature(verification: Verification): string {
  if (verification.status === "unsigned") return "The card is not signed, so nothing shows who published it.";
  if (verification.status === "unverified")
    return `The card is signed, but ${verification.reason}. Start the inspector with --trust to verify it.`;
  return `Made with a trusted key${verification.keyId ? `, ${verification.keyId}` : ""}. Only what it covers is shown and used.`;
}

function unavailable({ discovery: { card }, endpoints }: Found): AgentView["unavailable"] {
  const { streaming, pushNotifications } = card.capabilities;
  const isHere = endpoints.some(({ origin }) => isLoopback(parseHttpUrl(origin)?.hostname ?? ""));
  return {
    ...(!streaming && { stream: "The card does not offer streaming" }),
    ...(!isHere && {
      webhook: "The inspector listens only on this machine, where the agent cannot reach it",
    }),
    ...(!pushNotifications && { webhook: "The card does not offer webhooks" }),
  };
}

/** One agent. Its clients share their connections and tokens. */
export class Inspected {
  readonly target: Target;
  #found: Found | undefined;

  constructor(target: Target) {
    this.target = target;
  }

  /** Reads the card anew. A card with no usable interface is still shown. */
  async view(tap: Tap, signal: AbortSignal): Promise<AgentView> {
    const found = await this.#find(tap, signal);
    const { card, json, cardUrl, verification } = found.discovery;
    const extended = await this.#extendedCard(card, tap, signal);
    const added = extended.skills.filter((skill) => !card.skills.some(({ id }) => id === skill.id));
    return {
      card: {
        ...card,
        skills: [...card.skills, ...added],
        capabilities: { ...card.capabilities, ...extended.capabilities },
      },
      extendedSkills: added.map(({ id }) => id),
      json,
      interfaces: found.endpoints.map((endpoint) => endpoint.interface),
      signature: { status: verification.status, detail: describeSignature(verification) },
      findings: lintCard(json, cardUrl),
      unavailable: unavailable(found),
    };
  }

  /** A client that keeps to one interface, so that the trace shows the one that was chosen. */
  async client(via: unknown, tap: Tap, signal: AbortSignal): Promise<RemoteAgent> {
    const { discovery, authorizer, endpoints, refusal } = this.#found ?? (await this.#find(tap, signal));
    const endpoint = typeof via === "number" ? endpoints[via] : undefined;
    if (!endpoint) throw refusal ?? new TypeError(`The card has no interface ${quote(via)}. Refresh it`);
    const { card } = discovery;
    const keys = Object.values(card.securitySchemes ?? {}).flatMap(
      (scheme) => scheme.apiKeySecurityScheme ?? [],
    );
    const { options } = this.target;
    const observe = observer(tap, { ...options, keys });
    return new RemoteAgent(
      new Connection(card, [endpoint], authorizer, { ...options, ...IMPATIENT, observe }),
      discovery,
    );
  }

  /** The extended card if the caller can get it, and else the public one. The trace shows a refusal. */
  async #extendedCard(card: AgentCard, tap: Tap, signal: AbortSignal): Promise<AgentCard> {
    if (!card.capabilities.extendedAgentCard || !this.target.options.credentials) return card;
    return this.client(0, tap, signal)
      .then((agent) => agent.getExtendedAgentCard({}, { signal }))
      .catch(() => card);
  }

  async #find(tap: Tap, signal: AbortSignal): Promise<Found> {
    const { source, options } = this.target;
    const observe = observer(tap, { ...options, keys: [] });
    const discovery = await discover(source, { ...options, ...IMPATIENT, cache: false, observe, signal });
    const { credentials, fetch } = options;
    const url = urlOfSource(source);
    const authorizer = createAuthorizer({ credentials, url: url?.href, card: discovery.card, fetch });
    try {
      this.#found = {
        discovery,
        authorizer,
        endpoints: await chooseEndpoints(discovery, options, authorizer, url),
        refusal: undefined,
      };
    } catch (refusal) {
      this.#found = { discovery, authorizer, endpoints: [], refusal };
    }
    return this.#found;
  }
}
