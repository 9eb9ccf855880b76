// An MCP server's form as a question, and the caller's message as the filled form.

import type { ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import type { Received } from "../../agent/running-task.ts";
import type { Content } from "../../protocol/content.ts";
import { isObject } from "../../protocol/json.ts";

/** What a server asks. */
export type Form = Pick<ElicitRequestFormParams, "message" | "requestedSchema">;

const YES = /^(y|yes|true|ok|accept)[.!]?$/i;
const NO = /^(n|no|false)[.!]?$/i;

/** The question. Text can answer a form of one field, and any other comes with its JSON Schema. */
export function questionOf({ message, requestedSchema }: Form, problem?: string): Content {
  const [field, ...more] = Object.values(requestedSchema.properties);
  const text = problem ? `That answer does not fit: ${problem}. ${message}` : message;
  if (!field || (more.length === 0 && field.type !== "array"))
    return field && "enum" in field ? `${text} (${field.enum.join(", ")})` : text;
  return [text, { data: requestedSchema, mediaType: "application/schema+json" }];
}

function fromText({ requestedSchema }: Form, text: string): unknown {
  const [field, ...more] = Object.entries(requestedSchema.properties);
  if (!field) return YES.test(text) ? {} : undefined;
  const [name, { type }] = field;
  if (more.length > 0 || type === "array") {
    try {
      return JSON.parse(text);
    } catch {
      return undefined;
    }
  }
  if (type === "string") return { [name]: text };
  if (type === "boolean") return { [name]: YES.test(text) || (NO.test(text) ? false : text) };
  return { [name]: text && Number.isFinite(Number(text)) ? Number(text) : text };
}

/** The response that a message gives, or what is wrong with it. */
export function responseOf(
  form: Form,
  { data, text }: Pick<Received, "data" | "text">,
): ElicitResult | string {
  const said = text.trim();
  const fields = Object.keys(form.requestedSchema.properties);
  if (data === undefined && (/^decline$/i.test(said) || (fields.length === 0 && NO.test(said))))
    return { action: "decline" };
  const content = data ?? fromText(form, said);
  if (!isObject(content))
    return fields.length === 0 ? "say yes or no" : `send data with the fields ${fields.join(", ")}`;
  // A validator keeps each schema that it has compiled, and every form brings a new one.
  const check = new AjvJsonSchemaValidator().getValidator<ElicitResult["content"]>(form.requestedSchema);
  const checked = check(content);
  return checked.valid ? { action: "accept", content: checked.data } : checked.errorMessage;
}
