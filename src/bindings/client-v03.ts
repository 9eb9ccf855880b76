// What a client needs to speak 0.3, in one module that loads at the first such agent.

import type { A2AError } from "../protocol/errors.ts";
import type { OperationName } from "../protocol/operations.ts";

export { V03_OPERATIONS } from "../protocol/v03/names.ts";
export { requestToV03 } from "../protocol/v03/requests.ts";
export { responseFromV03 } from "../protocol/v03/responses.ts";

/** Adds a likely cause to an error of JSON-RPC: cards of 0.1 name no version, and look like those of 0.2. */
export function suspectV01(operation: OperationName, error: A2AError): void {
  if (operation === "SendMessage" && error.code === "METHOD_NOT_FOUND")
    error.message += `. ${error.url} has no message/send, so it may speak A2A 0.1, which is not supported`;
}
