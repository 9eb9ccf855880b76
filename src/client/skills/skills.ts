// An agent's skills as functions.

import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Content } from "../../protocol/content.ts";
import type { RemoteAgent } from "../agent.ts";
import type { SendOptions } from "../options.ts";
import type { Result } from "../result.ts";

/** Sends `input` to one skill, and waits until its task ends or pauses. */
export type SkillCall<Input = unknown, Output = unknown> = (
  ...call: [
    ...(undefined extends Input ? [input?: Input] : [input: Input]),
    options?: Omit<SendOptions<Output>, "skill">,
  ]
) => Promise<Result<Output>>;

type SchemaAt<Skill, Side extends string> = Side extends keyof Skill ? NonNullable<Skill[Side]> : undefined;

type CallOf<Skill> = SkillCall<
  SchemaAt<Skill, "input"> extends StandardSchemaV1<infer Input, unknown> ? Input : Content,
  SchemaAt<Skill, "output"> extends StandardSchemaV1<unknown, infer Output> ? Output : unknown
>;

/** The calls of the skills in an agent's definition. Without a definition, any skill with any input. */
export type SkillsOf<Agent> = Agent extends { skills?: infer Skills }
  ? { readonly [Id in keyof Skills]: CallOf<Skills[Id]> }
  : Readonly<Record<string, SkillCall>>;

/** The calls of the skills on an agent's card. Calling any other rejects, and says which there are. */
export function skillsOf(agent: RemoteAgent): object {
  const ids = agent.card.skills.map(({ id }) => id);
  const call =
    (skill: string): SkillCall =>
    async (data, options) =>
      (await import("./call.ts")).callSkill(agent, skill, data, options);
  return new Proxy(Object.fromEntries(ids.map((id) => [id, call(id)])), {
    // `await` and `JSON.stringify` look for these two.
    get: (calls, id) =>
      Reflect.get(calls, id) ??
      (typeof id === "symbol" || id === "then" || id === "toJSON" ? undefined : call(id)),
  });
}
