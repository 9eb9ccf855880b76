// The active context, and its way into and out of headers.

import type { Context, Span } from "@opentelemetry/api";
import { registered } from "./registered.ts";

const SPAN = Symbol.for("OpenTelemetry Context Key SPAN");

function contextOf(values: ReadonlyMap<symbol, unknown>): Context {
  return {
    getValue: (key) => values.get(key),
    setValue: (key, value) => contextOf(new Map(values).set(key, value)),
    deleteValue: (key) => contextOf(new Map([...values].filter(([other]) => other !== key))),
  };
}

/** The context that holds nothing. */
export const ROOT = contextOf(new Map());

/** The context of the code that is running. */
export const activeContext = (): Context => registered()?.context?.active() ?? ROOT;

/** The span of a context. */
export const spanOf = (context: Context): Span | undefined => context.getValue(SPAN) as Span | undefined;

/** A context with another span. */
export const withSpan = (context: Context, span: Span): Context => context.setValue(SPAN, span);

/** Calls `work` with `context` as the active one. */
export function within<T>(context: Context, work: () => T): T {
  const manager = registered()?.context;
  return manager ? manager.with(context, work) : work();
}

/** The headers that carry a context, as the application's propagator writes them. */
export function toHeaders(context: Context): Record<string, string> {
  const headers: Record<string, string> = {};
  registered()?.propagation?.inject(context, headers, {
    set(_, name, value) {
      headers[name.toLowerCase()] = value;
    },
  });
  return headers;
}

/** The context that headers carry, and nothing of the active one. */
export function fromHeaders(header: (name: string) => string | undefined): Context {
  const propagator = registered()?.propagation;
  if (!propagator) return ROOT;
  return propagator.extract(ROOT, undefined, {
    get: (_, name) => header(name.toLowerCase()),
    keys: () => propagator.fields(),
  });
}
