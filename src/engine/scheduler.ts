import { A2AError } from "../protocol/errors.ts";
import { ChurnMap } from "./churn-map.ts";
import { type Deferred, deferred } from "./deferred.ts";
import type { Limits } from "./runtime.ts";
import type { Turn } from "./turn.ts";

/** A turn's claim on this node, made before its message is stored. */
export type Place = "running" | "queued";

/** The turns that this node holds, and how many more it takes. */
export class Scheduler {
  /** By task. */
  readonly turns = new ChurnMap<string, Turn>();
  readonly counts: Record<Place, number> = { running: 0, queued: 0 };
  readonly #limits: Limits;
  readonly #queue = new Set<Turn>();
  #idle: Deferred<void> | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  get draining(): boolean {
    return this.#idle !== undefined;
  }

  /** How many more turns could run at once. */
  get room(): number {
    return this.draining ? 0 : this.#limits.runningTurns - this.counts.running;
  }

  /** Claims a place, to be given to `add` or `release`. Throws `UNAVAILABLE` when there is none. */
  reserve(): Place {
    const { runningTurns, queuedTurns } = this.#limits;
    if (this.room > 0 || (!this.draining && this.counts.queued < queuedTurns)) return this.claim();
    const reason = this.draining
      ? "is shutting down"
      : `is at its limit of ${runningTurns} running and ${queuedTurns} waiting turns`;
    throw new A2AError("UNAVAILABLE", `This server ${reason}. Try again shortly`, { retryAfterMs: 1000 });
  }

  /** Claims a place whatever the limits, for a turn whose lease the node holds already. */
  claim(): Place {
    const place = this.room > 0 ? "running" : "queued";
    this.counts[place]++;
    return place;
  }

  release(place: Place): void {
    this.counts[place]--;
    this.#startQueued();
    if (this.counts.running + this.counts.queued === 0) this.#idle?.resolve();
  }

  /** Takes on a turn whose lease the node holds, until its journal closes. */
  add(turn: Turn, place: Place): void {
    const { id, closed } = turn.journal;
    this.turns.set(id, turn);
    void closed.then((committed) => {
      // The task's next turn may be here already.
      if (this.turns.get(id) === turn) this.turns.delete(id);
      turn.afterClose(committed);
      this.release(this.#queue.delete(turn) ? "queued" : "running");
    });
    if (place === "running") turn.start();
    else {
      this.#queue.add(turn);
      if (this.draining) turn.handOver();
      else this.#startQueued();
    }
  }

  /** Takes no more turns, leaves the waiting ones to other nodes, and resolves when none is left. */
  drain(): Promise<void> {
    this.#idle ??= deferred();
    for (const turn of this.#queue) turn.handOver();
    if (this.counts.running + this.counts.queued === 0) this.#idle.resolve();
    return this.#idle.promise;
  }

  #startQueued(): void {
    for (const turn of this.#queue) {
      if (this.room <= 0) return;
      this.#queue.delete(turn);
      this.counts.queued--;
      this.counts.running++;
      turn.start();
    }
  }
}
