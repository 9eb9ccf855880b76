// Delivers to one webhook for as long as this node holds it. Each acknowledgement is committed, together with the
// next parcel, before that parcel is sent. So only the latest delivery can ever come twice, and a webhook that
// another node has deleted or taken over is noticed before the next.

import { setTimeout as sleep } from "node:timers/promises";
import type { TraceHeaders } from "../engine/telemetry.ts";
import { parseOwn } from "../protocol/json.ts";
import type { LogFields, Logger } from "../protocol/logger.ts";
import { type Store, StoreError, type Write, type WriteResult } from "../store/contract.ts";
import type { StoredWebhook, WebhookProgress } from "../store/webhook-contract.ts";
import { AddressRefused } from "./address-guard.ts";
import { retryDelay } from "./back-off.ts";
import { headersOf, type Target } from "./config.ts";
import type { GuardedHttp } from "./guarded-http.ts";
import { DELIVERY_ID_HEADER } from "./headers.ts";
import type { PushSettings } from "./options.ts";
import { Outbox } from "./outbox.ts";
import { fromPending, type Parcel, toPending } from "./parcel.ts";
import type { Traffic } from "./traffic.ts";

/** Makes one write in the node's group commit. It rejects with a `StoreError`. */
export type Commit = (write: Write) => Promise<Exclude<WriteResult, StoreError>>;

/** What a tracer is told of a delivery. */
export interface TracedDelivery {
  readonly taskId: string;
  readonly url: URL;
  readonly trace: TraceHeaders | undefined;
}

/** Ties deliveries to the trace of the call that made their config. */
export interface DeliveryTracer {
  /** The trace of the call under way, to be stored with its config. */
  webhookTrace(): TraceHeaders;
  /** Calls `post` in that trace, with the headers to add. */
  delivery<Response extends { status: number }>(
    delivery: TracedDelivery,
    post: (trace: TraceHeaders) => Promise<Response>,
  ): Promise<Response>;
}

/** What the couriers of one node share. */
export interface Depot extends PushSettings {
  readonly store: Store;
  readonly commit: Commit;
  readonly logger: Logger;
  readonly http: GuardedHttp;
  readonly traffic: Traffic;
  readonly telemetry?: () => DeliveryTracer | undefined;
}

interface Failure {
  readonly reason: string;
  readonly retryAfter?: string;
  /** No retry could succeed. */
  readonly final?: boolean;
}

type Next = WebhookProgress["next"];

const STORE_RETRY_MS = 1000;
/** A 0.3 webhook gets the whole task each time, so the larger the task, the less often. */
const SNAPSHOT_PACE = { charactersPerMs: 1024, maxMs: 5000 };

function failureOf(error: unknown): Failure {
  if (error instanceof AddressRefused) {
    const final = error.reason === "unlisted";
    return { reason: `the URL ${error.message}. See push.${final ? "only" : "allow"}`, final };
  }
  // Node reports a host whose addresses all failed with a list of errors, and no message.
  return { reason: error instanceof AggregateError ? error.errors.join("; ") : String(error) };
}

/** One claimed webhook. */
export class Courier {
  readonly webhook: StoredWebhook;
  readonly #depot: Depot;
  readonly #target: Target;
  readonly #url: URL;
  readonly #recall = new AbortController();
  /** The latest parcel, until it is acknowledged. */
  #parcel: Parcel | undefined;
  #cursor: number;

  constructor(depot: Depot, webhook: StoredWebhook) {
    this.webhook = webhook;
    this.#depot = depot;
    this.#target = parseOwn<Target>(webhook.config);
    this.#url = new URL(this.#target.url);
    this.#parcel = fromPending(webhook);
    this.#cursor = webhook.cursor;
  }

  /** Ends the request that is under way, and has the webhook let go. */
  recall(): void {
    this.#recall.abort();
  }

  /** Delivers what is due and lets go. Never rejects. Resolves with the wait until it can be claimed again. */
  async run(): Promise<number | undefined> {
    const next = await this.#deliverAll().catch((error) => this.#storeFailed(error));
    if (next === "lost") return undefined;
    // While this node lives, nobody else would take the webhook from it.
    for (;;) {
      try {
        await this.#record(next);
        return next === "stop" ? undefined : next;
      } catch (error) {
        if (this.#recall.signal.aborted) return undefined;
        await sleep(this.#storeFailed(error), undefined, { signal: this.#recall.signal }).catch(() => {});
      }
    }
  }

  async #deliverAll(): Promise<number | "stop" | "lost"> {
    const { store, traffic, retryDelayMs } = this.#depot;
    const { version } = this.#target;
    const outbox = new Outbox(store, this.webhook, version);
    let unrecorded = false;
    if (!this.#parcel) {
      const packed = (await outbox.nextEvent()) ?? (await outbox.snapshot());
      if (!packed) return STORE_RETRY_MS;
      this.#parcel = packed.parcel;
      unrecorded = !packed.certain;
    }
    for (let parcel: Parcel | undefined = this.#parcel; parcel; parcel = this.#parcel) {
      if (unrecorded && (await this.#record("hold")) === "stale") return "lost";
      if (!traffic.admits(this.#url.origin, parcel)) return Math.ceil(retryDelayMs * (1 + 9 * Math.random()));
      const failure = await this.#send(parcel);
      if (failure) return this.#recall.signal.aborted ? 0 : this.#failed(parcel, failure);
      this.#cursor = parcel.seq;
      this.#parcel = undefined;
      if (version !== "1.0") {
        return Math.min(Math.floor(parcel.body.length / SNAPSHOT_PACE.charactersPerMs), SNAPSHOT_PACE.maxMs);
      }
      this.#parcel = (await outbox.nextEvent())?.parcel;
      unrecorded = true;
    }
    return 0;
  }

  async #send(parcel: Parcel): Promise<Failure | undefined> {
    const { http, traffic, vault, timeoutMs, telemetry } = this.#depot;
    const { origin } = this.#url;
    traffic.count(origin, parcel, 1);
    try {
      const headers = headersOf(this.webhook, this.#target, vault);
      headers[DELIVERY_ID_HEADER] = `${this.#target.stream}_${parcel.seq}`;
      const post = (trace?: TraceHeaders) =>
        http.request(this.#url, {
          method: "POST",
          headers: Object.assign(headers, trace),
          body: parcel.body,
          timeoutMs,
          maxBytes: "discard",
          signal: this.#recall.signal,
        });
      const delivery = { taskId: this.webhook.taskId, url: this.#url, trace: this.#target.trace };
      const response = await (telemetry?.()?.delivery(delivery, post) ?? post());
      const { status } = response;
      if (status >= 200 && status < 300) return undefined;
      const reason = `it answered ${status}${status < 400 ? ", and redirects are not followed" : ""}`;
      return { reason, retryAfter: response.headers["retry-after"], final: status === 410 };
    } catch (error) {
      return failureOf(error);
    } finally {
      traffic.count(origin, parcel, -1);
    }
  }

  #failed(parcel: Parcel, { reason, retryAfter, final }: Failure): number | "stop" {
    const { logger, retryDelayMs, giveUpAfterMs } = this.#depot;
    const now = Date.now();
    const failures = parcel.failures + 1;
    const failingSince = parcel.failingSince || now;
    const fields = { ...this.#logFields(), reason, failures };
    if (final || now - failingSince >= giveUpAfterMs) {
      if (final) logger.info(fields, "Stopped a webhook");
      else logger.error(fields, "Gave up on a webhook. It gets no more deliveries");
      this.#parcel = undefined;
      return "stop";
    }
    const retryInMs = retryDelay(failures, retryDelayMs, retryAfter);
    logger[failures === 1 ? "warn" : "debug"]({ ...fields, retryInMs }, "A webhook delivery failed");
    this.#parcel = { ...parcel, failures, failingSince };
    return retryInMs;
  }

  #record(next: Next): ReturnType<Commit> {
    const { taskId: id, home, serial } = this.webhook;
    const cursor = this.#parcel?.seq ?? this.#cursor;
    const pending = this.#parcel ? toPending(this.#parcel) : "";
    return this.#depot.commit({ kind: "webhook-progress", id, home, serial, cursor, pending, next });
  }

  #storeFailed(err: unknown): number {
    // An outage of the store is logged once, by the dispatcher.
    const level = err instanceof StoreError ? "debug" : "error";
    this.#depot.logger[level](
      { ...this.#logFields(), err },
      "A webhook's delivery could not be read or recorded",
    );
    return STORE_RETRY_MS;
  }

  /** Only the URL's origin, since its path is often a secret. */
  #logFields(): LogFields {
    return { taskId: this.webhook.taskId, webhookId: this.webhook.id, origin: this.#url.origin };
  }
}
