// Turns what went wrong with a call into the error that is the same on every binding.

import { A2AError } from "../protocol/errors.ts";

const NOT_SENT = "urn:parley:not-sent";
const MAX_MESSAGE_LENGTH = 2000;

function reasonOf(cause: unknown): string {
  if (!(cause instanceof Error)) return String(cause);
  // `fetch` keeps the reason in a cause, and a host with several addresses fails with a list.
  const inner = cause instanceof AggregateError ? cause.errors[0] : cause.cause;
  return inner instanceof Error ? reasonOf(inner) : cause.message.trim();
}

/** The error for a request that cannot have reached the agent, and so may be sent again. */
export function notSent(url: string, cause: unknown): A2AError {
  const details = [{ "@type": NOT_SENT }];
  return new A2AError("CONNECTION_FAILED", `Cannot reach ${url}: ${reasonOf(cause)}`, {
    url,
    cause,
    details,
  });
}

/** Whether an error came from `notSent`. */
export function wasNotSent(error: A2AError): boolean {
  return error.details[0]?.["@type"] === NOT_SENT;
}

/** The error for a connection that failed when the request may have arrived. */
export function connectionLost(url: string, cause: unknown): A2AError {
  return new A2AError("CONNECTION_FAILED", `The connection to ${url} failed: ${reasonOf(cause)}`, {
    url,
    cause,
  });
}

/** The error for an answer past the size limit. */
export function tooLarge(url: string, limit: number, option = "limits.bytes"): A2AError {
  const message = `${url} sent more than the limit of ${limit} bytes. Raise ${option} to accept it`;
  return new A2AError("PAYLOAD_TOO_LARGE", message, { url });
}

/** The error for an answer that is not A2A. */
export function invalidResponse(url: string, what: string): A2AError {
  return new A2AError("INVALID_AGENT_RESPONSE", `${url} sent ${what}`, { url });
}

/** A peer's words, bounded, and without the characters that could forge a log line or drive a terminal. */
export function printable(text: string): string {
  return text.slice(0, MAX_MESSAGE_LENGTH).replace(/\p{Cc}+/gu, " ");
}
