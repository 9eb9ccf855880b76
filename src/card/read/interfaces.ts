// Finds a card's endpoints, wherever its version and its author put them.

import type { AgentInterface } from "../../protocol/card-types.ts";
import { quote } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import { majorMinor, PROTOCOL_VERSION } from "../../protocol/names.ts";
import { hasOverlongHost } from "../../protocol/origins.ts";
import { bindingName, inOrder, isAbsolute, rank } from "../interface-names.ts";
import { pick, type Report } from "./problems.ts";

function readVersion(given: unknown, path: string, report: Report): string | undefined {
  if (given === undefined) return undefined;
  const version = typeof given === "object" ? undefined : majorMinor(String(given));
  if (!version || typeof given !== "string") report(path, `is ${quote(given)}`, 'Write text such as "1.0"');
  return version;
}

function readBinding(given: unknown, path: string, report: Report): string {
  const binding = typeof given === "string" && given ? bindingName(given) : "JSONRPC";
  if (binding !== given)
    report(path, given === undefined ? "is missing" : `is ${quote(given)}`, `Write "${binding}"`);
  return binding;
}

function readUrl(given: unknown, binding: string, path: string, report: Report, base?: string) {
  const fix = "Give the endpoint's absolute URL";
  const url = typeof given === "string" ? given.trim() : "";
  if (!url) return report(path, given === undefined ? "is missing" : `is ${quote(given)}`, fix);
  if (hasOverlongHost(url)) return report(path, `is ${quote(url)}, whose host is too long`, fix);
  // gRPC has `host:port`, and a custom binding any address that it likes.
  if (binding !== "JSONRPC" && binding !== "HTTP+JSON") return url;
  if (isAbsolute(url)) return url;
  report(path, `is ${quote(url)}, not an absolute http or https URL`, fix);
  const hasHost = /^(localhost|[\w-]+(\.[\w-]+)+|[\w-]+(?=:))(:\d+)?(\/|$)/.test(url);
  const reference = hasHost ? `//${url}` : url;
  const resolved = base && URL.canParse(reference, base) ? new URL(reference, base).href : "";
  return isAbsolute(resolved) ? resolved : undefined;
}

/** A card's interfaces in the 1.0 shape: those of a standard binding first, and 1.0 before 0.3. */
export function readInterfaces(
  card: Record<string, unknown>,
  report: Report,
  cardUrl?: string,
): AgentInterface[] {
  const found: AgentInterface[] = [];
  const claimed = readVersion(pick(card, "protocolVersion"), "protocolVersion", report);
  const oldVersion = claimed?.startsWith("0.") ? claimed : "0.3";

  const add = (
    url: string | undefined,
    protocolBinding: string,
    protocolVersion: string,
    tenant?: unknown,
  ) => {
    if (!url) return;
    const entry = {
      url,
      protocolBinding,
      protocolVersion,
      ...(tenant && typeof tenant !== "object" ? { tenant: String(tenant) } : {}),
    };
    found.push(entry);
  };
  const addList = (key: string, bindingKey: string, otherKey: string): undefined => {
    const list = pick(card, key) ?? [];
    if (!Array.isArray(list)) return report(key, `is ${quote(list)}`, "Make it a list of interfaces");
    for (const [index, entry] of list.entries()) {
      const path = `${key}[${index}]`;
      if (!isObject(entry)) {
        report(path, `is ${quote(entry)}`, `Make it an object with url and ${bindingKey}`);
        continue;
      }
      const misnamed = pick(entry, bindingKey) === undefined && pick(entry, otherKey) !== undefined;
      const name = misnamed ? otherKey : bindingKey;
      if (misnamed) report(`${path}.${name}`, "belongs to another version", `Rename it to ${bindingKey}`);
      const binding = readBinding(pick(entry, name), `${path}.${name}`, report);
      let version = readVersion(pick(entry, "protocolVersion"), `${path}.protocolVersion`, report);
      if (!version && key === "supportedInterfaces") {
        version = claimed ?? PROTOCOL_VERSION;
        report(`${path}.protocolVersion`, "is missing", `Add the version spoken there, such as "${version}"`);
      }
      const url = readUrl(entry.url, binding, `${path}.url`, report, cardUrl);
      add(url, binding, version ?? oldVersion, entry.tenant);
    }
  };

  addList("supportedInterfaces", "protocolBinding", "transport");
  // Beside a list of interfaces, `url` is often a home page, unless the card says that it is also a 0.x card.
  if (claimed === oldVersion || !found.some((entry) => rank(entry) < 2)) {
    if (pick(card, "url") !== undefined) {
      if (!claimed) report("protocolVersion", "is missing", 'Add "0.3.0", the version of this shape of card');
      else if (claimed !== oldVersion)
        report("protocolVersion", `says ${claimed} in a card shaped for 0.3`, "List supportedInterfaces");
      const binding = readBinding(
        pick(card, "preferredTransport") ?? "JSONRPC",
        "preferredTransport",
        report,
      );
      add(readUrl(card.url, binding, "url", report, cardUrl), binding, oldVersion);
    }
    addList("additionalInterfaces", "transport", "protocolBinding");
  }
  return inOrder(found);
}
