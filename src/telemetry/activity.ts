// A piece of work that gets a span and a duration: a call, a turn, a delivery or a commit.

import type { Attributes, Context, Histogram, Meter, Span, SpanKind } from "@opentelemetry/api";
import { A2AError } from "../protocol/errors.ts";
import { withSpan } from "./context.ts";
import { registered } from "./registered.ts";

/** The name of the tracer and of the meter. */
export const SCOPE = "parley-a2a";

const KINDS = { internal: 0, server: 1, client: 2 } satisfies Record<string, SpanKind>;
const STATUS_ERROR = 2;

const CALL_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 30, 60, 300];
const TURN_SECONDS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600];
const COMMIT_SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];

const HISTOGRAMS = {
  "rpc.server.call.duration": ["s", "How long a served call took", CALL_SECONDS],
  "rpc.client.call.duration": ["s", "How long a call to an agent took", CALL_SECONDS],
  "parley.turn.duration": ["s", "How long a turn took, until its end was stored", TURN_SECONDS],
  "parley.webhook.delivery.duration": ["s", "How long one try at a delivery took", CALL_SECONDS],
  "parley.commit.duration": ["s", "How long the store took over a commit", COMMIT_SECONDS],
  "parley.commit.writes": ["{write}", "How many writes shared a commit", [1, 2, 4, 8, 16, 64, 256, 1024]],
} satisfies Record<string, [unit: string, description: string, buckets: number[]]>;

type Metric = keyof typeof HISTOGRAMS;

const histograms = new WeakMap<object, Partial<Record<Metric, Histogram>>>();

function createHistogram(meter: Meter, metric: Metric): Histogram {
  const [unit, description, explicitBucketBoundaries] = HISTOGRAMS[metric];
  return meter.createHistogram(metric, { unit, description, advice: { explicitBucketBoundaries } });
}

/** Adds a value to a histogram, if the application collects metrics. */
export function record(metric: Metric, value: number, attributes?: Attributes): void {
  const provider = registered()?.metrics;
  if (!provider) return;
  const made = histograms.get(provider) ?? {};
  if (!made[metric]) {
    made[metric] = createHistogram(provider.getMeter(SCOPE), metric);
    histograms.set(provider, made);
  }
  made[metric].record(value, attributes);
}

/** The kind of an error. Its text is never recorded, since that may quote a message or a credential. */
export function errorType(error: unknown): string {
  if (error instanceof A2AError) return error.code;
  return error instanceof Error && /^(Abort|Timeout)Error$/.test(error.name) ? error.name : "_OTHER";
}

/** What an activity is recorded as. */
interface ActivityPlan {
  readonly metric: Metric;
  /** Without it, there is no span. */
  readonly span?: {
    readonly name: string;
    readonly kind: keyof typeof KINDS;
    /** Attributes with too many values for a metric, such as ids. */
    readonly details?: Attributes;
  };
  /** For the span and the metric. Each has few values. */
  readonly attributes: Attributes;
}

/** Work under way. Only the first `end` counts. */
export class Activity {
  /** The context for what the work does. */
  readonly context: Context;
  readonly #plan: ActivityPlan;
  readonly #span: Span | undefined;
  readonly #start = performance.now();
  #ended = false;

  constructor(parent: Context, plan: ActivityPlan) {
    const { span, attributes } = plan;
    this.#plan = plan;
    this.#span =
      span &&
      registered()
        ?.trace?.getTracer(SCOPE)
        .startSpan(
          span.name,
          { kind: KINDS[span.kind], attributes: { ...attributes, ...span.details } },
          parent,
        );
    this.context = this.#span ? withSpan(parent, this.#span) : parent;
  }

  /** `outcome` has few values. With an `error.type` in it, the span has failed. */
  end(outcome: Attributes = {}): void {
    if (this.#ended) return;
    this.#ended = true;
    const { metric, attributes } = this.#plan;
    record(metric, (performance.now() - this.#start) / 1000, { ...attributes, ...outcome });
    if (outcome["error.type"]) this.#span?.setStatus({ code: STATUS_ERROR });
    this.#span?.setAttributes(outcome).end();
  }
}
