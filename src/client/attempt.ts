// One try at one request: its headers, its time-out, and the caller's signal.

import type { Authorization } from "../auth/client/authorizer.ts";
import type { TransportCall } from "../bindings/transport.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import type { TracedCall } from "../telemetry/client.ts";
import type { Reporter } from "./observe.ts";
import { onlookers } from "./onlookers.ts";
import type { ConnectOptions, HeaderValues, Observation } from "./options.ts";
import { startTimer, watchAbort } from "./waits.ts";

/** What a try is made from. */
export interface AttemptPlan {
  readonly operation: Observation["operation"];
  readonly url: string;
  /** The service parameters. The try takes this object over. */
  readonly headers: Record<string, string>;
  readonly authorization: Authorization;
  readonly timeoutMs: number;
  readonly signal: AbortSignal | undefined;
}

/** Adds a caller's headers, and notes their names. No error here shows a value. */
function addHeaders(headers: Record<string, string>, given: HeaderValues | undefined, names: string[]): void {
  if (!given) return;
  const entries = Symbol.iterator in given ? [...new Headers(given as HeadersInit)] : Object.entries(given);
  for (const [name, value] of entries) {
    if (value === undefined) continue;
    const text = String(value).trim();
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t -~]/.test(text))
      throw new TypeError(`The header ${quote(name)} needs a plain name, and one line of printable ASCII`);
    headers[name.toLowerCase()] = text;
    names.push(name.toLowerCase());
  }
}

/** A `TransportCall` that costs one timer. Call `end` when it is over. */
export class Attempt implements TransportCall {
  readonly headers: Record<string, string>;
  readonly query: TransportCall["query"];
  readonly confidential: boolean;
  readonly timeoutMs: number;
  readonly report: Reporter | undefined;
  readonly #plan: AttemptPlan;
  readonly #traced: TracedCall | undefined;
  readonly #unwatch: (() => void) | undefined;
  #controller: AbortController | undefined;
  #stop: (() => void) | undefined;
  #reject: ((reason: unknown) => void) | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #aborted: { reason: unknown } | undefined;

  constructor(plan: AttemptPlan, { headers: own, observe }: ConnectOptions, extra?: HeaderValues) {
    const { headers, authorization, signal } = plan;
    signal?.throwIfAborted();
    // Any header of the caller's may be a credential.
    const unshown: string[] = [];
    addHeaders(headers, typeof own === "function" ? own() : own, unshown);
    for (const name in authorization.headers) {
      headers[name] = authorization.headers[name] ?? "";
      unshown.push(name);
    }
    addHeaders(headers, extra, unshown);
    this.confidential = unshown.length > 0 || authorization.query !== undefined;
    this.headers = headers;
    this.query = authorization.query;
    this.timeoutMs = plan.timeoutMs;
    this.#traced = onlookers.traceCall?.(plan);
    this.report = observe && onlookers.reporter?.(observe, plan, unshown);
    this.#plan = plan;
    this.#unwatch = signal && watchAbort(signal, () => this.#abort(signal.reason));
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#aborted) this.#controller.abort(this.#aborted.reason);
    return this.#controller.signal;
  }

  onAbort(stop: () => void): void {
    this.#stop = stop;
    if (this.#aborted) stop();
  }

  /** Waits for the transport, but no longer than the time-out or the caller allows, whatever the transport does. */
  wait<T>(pending: Promise<T>, withinMs = this.timeoutMs): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      if (this.#aborted) reject(this.#aborted.reason);
      const timer = startTimer(() => {
        const { url, operation } = this.#plan;
        const message = `${url} was silent for ${withinMs / 1000} s in ${operation}. Raise timeout to wait longer`;
        this.#abort(new A2AError("TIMEOUT", message, { url }));
      }, withinMs);
      this.#timer = timer;
      pending.then((value) => {
        clearTimeout(timer);
        resolve(value);
      }, reject);
    });
  }

  /** Tells the observer and the tracer why the try failed. */
  failed(error: unknown): void {
    this.#traced?.failed(error);
    this.report?.({ type: "error", body: error instanceof Error ? error.message : String(error) });
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#unwatch?.();
    this.#traced?.end();
  }

  #abort(reason: unknown): void {
    this.#aborted ??= { reason };
    this.#reject?.(reason);
    this.#controller?.abort(reason);
    this.#stop?.();
  }
}
