// Logs the calls that are turned away (§13.4).

import { A2AError } from "../../protocol/errors.ts";
import type { Incoming } from "../../protocol/incoming.ts";
import type { LogFields, Logger } from "../../protocol/logger.ts";
import { addressOf } from "./rate.ts";

/** Strangers decide how often they are refused, so they must not decide how fast the log grows. */
const SPACING_MS = 10_000;

/** Takes any error of a call, and logs it if it is a refusal. */
export type RefusalLog = (error: unknown, incoming: Incoming, fields: LogFields) => void;

/** Logs each kind of refusal at most once in ten seconds. `unlogged` counts those since the kind's last line. */
export function refusalLog(logger: Logger, trustProxy: boolean): RefusalLog {
  const kinds = new Map(
    ["UNAUTHENTICATED", "PERMISSION_DENIED", "RATE_LIMITED"].map((code) => [code, { next: 0, unlogged: 0 }]),
  );
  return (error, incoming, fields) => {
    // An error with a URL is another agent's.
    if (!(error instanceof A2AError) || error.url !== undefined) return;
    const kind = kinds.get(error.code);
    if (!kind) return;
    const now = performance.now();
    if (now < kind.next) return void kind.unlogged++;
    const address = addressOf(incoming, trustProxy);
    logger.info({ ...fields, code: error.code, address, unlogged: kind.unlogged }, "A call was refused");
    kinds.set(error.code, { next: now + SPACING_MS, unlogged: 0 });
  };
}
