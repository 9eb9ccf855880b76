// What the parts of the engine share.

import type { Agent } from "../agent/prepare.ts";
import type { Caller } from "../agent/running-task.ts";
import { WIRE_LIMITS, type WireLimits } from "../protocol/limits.ts";
import type { Logger } from "../protocol/logger.ts";
import type { Home, Scope, Store } from "../store/contract.ts";
import type { Delegator } from "./children.ts";
import type { Committer } from "./committer.ts";
import type { Feeds } from "./feeds.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Telemetry } from "./telemetry.ts";

/** The bounds on what one node takes on. */
export interface Limits extends WireLimits {
  /** Turns that run at once. More wait in SUBMITTED. */
  readonly runningTurns: number;
  /** Turns that wait. More are refused. */
  readonly queuedTurns: number;
  /** Open streams. More are refused. */
  readonly streams: number;
  /** The size of one task's artifacts, and of its history, in characters of JSON. */
  readonly taskSize: number;
  /** How often a resumable turn may start without finishing a step. */
  readonly turnTries: number;
  /** How many agents in a row may delegate one piece of work. */
  readonly hops: number;
}

/** The limits that apply unless others are set. */
export const LIMITS: Limits = {
  ...WIRE_LIMITS,
  runningTurns: 20_000,
  queuedTurns: 20_000,
  streams: 50_000,
  taskSize: 200 * 1024 * 1024,
  turnTries: 5,
  hops: 8,
};

/** The engine's settings, with every default filled in. */
export interface Settings {
  readonly store: Store;
  /** By id. */
  readonly agents: ReadonlyMap<string, Agent>;
  readonly logger: Logger;
  readonly limits: Limits;
  readonly repeats: boolean;
  readonly turnTimeoutMs: number;
  readonly leaseTimeoutMs: number;
  readonly retentionMs: number | undefined;
  /** Is told of work that goes on after a response. */
  readonly waitUntil: ((work: Promise<unknown>) => void) | undefined;
  /** Is asked at each use, since a provider may be registered at any time. */
  readonly telemetry: () => Telemetry | undefined;
}

/** A task that waits for recovery. */
export interface Abandoned {
  readonly home: Home;
  /** At this epoch no handler has run, though the store may say WORKING. */
  readonly unstartedAt?: number;
  /** Set when the store refused a write of its turn. */
  readonly refused?: true;
}

/** One node's engine, as its parts see it. */
export interface Runtime extends Settings {
  readonly node: string;
  readonly committer: Committer;
  readonly delegator: Delegator;
  readonly feeds: Feeds;
  readonly scheduler: Scheduler;
  /** Tasks whose lease this node may hold with no turn behind it, because a write failed. */
  readonly abandoned: Map<string, Abandoned>;
  /** Whether the store answered the upkeep the last time that it was asked. */
  readonly storeAnswers: boolean;
  /** Learns from the store what has become of these tasks, and tells their turns and readers. */
  refresh(ids: readonly string[]): void;
}

/** Who makes a call, and what they may see. */
export interface Call {
  readonly agent: Agent;
  readonly caller: Caller | undefined;
  /** Where the caller's new tasks go. */
  readonly home: Home;
  readonly scope: Scope;
  /** Whether `ListTasks` needs no `contextId`. Anonymous callers share an owner, so an id is their only proof. */
  readonly listsAll: boolean;
}
