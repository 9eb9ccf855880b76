// The server half of the gRPC binding (§10). grpc-js keeps deadlines: a call past its own is cancelled, which
// like any disconnect ends a stream and leaves its task running.

import {
  Metadata,
  type Server,
  type ServerDuplexStream,
  type ServerReadableStream,
  type StatusObject,
  type sendUnaryData,
} from "@grpc/grpc-js";
import { A2AError, messageOf, toWireError } from "../../protocol/errors.ts";
import { parseOwn } from "../../protocol/json.ts";
import type { WireLimits } from "../../protocol/limits.ts";
import { isStreaming, type StreamingName, type UnaryName } from "../../protocol/operations.ts";
import { protoCard } from "../../protocol/v03/card.ts";
import { toV03Error } from "../../protocol/v03/errors.ts";
import { type ProtocolVersion, V03 } from "../../protocol/v03/names.ts";
import { retryAfter, sendable } from "../failure.ts";
import type { Admitted, EventSink, Incoming, Service } from "../service.ts";
import { inV03 } from "../v03-calls.ts";
import { checkVersion, namedVersion } from "../versions.ts";
import { asBytes, type GrpcMethod, methodsOf } from "./methods.ts";
import { receiveRequest } from "./request.ts";
import { toStatus } from "./status.ts";

/** A service, as one version's protobuf package serves it. */
export interface GrpcService {
  readonly service: Service;
  readonly version: ProtocolVersion;
  /** Every version that the server speaks. */
  readonly versions: readonly ProtocolVersion[];
  readonly limits: WireLimits;
}

type Call = ServerReadableStream<Buffer, Buffer>;

/** A call's metadata as service parameters (§10.2). */
class IncomingCall implements Incoming {
  readonly #call: Call;
  #reply: Metadata | undefined;

  constructor(call: Call) {
    this.#call = call;
  }

  header(name: string): string | undefined {
    const values = this.#call.metadata.get(name);
    return values.length > 0 ? values.join(", ") : undefined;
  }

  query(): undefined {
    return undefined;
  }

  remoteAddress(): string {
    return this.#call.getPeer().replace(/:\d+$/, "");
  }

  peerCertificate(): Uint8Array | undefined {
    return this.#call.getAuthContext().sslPeerCertificate?.raw;
  }

  setHeader(name: string, value: string): void {
    this.#reply ??= new Metadata();
    this.#reply.set(name, value);
  }

  /** Call before anything else is sent. */
  sendHeaders(): void {
    if (this.#reply) this.#call.sendMetadata(this.#reply);
    this.#reply = undefined;
  }

  /** A failure's headers, such as `retry-after`, go in its trailers, where clients look for them. */
  failure(error: unknown, version: ProtocolVersion): StatusObject {
    const known = sendable(error);
    const old = version === V03 ? toV03Error(known) : undefined;
    const status = toStatus(old ? { ...old, message: `${old.type}: ${old.message}` } : toWireError(known));
    if (this.#reply) status.metadata.merge(this.#reply);
    if (known.retryAfterMs !== undefined) status.metadata.set("retry-after", retryAfter(known.retryAfterMs));
    return status;
  }
}

function decode({ request }: GrpcMethod, bytes: Buffer, { depth }: WireLimits): unknown {
  try {
    return request.decode(bytes, depth);
  } catch (fault) {
    throw new A2AError("INVALID_PARAMS", `The request ${messageOf(fault)}`);
  }
}

/** The version that a call names must be that of the package in its method's path. */
async function admit(
  incoming: Incoming,
  { service, version, versions, limits }: GrpcService,
): Promise<Admitted> {
  const admitted = await service.admit(incoming);
  checkVersion(namedVersion(incoming), version, versions);
  return version === V03 ? inV03(admitted, "proto", limits) : admitted;
}

function unaryHandler(operation: UnaryName, method: GrpcMethod, served: GrpcService) {
  const { version, limits } = served;
  const isOldCard = version === V03 && operation === "GetExtendedAgentCard";
  return async (call: Call, respond: sendUnaryData<Buffer>): Promise<void> => {
    const incoming = new IncomingCall(call);
    try {
      const admitted = await admit(incoming, served);
      const json = await admitted.unary(
        operation,
        decode(method, await receiveRequest(call), limits),
        version,
      );
      const bytes = method.response.encode(isOldCard ? protoCard(parseOwn(json)) : parseOwn(json));
      incoming.sendHeaders();
      respond(null, bytes);
    } catch (error) {
      respond(incoming.failure(error, version));
    }
  };
}

function streamHandler(operation: StreamingName, method: GrpcMethod, served: GrpcService) {
  const { version, limits } = served;
  return async (call: ServerDuplexStream<Buffer, Buffer>): Promise<void> => {
    const incoming = new IncomingCall(call);
    const sink: EventSink = {
      write(events) {
        incoming.sendHeaders();
        for (const event of events) call.write(method.response.encode(parseOwn(event)));
        return !call.writableNeedDrain;
      },
      end: () => call.end(),
      // This is how grpc-js ends a stream with a status, after what has been written.
      fail: (error: unknown) => call.emit("error", incoming.failure(error, version)),
    };
    try {
      const admitted = await admit(incoming, served);
      const subscription = await admitted.stream(
        operation,
        decode(method, await receiveRequest(call), limits),
        version,
        sink,
      );
      if (call.destroyed) return subscription.close();
      call.on("drain", () => subscription.resume()).once("close", () => subscription.close());
      // The call may have drained before there was a subscription to tell.
      if (!call.writableNeedDrain) subscription.resume();
    } catch (error) {
      call.emit("error", incoming.failure(error, version));
    }
  };
}

/** Serves a version's `A2AService`. */
export function serveA2A(server: Server, served: GrpcService): void {
  for (const [operation, method] of methodsOf(served.version)) {
    if (isStreaming(operation))
      server.register(method.path, streamHandler(operation, method, served), asBytes, asBytes, "bidi");
    else
      server.register(method.path, unaryHandler(operation, method, served), asBytes, asBytes, "clientStream");
  }
}
