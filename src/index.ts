export {
  type AgentDefinition,
  type AnyAgent,
  defineAgent,
  type SkillDefinition,
} from "./agent/definition.ts";
export type * from "./agent/delegation.ts";
export type { ModelStream } from "./agent/model-stream.ts";
export {
  type ArtifactOptions,
  type Caller,
  type Outcome,
  type Output,
  type Received,
  type RunningTask,
  type RunResult,
  type StepContext,
  type StepOptions,
  TurnAborted,
} from "./agent/running-task.ts";
export type * from "./protocol/card-types.ts";
export type { Chunk, Content, PartInput } from "./protocol/content.ts";
export type { Duration } from "./protocol/duration.ts";
export { A2AError, type A2AErrorOptions, type ErrorCode } from "./protocol/errors.ts";
export { fold } from "./protocol/fold.ts";
export {
  bytesPart,
  dataOf,
  dataPart,
  type FileContent,
  filesOf,
  type PartOptions,
  textOf,
  textPart,
  urlPart,
} from "./protocol/parts.ts";
export { isPaused, isTerminal } from "./protocol/states.ts";
export type * from "./protocol/types.ts";
