// What the engine asks of a store. A store keeps JSON text that it never parses, and decides nothing but
// whether a write is stale or a repeat.

import type { TaskState } from "../protocol/types.ts";
import type { NewWebhook, WebhookStore, WebhookWrite } from "./webhook-contract.ts";

/** Whose a task is. Anonymous callers share the owner `""`, and the tenant is `""` where there are none. */
export interface Home {
  readonly agent: string;
  readonly tenant: string;
  readonly owner: string;
}

/** The tasks that a call may see. Any other task is, to that call, missing. */
export interface Scope {
  readonly agent: string;
  readonly tenant: string;
  readonly owners: readonly string[] | "all";
}

/** Whether a scope covers the tasks of a home. */
export function sees(scope: Scope, home: Home): boolean {
  return (
    scope.agent === home.agent &&
    scope.tenant === home.tenant &&
    (scope.owners === "all" || scope.owners.includes(home.owner))
  );
}

/** The scope of one home alone. */
export function scopeOf({ agent, tenant, owner }: Home): Scope {
  return { agent, tenant, owners: [owner] };
}

/** How far a task has come. */
export interface Head {
  readonly id: string;
  readonly state: TaskState;
  /** Goes up by one whenever the lease is taken or released. */
  readonly epoch: number;
  /** The number of the last event. A new task is at 0. */
  readonly seq: number;
}

/** A task as of one commit. */
export interface StoredTask extends Head {
  readonly contextId: string;
  readonly home: Home;
  /** The time of the status, in milliseconds. */
  readonly updatedAt: number;
  /** The node that holds the lease. */
  readonly holder: string | undefined;
  /** Whether events are kept after they are folded. */
  readonly followed: boolean;
  /** A `TaskStatus`, which the task's `metadata` field may follow. So it is text, and not always one JSON value. */
  readonly status: string;
  /** A list of `Message`. */
  readonly history: string;
  /** A list of `Artifact`, as of the last fold. */
  readonly artifacts: string;
  /** The events since the last fold. */
  readonly tail: readonly string[];
  /** What the engine keeps about the task, and no caller sees. */
  readonly notes: string;
}

/** The events of one task from one commit. An event that ends a turn is the last of its run. */
export interface EventRun {
  /** The number of the last event. */
  readonly seq: number;
  /** Each is a `StreamResponse` on one line. */
  readonly events: readonly string[];
  /** The task's state after them. */
  readonly state: TaskState;
  /** The run ends in a pause that leaves streams open (§7.6.1). */
  readonly outOfBand?: boolean;
}

/** A change to a task, made only if the task is at `epoch`. A field that is absent stays as it is. */
export interface TaskWrite extends Omit<EventRun, "seq"> {
  readonly kind: "task";
  readonly id: string;
  readonly home: Home;
  readonly epoch: number;
  /** Absent when the writer does not hold the lease, and cannot know it: the store numbers the events. */
  readonly seq?: number;
  /** Either raises the epoch. Without it, making the same write twice is the same as making it once. */
  readonly lease?: "take" | "release";
  /** Makes the task, at epoch 0. If the same `fingerprint` made a task within `REPEAT_WINDOW_MS`, it is a repeat. */
  readonly create?: { readonly contextId: string; readonly fingerprint?: string };
  readonly status?: { readonly json: string; readonly updatedAt: number };
  readonly history?: string;
  /** Folds the task: these are its artifacts after `seq`, and unless it is followed, its events are dropped. */
  readonly artifacts?: string;
  readonly notes?: string;
  /** Marks the task as followed. */
  readonly follow?: boolean;
  /** Results of steps, by key. They are kept until the task ends. */
  readonly steps?: readonly (readonly [key: string, json: string])[];
  /** Adds a webhook before this write's events, as `PutWebhook` does. */
  readonly webhook?: NewWebhook;
}

/** Keeps a task's events from now until `FOLLOW_GRACE_MS` after it ends, for readers that are behind or elsewhere. */
export interface FollowWrite {
  readonly kind: "follow";
  readonly id: string;
  readonly home: Home;
}

/** One part of a commit. */
export type Write = TaskWrite | FollowWrite | WebhookWrite;

/** What became of a write. A stale write found another epoch, or no task. */
export type WriteResult = "done" | "stale" | { readonly repeatOf: string } | StoreError;

/** A place in the order of `list`. */
export interface ListPosition {
  readonly updatedAt: number;
  /** Breaks ties. A task made later has a higher one. */
  readonly serial: number;
}

/** Which tasks to list, and how much of each. */
export interface ListQuery {
  readonly contextId?: string;
  readonly state?: TaskState;
  readonly updatedSince?: number;
  readonly after?: ListPosition;
  readonly limit: number;
  /** The page ends before the task that would take it past this much text, unless that task is its first. */
  readonly maxSize: number;
  /** What is not asked for may come back empty. */
  readonly history: boolean;
  readonly artifacts: boolean;
}

/** Tasks, newest status first. */
export interface ListPage {
  readonly tasks: readonly StoredTask[];
  /** Where the next page starts, if there is one. */
  readonly next: ListPosition | undefined;
  /** How many tasks match, on all pages. */
  readonly total: number;
}

/** Where tasks are kept. Every method fails with a `StoreError`, and shows only what is committed. */
export interface Store extends WebhookStore {
  /**
   * Makes the writes in order, and resolves once they are durable. Each is made whole or not at all. A write that
   * met a transient error may have been made: sent again as the same object, it gets the result of that first try,
   * and any later `load` shows whether it was.
   */
  commit(node: string, writes: readonly Write[]): Promise<WriteResult[]>;
  load(scope: Scope, id: string): Promise<StoredTask | undefined>;
  list(scope: Scope, query: ListQuery): Promise<ListPage>;
  /** The kept runs that end after `seq`, in order: at least one if there is one, then up to `maxSize` of text. */
  runs(home: Home, id: string, seq: number, maxSize: number): Promise<EventRun[]>;
  /** The saved result of a step. */
  step(home: Home, id: string, key: string): Promise<string | undefined>;

  // The rest is the node's own upkeep, and never answers a caller.

  /** The heads of those tasks that exist. */
  heads(ids: readonly string[]): Promise<Head[]>;
  /**
   * Calls `listener` soon after another node changes a followed task, with the ids or, if they are not known,
   * without. It may also call it for no reason. Returns the function that stops it.
   */
  watch(listener: (ids?: readonly string[]) => void): () => void;
  /**
   * Keeps all of a node's leases for `ttlMs` from now, by the store's clock. Call it more often than every half of
   * `ttlMs`. After a longer gap the store itself may have been away, so this node gives the others time to renew.
   */
  renew(node: string, ttlMs: number): Promise<void>;
  /** Takes the leases of active tasks whose holder has lapsed or let go, and marks them as followed. */
  takeLapsed(node: string, agents: readonly string[], limit: number): Promise<{ id: string; home: Home }[]>;
  /** Does a bounded share of deleting what has expired at `now`, and says whether there is more. */
  prune(now: number, retention?: Retention): Promise<boolean>;
  /** The ids of the agents that have tasks here. */
  agents(): Promise<string[]>;
  close(): Promise<void>;
}

/** Which finished tasks to delete. */
export interface Retention {
  readonly agents: readonly string[];
  readonly finishedBefore: number;
}

/** How long a message counts as a repeat. */
export const REPEAT_WINDOW_MS = 24 * 60 * 60 * 1000;

/** How long the events of a followed task outlive it. */
export const FOLLOW_GRACE_MS = 10 * 60 * 1000;

/** How long a store remembers a node that has lapsed. */
export const FORGET_NODES_AFTER_MS = 24 * 60 * 60 * 1000;

/** The store could not do what was asked. */
export class StoreError extends Error {
  override readonly name = "StoreError";
  /** The same call may well succeed soon, as after a lost connection. A full disk is not transient. */
  readonly transient: boolean;

  constructor(message: string, { transient = false, cause }: { transient?: boolean; cause?: unknown } = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.transient = transient;
  }
}
