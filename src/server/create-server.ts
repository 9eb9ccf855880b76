import type { ServerResponse } from "node:http";
import { fetchExchange } from "../bindings/http/fetch.ts";
import { type NodeRequest, nodeExchange } from "../bindings/http/node.ts";
import { type Duration, toMilliseconds } from "../protocol/duration.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import type { Agents } from "./agents.ts";
import { Assembly, type ResumeOptions } from "./assembly.ts";
import { requireUrlToSign } from "./cards-options.ts";
import { SERVER_KEYS, type ServerOptions } from "./options.ts";

/** The options of `createServer`. It cannot know who can reach it, or whether the disk lasts, so two are required. */
export type CreateServerOptions = ServerOptions & Required<Pick<ServerOptions, "auth" | "store">>;

/** A server to mount in a host of your own. Its functions need no `this`. */
export interface App {
  /** The handler for hosts that speak `Request` and `Response`. */
  fetch(request: Request): Promise<Response>;
  /** The handler for `node:http`, and a middleware for Express. Without `next`, an unknown path gets 404. */
  node(request: NodeRequest, response: ServerResponse, next?: () => void): void;
  /** Starts the next turn of a task that waits in AUTH_REQUIRED. */
  resume(taskId: string, options?: ResumeOptions): Promise<void>;
  /** Takes no new turns, lets running ones finish for the grace period, and closes the store. */
  close(options?: { grace?: Duration }): Promise<void>;
}

/** The handlers of an assembly. `closeHosts` is called once its turns and streams have ended. */
export function toApp(assembly: Assembly, closeHosts?: () => Promise<unknown>): App {
  const { router, settings } = assembly;
  let closing: Promise<void> | undefined;
  return {
    fetch(request) {
      const { exchange, response } = fetchExchange(request);
      if (!router.handle(exchange)) router.notFound(exchange);
      return response;
    },
    node(request, response, next) {
      const exchange = nodeExchange(request, response);
      if (router.handle(exchange)) return;
      if (next) next();
      else router.notFound(exchange);
    },
    resume: (taskId, options) => assembly.resume(taskId, options),
    close({ grace = settings.shutdownGraceMs } = {}) {
      closing ??= assembly.close(toMilliseconds(grace, "grace"), closeHosts);
      return closing;
    },
  };
}

/** Makes a server for one agent or several, without listening anywhere. */
export async function createServer(agents: Agents, options: CreateServerOptions): Promise<App> {
  refuseUnknownKeys(options ?? {}, SERVER_KEYS, "createServer");
  if (options?.auth === undefined) {
    throw new TypeError(
      'createServer needs auth, since it cannot know who can reach it. Give a scheme, or auth: "none" to let anyone in',
    );
  }
  if (options.store === undefined) {
    throw new TypeError(
      'createServer needs store, since it cannot know whether the disk lasts. Give a SQLite path, a postgres:// URL or "memory"',
    );
  }
  requireUrlToSign(options);
  const assembly = await Assembly.create(agents, options);
  const app = toApp(assembly);
  try {
    await assembly.join();
    assembly.start();
  } catch (error) {
    await app.close({ grace: 0 });
    throw error;
  }
  return app;
}
