// Names the frames of a stream by what they carry, in either version of the protocol.

import { isObject } from "../../../src/protocol/json.ts";
import type { Exchange, Timed } from "../state/traffic.ts";
import { tryJson } from "../try-json.ts";

/** One frame, or chunks that follow each other. */
export interface FrameRun {
  readonly kind: string;
  /** The state that it tells of. */
  readonly state: string | undefined;
  readonly frames: [Timed, ...Timed[]];
}

const known = new WeakMap<Exchange, { runs: FrameRun[]; read: number }>();

function describe(body = ""): Pick<FrameRun, "kind" | "state"> {
  const json = tryJson(body);
  const payload = isObject(json) && isObject(json.result) ? json.result : json;
  if (!isObject(payload)) return { kind: "frame", state: undefined };
  const kind =
    typeof payload.kind === "string"
      ? payload.kind
      : (Object.keys(payload).find((key) => key !== "jsonrpc" && key !== "id") ?? "frame");
  const event = payload[kind] ?? payload;
  const state = isObject(event) && isObject(event.status) ? event.status.state : undefined;
  return { kind, state: typeof state === "string" ? state.replace("TASK_STATE_", "") : undefined };
}

/** An exchange's frames, with runs of chunks as one. Each frame is read once. */
export function frameRuns(exchange: Exchange): readonly FrameRun[] {
  const entry = known.get(exchange) ?? { runs: [], read: 0 };
  known.set(exchange, entry);
  for (const frame of exchange.frames.slice(entry.read)) {
    const { kind, state } = describe(frame.body);
    const last = entry.runs.at(-1);
    if (last?.kind === kind && kind.startsWith("artifact")) last.frames.push(frame);
    else entry.runs.push({ kind, state, frames: [frame] });
  }
  entry.read = exchange.frames.length;
  return entry.runs;
}
