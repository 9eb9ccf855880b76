// The gRPC port. This file is loaded only when one is asked for.

import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { schemaOf } from "../bindings/grpc/methods.ts";
import { quietMetadata } from "../bindings/grpc/quiet-metadata.ts";
import { serveA2A } from "../bindings/grpc/server.ts";
import { serveHealth, serveReflection } from "../bindings/grpc/standard-services.ts";
import type { Service } from "../bindings/service.ts";
import { invalidParams, quote } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import type { WireLimits } from "../protocol/limits.ts";
import { type ProtocolVersion, V03 } from "../protocol/v03/names.ts";
import { optionalCertificates } from "./access/grpc.ts";

/** Keys and certificates, in PEM. */
interface GrpcTls {
  readonly key: string | Buffer;
  readonly cert: string | Buffer;
  /** The authority that signs clients' certificates. */
  readonly ca?: string | Buffer;
  /** Asks each client for a certificate. */
  readonly requestCert?: boolean;
}

/** What a gRPC port serves, and where. */
interface GrpcOptions {
  /** The agents by key. A lone agent has the key `""`. */
  readonly agents: ReadonlyMap<string, Service>;
  readonly versions: readonly ProtocolVersion[];
  readonly limits: WireLimits;
  readonly host: string;
  readonly port: number;
  readonly tls?: GrpcTls;
  /** What the health service reports. */
  ready(): boolean;
}

/** A gRPC port that is open. */
interface GrpcListener {
  readonly port: number;
  /** Takes no more calls, and resolves when those under way have ended or been cut. */
  close(): Promise<void>;
}

/** How long `close` waits for calls under way. */
const CLOSE_GRACE_MS = 2000;

/** Pings keep proxies from dropping an idle stream, and find the peers that have vanished. */
const KEEPALIVE_MS = 30_000;

/** The calls that one connection may have open. Each can hold a whole request in memory. */
const MAX_CALLS_A_CONNECTION = 1000;

/**
 * Several agents behind one port. gRPC has no path to tell them apart, so an interface's `tenant` does: it is the
 * agent's key, or `key/tenant`.
 */
function byTenant(agents: ReadonlyMap<string, Service>): Service {
  function pick(params: unknown): [Service, object] {
    const fields = isObject(params) ? params : {};
    const [key = "", ...rest] = String(fields.tenant ?? "").split("/");
    const service = agents.get(key);
    if (service) return [service, { ...fields, tenant: rest.join("/") }];
    const description = `must name an agent of this server, as the gRPC interface in its card does, not ${quote(key)}`;
    throw invalidParams({ field: "tenant", description });
  }
  const [any] = agents.values();
  return {
    async admit(incoming) {
      // Only the request names its agent, and a stranger must be refused before that is read.
      // All agents have one guard, so any can do that.
      incoming.admittedTwice = true;
      await any?.admit(incoming);
      return {
        async unary(operation, params, version) {
          const [service, request] = pick(params);
          return (await service.admit(incoming)).unary(operation, request, version);
        },
        async stream(operation, params, version, sink) {
          const [service, request] = pick(params);
          return (await service.admit(incoming)).stream(operation, request, version, sink);
        },
      };
    },
  };
}

function credentialsOf(tls: GrpcTls | undefined): ServerCredentials {
  if (!tls) return ServerCredentials.createInsecure();
  if (tls.requestCert) return optionalCertificates(tls);
  const pair = { private_key: Buffer.from(tls.key), cert_chain: Buffer.from(tls.cert) };
  return ServerCredentials.createSsl(null, [pair]);
}

/** Opens a gRPC port, with health checking and reflection. 0.3 has no tenant, so it reaches only a lone agent. */
export async function listenGrpc(options: GrpcOptions): Promise<GrpcListener> {
  const { agents, limits, host, ready } = options;
  const lone = agents.get("");
  const service = lone ?? byTenant(agents);
  const versions = options.versions.filter((version) => lone || version !== V03);
  quietMetadata();
  const server = new Server({
    "grpc.max_receive_message_length": limits.bytes,
    "grpc.max_concurrent_streams": MAX_CALLS_A_CONNECTION,
    "grpc.keepalive_time_ms": KEEPALIVE_MS,
    "grpc.enable_channelz": 0,
  });
  const closing = new AbortController();
  const served = { schemas: versions.map(schemaOf), ready, closing: closing.signal };
  for (const version of versions) serveA2A(server, { service, version, versions, limits });
  serveHealth(server, served);
  serveReflection(server, served);

  const address = `${host.includes(":") ? `[${host}]` : host}:${options.port}`;
  const bind = promisify(server.bindAsync.bind(server));
  const port = await bind(address, credentialsOf(options.tls)).catch((cause: Error) => {
    server.forceShutdown();
    const reason = cause.message.includes("EADDRINUSE")
      ? "the port is taken. Choose another."
      : cause.message;
    throw new Error(`gRPC cannot listen on ${address}: ${reason}`, { cause });
  });

  return {
    port,
    async close() {
      closing.abort();
      const cut = setTimeout(() => server.forceShutdown(), CLOSE_GRACE_MS);
      await new Promise((resolve) => server.tryShutdown(resolve));
      clearTimeout(cut);
    },
  };
}
