// Serves an agent's card, in each form that callers read.

import { hash } from "node:crypto";
import type { Agent } from "../agent/prepare.ts";
import type { Exchange } from "../bindings/http/exchange.ts";
import { namedVersion } from "../bindings/versions.ts";
import { buildCard, type Serving } from "../card/build.ts";
import type { Call } from "../engine/runtime.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { CARD_PATH, OLD_CARD_PATH, PROTOCOL_VERSION } from "../protocol/names.ts";
import { mergedCard } from "../protocol/v03/card.ts";
import { type ProtocolVersion, V03 } from "../protocol/v03/names.ts";
import type { Access } from "./access.ts";

/** The options that concern cards. */
export interface CardOptions {
  /** How many seconds a caller may keep a card. The default is 300. */
  cardMaxAge?: number;
}

/** The keys of `CardOptions`. */
export const CARD_KEYS: readonly string[] = ["cardMaxAge"];

/** What an agent's cards are made from. */
export interface CardSource {
  readonly agent: Agent;
  readonly access: Access;
  readonly options: CardOptions;
  /** Whether a request's own headers decide the URLs in its card. Such a card must not be signed. */
  readonly urlIsFromRequest: boolean;
  /** How the caller of this request finds the agent. */
  serving(incoming: Incoming, tenant: string | undefined): Serving;
}

interface Served {
  readonly json: string;
  readonly etag: string;
}

/** A caller chooses its `Host`, so the cache must be bounded. */
const MAX_CACHED = 1000;

/** One agent's cards. */
export class Cards {
  readonly #source: CardSource;
  readonly #cache = new Map<string, Served>();
  /** HTTP dates have whole seconds. */
  readonly #madeAt = new Date(Math.floor(Date.now() / 1000) * 1000);

  constructor(source: CardSource) {
    this.#source = source;
  }

  /** Answers a GET or HEAD for a path below the agent's URL, if it is a card's. */
  serve(exchange: Exchange, path: string): Promise<void> | undefined {
    const wellKnown = [CARD_PATH, OLD_CARD_PATH].find((end) => path.endsWith(end));
    const match = wellKnown && /^(?:\/([^/]+))?$/.exec(path.slice(0, -wellKnown.length));
    if (!match) return undefined;
    return this.#serve(exchange, match[1] && decodeSegment(match[1]));
  }

  /** `GetExtendedAgentCard`, as JSON text. */
  async extended(_call: Call, _incoming: Incoming, _version: ProtocolVersion): Promise<string> {
    if (this.#source.agent.card.capabilities.extendedAgentCard) {
      throw new A2AError(
        "EXTENDED_AGENT_CARD_NOT_CONFIGURED",
        "This agent's extended card is not configured",
      );
    }
    throw new A2AError("UNSUPPORTED_OPERATION", "This agent has no extended card");
  }

  async #serve(exchange: Exchange, tenant: string | undefined): Promise<void> {
    const { access, options } = this.#source;
    if (tenant !== undefined && !(await access.hasTenant(tenant))) {
      throw new A2AError(
        "METHOD_NOT_FOUND",
        `There is no tenant ${quote(tenant)} here, and so no card for it`,
      );
    }
    const serving = this.#source.serving(exchange, tenant);
    const asked = namedVersion(exchange);
    const { json, etag } = this.#variant(
      serving,
      asked !== PROTOCOL_VERSION && serving.versions.includes(V03),
    );
    exchange.setHeader("cache-control", `public, max-age=${options.cardMaxAge ?? 300}`);
    exchange.setHeader("etag", etag);
    exchange.setHeader("last-modified", this.#madeAt.toUTCString());
    exchange.setHeader("vary", "A2A-Version");
    if (this.#isFresh(exchange, etag)) exchange.send(304);
    else exchange.send(200, "application/json", json);
  }

  #variant(serving: Serving, merged: boolean): Served {
    const key = JSON.stringify([serving, merged]);
    let served = this.#cache.get(key);
    if (!served) {
      const card = this.#source.access.secure(buildCard(this.#source.agent, serving));
      const json = JSON.stringify(merged ? mergedCard(card) : card);
      served = { json, etag: `"${hash("sha256", json, "base64url").slice(0, 27)}"` };
      if (this.#cache.size === MAX_CACHED) this.#cache.clear();
      this.#cache.set(key, served);
    }
    return served;
  }

  /** RFC 9110 §13.1: the date counts only without a tag. */
  #isFresh(exchange: Exchange, etag: string): boolean {
    const tags = exchange.header("if-none-match");
    if (tags !== undefined) return tags.trim() === "*" || tags.includes(etag);
    return Date.parse(exchange.header("if-modified-since") ?? "") >= this.#madeAt.getTime();
  }
}

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
