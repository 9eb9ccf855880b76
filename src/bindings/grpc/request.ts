// Reads a call's one request. As a unary handler's, grpc-js would hold it whole before anyone asked who sent it,
// and wait for it without end. So each method is registered as a stream of requests, which is the same on the wire.

import type { Readable } from "node:stream";
import { A2AError } from "../../protocol/errors.ts";
import { PULSE_MS, unwatch, type Watched, watch } from "../http/pulse.ts";

/** grpc-js shows nothing of a message until it is whole, so the limit is on the time and not on the rate. */
const MAX_PULSES = 8;

/** The request, once its sender has finished. */
export function receiveRequest<Request = Buffer>(call: Readable): Promise<Request> {
  return new Promise((resolve, reject) => {
    let request: Request | undefined;
    let pulses = 0;
    const wait: Watched = {
      place: -1,
      pulse() {
        if (++pulses > MAX_PULSES) fail(`was not whole after ${(MAX_PULSES * PULSE_MS) / 1000} seconds`);
      },
    };
    const onData = (message: Request): void => {
      if (request) fail("has more than one message");
      request = message;
    };
    // An end with no message is also how a frame that was cut short arrives.
    const onEnd = (): void => {
      release();
      if (request) resolve(request);
      else fail("ended before its message was whole");
    };
    const onClose = (): void => fail("was cancelled");
    function release(): void {
      unwatch(wait);
      call.off("data", onData).off("end", onEnd).off("close", onClose);
    }
    function fail(reason: string): void {
      release();
      reject(new A2AError("INVALID_REQUEST", `The request ${reason}`));
    }
    if (call.destroyed) return onClose();
    watch(wait);
    call.on("data", onData).on("end", onEnd).on("close", onClose);
  });
}
