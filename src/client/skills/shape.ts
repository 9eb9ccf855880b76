// Holds a result to the shape that a card's JSON Schema gives it.
//
// A stranger wrote the schema, and its patterns and references could take any time to follow. The walk here is
// led by the data, and visits each value once.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isObject } from "../../protocol/json.ts";
import type { JsonObject } from "../../protocol/types.ts";

const MAX_LISTED = 256;

const listOf = (value: unknown): unknown[] =>
  Array.isArray(value) ? value.slice(0, MAX_LISTED) : value ? [value] : [];

function firstIssue(value: unknown, schema: unknown, path: string[]): StandardSchemaV1.Issue | undefined {
  if (!isObject(schema)) return undefined;
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  const types = listOf(schema.type);
  if (types.length > 0 && !types.includes(type) && !(types.includes("integer") && Number.isInteger(value)))
    return { path, message: `the card promises ${types.join(" or ")}, and this is ${type}` };
  if (typeof value !== "object" || value === null) return undefined;
  const required = type === "object" ? listOf(schema.required).map(String) : [];
  const missing = required.find((key) => !Object.hasOwn(value, key));
  if (missing !== undefined)
    return { path: [...path, missing], message: "the card promises it, and it is missing" };
  const properties = isObject(schema.properties) ? schema.properties : {};
  // `items` is about those after a tuple's own.
  const items = schema.prefixItems ? undefined : schema.items;
  for (const [key, inner] of Object.entries(value)) {
    const issue = firstIssue(inner, type === "array" ? items : properties[key], [...path, key]);
    if (issue) return issue;
  }
  return undefined;
}

/** A Standard Schema that checks a JSON Schema's `type`, `required`, `properties` and `items`. */
export function shapeOf(schema: JsonObject): StandardSchemaV1 {
  const validate = (value: unknown): StandardSchemaV1.Result<unknown> => {
    const issue = firstIssue(value, schema, []);
    return issue ? { issues: [issue] } : { value };
  };
  return { "~standard": { version: 1, vendor: "parley", validate } };
}
