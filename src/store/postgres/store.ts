import {
  escapeText,
  stateName,
  stateNumber,
  toWebhook,
  unescapeText,
  unpackHome,
  type WebhookRow,
} from "../columns.ts";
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
import { cutPage } from "../pages.ts";
import type { ListedWebhook, StoredWebhook } from "../webhook-contract.ts";
import { type PostgresPool, type PostgresStoreOptions, readAddress } from "./address.ts";
import { Channel } from "./channel.ts";
import { COMMIT } from "./commit-routine.ts";
import { Database, toStoreError } from "./database.ts";
import { homeKey, keyOf, scopeKeys } from "./keys.ts";
import { migrate } from "./migrations.ts";
import { AGENTS, BACKLOG, HEADS, LIST, LOAD, RUNS, STEP, type TaskRow, toTask, WEBHOOKS } from "./reads.ts";
import { Caller, SETTLE } from "./receipts.ts";
import type { Routine } from "./routines.ts";
import { CLAIM_WEBHOOKS, PRUNE, RENEW, TAKE_LAPSED } from "./upkeep.ts";
import { Writer } from "./writer.ts";

const READS = [LOAD, LIST, RUNS, STEP, HEADS, WEBHOOKS, BACKLOG, AGENTS];
const WRITES = [COMMIT, SETTLE, RENEW, TAKE_LAPSED, CLAIM_WEBHOOKS, PRUNE];

/** A database that is silent for this long fails readiness. */
const UPKEEP_MS = 5000;

/**
 * Opens a store that any number of nodes can share, and makes its tables if need be. `source` is a `postgres://` URL,
 * or the application's own `pg.Pool`, which the store leaves open.
 */
export async function postgresStore(
  source: string | PostgresPool,
  options: PostgresStoreOptions = {},
): Promise<Store> {
  const database = await Database.at(readAddress(source, options));
  try {
    await migrate(database, [...READS, ...WRITES]);
    return new PostgresStore(database);
  } catch (cause) {
    await database.close();
    const { message, transient } = toStoreError(cause);
    throw new StoreError(`Cannot open the Postgres store, schema ${database.schema}: ${message}`, {
      transient,
    });
  }
}

class PostgresStore implements Store {
  readonly #database: Database;
  readonly #channel: Channel;
  readonly #writer: Writer;
  readonly #webhookListeners = new Listeners();
  /** By routine and node. */
  readonly #takers = new Map<string, Caller>();

  constructor(database: Database) {
    this.#database = database;
    this.#channel = new Channel(database);
    this.#writer = new Writer(database, {
      changed: (ids) => this.#channel.tell(ids),
      due: () => this.#webhookListeners.callSoon(),
    });
  }

  commit(node: string, writes: readonly Write[]): Promise<WriteResult[]> {
    return this.#writer.commit(node, writes);
  }

  async load(scope: Scope, id: string): Promise<StoredTask | undefined> {
    // This is how a node learns what became of a write that it gave up on.
    await this.#writer.settled();
    const [row] = await this.#database.call<TaskRow>(LOAD, [...scopeKeys(scope), escapeText(id)]);
    return row && toTask(row);
  }

  async list(scope: Scope, query: ListQuery): Promise<ListPage> {
    const { contextId, state, updatedSince = null, after } = query;
    const [first, ...rows] = await this.#database.call<TaskRow>(LIST, [
      ...scopeKeys(scope),
      contextId === undefined ? null : escapeText(contextId),
      state === undefined ? null : stateNumber(state),
      updatedSince,
      after?.updatedAt ?? Number.MAX_SAFE_INTEGER,
      after?.serial ?? 0,
      query.limit,
      query.maxSize,
      query.history,
      query.artifacts,
    ]);
    const found = rows.map((row) => ({ ...toTask(row), serial: Number(row[0]) }));
    const limit = found.filter(({ status }) => status !== "").length;
    return {
      ...cutPage(found, { ...query, limit }, ({ serial: _, ...task }) => task),
      total: Number(first?.[0]),
    };
  }

  async runs(home: Home, id: string, seq: number, maxSize: number): Promise<EventRun[]> {
    const values = [homeKey(home), escapeText(id), seq, maxSize];
    const rows = await this.#database.call<[string, string, string, string]>(RUNS, values);
    return rows.map(([seq, state, outOfBand, events]) => ({
      seq: Number(seq),
      state: stateName(Number(state)),
      outOfBand: outOfBand === "t",
      events: events.split("\n"),
    }));
  }

  async step(home: Home, id: string, key: string): Promise<string | undefined> {
    return (await this.#database.call<[string]>(STEP, [homeKey(home), escapeText(id), keyOf(key)]))[0]?.[0];
  }

  async heads(ids: readonly string[]): Promise<Head[]> {
    const rows = await this.#database.call<[string, string, string, string]>(HEADS, [ids.map(escapeText)]);
    return rows.map(([id, state, epoch, seq]) => ({
      id,
      state: stateName(Number(state)),
      epoch: Number(epoch),
      seq: Number(seq),
    }));
  }

  async agents(): Promise<string[]> {
    return (await this.#database.call<[string]>(AGENTS, [])).map(([agent]) => unescapeText(agent));
  }

  async webhooks(home: Home, taskId: string): Promise<ListedWebhook[]> {
    const values = [homeKey(home), escapeText(taskId)];
    return (await this.#database.call<[string, string, string]>(WEBHOOKS, values)).map(
      ([id, serial, config]) => ({
        id: unescapeText(id),
        serial: Number(serial),
        config: unescapeText(config),
      }),
    );
  }

  async webhookBacklog(agents: readonly string[]): Promise<number> {
    return Number((await this.#database.call<[string]>(BACKLOG, [agents.map(escapeText)]))[0]?.[0]);
  }

  watch(listener: (ids?: readonly string[]) => void): () => void {
    return this.#channel.watch(listener);
  }

  watchWebhooks(listener: () => void): () => void {
    return this.#webhookListeners.add(listener);
  }

  async renew(node: string, ttlMs: number): Promise<void> {
    await this.#database.call(RENEW, [node, ttlMs], UPKEEP_MS);
  }

  async takeLapsed(
    node: string,
    agents: readonly string[],
    limit: number,
  ): Promise<{ id: string; home: Home }[]> {
    const rows = await this.#take<[string, string]>(TAKE_LAPSED, node, agents, limit, UPKEEP_MS);
    this.#channel.tell(rows.map(([id]) => id));
    return rows.map(([id, home]) => ({ id, home: unpackHome(home) }));
  }

  async claimWebhooks(node: string, agents: readonly string[], limit: number): Promise<StoredWebhook[]> {
    return (await this.#take<WebhookRow>(CLAIM_WEBHOOKS, node, agents, limit)).map(toWebhook);
  }

  /** What a call took without being able to say so, the node's next call gives. */
  #take<Row>(
    routine: Routine,
    node: string,
    agents: readonly string[],
    limit: number,
    timeoutMs?: number,
  ): Promise<Row[]> {
    const key = `${routine.name} ${node}`;
    const caller = this.#takers.get(key) ?? new Caller();
    this.#takers.set(key, caller);
    return caller.inTurn(async () => {
      const values = [...caller.receipt, node, agents.map(escapeText), limit];
      const rows = await this.#database.call<Row>(routine, values, timeoutMs);
      caller.advance();
      return rows;
    });
  }

  async prune(now: number, retention?: Retention): Promise<boolean> {
    const values = [
      now,
      retention?.agents.map(escapeText) ?? null,
      Math.ceil(retention?.finishedBefore ?? 0),
    ];
    return (await this.#database.call<[string]>(PRUNE, values))[0]?.[0] === "t";
  }

  async close(): Promise<void> {
    await this.#channel.close();
    await this.#database.close();
  }
}
