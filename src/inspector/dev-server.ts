// Serves an agent on the inspector's port, and swaps in each new version of it over the same store.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Credentials } from "../auth/client/credentials.ts";
import type { Logger } from "../protocol/logger.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import type { Agents } from "../server/agents.ts";
import { Assembly } from "../server/assembly.ts";
import { type App, toApp } from "../server/create-server.ts";
import type { Listener } from "../server/listen.ts";
import { openStore } from "../server/open-store.ts";
import { readOptions, SERVER_KEYS } from "../server/options.ts";
import type { ServeOptions } from "../server/serve.ts";
import type { Store } from "../store/contract.ts";
import { Inspector, isProxied, refuse } from "./inspector.ts";

/** The options of `serve` that say where an agent lives in production. Here it is on loopback, in plain HTTP. */
const PLACEMENT = ["port", "host", "tls", "signals", "publicUrl", "basePath", "trustProxy"];

/** An error with its stack, but without the frames of the runtime and of dependencies, which say nothing about the agent. */
export function describeThrown(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const runtime = new URL("..", import.meta.url).pathname;
  const isNoise = (line: string): boolean =>
    /^\s+at /.test(line) && (/node:|node_modules|<anonymous>\)/.test(line) || line.includes(runtime));
  return (error.stack ?? error.message)
    .split("\n")
    .filter((line) => !isNoise(line))
    .join("\n");
}

/** The server of `parley dev`. */
export class DevServer {
  readonly inspector: Inspector;
  /** The current version, and those that are still finishing their turns. */
  readonly #apps = new Set<App>();
  #current: App | undefined;
  /** Whether the current version has no auth. */
  #isOpen = true;
  #store: Store | undefined;
  #grpc: Listener | undefined;

  /** Opens the port, with no agent yet. */
  static async open(subject: string, port: number): Promise<DevServer> {
    const inspector = await Inspector.open(subject, port, (request, response) =>
      server.#handle(request, response),
    );
    const server: DevServer = new DevServer(inspector);
    return server;
  }

  private constructor(inspector: Inspector) {
    this.inspector = inspector;
  }

  /**
   * Serves a new version, or throws and goes on serving the old one. The store stays the one that was opened first.
   * `credentials` are the inspector's own.
   */
  async serve(agents: Agents, options: ServeOptions, credentials: Credentials | undefined): Promise<void> {
    refuseUnknownKeys(options, [...SERVER_KEYS, ...PLACEMENT, "grpc"], "serve");
    const { url } = this.inspector;
    const kept: ServeOptions = Object.fromEntries(
      Object.entries(options).filter(([name]) => !PLACEMENT.includes(name)),
    );
    const push = typeof kept.push === "object" ? kept.push : {};
    const { host } = new URL(url);
    const { logger } = readOptions(kept);
    this.#store ??= await openStore(kept.store);
    const unused = await kept.store;
    if (typeof unused === "object" && unused !== this.#store) await unused.close();
    // Without `auth`, a server refuses other hosts and origins, which matters once it lists every task.
    const auth = kept.auth === "none" ? undefined : kept.auth;
    const assembly = await Assembly.create(agents, {
      ...kept,
      store: this.#store,
      auth,
      listAnonymousTasks: true,
      push: kept.push !== false && {
        ...push,
        allow: [...(push.allow ?? []), host],
        only: push.only && [...push.only, host],
      },
      logger: this.#watched(logger),
    });
    const app = toApp(assembly);
    assembly.ports.url = url;
    try {
      await assembly.join();
      await this.#serveGrpc(assembly, kept.grpc?.port);
    } catch (error) {
      await app.close({ grace: 0 });
      throw error;
    }
    assembly.start();
    const old = this.#current;
    this.#current = app;
    this.#isOpen = auth === undefined;
    this.#apps.add(app);
    void old?.close().then(
      () => this.#apps.delete(old),
      (err: unknown) => logger.error({ err }, "The version before did not stop cleanly"),
    );
    const origins = this.#grpc && [`http://127.0.0.1:${this.#grpc.port}`];
    const calling = {
      credentials: credentials && { ...credentials, origins },
      trust: kept.signingKey ? { origins: [url] } : undefined,
    };
    this.inspector.show(
      new Map(
        [...assembly.services.keys()].map((key) => [key, { source: `${url}/${key}`, options: calling }]),
      ),
    );
  }

  /** Stops at once. A turn that is cut is failed or resumed, as after any restart. */
  async close(): Promise<void> {
    await this.#current?.close({ grace: 0 });
    await Promise.all([
      this.inspector.close(),
      this.#grpc?.close(),
      ...[...this.#apps].map((app) => app.close()),
    ]);
    await this.#store?.close();
  }

  #handle(request: IncomingMessage, response: ServerResponse): void {
    if (!this.#current) refuse(response, 503, "The agent's file has not loaded");
    else if (this.#isOpen && isProxied(request))
      refuse(
        response,
        403,
        "Without auth, parley dev lists every task to anyone, so it does not answer through a proxy or a tunnel. Set auth, or use parley serve",
      );
    else this.#current.node(request, response);
  }

  async #serveGrpc(assembly: Assembly, port: number | undefined): Promise<void> {
    const before = this.#grpc;
    this.#grpc = undefined;
    await before?.close();
    if (port === undefined) return;
    const { listenGrpc } = await import("../server/grpc.ts");
    const { versions, limits } = assembly.settings;
    this.#grpc = await listenGrpc({
      agents: assembly.services,
      versions,
      limits,
      host: "127.0.0.1",
      port: port || (before?.port ?? 0),
      ready: () => assembly.ready,
    });
    assembly.ports.grpc = { port: this.#grpc.port, address: undefined, secure: false };
  }

  /** A logger that also shows the page what a task's handler threw. */
  #watched(logger: Logger): Logger {
    return {
      debug: (fields, message) => logger.debug(fields, message),
      info: (fields, message) => logger.info(fields, message),
      warn: (fields, message) => logger.warn(fields, message),
      error: (fields, message) => {
        const { taskId, err } = fields;
        if (typeof taskId === "string")
          this.inspector.showFault({ taskId, text: err === undefined ? message : describeThrown(err) });
        logger.error(fields, message);
      },
    };
  }
}
