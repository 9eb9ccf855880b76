// An MCP server whose tools call A2A agents.

import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  McpServer,
  type ServerContext,
  STDIO_DEFAULT_MAX_BUFFER_SIZE,
} from "@modelcontextprotocol/server";
import type { Result } from "../../client/result.ts";
import { isObject } from "../../protocol/json.ts";
import {
  type AgentTool,
  abandon,
  callAgent,
  howToContinue,
  partsOfResult,
  type ToolCall,
} from "../agent-tools.ts";
import { toContent, toStructured } from "./content.ts";
import { IDENTITY, uncheckedSchema } from "./sdk.ts";

/** Well within the minute of silence after which clients give a call up. */
const HEARTBEAT_MS = 15_000;
/** The SDK fails a call that asks more often, and the task's id would be lost with it. */
const MAX_QUESTIONS = 8;
/** A client on stdio drops the whole connection at a longer line. The rest is room for the envelope and the next read. */
const MAX_RESULT_BYTES = STDIO_DEFAULT_MAX_BUFFER_SIZE - 128 * 1024;

/** What a call that has asked the user comes back with. A client that forges it gains no more than `taskId` gives. */
interface Round {
  taskId?: string;
  questions: number;
  progress: number;
}

function roundOf({ mcpReq }: ServerContext): Round {
  const [, questions = 0, progress = 0, taskId] =
    /^(\d+) (\d+) (.+)$/s.exec(mcpReq.requestState<string>() ?? "") ?? [];
  return { taskId, questions: Number(questions), progress: Number(progress) };
}

function canElicit({ server }: McpServer, { mcpReq }: ServerContext): boolean {
  const envelope: Record<string, unknown> = { ...mcpReq.envelope };
  const capabilities = envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities();
  const modes = isObject(capabilities) ? capabilities.elicitation : undefined;
  return isObject(modes) && (modes.form !== undefined || modes.url === undefined);
}

async function follow(call: ToolCall, { mcpReq }: ServerContext, round: Round): Promise<Result> {
  const progressToken = mcpReq._meta?.progressToken;
  let message: string | undefined;
  async function tell(): Promise<void> {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++round.progress, message };
    // A client that has gone aborts the call, which is how that is dealt with.
    await mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  }
  const heartbeat = setInterval(tell, HEARTBEAT_MS);
  try {
    for (;;) {
      const step = await call.next();
      if (step.done) return step.value;
      message = step.value;
      await tell();
    }
  } finally {
    clearInterval(heartbeat);
  }
}

function toToolResult(result: Result, tool: AgentTool, declined: boolean): CallToolResult {
  const { state, taskId, contextId, question } = result;
  const parts = partsOfResult(result);
  const advice =
    (declined ? "The user was asked, and did not answer. " : "") + howToContinue(result, tool.continueWith);
  const answer = {
    content: toContent([...parts, { text: advice }]),
    // Some clients show a model the structured content alone, which would hide the question.
    ...(question === undefined && toStructured(parts)),
    _meta: { "parley/task": { state, taskId, contextId } },
  };
  const size = Buffer.byteLength(JSON.stringify(answer));
  if (size <= MAX_RESULT_BYTES) return answer;
  const where = taskId
    ? ` The user can save it with \`parley task download\` and the task's id, ${JSON.stringify(taskId)}.`
    : "";
  throw new Error(
    `The agent answered, but with ${size} bytes, and MCP clients take ${MAX_RESULT_BYTES}.${where}`,
  );
}

async function callTool(
  server: McpServer,
  tool: AgentTool,
  args: unknown,
  context: ServerContext,
): Promise<CallToolResult | InputRequiredResult> {
  const { signal, inputResponses, envelope } = context.mcpReq;
  const round = roundOf(context);
  const response = inputResponse(inputResponses, "answer");
  const given = response.kind === "elicit" && response.action === "accept" && response.content?.answer;
  const answer = typeof given === "string" && given ? [given] : [];
  const call = round.taskId
    ? callAgent(tool.agent, answer, { taskId: round.taskId }, signal)
    : tool.call(args, signal);
  const result = await follow(call, context, round);
  const { state, taskId, question } = result;
  const declined = round.taskId !== undefined && answer.length === 0 && question !== undefined;
  // A form holds only text, and must never ask for a credential. What it cannot carry goes to the model.
  const fitsForm =
    state === "TASK_STATE_INPUT_REQUIRED" && result.message?.parts.every(({ text }) => text !== undefined);
  if (!taskId || !fitsForm || declined || round.questions >= MAX_QUESTIONS || !canElicit(server, context))
    return toToolResult(result, tool, declined);
  // Before MCP 2026-07-28, the call stays open while the user is asked, and so can still be cancelled.
  if (!envelope && round.questions === 0)
    signal.addEventListener("abort", () => abandon(tool.agent.task(taskId)));
  const form = inputRequired.elicit({
    message: `${tool.agent.card.name}: ${question}`,
    requestedSchema: {
      type: "object",
      properties: { answer: { type: "string", title: "Answer" } },
      required: ["answer"],
    },
  });
  return inputRequired({
    inputRequests: { answer: form },
    requestState: `${round.questions + 1} ${round.progress} ${taskId}`,
  });
}

/** A server for one connection. `calls` holds its calls while they run. What a call throws is a tool error. */
export function toolServer(tools: readonly AgentTool[], calls?: Set<Promise<unknown>>): McpServer {
  const server = new McpServer(IDENTITY, { inputRequired: { maxRounds: MAX_QUESTIONS } });
  for (const tool of tools) {
    // No output schema is declared: a client would then refuse the result of a pause, which has no data.
    const { name, title, description, inputSchema } = tool;
    server.registerTool(
      name,
      { title, description, inputSchema: uncheckedSchema(inputSchema) },
      (args, context) => {
        const call = callTool(server, tool, args, context);
        calls?.add(call);
        return call.finally(() => calls?.delete(call));
      },
    );
  }
  return server;
}
