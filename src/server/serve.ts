import { alternativesOf, schemesOf } from "../auth/server/declaration.ts";
import { quote } from "../protocol/errors.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { isLoopback } from "./addresses.ts";
import type { Agents } from "./agents.ts";
import { Assembly } from "./assembly.ts";
import { requireUrlToSign } from "./cards-options.ts";
import { type App, toApp } from "./create-server.ts";
import { type Listener, listen, type TlsOptions } from "./listen.ts";
import { SERVER_KEYS, type ServerOptions } from "./options.ts";
import { closeOnSignal } from "./signals.ts";

/** The options of `serve`. */
export interface ServeOptions extends ServerOptions {
  /** The default is 8080, and 0 picks a free one. */
  port?: number;
  /** The default is 127.0.0.1. Any but loopback needs `auth`. */
  host?: string;
  /** Serves gRPC too. `publicAddress` is the `host:port` that the card shows, when a proxy stands before the port. */
  grpc?: { port: number; publicAddress?: string };
  /** Serves HTTPS, and gRPC over TLS. */
  tls?: TlsOptions;
  /** `false` leaves SIGTERM and SIGINT to the program. By default they close the server, and end the process. */
  signals?: boolean;
}

/** A server that listens. */
export interface Server extends Pick<App, "resume" | "close"> {
  /** Where it listens. A lone agent is at this URL, and each of several under its key. */
  readonly url: string;
  readonly port: number;
  readonly grpcPort: number | undefined;
}

const SERVE_KEYS = [...SERVER_KEYS, "port", "host", "grpc", "tls", "signals"];

/** Throws a `TypeError` for what is no port. */
export function checkPort(port: unknown, name: string): void {
  if (typeof port === "number" && Number.isInteger(port) && port >= 0 && port <= 65_535) return;
  throw new TypeError(`${name} must be a whole number from 0 to 65535, not ${quote(port)}`);
}

function checkListening({ port = 0, host, grpc, auth, publicUrl, trustProxy, tls }: ServeOptions): void {
  checkPort(port, "port");
  if (grpc !== undefined) {
    checkPort(grpc.port, "grpc.port");
    refuseUnknownKeys(grpc, ["port", "publicAddress"], "grpc");
  }
  const schemes = auth === undefined || auth === "none" ? [] : schemesOf(alternativesOf(auth));
  if (!tls?.ca && schemes.some(({ needsAuthority }) => needsAuthority))
    throw new TypeError("mutualTls() needs tls: { key, cert, ca }, where ca signs the clients' certificates");
  const opening =
    host !== undefined && !isLoopback(host)
      ? `The host ${quote(host)}`
      : publicUrl !== undefined
        ? "publicUrl"
        : trustProxy && "trustProxy";
  if (opening && auth === undefined) {
    throw new TypeError(
      `${opening} opens the agent to other machines, and it has no auth. Set auth, or auth: "none" (--no-auth) to let anyone in`,
    );
  }
}

/** The host by which this machine reaches a port that it has bound. */
export function ownHost(host: string): string {
  if (host === "0.0.0.0" || host === "::") return "127.0.0.1";
  return host.includes(":") ? `[${host}]` : host;
}

/** Serves one agent or several. Unless told otherwise, on loopback, with tasks in `.parley/tasks.db`. */
export async function serve(agents: Agents, options: ServeOptions = {}): Promise<Server> {
  refuseUnknownKeys(options, SERVE_KEYS, "serve");
  checkListening(options);
  const { port = 8080, host = "127.0.0.1", grpc, tls, signals = true } = options;
  if (!isLoopback(host) || options.trustProxy) requireUrlToSign(options);
  const assembly = await Assembly.create(agents, options);
  const { logger, versions, limits } = assembly.settings;
  const listeners: Listener[] = [];
  const app = toApp(assembly, () => Promise.all(listeners.map((listener) => listener.close())));
  try {
    await assembly.join();
    if (grpc) {
      const { listenGrpc } = await import("./grpc.ts");
      const grpcTls = tls && { ...tls, requestCert: tls.ca !== undefined };
      const listener = await listenGrpc({
        agents: assembly.services,
        versions,
        limits,
        host,
        port: grpc.port,
        tls: grpcTls,
        ready: () => assembly.ready,
      });
      listeners.push(listener);
      assembly.ports.grpc = { port: listener.port, address: grpc.publicAddress, secure: tls !== undefined };
    }
    const http = await listen(app.node, host, port, tls);
    listeners.push(http);
    const url = `${tls ? "https" : "http"}://${ownHost(host)}:${http.port}`;
    assembly.ports.url = url;
    assembly.start();

    const close: App["close"] = (how) => app.close(how).finally(() => release?.());
    const release = signals
      ? closeOnSignal(() => {
          logger.info({}, "Stopping: running turns may finish first");
          return close();
        })
      : undefined;
    const grpcPort = assembly.ports.grpc?.port;
    logger.info({ url, grpcPort, publicUrl: options.publicUrl }, "Listening");
    return { url, port: http.port, grpcPort, resume: app.resume, close };
  } catch (error) {
    await app.close({ grace: 0 });
    throw error;
  }
}
