// The error for an address that gives no card.

import { A2AError } from "../../protocol/errors.ts";
import { withoutQuery } from "../../protocol/origins.ts";

const MISSING = "urn:parley:no-card";

/** Says why `address` gives no card. */
export function noCard(address: string, reason: string): A2AError {
  const url = withoutQuery(address);
  return new A2AError("INVALID_CARD", `No agent card at ${url}: ${reason}`, {
    url,
    details: [{ "@type": MISSING }],
  });
}

/** Whether an error says that no card was found, where another `INVALID_CARD` says that one is faulty. */
export function isCardMissing(error: unknown): boolean {
  return error instanceof A2AError && error.details[0]?.["@type"] === MISSING;
}
