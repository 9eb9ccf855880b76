// Finds the application's OpenTelemetry. Every copy of @opentelemetry/api 1.x keeps its providers under one global
// symbol, which is how the copies find each other. Reading that needs no import, so a bundler has no missing peer to
// resolve, and a provider is seen from the moment that it is registered.

import type { ContextManager, MeterProvider, TextMapPropagator, TracerProvider } from "@opentelemetry/api";

/** What the application has registered. */
interface Registered {
  readonly trace?: TracerProvider;
  readonly metrics?: MeterProvider;
  readonly context?: ContextManager;
  readonly propagation?: TextMapPropagator;
}

const API = Symbol.for("opentelemetry.js.api.1");
const globals: typeof globalThis & { [API]?: Registered } = globalThis;

/** The application's OpenTelemetry, if it has a provider of traces or of metrics. */
export function registered(): Registered | undefined {
  const api = globals[API];
  return api?.trace || api?.metrics ? api : undefined;
}
