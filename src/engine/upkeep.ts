// What a node does by the clock: it renews its leases, takes over those of dead nodes, and deletes what has expired.

import { recover } from "./recovery.ts";
import type { Runtime } from "./runtime.ts";

/** Within one lease time-out, a node renews this often, and looks for lapsed leases this often. */
const RENEWALS = 4;
const SWEEPS = 10;
/** A turn that is handed over must not wait long, however long the leases are. */
const MAX_SWEEP_MS = 1000;
const TAKEN_AT_ONCE = 256;
const RECOVERED_AT_ONCE = 16;
const PRUNE_EVERY_MS = 60_000;

/** A node's timed work. */
export class Upkeep {
  /** Whether the store answered the last time that it was asked. */
  healthy = true;
  readonly #runtime: Runtime;
  #timer: NodeJS.Timeout | undefined;
  #working: Promise<void> | undefined;
  #pruning: Promise<void> | undefined;
  #renewedAt = 0;
  #prunedAt = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  start(): void {
    const everyMs = Math.min(this.#runtime.leaseTimeoutMs / SWEEPS, MAX_SWEEP_MS);
    this.#timer = setInterval(() => this.#tick(), everyMs).unref();
    this.#tick();
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#timer = undefined;
    await Promise.all([this.#working, this.#pruning]);
  }

  #tick(): void {
    const { logger } = this.#runtime;
    this.#working ??= this.#work()
      .then(
        () => {
          if (!this.healthy) logger.info({}, "The store is back");
          this.healthy = true;
        },
        (error: unknown) => {
          if (this.healthy) logger.error({ err: error }, "The store does not answer, or cannot write");
          this.healthy = false;
        },
      )
      .finally(() => {
        this.#working = undefined;
      });
    this.#pruning ??= this.#prune()
      .catch((error: unknown) => logger.warn({ err: error }, "Expired tasks could not be deleted"))
      .finally(() => {
        this.#pruning = undefined;
      });
  }

  async #work(): Promise<void> {
    const { store, node, agents, scheduler, abandoned } = this.#runtime;
    for (let more = true; more && this.#timer; ) {
      await this.renew();
      const room = Math.min(scheduler.room, TAKEN_AT_ONCE);
      const taken = room > 0 ? await store.takeLapsed(node, [...agents.keys()], room) : [];
      for (const { id, home } of taken) abandoned.set(id, { home });
      more = taken.length === TAKEN_AT_ONCE;
      for (const left = [...abandoned]; left.length > 0 && !scheduler.draining; ) {
        await this.renew();
        await Promise.all(
          left.splice(0, RECOVERED_AT_ONCE).map(([id, entry]) => recover(this.#runtime, id, entry)),
        );
      }
    }
  }

  /** Renews the node's leases, if that is due. */
  async renew(): Promise<void> {
    const { store, node, leaseTimeoutMs } = this.#runtime;
    const now = Date.now();
    if (this.healthy && Math.abs(now - this.#renewedAt) < leaseTimeoutMs / RENEWALS) return;
    await store.renew(node, leaseTimeoutMs);
    this.#renewedAt = now;
  }

  async #prune(): Promise<void> {
    const { store, agents, retentionMs } = this.#runtime;
    const now = Date.now();
    if (!this.healthy || now - this.#prunedAt < Math.min(PRUNE_EVERY_MS, (retentionMs ?? Infinity) / 2))
      return;
    this.#prunedAt = now;
    const retention =
      retentionMs === undefined
        ? undefined
        : { agents: [...agents.keys()], finishedBefore: now - retentionMs };
    while (this.#timer && (await store.prune(now, retention)));
  }
}
