// An MCP server as an A2A agent.

import {
  type ElicitResult,
  fromJsonSchema,
  type InputRequiredResult,
  isInputRequiredResult,
  ProtocolError,
  type StandardSchemaWithJSON,
  type Tool,
} from "@modelcontextprotocol/client";
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { type AgentDefinition, defineAgent, type SkillDefinition } from "../../agent/definition.ts";
import type { RunningTask, RunResult } from "../../agent/running-task.ts";
import { sleep } from "../../client/waits.ts";
import type { AgentExtension } from "../../protocol/card-types.ts";
import { messageOf, quote } from "../../protocol/errors.ts";
import { isObject, parseOwn } from "../../protocol/json.ts";
import { SKILL_SCHEMAS_EXTENSION } from "../../protocol/names.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";
import { Calls, type Step } from "./calls.ts";
import { fromResult } from "./content.ts";
import { type Form, questionOf, responseOf } from "./forms.ts";
import { isLost, type McpSource } from "./link.ts";

/** The options of `agentFromMcp`. The name, description and version are by default the server's own. */
export interface McpAgentOptions
  extends Partial<Pick<AgentDefinition, "name" | "description" | "id" | "version">> {
  /** The only tools to offer. By default all are. */
  tools?: readonly string[];
}

/** An agent whose skills are an MCP server's tools. */
export interface McpAgent {
  /** What `serve` and `createServer` take. */
  readonly agent: AgentDefinition<object, Record<string, StandardSchemaV1>>;
  /** Ends the connection, and the server's process. */
  close(): Promise<void>;
}

/** What a paused task remembers. */
interface Memory {
  /** The question of a call that the server holds open. */
  held?: Form;
  /** From MCP 2026-07-28 on, a call ends with its questions, and is made again with the answers. */
  round?: {
    forms: [key: string, form: Form][];
    inputResponses: Record<string, ElicitResult>;
    requestState?: string;
  };
}

type Task = RunningTask<Memory, unknown>;

/** The wait before calling a server again that has asked for nothing but that. */
const CALL_AGAIN_MS = 250;

function roundOf({ inputRequests = {}, requestState }: InputRequiredResult): Memory["round"] {
  const forms = Object.entries(inputRequests).map(([key, request]): [string, Form] => {
    if (request.method === "elicitation/create" && request.params.mode !== "url")
      return [key, request.params];
    throw new Error(`The MCP server asks for ${quote(request.method)}, and only forms were offered`);
  });
  return { forms, inputResponses: {}, requestState };
}

async function runTool(calls: Calls, tool: Tool, task: Task): Promise<RunResult> {
  const { memory } = task;
  let resumed: Promise<Step> | undefined;
  const [key = "", asked = memory.held] = memory.round?.forms[0] ?? [];
  if (asked) {
    const response = responseOf(asked, task);
    if (typeof response === "string") return task.ask(questionOf(asked, response));
    if (memory.round) {
      memory.round.forms.shift();
      memory.round.inputResponses[key] = response;
    } else {
      resumed = calls.respond(task, response);
      if (!resumed) return task.fail("The tool no longer waits for this answer. Start a new task.");
    }
  }
  for (;;) {
    const { forms: [next] = [], ...retry } = memory.round ?? {};
    if (next) return task.ask(questionOf(next[1]));
    const step = await (resumed ??
      calls.start(task, tool, { arguments: isObject(task.input) ? task.input : {}, ...retry }));
    resumed = undefined;
    memory.held = step.form;
    if (step.form) return task.ask(questionOf(step.form));
    if (!isInputRequiredResult(step.result)) {
      const parts = fromResult(step.result);
      return step.result.isError ? task.fail(parts.length > 0 ? parts : "The tool failed.") : parts;
    }
    memory.round = roundOf(step.result);
    if (memory.round?.forms.length === 0) await sleep(CALL_AGAIN_MS, task.signal);
  }
}

/** A message without data stands for no arguments. */
function inputOf(name: string, inputSchema: Record<string, unknown>): StandardSchemaWithJSON {
  try {
    const standard = fromJsonSchema(inputSchema)["~standard"];
    return { "~standard": { ...standard, validate: (value) => standard.validate(value ?? {}) } };
  } catch (cause) {
    const reason = messageOf(cause);
    throw new Error(
      `The input schema of the tool ${quote(name)} cannot be read: ${reason}. Leave it out with the option tools`,
      { cause },
    );
  }
}

function skillOf(calls: Calls, tool: Tool): SkillDefinition<Memory, StandardSchemaV1> {
  const name = tool.title || tool.annotations?.title || tool.name;
  return {
    name,
    description: tool.description || name,
    input: inputOf(tool.name, tool.inputSchema),
    run: (task) =>
      runTool(calls, tool, task).catch((error: unknown) => {
        if (isLost(error)) return task.fail("The MCP server stopped before the tool had finished.");
        // What the server answers is meant for its caller. Any other error is for the log.
        if (error instanceof ProtocolError) return task.fail(error.message);
        throw error;
      }),
  };
}

/** The tools' schemas as the server wrote them. The MCP client has already checked a result against its schema. */
function schemasOf(tools: readonly Tool[]): AgentExtension {
  const skills = tools.map(({ name, inputSchema: input, outputSchema: output }) => [name, { input, output }]);
  return {
    uri: SKILL_SCHEMAS_EXTENSION,
    params: parseOwn(JSON.stringify({ skills: Object.fromEntries(skills) })),
  };
}

function choose(tools: Tool[], names: readonly string[] | undefined): Tool[] {
  if (names !== undefined && !Array.isArray(names))
    throw new TypeError(`tools must be a list of names, not ${quote(names)}`);
  const missing = names?.find((name) => !tools.some((tool) => tool.name === name));
  if (missing !== undefined)
    throw new TypeError(
      `The MCP server has no tool ${quote(missing)}. It has ${tools.map(({ name }) => quote(name)).join(", ")}`,
    );
  const chosen = tools.filter(({ name }) => names?.includes(name) ?? true);
  if (chosen.length === 0)
    throw new Error("The MCP server has no tools to offer, so the agent would have no skills");
  return chosen;
}

/** Connects to an MCP server, and makes an agent that has its tools as skills. */
export async function agentFromMcp(source: McpSource, options: McpAgentOptions = {}): Promise<McpAgent> {
  if (!isObject(source))
    throw new TypeError(`An MCP server is { command, args } or { url }, not ${quote(source)}`);
  refuseUnknownKeys(options, ["name", "description", "id", "version", "tools"], "agentFromMcp");
  const calls = new Calls(source);
  const close = (): Promise<void> => calls.link.close();
  try {
    const client = await calls.link.client();
    const tools = choose((await client.listTools()).tools, options.tools);
    const server = client.getServerVersion();
    const name = options.name ?? (server?.title || server?.name || "MCP server");
    const agent = defineAgent<Memory, Record<string, StandardSchemaV1>>({
      name,
      id: options.id,
      description:
        options.description ?? (server?.description || client.getInstructions() || `The tools of ${name}`),
      version: options.version ?? (server?.version || undefined),
      defaultInputModes: ["application/json", "text/plain"],
      capabilities: { extensions: [schemasOf(tools)] },
      skills: Object.fromEntries(tools.map((tool) => [tool.name, skillOf(calls, tool)])),
    });
    return { agent, close };
  } catch (error) {
    await close();
    throw error;
  }
}
