// Serves an agent's card, in each form that callers read, and the keys that sign it.

import { hash } from "node:crypto";
import type { Agent } from "../agent/prepare.ts";
import { BoundedMap } from "../auth/server/bounded-map.ts";
import { refuseSecretsIn } from "../auth/server/card-secrets.ts";
import type { Exchange } from "../bindings/http/exchange.ts";
import { namedVersion } from "../bindings/versions.ts";
import { buildCard, type Serving } from "../card/build.ts";
import { publicHalf, signaturesFor } from "../card/sign.ts";
import { JWKS_PATH } from "../card/signature.ts";
import type { Call } from "../engine/runtime.ts";
import type { AgentCard } from "../protocol/card-types.ts";
import { A2AError, describeViolations, quote } from "../protocol/errors.ts";
import { FIELDS } from "../protocol/fields.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { isObject } from "../protocol/json.ts";
import { CARD_PATH, OLD_CARD_PATH, PROTOCOL_VERSION } from "../protocol/names.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { check } from "../protocol/read.ts";
import { mergedCard } from "../protocol/v03/card.ts";
import { type ProtocolVersion, V03 } from "../protocol/v03/names.ts";
import type { Access } from "./access/access.ts";
import type { CardChanges, CardSettings } from "./cards-options.ts";

/** What an agent's cards are made from. */
interface CardSource {
  readonly agent: Agent;
  readonly access: Access;
  readonly settings: CardSettings;
  /** How the caller of this request finds the agent. Where cards are signed, no caller may choose the answer. */
  serving(incoming: Incoming, tenant: string | undefined): Serving;
}

interface Served {
  readonly json: string;
  readonly etag: string;
}

/** A caller chooses its `Host`, and an extended card may differ for each caller, so the caches must be bounded. */
const MAX_CACHED = 1000;

/** Stands in for a request's, to check an extended card at start-up. */
const ANY_SERVING: Serving = {
  url: "http://localhost",
  grpc: undefined,
  versions: [PROTOCOL_VERSION],
  tenant: undefined,
  push: false,
  repeats: false,
};

/** One agent's cards. */
export class Cards {
  readonly #source: CardSource;
  readonly #jwks: string | undefined;
  readonly #secrets: readonly string[];
  /** By how they are served. */
  readonly #public = new BoundedMap<Promise<Served>>(MAX_CACHED);
  /** By their unsigned content. */
  readonly #extended = new BoundedMap<Promise<Served>>(MAX_CACHED);
  /** HTTP dates have whole seconds. */
  readonly #madeAt = new Date(Math.floor(Date.now() / 1000) * 1000);

  /** Throws a `TypeError` for a card that must not be served. */
  constructor(source: CardSource) {
    const { keys, extendedCard } = source.settings;
    this.#source = source;
    this.#jwks = keys.length > 0 ? JSON.stringify({ keys: keys.map(publicHalf) }) : undefined;
    this.#secrets = keys.flatMap(({ d }) => d ?? []);
    refuseSecretsIn(source.agent.card, this.#secrets);
    if (typeof extendedCard === "object") this.#extend(this.#card(ANY_SERVING), extendedCard);
  }

  /** Answers a GET or HEAD for a path below the agent's URL, if it is a card's or its keys'. */
  serve(exchange: Exchange, path: string): Promise<void> | undefined {
    if (path === JWKS_PATH && this.#jwks) return this.#serveKeys(exchange, this.#jwks);
    const wellKnown = [CARD_PATH, OLD_CARD_PATH].find((end) => path.endsWith(end));
    const match = wellKnown && /^(?:\/([^/]+))?$/.exec(path.slice(0, -wellKnown.length));
    if (!match) return undefined;
    return this.#serve(exchange, match[1] && decodeSegment(match[1]));
  }

  /** `GetExtendedAgentCard`, as JSON text. */
  async extended({ caller, home }: Call, incoming: Incoming, version: ProtocolVersion): Promise<string> {
    const { agent, settings } = this.#source;
    const { extendedCard } = settings;
    if (!extendedCard) {
      throw agent.card.capabilities.extendedAgentCard
        ? new A2AError("EXTENDED_AGENT_CARD_NOT_CONFIGURED", "This agent's extended card is not configured")
        : new A2AError("UNSUPPORTED_OPERATION", "This agent has no extended card");
    }
    if (!caller) throw new A2AError("UNAUTHENTICATED", "The extended card is for authenticated callers");
    const tenant = home.tenant || undefined;
    const serving = this.#source.serving(incoming, tenant);
    const card = this.#card(serving);
    const changes =
      typeof extendedCard === "function"
        ? await extendedCard({ card: structuredClone(card), caller, tenant, agent: agent.id })
        : extendedCard;
    const extended = this.#extend(card, changes);
    const variant = version === V03 ? mergedCard(extended) : extended;
    const key = hash("sha256", JSON.stringify(variant));
    incoming.setHeader("cache-control", "private, no-store");
    return (await cached(this.#extended, key, () => this.#finish(variant, serving))).json;
  }

  #card(serving: Serving): AgentCard {
    const { agent, access, settings } = this.#source;
    const card = buildCard(agent, serving);
    if (settings.extendedCard) card.capabilities.extendedAgentCard = true;
    return access.secure(card);
  }

  #extend(card: AgentCard, changes: CardChanges): AgentCard {
    if (!isObject(changes)) throw new TypeError(`extendedCard must give card fields, not ${quote(changes)}`);
    refuseUnknownKeys(changes, Object.keys(FIELDS.AgentCard), "extendedCard");
    const given: CardChanges = JSON.parse(JSON.stringify(changes));
    const { value, violations } = check("AgentCard", {
      ...card,
      ...given,
      capabilities: { ...card.capabilities, ...given.capabilities },
      supportedInterfaces: card.supportedInterfaces,
      signatures: undefined,
    });
    if (violations) throw new TypeError(`extendedCard is invalid: ${describeViolations(violations)}`);
    refuseSecretsIn(given, this.#secrets);
    return this.#source.access.secure(value);
  }

  async #finish(card: AgentCard, { url }: Serving): Promise<Served> {
    const { keys } = this.#source.settings;
    const json = JSON.stringify(card);
    // The keys count, so that a rotation reaches callers who hold the card. Signatures differ from node to node.
    const etag = `"${hash("sha256", json + (this.#jwks ?? ""), "base64url").slice(0, 27)}"`;
    if (keys.length === 0) return { json, etag };
    const signatures = await signaturesFor(JSON.parse(json), keys, { jwksUrl: url + JWKS_PATH });
    return { json: JSON.stringify({ ...card, signatures }), etag };
  }

  async #serveKeys(exchange: Exchange, jwks: string): Promise<void> {
    exchange.setHeader("cache-control", `public, max-age=${this.#source.settings.maxAge}`);
    exchange.send(200, "application/json", jwks);
  }

  async #serve(exchange: Exchange, tenant: string | undefined): Promise<void> {
    const { access, settings } = this.#source;
    if (tenant !== undefined && !(await access.hasTenant(tenant))) {
      throw new A2AError(
        "METHOD_NOT_FOUND",
        `There is no tenant ${quote(tenant)} here, and so no card for it`,
      );
    }
    const serving = this.#source.serving(exchange, tenant);
    const merged = namedVersion(exchange) !== PROTOCOL_VERSION && serving.versions.includes(V03);
    const { json, etag } = await cached(this.#public, JSON.stringify([serving, merged]), () => {
      const card = this.#card(serving);
      return this.#finish(merged ? mergedCard(card) : card, serving);
    });
    exchange.setHeader("cache-control", `public, max-age=${settings.maxAge}`);
    exchange.setHeader("etag", this.#jwks ? `W/${etag}` : etag);
    exchange.setHeader("last-modified", this.#madeAt.toUTCString());
    exchange.setHeader("vary", "A2A-Version");
    if (this.#isFresh(exchange, etag)) exchange.send(304);
    else exchange.send(200, "application/json", json);
  }

  /** RFC 9110 §13.1: the date counts only without a tag. */
  #isFresh(exchange: Exchange, etag: string): boolean {
    const tags = exchange.header("if-none-match");
    if (tags !== undefined) return tags.trim() === "*" || tags.includes(etag);
    return Date.parse(exchange.header("if-modified-since") ?? "") >= this.#madeAt.getTime();
  }
}

/** The promise is what is kept, so that requests which arrive together share one signing. */
function cached(
  cache: BoundedMap<Promise<Served>>,
  key: string,
  make: () => Promise<Served>,
): Promise<Served> {
  const served = cache.get(key) ?? make();
  cache.set(key, served);
  return served;
}

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
