// Reads an Agent Card of any version into the 1.0 shape. It walks the field table, mends what it can, and
// reports each fault with its path and its fix.

import type { AgentCard, AgentSkill } from "../../protocol/card-types.ts";
import { quote } from "../../protocol/errors.ts";
import { FIELDS, type Field, fieldsOf, isMessage, type MessageName } from "../../protocol/fields.ts";
import { isObject } from "../../protocol/json.ts";
import { WIRE_LIMITS } from "../../protocol/limits.ts";
import { essence } from "../../protocol/media-types.ts";
import { Fault, SCALARS } from "../../protocol/scalars.ts";
import { parseCard, refusal } from "../parse.ts";
import { readInterfaces } from "./interfaces.ts";
import { type CardProblem, MAX_PROBLEMS, pathOf, pick, type Report, snakeCased } from "./problems.ts";

type Fields = Record<string, unknown>;

/** A card in the 1.0 shape, and what was wrong with it as published. */
export interface CardReading {
  card: AgentCard;
  problems: CardProblem[];
}

/** Keys that 1.0 lacks but an earlier version has. */
const OLD_KEYS: Partial<Record<MessageName, string[]>> = {
  AgentCard: [
    "protocolVersion",
    "url",
    "preferredTransport",
    "additionalInterfaces",
    "supportsAuthenticatedExtendedCard",
    "security",
  ],
  AgentCapabilities: ["stateTransitionHistory"],
  AgentInterface: ["transport"],
  AgentSkill: ["security"],
  APIKeySecurityScheme: ["type", "in"],
  HTTPAuthSecurityScheme: ["type"],
  OAuth2SecurityScheme: ["type"],
  OpenIdConnectSecurityScheme: ["type"],
  MutualTlsSecurityScheme: ["type"],
};

/** The field of a `SecurityScheme` for each `type` of OpenAPI. */
const SCHEME_FIELDS = new Map([
  ["apikey", "apiKeySecurityScheme"],
  ["http", "httpAuthSecurityScheme"],
  ["oauth2", "oauth2SecurityScheme"],
  ["openidconnect", "openIdConnectSecurityScheme"],
  ["mutualtls", "mtlsSecurityScheme"],
]);

const isScalar = (type: string): type is keyof typeof SCALARS => type in SCALARS;

class CardReader {
  readonly problems: CardProblem[] = [];
  /** Whether the card is for 1.0 alone, so that the spellings of 0.3 are faults in it. */
  modern = false;

  readonly report: Report = (path, message, fix, level = "error") => {
    if (this.problems.length < MAX_PROBLEMS) this.problems.push({ level, path, message, fix });
  };

  keys(type: MessageName, input: Fields, path: string): void {
    const known = [...fieldsOf(type).map(([name]) => name), ...(OLD_KEYS[type] ?? [])];
    for (const [key, value] of Object.entries(input)) {
      const name = known.find((name) => name === key || snakeCased(name) === key);
      const at = pathOf(path, key);
      if (!name)
        this.report(at, "is not a field of the specification", "Remove it, or use an extension", "warning");
      else if (name !== key) this.report(at, "is in snake_case", `Write ${name}`);
      else if (value === null) this.report(at, "is null", "Leave it out", "warning");
    }
  }

  /** `given` holds fields that have been read already. */
  message(type: MessageName, input: Fields, path: string, given: Fields = {}): Fields {
    this.keys(type, input, path);
    const output: Fields = {};
    for (const [name, field] of fieldsOf(type)) {
      const old = name === "securityRequirements" ? "security" : name === "location" ? "in" : name;
      const key = pick(input, name) === undefined && input[old] !== undefined ? old : name;
      const at = pathOf(path, key);
      const found = pick(input, key);
      let value = given[name] ?? (found === undefined ? undefined : this.field(field, found, at));
      if (field.presence === "required") {
        if (value === undefined && found === undefined)
          this.report(at, "is missing", "Add it: it is required");
        value ??= field.shape === "list" ? [] : field.shape === "map" || isMessage(field.type) ? {} : "";
      }
      if (name.endsWith("Modes") && Array.isArray(value))
        value = value.map((mode, index) => this.mode(mode, `${at}[${index}]`));
      if (value !== undefined) output[name] = value;
    }
    return output;
  }

  field(field: Field, input: unknown, path: string): unknown {
    if (field.shape === "single") return this.single(field, input, path);
    if (field.shape === "map") {
      if (!isObject(input)) return this.report(path, `is ${quote(input)}`, "Make it an object");
      const entries = Object.entries(input).map(([key, item]) => [
        key,
        this.single(field, item, pathOf(path, key)),
      ]);
      return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
    }
    if (!Array.isArray(input)) this.report(path, `is ${quote(input)}`, "Make it a list");
    return [input].flat().flatMap((item, index) => this.single(field, item, `${path}[${index}]`) ?? []);
  }

  single(field: Field, input: unknown, path: string): unknown {
    const { type } = field;
    if (isMessage(type)) return this.reshaped(type, input, path);
    const value = isScalar(type) ? SCALARS[type](input, WIRE_LIMITS, field) : input;
    if (!(value instanceof Fault)) return value;
    this.report(path, value.description, "Give it a value of that kind");
    if (type === "bool") return input === "true" ? true : undefined;
    return typeof input === "number" && type !== "Struct" ? String(input) : undefined;
  }

  /** Reads a message, which older versions and careless authors may have given another shape. */
  reshaped(type: MessageName, input: unknown, path: string): Fields | undefined {
    if (type === "StringList" && Array.isArray(input)) return this.message(type, { list: input }, path);
    if (type === "AgentCapabilities" && Array.isArray(input)) {
      this.report(path, "is a list", 'Make it an object, such as { "streaming": true }');
      const flags = ["streaming", "pushNotifications"].filter((flag) => input.includes(flag));
      return Object.fromEntries(flags.map((flag) => [flag, true]));
    }
    if (type === "AgentSkill" && typeof input === "string") {
      this.report(path, "is text", "Make it an object with id, name, description and tags");
      return { id: input, name: input, description: "", tags: [] };
    }
    if (!isObject(input)) return this.report(path, `is ${quote(input)}`, "Make it an object");
    if (type === "SecurityScheme") return this.scheme(input, path);
    if (type === "SecurityRequirement" && Object.keys(input).length > 0 && !isObject(input.schemes)) {
      if (this.modern)
        this.report(path, "has the shape of 0.3", 'Write { "schemes": { NAME: { "list": [] } } }');
      return { schemes: this.field(FIELDS.SecurityRequirement.schemes, input, path) };
    }
    const output = this.message(type, input, path);
    if (type === "AgentProvider" && typeof input.name === "string") output.organization ||= input.name;
    if (type === "AgentSkill") {
      output.id ||= output.name;
      output.name ||= output.id;
    }
    if (type === "OAuthFlows" && Object.keys(output).length > 1 && this.modern)
      this.report(path, "holds several flows", "Declare a scheme for each");
    return type === "AgentCardSignature" && !(output.protected && output.signature) ? undefined : output;
  }

  scheme(input: Fields, path: string): Fields | undefined {
    const wrapped = [...SCHEME_FIELDS.values()].find((name) => pick(input, name) !== undefined);
    const name = wrapped ?? SCHEME_FIELDS.get(typeof input.type === "string" ? input.type.toLowerCase() : "");
    const field = fieldsOf("SecurityScheme").find(([key]) => key === name)?.[1];
    if (!name || !field)
      return this.report(
        path,
        "is of no known kind",
        "Use an API key, HTTP, OAuth 2, OpenID Connect or mTLS",
      );
    if (!wrapped && this.modern)
      this.report(path, "has the shape of OpenAPI", `Put its fields under ${name}`);
    const scheme = this.single(
      field,
      wrapped ? pick(input, name) : input,
      wrapped ? pathOf(path, name) : path,
    );
    return scheme ? { [name]: scheme } : undefined;
  }

  mode(mode: string, path: string): string {
    if (mode.includes("/")) return mode;
    const meant = /^(json|data)$/i.test(mode) ? "application/json" : essence(mode);
    const known = meant.includes("/");
    this.report(
      path,
      `is ${quote(mode)}, not a media type`,
      `Write ${known ? `"${meant}"` : "type/subtype"}`,
      "warning",
    );
    return known ? meant : mode;
  }

  requirements(
    { securitySchemes = {} }: AgentCard,
    { securityRequirements = [] }: AgentCard | AgentSkill,
    path: string,
  ): void {
    for (const [index, { schemes = {} }] of securityRequirements.entries()) {
      for (const name of Object.keys(schemes).filter((name) => !Object.hasOwn(securitySchemes, name)))
        this.report(
          pathOf(`${path}securityRequirements[${index}]`, name),
          "names no scheme",
          "Add it to securitySchemes",
        );
    }
  }
}

/**
 * Reads a card of any version, as a JSON value, text or bytes. Its usable interfaces come first, and relative
 * addresses are resolved against `cardUrl`. Throws `INVALID_CARD` only when the card names no endpoint.
 */
export function readCard(json: unknown, cardUrl?: string | URL): CardReading {
  const url = cardUrl?.toString();
  const input = parseCard(json, url);
  const reader = new CardReader();
  const { problems } = reader;
  const supportedInterfaces = readInterfaces(input, reader.report, url);
  if (supportedInterfaces.length === 0) {
    const cause = problems.find(({ path }) => path.endsWith("url"));
    const reason = cause ? `${cause.path} ${cause.message}` : "it needs supportedInterfaces, or url in 0.3";
    throw refusal(`names no usable endpoint: ${reason}`, url);
  }
  reader.modern = supportedInterfaces.every(({ protocolVersion }) => !protocolVersion.startsWith("0."));
  // The reader gives each field the type that the table states.
  const card = reader.message("AgentCard", input, "", { supportedInterfaces }) as unknown as AgentCard;
  if (pick(input, "supportsAuthenticatedExtendedCard") === true) card.capabilities.extendedAgentCard ??= true;
  for (const modes of [card.defaultInputModes, card.defaultOutputModes])
    if (modes.length === 0) modes.push("text/plain");
  for (const [index, entry] of [pick(input, "supportedInterfaces")].flat().entries())
    if (isObject(entry)) reader.keys("AgentInterface", entry, `supportedInterfaces[${index}]`);
  reader.requirements(card, card, "");
  for (const [index, skill] of card.skills.entries()) reader.requirements(card, skill, `skills[${index}].`);
  return { card, problems };
}
