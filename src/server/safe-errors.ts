import { A2AError, isWireErrorCode } from "../protocol/errors.ts";
import { newId } from "../protocol/ids.ts";
import type { LogFields, Logger } from "../protocol/logger.ts";
import { StoreError } from "../store/contract.ts";

/** What a caller may be told of an error. Anything but a protocol error stays in the log. */
export function toSafeError(error: unknown, logger: Logger, fields: LogFields): A2AError {
  // An error with a URL is another agent's, and may say what this agent's caller must not learn.
  if (error instanceof A2AError && isWireErrorCode(error.code) && error.url === undefined) return error;
  const reference = newId();
  if (error instanceof StoreError) {
    logger.error({ ...fields, err: error, reference }, "A call failed, because the store did");
    const message = `The server's store is not available. Try again shortly. Reference: ${reference}`;
    return new A2AError("UNAVAILABLE", message, { retryAfterMs: 1000 });
  }
  logger.error({ ...fields, err: error, reference }, "A call failed");
  return new A2AError("INTERNAL_ERROR", `The agent failed. Reference: ${reference}`);
}
