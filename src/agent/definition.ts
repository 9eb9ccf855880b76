// What an agent's author writes.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { AgentCapabilities, AgentCard, AgentProvider } from "../protocol/card-types.ts";
import type { Content, PartInput } from "../protocol/content.ts";
import type { ConnectedAgent } from "./delegation.ts";
import { prepareAgent } from "./prepare.ts";
import type { Outcome, Received, RunningTask, RunResult } from "./running-task.ts";

/** The value that a schema gives, or `undefined` without a schema. */
export type InputOf<Schema> = Schema extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<Schema>
  : undefined;

/** TypeScript widens a handler's literals before it has inferred the schema, so those are checked at run time. */
type Widened<Data> = Data extends string
  ? string
  : Data extends number
    ? number
    : Data extends boolean
      ? boolean
      : Data extends readonly (infer Item)[]
        ? readonly Widened<Item>[]
        : Data extends object
          ? { [Key in keyof Data]: Widened<Data[Key]> }
          : Data;

/** The parts of a result whose data a schema checks. */
type Checked<Data> =
  | (Pick<PartInput, "mediaType" | "filename" | "metadata"> & { data: Widened<Data> })
  | readonly (string | Uint8Array | (PartInput & { data?: Widened<Data> }))[];

/** What a skill's `run` gives: with an output schema, the data that it describes, or an outcome. */
export type ResultOf<Schema> =
  Schema extends StandardSchemaV1<infer Data, unknown>
    ? Checked<Data> | Outcome | AsyncIterable<Content, Checked<Data> | Outcome, undefined>
    : RunResult;

/** One thing that an agent can do. A message picks it with `metadata.skillId`. */
export interface SkillDefinition<
  Memory extends object = Record<string, unknown>,
  Schema = unknown,
  Output = unknown,
> {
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
  /** A Standard Schema for the data part that `run` returns. The caller gets what it makes of that data. */
  output?: Output;
  /** Without it, the skill describes what the agent's own `run` does. */
  run?(task: RunningTask<Memory, InputOf<Schema>>): ResultOf<Output> | Promise<ResultOf<Output>>;
}

/** An agent. `Schemas` and `Outputs` hold the input and output schema of each skill, and are inferred. */
export interface AgentDefinition<
  Memory extends object = Record<string, unknown>,
  Schemas = Record<string, unknown>,
  Outputs = Record<string, unknown>,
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
  skills?: {
    [Id in keyof Schemas]: SkillDefinition<
      NoInfer<Memory>,
      Schemas[Id],
      NoInfer<Id extends keyof Outputs ? Outputs[Id] : unknown>
    >;
  } & { [Id in keyof Outputs]: { description: string; output?: Outputs[Id] } };
  /** Connects to the agents that tasks delegate to, with credentials for them. The default is a plain `connect`. */
  connect?(agent: string | AgentCard): Promise<ConnectedAgent>;
  /** Answers a message at once, with no task. `undefined` passes it on. Nothing is stored, so a retry runs it again. */
  reply?(received: Received): Content | undefined | Promise<Content | undefined>;
  /** Called once for each message on a task. */
  run?(task: RunningTask<NoInfer<Memory>, undefined>): RunResult | Promise<RunResult>;
}

/** Any agent, whatever its memory and skills. */
export type AnyAgent =
  | AgentDefinition<object, Record<string, unknown>>
  | (Omit<AgentDefinition<object>, "skills"> & { skills?: Record<string, { description: string }> });

/** Checks a definition and gives it back, typed. A mistake throws a `TypeError` that says how to mend it. */
export function defineAgent<
  Memory extends object = Record<string, unknown>,
  Schemas = Record<string, unknown>,
  Outputs = Record<string, unknown>,
>(definition: AgentDefinition<Memory, Schemas, Outputs>): AgentDefinition<Memory, Schemas, Outputs> {
  prepareAgent(definition);
  return definition;
}
