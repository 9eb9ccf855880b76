// MCP's streamable HTTP, on loopback.

import type { IncomingMessage, ServerResponse } from "node:http";
import { Writable } from "node:stream";
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  type McpServer,
  originValidationResponse,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from "@modelcontextprotocol/server";
import { nodeExchange } from "../../bindings/http/node.ts";
import { A2AError, toWireError } from "../../protocol/errors.ts";
import { WIRE_LIMITS } from "../../protocol/limits.ts";
import { listen } from "../../server/listen.ts";

const HOST = "127.0.0.1";
const PATH = "/mcp";
/** Clients seldom end their sessions, so past this many the least recently used is ended for them. */
const MAX_SESSIONS = 256;

const refusal = (status: number, message: string, code = -32000): Response =>
  Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });

/** Serves both eras of MCP on a port. */
export async function listenForMcp(
  newServer: () => McpServer,
  port: number,
): Promise<{ url: string; close(): Promise<void> }> {
  const modern = createMcpHandler(newServer, { legacy: "reject" });
  // Before 2026-07-28, a cancellation or an answer is a request of its own, and needs a session to find its call.
  const sessions = new Map<string, SessionTransport>();

  function keep(id: string, session: SessionTransport): void {
    sessions.delete(id);
    sessions.set(id, session);
    if (sessions.size > MAX_SESSIONS) void sessions.values().next().value?.close();
  }

  async function inSession(request: Request, parsedBody: unknown): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    if (id !== null) {
      const known = sessions.get(id);
      if (!known) return refusal(404, "The session has ended. Initialize a new one");
      keep(id, known);
      return known.handleRequest(request, { parsedBody });
    }
    const session: SessionTransport = new SessionTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (newId) => keep(newId, session),
    });
    session.onclose = () => sessions.delete(session.sessionId ?? "");
    await newServer().connect(session);
    return session.handleRequest(request, { parsedBody });
  }

  async function answer(
    incoming: IncomingMessage,
    outgoing: ServerResponse,
    signal: AbortSignal,
  ): Promise<Response> {
    const exchange = nodeExchange(incoming, outgoing);
    const headers = Object.keys(incoming.headers).map((name): [string, string] => [
      name,
      exchange.header(name) ?? "",
    ]);
    const request = new Request(`http://${HOST}${PATH}`, { method: exchange.method, headers, signal });
    // Any page in a browser can reach loopback, and this port acts with the user's credentials.
    const foreign =
      hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
      originValidationResponse(request, localhostAllowedOrigins());
    if (foreign) return foreign;
    if (exchange.path.replace(/\/$/, "") !== PATH) return refusal(404, `MCP is served at ${PATH}`);
    const parsedBody = exchange.method === "POST" ? await exchange.readJson(WIRE_LIMITS.bytes) : undefined;
    return (await isLegacyRequest(request, parsedBody))
      ? inSession(request, parsedBody)
      : modern.fetch(request, { parsedBody });
  }

  async function handle(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const gone = new AbortController();
    outgoing.on("close", () => outgoing.writableFinished || gone.abort());
    const { status, headers, body } = await answer(incoming, outgoing, gone.signal).catch(
      (error: unknown) => {
        if (!(error instanceof A2AError)) throw error;
        const { http, message, jsonrpc } = toWireError(error);
        return refusal(http, message, jsonrpc);
      },
    );
    outgoing.writeHead(status, Object.fromEntries(headers)).flushHeaders();
    if (body) await body.pipeTo(Writable.toWeb(outgoing), { signal: gone.signal });
    else outgoing.end();
  }

  const listener = await listen(
    (incoming, outgoing) => handle(incoming, outgoing).catch(() => outgoing.destroy()),
    HOST,
    port,
    undefined,
  );
  return {
    url: `http://${HOST}:${listener.port}${PATH}`,
    async close() {
      await Promise.all([
        listener.close(),
        modern.close(),
        ...[...sessions.values()].map((session) => session.close()),
      ]);
    },
  };
}
