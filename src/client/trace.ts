// The one place where trace context joins a request.

/** Writes headers such as `traceparent` and `tracestate` into those of a request, by their names in lower case. */
export type TraceInjector = (headers: Record<string, string>) => void;

let injector: TraceInjector | undefined;

/** Sets the function that every client in this process runs before each call. `undefined` removes it. */
export function setTraceInjector(inject: TraceInjector | undefined): void {
  injector = inject;
}

/** Adds the current trace context to a request's headers. */
export function injectTrace(headers: Record<string, string>): void {
  injector?.(headers);
}
