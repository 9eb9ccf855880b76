// What delivery asks of a store. A webhook is a cursor over its task's events, and the store is the queue of the
// webhooks that are behind, so that a million dead ones cost a node no memory.
//
// A webhook is due while it has a `pending` delivery or its cursor is behind its task, unless it is stopped.
// Until none is due, the task is not pruned and keeps the events after each cursor. A store erases a webhook's
// `secrets` once it is stopped, or is not due and its task has ended.

import type { Home } from "./contract.ts";

/** A webhook as it is added. The store parses none of its texts. */
export interface NewWebhook {
  /** Unique within the task. Adding it again replaces the webhook, under a new `serial`. */
  readonly id: string;
  /** What a caller may read back. */
  readonly config: string;
  /** What no caller may read back, or `""`. */
  readonly secrets: string;
  /** The events up to this number have been delivered, or are in `pending`. */
  readonly cursor: number;
  /** The delivery that must be made next, or `""`. It is stored so that a retry is the same after a restart. */
  readonly pending: string;
}

/** A stored webhook. */
export interface StoredWebhook extends NewWebhook {
  readonly taskId: string;
  readonly home: Home;
  /** Rises with each webhook that is added to the store, and is never used again. */
  readonly serial: number;
}

/** What a list shows of a webhook. */
export type ListedWebhook = Pick<StoredWebhook, "id" | "serial" | "config">;

/** Adds a webhook to the task `id`, and marks the task as followed. Stale without the task. */
export interface PutWebhook {
  readonly kind: "put-webhook";
  readonly id: string;
  readonly home: Home;
  readonly webhook: NewWebhook;
}

/** Deletes a webhook of the task `id`, if there is one. Stale without the task. */
export interface DeleteWebhook {
  readonly kind: "delete-webhook";
  readonly id: string;
  readonly home: Home;
  readonly webhookId: string;
}

/** Records how far a webhook has come. Stale unless it still exists and the committing node holds it. */
export interface WebhookProgress {
  readonly kind: "webhook-progress";
  readonly id: string;
  readonly home: Home;
  readonly serial: number;
  readonly cursor: number;
  readonly pending: string;
  /**
   * `"hold"` keeps the webhook. `"stop"` lets go of it for good. A number lets go of it, and if it is still due,
   * or becomes so through a commit at the same moment, it can be claimed that many milliseconds from now.
   */
  readonly next: "hold" | "stop" | number;
}

/** The parts of a commit that concern webhooks. */
export type WebhookWrite = PutWebhook | DeleteWebhook | WebhookProgress;

/** The webhook half of a store. */
export interface WebhookStore {
  /** A task's webhooks, oldest first. */
  webhooks(home: Home, taskId: string): Promise<ListedWebhook[]>;
  /**
   * Gives `node` the due webhooks whose wait is over and whose holder, if any, has lapsed. The one that has been
   * ready longest comes first. The node holds them as it holds tasks, for as long as it renews.
   */
  claimWebhooks(node: string, agents: readonly string[], limit: number): Promise<StoredWebhook[]>;
  /** How many webhooks are due. */
  webhookBacklog(agents: readonly string[]): Promise<number>;
  /** Calls `listener` soon after a commit through this object makes a webhook due. Returns the function that stops it. */
  watchWebhooks(listener: () => void): () => void;
}
