export type { ToolAgents } from "../agent-tools.ts";
export { toModelMessages } from "./messages.ts";
export { type AgentToolOutput, agentTools } from "./tools.ts";
