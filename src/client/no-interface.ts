// Explains why no interface of a card can be called. It loads only then.

import { spokenVersion } from "../card/interface-names.ts";
import type { AgentInterface } from "../protocol/card-types.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";
import type { Discovery } from "./discovery/discovery.ts";

/** The error for a card that offers none of `bindings`, or not in the `wanted` version. */
export function noInterface(
  { card, cardUrl }: Discovery,
  bindings: readonly string[],
  wanted: ProtocolVersion | undefined,
): A2AError {
  const offered = card.supportedInterfaces
    .slice(0, 8)
    .map((entry) => quote(`${entry.protocolBinding} ${entry.protocolVersion}`));
  const speaks = ({ protocolVersion }: AgentInterface): boolean => {
    const version = spokenVersion(protocolVersion);
    return version !== undefined && version === (wanted ?? version);
  };
  const versionFits = card.supportedInterfaces.some(speaks);
  const need = versionFits ? bindings.join(" or ") : `A2A ${wanted ?? "1.0, 0.3 or 0.2"}`;
  return new A2AError(
    versionFits ? "UNSUPPORTED_OPERATION" : "VERSION_NOT_SUPPORTED",
    `The agent${cardUrl ? ` at ${cardUrl}` : ""} offers ${offered.join(", ")}, and this client needs ${need}`,
    { url: cardUrl },
  );
}
