export type { ToolAgents } from "../agent-tools.ts";
export { agentFromMcp, type McpAgent, type McpAgentOptions } from "./agent.ts";
export type { McpSource } from "./link.ts";
export { createMcpServer, type RunningMcpServer, type ServeMcpOptions, serveMcp } from "./serve.ts";
