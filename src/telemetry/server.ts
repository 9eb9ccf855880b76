// Joins a server to the application's OpenTelemetry, from whenever that is registered.

import type { BatchObservableCallback, MeterProvider } from "@opentelemetry/api";
import type { Agent } from "../agent/prepare.ts";
import type { Service } from "../bindings/service.ts";
import type { Runtime } from "../engine/runtime.ts";
import type { Push } from "../push/push.ts";
import { SCOPE } from "./activity.ts";
import { NodeTelemetry } from "./node.ts";
import { registered } from "./registered.ts";
import { admitTraced } from "./served-calls.ts";

/** What the gauges read. They are read when metrics are collected, and cost a call nothing. */
interface Gauged {
  readonly runtime: Runtime;
  readonly push: Push | undefined;
}

/** Gives the function that stops the gauges. */
function startGauges(provider: MeterProvider, { runtime, push }: Gauged): () => void {
  const meter = provider.getMeter(SCOPE);
  const turns = meter.createObservableUpDownCounter("parley.turn.active", {
    unit: "{turn}",
    description: "The turns that this node holds",
  });
  const streams = meter.createObservableUpDownCounter("parley.stream.open", {
    unit: "{stream}",
    description: "The streams that are open on this node",
  });
  const backlog = meter.createObservableGauge("parley.webhook.backlog", {
    unit: "{webhook}",
    description: "The webhooks with something undelivered, on all nodes",
  });
  // Tells apart the servers of one process, whose values would overwrite each other.
  const server = { "parley.agents": [...runtime.agents.keys()].sort().join() };
  const readNode: BatchObservableCallback = (result) => {
    for (const [state, count] of Object.entries(runtime.scheduler.counts))
      result.observe(turns, count, { ...server, "parley.turn.state": state });
    result.observe(streams, runtime.feeds.streams, server);
  };
  // On its own, so that a store that is away takes no other gauge with it.
  const readStore: BatchObservableCallback = async (result) => {
    if (push && runtime.storeAnswers) result.observe(backlog, await push.backlog(), server);
  };
  meter.addBatchObservableCallback(readNode, [turns, streams]);
  meter.addBatchObservableCallback(readStore, [backlog]);
  return () => {
    meter.removeBatchObservableCallback(readNode, [turns, streams]);
    meter.removeBatchObservableCallback(readStore, [backlog]);
  };
}

/** A server's link to OpenTelemetry. */
export class ServerTelemetry {
  readonly #node = new NodeTelemetry();
  #gauged: Gauged | undefined;
  #gauges: { readonly provider: MeterProvider; stop(): void } | undefined;

  /** The node's tracer, while the application has a provider. */
  readonly current = (): NodeTelemetry | undefined => {
    const api = registered();
    if (!api) return undefined;
    const provider = api.metrics;
    if (provider && this.#gauged && provider !== this.#gauges?.provider) {
      this.#gauges?.stop();
      this.#gauges = { provider, stop: startGauges(provider, this.#gauged) };
    }
    return this.#node;
  };

  /** An agent's service, with its calls traced. */
  traced(service: Service, agent: Agent): Service {
    return {
      admit: (incoming) => (this.current() ? admitTraced(service, agent, incoming) : service.admit(incoming)),
    };
  }

  start(gauged: Gauged): void {
    this.#gauged = gauged;
    this.current();
  }

  stop(): void {
    this.#gauges?.stop();
    this.#gauged = this.#gauges = undefined;
  }
}
