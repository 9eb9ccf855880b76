import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { Worker } from "node:worker_threads";
import {
  type EventRun,
  type Head,
  type Home,
  type ListPage,
  type ListQuery,
  type Retention,
  type Scope,
  type Store,
  type StoredTask,
  StoreError,
  type Write,
  type WriteResult,
} from "../contract.ts";
import { Listeners } from "../listeners.ts";
import type { ListedWebhook, StoredWebhook } from "../webhook-contract.ts";
import { Database, toStoreError } from "./database.ts";
import { exitLock } from "./exit-lock.ts";
import { pack } from "./packing.ts";
import { Reader } from "./reader.ts";
import type { Failure, ThreadMessage, ThreadMethods } from "./thread.ts";

/** The folder of the default store. It keeps itself out of git. */
const OWN_FOLDER = ".parley";

/** Where tasks go unless `store` says otherwise. */
const DEFAULT_SQLITE_PATH = join(OWN_FOLDER, "tasks.db");

/** Opens the SQLite file at `path`, and makes it if need be. */
export async function sqliteStore(path: string = DEFAULT_SQLITE_PATH): Promise<Store> {
  const file = resolve(path);
  try {
    createFile(file);
    const thread = new Thread(file);
    await thread.opened;
    return new SqliteStore(new Database(file), thread);
  } catch (cause) {
    throw new StoreError(`Cannot open the store ${file}: ${toStoreError(cause).message}`, { cause });
  }
}

/** SQLite would make the file readable by all. It gives its side files the mode of this one. */
export function createFile(file: string): void {
  const folder = dirname(file);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const ignore = join(folder, ".gitignore");
  if (basename(folder) === OWN_FOLDER && !existsSync(ignore)) writeFileSync(ignore, "*\n");
  // Closing any descriptor of a file drops this process's locks on it, so an existing one is left alone.
  if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
  // SQLite's own errors for these do not give the cause.
  if (statSync(file).isDirectory())
    throw new StoreError("it is a folder. Name a file, such as tasks.db in it");
  for (const path of [file, folder]) accessSync(path, constants.R_OK | constants.W_OK);
}

const toError = ({ failure, transient }: Failure): StoreError => new StoreError(failure, { transient });

/** The main thread's end of the writer's thread. */
class Thread {
  readonly opened: Promise<unknown>;
  readonly exited: Promise<void>;
  readonly listeners = new Listeners<[ids?: readonly string[]]>();
  readonly webhookListeners = new Listeners();
  readonly #worker: Worker;
  readonly #waiting: { resolve(value: unknown): void; reject(error: StoreError): void }[] = [];
  #ended: StoreError | undefined;
  #closing = false;

  constructor(file: string) {
    // The built file, from the source too: a thread cannot load TypeScript. The process's own flags, such as
    // --input-type or a loader, are not meant for it.
    const script = new URL("../../../dist/store/sqlite/thread.js", import.meta.url);
    const { lock, drop } = exitLock();
    this.#worker = new Worker(script, { workerData: { file, lock }, execArgv: ["--no-warnings"] }).on(
      "exit",
      drop,
    );
    this.opened = this.#answer();
    this.#worker.on("message", (message: ThreadMessage) => {
      if (message === "changed") this.listeners.call();
      else if (message === "due") this.webhookListeners.callSoon();
      else if ("failure" in message) this.#waiting.shift()?.reject(toError(message));
      else this.#waiting.shift()?.resolve(message.value);
      // An idle store keeps no process alive. One that is closing does, until its thread has ended.
      if (this.#waiting.length === 0 && !this.#closing) this.#worker.unref();
    });
    this.#worker.on("error", (error) => {
      this.#ended = toStoreError(error);
    });
    this.exited = new Promise((resolve) => {
      this.#worker.on("exit", () => {
        this.#ended ??= new StoreError("the store is closed");
        for (const { reject } of this.#waiting.splice(0)) reject(this.#ended);
        resolve();
      });
    });
  }

  call<Method extends keyof ThreadMethods>(
    ...call: [Method, ...Parameters<ThreadMethods[Method]>]
  ): Promise<ReturnType<ThreadMethods[Method]>> {
    if (this.#ended) return Promise.reject(this.#ended);
    this.#closing ||= call[0] === "close";
    if (this.#waiting.length === 0) this.#worker.ref();
    this.#worker.postMessage(call);
    return this.#answer() as Promise<ReturnType<ThreadMethods[Method]>>;
  }

  #answer(): Promise<unknown> {
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }
}

class SqliteStore implements Store {
  readonly #database: Database;
  readonly #reader: Reader;
  readonly #thread: Thread;
  #closing: Promise<void> | undefined;

  constructor(database: Database, thread: Thread) {
    this.#database = database;
    this.#reader = new Reader(database);
    this.#thread = thread;
  }

  async commit(node: string, writes: readonly Write[]): Promise<WriteResult[]> {
    const results = await this.#thread.call("commit", node, writes.map(pack));
    // Nodes that share this object share its connection, so the file's version tells them nothing of each other.
    if (this.#thread.listeners.size > 1) this.#thread.listeners.callSoon(writes.map(({ id }) => id));
    return results.map((result) =>
      typeof result === "object" && "failure" in result ? toError(result) : result,
    );
  }

  async #read<T>(read: (reader: Reader) => T): Promise<T> {
    if (this.#closing) throw new StoreError("the store is closed");
    try {
      return read(this.#reader);
    } catch (error) {
      throw toStoreError(error);
    }
  }

  load(scope: Scope, id: string): Promise<StoredTask | undefined> {
    return this.#read((reader) => reader.load(scope, id));
  }

  list(scope: Scope, query: ListQuery): Promise<ListPage> {
    return this.#read((reader) => reader.list(scope, query));
  }

  runs(home: Home, id: string, seq: number, maxSize: number): Promise<EventRun[]> {
    return this.#read((reader) => reader.runs(home, id, seq, maxSize));
  }

  step(home: Home, id: string, key: string): Promise<string | undefined> {
    return this.#read((reader) => reader.step(home, id, key));
  }

  heads(ids: readonly string[]): Promise<Head[]> {
    return this.#read((reader) => reader.heads(ids));
  }

  agents(): Promise<string[]> {
    return this.#read((reader) => reader.agents());
  }

  webhooks(home: Home, taskId: string): Promise<ListedWebhook[]> {
    return this.#read((reader) => reader.webhooks(home, taskId));
  }

  webhookBacklog(agents: readonly string[]): Promise<number> {
    return this.#read((reader) => reader.webhookBacklog(agents));
  }

  claimWebhooks(node: string, agents: readonly string[], limit: number): Promise<StoredWebhook[]> {
    return this.#thread.call("claimWebhooks", node, agents, limit);
  }

  watch(listener: (ids?: readonly string[]) => void): () => void {
    return this.#thread.listeners.add(listener);
  }

  watchWebhooks(listener: () => void): () => void {
    return this.#thread.webhookListeners.add(listener);
  }

  renew(node: string, ttlMs: number): Promise<void> {
    return this.#thread.call("renew", node, ttlMs);
  }

  takeLapsed(node: string, agents: readonly string[], limit: number): Promise<{ id: string; home: Home }[]> {
    return this.#thread.call("takeLapsed", node, agents, limit);
  }

  prune(now: number, retention?: Retention): Promise<boolean> {
    return this.#thread.call("prune", now, retention);
  }

  close(): Promise<void> {
    this.#closing ??= (async () => {
      this.#database.close();
      // A thread that has died has nothing left to close.
      await this.#thread.call("close").catch(() => {});
      await this.#thread.exited;
    })();
    return this.#closing;
  }
}
