// A language model that answers with MCP tools: MCP inside the agent, A2A between agents.
// It needs the packages ai and @ai-sdk/mcp, and a key for Vercel's AI Gateway. Serve it with:
//   AI_GATEWAY_API_KEY=... npx parley serve examples/llm-agent.ts

import { fileURLToPath } from "node:url";
import { createMCPClient } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport as StdioTransport } from "@ai-sdk/mcp/mcp-stdio";
import { type LanguageModel, stepCountIs, streamText, type ToolSet } from "ai";
import { defineAgent } from "parley-a2a";
import { toModelMessages } from "parley-a2a/ai-sdk";

/** The MCP server, which runs as a child process. */
export const hotelTools = await createMCPClient({
  transport: new StdioTransport({
    command: process.execPath,
    args: ["--import", "jiti/register", "hotel-tools.ts"],
    cwd: fileURLToPath(new URL("llm-agent", import.meta.url)),
  }),
});

// The two packages each pin their own copy of the type of a tool.
const tools = (await hotelTools.tools()) as ToolSet;

/** The agent, on any of the AI SDK's models. */
export const hotelAdviser = (model: LanguageModel) =>
  defineAgent({
    name: "Hotel Adviser",
    description: "Recommends hotels, and says why",
    async run(task) {
      return streamText({
        model,
        system: `You recommend hotels, and only those that your tools find. Today is ${new Date().toDateString()}.`,
        messages: await toModelMessages(task),
        tools,
        stopWhen: stepCountIs(8),
        abortSignal: task.signal,
        experimental_onToolCallStart: ({ toolCall }) => task.progress(`Calling ${toolCall.toolName}`),
      });
    },
  });

export default hotelAdviser(process.env.MODEL ?? "anthropic/claude-sonnet-4.5");
