// What an agent's code sees.

import type { Chunk, Content } from "../protocol/content.ts";
import type { Duration } from "../protocol/duration.ts";
import type { FileContent } from "../protocol/parts.ts";
import type { Artifact, Json, JsonObject, Message, Task } from "../protocol/types.ts";
import type { Delegate, Delegated, DelegateOptions } from "./delegation.ts";
import type { ModelStream } from "./model-stream.ts";

/** Who sent a message, as the server verified it. It holds no credential, and is stored with the turn. */
export interface Caller {
  /** The name that the issuer knows the caller by. */
  readonly id: string;
  /** Who vouches for the name: a token's issuer, or the name of the scheme. */
  readonly issuer: string;
  readonly scopes: readonly string[];
}

/** A message that has arrived. Each value is the handler's own copy. */
export interface Received {
  readonly contextId: string;
  readonly message: Message;
  /** The message's text parts, one to a line. */
  readonly text: string;
  /** The value of the message's first data part. `dataOf(message.parts)` gives them all. */
  readonly data: Json | undefined;
  /** The message's file parts, with their bytes decoded. */
  readonly files: FileContent[];
  /** The metadata of the request. The message has its own. */
  readonly metadata: JsonObject;
  /** The media types that the caller wants. An empty list means any. */
  readonly acceptedOutputModes: readonly string[];
  /** The URIs of the card's extensions that the caller asked for. */
  readonly extensions: readonly string[];
  /** `undefined` when the server has no authentication. */
  readonly caller: Caller | undefined;
  readonly tenant: string | undefined;
  /** The first of these media types, in the caller's order of preference, that the caller accepts. */
  accepts<Type extends string>(...mediaTypes: Type[]): Type | undefined;
}

/** Content, whole or as it is made: by an async iterable, or by the AI SDK's `streamText`. */
export type Output = Content | AsyncIterable<Chunk | readonly Chunk[]> | ModelStream;

/** How a turn ends. It takes effect only when the handler returns it. */
export interface Outcome {
  readonly outcome: "complete" | "ask" | "requireAuth" | "reject" | "fail" | "runSkill";
}

// biome-ignore lint/suspicious/noConfusingVoidType: a handler with no return statement gives void
type Ending = Content | ModelStream | Outcome | undefined | void;

/** What `run` gives. A generator streams an artifact, and may then return an outcome. */
export type RunResult =
  Ending | AsyncIterable<Chunk | readonly Chunk[], Ending, undefined> | AsyncIterable<Chunk>;

/** What `task.artifact` says about an artifact. */
export interface ArtifactOptions {
  /** Give the id of an earlier artifact to replace it, or with `append`, to extend it. */
  artifactId?: string;
  name?: string;
  description?: string;
  metadata?: JsonObject;
  extensions?: string[];
  append?: boolean;
  /** `false` tells readers that more will be appended. */
  lastChunk?: boolean;
}

/** How `task.step` runs a step. */
export interface StepOptions {
  /** `"task"` keeps the result for later turns too. By default each turn runs the step afresh. */
  once?: "turn" | "task";
  /** How many more times to try a step that throws. The default is 0. */
  retries?: number;
  /** The wait before the first retry. It doubles each time, up to a minute. The default is 1 s. */
  retryDelay?: Duration;
}

/** What a step's function is given. */
export interface StepContext {
  /** The same on every try of this step, in any process. Pass it to whatever must not act twice. */
  readonly idempotencyKey: string;
  readonly signal: AbortSignal;
}

/** A task, during one turn. Without its type arguments it is any task, so a function names only what it reads. */
export interface RunningTask<Memory extends object = object, Input = unknown> extends Received {
  readonly id: string;
  /** The task's messages, oldest first. The last is `message`. */
  readonly history: Message[];
  /** The artifacts as the task's earlier turns left them. */
  readonly earlierArtifacts: Artifact[];
  /** The skill that the task belongs to. */
  readonly skillId: string | undefined;
  /** The skill's input, as its schema gave it. */
  readonly input: Input;
  /** Private JSON that later turns of this task get back. It is saved when the turn pauses. */
  memory: Memory;
  /** Aborts when the turn is over before the handler is. Its `reason` is a `TurnAborted`. */
  readonly signal: AbortSignal;

  /** Tells the caller what is going on. Await it: it slows a handler that runs far ahead of the store. */
  progress(message: Content): Promise<void>;
  /** Adds an artifact, chunk by chunk if `content` is an async iterable. Resolves with its id. */
  artifact(options: ArtifactOptions, content: Output): Promise<string>;
  /** The caller's latest earlier tasks in this context, oldest first. The default `limit` is 50. */
  conversation(options?: { limit?: number }): Promise<Task[]>;
  /** Runs `work` and saves its JSON result, so that a turn that runs again does not do it twice. */
  step<Result>(
    name: string,
    work: (step: StepContext) => Result | Promise<Result>,
    options?: StepOptions,
  ): Promise<Result>;
  /**
   * Sends work to another agent, and waits until it has ended or asks something. A later turn, or a rerun, that
   * uses the same `name` goes on with the same child task. A child that fails throws an `A2AError`.
   */
  delegate<Data = unknown>(
    name: string,
    agent: Delegate,
    message: Content,
    options?: DelegateOptions<Data>,
  ): Promise<Delegated<Data>>;

  /** Completes the task, with a closing message if given. */
  complete(message?: Content): Outcome;
  /** Pauses the task until the caller answers. */
  ask(question: Content): Outcome;
  /** Pauses the task until the caller has authorized something. With `outOfBand`, open streams stay open. */
  requireAuth(explanation: Content, options?: { outOfBand?: boolean }): Outcome;
  /** Ends the task as one that the agent will not do. The caller reads the reason. */
  reject(reason: Content): Outcome;
  /** Ends the task as failed. The caller reads the reason. */
  fail(reason: Content): Outcome;
  /** Hands the task to a skill, for this turn and the later ones. */
  runSkill(skillId: string, input?: unknown): Outcome;
}

const ABORT_MESSAGES = {
  canceled: "The task was canceled",
  timeout: "The turn ran past its time-out",
  shutdown: "The server is shutting down",
  "lease-lost": "This node no longer holds the task",
} as const;

/** Why a turn is over before its handler: the `reason` of `task.signal`. */
export class TurnAborted extends Error {
  /** What libraries look for, to tell an abort from a failure. */
  override readonly name = "AbortError";
  readonly code: keyof typeof ABORT_MESSAGES;

  constructor(code: TurnAborted["code"]) {
    super(ABORT_MESSAGES[code]);
    this.code = code;
  }
}
