// Turns a failed gRPC status into the error that is the same on every binding.

import { type StatusObject, status } from "@grpc/grpc-js";
import { A2AError, type ErrorCode } from "../../protocol/errors.ts";
import { retryAfterMs } from "../../protocol/retry-after.ts";
import { codeOfV03Type } from "../../protocol/v03/errors.ts";
import { connectionLost, invalidResponse, notSent, printable, tooLarge } from "../client-errors.ts";
import { codeOfDetails } from "../client-refusals.ts";
import { detailsOf } from "./status.ts";

/** What a status means when the agent names no error. */
const CODES: Partial<Record<status, ErrorCode>> = {
  [status.INVALID_ARGUMENT]: "INVALID_PARAMS",
  [status.NOT_FOUND]: "TASK_NOT_FOUND",
  [status.PERMISSION_DENIED]: "PERMISSION_DENIED",
  [status.RESOURCE_EXHAUSTED]: "RATE_LIMITED",
  [status.FAILED_PRECONDITION]: "UNSUPPORTED_OPERATION",
  [status.OUT_OF_RANGE]: "INVALID_PARAMS",
  [status.UNIMPLEMENTED]: "METHOD_NOT_FOUND",
  [status.UNAUTHENTICATED]: "UNAUTHENTICATED",
};

/** grpc-js tells of a call that it never started only in these words. */
const NEVER_STARTED =
  /^(?:No connection established|Name resolution failed|Channel closed before call started)/;

/** The call that a status ended. */
interface EndedCall {
  readonly url: string;
  /** The limit on a received message. */
  readonly limit: number;
  readonly sentBytes: number;
}

/** The error for a call that ended well, but without one whole message. */
export function noMessage(url: string): A2AError {
  return invalidResponse(url, "no whole message: its gRPC frame is truncated or missing");
}

/** The error for a status other than OK: by its `ErrorInfo`, then the name that 0.3 gives, and its code last. */
export function errorOfStatus(ended: StatusObject, { url, limit, sentBytes }: EndedCall): A2AError {
  const details = detailsOf(ended.metadata);
  const said = printable(ended.details).trim();
  const [prefix = "", type = ""] = /^(\w+Error): */.exec(said) ?? [];
  const named = codeOfDetails(details) ?? codeOfV03Type(type);
  const [retryAfter] = ended.metadata.get("retry-after");
  const options = { url, details, retryAfterMs: retryAfterMs(retryAfter) };
  const unsaid = `${url} answered with the gRPC status ${status[ended.code] ?? ended.code}`;
  if (named)
    return new A2AError(named, said.slice(codeOfV03Type(type) ? prefix.length : 0) || unsaid, options);

  if (ended.code === status.DEADLINE_EXCEEDED)
    return new A2AError("TIMEOUT", `${url} did not answer in time: ${said}`, { url });
  if (ended.code === status.UNAVAILABLE && NEVER_STARTED.test(said))
    return notSent(url, said.replace(/^.*Last error: (?:Error: )?|\.? Resolution note:.*$/g, ""));
  // A proxy also says UNAVAILABLE after passing the request on, so that alone does not make a resend safe.
  if (ended.code === status.UNAVAILABLE || ended.code === status.CANCELLED || said.includes("RST_STREAM"))
    return connectionLost(url, said || unsaid);
  if (said === "No message received") return noMessage(url);
  const oversize = ended.code === status.RESOURCE_EXHAUSTED && /larger than (?:max \((\d+))?/.exec(said);
  if (oversize) {
    const size = Number(oversize[1] ?? Number.POSITIVE_INFINITY);
    if (size > limit && size !== sentBytes) return tooLarge(url, limit);
    return new A2AError("PAYLOAD_TOO_LARGE", `${url} refused a message for its size: ${said}`, { url });
  }
  return new A2AError(CODES[ended.code] ?? "INTERNAL_ERROR", said || unsaid, options);
}
