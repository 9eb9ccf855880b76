// Which version of the protocol a call speaks (§3.6).

import { A2AError, quote } from "../protocol/errors.ts";
import { majorMinor, PROTOCOL_VERSION, VERSION_HEADER } from "../protocol/names.ts";
import { type ProtocolVersion, V03 } from "../protocol/v03/names.ts";
import type { Incoming } from "./service.ts";

/** The version that a call names, as `Major.Minor` if it is a version at all. */
export function namedVersion(incoming: Incoming): string | undefined {
  const named =
    incoming.header(VERSION_HEADER) || incoming.query("A2A-Version") || incoming.query(VERSION_HEADER);
  if (named === PROTOCOL_VERSION) return named;
  return named ? (majorMinor(named) ?? named) : undefined;
}

/**
 * Throws `VERSION_NOT_SUPPORTED` unless a call may go on in `spoken`, the version that its method or route belongs
 * to. To name no version is to name 0.3.
 */
export function checkVersion(
  named: string | undefined,
  spoken: ProtocolVersion,
  served: readonly ProtocolVersion[],
): void {
  if ((named ?? V03) === spoken && served.includes(spoken)) return;
  const claim =
    named === undefined ? "has no A2A-Version header, which means 0.3" : `names A2A-Version ${quote(named)}`;
  const advice =
    served.includes(spoken) && (named === undefined || served.some((version) => version === named))
      ? `but it is a call of A2A ${spoken}. Send the header "A2A-Version: ${spoken}".`
      : `and this agent speaks A2A ${served.join(" and ")}. Make the call in such a version, and name it in that header.`;
  throw new A2AError("VERSION_NOT_SUPPORTED", `The request ${claim}, ${advice}`);
}
