// The errors for credentials that the client itself keeps back, told apart from an agent's refusal of them.

import { A2AError } from "../../protocol/errors.ts";

/** The way there is not encrypted, or they are not of the kind that the card asks for. */
type Reason = "cleartext" | "unsuitable";

const typeOf = (reason: Reason): string => `urn:parley:credentials-${reason}`;

/** The error for credentials that were not sent. */
export function unsent(reason: Reason, message: string, url?: string): A2AError {
  return new A2AError("UNAUTHENTICATED", message, {
    ...(url && { url }),
    details: [{ "@type": typeOf(reason) }],
  });
}

/** Whether an error is one of `unsent`, for this reason. */
export function isUnsent(error: A2AError, reason: Reason): boolean {
  return error.details[0]?.["@type"] === typeOf(reason);
}
