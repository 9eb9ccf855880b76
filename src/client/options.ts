// What a caller can set: on a connection, on a call, and on following a task.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Credentials } from "../auth/client/credentials.ts";
import type { TlsOptions, Traffic, TransportFactory } from "../bindings/transport.ts";
import type { Trust } from "../card/verify/types.ts";
import type { Duration } from "../protocol/duration.ts";
import { quote } from "../protocol/errors.ts";
import type { WireLimits } from "../protocol/limits.ts";
import type { OperationName } from "../protocol/operations.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import type { JsonObject, StreamResponse, Task, TaskPushNotificationConfig } from "../protocol/types.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";
import type { Receiver } from "../push/receiver.ts";

/** HTTP headers or gRPC metadata. An `undefined` value is left out. */
export type HeaderValues = Readonly<Record<string, string | undefined>>;

/** A request, a response, a frame of a stream, or a try that failed. Credentials are masked. */
export interface Observation extends Omit<Traffic, "type"> {
  type: Traffic["type"] | "error";
  /** The same for everything that belongs to one try at one call. */
  call: number;
  operation: OperationName | "GetAgentCard";
  /** When it happened, in milliseconds since 1970. */
  time: number;
  /** The time since the try began. */
  elapsedMs: number;
}

/** The options of `connect`. */
export interface ConnectOptions {
  credentials?: Credentials;
  /** Whose signature the card must bear. With it, a card that is not verified is refused. */
  trust?: Trust;
  /** On Node: the authorities to trust, and a certificate to present to any host. */
  tls?: TlsOptions;
  /** Uses only interfaces of this version. */
  version?: ProtocolVersion;
  /** Uses only interfaces of this binding, or of these, in this order of preference. */
  binding?: string | readonly string[];
  /** Transports for custom bindings, by the name that cards give them. */
  transports?: Readonly<Record<string, TransportFactory>>;
  /** The URIs of the extensions to ask for on every call. */
  extensions?: readonly string[];
  /** Headers for every request, or a function that gives them for each. They go only to the origins that credentials may. */
  headers?: HeaderValues | (() => HeaderValues);
  /** How long an agent may stay silent. By default 30 s, and 5 minutes after a message or on a stream. */
  timeout?: Duration;
  /** How often a request that is safe to repeat is tried again. The default is 4. */
  retries?: number;
  /** How long to keep trying when the agent is lost while a task is followed. The default is 2 minutes. */
  reconnectFor?: Duration;
  /** The bounds on one reply or event: 32 MiB, a nesting of 64, and 1,024 characters an id. */
  limits?: Partial<Omit<WireLimits, "parts">>;
  /** `false` fetches the card even when a fresh copy is held. */
  cache?: boolean;
  /** Makes the HTTP requests, in place of `node:http` or the global `fetch`. */
  fetch?: typeof fetch;
  /** Told of all traffic. */
  observe?: (observation: Observation) => void;
  /** Aborts `connect` itself. */
  signal?: AbortSignal;
}

/** The options of any call. */
export interface CallOptions {
  /** Stops the call, which rejects with the signal's reason. The task goes on unless it is cancelled. */
  signal?: AbortSignal;
  /** For an operation, replaces the connection's `timeout`. For following a task, bounds the whole wait. */
  timeout?: Duration;
  headers?: HeaderValues;
  /** Extensions to ask for beside the connection's. */
  extensions?: readonly string[];
}

/** What a result must satisfy. One that does not is `INVALID_AGENT_RESPONSE`, or `PAYLOAD_TOO_LARGE`. */
export interface Expectation<Data> {
  /** The media types that its parts may have. Wildcards work. */
  mediaTypes?: readonly string[];
  /** The size of all its content. The default is 256 MiB. */
  maxBytes?: number;
  /** Checks the data of a completed task or a direct message, and gives `result.data`. */
  schema?: StandardSchemaV1<unknown, Data>;
}

/** The options of following a task to its end or its next pause. */
export interface FollowOptions<Data = unknown> extends CallOptions {
  /** By default a stream if the card offers one, else polling. `false` gives the task as it first stands. */
  wait?: "stream" | "poll" | false;
  /** A receiver to wait at. A plain config is only registered, and the wait is as `wait` says. */
  webhook?: Pick<Receiver, "open"> | TaskPushNotificationConfig;
  /** The longest time between two polls. The default is 2 s, and a minute beside a receiver. */
  pollInterval?: Duration;
  /** The most messages of history that the task should hold. */
  historyLength?: number;
  expect?: Expectation<Data>;
  /** Called once, as soon as the agent has named the task. */
  onTask?: (task: Task) => void;
  /** Called with each event. */
  onEvent?: (event: StreamResponse) => void;
}

/** The options of `send` and `stream`. */
export interface SendOptions<Data = unknown> extends FollowOptions<Data> {
  /** The default is a new UUID. An agent that recognises repeats runs the same message once. */
  messageId?: string;
  contextId?: string;
  /** The paused task that the message answers. */
  taskId?: string;
  /** The id of the skill to ask for, sent as `metadata.skillId`. */
  skill?: string;
  /** The default is `expect.mediaTypes`. */
  acceptedOutputModes?: readonly string[];
  referenceTaskIds?: readonly string[];
  /** The message's metadata. */
  metadata?: JsonObject;
  /** The metadata of the request around the message. */
  requestMetadata?: JsonObject;
}

const CONNECT_OPTIONS = [
  "credentials",
  "trust",
  "tls",
  "version",
  "binding",
  "transports",
  "extensions",
  "headers",
  "timeout",
  "retries",
  "reconnectFor",
  "limits",
  "cache",
  "fetch",
  "observe",
  "signal",
] satisfies (keyof ConnectOptions)[];

const SEND_OPTIONS = [
  "signal",
  "timeout",
  "headers",
  "extensions",
  "wait",
  "webhook",
  "pollInterval",
  "historyLength",
  "expect",
  "onTask",
  "onEvent",
  "messageId",
  "contextId",
  "taskId",
  "skill",
  "acceptedOutputModes",
  "referenceTaskIds",
  "metadata",
  "requestMetadata",
] satisfies (keyof SendOptions)[];

function checkCounts(counts: object, prefix = ""): void {
  for (const [name, count] of Object.entries(counts)) {
    if (count !== undefined && !(typeof count === "number" && count >= 0))
      throw new TypeError(`${prefix}${name} must be a number from 0, not ${quote(count)}`);
  }
}

function checkLists(lists: object): void {
  for (const [name, list] of Object.entries(lists))
    if (list !== undefined && !Array.isArray(list))
      throw new TypeError(`${name} must be a list, not ${quote(list)}`);
}

/** Throws a `TypeError` for an option of `connect` that would otherwise be ignored, or misread. */
export function checkConnectOptions(options: ConnectOptions): void {
  refuseUnknownKeys(options, CONNECT_OPTIONS, "connect");
  const { limits = {}, retries, extensions, version = "1.0" } = options;
  refuseUnknownKeys(limits, ["bytes", "depth", "idLength"], "limits");
  checkCounts(limits, "limits.");
  checkCounts({ retries });
  checkLists({ extensions });
  if (version !== "1.0" && version !== "0.3")
    throw new TypeError(`version must be the text "1.0" or "0.3", not ${quote(version)}`);
}

/** The same for the options of `send` and `stream`. */
export function checkSendOptions(options: SendOptions): void {
  refuseUnknownKeys(options, SEND_OPTIONS, "A call");
  const { wait, expect = {}, extensions, acceptedOutputModes } = options;
  refuseUnknownKeys(expect, ["mediaTypes", "maxBytes", "schema"], "expect");
  checkCounts({ maxBytes: expect.maxBytes }, "expect.");
  checkLists({ extensions, acceptedOutputModes, "expect.mediaTypes": expect.mediaTypes });
  if (expect.schema && !expect.schema["~standard"])
    throw new TypeError("expect.schema must be a Standard Schema, such as one of zod");
  if (wait && wait !== "stream" && wait !== "poll")
    throw new TypeError(`wait must be "stream", "poll" or false, not ${quote(wait)}`);
}
