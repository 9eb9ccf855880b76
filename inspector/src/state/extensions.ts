// What the page makes of the extensions that a card declares.

import { type SkillSchemas, skillSchemasOf } from "../../../src/card/skill-schemas.ts";
import type { AgentCard } from "../../../src/protocol/card-types.ts";
import { REGISTRY_EXTENSION } from "../../../src/protocol/names.ts";
import type { JsonObject } from "../../../src/protocol/types.ts";

/** Whether an agent is a registry of other agents. */
export function isRegistry(card: AgentCard): boolean {
  return card.capabilities.extensions?.some(({ uri }) => uri === REGISTRY_EXTENSION) ?? false;
}

/** The JSON Schema of a skill's input or output, if the card gives one. */
export function skillSchema(
  card: AgentCard,
  skillId: string,
  side: keyof SkillSchemas,
): JsonObject | undefined {
  return skillSchemasOf(card).get(skillId)?.[side];
}
