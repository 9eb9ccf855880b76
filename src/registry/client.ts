import { connect } from "../client/agent.ts";
import type { CallOptions, ConnectOptions, SendOptions } from "../client/options.ts";
import type { Result } from "../client/result.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import { REGISTRY_EXTENSION } from "../protocol/names.ts";
import { canonicalUrl } from "./agent-url.ts";
import { ADMIN_PATH, type RegistryEntry, type RegistryPage, type RegistrySearch } from "./entry.ts";
import { ENTRY, PAGE, REMOVED } from "./schemas.ts";

/** A registry of agents. */
export interface Registry {
  /** Finds agents. Text is a `query`, and without anything all agents are listed. */
  search(search?: string | RegistrySearch, options?: CallOptions): Promise<RegistryPage>;
  /** Lists an agent by its URL or its card's, or reads its card again. */
  add(agent: string, options?: CallOptions): Promise<RegistryEntry>;
  /** Says whether the agent was listed. */
  remove(agent: string, options?: CallOptions): Promise<boolean>;
}

function dataOf<Data>({ data, state }: Result<Data>): Data {
  if (data !== undefined) return data;
  throw new A2AError("INVALID_AGENT_RESPONSE", `The registry gave no answer, and left its task in ${state}`);
}

/** Connects to a registry. `add` and `remove` need `credentials`. */
export async function connectRegistry(url: string | URL, options: ConnectOptions = {}): Promise<Registry> {
  const agent = await connect(url, options);
  const { name, capabilities } = agent.card;
  const extension = capabilities.extensions?.find(({ uri }) => uri === REGISTRY_EXTENSION);
  if (!extension)
    throw new A2AError("UNSUPPORTED_OPERATION", `The agent ${quote(name)} is not a registry`, {
      url: agent.cardUrl,
    });

  async function change<Data>(skill: string, target: string, sending: SendOptions<Data>): Promise<Data> {
    if (extension?.params?.takesChanges !== true) {
      const message =
        "This registry only answers searches. To take changes, it needs auth or PARLEY_API_KEYS";
      throw new A2AError("UNSUPPORTED_OPERATION", message, { url: agent.cardUrl });
    }
    // Beside the URL that the caller gave, so that no card decides where the credentials go.
    const admin = await connect(canonicalUrl(String(url)) + ADMIN_PATH, {
      ...options,
      signal: sending.signal,
    });
    return dataOf(await admin.send({ data: { url: target } }, { ...sending, skill }));
  }

  return {
    async search(search = {}, call) {
      const data = typeof search === "string" ? { query: search } : search;
      // Without a skill's id the answer is direct, and the registry keeps nothing.
      return dataOf(await agent.send({ data }, { ...call, expect: { schema: PAGE } }));
    },
    add: (target, call) => change("add", target, { ...call, expect: { schema: ENTRY } }),
    remove: async (target, call) =>
      (await change("remove", target, { ...call, expect: { schema: REMOVED } })).removed,
  };
}
