// Tells the other nodes which tasks have changed. A notification is only a wake-up: one may be lost with its
// sender, and none gets through a pooler in transaction mode, so polling stands behind it.

import { randomUUID } from "node:crypto";
import type { Client } from "pg";
import { Listeners } from "../listeners.ts";
import type { Database } from "./database.ts";
import { keyOf } from "./keys.ts";

/** How often listeners are called while notifications do not arrive. */
const POLL_MS = 200;
/** How often a store notifies itself, to learn whether they do. Listeners are called then too. */
const PROBE_MS = 3000;
/** A payload holds 8,000 bytes, and an id 36. */
const IDS_PER_PAYLOAD = 150;

const NOTIFY = "SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload";

/** One store's end of its schema's channel. A payload is its sender and some ids. */
export class Channel {
  readonly #database: Database;
  readonly #name: string;
  readonly #sender = randomUUID();
  readonly #listeners = new Listeners<[ids?: readonly string[]]>();
  readonly #unsent = new Set<string>();
  #sending: Promise<void> | undefined;
  #timers: NodeJS.Timeout[] = [];
  #client: Client | undefined;
  /** Whether the connection has heard a probe, and whether it has heard the latest. */
  #works = false;
  #answered = false;

  constructor(database: Database) {
    this.#database = database;
    this.#name = `parley_${keyOf(database.schema)}`;
  }

  watch(listener: (ids?: readonly string[]) => void): () => void {
    const remove = this.#listeners.add(listener);
    if (this.#timers.length === 0) {
      this.#timers = [
        setInterval(() => this.#works || this.#listeners.call(), POLL_MS).unref(),
        setInterval(() => void this.#probe(), PROBE_MS).unref(),
      ];
      void this.#probe();
    }
    return () => {
      remove();
      if (this.#listeners.size === 0) this.#stop();
    };
  }

  /**
   * Call it after a commit. `NOTIFY` holds a lock on the whole server until its transaction is on disk, so within
   * their commits it would make all nodes take turns.
   */
  tell(ids: readonly string[]): void {
    // A single node hears of its own commits from their results.
    if (this.#listeners.size > 1) this.#listeners.callSoon(ids);
    for (const id of ids) this.#unsent.add(id);
    if (this.#unsent.size > 0) this.#sending ??= this.#send();
  }

  async close(): Promise<void> {
    this.#stop();
    await this.#sending;
  }

  async #send(): Promise<void> {
    while (this.#unsent.size > 0) {
      const ids = [...this.#unsent];
      this.#unsent.clear();
      const payloads: string[] = [];
      while (ids.length > 0) payloads.push([this.#sender, ...ids.splice(0, IDS_PER_PAYLOAD)].join(" "));
      await this.#database.query(NOTIFY, [this.#name, payloads], PROBE_MS).catch(() => {});
    }
    this.#sending = undefined;
  }

  async #probe(): Promise<void> {
    if (!this.#answered) this.#hangUp(this.#client);
    this.#answered = false;
    try {
      if (!this.#client) await this.#listen();
      await this.#database.query(NOTIFY, [this.#name, [this.#sender]], PROBE_MS);
    } catch {
      // The probe goes unanswered, so the next one connects anew.
    }
  }

  async #listen(): Promise<void> {
    const client = this.#database.newClient();
    this.#client = client;
    client.on("error", () => this.#hangUp(client));
    client.on("notification", ({ payload = "" }) => {
      const [sender, ...ids] = payload.split(" ");
      if (ids.length > 0) {
        if (sender !== this.#sender) this.#listeners.call(ids);
      } else if (sender === this.#sender && client === this.#client) {
        this.#works = this.#answered = true;
        this.#listeners.call();
      }
    });
    await client.connect();
    // An idle store keeps no process alive.
    if ("unref" in client && typeof client.unref === "function") client.unref();
    await client.query(`LISTEN ${this.#name}`);
  }

  #hangUp(client: Client | undefined): void {
    if (!client || client !== this.#client) return;
    this.#client = undefined;
    this.#works = false;
    // A polite end would wait for a server that may never answer.
    void client.end();
    client.connection.stream.destroy();
  }

  #stop(): void {
    for (const timer of this.#timers.splice(0)) clearInterval(timer);
    this.#hangUp(this.#client);
  }
}
