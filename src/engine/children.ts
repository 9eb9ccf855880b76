// What the engine knows of delegation. The calls themselves are made above it, with the client.

import type { Delegate, Delegated, DelegateOptions } from "../agent/delegation.ts";
import type { Agent } from "../agent/prepare.ts";
import type { AgentCard } from "../protocol/card-types.ts";
import type { Content } from "../protocol/content.ts";
import type { Ending } from "./outcomes.ts";
import type { Turn } from "./turn.ts";

/** A task that this one has started at another agent. It is kept in the notes, so it is part of the stored format. */
export interface Child {
  readonly name: string;
  /** The URL of the agent's card, or the card. */
  readonly agent: string | AgentCard;
  contextId?: string;
  taskId?: string;
  /** A message that may have left, and whose result is not saved yet. `digest` is a hash of what it said. */
  sending?: { readonly turn: number; readonly messageId: string; readonly digest: string };
  /** The key of its latest result, as of the parent's last pause. */
  last?: string;
  /** The parent's last pause was this child's question. */
  asked?: boolean;
  /** It has ended, so there is nothing to cancel. */
  over?: boolean;
}

/** The delegations of one run of a turn. */
export interface Delegations {
  delegate<Data>(
    name: string,
    agent: Delegate,
    content: Content,
    options?: DelegateOptions<Data>,
  ): Promise<Delegated<Data>>;
  /** The children as the next turn should find them. `pause` is the outcome that the handler returned. */
  atPause(pause: Ending): Child[];
  /** Stops following. Resolves once each message that has left has told its task's id, or failed. */
  stop(): Promise<unknown>;
}

/** A node's means of calling other agents. */
export interface Delegator {
  begin(turn: Turn): Delegations;
  /** Cancels the children that a task has left open at its end. One without an id waits for `stopped`. It only logs failures. */
  release(
    agent: Agent,
    taskId: string,
    children: readonly Child[],
    stopped?: Promise<unknown>,
  ): Promise<unknown>;
  /** Resolves when the cancels under way have been sent. */
  released(): Promise<unknown>;
}
