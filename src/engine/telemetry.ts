// What the engine tells a tracer. The spans and metrics themselves are made above it.

import type { WriteResult } from "../store/contract.ts";
import type { Turn } from "./turn.ts";

/** The headers that carry a trace, such as `traceparent`. */
export type TraceHeaders = Readonly<Record<string, string>>;

/** A node's tracer. A node has none until the application registers a provider. */
export interface Telemetry {
  /** The trace of the call under way, to be stored with its turn. */
  trace(): TraceHeaders;
  /** Calls `start` in the turn's own trace, whichever task made room for it. */
  turn(turn: Turn, start: () => void): void;
  /** Calls `start` in no trace, for work that serves many tasks. */
  apart(start: () => void): void;
  /** Times a commit of so many writes. */
  commit(writes: number, committing: Promise<readonly WriteResult[]>): void;
}
