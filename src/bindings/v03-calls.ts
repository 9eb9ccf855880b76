// Protocol 0.3 at the server's edge: a call is translated on its way in, and its answers on their way out.

import { parseOwn } from "../protocol/json.ts";
import type { WireLimits } from "../protocol/limits.ts";
import type { OperationName } from "../protocol/operations.ts";
import type { StreamResponse } from "../protocol/types.ts";
import type { Dialect } from "../protocol/v03/names.ts";
import { requestFromV03, sentParts } from "../protocol/v03/requests.ts";
import { eventToV03, isFinal, responseToV03 } from "../protocol/v03/responses.ts";
import { checkPartCount } from "./part-count.ts";
import type { Admitted, EventSink, Subscription } from "./service.ts";

/** A 0.3 stream ends with its `final` event, also where a 1.0 stream would stay open through a pause. */
class V03Sink implements EventSink {
  readonly #sink: EventSink;
  readonly #dialect: Dialect;
  #ended = false;
  #subscription: Subscription | undefined;

  constructor(sink: EventSink, dialect: Dialect) {
    this.#sink = sink;
    this.#dialect = dialect;
  }

  follow(subscription: Subscription): Subscription {
    this.#subscription = subscription;
    if (this.#ended) subscription.close();
    return subscription;
  }

  write(events: readonly string[]): boolean {
    if (this.#ended) return false;
    const parsed = events.map(parseOwn<StreamResponse>);
    const final = parsed.findIndex(isFinal);
    const sent = final < 0 ? parsed : parsed.slice(0, final + 1);
    const more = this.#sink.write(sent.map((event) => JSON.stringify(eventToV03(event, this.#dialect))));
    if (final < 0) return more;
    this.end();
    this.#subscription?.close();
    return false;
  }

  end(): void {
    if (!this.#ended) this.#sink.end();
    this.#ended = true;
  }

  fail(...failure: Parameters<EventSink["fail"]>): void {
    if (!this.#ended) this.#sink.fail(...failure);
    this.#ended = true;
  }
}

/** The same call, with requests and answers in a dialect of 0.3. A card passes as it is, as it comes merged. */
export function inV03(admitted: Admitted, dialect: Dialect, limits: WireLimits): Admitted {
  function translate(operation: OperationName, params: unknown): unknown {
    // Translating copies each part, and one request can hold enough empty ones to fill the heap.
    if (operation.startsWith("Send")) checkPartCount(sentParts(params), limits.parts);
    return requestFromV03(operation, params, dialect);
  }
  return {
    async unary(operation, params, version) {
      const json = await admitted.unary(operation, translate(operation, params), version);
      if (operation === "GetExtendedAgentCard") return json;
      return JSON.stringify(responseToV03(operation, parseOwn(json), dialect));
    },
    async stream(operation, params, version, sink) {
      const translating = new V03Sink(sink, dialect);
      const request = translate(operation, params);
      return translating.follow(await admitted.stream(operation, request, version, translating));
    },
  };
}
