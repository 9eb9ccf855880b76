// The checks on the way into a skill.

import { A2AError, invalidParams, quote, type Violation } from "../protocol/errors.ts";
import { matchesMediaType } from "../protocol/media-types.ts";
import type { Part } from "../protocol/types.ts";
import type { Agent, Skill } from "./prepare.ts";
import type { Caller } from "./running-task.ts";

const MAX_REPORTED_ISSUES = 20;

/** The error for a message that must name one of the agent's skills, and names `given`. */
export function noSuchSkill(agent: Agent, given: unknown): A2AError {
  const choice = `one of ${[...agent.skills.keys()].map(quote).join(", ")}`;
  return invalidParams({
    field: "message.metadata.skillId",
    description:
      agent.skills.size === 0
        ? `is ${quote(given)}, but this agent has no skills to choose from`
        : `must be ${choice}${given === undefined ? "" : `, not ${quote(given)}`}`,
  });
}

/** The skill that a message names. The skill that a card shows for an agent without any is the agent itself. */
export function namedSkill(agent: Agent, skillId: unknown): Skill | undefined {
  if (skillId === undefined || skillId === null) return undefined;
  if (typeof skillId !== "string" || !agent.card.skills.some(({ id }) => id === skillId))
    throw noSuchSkill(agent, skillId);
  return agent.skills.get(skillId);
}

/** Throws `PERMISSION_DENIED` unless the caller has each of the skill's scopes. */
export function checkScopes(skill: Skill, caller: Caller | undefined): void {
  const missing = skill.scopes.filter((scope) => !caller?.scopes.includes(scope));
  if (missing.length === 0) return;
  throw new A2AError(
    "PERMISSION_DENIED",
    `The skill ${quote(skill.id)} needs the scope ${missing.map(quote).join(" and ")}`,
  );
}

/** Throws `CONTENT_TYPE_NOT_SUPPORTED` for a file whose stated type is outside `modes`. */
export function checkFiles(parts: readonly Part[], modes: readonly string[] | undefined): void {
  if (!modes) return;
  for (const [index, { raw, url, mediaType }] of parts.entries()) {
    if ((raw ?? url) !== undefined && mediaType !== undefined && !matchesMediaType(modes, mediaType)) {
      throw new A2AError(
        "CONTENT_TYPE_NOT_SUPPORTED",
        `message.parts[${index}] is of type ${quote(mediaType)}, and this agent takes ${modes.join(", ")}`,
      );
    }
  }
}

/** What the skill's schema makes of `input`. Throws `INVALID_PARAMS`, with each field's path under `field`. */
export async function readInput(skill: Skill, input: unknown, field: string): Promise<unknown> {
  if (!skill.input) return undefined;
  const result = await skill.input["~standard"].validate(input);
  if (!result.issues) return result.value;
  if (input === undefined) {
    throw invalidParams({
      field,
      description: `must hold the input of the skill ${quote(skill.id)}, as data`,
    });
  }
  const violations = result.issues.slice(0, MAX_REPORTED_ISSUES).map(({ path = [], message }): Violation => {
    const keys = path.map((step) => (typeof step === "object" ? step.key : step));
    return {
      field: field + keys.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join(""),
      description: `is not valid (${message})`,
    };
  });
  throw invalidParams(...violations);
}
