import { isActive, isTerminal } from "../protocol/states.ts";
import type { TaskState } from "../protocol/types.ts";
import {
  type EventRun,
  FOLLOW_GRACE_MS,
  type Head,
  type Home,
  type ListPage,
  type ListQuery,
  REPEAT_WINDOW_MS,
  type Retention,
  type Scope,
  type Store,
  type StoredTask,
  StoreError,
  scopeOf,
  sees,
  type TaskWrite,
  type Write,
  type WriteResult,
} from "./contract.ts";
import { Listeners } from "./listeners.ts";
import { type HookedTask, WebhookQueue } from "./memory-webhooks.ts";
import { cutPage, cutRuns } from "./pages.ts";
import type { ListedWebhook, StoredWebhook, WebhookWrite } from "./webhook-contract.ts";

/** The options of the memory store. */
export interface MemoryStoreOptions {
  /** Past this many finished tasks, the oldest are dropped, each once its webhooks are done. The default is 10,000. */
  maxFinishedTasks?: number;
}

interface Row extends HookedTask {
  readonly id: string;
  readonly serial: number;
  readonly contextId: string;
  readonly home: Home;
  readonly fingerprint: string | undefined;
  readonly createdAt: number;
  state: TaskState;
  epoch: number;
  seq: number;
  foldedSeq: number;
  updatedAt: number;
  holder: string | undefined;
  followed: boolean;
  status: string;
  history: string;
  artifacts: string;
  notes: string;
  runs: EventRun[];
  steps: Map<string, string> | undefined;
}

/** A store that lasts as long as its process. */
export function memoryStore(options?: MemoryStoreOptions): Store {
  return new MemoryStore(options);
}

class MemoryStore implements Store {
  readonly #rows = new Map<string, Row>();
  readonly #fingerprints = new Map<string, Row>();
  readonly #nodes = new Map<string, number>();
  readonly #listeners = new Listeners<[ids: readonly string[]]>();
  readonly #webhooks = new WebhookQueue();
  /** Tasks that have left the ring, and wait for a webhook. */
  readonly #overdue = new Set<Row>();
  /** A ring of the latest finished tasks. */
  readonly #finished: Row[] = [];
  readonly #maxFinished: number;
  #finishedCount = 0;
  #serial = 0;

  constructor({ maxFinishedTasks = 10_000 }: MemoryStoreOptions = {}) {
    if (!Number.isInteger(maxFinishedTasks) || maxFinishedTasks < 1) {
      throw new TypeError(`maxFinishedTasks must be a whole number from 1, not ${maxFinishedTasks}`);
    }
    this.#maxFinished = maxFinishedTasks;
  }

  async commit(node: string, writes: readonly Write[]): Promise<WriteResult[]> {
    const results = writes.map((write) => this.#write(node, write));
    // A single node hears of its own commits from their results.
    if (this.#listeners.size > 1) this.#listeners.callSoon(writes.map(({ id }) => id));
    return results;
  }

  #write(node: string, write: Write): WriteResult {
    if (write.kind === "task" && write.create) return this.#create(node, write, write.create);
    const row = this.#find(scopeOf(write.home), write.id);
    if (!row) return "stale";
    if (write.kind === "follow") row.followed = true;
    else if (write.kind !== "task") return this.#writeWebhook(node, row, write);
    else if (row.epoch !== write.epoch) return "stale";
    else this.#update(node, row, write);
    return "done";
  }

  #writeWebhook(node: string, row: Row, write: WebhookWrite): WriteResult {
    if (write.kind === "put-webhook") {
      row.followed = true;
      this.#webhooks.put(row, write.webhook);
    } else if (write.kind === "delete-webhook") this.#webhooks.delete(row, write.webhookId);
    else if (!this.#webhooks.progress(node, row, write)) return "stale";
    this.#webhooks.review(row);
    if (this.#overdue.delete(row)) this.#evict(row);
    return "done";
  }

  #create(
    node: string,
    write: TaskWrite,
    { contextId, fingerprint }: NonNullable<TaskWrite["create"]>,
  ): WriteResult {
    const createdAt = write.status?.updatedAt ?? 0;
    const earlier = fingerprint === undefined ? undefined : this.#fingerprints.get(fingerprint);
    if (earlier && earlier.createdAt > createdAt - REPEAT_WINDOW_MS) return { repeatOf: earlier.id };
    if (this.#rows.has(write.id)) return new StoreError(`there is already a task ${write.id}`);
    const row: Row = {
      id: write.id,
      serial: ++this.#serial,
      contextId,
      home: write.home,
      fingerprint,
      createdAt,
      state: write.state,
      epoch: 0,
      seq: 0,
      foldedSeq: 0,
      updatedAt: createdAt,
      holder: undefined,
      followed: false,
      status: "",
      history: "[]",
      artifacts: "[]",
      notes: "",
      runs: [],
      steps: undefined,
      webhooks: undefined,
    };
    this.#rows.set(row.id, row);
    if (fingerprint !== undefined) this.#fingerprints.set(fingerprint, row);
    this.#update(node, row, write);
    return "done";
  }

  #update(node: string, row: Row, write: TaskWrite): void {
    const { events, state, outOfBand, seq = row.seq + events.length } = write;
    if (write.lease) {
      row.epoch++;
      row.holder = write.lease === "take" ? node : undefined;
    }
    if (write.status) {
      row.status = write.status.json;
      row.updatedAt = write.status.updatedAt;
    }
    row.history = write.history ?? row.history;
    row.notes = write.notes ?? row.notes;
    row.followed ||= write.follow === true || write.webhook !== undefined;
    if (write.webhook) this.#webhooks.put(row, write.webhook);
    if (write.artifacts !== undefined) {
      row.artifacts = write.artifacts;
      row.foldedSeq = seq;
    }
    if (write.artifacts !== undefined && !row.followed) row.runs.length = 0;
    else if (seq > row.seq) row.runs.push({ seq, events, state, outOfBand: outOfBand === true });
    row.seq = seq;
    for (const [key, json] of write.steps ?? []) row.steps = (row.steps ?? new Map()).set(key, json);
    const finishes = isTerminal(state) && (write.create !== undefined || !isTerminal(row.state));
    row.state = state;
    if (row.webhooks) this.#webhooks.review(row);
    if (finishes) this.#finish(row);
  }

  #finish(row: Row): void {
    row.steps = undefined;
    const place = this.#finishedCount++ % this.#maxFinished;
    const oldest = this.#finished[place];
    if (oldest) this.#evict(oldest);
    this.#finished[place] = row;
  }

  #evict(row: Row): void {
    if (this.#webhooks.hasDue(row)) this.#overdue.add(row);
    else this.#delete(row);
  }

  #delete(row: Row): void {
    this.#rows.delete(row.id);
    if (row.fingerprint !== undefined && this.#fingerprints.get(row.fingerprint) === row) {
      this.#fingerprints.delete(row.fingerprint);
    }
    // The ring may still hold the row.
    row.history = row.artifacts = "[]";
    row.runs = [];
    row.webhooks = undefined;
  }

  #find(scope: Scope, id: string): Row | undefined {
    const row = this.#rows.get(id);
    return row && sees(scope, row.home) ? row : undefined;
  }

  /** Whether `node` may take a lease from this holder. */
  #isFree(node: string, holder: string | undefined): boolean {
    return holder === undefined || (holder !== node && (this.#nodes.get(holder) ?? 0) <= Date.now());
  }

  async load(scope: Scope, id: string): Promise<StoredTask | undefined> {
    const row = this.#find(scope, id);
    return row && stored(row);
  }

  async list(scope: Scope, query: ListQuery): Promise<ListPage> {
    const { contextId, state, updatedSince = 0, after } = query;
    const matching = [...this.#rows.values()].filter(
      (row) =>
        (contextId === undefined || row.contextId === contextId) &&
        (state === undefined || row.state === state) &&
        row.updatedAt >= updatedSince &&
        sees(scope, row.home),
    );
    const found = matching
      .filter((row) => !after || (row.updatedAt - after.updatedAt || row.serial - after.serial) < 0)
      .sort((a, b) => b.updatedAt - a.updatedAt || b.serial - a.serial);
    return { ...cutPage(found, query, (row) => stored(row, query)), total: matching.length };
  }

  async runs(home: Home, id: string, seq: number, maxSize: number): Promise<EventRun[]> {
    const runs = this.#find(scopeOf(home), id)?.runs ?? [];
    let index = runs.findLastIndex((run) => run.seq <= seq) + 1;
    return cutRuns(seq, maxSize, () => runs[index++]);
  }

  async step(home: Home, id: string, key: string): Promise<string | undefined> {
    return this.#find(scopeOf(home), id)?.steps?.get(key);
  }

  async heads(ids: readonly string[]): Promise<Head[]> {
    return ids.flatMap((id) => {
      const row = this.#rows.get(id);
      return row ? [{ id, state: row.state, epoch: row.epoch, seq: row.seq }] : [];
    });
  }

  watch(listener: (ids?: readonly string[]) => void): () => void {
    return this.#listeners.add(listener);
  }

  async renew(node: string, ttlMs: number): Promise<void> {
    this.#nodes.set(node, Date.now() + ttlMs);
  }

  async takeLapsed(
    node: string,
    agents: readonly string[],
    limit: number,
  ): Promise<{ id: string; home: Home }[]> {
    const taken = [...this.#rows.values()]
      .filter(
        (row) => isActive(row.state) && agents.includes(row.home.agent) && this.#isFree(node, row.holder),
      )
      .slice(0, limit);
    for (const row of taken) Object.assign(row, { holder: node, epoch: row.epoch + 1, followed: true });
    if (taken.length > 0) this.#listeners.callSoon(taken.map(({ id }) => id));
    return taken.map(({ id, home }) => ({ id, home }));
  }

  async prune(now: number, retention?: Retention): Promise<boolean> {
    for (const row of this.#finished) {
      if (this.#webhooks.hasDue(row)) continue;
      if (retention?.agents.includes(row.home.agent) && row.updatedAt < retention.finishedBefore)
        this.#delete(row);
      else if (row.followed && row.updatedAt < now - FOLLOW_GRACE_MS) {
        row.followed = false;
        row.runs = row.runs.filter(({ seq }) => seq > row.foldedSeq);
      }
    }
    return false;
  }

  async agents(): Promise<string[]> {
    return [...new Set(Array.from(this.#rows.values(), ({ home }) => home.agent))];
  }

  async webhooks(home: Home, taskId: string): Promise<ListedWebhook[]> {
    const webhooks = this.#find(scopeOf(home), taskId)?.webhooks?.values() ?? [];
    return Array.from(webhooks, ({ id, serial, config }) => ({ id, serial, config }));
  }

  async claimWebhooks(node: string, agents: readonly string[], limit: number): Promise<StoredWebhook[]> {
    return this.#webhooks.claim(node, agents, limit, (holder) => this.#isFree(node, holder));
  }

  async webhookBacklog(agents: readonly string[]): Promise<number> {
    return this.#webhooks.due(agents).length;
  }

  watchWebhooks(listener: () => void): () => void {
    return this.#webhooks.listeners.add(listener);
  }

  async close(): Promise<void> {}
}

function stored(row: Row, wanted = { history: true, artifacts: true }): StoredTask {
  const { id, contextId, home, state, epoch, seq, updatedAt, holder, followed, status, notes } = row;
  const unfolded =
    wanted.artifacts && row.seq > row.foldedSeq ? row.runs.filter((run) => run.seq > row.foldedSeq) : [];
  return {
    id,
    contextId,
    home,
    state,
    epoch,
    seq,
    updatedAt,
    holder,
    followed,
    status,
    notes,
    history: wanted.history ? row.history : "[]",
    artifacts: wanted.artifacts ? row.artifacts : "[]",
    tail: unfolded.flatMap(({ events }) => events),
  };
}
