import { setTimeout as sleep } from "node:timers/promises";
import type { Auth } from "../auth/server/declaration.ts";
import type { Trust } from "../card/verify/types.ts";
import { type Duration, MAX_TIMER_MS, toMilliseconds } from "../protocol/duration.ts";
import { quote } from "../protocol/errors.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { trimSlashes } from "../protocol/origins.ts";
import { hostList } from "../push/host-list.ts";
import { isLoopback } from "../server/addresses.ts";
import { type App, createServer } from "../server/create-server.ts";
import { type Listener, listen } from "../server/listen.ts";
import { readOptions } from "../server/options.ts";
import { checkPort, ownHost, type ServeOptions } from "../server/serve.ts";
import { closeOnSignal } from "../server/signals.ts";
import { memoryStore } from "../store/memory.ts";
import { canonicalUrl } from "./agent-url.ts";
import { adminAgent, checkedSearch, searchAgent } from "./agents.ts";
import { Catalogue, type CatalogueSettings } from "./catalogue.ts";
import type { Registry } from "./client.ts";
import { ADMIN_PATH } from "./entry.ts";

const SERVER_KEYS = [
  "port",
  "host",
  "tls",
  "signals",
  "publicUrl",
  "trustProxy",
  "cors",
  "rateLimit",
  "logger",
] as const;

/** The options of `serveRegistry`. Those that it shares with `serve` mean the same. */
export interface RegistryOptions extends Pick<ServeOptions, (typeof SERVER_KEYS)[number]> {
  /** The URLs of the operator's own agents, whose hosts need not be public. */
  agents?: readonly string[];
  /** The path of the catalogue's SQLite file, or `"memory"`. The default is `.parley/registry.db`. */
  store?: string;
  /** Who may add and remove agents over the network. Without it, no one may. */
  auth?: Auth;
  /** Hosts, `*.name`s and CIDR ranges that those callers may add although they are not public. */
  allow?: readonly string[];
  /** Whose signatures make a card `verified`. */
  trust?: Trust;
  /** The bounds on how long a card's cache headers make it fresh. The defaults are 10 s and 24 hours. */
  refresh?: { min?: Duration; max?: Duration };
  /** How long reading one card may take. The default is 10 s. */
  timeout?: Duration;
}

/** A registry that listens. Its own `add` is the operator's, so it takes any host. */
export interface RegistryServer extends Registry {
  readonly url: string;
  readonly port: number;
  close(): Promise<void>;
}

/** A search's task is of use only until its caller has read it. */
const KEPT_TASKS = 128;
const MAX_BYTES = 1024 * 1024;
/** The first search should find the operator's agents, but a slow one must not hold up the start. */
const FIRST_READ_MS = 2000;

function settingsOf(options: RegistryOptions): CatalogueSettings {
  const {
    store = ".parley/registry.db",
    allow = [],
    trust,
    refresh = {},
    timeout = "10s",
    agents = [],
  } = options;
  refuseUnknownKeys(
    options,
    [...SERVER_KEYS, "agents", "store", "auth", "allow", "trust", "refresh", "timeout"],
    "serveRegistry",
  );
  refuseUnknownKeys(refresh, ["min", "max"], "refresh");
  hostList(allow, "allow");
  if (!Array.isArray(agents)) throw new TypeError(`agents must be a list of URLs, not ${quote(agents)}`);
  if (typeof store !== "string" || !store.trim() || store.includes("://"))
    throw new TypeError('A registry\'s store must be the path of a SQLite file, or "memory"');
  if (typeof options.auth === "string")
    throw new TypeError(
      "A registry's auth must be a scheme such as apiKey({ keys }). Without one, it only answers searches",
    );
  const refreshMs = {
    min: toMilliseconds(refresh.min ?? "10s", "refresh.min"),
    max: toMilliseconds(refresh.max ?? "24h", "refresh.max"),
  };
  const timeoutMs = toMilliseconds(timeout, "timeout");
  for (const [name, value] of Object.entries({
    "refresh.min": refreshMs.min,
    "refresh.max": refreshMs.max,
    timeout: timeoutMs,
  }))
    if (!(value > 0 && value <= MAX_TIMER_MS))
      throw new TypeError(`${name} must be from 1 ms to 24 days, not ${value} ms`);
  return {
    store,
    allow,
    trust,
    refreshMs,
    timeoutMs,
    logger: readOptions({ logger: options.logger }).logger,
  };
}

/** Serves a registry. Unless told otherwise, on loopback, with its catalogue in `.parley/registry.db`. */
export async function serveRegistry(options: RegistryOptions = {}): Promise<RegistryServer> {
  const settings = settingsOf(options);
  const {
    port = 8080,
    host = "127.0.0.1",
    tls,
    signals = true,
    auth,
    publicUrl,
    trustProxy,
    cors,
    rateLimit,
  } = options;
  checkPort(port, "port");
  const own = options.agents?.map(canonicalUrl) ?? [];
  const { logger } = settings;
  const catalogue = new Catalogue(settings);
  const apps: App[] = [];
  let listener: Listener | undefined;
  let release: (() => void) | undefined;
  async function close(): Promise<void> {
    release?.();
    await Promise.all(apps.map((app) => app.close()));
    catalogue.close();
    await listener?.close();
  }

  try {
    // Tasks stay in memory and no webhooks are taken, so nothing that a stranger sends reaches the disk.
    const serving = (path: string) => ({
      store: memoryStore({ maxFinishedTasks: KEPT_TASKS }),
      push: false,
      repeats: false,
      limits: { bytes: MAX_BYTES },
      basePath: publicUrl ? undefined : path,
      publicUrl: publicUrl && trimSlashes(publicUrl) + path,
      trustProxy,
      cors,
      rateLimit,
      logger,
    });
    const open = await createServer(searchAgent(catalogue, auth !== undefined), {
      ...serving(""),
      auth: "none",
    });
    apps.push(open);
    const admin =
      auth && (await createServer(adminAgent(catalogue, logger), { ...serving(ADMIN_PATH), auth }));
    if (admin) apps.push(admin);
    await Promise.race([catalogue.start(own), sleep(FIRST_READ_MS, undefined, { ref: false })]);
    const base = publicUrl ? trimSlashes(new URL(publicUrl).pathname) : "";
    const isLocal = isLoopback(host) && !publicUrl && !trustProxy;
    listener = await listen(
      (request, response) => {
        // Under DNS rebinding, any web page could read a catalogue that is meant for this machine.
        if (isLocal && !isLoopback(request.headers.host ?? ""))
          return void response
            .writeHead(403)
            .end("This registry answers only its own machine. Set publicUrl to serve others");
        const path = `${request.url?.replace(/\?.*/s, "")}/`;
        // Some proxies take the public path off, and some do not.
        const below = path.startsWith(`${base}/`) ? path.slice(base.length) : path;
        if (!admin || !below.startsWith(`${ADMIN_PATH}/`)) return open.node(request, response);
        if (below === path) request.url = base + request.url;
        admin.node(request, response);
      },
      host,
      port,
      tls,
    );
  } catch (error) {
    await close();
    throw error;
  }
  if (signals) release = closeOnSignal(close);
  const url = `${tls ? "https" : "http"}://${ownHost(host)}:${listener.port}`;
  logger.info({ url, publicUrl }, "Listening");
  return {
    url,
    port: listener.port,
    search: async (search) =>
      structuredClone(checkedSearch(catalogue, typeof search === "string" ? { query: search } : search)),
    add: async (agent) => structuredClone(await catalogue.add(agent, true)),
    remove: async (agent) => catalogue.remove(agent),
    close,
  };
}
