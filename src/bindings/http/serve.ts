// Both HTTP bindings, in every version, under one URL.

import { serveJsonRpc } from "../jsonrpc/server.ts";
import { serveRest } from "../rest/server.ts";
import type { Exchange } from "./exchange.ts";
import type { HttpAgent } from "./reply.ts";

export { sendError } from "../rest/server.ts";

/**
 * Serves an agent: JSON-RPC is a POST to its URL, and the routes of HTTP+JSON lie below that. The handler takes the
 * path below that URL, and returns `false`, having done nothing, when the request is not one of A2A.
 */
export function httpBindings(agent: HttpAgent): (exchange: Exchange, path: string) => boolean {
  return (exchange, path) => {
    if (path !== "" && path !== "/") return serveRest(exchange, path, agent);
    if (exchange.method !== "POST") return false;
    void serveJsonRpc(exchange, agent);
    return true;
  };
}
