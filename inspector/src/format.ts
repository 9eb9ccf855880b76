// Numbers, times and states, as people read them.

import type { AgentInterface } from "../../src/protocol/card-types.ts";
import type { TaskState } from "../../src/protocol/types.ts";

/** A length of time, to about three digits. */
export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

/** A number of bytes. */
export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** A number of things, such as `1 frame` or `1,200 frames`. */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The time of day of a moment, with its date unless that is today. */
export function moment(time: string | number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(
    undefined,
    isToday ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" },
  );
}

/** The end of an id: ids that are ordered by time all begin alike. */
export function shortId(id: string): string {
  return id.length > 12 ? `…${id.slice(-8)}` : id;
}

/** `TASK_STATE_INPUT_REQUIRED` as `Input required`. */
export function stateName(state: TaskState): string {
  const words = state.replace("TASK_STATE_", "").replace("_", " ");
  return words.charAt(0) + words.slice(1).toLowerCase();
}

const BINDING_NAMES = new Map([
  ["JSONRPC", "JSON-RPC"],
  ["GRPC", "gRPC"],
]);

/** An interface's binding and version, such as `JSON-RPC 1.0`. */
export function interfaceName({ protocolBinding, protocolVersion }: AgentInterface): string {
  return `${BINDING_NAMES.get(protocolBinding) ?? protocolBinding} ${protocolVersion}`;
}
