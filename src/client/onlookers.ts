// Loads the observer and the tracer for the programs that have one.

import type { traceCall } from "../telemetry/client.ts";
import { registered } from "../telemetry/registered.ts";
import type { reporter } from "./observe.ts";
import type { ConnectOptions } from "./options.ts";

/** What has been loaded. */
export const onlookers: { reporter?: typeof reporter; traceCall?: typeof traceCall } = {};

/** Whether a request must wait for `loadOnlookers`. */
export const lacksOnlooker = ({ observe }: ConnectOptions): boolean =>
  Boolean((observe && !onlookers.reporter) || (!onlookers.traceCall && registered()));

/** Loads what a request with these options needs. */
export async function loadOnlookers({ observe }: ConnectOptions): Promise<void> {
  if (observe) onlookers.reporter ??= (await import("./observe.ts")).reporter;
  if (registered()) onlookers.traceCall ??= (await import("../telemetry/client.ts")).traceCall;
}
