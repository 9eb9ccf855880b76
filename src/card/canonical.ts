// The forms of a card that signatures cover (§8.4.1), derived from the field table.

import canonicalize from "canonicalize";
import { type Field, fieldsOf, isMessage, type MessageName, snakeCase } from "../protocol/fields.ts";
import { isObject } from "../protocol/json.ts";
import { unicodeEscape } from "../protocol/unicode-escape.ts";

/** A card as JSON, of any version. */
export type CardJson = Record<string, unknown>;

function defaultOf({ shape, type }: Field): unknown {
  if (shape === "list") return [];
  if (shape === "map") return {};
  if (isMessage(type)) return normalise(type, {}, false);
  return type === "bool" ? false : "";
}

/** A message that is set stays set when it is empty, as in protobuf. */
function isDefault({ shape }: Field, value: unknown): boolean {
  if (shape === "single") return value === "" || value === false;
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

function normaliseField({ type, shape }: Field, value: unknown, keepUnknown: boolean): unknown {
  if (!isMessage(type)) return value;
  const one = (item: unknown): unknown => (isObject(item) ? normalise(type, item, keepUnknown) : item);
  if (shape === "single") return one(value);
  if (shape === "list") return Array.isArray(value) ? value.map(one) : value;
  return isObject(value) ? mapValues(value, one) : value;
}

function mapValues(object: CardJson, map: (value: unknown) => unknown): CardJson {
  const entries = Object.entries(object).map(([key, value]) => [key, map(value)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** A value of the wrong type stays as it is, so that it is signed and not skipped. */
function normalise(type: MessageName, input: CardJson, keepUnknown: boolean): CardJson {
  const rest = new Map(Object.entries(input));
  const entries: [string, unknown][] = [];
  for (const [name, field] of fieldsOf(type)) {
    const key = rest.has(name) ? name : snakeCase(name);
    const given = rest.get(key) ?? undefined;
    rest.delete(key);
    const value = given === undefined ? undefined : normaliseField(field, given, keepUnknown);
    if (field.presence === "required") entries.push([name, value ?? defaultOf(field)]);
    else if (value !== undefined && !(field.presence === "implicit" && isDefault(field, value)))
      entries.push([name, value]);
  }
  return Object.fromEntries(keepUnknown ? [...entries, ...rest] : entries);
}

/** A value without its empty strings, lists and objects, or `undefined` if nothing is left. */
function withoutEmpty(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value === "" ? undefined : (value ?? undefined);
  const kept = Array.isArray(value)
    ? value.map(withoutEmpty).filter((item) => item !== undefined)
    : mapValues({ ...value }, withoutEmpty);
  return Object.keys(kept).length > 0 ? kept : undefined;
}

/** The ways in which signers read §8.4.1. None holds `signatures`. */
export interface SignedForms {
  /** The specification's: the fields of 1.0, with required ones kept when empty and other defaults dropped. */
  specified: CardJson;
  /** The same, with the fields that 1.0 lacks, such as those of 0.3. */
  whole: CardJson;
  /** That of the JS and Python SDKs, which drop every empty value. */
  pruned: CardJson;
  /** The card as it is served. */
  served: CardJson;
}

/** Every form of a card. */
export function signedForms({ signatures: _, ...served }: CardJson): SignedForms {
  const specified = normalise("AgentCard", served, false);
  const whole = normalise("AgentCard", served, true);
  return { specified, whole, pruned: mapValues(specified, withoutEmpty), served };
}

/** A value as RFC 8785 text. */
export function canonicalJson(value: unknown): string {
  return canonicalize(value) ?? "";
}

/** RFC 8785 text as the Python SDK writes it: in ASCII, and with a fraction on each whole number. */
export function pythonJson(canonical: string): string {
  return canonical
    .replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[\d.e+-]+/g, (token) => (/^-?\d+$/.test(token) ? `${token}.0` : token))
    .replace(/[^ -~]/g, unicodeEscape);
}
