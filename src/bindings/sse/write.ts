// A stream's events as Server-Sent Events.

import type { A2AError } from "../../protocol/errors.ts";
import type { Exchange, ResponseStream } from "../http/exchange.ts";
import { unwatch, type Watched, watch } from "../http/pulse.ts";
import { type Envelope, sendFailure } from "../http/reply.ts";
import type { EventSink, Subscription } from "../service.ts";

const HEARTBEAT = ": keep-alive\n\n";

/** Stands between a subscription and its response, which begins with the first event: until then an error is plain. */
export class EventStream implements EventSink, Subscription, Watched {
  place = -1;
  readonly #exchange: Exchange;
  readonly #envelope: Envelope;
  #response: ResponseStream | undefined;
  #subscription: Subscription | undefined;
  #full = false;
  #closed = false;

  constructor(exchange: Exchange, envelope: Envelope) {
    this.#exchange = exchange;
    this.#envelope = envelope;
  }

  /** Takes the subscription that feeds this stream. It may have written already, and the peer may have gone. */
  follow(subscription: Subscription): void {
    if (!this.#response && !this.#closed) this.#put(HEARTBEAT);
    if (this.#closed) {
      subscription.close();
      return;
    }
    this.#subscription = subscription;
    watch(this);
    // The response may have drained before there was a subscription to tell.
    if (!this.#full) subscription.resume();
  }

  write(events: readonly string[]): boolean {
    if (events.length === 0) return !this.#full;
    const { before, after } = this.#envelope;
    return this.#put(`data: ${before}${events.join(`${after}\n\ndata: ${before}`)}${after}\n\n`);
  }

  end(): void {
    if (!this.#response) this.#put(HEARTBEAT);
    if (!this.#closed) this.#response?.end();
    this.#finish();
  }

  fail(error: A2AError): void {
    if (this.#closed) return;
    const { status, body } = this.#envelope.failure(error);
    const { expectsStream } = this.#envelope;
    if (this.#response || (status === 200 && expectsStream)) {
      this.#put(`${expectsStream ? "" : "event: error\n"}data: ${body}\n\n`);
      this.#response?.end();
    } else sendFailure(this.#exchange, this.#envelope, error);
    this.#finish();
  }

  resume(): void {
    if (!this.#full) return;
    this.#full = false;
    this.#subscription?.resume();
  }

  close(): void {
    const subscription = this.#subscription;
    this.#finish();
    subscription?.close();
  }

  pulse(): void {
    if (!this.#full) this.#put(HEARTBEAT);
  }

  #put(text: string): boolean {
    if (!this.#response && !this.#closed) {
      // These keep caches, compressors and nginx from holding events back.
      this.#exchange.setHeader("cache-control", "no-cache, no-transform");
      this.#exchange.setHeader("x-accel-buffering", "no");
      this.#response = this.#exchange.open("text/event-stream", this);
    }
    this.#full = this.#closed || !this.#response?.write(text);
    return !this.#full;
  }

  #finish(): void {
    this.#closed = true;
    this.#subscription = undefined;
    unwatch(this);
  }
}
