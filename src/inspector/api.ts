// What the inspector's page and its back end say to each other. Both compile against this file.

import type { Traffic } from "../bindings/transport.ts";
import type { CardFinding } from "../card/lint.ts";
import type { Report } from "../check/report.ts";
import type { Observation } from "../client/options.ts";
import type { AgentCard, AgentInterface } from "../protocol/card-types.ts";
import type {
  Json,
  JsonObject,
  ListTasksRequest,
  ListTasksResponse,
  Message,
  OneOf,
  StreamResponse,
  Task,
} from "../protocol/types.ts";

/** The path under which everything of the inspector lies, but for the page itself. */
export const BASE = "/_inspector";

/** What the inspector was started for. */
export interface Site {
  /** The agent's address, or under `parley dev` its file. */
  subject: string;
  /** The keys of the agents, when a file has several. */
  agents: string[];
  /** Changes whenever the agent may have: with each reload, and each start of the inspector. */
  revision: string;
  /** Why the file could not be loaded at its last save. */
  loadError?: string;
}

/** What a handler threw. Callers are never told, so only `parley dev` knows. */
export interface Fault {
  taskId: string;
  text: string;
}

/** What the back end tells a page unasked. */
export type Notice = OneOf<{ site: Site; fault: Fault }>;

/** An agent, as the page shows it. */
export interface AgentView {
  /** The public card, with what the extended one adds to its skills and capabilities. */
  card: AgentCard;
  /** The ids of the skills that only the extended card has. */
  extendedSkills: string[];
  /** The public card as it was served. */
  json: unknown;
  /** The interfaces that the client can use, the one that it prefers first. */
  interfaces: AgentInterface[];
  signature: { status: "verified" | "unverified" | "unsigned"; detail: string };
  findings: CardFinding[];
  /** The deliveries that cannot work with this agent, each with the reason. */
  unavailable: Partial<Record<Delivery, string>>;
}

/** How a task's events reach the inspector. */
export type Delivery = "stream" | "poll" | "webhook";

/** What a page can ask for. The events of `send` and `subscribe` are their whole answer. */
export interface Actions {
  card: { input: object; result: AgentView };
  send: { input: { message: Message; delivery: Delivery }; result: null };
  subscribe: { input: { id: string }; result: null };
  get: { input: { id: string }; result: Task };
  cancel: { input: { id: string }; result: Task };
  list: { input: ListTasksRequest; result: ListTasksResponse };
  /** Asks a registry's skill `search`. */
  search: { input: JsonObject; result: Json };
  check: { input: object; result: Report };
}

/** The name of an action. */
export type ActionName = keyof Actions;

/** The body of a request for an action. It names no address: the page cannot choose whom the back end calls. */
export interface ActionRequest<Name extends ActionName> {
  /** One of `Site.agents`. */
  agent: string;
  /** An index into `AgentView.interfaces`. */
  via: number;
  input: Actions[Name]["input"];
}

/** A shell command. */
export interface Command {
  program: "curl" | "grpcurl";
  text: string;
  /** The variables that stand in for its secrets. */
  variables: string[];
}

/** Something that passed between the back end and the agent, with its secrets masked. */
export interface Wire extends Omit<Traffic, "type" | "headers"> {
  /** A `webhook` is a request from the agent. The body of an `error` says why a request failed. */
  type: Observation["type"] | "webhook";
  operation: string;
  headers?: Record<string, string>;
  /** How to make a request again. */
  command?: Command;
  /** The body's length in bytes. */
  size: number;
}

/** An error, as the page shows it. */
export interface Failure {
  code?: string;
  message: string;
}

/** One line of an action's answer, which ends with a `result` or an `error`. `at` is in milliseconds since 1970. */
export type Line<Result> = { at: number } & OneOf<{
  wire: Wire;
  event: StreamResponse;
  result: Result;
  error: Failure;
}>;
