// Makes one request of an agent: credentials, time-out, retries, the next interface, and a checked reply.

import type { Authorization, Authorizer } from "../auth/client/authorizer.ts";
import { connectionLost, wasNotSent } from "../bindings/client-errors.ts";
import type { Transport } from "../bindings/transport.ts";
import type { AgentCard } from "../protocol/card-types.ts";
import { CLIENT_FIELDS } from "../protocol/client-fields.ts";
import { A2AError } from "../protocol/errors.ts";
import type { MessageName, Messages } from "../protocol/fields.ts";
import { isUuid } from "../protocol/ids.ts";
import { WIRE_LIMITS, type WireLimits } from "../protocol/limits.ts";
import { EXTENSIONS_HEADER, REPEATS_EXTENSION, VERSION_HEADER } from "../protocol/names.ts";
import type {
  OPERATIONS,
  OperationName,
  RequestOf,
  ResponseOf,
  StreamingName,
  UnaryName,
} from "../protocol/operations.ts";
import { readReplyIn } from "../protocol/read.ts";
import type { StreamResponse } from "../protocol/types.ts";
import { Attempt } from "./attempt.ts";
import { ANONYMOUS } from "./authorize.ts";
import { REQUEST_TIMEOUT_MS } from "./discovery/request.ts";
import type { Endpoint } from "./interfaces.ts";
import { lacksOnlooker, loadOnlookers } from "./onlookers.ts";
import type { CallOptions, ConnectOptions } from "./options.ts";
import { MAX_RESULT_BYTES } from "./progress.ts";
import { beforeRetry, timeoutOr } from "./waits.ts";

/** How long an agent may stay silent while it works. */
export const WORK_TIMEOUT_MS = 300_000;

/** The responses that are read here. A page need not download the operation table for them, and the compiler holds them to it. */
const RESPONSES = {
  SendMessage: "SendMessageResponse",
  GetTask: "Task",
  ListTasks: "ListTasksResponse",
  CancelTask: "Task",
  CreateTaskPushNotificationConfig: "TaskPushNotificationConfig",
  GetTaskPushNotificationConfig: "TaskPushNotificationConfig",
  ListTaskPushNotificationConfigs: "ListTaskPushNotificationConfigsResponse",
} satisfies { [Name in UnaryName]?: (typeof OPERATIONS)[Name]["response"] };

/** The options of a request. Those who retry by themselves set `retries`. */
export interface RequestOptions extends CallOptions {
  retries?: number;
  /** How soon a stream's first event must come, whatever other signs of life there are. */
  openWithinMs?: number;
}

/** One request, through all its tries. */
interface Call {
  readonly operation: OperationName;
  readonly request: RequestOf<OperationName>;
  readonly options: RequestOptions;
  endpoint: Endpoint;
  authorization?: Authorization;
  failures: number;
  /** The interfaces that failed since the last wait, and the first of their errors. */
  passed?: { endpoints: Endpoint[]; error: A2AError };
  reauthorized?: boolean;
}

/** The way to one agent. It holds no socket of its own, and needs no closing. */
export class Connection {
  card: AgentCard;
  readonly options: ConnectOptions;
  /** The interface that answered last, or else the best. */
  endpoint: Endpoint;
  readonly #endpoints: readonly Endpoint[];
  readonly #authorizer: Authorizer | undefined;
  readonly #limits: WireLimits;
  readonly #timeoutMs: number;

  constructor(
    card: AgentCard,
    endpoints: [Endpoint, ...Endpoint[]],
    authorizer: Authorizer | undefined,
    options: ConnectOptions,
  ) {
    this.card = card;
    this.options = options;
    this.endpoint = endpoints[0];
    this.#endpoints = endpoints;
    this.#authorizer = authorizer;
    const {
      bytes = WIRE_LIMITS.bytes,
      depth = WIRE_LIMITS.depth,
      idLength = WIRE_LIMITS.idLength,
    } = options.limits ?? {};
    this.#limits = { ...WIRE_LIMITS, bytes, depth, idLength };
    this.#timeoutMs = timeoutOr(0, options.timeout);
  }

  /** Calls an operation, and gives its checked response. */
  async unary<Name extends keyof typeof RESPONSES>(
    operation: Name,
    request: RequestOf<Name>,
    options: RequestOptions = {},
  ): Promise<ResponseOf<Name>> {
    const json = await this.unchecked(operation, request, options);
    const type = RESPONSES[operation];
    const response = this.#read(type, json ?? {});
    // It has been read as the type that this operation answers with.
    if (response) return response as ResponseOf<Name>;
    const { url } = this.endpoint.interface;
    throw new A2AError("INVALID_AGENT_RESPONSE", `${url} answered with neither a task nor a message`, {
      url,
    });
  }

  /** Calls an operation, and gives its response as it came. */
  async unchecked(
    operation: UnaryName,
    request: RequestOf<UnaryName>,
    options: RequestOptions = {},
  ): Promise<unknown> {
    const call: Call = { operation, request, options, endpoint: this.endpoint, failures: 0 };
    for (;;) {
      let attempt: Attempt | undefined;
      try {
        const transport = this.#ready(call) ?? (await this.#prepare(call));
        attempt = this.#attempt(call);
        const json = await attempt.wait(transport.unary(operation, withTenant(request, call), attempt));
        this.#answered(call);
        return json;
      } catch (error) {
        attempt?.failed(error);
        await this.#recover(call, error);
      } finally {
        attempt?.end();
      }
    }
  }

  /** Opens a stream, and yields its checked events in the groups that they arrive in. Only the opening is retried. */
  async *stream<Name extends StreamingName>(
    operation: Name,
    request: RequestOf<Name>,
    options: RequestOptions = {},
  ): AsyncGenerator<StreamResponse[]> {
    const call: Call = { operation, request, options, endpoint: this.endpoint, failures: 0 };
    for (let heard = false; !heard; ) {
      let attempt: Attempt | undefined;
      let arrivals: AsyncIterator<unknown> | undefined;
      try {
        const transport = this.#ready(call) ?? (await this.#prepare(call));
        attempt = this.#attempt(call);
        arrivals = transport.stream(operation, withTenant(request, call), attempt)[Symbol.asyncIterator]();
        const openBy = Date.now() + (options.openWithinMs ?? Number.POSITIVE_INFINITY);
        for (;;) {
          const next: IteratorResult<unknown> = await attempt.wait(
            arrivals.next(),
            heard ? undefined : Math.max(1, Math.min(attempt.timeoutMs, openBy - Date.now())),
          );
          if (next.done) break;
          const events: StreamResponse[] = [];
          for (const json of Array.isArray(next.value) ? next.value : [next.value]) {
            const event = this.#read("StreamResponse", json);
            if (event) events.push(event);
          }
          if (events.length === 0) continue;
          heard = true;
          this.#answered(call);
          yield events;
        }
        if (!heard)
          throw connectionLost(call.endpoint.interface.url, "the stream ended before its first event");
      } catch (error) {
        attempt?.failed(error);
        if (heard) throw error;
        await this.#recover(call, error);
      } finally {
        attempt?.end();
        // A transport that is stuck would never finish returning.
        arrivals?.return?.().catch(() => {});
      }
    }
  }

  #read<Type extends MessageName>(type: Type, json: unknown): Messages[Type] | undefined {
    try {
      return readReplyIn(CLIENT_FIELDS, type, json, this.#limits);
    } catch (error) {
      if (!(error instanceof A2AError)) throw error;
      const { url } = this.endpoint.interface;
      throw new A2AError(
        error.code,
        error.message.replace("The agent", () => url),
        { url },
      );
    }
  }

  /** The transport, when nothing has to be waited for first. */
  #ready(call: Call): Transport | undefined {
    return this.#authorizer || lacksOnlooker(this.options) ? undefined : call.endpoint.transport;
  }

  async #prepare(call: Call): Promise<Transport> {
    const { endpoint, options } = call;
    call.authorization = undefined;
    await loadOnlookers(this.options);
    call.authorization = await this.#authorizer?.authorize(endpoint.target, options.signal);
    const certificate = call.authorization?.certificate;
    const { tls, fetch } = this.options;
    endpoint.transport ??= await endpoint.factory({
      interface: endpoint.interface,
      version: endpoint.version,
      limits: this.#limits,
      replyBytes: this.options.limits?.bytes ?? MAX_RESULT_BYTES,
      tls: certificate ? { ...tls, ...certificate } : tls,
      fetch,
    });
    return endpoint.transport;
  }

  #attempt({ operation, endpoint, options, authorization = ANONYMOUS }: Call): Attempt {
    if (!endpoint.named && (this.options.headers || options.headers)) {
      const { origin: url } = endpoint;
      const message = `The headers were not given for ${url}. If you trust it with them, add it to credentials.origins`;
      throw new A2AError("UNAUTHENTICATED", message, { url });
    }
    const headers: Record<string, string> = { [VERSION_HEADER]: endpoint.version };
    if (this.options.extensions || options.extensions) {
      const uris = new Set([...(this.options.extensions ?? []), ...(options.extensions ?? [])]);
      if (uris.size > 0)
        headers[(endpoint.version === "0.3" ? "x-" : "") + EXTENSIONS_HEADER] = [...uris].join(",");
    }
    const works = /^(Send|Subscribe)/.test(operation);
    const usual = this.#timeoutMs || (works ? WORK_TIMEOUT_MS : REQUEST_TIMEOUT_MS);
    const timeoutMs = timeoutOr(usual, options.timeout);
    const plan = {
      operation,
      url: endpoint.interface.url,
      headers,
      authorization,
      timeoutMs,
      signal: options.signal,
    };
    return new Attempt(plan, this.options, options.headers);
  }

  #answered({ endpoint }: Call): void {
    endpoint.proven = true;
    this.endpoint = endpoint;
  }

  /** Whether a request that the agent has already taken does no harm when it comes again. */
  #repeatable({ request, authorization }: Call): boolean {
    if ("url" in request) return Boolean(request.id);
    if (!("message" in request)) return true;
    const known = isUuid(request.message.messageId) || Object.keys(authorization?.headers ?? {}).length > 0;
    return known && (this.card.capabilities.extensions ?? []).some(({ uri }) => uri === REPEATS_EXTENSION);
  }

  /** Makes the call ready for its next try, or throws. */
  async #recover(call: Call, error: unknown): Promise<void> {
    const { endpoint, options } = call;
    if (!(error instanceof A2AError) || options.signal?.aborted) throw error;
    if (error.code === "UNAUTHENTICATED" && !call.reauthorized && call.authorization?.refused()) {
      call.reauthorized = true;
      return;
    }
    const repeatable = this.#repeatable(call);
    const unreachable = wasNotSent(error);
    // A card may list an interface that is not served. Of one that has worked, these errors are about the call.
    const unserved =
      !endpoint.proven &&
      (/^(METHOD_NOT_FOUND|VERSION_NOT_SUPPORTED|UNAVAILABLE)$/.test(error.code) ||
        (repeatable && error.code === "CONNECTION_FAILED"));
    if (unreachable || unserved) {
      call.passed ??= { endpoints: [], error };
      const { endpoints } = call.passed;
      // An outage is the whole host's. Going on there could end on an older version, just as the host comes back.
      const hostIsDown = error.code === "CONNECTION_FAILED" || error.code === "UNAVAILABLE";
      endpoints.push(
        ...this.#endpoints.filter(
          (other) => other === endpoint || (hostIsDown && other.origin === endpoint.origin),
        ),
      );
      const next = this.#endpoints.find((other) => !endpoints.includes(other));
      if (next) {
        call.endpoint = next;
        return;
      }
    }
    const reported = (unreachable || unserved) && call.passed ? call.passed.error : error;
    call.passed = undefined;
    call.endpoint = this.endpoint;
    await beforeRetry(
      reported,
      repeatable,
      call.failures++,
      options.retries ?? this.options.retries,
      options.signal,
    );
  }
}

function withTenant<Request extends { tenant?: string }>(request: Request, { endpoint }: Call): Request {
  // 0.3 has no such field, so there the URL must say all.
  const tenant = endpoint.version === "0.3" ? undefined : endpoint.interface.tenant;
  return tenant && request.tenant === undefined ? { ...request, tenant } : request;
}
