// Both HTTP bindings, in every version, under one URL.

import { serveJsonRpc } from "../jsonrpc/server.ts";
import { serveRest } from "../rest/server.ts";
import type { Exchange } from "./exchange.ts";
import type { HttpAgent } from "./reply.ts";

export { sendError } from "../rest/server.ts";

/** 0.3 has no `tenant` field, so its callers have the tenant in the URL on JSON-RPC too. */
const TENANT_URL = /^\/(?<tenant>[^/]+)\/?$/;

/**
 * Serves an agent: JSON-RPC is a POST to its URL, and the routes of HTTP+JSON lie below that. The handler takes the
 * path below that URL, and returns `false`, having done nothing, when the request is not one of A2A.
 */
export function httpBindings(agent: HttpAgent): (exchange: Exchange, path: string) => boolean {
  return (exchange, path) => {
    const atBase = path === "" || path === "/";
    if (!atBase && serveRest(exchange, path, agent)) return true;
    const tenant = atBase || !agent.tenants ? undefined : TENANT_URL.exec(path)?.groups;
    if (exchange.method !== "POST" || !(atBase || tenant)) return false;
    void serveJsonRpc(exchange, agent, tenant);
    return true;
  };
}
