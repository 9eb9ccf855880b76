export type * from "../auth/client/credentials.ts";
export { notSent } from "../bindings/client-errors.ts";
export type * from "../bindings/transport.ts";
export type { CardProblem } from "../card/read/problems.ts";
export { type CardReading, readCard } from "../card/read/read.ts";
export { type PublicKey, type Trust, type Verification, verifyCard } from "../card/verify/verify.ts";
export { A2AError, type ErrorCode } from "../protocol/errors.ts";
export type { OperationName } from "../protocol/operations.ts";
export type { ProtocolVersion } from "../protocol/v03/names.ts";
export {
  createReceiver,
  type Delivery,
  type Mailbox,
  type Receiver,
  type ReceiverOptions,
} from "../push/receiver.ts";
export { connect, type RemoteAgent, type RemoteTask } from "./agent.ts";
export type { Conversation, ConversationOptions } from "./conversation.ts";
export { type AgentSource, type Discovery, discover } from "./discovery/discovery.ts";
export { isCardMissing } from "./discovery/missing.ts";
export type {
  CallOptions,
  ConnectOptions,
  Expectation,
  FollowOptions,
  HeaderValues,
  Observation,
  SendOptions,
} from "./options.ts";
export type { Result } from "./result.ts";
export type { SkillCall, SkillsOf } from "./skills/skills.ts";
export type { TaskStream } from "./stream.ts";
