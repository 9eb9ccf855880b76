// The calls to one interface. Each is made once, as it is given, and comes back with its traffic.

import type { Authorization } from "../auth/client/authorizer.ts";
import { tooLarge } from "../bindings/client-errors.ts";
import { httpTransport } from "../bindings/http/client-transport.ts";
import type { Traffic, Transport, TransportCall, TransportTarget } from "../bindings/transport.ts";
import { A2AError } from "../protocol/errors.ts";
import { failureOf } from "../protocol/fetch-bounded.ts";
import { EXTENSIONS_HEADER, VERSION_HEADER } from "../protocol/names.ts";
import {
  OPERATIONS,
  type OperationName,
  type RequestOf,
  type ResponseOf,
  type StreamingName,
  type UnaryName,
} from "../protocol/operations.ts";
import { readReply } from "../protocol/read.ts";
import type { StreamResponse } from "../protocol/types.ts";
import { V03, V03_EXTENSIONS_HEADER } from "../protocol/v03/names.ts";
import type { Recorder } from "./recorder.ts";
import type { Evidence } from "./verdicts.ts";

/** Who a call comes from. */
export interface Identity {
  authorize(signal: AbortSignal): Promise<Pick<Authorization, "headers" | "query">>;
  /** Its target holds the identity's certificate. */
  readonly target: TransportTarget;
  readonly transport: Transport;
}

/** How a call differs from a correct one by the caller. */
export interface Variation {
  as?: Identity;
  /** The `A2A-Version` to send, or `null` for none. */
  version?: string | null;
  withoutExtensions?: boolean;
  /** The request is wrong on purpose, so what comes back of it is not held against the agent. */
  invalid?: boolean;
}

/** What came of a call. */
export interface Outcome<Value = unknown> extends Evidence {
  readonly operation: OperationName;
  readonly variation: Variation;
  /** The answer, or a stream's events so far. */
  readonly value: Value | undefined;
  readonly error: A2AError | undefined;
  /** Each answer or event as the transport gave it, before it was read. */
  readonly replies: readonly unknown[];
  /** Unmasked, and so never for a report. */
  readonly traffic: readonly Traffic[];
}

/** The time that calls have. */
export interface Clock {
  /** Ends every call when it aborts. */
  signal: AbortSignal;
  /** How long an answer may take that needs no work of the agent's. */
  readonly answerMs: number;
  /** How long the agent may work on a message. */
  readonly workMs: number;
}

/** What a line is made from. */
interface LineOptions {
  readonly caller: Identity;
  /** The extensions that the card requires. */
  readonly extensions: readonly string[];
  readonly recorder: Recorder;
  readonly clock: Clock;
  /** Hears of every call. */
  onOutcome(outcome: Outcome): void;
}

/** After each event, says to go on, to hang up, or that the stream should now close. */
export type Listener = (event: StreamResponse) => "more" | "enough" | "last";

/** What a call ends with when the whole check has to stop. It says nothing of the agent. */
export const OUT_OF_TIME = new A2AError("TIMEOUT", "the check ran out of time");

const MAX_EVENTS = 10_000;

interface Attempt {
  identity: Identity;
  call: TransportCall;
  replies: unknown[];
  /** Gives the call this long from now. */
  allow(milliseconds: number): void;
}

/** A line to one interface. No call throws for what the agent does. */
export class Line {
  readonly #options: LineOptions;

  constructor(options: LineOptions) {
    this.#options = options;
  }

  unary<Name extends UnaryName>(
    operation: Name,
    request: RequestOf<Name> | object,
    variation: Variation = {},
  ): Promise<Outcome<ResponseOf<Name>>> {
    return this.#call(operation, variation, async ({ identity, call, replies }) => {
      replies.push(await identity.transport.unary(operation, this.#addressed(request), call));
      // A card has a reader of its own, which takes every version.
      const type = operation === "GetExtendedAgentCard" ? "Empty" : OPERATIONS[operation].response;
      return readReply(type, replies[0]) as ResponseOf<Name> | undefined;
    });
  }

  /** A stream that ends in time has no `error`. */
  async stream(
    operation: StreamingName,
    request: RequestOf<StreamingName>,
    listener: Listener,
    variation: Variation = {},
  ): Promise<Outcome<StreamResponse[]>> {
    const events: StreamResponse[] = [];
    const listen = async ({ identity, call, replies, allow }: Attempt): Promise<StreamResponse[]> => {
      let closing = false;
      for await (const batch of identity.transport.stream(operation, this.#addressed(request), call)) {
        for (const reply of [batch].flat()) {
          if (replies.push(reply) > MAX_EVENTS)
            throw new A2AError("PAYLOAD_TOO_LARGE", `the check reads at most ${MAX_EVENTS} events`);
          const event = readReply("StreamResponse", reply);
          if (!event) continue;
          events.push(event);
          const next = listener(event);
          if (next === "enough") return events;
          if (next === "last" && !closing) allow(this.#options.clock.answerMs);
          closing ||= next === "last";
        }
      }
      return events;
    };
    return this.#call(operation, variation, listen, events);
  }

  /** Posts text to a JSON-RPC interface. */
  post(body: string): Promise<Outcome> {
    return this.#call("GetTask", { invalid: true }, async ({ identity: { target }, call }) => {
      const { url } = target.interface;
      const transport = await httpTransport(target, {
        requests: () => [{ method: "POST", url, body }],
        isError: ({ error }) => Boolean(error),
        open: (_operation, json) => json,
      });
      return transport.unary("GetTask", {}, call);
    });
  }

  /** The cast is the point: a transport carries what it is given, valid or not. */
  #addressed(request: object): never {
    const { tenant } = this.#options.caller.target.interface;
    return (tenant ? { ...request, tenant } : request) as never;
  }

  #serviceParameters({ version, withoutExtensions }: Variation): Record<string, string> {
    const { caller, extensions } = this.#options;
    const spoken = caller.target.version;
    const extensionsHeader = spoken === V03 ? V03_EXTENSIONS_HEADER : EXTENSIONS_HEADER;
    return {
      ...(version !== null && { [VERSION_HEADER]: version ?? spoken }),
      ...(extensions.length > 0 && !withoutExtensions && { [extensionsHeader]: extensions.join(",") }),
    };
  }

  async #call<Value>(
    operation: OperationName,
    variation: Variation,
    make: (attempt: Attempt) => Promise<Value | undefined>,
    soFar?: Value,
  ): Promise<Outcome<Value>> {
    const { caller, recorder, clock, onOutcome } = this.#options;
    const identity = variation.as ?? caller;
    const traffic: Traffic[] = [];
    const replies: unknown[] = [];
    const own = new AbortController();
    const signal = AbortSignal.any([own.signal, clock.signal]);
    const timeoutMs = operation.startsWith("Send") ? clock.workMs : clock.answerMs;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const allow = (milliseconds: number): void => {
      clearTimeout(timer);
      const late = new A2AError("TIMEOUT", `no answer came in ${milliseconds / 1000} s`);
      timer = setTimeout(() => own.abort(late), milliseconds);
    };
    let size = 0;
    const report = (piece: Traffic): void => {
      const { interface: entry, limits } = identity.target;
      size += piece.body?.length ?? 0;
      if (size > limits.bytes) own.abort(tooLarge(entry.url, limits.bytes));
      else traffic.push(piece);
    };

    let value = soFar;
    let error: A2AError | undefined;
    try {
      signal.throwIfAborted();
      allow(timeoutMs);
      const { headers, query } = await identity.authorize(signal);
      signal.throwIfAborted();
      const call: TransportCall = {
        headers: { ...headers, ...this.#serviceParameters(variation) },
        query,
        confidential: query !== undefined || Object.keys(headers).length > 0,
        timeoutMs,
        signal,
        onAbort: (stop) => signal.addEventListener("abort", stop, { once: true }),
        report,
      };
      value = await make({ identity, call, replies, allow });
      // A stream that is torn down can look like one that ended.
      signal.throwIfAborted();
    } catch (thrown) {
      const cause: unknown = signal.aborted ? signal.reason : thrown;
      // An agent's id or URI may be one that no request can carry. The check must still go on to its cancelling.
      error =
        cause instanceof A2AError
          ? cause
          : new A2AError("UNAVAILABLE", `the check could not make the call: ${failureOf(cause)}`, { cause });
    } finally {
      clearTimeout(timer);
    }
    const outcome = { operation, variation, value, error, replies, traffic, wire: recorder.record(traffic) };
    onOutcome(outcome);
    return outcome;
  }
}
