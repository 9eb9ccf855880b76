// A span for each try at a call to an agent, and the headers that take its trace along.

import type { AttemptPlan } from "../client/attempt.ts";
import { Activity, errorType } from "./activity.ts";
import { activeContext, toHeaders } from "./context.ts";
import { registered } from "./registered.ts";

/** A try that is being traced. Only the first of `failed` and `end` counts. */
export interface TracedCall {
  failed(error: unknown): void;
  end(): void;
}

/** A page's call to another origin would fail, unless that origin allows the trace's headers. */
const takesHeaders = (url: URL | undefined): boolean =>
  typeof location !== "object" || url?.origin === location.origin;

/** Starts the span, and adds its headers to those of `plan`, unless the caller has set a `traceparent`. */
export function traceCall({ operation, url, headers, signal }: AttemptPlan): TracedCall | undefined {
  if (operation === "GetAgentCard" || !registered()) return undefined;
  // gRPC has `host:port`.
  const address = url.includes("://") ? url : `grpc://${url}`;
  const target = URL.canParse(address) ? new URL(address) : undefined;
  const port = Number(target?.port) || { "http:": 80, "https:": 443 }[target?.protocol ?? ""];
  // A program may call any number of agents, so their addresses stay out of the metric.
  const details = { "server.address": target?.hostname, "server.port": port };
  const call = new Activity(activeContext(), {
    metric: "rpc.client.call.duration",
    span: { name: operation, kind: "client", details },
    attributes: { "rpc.system.name": "a2a", "rpc.method": operation },
  });
  if (takesHeaders(target) && !headers.traceparent)
    for (const [name, value] of Object.entries(toHeaders(call.context))) headers[name] ??= value;
  return {
    failed(error) {
      const code = errorType(error);
      if (signal?.aborted) call.end({ "rpc.response.status_code": "CANCELLED" });
      else call.end({ "rpc.response.status_code": code, "error.type": code });
    },
    end: () => call.end({ "rpc.response.status_code": "OK" }),
  };
}
