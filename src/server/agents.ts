import type { AnyAgent } from "../agent/definition.ts";
import { type Agent, prepareAgent } from "../agent/prepare.ts";
import { quote } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";

/** One agent, or several, each served under its key. */
export type Agents = AnyAgent | Readonly<Record<string, AnyAgent>>;

const KEY = /^[a-z\d][\w.~-]*$/i;

/** The agents by key. A lone agent has the key `""`. Throws a `TypeError` that says what to mend. */
export function prepareAgents(given: Agents): Map<string, Agent> {
  const entries = isObject(given) ? Object.entries(given) : [];
  const isRecord =
    entries.length > 0 &&
    entries.every(([, value]) => isObject(value)) &&
    !("skills" in given && entries.length === 1);
  if (!isRecord) return new Map([["", prepareAgent(given)]]);
  const agents = new Map<string, Agent>();
  for (const [key, definition] of entries) {
    if (!KEY.test(key) || key === "healthz" || key === "readyz") {
      throw new TypeError(
        `The key ${quote(key)} cannot be an agent's path. Use letters, digits and hyphens, and neither healthz nor readyz`,
      );
    }
    const agent = prepareAgent(definition);
    const twin = [...agents].find(([, other]) => other.id === agent.id);
    if (twin) {
      throw new TypeError(
        `The agents ${quote(twin[0])} and ${quote(key)} both have the id ${quote(agent.id)}, and would share their tasks. Give one an id of its own`,
      );
    }
    agents.set(key, agent);
  }
  return agents;
}
