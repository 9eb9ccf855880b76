// A server's webhooks: the four operations (§3.1.7 to §3.1.10), the config that comes with a send, and delivery.

import { findTask } from "../engine/queries.ts";
import { taskJson } from "../engine/task-json.ts";
import { A2AError, invalidParams, quote } from "../protocol/errors.ts";
import { newId } from "../protocol/ids.ts";
import type { Logger } from "../protocol/logger.ts";
import { isTerminal } from "../protocol/states.ts";
import type {
  TaskPushNotificationConfig as Config,
  DeleteTaskPushNotificationConfigRequest,
  Empty,
  GetTaskPushNotificationConfigRequest,
  ListTaskPushNotificationConfigsRequest,
  ListTaskPushNotificationConfigsResponse,
} from "../protocol/types.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";
import type { Scope, Store, StoredTask } from "../store/contract.ts";
import type { ListedWebhook, NewWebhook } from "../store/webhook-contract.ts";
import { checkConfig, inlineId, isLike, showConfig, storeConfig } from "./config.ts";
import type { Commit, Depot } from "./courier.ts";
import { Dispatcher } from "./dispatcher.ts";
import { GuardedHttp } from "./guarded-http.ts";
import { type PushOptions, pushSettings } from "./options.ts";
import { snapshotParcel, toPending } from "./parcel.ts";
import { Traffic } from "./traffic.ts";

export type { PushOptions };

/** What webhooks need of the node that they run on. */
interface PushDependencies {
  readonly store: Store;
  /** Its lease must be renewed for as long as deliveries run. */
  readonly node: string;
  /** The ids of the agents whose webhooks this node delivers. */
  readonly agents: readonly string[];
  readonly commit: Commit;
  readonly logger: Logger;
  readonly options?: PushOptions;
  readonly telemetry?: Depot["telemetry"];
}

/** Where a webhook starts: `task` is the task's JSON text after the event `seq`. */
interface WebhookStart {
  readonly taskId: string;
  readonly seq: number;
  readonly task: string;
}

const INLINE = "configuration.taskPushNotificationConfig.";

/** Makes a node's webhooks. Throws a `TypeError` for an invalid option. */
export function createPush(dependencies: PushDependencies): Push {
  return new Push(dependencies);
}

/** One node's webhooks. Requests are valid 1.0 ones. A call fails with an `A2AError` or a `StoreError`. */
export class Push {
  readonly #dependencies: PushDependencies;
  readonly #depot: Depot;
  readonly #dispatcher: Dispatcher;
  /** The latest addition to each task that is getting one. */
  readonly #adding = new Map<string, Promise<unknown>>();

  constructor(dependencies: PushDependencies) {
    const { store, node, agents, commit, logger, telemetry, options = {} } = dependencies;
    const settings = pushSettings(options);
    const http = new GuardedHttp(settings.guard);
    this.#dependencies = dependencies;
    this.#depot = {
      ...settings,
      store,
      commit,
      logger,
      telemetry,
      http,
      traffic: new Traffic(settings.concurrency),
    };
    this.#dispatcher = new Dispatcher(this.#depot, node, agents);
  }

  /** Checks the config of a send, and gives what makes its webhook in the message's own commit. */
  accept(config: Config, version: ProtocolVersion): (start: WebhookStart) => NewWebhook {
    checkConfig(config, this.#depot.guard, INLINE);
    const make = this.#maker(config, version);
    return (start) => make(inlineId(config, version, start.taskId), start);
  }

  /** Throws unless a task can take the config of a message that continues it. */
  async checkRoom(scope: Scope, taskId: string, config: Config, version: ProtocolVersion): Promise<void> {
    this.#checkRoom(await this.#webhooks(scope, taskId), inlineId(config, version, taskId), INLINE);
  }

  /** Gives the accepted config of a repeated message to its task, unless the task has one like it. */
  async join(scope: Scope, taskId: string, config: Config, version: ProtocolVersion): Promise<void> {
    const id = inlineId(config, version, taskId);
    const make = this.#maker(config, version);
    await this.#inTurn(scope, taskId, async (task, webhooks) => {
      if (webhooks.some((webhook) => webhook.id === id && isLike(webhook, config))) return;
      this.#checkRoom(webhooks, id, INLINE);
      await this.#put(scope, task, (start) => make(id, start));
    });
  }

  /** `CreateTaskPushNotificationConfig`. A config with the id of another replaces it. */
  async create(scope: Scope, request: Config, version: ProtocolVersion): Promise<Config> {
    const { tenant, taskId, id = newId() } = request;
    if (taskId === undefined) throw invalidParams({ field: "taskId", description: "is required" });
    const make = this.#maker(request, version);
    return this.#inTurn(scope, taskId, async (task, webhooks) => {
      checkConfig(request, this.#depot.guard);
      this.#checkRoom(webhooks, id);
      return showConfig(await this.#put(scope, task, (start) => make(id, start)), { tenant, taskId });
    });
  }

  /** `GetTaskPushNotificationConfig`. */
  async get(scope: Scope, request: GetTaskPushNotificationConfigRequest): Promise<Config> {
    const webhook = (await this.#webhooks(scope, request.taskId)).find(({ id }) => id === request.id);
    if (webhook) return showConfig(webhook, request);
    throw new A2AError("TASK_NOT_FOUND", `The task has no push notification config ${quote(request.id)}`);
  }

  /** `ListTaskPushNotificationConfigs`, oldest first. Without a page size, all of them. */
  async list(
    scope: Scope,
    request: ListTaskPushNotificationConfigsRequest,
  ): Promise<ListTaskPushNotificationConfigsResponse> {
    const { taskId, pageSize, pageToken = "0" } = request;
    if (!/^\d{1,15}$/.test(pageToken)) {
      throw invalidParams({
        field: "pageToken",
        description: "must be the nextPageToken of an earlier page",
      });
    }
    const rest = (await this.#webhooks(scope, taskId)).filter(({ serial }) => serial > Number(pageToken));
    const page = rest.slice(0, pageSize || undefined);
    return {
      configs: page.map((webhook) => showConfig(webhook, request)),
      nextPageToken: page.length < rest.length ? String(page.at(-1)?.serial) : "",
    };
  }

  /** `DeleteTaskPushNotificationConfig`. Deleting what is not there succeeds. */
  async delete(scope: Scope, { taskId, id }: DeleteTaskPushNotificationConfigRequest): Promise<Empty> {
    const { home } = await findTask(this.#depot, scope, taskId);
    await this.#depot.commit({ kind: "delete-webhook", id: taskId, home, webhookId: id });
    this.#dispatcher.recall(taskId, id);
    return {};
  }

  /** Starts delivering. The node must hold a lease by now. */
  start(): void {
    this.#dispatcher.start();
  }

  /** How many webhooks of these agents have something undelivered, on all nodes. */
  backlog(): Promise<number> {
    return this.#depot.store.webhookBacklog(this.#dependencies.agents);
  }

  /** Delivers what is due for up to a second more, then lets go of every webhook. The store must still be open. */
  close(): Promise<void> {
    return this.#dispatcher.close();
  }

  #maker(config: Config, version: ProtocolVersion): (id: string, start: WebhookStart) => NewWebhook {
    const trace = this.#depot.telemetry?.()?.webhookTrace();
    return (id, { taskId, seq, task }) => ({
      id,
      ...storeConfig(config, { taskId, version, trace }, this.#depot.vault),
      cursor: seq,
      pending: toPending(snapshotParcel(seq, task, version)),
    });
  }

  async #webhooks(scope: Scope, taskId: string): Promise<ListedWebhook[]> {
    const { home } = await findTask(this.#depot, scope, taskId);
    return this.#depot.store.webhooks(home, taskId);
  }

  #checkRoom(webhooks: readonly ListedWebhook[], id: string, path = ""): void {
    const { maxPerTask } = this.#depot;
    if (webhooks.length < maxPerTask || webhooks.some((webhook) => webhook.id === id)) return;
    const description = `would take the task past its limit of ${maxPerTask} configs. Delete one, or reuse its id`;
    throw invalidParams({ field: `${path}id`, description });
  }

  /** Runs the additions to one task one after another, so that a burst of them cannot pass the limit. */
  #inTurn<T>(
    scope: Scope,
    taskId: string,
    add: (task: StoredTask, webhooks: readonly ListedWebhook[]) => Promise<T>,
  ): Promise<T> {
    const run = async (): Promise<T> => {
      const task = await findTask(this.#depot, scope, taskId);
      return add(task, await this.#depot.store.webhooks(task.home, taskId));
    };
    const adding = this.#adding.get(taskId)?.then(run, run) ?? run();
    this.#adding.set(taskId, adding);
    return adding.finally(() => {
      if (this.#adding.get(taskId) === adding) this.#adding.delete(taskId);
    });
  }

  /** Adds a webhook that starts with a snapshot of the task. */
  async #put(
    scope: Scope,
    found: StoredTask,
    make: (start: WebhookStart) => NewWebhook,
  ): Promise<NewWebhook> {
    const { id, home } = found;
    let task = found;
    // Otherwise a turn that ends just now would drop the events after the snapshot.
    if (!task.followed && !isTerminal(task.state)) {
      await this.#depot.commit({ kind: "follow", id, home });
      task = await findTask(this.#depot, scope, id);
    }
    const webhook = make({ taskId: id, seq: task.seq, task: taskJson(task) });
    if ((await this.#depot.commit({ kind: "put-webhook", id, home, webhook })) === "stale") {
      throw new A2AError("TASK_NOT_FOUND", "The task has been deleted");
    }
    this.#dispatcher.recall(id, webhook.id);
    return webhook;
  }
}
