import type { Agent } from "../agent/prepare.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import type { Incoming } from "../protocol/incoming.ts";
import { EXTENSIONS_HEADER } from "../protocol/names.ts";
import { type ProtocolVersion, V03, V03_EXTENSIONS_HEADER } from "../protocol/v03/names.ts";

/**
 * The agent's extensions that a call asks for, which the response then names (§4.6). With `enforce`, throws
 * `EXTENSION_SUPPORT_REQUIRED` when a required one is not among them.
 */
export function activateExtensions(
  { card }: Agent,
  incoming: Incoming,
  version: ProtocolVersion,
  enforce: boolean,
): string[] | undefined {
  const declared = card.capabilities.extensions;
  if (!declared) return undefined;
  // Peers of either version send either header.
  const asked = `${incoming.header(EXTENSIONS_HEADER) ?? ""},${incoming.header(V03_EXTENSIONS_HEADER) ?? ""}`
    .split(",")
    .map((uri) => uri.trim());
  const active: string[] = [];
  for (const { uri = "", required } of declared) {
    if (asked.includes(uri)) active.push(uri);
    else if (required && enforce) {
      throw new A2AError(
        "EXTENSION_SUPPORT_REQUIRED",
        `This agent requires the extension ${quote(uri)}. Name it in the ${version === V03 ? "X-" : ""}A2A-Extensions header`,
      );
    }
  }
  if (active.length === 0) return undefined;
  incoming.setHeader(version === V03 ? V03_EXTENSIONS_HEADER : EXTENSIONS_HEADER, active.join(", "));
  return active;
}
