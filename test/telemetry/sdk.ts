// The real OpenTelemetry SDK, with exporters that keep everything in memory.

import { context, metrics, propagation, trace } from "@opentelemetry/api";
import {
  AggregationTemporality,
  InMemoryMetricExporter,
  MeterProvider,
  PeriodicExportingMetricReader,
} from "@opentelemetry/sdk-metrics";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { expect, onTestFinished } from "vitest";

/** The id of the trace that the running code is in. */
export const activeTrace = () => trace.getActiveSpan()?.spanContext().traceId;

/** Calls `work` in a new trace, and gives that trace's id. */
export const inTrace = (work) =>
  trace.getTracer("test").startActiveSpan("test", { root: true }, async (span) => {
    await work();
    span.end();
    return span.spanContext().traceId;
  });

/** Registers providers until the test ends. */
export function startSdk({ traces = true } = {}) {
  const exporter = new InMemorySpanExporter();
  if (traces) new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  const reader = new PeriodicExportingMetricReader({
    exporter: new InMemoryMetricExporter(AggregationTemporality.CUMULATIVE),
    exportIntervalMillis: 3_600_000,
  });
  const meters = new MeterProvider({ readers: [reader] });
  metrics.setGlobalMeterProvider(meters);
  onTestFinished(async () => {
    for (const api of [trace, metrics, context, propagation]) api.disable();
    await meters.shutdown();
  });
  const spans = () => exporter.getFinishedSpans();
  return {
    spans,
    /** Waits until `count` spans of this name have ended, and gives them. */
    async named(name, count = 1) {
      const found = () => spans().filter((span) => span.name === name);
      await expect.poll(() => found().length, { timeout: 20_000 }).toBeGreaterThanOrEqual(count);
      return found();
    },
    /** The names of a span's ancestors, and its own, from the root down. */
    lineOf(span) {
      const line = [];
      for (let at = span; at; ) {
        line.unshift(at.name);
        const parent = at.parentSpanContext?.spanId;
        at = spans().find((other) => other.spanContext().spanId === parent);
      }
      return line;
    },
    /** Each metric's points. A histogram's `value` is how many it has recorded. */
    async collect() {
      const { resourceMetrics, errors } = await reader.collect();
      expect(errors).toEqual([]);
      const all = resourceMetrics.scopeMetrics.flatMap((scope) => scope.metrics);
      const pointsOf = ({ dataPoints }) =>
        dataPoints.map(({ attributes, value }) => ({ ...attributes, value: value.count ?? value }));
      return Object.fromEntries(all.map((metric) => [metric.descriptor.name, pointsOf(metric)]));
    },
  };
}
