// Sends an HTTP request to a health route, a card or an agent's bindings.

import type { Exchange } from "../bindings/http/exchange.ts";
import { sendError } from "../bindings/http/serve.ts";
import { matchRoute } from "../bindings/rest/routes.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import type { Logger } from "../protocol/logger.ts";
import { CARD_PATH } from "../protocol/names.ts";
import { type Addresses, refuseForeign } from "./addresses.ts";
import type { Cards } from "./cards.ts";
import type { Cors } from "./cors.ts";
import { toSafeError } from "./safe-errors.ts";

/** One agent's routes. */
export interface Mount {
  readonly cards: Cards;
  bindings(exchange: Exchange, path: string): boolean;
}

/** What a router chooses among. */
interface Routes {
  /** By key. A lone agent has the key `""`. */
  readonly mounts: ReadonlyMap<string, Mount>;
  readonly addresses: Addresses;
  /** Whether only this machine's own programs may call. */
  readonly localOnly: boolean;
  readonly cors: Cors | undefined;
  /** Whether the first segment below an agent may be a tenant. */
  readonly tenants: boolean;
  readonly logger: Logger;
  ready(): boolean;
}

/** A server's HTTP routes. */
export class Router {
  readonly #routes: Routes;
  readonly #lone: Mount | undefined;

  constructor(routes: Routes) {
    this.#routes = routes;
    this.#lone = routes.mounts.get("");
  }

  /** Answers a request, or returns `false`, having done nothing, if no route is its. */
  handle(exchange: Exchange): boolean {
    try {
      return this.#route(exchange);
    } catch (error) {
      this.#fail(exchange, error);
      return true;
    }
  }

  /** Answers a request that nothing else wants, and says where the agents are. */
  notFound(exchange: Exchange): void {
    const places = [...this.#routes.mounts.keys()].map((key) => (key ? `/${key}` : "") + CARD_PATH);
    const message = `Nothing answers ${exchange.method} ${quote(exchange.path)}. This is an A2A server: start at ${places.join(" or ")}`;
    sendError(exchange, new A2AError("METHOD_NOT_FOUND", message));
  }

  #route(exchange: Exchange): boolean {
    const { mounts, addresses, localOnly, cors } = this.#routes;
    cors?.label(exchange);
    if (localOnly) refuseForeign(exchange, cors);
    let path = addresses.pathOf(exchange);
    const reads = exchange.method === "GET" || exchange.method === "HEAD";
    if (reads && (path === "/healthz" || path === "/readyz")) {
      const well = path === "/healthz" || this.#routes.ready();
      exchange.setHeader("cache-control", "no-store");
      exchange.send(well ? 200 : 503, "application/json", `{"status":"${well ? "ok" : "unavailable"}"}`);
      return true;
    }
    let mount = this.#lone;
    if (!mount) {
      const [, key = ""] = path.split("/", 2);
      mount = mounts.get(key);
      path = path.slice(key.length + 1);
      if (!mount) return false;
    }
    if (exchange.method === "OPTIONS" && this.#isAgents(path) && cors?.preflight(exchange)) return true;
    const card = reads ? mount.cards.serve(exchange, path) : undefined;
    card?.catch((error: unknown) => this.#fail(exchange, error));
    return card !== undefined || mount.bindings(exchange, path);
  }

  /** Whether a path below an agent's URL is its own. The app around it decides on the preflights of any other. */
  #isAgents(path: string): boolean {
    const { tenants } = this.#routes;
    const match = matchRoute(path, undefined);
    if (match) return tenants || match.values?.tenant === undefined;
    return (tenants ? /^\/?[^/]*\/?$/ : /^\/?$/).test(path) || path.includes("/.well-known/");
  }

  #fail(exchange: Exchange, error: unknown): void {
    sendError(exchange, toSafeError(error, this.#routes.logger, {}));
  }
}
