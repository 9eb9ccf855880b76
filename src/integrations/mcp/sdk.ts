// What both directions hand to the MCP SDK.

import type { StandardSchemaWithJSON } from "@modelcontextprotocol/server";

/** How Parley introduces itself to an MCP peer. The version is that of the mapping between the protocols. */
export const IDENTITY = { name: "parley", version: "1" };

/** A schema that is published as it is and lets everything through, for input that its receiver checks. */
export function uncheckedSchema(json: Record<string, unknown>): StandardSchemaWithJSON {
  const jsonSchema = { input: () => json, output: () => json };
  return { "~standard": { version: 1, vendor: "parley", jsonSchema, validate: (value) => ({ value }) } };
}
