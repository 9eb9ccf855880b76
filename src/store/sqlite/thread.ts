// The writer's thread. Syncs, checkpoints and waits for another process's lock happen here, so that they
// never hold up a call that writes nothing.

import { parentPort, workerData } from "node:worker_threads";
import { type Home, type Retention, StoreError } from "../contract.ts";
import type { StoredWebhook } from "../webhook-contract.ts";
import { Database, toStoreError } from "./database.ts";
import { unlessExiting } from "./exit-lock.ts";
import { checkFormat, migrate } from "./migrations.ts";
import type { Packed } from "./packing.ts";
import { Upkeep } from "./upkeep.ts";
import { Writer } from "./writer.ts";

/** A `StoreError`, which would lose its class between threads. */
export interface Failure {
  readonly failure: string;
  readonly transient: boolean;
}

/** What the thread does when asked. */
export interface ThreadMethods {
  commit(node: string, writes: readonly Packed[]): ("done" | "stale" | { repeatOf: string } | Failure)[];
  renew(node: string, ttlMs: number): void;
  takeLapsed(node: string, agents: readonly string[], limit: number): { id: string; home: Home }[];
  claimWebhooks(node: string, agents: readonly string[], limit: number): StoredWebhook[];
  prune(now: number, retention: Retention | undefined): boolean;
  close(): void;
}

/**
 * What the thread sends: that another process has written, that a webhook has become due, or the answer to the oldest
 * call. Opening is the first.
 */
export type ThreadMessage = "changed" | "due" | { readonly value: unknown } | Failure;

/** How soon another process's commit is noticed. */
const WATCH_EVERY_MS = 50;
const OPEN_TRIES = 50;

function toFailure(cause: unknown): Failure {
  const { message, transient } = toStoreError(cause);
  return { failure: message, transient };
}

const { file, lock }: { file: string; lock: Int32Array } = workerData;

const send = (message: ThreadMessage): void => parentPort?.postMessage(message);

function open(path: string): Database {
  const database = new Database(path);
  checkFormat(database);
  // The switch to WAL does not wait for a lock as other statements do, and processes that start together race for it.
  for (let tries = 1; ; tries++) {
    try {
      database.exec("PRAGMA journal_mode = WAL");
      break;
    } catch (error) {
      if (!toStoreError(error).transient || tries === OPEN_TRIES) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
  }
  // macOS syncs to the disk itself only with fullfsync. The size limit gives back what one large commit took.
  database.exec(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -16384; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = ${32 * 1024 * 1024}`);
  migrate(database);
  return database;
}

function listen(database: Database): void {
  const writer = new Writer(database);
  const upkeep = new Upkeep(writer);
  let dataVersion = database.number("PRAGMA data_version");
  const watching = setInterval(() => {
    const previous = dataVersion;
    unlessExiting(lock, () =>
      quietly(() => {
        dataVersion = database.number("PRAGMA data_version");
      }),
    );
    if (dataVersion !== previous) send("changed");
  }, WATCH_EVERY_MS);

  const methods: ThreadMethods = {
    commit: (node, writes) =>
      writer
        .commit(node, writes)
        .map((result) => (result instanceof StoreError ? toFailure(result) : result)),
    renew: (node, ttlMs) => upkeep.renew(node, ttlMs),
    takeLapsed: (node, agents, limit) => upkeep.takeLapsed(node, agents, limit),
    claimWebhooks: (node, agents, limit) => upkeep.claimWebhooks(node, agents, limit),
    prune: (now, retention) => upkeep.prune(now, retention),
    close() {
      clearInterval(watching);
      // Leaves every task in the main file, so that a copy of that file alone is whole.
      quietly(() => database.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)"));
      database.close();
    },
  };

  function answer([method, ...values]: [keyof ThreadMethods, ...unknown[]]): void {
    try {
      send({ value: Reflect.apply(methods[method], methods, values) });
    } catch (error) {
      send(toFailure(error));
    }
    if (writer.webhooks.finish()) send("due");
    // The thread ends once nothing holds it. Deno's port has no `close`.
    if (method === "close") parentPort?.unref();
    else if (writer.repeats.isFull) quietly(() => writer.transaction(() => writer.repeats.move()));
  }

  parentPort?.on("message", (call) => unlessExiting(lock, () => answer(call)));
}

/** For work that is tried again later. What made it fail also fails the commits, which report it. */
function quietly(work: () => void): void {
  try {
    work();
  } catch {}
}

unlessExiting(lock, () => {
  try {
    listen(open(file));
    send({ value: undefined });
  } catch (error) {
    send(toFailure(error));
  }
});
