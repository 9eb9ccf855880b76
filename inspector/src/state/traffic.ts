// The requests that the inspector has made, with what came back.

import { signal } from "@preact/signals";
import type { Failure, Wire } from "../../../src/inspector/api.ts";
import { isOperation, isStreaming } from "../../../src/protocol/operations.ts";
import { repaint } from "./repaint.ts";

/** What traffic is about. A first message learns its task's id only from the answer. */
export interface Subject {
  taskId?: string;
}

/** A piece of traffic, and when it passed. */
export type Timed = Wire & { at: number };

/** One request, with its answer. */
export interface Exchange {
  readonly key: number;
  readonly subject: Subject | undefined;
  readonly request: Timed;
  response?: Timed;
  readonly frames: Timed[];
  /** The frames that were not kept. */
  dropped: number;
  /** When the last thing arrived. */
  lastAt: number;
  open: boolean;
  error?: Failure;
}

const MAX_EXCHANGES = 1000;
const MAX_CHARACTERS = 64_000_000;

/** What a record costs beside its body. */
const OVERHEAD = 200;

/** Oldest first. */
export const exchanges: Exchange[] = [];
const costs = new WeakMap<Exchange, number>();
let held = 0;
let nextKey = 0;

/** Makes room by forgetting the oldest exchanges. `false` means that this one alone fills the page's share. */
function charge(exchange: Exchange, wire: Wire): boolean {
  const cost = OVERHEAD + (wire.body?.length ?? 0) + (wire.command?.text.length ?? 0);
  while (
    exchanges[0] &&
    exchanges[0] !== exchange &&
    (held + cost > MAX_CHARACTERS || exchanges.length > MAX_EXCHANGES)
  ) {
    held -= costs.get(exchanges[0]) ?? 0;
    costs.delete(exchanges[0]);
    exchanges.shift();
  }
  const own = costs.get(exchange);
  if (own === undefined || held + cost > MAX_CHARACTERS) return false;
  costs.set(exchange, own + cost);
  held += cost;
  return true;
}

/** Files the traffic of one action. */
export class Recording {
  readonly #subject: Subject | undefined;
  #last: Exchange | undefined;

  constructor(subject: Subject | undefined) {
    this.#subject = subject;
  }

  add(wire: Wire, at: number): void {
    const timed = { ...wire, at };
    if (wire.type === "request" || wire.type === "webhook") {
      // An action makes one request at a time, but a webhook may overtake the response to one.
      const exchange = {
        key: nextKey++,
        subject: this.#subject,
        request: timed,
        frames: [],
        dropped: 0,
        lastAt: at,
        open: wire.type === "request",
      };
      if (exchange.open) {
        this.end();
        this.#last = exchange;
      }
      exchanges.push(exchange);
      costs.set(exchange, 0);
      charge(exchange, wire);
    } else if (wire.type === "error") this.end({ message: wire.body ?? "" });
    else if (this.#last) {
      const kept = charge(this.#last, wire);
      this.#last.lastAt = at;
      const { response, request } = this.#last;
      if (wire.type === "response") {
        // On gRPC the status of a failure comes after the headers.
        this.#last.response = {
          ...timed,
          at: response?.at ?? at,
          headers: { ...response?.headers, ...wire.headers },
        };
        this.#last.open &&= wire.body === undefined;
      } else if (isOperation(request.operation) && !isStreaming(request.operation))
        this.#last.response = { ...timed, ...response, body: wire.body, size: wire.size };
      else if (kept) this.#last.frames.push(timed);
      else this.#last.dropped++;
    }
    repaint();
  }

  end(error?: Failure): void {
    if (this.#last) Object.assign(this.#last, { open: false, error: error ?? this.#last.error });
    repaint();
  }
}

/** The exchange that the trace shows, when it is not the latest. */
export const selected = signal<Exchange | undefined>(undefined);
