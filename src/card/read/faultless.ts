// Reads the usual card: one of 1.0 without security, and with nothing to mend or report. It spares a page the download
// of `readCard`.

import type { AgentCard, AgentInterface } from "../../protocol/card-types.ts";
import { CLIENT_FIELDS, type Field } from "../../protocol/client-fields.ts";
import { isObject } from "../../protocol/json.ts";
import { WIRE_LIMITS } from "../../protocol/limits.ts";
import { hasOverlongHost } from "../../protocol/origins.ts";
import { SCALARS, type ScalarReader } from "../../protocol/scalars.ts";
import { bindingName, inOrder, isAbsolute } from "../interface-names.ts";

type Rows = Readonly<Record<string, Field>>;

const messages: Readonly<Record<string, Rows>> = CLIENT_FIELDS;
const scalars: Readonly<Record<string, ScalarReader>> = SCALARS;

function fitsSingle(field: Field, value: unknown): boolean {
  const rows = messages[field.type];
  if (rows) return fitsMessage(rows, value);
  return value !== undefined && scalars[field.type]?.(value, WIRE_LIMITS, field) === value;
}

function fitsField(name: string, field: Field, value: unknown): boolean {
  if (value === undefined || (value === "" && field.presence === "required"))
    return field.presence !== "required";
  if (field.shape === "single") return fitsSingle(field, value);
  if (field.shape === "map") return isObject(value) && Object.keys(value).length === 0;
  return (
    Array.isArray(value) &&
    value.every((item) => fitsSingle(field, item) && (!name.endsWith("Modes") || item.includes("/")))
  );
}

function fitsMessage(rows: Rows, value: unknown): boolean {
  return (
    isObject(value) &&
    Object.keys(value).every((key) => Object.hasOwn(rows, key)) &&
    Object.entries(rows).every(([name, field]) => fitsField(name, field, value[name]))
  );
}

const isPlain = ({ url, protocolBinding, protocolVersion }: AgentInterface): boolean =>
  /^\d\.\d$/.test(protocolVersion) &&
  protocolBinding === bindingName(protocolBinding) &&
  url === url.trim() &&
  (protocolBinding === "GRPC" ? !hasOverlongHost(url) : isAbsolute(url));

/** What `readCard` would give as the card, or `undefined` if it might find a problem or change something. */
export function readFaultless(json: unknown): AgentCard | undefined {
  if (!fitsMessage(CLIENT_FIELDS.AgentCard, json)) return undefined;
  const card: AgentCard = JSON.parse(JSON.stringify(json));
  const { supportedInterfaces, defaultInputModes, defaultOutputModes } = card;
  const faultless =
    [supportedInterfaces, defaultInputModes, defaultOutputModes].every(({ length }) => length > 0) &&
    supportedInterfaces.every(isPlain);
  return faultless ? { ...card, supportedInterfaces: inOrder(supportedInterfaces) } : undefined;
}
