// One call of a handler on a task, from its start to the write that ends it.

import type { Agent, Skill } from "../agent/prepare.ts";
import { type Outcome, TurnAborted } from "../agent/running-task.ts";
import { checkScopes, readInput, readOutput } from "../agent/skills.ts";
import { MAX_TIMER_MS } from "../protocol/duration.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import { newId } from "../protocol/ids.ts";
import { SKILL_SCHEMAS_EXTENSION } from "../protocol/names.ts";
import { isPaused, isTerminal } from "../protocol/states.ts";
import type { Message, Part, TaskState } from "../protocol/types.ts";
import { ArtifactWriter, isStreamed } from "./artifacts.ts";
import type { Delegations } from "./children.ts";
import { agentMessage } from "./events.ts";
import type { Journal } from "./journal.ts";
import { LooseEnds } from "./loose-ends.ts";
import type { Notes } from "./notes.ts";
import { Ending, type LastStatus, OUTCOME_STATES, SkillEntry } from "./outcomes.ts";
import type { Runtime } from "./runtime.ts";
import { StepMistake } from "./steps.ts";
import { TaskHandle } from "./task-handle.ts";

/** Ends a loop of skills that hand a turn to each other. */
const MAX_SKILL_ENTRIES = 16;

const COMPLETE = new Ending("complete");

/** What a turn is given to do. */
export interface Assignment {
  readonly agent: Agent;
  readonly message: Message;
  readonly notes: Notes;
  /** What the skill's schema made of the input, if the message was checked just now. */
  readonly checked?: { readonly input: unknown };
}

/** A turn that this node holds. */
export class Turn {
  readonly runtime: Runtime;
  readonly journal: Journal;
  readonly agent: Agent;
  readonly notes: Notes;
  readonly artifacts: ArtifactWriter;
  /** An earlier try of this turn was cut short. */
  readonly isRerun: boolean;
  readonly #assignment: Assignment;
  #running = false;
  #timer: NodeJS.Timeout | undefined;
  #controller: AbortController | undefined;
  #reason: TurnAborted | undefined;
  #aborted = false;
  #made: Outcome | undefined;
  #looseEnds: LooseEnds | undefined;
  #delegations: Delegations | undefined;

  constructor(runtime: Runtime, journal: Journal, assignment: Assignment, isRerun = false) {
    this.runtime = runtime;
    this.journal = journal;
    this.agent = assignment.agent;
    this.notes = assignment.notes;
    this.isRerun = isRerun;
    this.artifacts = new ArtifactWriter(this);
    this.#assignment = assignment;
  }

  /** Made on first use: a controller costs more than the rest of a short turn. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#aborted) this.#controller.abort(this.#reason);
    return this.#controller.signal;
  }

  /** The message that the turn was given. */
  get message(): Message {
    return this.#assignment.message;
  }

  get delegations(): Delegations {
    this.#delegations ??= this.runtime.delegator.begin(this);
    return this.#delegations;
  }

  /** Why a handler may write no more. */
  get overReason(): Error {
    return (
      this.#reason ??
      (this.#running
        ? new TurnAborted("lease-lost")
        : new Error("The turn is over: its handler has returned"))
    );
  }

  checkOpen(): void {
    if (this.journal.ended) throw this.overReason;
  }

  /** Notes an outcome, which the handler must now return. */
  made(outcome: Outcome): Outcome {
    this.#made = outcome;
    return outcome;
  }

  /** The outcome that ends the turn with just this status. */
  endingIn(status: LastStatus): Outcome {
    return new Ending("complete", undefined, status.outOfBand, status);
  }

  track<T>(work: Promise<T>): Promise<T> {
    this.#looseEnds ??= new LooseEnds();
    return this.#looseEnds.track(work);
  }

  start(): void {
    const telemetry = this.runtime.telemetry();
    if (telemetry) telemetry.turn(this, () => this.#start());
    else this.#start();
  }

  #start(): void {
    const { journal } = this;
    if (journal.ended) return;
    if (journal.state === "TASK_STATE_WORKING" && !this.isRerun) {
      void this.#run();
      return;
    }
    // The store must know that a handler ran, or after a crash it would run again unasked, and uncounted.
    journal.status("TASK_STATE_WORKING");
    if (this.isRerun) {
      this.notes.cuts = (this.notes.cuts ?? 0) + 1;
      journal.saveNotes(JSON.stringify(this.notes));
    }
    void journal.durable().then(() => (journal.ended ? undefined : this.#run()));
  }

  /** Ends the turn from outside. The signal aborts once that is stored. */
  stop(code: TurnAborted["code"], state: TaskState, why?: string): void {
    if (this.journal.ended) return;
    this.#reason = new TurnAborted(code);
    this.#end(state, why === undefined ? undefined : [{ text: why }]);
  }

  /** Leaves the turn for any node to run. */
  handOver(): void {
    if (this.journal.ended) return;
    this.#reason = new TurnAborted("shutdown");
    // Being handed over is no fault of the turn's, so its next start is not counted.
    if (this.#running) this.notes.cuts = (this.notes.cuts ?? 0) - 1;
    this.journal.end(JSON.stringify(this.notes));
  }

  /** Another writer has changed the task to `state`. */
  lose(state: TaskState): void {
    this.#reason ??= new TurnAborted(state === "TASK_STATE_CANCELED" ? "canceled" : "lease-lost");
    this.journal.lose();
  }

  /** The journal has closed, by its own last write if `committed`. */
  afterClose(committed: boolean): void {
    clearTimeout(this.#timer);
    if (this.#reason) this.#abort();
    if (committed) return void this.#leaveChildren(this.journal.state);
    const { store } = this.runtime;
    const { id } = this.journal;
    this.runtime.refresh([id]);
    // A stale write does not say why, and a handler may undo its work on a cancel but not on a takeover.
    void store
      .heads([id])
      .catch(() => [])
      .then(([head]) => {
        const state = head?.state ?? "TASK_STATE_UNSPECIFIED";
        this.lose(state);
        this.#abort();
        this.#leaveChildren(state);
      });
  }

  /** Children outlive a pause or a hand-over, but not their parent. */
  #leaveChildren(state: TaskState): void {
    const { children } = this.notes;
    const stopped = this.#delegations?.stop();
    if (!children || !isTerminal(state)) return;
    const releasing = this.runtime.delegator.release(this.agent, this.journal.id, children, stopped);
    this.runtime.waitUntil?.(releasing);
  }

  #abort(): void {
    this.#aborted = true;
    this.#controller?.abort(this.#reason);
  }

  async #run(): Promise<void> {
    const { turnTimeoutMs } = this.runtime;
    this.#running = true;
    if (turnTimeoutMs <= MAX_TIMER_MS) this.#timer = setTimeout(timeOut, turnTimeoutMs, this);
    try {
      const task = new TaskHandle(this, this.#assignment.message);
      const next: Notes = { ...this.notes };
      const ending = await this.#play(task, next);
      const { outcome, parts, outOfBand, verbatim } = ending;
      this.checkOpen();
      const state = verbatim?.state ?? OUTCOME_STATES[outcome];
      if (isPaused(state)) {
        Object.assign(next, {
          memory: TaskHandle.savedMemory(task),
          cuts: undefined,
          children: this.notes.children && this.delegations.atPause(ending),
          outOfBand: outOfBand || undefined,
        });
      }
      this.#end(state, parts, isPaused(state) ? JSON.stringify(next) : "", outOfBand, verbatim);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Runs handlers until one ends the turn. `next` becomes the notes of the next turn. */
  async #play(task: TaskHandle, next: Notes): Promise<Ending> {
    const { agent, checked } = this.#assignment;
    let skill = next.skillId === undefined ? undefined : this.#skill(next.skillId);
    if (skill)
      task.input = checked ? checked.input : await readInput(skill, structuredClone(next.input), "input");
    for (let entries = 0; entries < MAX_SKILL_ENTRIES; entries++) {
      task.skillId = skill?.id;
      const handler = skill?.run ?? agent.run;
      if (!handler) throw new Error("The task belongs to no skill, and the agent has no run");
      this.checkOpen();
      this.#made = undefined;
      const outcome = await this.#read(await handler(task), skill);
      if (outcome instanceof Ending) return outcome;
      skill = this.#skill(outcome.skillId);
      try {
        checkScopes(skill, next.caller);
        task.input = await readInput(skill, structuredClone(outcome.input), "input");
      } catch (error) {
        if (error instanceof A2AError) return new Ending("reject", [{ text: error.message }]);
        throw error;
      }
      next.skillId = skill.id;
      next.input = outcome.input;
    }
    throw new Error(`task.runSkill was returned ${MAX_SKILL_ENTRIES} times in one turn`);
  }

  #skill(id: string): Skill {
    const skill = this.agent.skills.get(id);
    if (!skill) throw new Error(`The agent has no skill ${quote(id)}`);
    return skill;
  }

  /** Writes a handler's output, and gives its outcome. */
  async #read(returned: unknown, skill: Skill | undefined): Promise<Ending | SkillEntry> {
    let result = returned;
    while (isStreamed(result)) result = await this.artifacts.stream(this.artifacts.open(), result);
    if (this.#looseEnds) await this.#looseEnds.settle();
    if (result instanceof SkillEntry) return result;
    if (result instanceof Ending) {
      if (!skill?.output || result.outcome !== "complete") return result;
      result = undefined;
    } else if (this.#made) {
      const name = this.#made.outcome;
      throw new Error(
        `task.${name}() was called, but its result was not returned. Write: return task.${name}(...)`,
      );
    }
    if (this.artifacts.isReceipt(result)) result = undefined;
    if (skill?.output) {
      const parts = await readOutput(skill, this.artifacts.partsOf(result ?? []));
      this.artifacts.write(this.artifacts.open({ extensions: [SKILL_SCHEMAS_EXTENSION] }), parts);
    } else if (result !== undefined && result !== null) this.artifacts.write(this.artifacts.open(), result);
    return COMPLETE;
  }

  #end(
    state: TaskState,
    parts: Part[] | undefined,
    notes = "",
    outOfBand = false,
    verbatim?: LastStatus,
  ): void {
    const { journal } = this;
    journal.status(state, parts ? agentMessage(journal, parts) : verbatim?.message, verbatim?.metadata);
    journal.end(notes, outOfBand);
    this.#running = false;
  }

  #fail(error: unknown): void {
    const { logger } = this.runtime;
    const fields = { err: error, agent: this.agent.id, taskId: this.journal.id };
    if (this.journal.ended) {
      logger.debug(fields, "A handler threw after its turn was over");
      return;
    }
    // An error's text may hold anything, so the caller gets only a reference to the log.
    const reference = newId();
    logger.error({ ...fields, reference }, "A handler threw, so its task has failed");
    const text = error instanceof StepMistake ? error.message : "The agent failed while working on this task";
    this.#end("TASK_STATE_FAILED", [{ text: `${text}. Reference: ${reference}` }]);
    // Stops whatever else the handler has started.
    if (this.#controller) void this.journal.closed.then(() => this.#controller?.abort(error));
  }
}

function timeOut(turn: Turn): void {
  const { logger, turnTimeoutMs } = turn.runtime;
  logger.warn(
    { agent: turn.agent.id, taskId: turn.journal.id },
    "A turn ran past turnTimeout, so its task has failed",
  );
  turn.stop(
    "timeout",
    "TASK_STATE_FAILED",
    `The agent did not finish within its time-out of ${turnTimeoutMs / 1000} s.`,
  );
}
