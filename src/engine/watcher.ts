// Brings what other nodes have committed to this node's turns and readers.

import { setTimeout as sleep } from "node:timers/promises";
import type { Runtime } from "./runtime.ts";

const IDS_PER_READ = 1000;
const RETRY_MS = 500;

/** Reads the heads of changed tasks, one read at a time. */
export class Watcher {
  readonly #runtime: Runtime;
  readonly #changed = new Set<string>();
  #reading = false;
  #stopped = false;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** These tasks may have changed. Without ids, any may have. */
  refresh(ids?: Iterable<string>): void {
    const { feeds, scheduler } = this.#runtime;
    for (const id of ids ?? [...feeds.ids(), ...scheduler.turns.keys()]) {
      if (feeds.has(id) || scheduler.turns.has(id)) this.#changed.add(id);
    }
    if (!this.#reading && this.#changed.size > 0) void this.#read();
  }

  stop(): void {
    this.#stopped = true;
  }

  async #read(): Promise<void> {
    const { store, feeds, scheduler } = this.#runtime;
    this.#reading = true;
    while (this.#changed.size > 0 && !this.#stopped) {
      const ids: string[] = [];
      for (const id of this.#changed) {
        this.#changed.delete(id);
        if (ids.push(id) === IDS_PER_READ) break;
      }
      try {
        for (const { id, state, epoch, seq } of await store.heads(ids)) {
          const turn = scheduler.turns.get(id);
          // A journal that has ended raises the epoch itself, and otherwise learns from its last write.
          if (turn && !turn.journal.ended && epoch > turn.journal.epoch) turn.lose(state);
          // A turn that goes on here tells its own commits, which the store may have folded away already.
          feeds.advance(id, turn && !turn.journal.lost ? turn.journal.committedSeq : seq);
        }
      } catch {
        // The upkeep reports a store that is away.
        for (const id of ids) this.#changed.add(id);
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
    this.#reading = false;
  }
}
