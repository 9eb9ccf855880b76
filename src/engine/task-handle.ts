import type {
  ArtifactOptions,
  Outcome,
  Output,
  RunningTask,
  StepContext,
  StepOptions,
} from "../agent/running-task.ts";
import { type Content, copyJson, toParts } from "../protocol/content.ts";
import { parseOwn } from "../protocol/json.ts";
import type { Artifact, Message, Part, Task } from "../protocol/types.ts";
import { isStreamed } from "./artifacts.ts";
import { agentMessage } from "./events.ts";
import { Ending, SkillEntry } from "./outcomes.ts";
import { earlierTasks } from "./queries.ts";
import { ReceivedMessage } from "./received.ts";
import { Steps } from "./steps.ts";
import type { Turn } from "./turn.ts";

/** The key under which an adapter finds a task's turn. It is registered for the same reason as `ADAPTER`. */
export const TURN = Symbol.for("parley-a2a.turn");

const DONE = Promise.resolve();

/** A rejection that ends no process if the handler does not await it. */
function rejected(reason: unknown): Promise<never> {
  const promise = Promise.reject(reason);
  promise.catch(() => {});
  return promise;
}

/**
 * The `task` that a handler is given. Invalid content throws at once, and not through the promise, so that it
 * fails the turn even without an `await`.
 */
export class TaskHandle extends ReceivedMessage implements RunningTask<object, unknown> {
  readonly id: string;
  skillId: string | undefined;
  input: unknown;
  readonly #turn: Turn;
  readonly #historyJson: string;
  #history: Message[] | undefined;
  #earlierArtifacts: Artifact[] | undefined;
  #memory: object | undefined;
  #steps: Steps | undefined;

  constructor(turn: Turn, message: Message) {
    const { journal, notes } = turn;
    super(message, journal.contextId, journal.home.tenant, notes);
    this.id = journal.id;
    this.#turn = turn;
    this.#historyJson = journal.history;
  }

  /** The memory as the next turn should find it. */
  static savedMemory(task: TaskHandle): string | undefined {
    return task.#memory === undefined ? task.#turn.notes.memory : JSON.stringify(copyJson(task.#memory));
  }

  get [TURN](): Turn {
    return this.#turn;
  }

  get history(): Message[] {
    this.#history ??= parseOwn<Message[]>(this.#historyJson);
    return this.#history;
  }

  get earlierArtifacts(): Artifact[] {
    this.#earlierArtifacts ??= this.#turn.artifacts.asFound().artifacts ?? [];
    return this.#earlierArtifacts;
  }

  get memory(): object {
    this.#memory ??= parseOwn<object>(this.#turn.notes.memory ?? this.#turn.agent.memory);
    return this.#memory;
  }

  set memory(memory: object) {
    this.#memory = memory;
  }

  get signal(): AbortSignal {
    return this.#turn.signal;
  }

  readonly progress = (message: Content): Promise<void> => {
    const { journal } = this.#turn;
    if (journal.ended) return rejected(this.#turn.overReason);
    journal.status("TASK_STATE_WORKING", agentMessage(journal, this.#parts(message)));
    return journal.pace() ?? DONE;
  };

  readonly artifact = (options: ArtifactOptions, content: Output): Promise<string> => {
    const turn = this.#turn;
    if (turn.journal.ended) return rejected(turn.overReason);
    if (content === undefined)
      throw new TypeError('task.artifact takes options and content: task.artifact({}, "text")');
    const opening = turn.artifacts.open(options);
    const id = (): string => opening.fields.artifactId;
    if (isStreamed(content)) return turn.track(turn.artifacts.stream(opening, content).then(id));
    turn.artifacts.write(opening, content);
    return (turn.journal.pace() ?? DONE).then(id);
  };

  readonly conversation = ({ limit = 50 }: { limit?: number } = {}): Promise<Task[]> =>
    earlierTasks(this.#turn.runtime, this.#turn.journal, limit);

  readonly step = <Result>(
    name: string,
    work: (step: StepContext) => Result | Promise<Result>,
    options?: StepOptions,
  ): Promise<Result> => {
    this.#steps ??= new Steps(this.#turn);
    // The result has been through JSON, which `Steps` has checked to keep it.
    return this.#turn.track(this.#steps.run(name, work, options) as Promise<Result>);
  };

  readonly delegate: RunningTask["delegate"] = (name, agent, message, options) =>
    this.#turn.track(this.#turn.delegations.delegate(name, agent, message, options));

  readonly complete = (message?: Content): Outcome =>
    this.#turn.made(new Ending("complete", message === undefined ? undefined : this.#parts(message)));

  readonly ask = (question: Content): Outcome => this.#turn.made(new Ending("ask", this.#parts(question)));

  readonly requireAuth = (explanation: Content, options?: { outOfBand?: boolean }): Outcome =>
    this.#turn.made(new Ending("requireAuth", this.#parts(explanation), options?.outOfBand === true));

  readonly reject = (reason: Content): Outcome => this.#turn.made(new Ending("reject", this.#parts(reason)));

  readonly fail = (reason: Content): Outcome => this.#turn.made(new Ending("fail", this.#parts(reason)));

  readonly runSkill = (skillId: string, input?: unknown): Outcome =>
    this.#turn.made(new SkillEntry(skillId, copyJson(input)));

  #parts(content: Content): Part[] {
    const parts = toParts(content, this.#turn.runtime.limits);
    if (parts.length === 0) throw new TypeError("A message needs at least one part, and this list is empty");
    return parts;
  }
}
