// The bindings and versions that an interface can name, and which interfaces come first.

import type { AgentInterface } from "../protocol/card-types.ts";
import { PROTOCOL_VERSION } from "../protocol/names.ts";
import { parseHttpUrl } from "../protocol/origins.ts";

/** The bindings that the specification defines. */
export const STANDARD_BINDINGS = ["JSONRPC", "HTTP+JSON", "GRPC"];

/** A binding's name as the specification spells it. A custom binding keeps its own. */
export function bindingName(name: string): string {
  const letters = name.toLowerCase().replace(/[^a-z]/g, "");
  if (/^(https?)?jsonrpc(https?)?$|^https$/.test(letters)) return "JSONRPC";
  if (/^(rest|http|httpjson|httprest|resthttp|jsonhttp|restjson)$/.test(letters)) return "HTTP+JSON";
  return letters === "grpc" ? "GRPC" : name;
}

/** The version in which an interface of this version is called, if any. */
export function spokenVersion(version: string): "1.0" | "0.3" | undefined {
  if (version.startsWith("1.")) return PROTOCOL_VERSION;
  return version === "0.3" || version === "0.2" ? "0.3" : undefined;
}

/** Whether a URL is an absolute one of HTTP. */
export const isAbsolute = (url: string): boolean => /^https?:\/\//i.test(url) && !!parseHttpUrl(url);

/** 0 for 1.0 and 1 for 0.3, on a standard binding. Then 2 for a custom binding, and 3 for an unknown version. */
export const rank = ({ protocolBinding, protocolVersion }: AgentInterface): number => {
  const spoken = spokenVersion(protocolVersion);
  return !spoken ? 3 : !STANDARD_BINDINGS.includes(protocolBinding) ? 2 : spoken === "0.3" ? 1 : 0;
};

/** Each interface once, by rank, and without an empty tenant. */
export function inOrder(interfaces: readonly AgentInterface[]): AgentInterface[] {
  const entries = interfaces.map(({ url, protocolBinding, protocolVersion, tenant }) => ({
    url,
    protocolBinding,
    protocolVersion,
    ...(tenant && { tenant }),
  }));
  const distinct = new Map(entries.map((entry) => [JSON.stringify(entry), entry]));
  return [...distinct.values()].sort((a, b) => rank(a) - rank(b));
}
