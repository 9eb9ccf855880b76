import { taskJson } from "../engine/task-json.ts";
import { isTerminal } from "../protocol/states.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";
import { type Store, scopeOf } from "../store/contract.ts";
import type { StoredWebhook } from "../store/webhook-contract.ts";
import { mergeChunks } from "./merge.ts";
import { newParcel, type Parcel, snapshotParcel } from "./parcel.ts";

/** How much of a task's events one webhook reads at a time, in characters. */
const READ_AHEAD = 128 * 1024;

/** The next delivery. */
export interface Packed {
  readonly parcel: Parcel;
  /** Packing again from the same cursor gives the same parcel, so it need not be stored before it is sent. */
  readonly certain: boolean;
}

/** Turns the events after a webhook's cursor into its deliveries, one by one. */
export class Outbox {
  readonly #store: Store;
  readonly #webhook: StoredWebhook;
  readonly #version: ProtocolVersion;
  #cursor: number;
  #events: readonly string[] = [];
  /** Where in `#events` the event after the cursor is. */
  #position = 0;
  #ended = false;

  constructor(store: Store, webhook: StoredWebhook, version: ProtocolVersion) {
    this.#store = store;
    this.#webhook = webhook;
    this.#version = version;
    this.#cursor = webhook.cursor;
  }

  /** The next of the events that the store has kept. A 0.3 webhook takes only snapshots. */
  async nextEvent(): Promise<Packed | undefined> {
    if (this.#version !== "1.0") return undefined;
    if (this.#position === this.#events.length && !this.#ended) await this.#read();
    const event = this.#events[this.#position];
    if (event === undefined) return undefined;
    const merged = mergeChunks(this.#events, this.#position);
    this.#position += merged?.count ?? 1;
    this.#cursor += merged?.count ?? 1;
    return { parcel: newParcel(this.#cursor, merged?.event ?? event), certain: !merged };
  }

  /** The whole task, if it has moved on. */
  async snapshot(): Promise<Packed | undefined> {
    const task = await this.#store.load(scopeOf(this.#webhook.home), this.#webhook.taskId);
    if (!task || task.seq <= this.#cursor) return undefined;
    this.#cursor = task.seq;
    return { parcel: snapshotParcel(task.seq, taskJson(task), this.#version), certain: false };
  }

  async #read(): Promise<void> {
    const runs = await this.#store.runs(this.#webhook.home, this.#webhook.taskId, this.#cursor, READ_AHEAD);
    const [first] = runs;
    const skipped = first ? this.#cursor - (first.seq - first.events.length) : -1;
    // Events after a gap would fold into the wrong task. The webhook stays due, and gets a snapshot.
    if (skipped < 0) return;
    this.#events = runs.flatMap(({ events }) => events);
    this.#position = skipped;
    this.#ended = runs.some(({ state }) => isTerminal(state));
  }
}
