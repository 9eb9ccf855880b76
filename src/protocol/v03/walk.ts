// Applies a rule for each message type that differs, wherever the field table says that such a message sits.
// Nothing is validated here: what is not of the expected shape passes through, for the reader to report.

import { fieldsOf, isMessage, type MessageName } from "../fields.ts";
import { isObject } from "../json.ts";
import type { Dialect } from "./names.ts";

/** A message of either version. An `undefined` field is an absent one. */
export type Fields = Record<string, unknown>;

/** Turns one message into the other version's, leaving the messages inside it alone. */
export type Rule = (message: Fields, proto: boolean) => unknown;

/** The rule of each type that differs. */
export type Rules = Partial<Record<MessageName, Rule>>;

/** Translates a value of the given 1.0 type. The value is not changed. */
type Translate = (type: MessageName, value: unknown, dialect: Dialect) => unknown;

const inner: Partial<Record<MessageName, [name: string, type: MessageName, isList: boolean][]>> = {};

/** A copy of a 1.0 message, with the messages inside it translated. */
function descend(type: MessageName, message: Fields, translate: Translate, dialect: Dialect): Fields {
  inner[type] ??= fieldsOf(type).flatMap(([name, { type, shape }]) =>
    isMessage(type) && shape !== "map" ? [[name, type, shape === "list"]] : [],
  );
  const copy = { ...message };
  for (const [name, innerType, isList] of inner[type]) {
    const value = copy[name];
    if (isList && Array.isArray(value)) copy[name] = value.map((item) => translate(innerType, item, dialect));
    else if (value !== undefined) copy[name] = translate(innerType, value, dialect);
  }
  return copy;
}

/** A message with camelCase keys: ProtoJSON allows snake_case, and Python's client sends it. Else, no fields. */
export function camelCased(message: unknown): Fields {
  if (!isObject(message)) return {};
  if (!Object.keys(message).some((key) => key.includes("_"))) return message;
  return Object.fromEntries(
    Object.entries(message).map(([key, value]) => [
      key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase()),
      value,
    ]),
  );
}

/** The translation from 1.0 by these rules. */
export function downwards(rules: Rules): Translate {
  const translate: Translate = (type, value, dialect) => {
    if (!isObject(value)) return value;
    const message = descend(type, value, translate, dialect);
    return rules[type]?.(message, dialect === "proto") ?? message;
  };
  return translate;
}

/** The translation into 1.0 by these rules. */
export function upwards(rules: Rules): Translate {
  const translate: Translate = (type, value, dialect) => {
    if (!isObject(value)) return value;
    const given = camelCased(value);
    const message = rules[type]?.(given, dialect === "proto");
    return descend(type, isObject(message) ? message : given, translate, dialect);
  };
  return translate;
}
