// Runs a decoded call, and sends what comes of it.

import { isStreaming, type OperationName, type StreamingName } from "../../protocol/operations.ts";
import type { ProtocolVersion } from "../../protocol/v03/names.ts";
import { sendable } from "../failure.ts";
import type { Admitted } from "../service.ts";
import { EventStream } from "../sse/write.ts";
import type { Exchange } from "./exchange.ts";
import { type Envelope, sendFailure } from "./reply.ts";

/** A call that has been admitted and decoded. */
export interface Call {
  readonly admitted: Admitted;
  readonly operation: OperationName;
  readonly params: unknown;
  readonly version: ProtocolVersion;
}

async function stream(events: EventStream, operation: StreamingName, call: Call): Promise<void> {
  try {
    events.follow(await call.admitted.stream(operation, call.params, call.version, events));
  } catch (error) {
    events.fail(sendable(error));
  }
}

/** Answers a call. The service's JSON text goes into the envelope as it is. It never rejects. */
export async function answer(exchange: Exchange, envelope: Envelope, call: Call): Promise<void> {
  const { operation } = call;
  if (isStreaming(operation)) return stream(new EventStream(exchange, envelope), operation, call);
  try {
    const json = await call.admitted.unary(operation, call.params, call.version);
    exchange.send(200, envelope.contentType, envelope.before + json + envelope.after);
  } catch (error) {
    sendFailure(exchange, envelope, error);
  }
}
