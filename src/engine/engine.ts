import type { Agent } from "../agent/prepare.ts";
import { type Content, toParts } from "../protocol/content.ts";
import { A2AError } from "../protocol/errors.ts";
import { newId } from "../protocol/ids.ts";
import type { Logger } from "../protocol/logger.ts";
import type { Message } from "../protocol/types.ts";
import type { Store } from "../store/contract.ts";
import type { Delegator } from "./children.ts";
import { Committer } from "./committer.ts";
import { waitAtMost } from "./deferred.ts";
import { Feeds } from "./feeds.ts";
import { continueTask } from "./intake.ts";
import { findTask } from "./queries.ts";
import { CUT_SHORT } from "./recovery.ts";
import type { Abandoned, Limits, Runtime, Settings } from "./runtime.ts";
import { Scheduler } from "./scheduler.ts";
import { Upkeep } from "./upkeep.ts";
import { Watcher } from "./watcher.ts";

/** How long the last writes may take once the grace period is over. */
const LAST_WRITES_MS = 3000;

/** One node: it runs turns and serves readers, for any number of agents on one store. */
export class Engine implements Runtime {
  readonly store: Store;
  readonly agents: Settings["agents"];
  readonly logger: Logger;
  readonly limits: Limits;
  readonly repeats: boolean;
  readonly turnTimeoutMs: number;
  readonly leaseTimeoutMs: number;
  readonly retentionMs: number | undefined;
  readonly waitUntil: Settings["waitUntil"];
  readonly telemetry: Settings["telemetry"];

  readonly node = newId();
  readonly committer: Committer;
  readonly delegator: Delegator;
  readonly feeds: Feeds;
  readonly scheduler: Scheduler;
  readonly abandoned = new Map<string, Abandoned>();
  readonly #upkeep = new Upkeep(this);
  readonly #watcher = new Watcher(this);
  #unwatch: (() => void) | undefined;

  constructor(settings: Settings, delegator: Delegator) {
    this.delegator = delegator;
    this.store = settings.store;
    this.agents = settings.agents;
    this.logger = settings.logger;
    this.limits = settings.limits;
    this.repeats = settings.repeats;
    this.turnTimeoutMs = settings.turnTimeoutMs;
    this.leaseTimeoutMs = settings.leaseTimeoutMs;
    this.retentionMs = settings.retentionMs;
    this.waitUntil = settings.waitUntil;
    this.telemetry = settings.telemetry;
    this.committer = new Committer(this.store, this.node, this.telemetry);
    this.feeds = new Feeds(this.store, this.limits.streams);
    this.scheduler = new Scheduler(this.limits);
  }

  get storeAnswers(): boolean {
    return this.#upkeep.healthy;
  }

  /** Whether the node takes new turns, and its store answers. */
  get ready(): boolean {
    return this.storeAnswers && !this.scheduler.draining;
  }

  /** Joins the store's nodes. The node may take leases from then on. */
  async join(): Promise<void> {
    await this.#upkeep.renew();
    this.#unwatch = this.store.watch((ids) => this.#watcher.refresh(ids));
  }

  /** Starts the timed work, which recovers what dead nodes left. */
  start(): void {
    this.#upkeep.start();
  }

  refresh(ids: readonly string[]): void {
    this.#watcher.refresh(ids);
  }

  /** Starts the next turn of a task that waits for authorization, as the caller of its last turn. */
  async resume(agent: Agent, tenant: string, id: string, content: Content | undefined): Promise<void> {
    const task = await findTask(this, { agent: agent.id, tenant, owners: "all" }, id);
    const message: Message | undefined =
      content === undefined
        ? undefined
        : { messageId: newId(), role: "ROLE_USER", parts: toParts(content, this.limits) };
    const waits = task.state === "TASK_STATE_AUTH_REQUIRED";
    if (!waits || (await continueTask(this, agent, task, { message })) === "stale") {
      throw new A2AError(
        "UNSUPPORTED_OPERATION",
        "The task is not waiting for authorization, so it cannot be resumed",
      );
    }
  }

  /** Takes no new turns, lets its own finish for `graceMs`, then hands them over or fails them, and ends its streams. */
  async drain(graceMs: number): Promise<void> {
    const idle = this.scheduler.drain();
    await waitAtMost(idle, graceMs);
    const cutShort = (): void => {
      for (const turn of this.scheduler.turns.values()) {
        if (turn.agent.resumable) turn.handOver();
        else turn.stop("shutdown", "TASK_STATE_FAILED", CUT_SHORT);
      }
    };
    cutShort();
    // A message that was being committed just now starts its turn a moment later.
    const stragglers = setInterval(cutShort, 20);
    await waitAtMost(idle, LAST_WRITES_MS);
    clearInterval(stragglers);
    this.committer.giveUp();
    for (const turn of this.scheduler.turns.values()) turn.lose("TASK_STATE_UNSPECIFIED");
    this.feeds.close();
    await waitAtMost(this.delegator.released(), LAST_WRITES_MS);
  }

  /** Leaves the store's nodes, so that whatever this one still holds is free at once. Call it after `drain`. */
  async stop(): Promise<void> {
    this.#unwatch?.();
    this.#watcher.stop();
    const leaving = this.#upkeep.stop().then(() => this.store.renew(this.node, 0));
    // A store that is away lets the leases lapse by itself.
    await waitAtMost(
      leaving.catch(() => {}),
      LAST_WRITES_MS,
    );
  }
}
