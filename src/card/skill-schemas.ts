// The extension in which a card gives the JSON Schemas of its skills.

import type { AgentCard, AgentExtension } from "../protocol/card-types.ts";
import { isObject } from "../protocol/json.ts";
import { SKILL_SCHEMAS_EXTENSION } from "../protocol/names.ts";
import type { Json, JsonObject } from "../protocol/types.ts";

/** The JSON Schemas of a skill's first data part, and of its result. */
export interface SkillSchemas {
  readonly input?: JsonObject;
  readonly output?: JsonObject;
}

const asObject = (value: Json | undefined): JsonObject | undefined => (isObject(value) ? value : undefined);

/** The schemas that a card gives, by skill id. What is malformed, or names no skill of the card, is left out. */
export function skillSchemasOf({
  capabilities,
  skills,
}: Pick<AgentCard, "capabilities" | "skills">): Map<string, SkillSchemas> {
  const { params } = capabilities.extensions?.find(({ uri }) => uri === SKILL_SCHEMAS_EXTENSION) ?? {};
  const given = new Map(Object.entries(asObject(params?.skills) ?? {}));
  const schemas = new Map<string, SkillSchemas>();
  for (const { id } of skills) {
    const entry = asObject(given.get(id));
    const input = asObject(entry?.input);
    const output = asObject(entry?.output);
    if (input || output) schemas.set(id, { ...(input && { input }), ...(output && { output }) });
  }
  return schemas;
}

/** A card's extensions with the schemas of its agent's skills. Schemas that the author has declared there win. */
export function withSkillSchemas(
  { capabilities, skills }: Pick<AgentCard, "capabilities" | "skills">,
  derived: Iterable<{ readonly id: string; readonly schemas: SkillSchemas }>,
): AgentExtension[] {
  const { extensions = [] } = capabilities;
  const typed = [...derived].filter(({ schemas }) => schemas.input || schemas.output);
  if (typed.length === 0) return extensions;
  const all = skillSchemasOf({ capabilities, skills });
  for (const { id, schemas } of typed) all.set(id, { ...schemas, ...all.get(id) });
  const published = {
    uri: SKILL_SCHEMAS_EXTENSION,
    description: "The JSON Schemas of the data that skills take and give.",
    params: { skills: Object.fromEntries([...all].map(([id, schemas]) => [id, { ...schemas }])) },
  };
  return [...extensions.filter(({ uri }) => uri !== SKILL_SCHEMAS_EXTENSION), published];
}
