// What an agent's author writes.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { AgentCapabilities, AgentCard, AgentProvider } from "../protocol/card-types.ts";
import type { Content } from "../protocol/content.ts";
import type { ConnectedAgent } from "./delegation.ts";
import { prepareAgent } from "./prepare.ts";
import type { Received, RunningTask, RunResult } from "./running-task.ts";

/** The value that a schema gives, or `undefined` without a schema. */
export type InputOf<Schema> = Schema extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<Schema>
  : undefined;

/** One thing that an agent can do. A message picks it with `metadata.skillId`. */
export interface SkillDefinition<Memory extends object = Record<string, unknown>, Schema = unknown> {
  description: string;
  /** The default is the skill's id, as is its one default tag. */
  name?: string;
  tags?: readonly string[];
  examples?: readonly string[];
  inputModes?: readonly string[];
  outputModes?: readonly string[];
  /** What a caller must have been granted, on every turn. */
  scopes?: readonly string[];
  /** A Standard Schema, such as zod's, for the first data part of the message that enters the skill. */
  input?: Schema;
  /** Without it, the skill describes what the agent's own `run` does. */
  run?(task: RunningTask<Memory, InputOf<Schema>>): RunResult | Promise<RunResult>;
}

/** An agent. `Schemas` holds the input schema of each skill, and is inferred. */
export interface AgentDefinition<
  Memory extends object = Record<string, unknown>,
  Schemas = Record<string, unknown>,
> {
  name: string;
  description: string;
  /** Keys the agent's stored tasks. The default is a slug of the name, so set it before renaming an agent. */
  id?: string;
  version?: string;
  provider?: AgentProvider;
  documentationUrl?: string;
  iconUrl?: string;
  /** The media types of the files that the agent takes. Without it, it takes any. */
  defaultInputModes?: readonly string[];
  defaultOutputModes?: readonly string[];
  capabilities?: AgentCapabilities;
  /** Run a turn again after a crash or a shutdown cut it, where by default it fails. */
  resumable?: boolean;
  /** What `task.memory` starts as, and so its type. */
  memory?: Memory;
  skills?: { [Id in keyof Schemas]: SkillDefinition<NoInfer<Memory>, Schemas[Id]> };
  /** Connects to the agents that tasks delegate to, with credentials for them. The default is a plain `connect`. */
  connect?(agent: string | AgentCard): Promise<ConnectedAgent>;
  /** Answers a message at once, with no task. `undefined` passes it on. Nothing is stored, so a retry runs it again. */
  reply?(received: Received): Content | undefined | Promise<Content | undefined>;
  /** Called once for each message on a task. */
  run?(task: RunningTask<NoInfer<Memory>>): RunResult | Promise<RunResult>;
}

/** Any agent, whatever its memory and skills. */
export type AnyAgent =
  | AgentDefinition<object, Record<string, unknown>>
  | AgentDefinition<object, Record<string, StandardSchemaV1>>;

/** Checks a definition and gives it back, typed. A mistake throws a `TypeError` that says how to mend it. */
export function defineAgent<
  Memory extends object = Record<string, unknown>,
  Schemas = Record<string, unknown>,
>(definition: AgentDefinition<Memory, Schemas>): AgentDefinition<Memory, Schemas> {
  prepareAgent(definition);
  return definition;
}
