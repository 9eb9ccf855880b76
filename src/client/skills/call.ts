// Sends to one skill. It loads at the first such call.

import { skillSchemasOf } from "../../card/skill-schemas.ts";
import type { Content } from "../../protocol/content.ts";
import { A2AError, quote } from "../../protocol/errors.ts";
import type { RemoteAgent } from "../agent.ts";
import type { SendOptions } from "../options.ts";
import type { Result } from "../result.ts";

/** Sends `data` to a skill, and holds the result to the skill's schema. */
export async function callSkill(
  agent: RemoteAgent,
  skill: string,
  data: unknown,
  options: SendOptions | undefined,
): Promise<Result> {
  const { card } = agent;
  const ids = card.skills.map(({ id }) => id);
  if (!ids.includes(skill))
    throw new A2AError(
      "UNSUPPORTED_OPERATION",
      `The agent has no skill ${quote(skill)}, only ${ids.map(quote).join(", ")}`,
    );
  const { input, output } = skillSchemasOf(card).get(skill) ?? {};
  const schema = options?.expect?.schema ?? (output && (await import("./shape.ts")).shapeOf(output));
  // `send` checks its content. A message needs a part, even for a skill that needs no input.
  const content = (data === undefined ? "" : input ? { data } : data) as Content;
  return agent.send(content, { ...options, skill, expect: { ...options?.expect, schema } });
}
