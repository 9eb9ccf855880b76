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
