// An executor's work on one task. It mostly lasts one turn. But the SDK lets `execute` publish AUTH_REQUIRED, wait,
// and go on, and a paused task holds no turn: so the next event starts another, which takes the same work over.

import type { AgentExecutionEvent, AgentExecutor, ExecutionEventBus } from "@a2a-js/sdk/server";
import type { RunningTask } from "../../agent/running-task.ts";
import { continueTask } from "../../engine/intake.ts";
import type { LastStatus } from "../../engine/outcomes.ts";
import { findTask } from "../../engine/queries.ts";
import type { Turn } from "../../engine/turn.ts";
import type { Logger } from "../../protocol/logger.ts";
import type { StreamResponse } from "../../protocol/types.ts";
import { scopeOf } from "../../store/contract.ts";
import { Published, readEvent } from "./published.ts";
import { type Memory, requestContext } from "./request-context.ts";
import { sdkServer } from "./sdk.ts";

const AUTH_REQUIRED = "TASK_STATE_AUTH_REQUIRED";

/** What an executor has done: published an event, thrown, or said that it has finished. */
type Deed = { readonly event: StreamResponse } | { readonly error: unknown } | "finished";

/** Tells an executor of a cancel that is stored already. So what it publishes or throws changes nothing. */
export async function tellCanceled(
  executor: AgentExecutor,
  taskId: string,
  logger: Logger,
  bus: ExecutionEventBus = new sdkServer.DefaultExecutionEventBus(),
): Promise<void> {
  try {
    await executor.cancelTask(taskId, bus);
  } catch (err) {
    logger.warn({ err, taskId }, "The executor's cancelTask threw. The task has ended all the same");
  }
}

/** The work on one task. Until it is over, it is in `executions` under the task's id. */
export class Execution {
  readonly #executor: AgentExecutor;
  readonly #bus: ExecutionEventBus = new sdkServer.DefaultExecutionEventBus();
  readonly #executions: Map<string, Execution>;
  /** What has been done since the last turn paused. */
  readonly #backlog: Deed[] = [];
  #turn: Turn;
  #take: ((deed: Deed) => void) | undefined;
  /** The calls of `execute` that have not settled. */
  #calls = 0;
  #waking = false;
  #over = false;
  /** `execute` has returned in AUTH_REQUIRED. Only a callback that kept the bus holds this now, and may go on. */
  #dormant = false;

  constructor(executor: AgentExecutor, turn: Turn, executions: Map<string, Execution>) {
    this.#executor = executor;
    this.#turn = turn;
    this.#executions = executions.set(turn.journal.id, this);
    this.#bus.on("event", (event) => this.#tell(this.#read(event)));
    this.#bus.on("finished", () => this.#tell("finished"));
  }

  /** Plays a turn, and gives its last status. With `isNew`, the executor is given the turn's message. */
  async play(task: RunningTask<Memory>, turn: Turn, isNew: boolean): Promise<LastStatus> {
    this.#turn = turn;
    this.#waking = true;
    try {
      const status = await this.#follow(task, isNew);
      // One tick tells an executor that returns after the pause from one that waits.
      if (status.state === AUTH_REQUIRED) await new Promise(setImmediate);
      const goesOn = this.#calls > 0 || this.#backlog.some((deed) => deed !== "finished");
      if (status.state !== AUTH_REQUIRED || !goesOn) this.#end(status.state === AUTH_REQUIRED);
      return { ...status, outOfBand: !this.#over };
    } catch (error) {
      this.#end();
      throw error;
    } finally {
      this.#waking = false;
      if (this.#backlog.length > 0) void this.#wake();
    }
  }

  /** Ends the work, and tells the executor to stop. */
  cancel(): Promise<void> {
    const { journal, runtime } = this.#turn;
    this.#end();
    return tellCanceled(this.#executor, journal.id, runtime.logger, this.#bus);
  }

  async #follow(task: RunningTask<Memory>, isNew: boolean): Promise<LastStatus> {
    const turn = this.#turn;
    const context = isNew ? await requestContext(task, turn) : undefined;
    turn.checkOpen();
    const published = new Published(turn, task.memory.pause);
    const { signal } = task;
    return new Promise<LastStatus>((resolve, reject) => {
      signal.addEventListener("abort", () => {
        // After a shutdown or a takeover the task may go on elsewhere, so nothing of it must be undone.
        if (signal.reason?.code === "canceled" || signal.reason?.code === "timeout") void this.cancel();
        reject(signal.reason);
      });
      this.#take = (deed) => {
        try {
          turn.checkOpen();
          if (deed !== "finished" && "error" in deed) throw deed.error;
          const status = deed === "finished" ? published.lastTaskStatus : published.add(deed.event);
          if (!status && deed !== "finished") return;
          if (!status)
            throw new Error("The executor finished before it published a message, a pause or an end");
          resolve(status);
        } catch (error) {
          reject(error);
        }
        this.#take = undefined;
      };
      for (const deed of this.#backlog.splice(0)) if (!isNew || deed !== "finished") this.#tell(deed);
      if (context) void this.#execute(context);
    });
  }

  async #execute(context: Parameters<AgentExecutor["execute"]>[0]): Promise<void> {
    this.#calls++;
    try {
      await this.#executor.execute(context, this.#bus);
    } catch (error) {
      this.#tell({ error });
    }
    if (--this.#calls === 0) this.#tell("finished");
  }

  /** A listener that throws would end the process, since the bus is an `EventTarget`. */
  #read(event: AgentExecutionEvent): Deed {
    try {
      return { event: readEvent(event, this.#turn.runtime.limits) };
    } catch (error) {
      return { error };
    }
  }

  #tell(deed: Deed): void {
    const { id } = this.#turn.journal;
    if (this.#dormant && deed !== "finished" && !this.#executions.has(id)) {
      this.#dormant = this.#over = false;
      this.#executions.set(id, this);
    }
    if (this.#take) this.#take(deed);
    else if (!this.#over) {
      this.#backlog.push(deed);
      void this.#wake();
    } else if (deed !== "finished" && "error" in deed) {
      this.#turn.runtime.logger.warn(
        { err: deed.error, taskId: id },
        "An executor threw after its turn was over",
      );
    }
  }

  /** Starts the turn that writes the backlog. */
  async #wake(): Promise<void> {
    if (this.#waking) return;
    // An executor that returns with nothing more to say leaves the task waiting for its caller.
    if (this.#backlog.every((deed) => deed === "finished")) return this.#end(true);
    this.#waking = true;
    const paused = this.#turn;
    const { runtime, agent, journal } = paused;
    try {
      await journal.closed;
      const stored = await findTask(runtime, scopeOf(journal.home), journal.id);
      const isAsLeft = stored.state === AUTH_REQUIRED && stored.epoch === journal.epoch;
      if (isAsLeft && (await continueTask(runtime, agent, stored, {})) !== "stale") return;
    } catch (err) {
      runtime.logger.error(
        { err, taskId: journal.id },
        "An executor went on after a pause, but its task could not",
      );
    }
    // The caller's answer may have come first, and then its turn has the work.
    if (this.#turn === paused) this.#end();
  }

  #end(dormant = false): void {
    if (this.#over) return;
    this.#over = true;
    this.#dormant = dormant;
    this.#take = undefined;
    this.#backlog.length = 0;
    this.#executions.delete(this.#turn.journal.id);
  }
}
