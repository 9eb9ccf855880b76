// Connects to the agents that a node's tasks delegate to, and cancels the children that a task leaves behind.

import type { Delegate } from "../agent/delegation.ts";
import type { Agent } from "../agent/prepare.ts";
import { connect, type RemoteAgent } from "../client/agent.ts";
import type { Child, Delegations, Delegator } from "../engine/children.ts";
import type { Turn } from "../engine/turn.ts";
import { A2AError } from "../protocol/errors.ts";
import type { Logger } from "../protocol/logger.ts";
import { isSameAgent } from "./addresses.ts";
import { TurnDelegations } from "./delegations.ts";
import { findChild } from "./rejoin.ts";

/** Past this many, the oldest are made again by the agent's `connect`. */
const MAX_KEPT_CONNECTIONS = 10_000;

// Not `instanceof`: an agent file may have its own copy of the client.
const isConnected = (agent: unknown): agent is RemoteAgent =>
  typeof agent === "object" && agent !== null && "cancelTask" in agent;

/** The `Delegator` of one node. */
export class NodeDelegator implements Delegator {
  readonly #logger: Logger;
  /** The connections that handlers gave for open children, since they may hold credentials that a cancel needs. */
  readonly #kept = new Map<string, RemoteAgent>();
  readonly #releasing = new Set<Promise<unknown>>();

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  begin(turn: Turn): Delegations {
    return new TurnDelegations(turn, (child, given) =>
      this.#connect(turn.agent, turn.journal.id, child, given),
    );
  }

  release(
    agent: Agent,
    taskId: string,
    children: readonly Child[],
    stopped?: Promise<unknown>,
  ): Promise<unknown> {
    const cancels = children.map(async (child) => {
      // An agent that is slow to name its task must not keep the others at work.
      if (child.taskId === undefined) await stopped;
      await this.#cancel(agent, taskId, child);
    });
    const work = Promise.all(cancels).finally(() => this.#releasing.delete(work));
    this.#releasing.add(work);
    return work;
  }

  released(): Promise<unknown> {
    return Promise.all(this.#releasing);
  }

  async #connect(agent: Agent, taskId: string, child: Child, given?: Delegate): Promise<RemoteAgent> {
    const key = `${taskId}/${child.name}`;
    if (isConnected(given) && isSameAgent(child, given)) {
      const [oldest = key] = this.#kept.keys();
      if (this.#kept.size >= MAX_KEPT_CONNECTIONS) this.#kept.delete(oldest);
      this.#kept.set(key, given);
    }
    const remote = this.#kept.get(key) ?? (await (agent.connect ?? connect)(child.agent));
    if (isConnected(remote)) return remote;
    throw new TypeError("The agent's connect must return what connect of parley-a2a/client gives");
  }

  async #cancel(agent: Agent, taskId: string, child: Child): Promise<void> {
    try {
      if (child.over || !(child.taskId ?? child.sending)) return;
      const remote = await this.#connect(agent, taskId, child);
      const id = child.taskId ?? (await findChild(remote, child))?.id;
      if (id) await remote.cancelTask({ id });
    } catch (error) {
      if (error instanceof A2AError && error.code === "TASK_NOT_CANCELABLE") return;
      this.#logger.error(
        { err: error, agent: agent.id, taskId, child: child.name, childTaskId: child.taskId },
        "A task has ended, and its child could not be canceled",
      );
    } finally {
      this.#kept.delete(`${taskId}/${child.name}`);
    }
  }
}
