// The checks on the way into a skill, and out of it.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { PartInput } from "../protocol/content.ts";
import { A2AError, describeViolations, invalidParams, quote, type Violation } from "../protocol/errors.ts";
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

const wanted = new WeakMap<A2AError, readonly string[]>();

/** The skill's scopes, if the error is from `checkScopes`. */
export function scopesWanted(error: unknown): readonly string[] | undefined {
  return error instanceof A2AError ? wanted.get(error) : undefined;
}

/** Throws `PERMISSION_DENIED` unless the caller has each of the skill's scopes. */
export function checkScopes(skill: Skill, caller: Caller | undefined): void {
  const missing = skill.scopes.filter((scope) => !caller?.scopes.includes(scope));
  if (missing.length === 0) return;
  const error = new A2AError(
    "PERMISSION_DENIED",
    `The skill ${quote(skill.id)} needs the scope ${missing.map(quote).join(" and ")}`,
  );
  wanted.set(error, skill.scopes);
  throw error;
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
    // A caller that sets none of a skill's optional fields has no reason to send data.
    const empty = await skill.input["~standard"].validate({});
    if (!empty.issues) return empty.value;
    throw invalidParams({
      field,
      description: `must hold the input of the skill ${quote(skill.id)}, as data`,
    });
  }
  throw invalidParams(...violationsOf(result.issues, field));
}

/** A skill's result, with what its `output` schema makes of the data. Throws an error for the log if it is wrong. */
export async function readOutput(
  { id, output }: Skill,
  parts: readonly Part[],
): Promise<readonly PartInput[]> {
  const [found, another] = parts.filter(({ data }) => data !== undefined);
  if (!output || !found || another) {
    throw new Error(
      `The skill ${quote(id)} has an output schema, so it completes by returning one data part: return { data }`,
    );
  }
  const result = await output["~standard"].validate(found.data);
  if (result.issues) {
    const faults = describeViolations(violationsOf(result.issues, "data"));
    throw new Error(`The result of the skill ${quote(id)} does not fit its output schema: ${faults}`);
  }
  return parts.map((part) => (part === found ? Object.assign({}, part, { data: result.value }) : part));
}

/** The issues that a schema found, as fields under `field`. */
export function violationsOf(issues: readonly StandardSchemaV1.Issue[], field: string): Violation[] {
  return issues.slice(0, MAX_REPORTED_ISSUES).map(({ path = [], message }) => {
    const keys = path.map((step) => (typeof step === "object" ? step.key : step));
    return {
      field: field + keys.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join(""),
      description: `is not valid (${message})`,
    };
  });
}
