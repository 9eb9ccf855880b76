// The services that tools expect beside any gRPC service: health checking and server reflection.

import { type Server, type ServerDuplexStream, status } from "@grpc/grpc-js";
import { quote, toWireError } from "../../protocol/errors.ts";
import { sendable } from "../failure.ts";
import { codecOf } from "./codec.ts";
import { describeFile, importsOf, symbolsOf, WELL_KNOWN } from "./descriptors.ts";
import { receiveRequest } from "./request.ts";
import { list, methodPath, oneof, type Schema, serviceName, single } from "./schema.ts";
import { ERROR_DETAILS, toStatus } from "./status.ts";

type Fields = Record<string, unknown>;
type Call = ServerDuplexStream<Fields, Fields>;

const health = { request: "HealthCheckRequest", response: "HealthCheckResponse" };
const HEALTH: Schema = {
  file: "grpc/health/v1/health.proto",
  package: "grpc.health.v1",
  messages: {
    HealthCheckRequest: { service: single(1) },
    HealthCheckResponse: { status: single(1, "ServingStatus") },
  },
  enums: { ServingStatus: ["UNKNOWN", "SERVING", "NOT_SERVING", "SERVICE_UNKNOWN"] },
  service: { name: "Health", methods: { Check: health, Watch: { ...health, streaming: true } } },
};

/** Older tools know only `v1alpha`, which differs in nothing but its name. */
const REFLECTION = ["v1", "v1alpha"].map(
  (version): Schema => ({
    file: `grpc/reflection/${version}/reflection.proto`,
    package: `grpc.reflection.${version}`,
    messages: {
      ServerReflectionRequest: {
        host: single(1),
        fileByFilename: oneof(3),
        fileContainingSymbol: oneof(4),
        allExtensionNumbersOfType: oneof(6),
        listServices: oneof(7),
      },
      ServerReflectionResponse: {
        validHost: single(1),
        originalRequest: single(2, "ServerReflectionRequest"),
        fileDescriptorResponse: oneof(4, "FileDescriptorResponse"),
        allExtensionNumbersResponse: oneof(5, "ExtensionNumberResponse"),
        listServicesResponse: oneof(6, "ListServiceResponse"),
        errorResponse: oneof(7, "ErrorResponse"),
      },
      FileDescriptorResponse: { fileDescriptorProto: list(1, "bytes") },
      ExtensionNumberResponse: { baseTypeName: single(1) },
      ListServiceResponse: { service: list(1, "ServiceResponse") },
      ServiceResponse: { name: single(1) },
      ErrorResponse: { errorCode: single(1, "int32"), errorMessage: single(2) },
    },
    service: {
      name: "ServerReflection",
      methods: {
        ServerReflectionInfo: {
          request: "ServerReflectionRequest",
          response: "ServerReflectionResponse",
          streaming: "both",
        },
      },
    },
  }),
);

/** These services answer anyone, and their requests hold no more than a name. */
const MAX_REQUEST_BYTES = 4096;

/** How long a reflection stream may go without a request. Tools open another when they need it. */
const REFLECTION_IDLE_MS = 120_000;

/**
 * grpc-js has one size limit for a whole server, and no public way to lower it for a call. These are the two copies
 * that a call keeps: for a message as it is sent, and once it is decompressed.
 */
function limitRequests(call: Call): void {
  const inner = Object(Reflect.get(call, "call"));
  inner.maxReceiveMessageSize = MAX_REQUEST_BYTES;
  Object(inner.decoder).maxReadMessageLength = MAX_REQUEST_BYTES;
}

/** Each method is registered as a stream both ways, so that its handler starts before anything has been read. */
function register(server: Server, schema: Schema, handlers: Record<string, (call: Call) => unknown>): void {
  for (const [name, { request, response }] of Object.entries(schema.service?.methods ?? {})) {
    const [{ encode }, { decode }] = [codecOf(schema, response), codecOf(schema, request)];
    const handle = async (call: Call): Promise<void> => {
      limitRequests(call);
      try {
        await handlers[name]?.(call);
      } catch (error) {
        call.emit("error", toStatus(toWireError(sendable(error))));
      }
    };
    server.register(methodPath(schema, name), handle, encode, decode, "bidi");
  }
}

/** How often `Watch` asks whether the server is ready. */
const WATCH_INTERVAL_MS = 1000;

/** What the standard services report on. */
export interface Served {
  readonly schemas: readonly Schema[];
  /** Whether the server can take calls. It never rejects. */
  ready(): Promise<boolean> | boolean;
  /** Aborts when the server begins to close. */
  readonly closing: AbortSignal;
}

/** Serves `grpc.health.v1.Health`, for the server as a whole and for each of its services. */
export function serveHealth(server: Server, { schemas, ready, closing }: Served): void {
  const known = new Set<unknown>([undefined, "", ...schemas.map(serviceName)]);
  const statusOf = async ({ service }: Fields): Promise<string> =>
    !known.has(service) ? "SERVICE_UNKNOWN" : (await ready()) && !closing.aborted ? "SERVING" : "NOT_SERVING";
  const watchers = new Set<() => void>();
  closing.addEventListener("abort", () => {
    for (const tell of watchers) tell();
  });
  register(server, HEALTH, {
    async Check(call) {
      const request = await receiveRequest<Fields>(call);
      if (!known.has(request.service))
        return call.emit("error", {
          code: status.NOT_FOUND,
          details: `No service is named ${quote(request.service)}`,
        });
      call.write({ status: await statusOf(request) });
      return call.end();
    },
    async Watch(call) {
      const request = await receiveRequest<Fields>(call);
      if (call.destroyed) return;
      let told: string | undefined;
      const tell = async (): Promise<void> => {
        const now = await statusOf(request);
        if (!call.writable) return;
        if (now !== told) call.write({ status: now });
        told = now;
        if (closing.aborted) call.end();
      };
      const timer = setInterval(tell, WATCH_INTERVAL_MS).unref();
      watchers.add(tell);
      call.once("close", () => {
        clearInterval(timer);
        watchers.delete(tell);
      });
      void tell();
    },
  });
}

/** Serves reflection, so that a tool such as grpcurl needs no `.proto` file. */
export function serveReflection(server: Server, { schemas }: Served): void {
  const services = [...schemas, HEALTH, ...REFLECTION];
  const files = [...services, ...WELL_KNOWN, ERROR_DETAILS];
  const defines = (file: Schema, symbol: unknown): boolean =>
    symbolsOf(file).some((name) => `${symbol}.`.startsWith(`${name}.`));

  function answer(request: Fields): Fields {
    const {
      listServices,
      fileByFilename,
      fileContainingSymbol,
      allExtensionNumbersOfType: extended,
    } = request;
    if (listServices !== undefined)
      return { listServicesResponse: { service: services.map((file) => ({ name: serviceName(file) })) } };
    const symbol = fileContainingSymbol ?? extended;
    const found = files.find((file) => file.file === fileByFilename || defines(file, symbol));
    if (!found) {
      const errorMessage = `No file or symbol is named ${quote(fileByFilename ?? symbol)}`;
      return { errorResponse: { errorCode: status.NOT_FOUND, errorMessage } };
    }
    if (extended) return { allExtensionNumbersResponse: { baseTypeName: extended } };
    const fileDescriptorProto = [found, ...importsOf(found)].map((file) =>
      describeFile(file).toString("base64"),
    );
    return { fileDescriptorResponse: { fileDescriptorProto } };
  }

  function ServerReflectionInfo(call: Call): void {
    const idle = setTimeout(() => call.pause().end(), REFLECTION_IDLE_MS).unref();
    call.once("close", () => clearTimeout(idle));
    call.on("data", (request: Fields) => {
      idle.refresh();
      if (!call.write({ validHost: request.host, originalRequest: request, ...answer(request) }))
        call.pause();
    });
    call.on("drain", () => call.resume()).on("end", () => call.end());
  }
  for (const schema of REFLECTION) register(server, schema, { ServerReflectionInfo });
}
