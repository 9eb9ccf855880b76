// Which of a card's interfaces to call, and in what order (§8.3.2).

import type { Authorizer, Target } from "../auth/client/authorizer.ts";
import { grpcOrigin } from "../bindings/grpc/client-address.ts";
import { ON_NODE } from "../bindings/http/client-runtime.ts";
import { jsonRpcTransport } from "../bindings/jsonrpc/client.ts";

import type { Transport, TransportFactory } from "../bindings/transport.ts";
import { bindingName, spokenVersion } from "../card/interface-names.ts";
import type { AgentInterface } from "../protocol/card-types.ts";
import { parseHttpUrl } from "../protocol/origins.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";
import type { Discovery } from "./discovery/discovery.ts";
import type { ConnectOptions } from "./options.ts";

/** An interface that can be called. */
export interface Endpoint {
  readonly interface: AgentInterface;
  readonly version: ProtocolVersion;
  /** Where credentials for it would go. */
  readonly target: Target;
  readonly origin: string;
  /** Whether the caller, and not only the card, chose this origin. The caller's headers go to no other. */
  readonly named: boolean;
  readonly factory: TransportFactory;
  /** Made at the first call. */
  transport?: Transport;
  /** Whether it has answered a call. */
  proven?: boolean;
}

const BUILT_IN: Readonly<Record<string, TransportFactory | undefined>> = {
  JSONRPC: jsonRpcTransport,
  "HTTP+JSON": async (target) => (await import("../bindings/rest/client.ts")).restTransport(target),
  GRPC: ON_NODE
    ? async (target) => (await import("../bindings/grpc/client.ts")).grpcTransport(target)
    : undefined,
};

/** Deno 2.9 can crash when a gRPC connection closes, so there any other binding comes first. */
const risk = ({ target }: Endpoint): number =>
  Number(ON_NODE && "Deno" in globalThis && target.protocolBinding === "GRPC");

/** The interfaces that can be called, best first. Throws, saying what the card offers, when there is none. */
export async function chooseEndpoints(
  discovery: Discovery,
  options: ConnectOptions,
  authorizer: Authorizer | undefined,
  given: URL | undefined,
): Promise<[Endpoint, ...Endpoint[]]> {
  const origins = [given?.href, ...(options.credentials?.origins ?? [])].map(
    (url) => parseHttpUrl(url)?.origin,
  );
  const factories = new Map(
    Object.entries({ ...BUILT_IN, ...options.transports }).map(([name, factory]) => [
      bindingName(name),
      factory,
    ]),
  );
  const wanted = [options.binding ?? []].flat().map(bindingName);
  const usable = discovery.card.supportedInterfaces
    .flatMap((entry): Endpoint | [] => {
      const { protocolBinding } = entry;
      const url = (ON_NODE && protocolBinding === "GRPC" && grpcOrigin(entry.url)) || entry.url;
      const version = spokenVersion(entry.protocolVersion);
      const factory = factories.get(protocolBinding);
      if (!version || !factory || version !== (options.version ?? version)) return [];
      if (wanted.length > 0 && !wanted.includes(protocolBinding)) return [];
      const origin = parseHttpUrl(url)?.origin;
      return {
        interface: entry,
        version,
        factory,
        target: { url, protocolBinding },
        origin: origin ?? url,
        // Only a transport of the caller's own can reach an address that has no origin.
        named: !origin || origins.includes(origin),
      };
    })
    .sort(
      (a, b) =>
        wanted.indexOf(a.interface.protocolBinding) - wanted.indexOf(b.interface.protocolBinding) ||
        risk(a) - risk(b),
    );
  // With none allowed, the first call says what the credentials lack.
  const allowed = usable.filter(
    ({ target, named }) => (named || !options.headers) && authorizer?.allows(target) !== false,
  );
  const [first, ...rest] = allowed.length > 0 ? allowed : usable;
  if (first) return [first, ...rest];
  throw (await import("./no-interface.ts")).noInterface(
    discovery,
    wanted.length > 0 ? wanted : [...factories.keys()],
    options.version,
  );
}
