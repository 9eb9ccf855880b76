// A registry as two A2A agents, so that each card tells the truth: anyone may search, and changes need credentials.

import { type AnyAgent, defineAgent } from "../agent/definition.ts";
import type { Outcome, RunningTask } from "../agent/running-task.ts";
import { violationsOf } from "../agent/skills.ts";
import { invalidParams } from "../protocol/errors.ts";
import type { Logger } from "../protocol/logger.ts";
import { REGISTRY_EXTENSION } from "../protocol/names.ts";
import { Refused } from "./agent-url.ts";
import type { Catalogue } from "./catalogue.ts";
import type { RegistryPage } from "./entry.ts";
import { AGENT_URL, checkSearch, ENTRY, PAGE, REMOVED, SEARCH } from "./schemas.ts";

/** The catalogue's answer to a search from anywhere. Throws `INVALID_PARAMS`, with the field. */
export function checkedSearch(catalogue: Catalogue, data: unknown, text = ""): RegistryPage {
  const checked = checkSearch(data);
  if (checked.issues) throw invalidParams(...violationsOf(checked.issues, "search"));
  return catalogue.search({ query: text, ...checked.value });
}

/** The agent that anyone may call. */
export function searchAgent(catalogue: Catalogue, takesChanges: boolean): AnyAgent {
  const description = "This agent is a registry: its skill `search` finds other agents.";
  return defineAgent({
    name: "Agent Registry",
    description: "Finds A2A agents by what they do, and gives the URLs of their cards",
    defaultInputModes: ["text/plain", "application/json"],
    defaultOutputModes: ["application/json"],
    capabilities: { extensions: [{ uri: REGISTRY_EXTENSION, description, params: { takesChanges } }] },
    reply: ({ data, text }) => ({ data: checkedSearch(catalogue, data, text) }),
    skills: {
      search: {
        name: "Search",
        description: "Finds agents by text, tag, skill and media type, the best first",
        tags: ["registry", "discovery"],
        examples: ["book a hotel in Paris"],
        input: SEARCH,
        output: PAGE,
        run: ({ input, text }) => ({ data: checkedSearch(catalogue, input, text) }),
      },
    },
  });
}

/** The agent that changes the catalogue. */
export function adminAgent(catalogue: Catalogue, logger: Logger): AnyAgent {
  const changing =
    <Data>(change: (url: string) => Promise<Data>) =>
    async (
      task: RunningTask<Record<string, unknown>, { url: string }>,
    ): Promise<{ data: Data } | Outcome> => {
      try {
        const data = await change(task.input.url);
        logger.info(
          { change: task.skillId, url: task.input.url, caller: task.caller?.id },
          "The catalogue was changed",
        );
        return { data };
      } catch (error) {
        if (error instanceof Refused) return task.reject(error.message);
        throw error;
      }
    };
  return defineAgent({
    name: "Agent Registry Administration",
    description: "Adds agents to the registry, and removes them",
    skills: {
      add: {
        description: "Lists an agent, or reads its card again",
        input: AGENT_URL,
        output: ENTRY,
        run: changing((url) => catalogue.add(url, false)),
      },
      remove: {
        description: "Takes an agent off the list",
        input: AGENT_URL,
        output: REMOVED,
        run: changing(async (url) => ({ removed: catalogue.remove(url) })),
      },
    },
  });
}
