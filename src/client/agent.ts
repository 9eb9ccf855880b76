// An agent somewhere else, and `connect`, which finds it.

import type { CardProblem } from "../card/read/problems.ts";
import type { Verification } from "../card/verify/types.ts";
import type { AgentCard, AgentInterface } from "../protocol/card-types.ts";
import type { Content } from "../protocol/content.ts";
import type { Task } from "../protocol/types.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";
import { authorizerFor } from "./authorize.ts";
import { Connection } from "./connection.ts";
import { Conversation, type ConversationOptions } from "./conversation.ts";
import { type AgentSource, type Discovery, discover, urlOfSource } from "./discovery/discovery.ts";
import { chooseEndpoints } from "./interfaces.ts";
import { Operations } from "./operations.ts";
import type { CallOptions, ConnectOptions, FollowOptions, SendOptions } from "./options.ts";
import type { Result } from "./result.ts";
import { Run } from "./run.ts";
import { type SkillsOf, skillsOf } from "./skills/skills.ts";
import type { TaskStream } from "./stream.ts";
import { complete, sending, streamOf } from "./turns.ts";

/** A task that exists already. */
export interface RemoteTask {
  readonly id: string;
  /** The task as it stands. */
  get(options?: CallOptions & { historyLength?: number }): Promise<Task>;
  /** Waits until the task has ended or is paused. */
  result<Data = unknown>(options?: FollowOptions<Data>): Promise<Result<Data>>;
  /** A snapshot of the task, and then its events until it has ended or is paused. */
  stream<Data = unknown>(options?: FollowOptions<Data>): TaskStream<Data>;
  /** Answers the task's question. */
  answer<Data = unknown>(content: Content, options?: SendOptions<Data>): Promise<Result<Data>>;
  cancel(options?: CallOptions): Promise<Task>;
}

/** An agent to call. It holds nothing that needs closing, and any number of calls may run at once. */
export class RemoteAgent<Skills = unknown> extends Operations {
  /** Where the card was found, unless the caller gave it. */
  readonly cardUrl: string | undefined;
  /** What is wrong with the card as published. */
  readonly problems: readonly CardProblem[];
  /** What is known of who made the card. */
  readonly verification: Verification;
  readonly #connection: Connection;

  constructor(connection: Connection, { cardUrl, problems, verification }: Discovery) {
    super(connection);
    this.#connection = connection;
    this.cardUrl = cardUrl;
    this.problems = problems;
    this.verification = verification;
  }

  /** The card in the 1.0 shape. After `getExtendedAgentCard`, that one. */
  get card(): AgentCard {
    return this.#connection.card;
  }

  /** A function for each skill of the card, which sends to that skill. */
  get skills(): Skills {
    // The type is the word of whoever called `connect`. Each call is checked against the card.
    return skillsOf(this) as Skills;
  }

  /** The interface in use. It changes when one is unreachable and the next answers. */
  get interface(): AgentInterface {
    return this.#connection.endpoint.interface;
  }

  /** The version of the protocol that is spoken there. */
  get version(): ProtocolVersion {
    return this.#connection.endpoint.version;
  }

  /** Sends a message, and waits until its task ends or pauses. A failed, rejected or cancelled task throws. */
  async send<Data = unknown>(content: Content, options: SendOptions<Data> = {}): Promise<Result<Data>> {
    return complete(sending(this.#connection, content, options));
  }

  /** Sends a message, and follows it as it happens. */
  stream<Data = unknown>(content: Content, options: SendOptions<Data> = {}): TaskStream<Data> {
    return streamOf(sending(this.#connection, content, options));
  }

  /** Starts an exchange that carries `contextId` and `taskId` from turn to turn. */
  conversation(options: ConversationOptions = {}): Conversation {
    return new Conversation(this.#connection, options);
  }

  /** Picks a task up again. This makes no request yet. */
  task(id: string): RemoteTask {
    if (typeof id !== "string" || !id) throw new TypeError("agent.task needs the id of a task");
    const following = <Data>(options?: FollowOptions<Data>): Run<Data> =>
      new Run(this.#connection, { options: { ...options, taskId: id } });
    return {
      id,
      get: (options) => this.getTask({ id, historyLength: options?.historyLength }, options),
      result: async (options) => complete(following(options)),
      stream: (options) => streamOf(following(options)),
      answer: (content, options) => this.send(content, { ...options, taskId: id }),
      cancel: (options) => this.cancelTask({ id }, options),
    };
  }
}

/** Finds an agent by its URL, its card's URL or its card, and chooses the interface to call. `connect<typeof agent>` types its skills. */
export async function connect<Agent = unknown>(
  source: AgentSource,
  options: ConnectOptions = {},
): Promise<RemoteAgent<SkillsOf<Agent>>> {
  const discovery = await discover(source, options);
  const { card } = discovery;
  const { credentials, fetch } = options;
  const url = urlOfSource(source);
  const authorizer = await authorizerFor({ credentials, url: url?.href, card, fetch });
  const endpoints = await chooseEndpoints(discovery, options, authorizer, url);
  return new RemoteAgent(new Connection(card, endpoints, authorizer, options), discovery);
}
