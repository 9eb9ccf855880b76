// Remote agents as tools for a model: their names, their schemas, and one call. MCP and the AI SDK share it.

import { skillSchemasOf } from "../card/skill-schemas.ts";
import { connect, type RemoteAgent } from "../client/agent.ts";
import type { SendOptions } from "../client/options.ts";
import type { Result } from "../client/result.ts";
import type { AgentSkill } from "../protocol/card-types.ts";
import type { Chunk } from "../protocol/content.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import { isObject, parseOwn } from "../protocol/json.ts";
import { textOf } from "../protocol/parts.ts";
import { isPaused, isTerminal } from "../protocol/states.ts";
import type { JsonObject, Part } from "../protocol/types.ts";
import { messageSchema, readMessage } from "./tool-arguments.ts";

type Source = RemoteAgent | string | URL;

/** Connected agents or their URLs. The keys of a record name the tools, which otherwise take the cards' names. */
export type ToolAgents = Source | readonly Source[] | Readonly<Record<string, Source>>;

/** A call under way. It yields what the agent says of its progress. */
export type ToolCall = AsyncGenerator<string, Result>;

/** An agent, or one of its skills. */
export interface AgentTool {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly inputSchema: JsonObject;
  readonly agent: RemoteAgent;
  /** The name of the agent's own tool, which continues what any of its tools began. */
  readonly continueWith: string;
  /** An abort of `signal` cancels the task. */
  call(args: unknown, signal: AbortSignal | undefined): ToolCall;
}

/** The longest name that every model provider takes. */
const MAX_NAME_LENGTH = 64;
const CANCEL_TIMEOUT_MS = 10_000;

/** Cancels a task for a caller that has gone, and so cannot be told of a refusal. */
export async function abandon(task: {
  cancel(options: { timeout: number }): Promise<unknown>;
}): Promise<void> {
  await task.cancel({ timeout: CANCEL_TIMEOUT_MS }).catch(() => {});
}

/** Sends a message and follows its task. Without content, it looks in on the task that `options` name. */
export async function* callAgent(
  agent: RemoteAgent,
  content: readonly Chunk[],
  options: Pick<SendOptions, "taskId" | "contextId" | "skill">,
  signal: AbortSignal | undefined,
): ToolCall {
  signal?.throwIfAborted();
  // An abort must not cut the request that tells the task's id, or the task could not be cancelled.
  const stop = new AbortController();
  const stream =
    content.length === 0 && options.taskId
      ? agent.task(options.taskId).stream({ signal: stop.signal })
      : agent.stream(content, { ...options, signal: stop.signal });
  let cancelling: Promise<void> | undefined;
  const cancel = (): void => {
    cancelling = abandon(stream).then(() => stop.abort(signal?.reason));
  };
  signal?.addEventListener("abort", cancel);
  try {
    for await (const event of stream) {
      const status = (event.statusUpdate ?? event.task)?.status;
      if (!status?.message || isPaused(status.state) || isTerminal(status.state)) continue;
      const text = textOf(status.message.parts);
      if (text) yield text;
    }
    return await stream.result;
  } catch (error) {
    if (!(error instanceof A2AError && error.task) || isTerminal(error.task.status.state)) throw error;
    // A model that is not told this would start the work a second time.
    const advice = `The task may still be running. To check, send an empty message with taskId ${JSON.stringify(error.task.id)}`;
    throw new A2AError(error.code, `${error.message}. ${advice}`, { task: error.task, cause: error });
  } finally {
    signal?.removeEventListener("abort", cancel);
    await cancelling;
  }
}

/** All that the agent gave: its artifacts, and then its closing message or its question. */
export function partsOfResult({ parts, message, task }: Result): Part[] {
  const hasArtifacts = task?.artifacts?.some((artifact) => artifact.parts.length > 0);
  return hasArtifacts ? [...parts, ...(message?.parts ?? [])] : parts;
}

/** Tells a model how to go on from a result. */
export function howToContinue(
  { state, taskId, contextId }: Pick<Result, "taskId" | "contextId" | "state">,
  tool: string,
): string {
  const again = `call ${tool} with taskId ${JSON.stringify(taskId)}`;
  if (state === "TASK_STATE_INPUT_REQUIRED")
    return `The agent needs an answer before it can finish. To give it, ${again} and the answer as message.`;
  if (state === "TASK_STATE_AUTH_REQUIRED")
    return `The agent needs the user's authorization. Once the user has given it, ${again}, and a message if the agent asked for one.`;
  return contextId
    ? `Done. To follow up, call ${tool} with contextId ${JSON.stringify(contextId)}.`
    : "Done.";
}

function claimName(wanted: string, taken: Set<string>): string {
  // Normalising takes the square of the length of a run of accents.
  const words = wanted
    .slice(0, 1000)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/[\w-]+/g) ?? ["agent"];
  const base = words.join("_").replace(/^[\d-]/, "_$&");
  for (let count = 1; ; count++) {
    const suffix = count === 1 ? "" : `_${count}`;
    const name = base.slice(0, MAX_NAME_LENGTH - suffix.length) + suffix;
    if (taken.has(name) || name in Object.prototype) continue;
    taken.add(name);
    return name;
  }
}

/** A tool's arguments are an object, so any other input goes under `input`, where its references must follow it. */
function wrapped({ $schema, $id, ...schema }: JsonObject): JsonObject {
  const moved = JSON.stringify(schema, (key, value: unknown) =>
    key === "$ref" && typeof value === "string" ? value.replace(/^#(?=\/|$)/, "#/properties/input") : value,
  );
  return { type: "object", properties: { input: parseOwn<JsonObject>(moved) }, required: ["input"] };
}

function describeSkill({ id, description, examples = [] }: AgentSkill): string {
  return `- ${id}: ${description}${examples[0] ? ` (for example: ${JSON.stringify(examples[0])})` : ""}`;
}

function toolsOfAgent(agent: RemoteAgent, name: string, taken: Set<string>): AgentTool[] {
  const { card } = agent;
  const schemas = skillSchemasOf(card);
  const plain = card.skills.filter(({ id }) => !schemas.get(id)?.input);
  const choices = card.skills.length > 1 ? plain.map(({ id }) => id) : [];
  const listed = plain.filter(({ description }) => choices.length > 0 || description !== card.description);
  const own: AgentTool = {
    name,
    title: card.name,
    description: [
      card.description,
      ...(listed.length > 0 ? ["Skills:"] : []),
      ...listed.map(describeSkill),
    ].join("\n"),
    inputSchema: messageSchema(choices),
    agent,
    continueWith: name,
    async *call(args, signal) {
      const { content, ...options } = readMessage(args);
      return yield* callAgent(agent, content, options, signal);
    },
  };
  const skills = card.skills.flatMap((skill): AgentTool[] => {
    const { input } = schemas.get(skill.id) ?? {};
    if (!input) return [];
    const isDirect = input.type === "object";
    return [
      {
        ...own,
        name: claimName(`${name}_${skill.id}`, taken),
        title: `${card.name}: ${skill.name}`,
        description: skill.description,
        inputSchema: isDirect ? input : wrapped(input),
        // The agent checks the input, and its error names each wrong field.
        async *call(args, signal) {
          const data = isObject(args) && !isDirect ? args.input : args;
          if (data === undefined) throw new TypeError("The argument input is missing");
          return yield* callAgent(agent, [{ data }], { skill: skill.id }, signal);
        },
      },
    ];
  });
  return [own, ...skills];
}

const isAddress = (value: unknown): value is string | URL =>
  typeof value === "string" || value instanceof URL;

// By shape, since a loader may hold a second copy of the class.
const isSource = (value: unknown): value is Source =>
  isAddress(value) || (isObject(value) && typeof value.stream === "function");

/** A tool for each agent, and one for each skill that has an input schema. */
export async function toolsOf(agents: ToolAgents): Promise<AgentTool[]> {
  const given = isSource(agents) ? [agents] : agents;
  const connected = await Promise.all(
    Object.entries(given ?? {}).map(async ([key, source]) => {
      if (!isSource(source))
        throw new TypeError(`An agent is a URL or what \`await connect(url)\` gives, not ${quote(source)}`);
      const agent = isAddress(source) ? await connect(source) : source;
      return { agent, wanted: Array.isArray(given) ? agent.card.name.toLowerCase() : key };
    }),
  );
  if (connected.length === 0)
    throw new TypeError("No agent is given. Give a URL, or what `await connect(url)` gives");
  const taken = new Set<string>();
  // The agents are named first, so that no card's skill can take the name of another agent.
  return connected
    .map(({ agent, wanted }) => ({ agent, name: claimName(wanted, taken) }))
    .flatMap(({ agent, name }) => toolsOfAgent(agent, name, taken));
}
