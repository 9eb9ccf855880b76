// The client half of the gRPC binding (§10). It needs Node, and is loaded at the first gRPC interface.

import { isIP } from "node:net";
import { checkServerIdentity, createSecureContext } from "node:tls";
import {
  type ChannelCredentials,
  Client,
  type ClientReadableStream,
  type ClientUnaryCall,
  credentials,
  Metadata,
  type ServiceError,
  type StatusObject,
} from "@grpc/grpc-js";
import { A2AError, messageOf, quote } from "../../protocol/errors.ts";
import { OPERATIONS, type OperationName } from "../../protocol/operations.ts";
import { isLoopback } from "../../protocol/origins.ts";
import { readRequest } from "../../protocol/read.ts";
import { V03 } from "../../protocol/v03/names.ts";
import { invalidResponse, notSent, wasNotSent } from "../client-errors.ts";
import { requestToV03, responseFromV03 } from "../client-v03.ts";
import type { Transport, TransportCall, TransportFactory, TransportTarget } from "../transport.ts";
import { grpcOrigin } from "./client-address.ts";
import { errorOfStatus, noMessage } from "./client-status.ts";
import { asBytes, type GrpcMethod, methodsOf } from "./methods.ts";
import { quietMetadata } from "./quiet-metadata.ts";

/** An unused connection is closed after this long, so a client needs no closing. */
const IDLE_MS = 60_000;

/** A longer wait is sent as no deadline: it is more than a timer can hold. */
const MAX_DEADLINE_MS = 2 ** 31 - 1;

/** A request that is ready to go. */
interface Outgoing {
  readonly client: Client;
  readonly method: GrpcMethod;
  readonly bytes: Buffer;
  readonly metadata: Metadata;
}

function toMetadata(headers: TransportCall["headers"]): Metadata {
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(headers)) {
    try {
      metadata.set(name, name.endsWith("-bin") ? Buffer.from(value, "base64") : value);
    } catch {
      // The error of grpc-js would show the value, which may be a credential.
      throw new TypeError(
        `The header ${quote(name)} cannot be gRPC metadata, whose names are letters, digits, "-", "_" and ".", and whose values are printable ASCII`,
      );
    }
  }
  return metadata;
}

class GrpcTransport implements Transport {
  readonly #target: TransportTarget;
  readonly #url: string;
  readonly #origin: URL;
  readonly #serverName: string | undefined;
  readonly #credentials: ChannelCredentials;
  readonly #methods: ReadonlyMap<OperationName, GrpcMethod>;
  readonly #validates: boolean;
  #client: Client | undefined;

  constructor(target: TransportTarget, validates: boolean) {
    const { url } = target.interface;
    const origin = grpcOrigin(url);
    if (!origin) throw notSent(quote(url), "a gRPC address must be host:port");
    this.#target = target;
    this.#validates = validates;
    this.#url = url;
    this.#origin = new URL(origin);
    this.#methods = methodsOf(target.version);
    const host = this.#origin.hostname.replace(/^\[|]$/g, "");
    // grpc-js would send an IP address as the TLS server name, which Node deprecates. The certificate must still bear it.
    this.#serverName = isIP(host) ? "address.invalid" : undefined;
    this.#credentials = origin.startsWith("https:")
      ? credentials.createFromSecureContext(createSecureContext(target.tls), {
          rejectUnauthorized: target.tls?.rejectUnauthorized,
          checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
        })
      : credentials.createInsecure();
  }

  async unary(operation: OperationName, request: object, call: TransportCall): Promise<unknown> {
    const outgoing = this.#prepare(operation, request, call);
    const { client, method, bytes, metadata } = outgoing;
    const deadline = call.timeoutMs < MAX_DEADLINE_MS ? Date.now() + call.timeoutMs : undefined;
    const answer = await new Promise<Buffer>((resolve, reject) => {
      const settle = (error: ServiceError | null, received?: Buffer): void =>
        error ? reject(this.#failure(error, outgoing, call)) : resolve(received ?? Buffer.alloc(0));
      watch(
        client.makeUnaryRequest(method.path, asBytes, asBytes, bytes, metadata, { deadline }, settle),
        call,
      );
    });
    return this.#open(operation, method, answer, call);
  }

  /** A stream has no deadline, since a task may run for days. Its pace is the reader's, by HTTP/2 flow control. */
  async *stream(operation: OperationName, request: object, call: TransportCall): AsyncIterable<unknown> {
    const outgoing = this.#prepare(operation, request, call);
    const { client, method, bytes, metadata } = outgoing;
    const frames = client.makeServerStreamRequest(method.path, asBytes, asBytes, bytes, metadata);
    watch(frames, call);
    // A failure is kept until the events before it have been read.
    let failed: StatusObject | undefined;
    frames.on("error", (error: ServiceError) => {
      failed = error;
    });
    let heard = false;
    try {
      for await (const frame of frames) {
        heard = true;
        yield this.#open(operation, method, frame, call);
      }
    } catch (error) {
      if (error !== failed) throw error;
    } finally {
      frames.cancel();
    }
    if (failed) throw this.#failure(failed, outgoing, call);
    if (!heard) throw noMessage(this.#url);
  }

  #connect(): Client {
    quietMetadata();
    const { hostname, port, protocol } = this.#origin;
    const address = `dns:///${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
    return new Client(address, this.#credentials, {
      "grpc.max_receive_message_length": this.#target.replyBytes ?? this.#target.limits.bytes,
      ...(this.#serverName && { "grpc.ssl_target_name_override": this.#serverName }),
      "grpc.client_idle_timeout_ms": IDLE_MS,
      // Whether a call is safe to repeat is the client's to say, not a DNS record's.
      "grpc.service_config_disable_resolution": 1,
      "grpc.use_local_subchannel_pool": 1,
      "grpc.enable_http_proxy": isLoopback(hostname) ? 0 : 1,
      "grpc.enable_channelz": 0,
    });
  }

  #prepare(operation: OperationName, request: object, call: TransportCall): Outgoing {
    const { version, limits } = this.#target;
    const json: object = JSON.parse(JSON.stringify(request));
    // Protobuf cannot carry a value of the wrong type to the agent, so it is refused here, in the agent's words.
    const valid = this.#validates ? readRequest(OPERATIONS[operation].request, json, limits) : json;
    const message = Object(version === V03 ? requestToV03(operation, valid, "proto") : valid);
    const method = this.#methods.get(operation);
    if (!method)
      throw new A2AError("UNSUPPORTED_OPERATION", `A2A ${version} has no ${operation}`, { url: this.#url });
    const { headers } = call;
    const metadata = toMetadata(headers);
    call.report?.({
      type: "request",
      method: method.path,
      url: this.#url,
      headers,
      body: JSON.stringify(message),
    });
    this.#client ??= this.#connect();
    return { client: this.#client, method, bytes: method.request.encode(message), metadata };
  }

  #open(operation: OperationName, { response }: GrpcMethod, bytes: Buffer, call: TransportCall): unknown {
    let message: object;
    try {
      message = response.decode(bytes, this.#target.limits.depth);
    } catch (fault) {
      throw invalidResponse(this.#url, `a message that ${messageOf(fault)}`);
    }
    call.report?.({ type: "frame", body: JSON.stringify(message) });
    return this.#target.version === V03 ? responseFromV03(operation, message, "proto") : message;
  }

  #failure(ended: StatusObject, { client, bytes }: Outgoing, call: TransportCall): A2AError {
    const { code, details, metadata } = ended;
    call.report?.({ type: "response", status: code, headers: metadata.getMap(), body: details });
    const limit = this.#target.replyBytes ?? this.#target.limits.bytes;
    const error = errorOfStatus(ended, { url: this.#url, limit, sentBytes: bytes.length });
    // A channel that could not connect fails every call for up to two minutes. A new one tries at once.
    if (wasNotSent(error) && this.#client === client) {
      this.#client = undefined;
      client.close();
    }
    return error;
  }
}

function watch(sent: ClientUnaryCall | ClientReadableStream<Buffer>, call: TransportCall): void {
  const { report } = call;
  call.onAbort(() => sent.cancel());
  if (report)
    sent.once("metadata", (headers: Metadata) =>
      report({ type: "response", status: 0, headers: headers.getMap() }),
    );
}

/** Calls an agent over gRPC. */
export const grpcTransport: TransportFactory = (target) => new GrpcTransport(target, true);

/** The same, but it sends an invalid request too, to see how an agent refuses it. Values must have their types. */
export const uncheckedGrpcTransport: TransportFactory = (target) => new GrpcTransport(target, false);
