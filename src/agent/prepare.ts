// Checks a definition, and fills in its defaults.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { SkillSchemas } from "../card/skill-schemas.ts";
import type { AgentCard, AgentSkill } from "../protocol/card-types.ts";
import { copyJson } from "../protocol/content.ts";
import { describeViolations, quote } from "../protocol/errors.ts";
import { fieldsOf } from "../protocol/fields.ts";
import { isObject } from "../protocol/json.ts";
import { essence } from "../protocol/media-types.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import { check } from "../protocol/read.ts";
import { ADAPTER, type Adapter } from "./adapter.ts";
import { jsonSchemasOf } from "./json-schemas.ts";
import type { Received, RunningTask } from "./running-task.ts";

/** A `run`, whose result is not trusted to be what its type says. */
export type Handler = (task: RunningTask<object, unknown>) => unknown;

/** A skill, ready to run. */
export interface Skill {
  readonly id: string;
  readonly scopes: readonly string[];
  readonly input: StandardSchemaV1 | undefined;
  readonly output: StandardSchemaV1 | undefined;
  /** `input` and `output` as the card shows them. */
  readonly schemas: SkillSchemas;
  readonly inputModes: readonly string[] | undefined;
  readonly run: Handler;
}

/** An agent, ready to serve. */
export interface Agent {
  readonly id: string;
  /** What the card says wherever and however the agent is served. */
  readonly card: Omit<AgentCard, "supportedInterfaces">;
  /** The files that a message may hold when it names no skill. `undefined` takes any. */
  readonly inputModes: readonly string[] | undefined;
  readonly resumable: boolean;
  /** The first turn's memory, as JSON. */
  readonly memory: string;
  readonly skills: ReadonlyMap<string, Skill>;
  readonly connect: ((agent: string | AgentCard) => unknown) | undefined;
  readonly reply: ((received: Received) => unknown) | undefined;
  readonly run: Handler | undefined;
  readonly adapter: Adapter | undefined;
}

const CARD_KEYS = [
  "name",
  "description",
  "version",
  "provider",
  "documentationUrl",
  "iconUrl",
  "defaultInputModes",
  "defaultOutputModes",
  "capabilities",
];
const AGENT_KEYS = [...CARD_KEYS, "id", "resumable", "memory", "skills", "connect", "reply", "run"];
const SKILL_KEYS = [
  "description",
  "name",
  "tags",
  "examples",
  "inputModes",
  "outputModes",
  "scopes",
  "input",
  "output",
  "run",
];

/** Stands in for the interfaces, which only serving gives, so that the rest can be read as a card. */
const SOME_INTERFACE = { url: "-", protocolBinding: "-", protocolVersion: "-" };

/** Throws a `TypeError` that says how to mend the definition. */
export function prepareAgent(definition: unknown): Agent {
  if (!isObject(definition)) {
    throw new TypeError(
      `An agent is an object such as defineAgent({ name, description, run }), not ${quote(definition)}`,
    );
  }
  const where = typeof definition.name === "string" ? `The agent ${quote(definition.name)}` : "The agent";
  refuseUnknownKeys(definition, AGENT_KEYS, where);
  const mistake = (problem: string): TypeError => new TypeError(`${where}: ${problem}`);

  const { skills: given = {}, resumable = false, memory = {} } = definition;
  if (!isObject(given))
    throw mistake('skills must be an object by id, such as { book: { description: "Books a room", run } }');
  if (typeof resumable !== "boolean")
    throw mistake(`resumable must be true or false, not ${quote(resumable)}`);
  if (!isObject(memory)) throw mistake(`memory must be an object of JSON values, not ${quote(memory)}`);
  const run = method(definition, "run", where);
  const reply = method(definition, "reply", where);
  const skillEntries = Object.entries(given).map(([id, skill]) => {
    if (!isObject(skill))
      throw mistake(`skills.${id} must be an object with a description and a run, not ${quote(skill)}`);
    refuseUnknownKeys(skill, SKILL_KEYS, `${where}: skills.${id}`);
    return [id, skill] as const;
  });
  if (!run && !reply && skillEntries.length === 0)
    throw mistake("it does nothing. Give it run, reply or skills");

  const slug = slugOf(String(definition.name));
  const { id = slug } = definition;
  const card = describe(definition, skillEntries, slug, mistake);
  if (typeof id !== "string" || id === "")
    throw mistake(`id must be text such as "hotel-finder", not ${quote(id)}`);

  const defaultModes = definition.defaultInputModes ? card.defaultInputModes : undefined;
  const skills = skillEntries.map(([id, skill], index): Skill => {
    const { scopes = [] } = skill;
    const handler = method(skill, "run", `${where}: skills.${id}`) ?? run;
    if (!handler)
      throw mistake(`skills.${id} has no run. Give it one, or give the agent a run that serves it`);
    if (!isTextList(scopes)) throw mistake(`skills.${id}.scopes must be a list such as ["hotels.book"]`);
    const [input, output] = ["input", "output"].map((side) => {
      const schema = skill[side];
      if (schema === undefined || isSchema(schema)) return schema;
      throw mistake(`skills.${id}.${side} must be a Standard Schema, such as zod's z.object({ ... })`);
    });
    const schemas = jsonSchemasOf(input, output, (problem) => mistake(`skills.${id}.${problem}`));
    const inputModes = card.skills[index]?.inputModes ?? defaultModes;
    return { id, scopes, input, output, schemas, inputModes, run: handler };
  });

  return {
    id,
    card,
    resumable,
    connect: method(definition, "connect", where),
    reply,
    run,
    adapter: Reflect.get(definition, ADAPTER),
    inputModes: defaultModes && [...defaultModes, ...skills.flatMap(({ inputModes }) => inputModes ?? [])],
    memory: JSON.stringify(copyJson(memory)),
    skills: new Map(skills.map((skill) => [skill.id, skill])),
  };
}

function describe(
  definition: Record<string, unknown>,
  skills: readonly (readonly [string, Record<string, unknown>])[],
  slug: string,
  mistake: (problem: string) => TypeError,
): Agent["card"] {
  const { name, description, capabilities = {} } = definition;
  if (isObject(capabilities)) {
    refuseUnknownKeys(
      capabilities,
      fieldsOf("AgentCapabilities").map(([key]) => key),
      mistake("capabilities").message,
    );
  }
  // A card must have a skill, so an agent without any is its own.
  const described =
    skills.length > 0 ? skills : [[slug, { name: name || "-", description: description || "-" }] as const];
  const { value, violations } = check("AgentCard", {
    ...definition,
    version: definition.version ?? "1.0.0",
    capabilities,
    defaultInputModes: definition.defaultInputModes ?? ["text/plain", "application/json", "*/*"],
    defaultOutputModes: definition.defaultOutputModes ?? ["text/plain", "application/json"],
    supportedInterfaces: [SOME_INTERFACE],
    skills: described.map(([id, skill]: readonly [string, Record<string, unknown>]) => ({
      ...skill,
      id,
      name: skill.name ?? id,
      tags: skill.tags ?? [id],
    })),
  });
  if (violations) {
    const byId = (field: string): string =>
      field.replace(/^skills\[(\d+)]/, (_, index) => `skills.${described[Number(index)]?.[0]}`);
    throw mistake(
      describeViolations(violations.map((violation) => ({ ...violation, field: byId(violation.field) }))),
    );
  }
  const { supportedInterfaces: _, ...card } = value;
  const modesOf = (skill: AgentSkill): string[] => [
    ...(skill.inputModes ?? []),
    ...(skill.outputModes ?? []),
  ];
  const wrong = [...card.defaultInputModes, ...card.defaultOutputModes, ...card.skills.flatMap(modesOf)].find(
    (mode) => !essence(mode).includes("/"),
  );
  if (wrong !== undefined)
    throw mistake(`the mode ${quote(wrong)} must be a media type, such as "application/json" or "image/*"`);
  if (card.capabilities.extensions?.some(({ uri }) => !uri))
    throw mistake("each of capabilities.extensions needs a uri");
  return card;
}

function method(
  owner: Record<string, unknown>,
  name: string,
  where: string,
): ((argument: unknown) => unknown) | undefined {
  const value = owner[name];
  if (value === undefined) return undefined;
  if (typeof value !== "function")
    throw new TypeError(`${where}: ${name} must be a function, not ${quote(value)}`);
  return value.bind(owner);
}

function slugOf(name: string): string {
  return (
    name
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join("-") ?? name
  );
}

const isTextList = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === "string");

// Some libraries' schemas are functions.
const isSchema = (value: unknown): value is StandardSchemaV1 =>
  (isObject(value) || typeof value === "function") && "~standard" in value;
