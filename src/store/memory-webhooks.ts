// The webhooks of the memory store.

import { isTerminal } from "../protocol/states.ts";
import type { TaskState } from "../protocol/types.ts";
import type { Home } from "./contract.ts";
import { Listeners } from "./listeners.ts";
import type { NewWebhook, StoredWebhook, WebhookProgress } from "./webhook-contract.ts";

/** What the queue needs of a task's row. */
export interface HookedTask {
  readonly id: string;
  readonly home: Home;
  readonly state: TaskState;
  readonly seq: number;
  /** By id, oldest first. */
  webhooks: Map<string, Webhook> | undefined;
}

interface Webhook {
  readonly task: HookedTask;
  readonly id: string;
  readonly serial: number;
  readonly config: string;
  secrets: string;
  cursor: number;
  pending: string;
  stopped: boolean;
  holder: string | undefined;
  readyAt: number;
}

/** Keeps each task's webhooks in its row, and knows which are due. */
export class WebhookQueue {
  readonly listeners = new Listeners();
  readonly #due = new Set<Webhook>();
  #serial = 0;

  put(task: HookedTask, webhook: NewWebhook): void {
    this.delete(task, webhook.id);
    task.webhooks ??= new Map();
    task.webhooks.set(webhook.id, {
      ...webhook,
      task,
      serial: ++this.#serial,
      stopped: false,
      holder: undefined,
      readyAt: 0,
    });
  }

  delete(task: HookedTask, id: string): void {
    const webhook = task.webhooks?.get(id);
    if (webhook) this.#due.delete(webhook);
    task.webhooks?.delete(id);
  }

  /** Says whether `node` held the webhook. */
  progress(node: string, task: HookedTask, { serial, cursor, pending, next }: WebhookProgress): boolean {
    const webhook = [...(task.webhooks?.values() ?? [])].find((webhook) => webhook.serial === serial);
    if (webhook?.holder !== node) return false;
    webhook.cursor = cursor;
    webhook.pending = pending;
    webhook.stopped = next === "stop";
    if (next !== "hold") webhook.holder = undefined;
    if (typeof next === "number") webhook.readyAt = Date.now() + next;
    return true;
  }

  /** Call it after any change to a task that has webhooks, or to one of them. */
  review(task: HookedTask): void {
    for (const webhook of task.webhooks?.values() ?? []) {
      if (webhook.stopped || (webhook.pending === "" && webhook.cursor >= task.seq)) {
        this.#due.delete(webhook);
        if (webhook.stopped || isTerminal(task.state)) webhook.secrets = "";
      } else if (!this.#due.has(webhook)) {
        webhook.readyAt = Math.max(webhook.readyAt, Date.now());
        this.#due.add(webhook);
        this.listeners.callSoon();
      }
    }
  }

  hasDue({ webhooks }: HookedTask): boolean {
    return webhooks !== undefined && [...webhooks.values()].some((webhook) => this.#due.has(webhook));
  }

  claim(
    node: string,
    agents: readonly string[],
    limit: number,
    isFree: (holder: string | undefined) => boolean,
  ): StoredWebhook[] {
    const now = Date.now();
    return this.due(agents)
      .filter(({ readyAt, holder }) => readyAt <= now && isFree(holder))
      .sort((a, b) => a.readyAt - b.readyAt || a.serial - b.serial)
      .slice(0, limit)
      .map((webhook) => {
        webhook.holder = node;
        const { task, id, serial, config, secrets, cursor, pending } = webhook;
        return { taskId: task.id, home: task.home, id, serial, config, secrets, cursor, pending };
      });
  }

  due(agents: readonly string[]): Webhook[] {
    return [...this.#due].filter(({ task }) => agents.includes(task.home.agent));
  }
}
