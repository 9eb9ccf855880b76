// Puts a server together from its parts, and takes it apart in the right order.

import type { Agent } from "../agent/prepare.ts";
import { httpBindings } from "../bindings/http/serve.ts";
import type { Service } from "../bindings/service.ts";
import type { Serving } from "../card/build.ts";
import { NodeDelegator } from "../delegation/delegator.ts";
import { Engine } from "../engine/engine.ts";
import type { Content } from "../protocol/content.ts";
import { quote } from "../protocol/errors.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { createPush, type Push } from "../push/push.ts";
import type { Store } from "../store/contract.ts";
import { ServerTelemetry } from "../telemetry/server.ts";
import { type Access, createGuard } from "./access/access.ts";
import { Addresses, isLoopback } from "./addresses.ts";
import { type Agents, prepareAgents } from "./agents.ts";
import { Cards } from "./cards.ts";
import { type CardSettings, readCardOptions } from "./cards-options.ts";
import { Cors } from "./cors.ts";
import { openStore } from "./open-store.ts";
import { readOptions, type ServerOptions, type ServerSettings } from "./options.ts";
import { type Mount, Router } from "./router.ts";
import { createService } from "./service.ts";

/** Where a server's own ports are. They are known only once they are open. */
interface Ports {
  url?: string;
  grpc?: { readonly port: number; readonly address: string | undefined; readonly secure: boolean };
}

/** Which task `resume` means, and what its turn is told. */
export interface ResumeOptions {
  /** The key of the agent, when several are served. */
  agent?: string;
  tenant?: string;
  /** The turn's message, which goes into the history. Without it, the turn gets the caller's last one again. */
  message?: Content;
}

/** An agent under its key, with what guards it. */
interface Door {
  readonly key: string;
  readonly agent: Agent;
  readonly access: Access;
}

/** What has been checked or opened before a server is put together. */
interface Parts {
  readonly agents: ReadonlyMap<string, Agent>;
  readonly doors: readonly Door[];
  readonly options: ServerOptions;
  readonly settings: ServerSettings;
  readonly cardSettings: CardSettings;
  readonly addresses: Addresses;
  readonly cors: Cors | undefined;
  readonly store: Store;
}

/** A server without a host. */
export class Assembly {
  readonly settings: ServerSettings;
  readonly router: Router;
  readonly addresses: Addresses;
  /** By key. */
  readonly services = new Map<string, Service>();
  readonly ports: Ports = {};
  readonly #agents: ReadonlyMap<string, Agent>;
  readonly #engine: Engine;
  readonly #push: Push | undefined;
  readonly #telemetry = new ServerTelemetry();
  readonly #ownsStore: boolean;
  readonly #signs: boolean;

  /** Opens the store, and checks every option. Nothing runs yet. */
  static async create(given: Agents, options: ServerOptions): Promise<Assembly> {
    const agents = prepareAgents(given);
    const settings = readOptions(options);
    const cardSettings = await readCardOptions(options);
    const addresses = new Addresses(options);
    const cors = options.cors === undefined ? undefined : new Cors(options.cors);
    const guard = createGuard(options, cors, settings.logger);
    const doors: Door[] = [];
    for (const [key, agent] of agents) doors.push({ key, agent, access: await guard(agent) });
    const store = await openStore(options.store);
    try {
      return new Assembly({ agents, doors, options, settings, cardSettings, addresses, cors, store });
    } catch (error) {
      if (typeof options.store !== "object") await store.close();
      throw error;
    }
  }

  private constructor({ agents, doors, options, settings, cardSettings, addresses, cors, store }: Parts) {
    const { logger, versions, limits } = settings;
    const byId = new Map([...agents.values()].map((agent) => [agent.id, agent]));
    const telemetry = this.#telemetry.current;
    const engine = new Engine({ ...settings, store, agents: byId, telemetry }, new NodeDelegator(logger));
    this.settings = settings;
    this.addresses = addresses;
    this.#agents = agents;
    this.#engine = engine;
    this.#ownsStore = typeof options.store !== "object";
    this.#signs = cardSettings.keys.length > 0;
    this.#push =
      options.push === false
        ? undefined
        : createPush({
            store,
            logger,
            telemetry,
            node: engine.node,
            agents: [...byId.keys()],
            commit: (write) => engine.committer.commit(write),
            options: options.push === true ? undefined : options.push,
          });

    const mounts = new Map<string, Mount>();
    const tenants = options.tenants !== undefined;
    for (const { key, agent, access } of doors) {
      const cards = new Cards({
        agent,
        access,
        settings: cardSettings,
        serving: (incoming, tenant) => this.#serving(key, incoming, tenant),
      });
      const push = agent.card.capabilities.pushNotifications === false ? undefined : this.#push;
      const service = this.#telemetry.traced(
        createService({ agent, runtime: engine, access, cards, push }),
        agent,
      );
      this.services.set(key, service);
      mounts.set(key, { cards, bindings: httpBindings({ service, versions, limits, tenants }) });
    }
    this.router = new Router({
      mounts,
      addresses,
      logger,
      cors,
      tenants,
      localOnly: options.auth === undefined,
      ready: () => this.ready,
    });
  }

  get ready(): boolean {
    return this.#engine.ready;
  }

  /** Joins the store's nodes. Calls can be served from then on. */
  async join(): Promise<void> {
    const { store, agents, logger } = this.#engine;
    const stored = await store.agents();
    if (stored.length > 0 && !stored.some((id) => agents.has(id))) {
      logger.warn(
        { serving: [...agents.keys()], stored },
        "The store has tasks only under other agents' ids. If an agent was renamed, set its id to the old one",
      );
    }
    await this.#engine.join();
  }

  /** Starts recovering turns and delivering webhooks. A server that cannot open its port must not have begun those. */
  start(): void {
    this.#engine.start();
    this.#push?.start();
    this.#telemetry.start({ runtime: this.#engine, push: this.#push });
  }

  async resume(taskId: string, { agent: key = "", tenant = "", message }: ResumeOptions = {}): Promise<void> {
    const agent = this.#agents.get(key);
    if (!agent)
      throw new TypeError(
        `resume needs the key of an agent of this server as its option agent, not ${quote(key)}`,
      );
    await this.#engine.resume(agent, tenant, taskId, message);
  }

  /** Ends turns and streams, then calls `closeHosts` while the store still answers the calls under way. */
  async close(graceMs: number, closeHosts?: () => Promise<unknown>): Promise<void> {
    await this.#engine.drain(graceMs);
    await Promise.all([closeHosts?.(), this.#push?.close()]);
    this.#telemetry.stop();
    await this.#engine.stop();
    if (this.#ownsStore) await this.#engine.store.close();
  }

  #serving(key: string, incoming: Incoming, tenant: string | undefined): Serving {
    const { versions, repeats } = this.settings;
    const base = this.#signs
      ? this.addresses.urlToSign(incoming, this.ports.url)
      : this.addresses.urlOf(incoming, this.ports.url);
    const { grpc } = this.ports;
    const { hostname } = new URL(base);
    // A bare address means plaintext on loopback and TLS elsewhere, so the other two cases name their scheme.
    const scheme = grpc?.secure === isLoopback(hostname) ? (grpc.secure ? "https://" : "http://") : "";
    const address = grpc && (grpc.address ?? `${scheme}${hostname}:${grpc.port}`);
    const grpcTenant = [key, tenant].filter(Boolean).join("/") || undefined;
    return {
      url: key ? `${base}/${key}` : base,
      grpc: address === undefined ? undefined : { address, tenant: grpcTenant },
      versions,
      tenant,
      repeats,
      push: this.#push !== undefined,
    };
  }
}
