// A skill's schemas as JSON Schema, through the Standard JSON Schema interface.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { SkillSchemas } from "../card/skill-schemas.ts";
import { parseOwn } from "../protocol/json.ts";
import type { JsonObject } from "../protocol/types.ts";

/** A schema that cannot describe itself allows anything, which still tells a caller that data is wanted. */
function convert(schema: StandardSchemaV1, side: keyof SkillSchemas): JsonObject {
  const { vendor, jsonSchema }: StandardSchemaV1.Props & Partial<StandardJSONSchemaV1.Props> =
    schema["~standard"];
  // Otherwise one field such as z.coerce.date() would hide all the others.
  const libraryOptions = vendor === "zod" && side === "input" ? { unrepresentable: "any" } : undefined;
  return parseOwn(JSON.stringify(jsonSchema?.[side]({ target: "draft-2020-12", libraryOptions }) ?? {}));
}

/** What a caller may send, and what it gets. Throws for an output that would not arrive as its type says. */
export function jsonSchemasOf(
  input: StandardSchemaV1 | undefined,
  output: StandardSchemaV1 | undefined,
  mistake: (problem: string) => TypeError,
): SkillSchemas {
  const schemas: { input?: JsonObject; output?: JsonObject } = {};
  try {
    if (input) schemas.input = convert(input, "input");
  } catch {
    schemas.input = {};
  }
  try {
    if (output) schemas.output = convert(output, "output");
  } catch (error) {
    throw mistake(`output must describe JSON, such as z.iso.datetime() in place of z.date() (${error})`);
  }
  return schemas;
}
