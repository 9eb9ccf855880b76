// What the page can have done. Each action goes through the client, to the agent that the inspector was started for.

import { checkAgent, checkCard } from "../check/index.ts";
import type { RemoteAgent } from "../client/agent.ts";
import { urlOfSource } from "../client/discovery/discovery.ts";
import { A2AError } from "../protocol/errors.ts";
import { dataOf } from "../protocol/parts.ts";
import { readRequest } from "../protocol/read.ts";
import type { StreamResponse } from "../protocol/types.ts";
import type { Receiver } from "../push/receiver.ts";
import type { ActionName, Actions } from "./api.ts";
import type { Inspected, Tap } from "./inspected.ts";

/** What an action works with. */
export interface Scene {
  readonly inspected: Inspected;
  readonly input: Record<string, unknown>;
  readonly tap: Tap;
  /** Aborts when the page stops listening. */
  readonly signal: AbortSignal;
  readonly webhook: Pick<Receiver, "open">;
  client(): Promise<RemoteAgent>;
  /** Passes events on, no faster than the page reads them. */
  relay(events: AsyncIterable<StreamResponse>): Promise<null>;
}

/** Short enough for polling to look live. */
const POLL_INTERVAL = "500ms";

/** The actions, by name. */
export const ACTIONS: { readonly [Name in ActionName]: (scene: Scene) => Promise<Actions[Name]["result"]> } =
  {
    card: ({ inspected, tap, signal }) => inspected.view(tap, signal),

    async send({ input, client, relay, signal, webhook }) {
      const { parts, messageId, contextId, taskId, metadata } = readRequest("Message", input.message);
      const wait =
        input.delivery === "webhook"
          ? { webhook }
          : input.delivery === "poll"
            ? ({ wait: "poll", pollInterval: POLL_INTERVAL } as const)
            : ({ wait: "stream" } as const);
      return relay(
        (await client()).stream(parts, { messageId, contextId, taskId, metadata, signal, ...wait }),
      );
    },

    async subscribe({ input, client, relay, signal }) {
      const request = readRequest("SubscribeToTaskRequest", input);
      const agent = await client();
      if (agent.card.capabilities.streaming) {
        try {
          return await relay(agent.subscribeToTask(request, { signal }));
        } catch (error) {
          // A task that has ended meanwhile cannot be subscribed to.
          if (!(error instanceof A2AError && error.code === "UNSUPPORTED_OPERATION")) throw error;
        }
      }
      return relay(agent.task(request.id).stream({ wait: "poll", pollInterval: POLL_INTERVAL, signal }));
    },

    get: async ({ input, client, signal }) =>
      (await client()).getTask(readRequest("GetTaskRequest", input), { signal }),

    cancel: async ({ input, client, signal }) =>
      (await client()).cancelTask(readRequest("CancelTaskRequest", input), { signal }),

    list: async ({ input, client, signal }) =>
      (await client()).listTasks(readRequest("ListTasksRequest", input), { signal }),

    async search({ input, client, signal }) {
      const { task, message } = await (await client()).send(readRequest("Part", { data: input }), {
        skill: "search",
        signal,
      });
      return dataOf(task?.artifacts?.flatMap(({ parts }) => parts) ?? message?.parts ?? [])[0] ?? null;
    },

    check({ inspected, signal }) {
      const { source, options } = inspected.target;
      const { credentials, trust, tls, version, binding, extensions } = options;
      const url = urlOfSource(source);
      if (!url) return checkCard(source, { trust });
      const given = typeof options.headers === "function" ? options.headers() : options.headers;
      const headers = Object.fromEntries(
        Object.entries(given ?? {}).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
      );
      return checkAgent(url, { credentials, trust, tls, version, binding, extensions, headers, signal });
    },
  };

/** Whether a name from a request is an action's. */
export const isAction = (name: string): name is ActionName => Object.hasOwn(ACTIONS, name);
