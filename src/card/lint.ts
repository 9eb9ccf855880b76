// Judges a card for its author: what the reader found, and what is valid but will not work or is not safe.

import type { AgentCard } from "../protocol/card-types.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import { hasOverlongHost, isLoopback, parseHttpUrl } from "../protocol/origins.ts";
import { isCleartext } from "../protocol/trusted-origins.ts";
import { bindingName, STANDARD_BINDINGS, spokenVersion } from "./interface-names.ts";
import { credentialIn, credentialsIn } from "./lint-credentials.ts";
import { parseCard } from "./parse.ts";
import { type CardProblem, MAX_PROBLEMS, pathOf, pick } from "./read/problems.ts";
import { readCard } from "./read/read.ts";

type Fields = Record<string, unknown>;

/** One thing to mend in a card. Its `path` is empty when it concerns the whole card. */
export interface CardFinding extends CardProblem {
  /** The section of the A2A 1.0 specification, such as `4.4.5`. */
  section: string;
}

const at =
  (level: CardFinding["level"]) =>
  (section: string, path: string, message: string, fix: string): CardFinding => ({
    level,
    path,
    section,
    message,
    fix,
  });
const error = at("error");
const warning = at("warning");

/** The section that defines what lies at a path. The first match counts. */
const SECTIONS: readonly [RegExp, string][] = [
  [/^securitySchemes/, "4.5.1"],
  [/^skills\[/, "4.4.5"],
  [/^(supportedInterfaces|additionalInterfaces|url|preferredTransport|protocolVersion)/, "4.4.6"],
  [/^capabilities\.extensions\[/, "4.4.4"],
  [/^capabilities/, "4.4.3"],
  [/^provider/, "4.4.2"],
  [/^signatures/, "4.4.7"],
];

function sectionOf({ path, message }: CardProblem): string {
  if (message.includes("snake_case")) return "5.5";
  return SECTIONS.find(([pattern]) => pattern.test(path))?.[1] ?? "4.4.1";
}

/** The objects in a list as it was published, since the reader drops and reorders entries. */
function entriesOf(input: Fields, key: string): [path: string, entry: Fields][] {
  const list = pick(input, key);
  if (!Array.isArray(list)) return [];
  return list.flatMap((entry, index) => (isObject(entry) ? [[`${key}[${index}]`, entry] as const] : []));
}

function* emptyFields(input: Fields, card: AgentCard): Generator<CardFinding> {
  // Before 1.0 a required list could be empty.
  const ofList =
    spokenVersion(card.supportedInterfaces[0]?.protocolVersion ?? "") === "1.0" ? error : warning;
  const required: [string, Fields, string[]][] = [
    ["", input, ["name", "description", "version", "defaultInputModes", "defaultOutputModes", "skills"]],
  ];
  for (const [path, skill] of entriesOf(input, "skills"))
    required.push([path, skill, ["id", "name", "description", "tags"]]);
  for (const [path, fields, names] of required) {
    for (const name of names) {
      const value = pick(fields, name);
      if (typeof value === "string" && !value.trim())
        yield error("5.7", pathOf(path, name), "is empty", "Fill it in: it is required");
      if (Array.isArray(value) && value.length === 0)
        yield ofList("5.7", pathOf(path, name), "is an empty list", "Give it at least one entry");
    }
  }
}

function* skills(input: Fields): Generator<CardFinding> {
  const seen = new Set<unknown>();
  for (const [path, { id }] of entriesOf(input, "skills")) {
    if (id && seen.has(id))
      yield error("4.4.5", `${path}.id`, `repeats ${quote(id)}`, "Give each skill an id of its own");
    seen.add(id);
  }
}

function* address(path: string, given: unknown, cardUrl: URL | undefined): Generator<CardFinding> {
  const url =
    parseHttpUrl(given) ?? (typeof given === "string" ? parseHttpUrl(`https://${given}`) : undefined);
  if (!url) return;
  const fix = "Give the address at which callers reach the agent";
  if (url.hostname === "0.0.0.0" || url.hostname === "[::]")
    yield error("8.3.1", path, `names ${url.hostname}, which a server listens on and nobody can call`, fix);
  else if (isLoopback(url.hostname) && cardUrl && !isLoopback(cardUrl.hostname))
    yield error("8.3.1", path, `names ${url.hostname}, which is each caller's own machine`, fix);
  else if (isCleartext(url)) yield warning("7.1", path, "is not encrypted", "Use HTTPS in production");
}

function* interfaces(input: Fields, card: AgentCard, cardUrl: URL | undefined): Generator<CardFinding> {
  yield* address("url", input.url, cardUrl);
  for (const [path, { url }] of entriesOf(input, "additionalInterfaces"))
    yield* address(`${path}.url`, url, cardUrl);
  for (const [path, entry] of entriesOf(input, "supportedInterfaces")) {
    yield* address(`${path}.url`, entry.url, cardUrl);
    const [version, binding] = [pick(entry, "protocolVersion"), pick(entry, "protocolBinding")];
    const short = typeof version === "string" && /^(\d+\.\d+)\.\d/.exec(version)?.[1];
    if (short) yield warning("3.6", `${path}.protocolVersion`, "has a patch number", `Write "${short}"`);
    if (
      typeof binding === "string" &&
      !STANDARD_BINDINGS.includes(bindingName(binding)) &&
      (hasOverlongHost(binding) || !URL.canParse(binding))
    )
      yield warning(
        "5.8",
        `${path}.protocolBinding`,
        `is ${quote(binding)}, which is no standard binding`,
        `Write one of ${STANDARD_BINDINGS.join(", ")}, or the URI of a custom binding`,
      );
  }
  if (!card.supportedInterfaces.some(({ protocolVersion }) => spokenVersion(protocolVersion)))
    yield error("3.6", "", "offers no version that clients speak today", "Serve A2A 1.0 or 0.3");
}

function* security(card: AgentCard): Generator<CardFinding> {
  const schemes = Object.entries(card.securitySchemes ?? {});
  const isRequired = [card, ...card.skills].some(({ securityRequirements }) => securityRequirements?.length);
  if (schemes.length > 0 && !isRequired)
    yield warning("7.3", "securitySchemes", "are never required", "Name them in securityRequirements");
  if (schemes.length === 0 && card.capabilities.extendedAgentCard)
    yield error(
      "13.3",
      "capabilities.extendedAgentCard",
      "is set, but the card has no way to authenticate",
      "Declare securitySchemes",
    );
  for (const [name, scheme] of schemes) {
    const path = pathOf("securitySchemes", name);
    const location = scheme.apiKeySecurityScheme?.location;
    if (location === "query")
      yield warning("4.5.2", path, "puts a key in URLs, which logs keep", "Take the key in a header");
    else if (location && location !== "header" && location !== "cookie")
      yield error("4.5.2", path, `puts its key in ${quote(location)}`, 'Write "header", "query" or "cookie"');
    const flows = scheme.oauth2SecurityScheme?.flows;
    if (flows && Object.keys(flows).length === 0)
      yield error("4.5.7", path, "has no OAuth flow", "Declare one, such as clientCredentials");
    if (flows?.implicit || flows?.password)
      yield warning("4.5.7", path, "uses a deprecated OAuth flow", "Use authorizationCode or deviceCode");
    const exposed = [...Object.values(scheme), ...Object.values(flows ?? {})]
      .flatMap((fields) => Object.entries(fields ?? {}))
      .find(([key, value]) => {
        const url = key.endsWith("Url") && parseHttpUrl(value);
        return url && isCleartext(url);
      });
    if (exposed) yield error("7.1", path, `has a ${exposed[0]} that is not encrypted`, "Use HTTPS");
  }
}

function* extensions({ capabilities }: AgentCard): Generator<CardFinding> {
  for (const [index, { uri }] of (capabilities.extensions ?? []).entries())
    if (!uri) yield error("4.6.1", `capabilities.extensions[${index}].uri`, "is missing", "Add its URI");
}

function* findings(source: unknown, cardUrl: string | undefined): Generator<CardFinding> {
  let input: Fields | undefined;
  try {
    input = parseCard(source);
    for (const [path, kind] of credentialsIn(input))
      yield error("14.3", path, `seems to hold ${kind}`, "Remove it, and revoke it: a card is public");
    const { card, problems } = readCard(input, cardUrl);
    for (const problem of problems) yield { ...problem, section: sectionOf(problem) };
    yield* emptyFields(input, card);
    yield* interfaces(input, card, parseHttpUrl(cardUrl));
    yield* skills(input);
    yield* security(card);
    yield* extensions(card);
  } catch (refusal) {
    if (!(refusal instanceof A2AError)) throw refusal;
    const message = refusal.message.replace(/^The agent card (at \S+ )?/, "");
    yield input
      ? error("8.3.1", "", message, "List the agent's URL in supportedInterfaces")
      : error("8.2", "", message, "Publish the card as one JSON object");
  }
}

/**
 * What is wrong with a card, given as a JSON value, text or bytes, with errors first. A card that cannot be read
 * at all is a finding too. No finding repeats a credential.
 */
export function lintCard(json: unknown, cardUrl?: string | URL): CardFinding[] {
  const found: CardFinding[] = [];
  const secretPaths = new Set<string>();
  for (const finding of findings(json, cardUrl?.toString())) {
    const { section, path, message } = finding;
    if (section === "14.3") secretPaths.add(path);
    else if (credentialIn(path) || (path && secretPaths.has(path) && message.includes('"'))) continue;
    found.push(
      credentialIn(message) ? { ...finding, message: message.replace(/".*"/, "(hidden)") } : finding,
    );
    if (found.length === 2 * MAX_PROBLEMS) break;
  }
  return found.sort((a, b) => a.level.localeCompare(b.level));
}
