// Remote agents as the AI SDK's tools.

import type { Tool, ToolResultPart } from "ai";
import { essence } from "../../protocol/media-types.ts";
import type { Part, TaskState } from "../../protocol/types.ts";
import { type AgentTool, howToContinue, partsOfResult, type ToolAgents, toolsOf } from "../agent-tools.ts";
import { importPeer } from "../peer.ts";
import { asText, mediaTypeOf } from "./messages.ts";

/** What an agent's tool gives. A preliminary result is `TASK_STATE_WORKING`, with the agent's progress as its part. */
export interface AgentToolOutput {
  state: TaskState;
  /** The artifacts, and then the closing message or the question. */
  parts: Part[];
  taskId?: string;
  contextId?: string;
}

async function* execute(
  tool: AgentTool,
  args: unknown,
  signal?: AbortSignal,
): AsyncGenerator<AgentToolOutput> {
  const call = tool.call(args, signal);
  let step = await call.next();
  for (; !step.done; step = await call.next())
    yield { state: "TASK_STATE_WORKING", parts: [{ text: step.value }] };
  const { state, taskId, contextId } = step.value;
  yield { state, parts: partsOfResult(step.value), taskId, contextId };
}

/** A URL stays text, or the AI SDK would download whatever another agent names. */
function toModelOutput(
  { state, parts, taskId, contextId }: AgentToolOutput,
  tool: AgentTool,
): ToolResultPart["output"] {
  const all: Part[] = [...parts, { text: howToContinue({ state, taskId, contextId }, tool.continueWith) }];
  if (all.every(({ raw }) => raw === undefined)) return { type: "text", value: all.map(asText).join("\n") };
  return {
    type: "content",
    value: all
      .filter(({ text }) => text !== "")
      .map((part) => {
        const { raw: data, filename } = part;
        if (data === undefined) return { type: "text", text: asText(part) };
        const mediaType = mediaTypeOf(part);
        return essence(mediaType).startsWith("image/")
          ? { type: "image-data", data, mediaType }
          : { type: "file-data", data, mediaType, filename };
      }),
  };
}

/** The `tools` for `streamText` or `generateText`: one for each agent, and one for each skill with an input schema. */
export async function agentTools(
  agents: ToolAgents,
): Promise<Record<string, Tool<unknown, AgentToolOutput>>> {
  const { jsonSchema } = await importPeer("ai@6", "agentTools", () => import("ai"));
  const entries = (await toolsOf(agents)).map((tool): [string, Tool<unknown, AgentToolOutput>] => [
    tool.name,
    {
      title: tool.title,
      description: tool.description,
      inputSchema: jsonSchema(tool.inputSchema),
      execute: (args, { abortSignal }) => execute(tool, args, abortSignal),
      toModelOutput: ({ output }) => toModelOutput(output, tool),
    },
  ]);
  return Object.fromEntries(entries);
}
