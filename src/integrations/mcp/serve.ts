// A2A agents as an MCP server.

import type { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";
import { type ToolAgents, toolsOf } from "../agent-tools.ts";
import { listenForMcp } from "./http.ts";
import { toolServer } from "./tools.ts";

/** The options of `serveMcp`. */
export interface ServeMcpOptions {
  /** Serves streamable HTTP on this port of 127.0.0.1, where 0 picks a free one. Without it, stdio. */
  port?: number;
}

/** An MCP server that is running. */
export interface RunningMcpServer {
  /** The endpoint, unless it is on stdio. */
  readonly url: string | undefined;
  /** The names of its tools. */
  readonly tools: readonly string[];
  /** Stops it, and cancels the tasks of the calls that are still running. */
  close(): Promise<void>;
}

/** The MCP SDK's server with the agents as its tools, for a transport of your own. It serves one connection. */
export async function createMcpServer(agents: ToolAgents): Promise<McpServer> {
  return toolServer(await toolsOf(agents));
}

/** Serves agents as MCP tools. */
export async function serveMcp(agents: ToolAgents, options: ServeMcpOptions = {}): Promise<RunningMcpServer> {
  refuseUnknownKeys(options, ["port"], "serveMcp");
  const tools = await toolsOf(agents);
  const calls = new Set<Promise<unknown>>();
  const newServer = (): McpServer => toolServer(tools, calls);
  const http = options.port === undefined ? undefined : await listenForMcp(newServer, options.port);
  const host = http ?? serveStdio(newServer);
  return {
    url: http?.url,
    tools: tools.map(({ name }) => name),
    async close() {
      await host.close();
      await Promise.allSettled(calls);
    },
  };
}
