// What an agent's code sees of the agents that it hands work to.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { AgentCard } from "../protocol/card-types.ts";
import type { Content } from "../protocol/content.ts";
import type { Duration } from "../protocol/duration.ts";
import type { TurnResult } from "../protocol/turn-result.ts";
import type { JsonObject } from "../protocol/types.ts";
import type { Outcome } from "./running-task.ts";

/** What `connect` of `parley-a2a/client` gives. */
export interface ConnectedAgent {
  readonly card: AgentCard;
  readonly cardUrl: string | undefined;
  task(id: string): unknown;
}

/** Whom to delegate to: an agent's URL, its card's URL, its card, or a connection to it. */
export type Delegate = string | URL | AgentCard | ConnectedAgent;

/** How `task.delegate` sends and follows its message. */
export interface DelegateOptions<Data = unknown> {
  /** What the parent's caller sees of the child's work as it happens. `true` is both. By default, nothing. */
  forward?: boolean | "progress" | "artifacts";
  /** The id of the skill to ask for. */
  skill?: string;
  /** The default is a new context. */
  contextId?: string;
  acceptedOutputModes?: readonly string[];
  /** The metadata of the first message. */
  metadata?: JsonObject;
  /** What the result must satisfy, as in the client's `send`. */
  expect?: { mediaTypes?: readonly string[]; maxBytes?: number; schema?: StandardSchemaV1<unknown, Data> };
  /** Bounds each wait for the child. */
  timeout?: Duration;
}

/** Where a child task has come to: its end, or a pause. */
export interface Delegated<Data = unknown> extends TurnResult<Data> {
  /** Answers the child's question without troubling the parent's caller. */
  answer(content: Content): Promise<Delegated<Data>>;
  /**
   * Pauses the parent as the child is paused, with the child's question or with `wording`. Return it. In the next
   * turn, the same `task.delegate` sends the caller's answer down.
   */
  passUp(wording?: Content): Outcome;
}
