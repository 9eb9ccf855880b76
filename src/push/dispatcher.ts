// Claims the webhooks that are due, and gives each a courier. A webhook that waits for a retry is only a row in
// the store, and costs this node nothing.

import { waitAtMost } from "../engine/deferred.ts";
import type { StoredWebhook } from "../store/webhook-contract.ts";
import { Courier, type Depot } from "./courier.ts";

/** Finds the retries and the dead holders of other nodes, which nothing announces. */
const POLL_MS = 500;
/** Short waits get a timer each, to this precision, so that a poll does not undo their jitter. */
const ALARM = { stepMs: 10, maxMs: 30_000 };
const CLAIM_SIZE = 64;
/** At shutdown, how long what is due may still be delivered, and then how long letting go may take. */
const CLOSING_MS = 1000;

/** One node's share of the deliveries. */
export class Dispatcher {
  readonly #depot: Depot;
  readonly #node: string;
  readonly #agents: readonly string[];
  readonly #couriers = new Map<Courier, Promise<void>>();
  readonly #alarms = new Map<number, NodeJS.Timeout>();
  #unwatch: (() => void) | undefined;
  #poll: NodeJS.Timeout | undefined;
  #claiming: Promise<void> | undefined;
  /** Whether the store may have more to claim. */
  #wanted = false;
  #running = false;
  #storeIsAway = false;

  constructor(depot: Depot, node: string, agents: readonly string[]) {
    this.#depot = depot;
    this.#node = node;
    this.#agents = agents;
  }

  start(): void {
    this.#running = true;
    this.#unwatch ??= this.#depot.store.watchWebhooks(this.#wake);
    this.#poll ??= setInterval(this.#wake, POLL_MS).unref();
    this.#wake();
  }

  /** Ends this node's request to a webhook that has been deleted or replaced. */
  recall(taskId: string, id: string): void {
    for (const courier of this.#couriers.keys()) {
      if (courier.webhook.taskId === taskId && courier.webhook.id === id) courier.recall();
    }
  }

  async close(): Promise<void> {
    // The endings that a shutdown writes would otherwise wait for the next start, or with no disk, be lost.
    this.#wake();
    await waitAtMost(this.#idle(), CLOSING_MS);
    this.#running = false;
    this.#unwatch?.();
    for (const timer of [this.#poll, ...this.#alarms.values()]) clearTimeout(timer);
    for (const courier of this.#couriers.keys()) courier.recall();
    await waitAtMost(this.#idle(), CLOSING_MS);
    this.#depot.http.close();
  }

  async #idle(): Promise<void> {
    while (this.#claiming || this.#couriers.size > 0)
      await Promise.all([this.#claiming, ...this.#couriers.values()]);
  }

  readonly #wake = (): void => {
    this.#wanted = true;
    if (this.#claiming || this.#room() <= 0) return;
    this.#claiming = this.#claim().finally(() => {
      this.#claiming = undefined;
      if (this.#wanted) this.#wake();
    });
  };

  #room(): number {
    return this.#running ? this.#depot.concurrency - this.#couriers.size : 0;
  }

  #wakeIn(ms: number): void {
    const now = Date.now();
    // A timer can fire a millisecond before the clock agrees.
    const at = Math.ceil((now + ms + 2) / ALARM.stepMs) * ALARM.stepMs;
    if (ms > ALARM.maxMs || this.#alarms.has(at) || !this.#running) return;
    const ring = (): void => {
      this.#alarms.delete(at);
      this.#wake();
    };
    this.#alarms.set(at, setTimeout(ring, at - now).unref());
  }

  async #claim(): Promise<void> {
    const { store, logger } = this.#depot;
    const limit = Math.min(CLAIM_SIZE, this.#room());
    this.#wanted = false;
    try {
      const claimed = await store.claimWebhooks(this.#node, this.#agents, limit);
      this.#storeIsAway = false;
      this.#wanted ||= claimed.length === limit;
      for (const webhook of claimed) this.#dispatch(webhook);
    } catch (err) {
      if (!this.#storeIsAway) logger.warn({ err }, "Webhooks wait until the store answers again");
      this.#storeIsAway = true;
    }
  }

  #dispatch(webhook: StoredWebhook): void {
    const courier = new Courier(this.#depot, webhook);
    if (!this.#running) courier.recall();
    const done = courier.run().then((wait) => {
      this.#couriers.delete(courier);
      if (wait) this.#wakeIn(wait);
      // The store does not announce an event that came while the webhook was held.
      if (wait === 0 || this.#wanted) this.#wake();
    });
    this.#couriers.set(courier, done);
  }
}
