// `parley-a2a/a2a-js`: runs an `AgentExecutor` of the official JavaScript SDK on Parley's engine.

import type { AgentCard } from "@a2a-js/sdk";
import type { AgentExecutor } from "@a2a-js/sdk/server";
import { ADAPTER, type Adapter } from "../../agent/adapter.ts";
import { type AgentDefinition, defineAgent } from "../../agent/definition.ts";
import type { Outcome, RunningTask } from "../../agent/running-task.ts";
import { CUT_SHORT } from "../../engine/recovery.ts";
import { TURN } from "../../engine/task-handle.ts";
import type { Turn } from "../../engine/turn.ts";
import { isObject } from "../../protocol/json.ts";
import { refuseUnknownKeys } from "../../protocol/option-names.ts";
import { describedBy } from "./card.ts";
import { Execution, tellCanceled } from "./execution.ts";
import { MAX_REFERENCES, type Memory } from "./request-context.ts";

/** What an SDK card cannot say of an agent. */
export type ExecutorOptions = Pick<AgentDefinition, "id" | "resumable">;

/** The agent that an SDK card and its executor make, for `serve` or `createServer`. */
export function fromExecutor(
  card: AgentCard,
  executor: AgentExecutor,
  options: ExecutorOptions = {},
): AgentDefinition {
  if (!isObject(card) || typeof executor?.execute !== "function") {
    throw new TypeError(
      "fromExecutor takes an agent's card, and an instance with execute and cancelTask: fromExecutor(card, new MyExecutor())",
    );
  }
  refuseUnknownKeys(options, ["id", "resumable"], "fromExecutor");
  const executions = new Map<string, Execution>();

  async function run(task: RunningTask<Memory>): Promise<Outcome> {
    const turn: Turn = Reflect.get(task, TURN);
    if ((task.message.referenceTaskIds?.length ?? 0) > MAX_REFERENCES)
      return task.reject(`A message may refer to at most ${MAX_REFERENCES} tasks`);
    const sent = task.history.filter(({ role }) => role === "ROLE_USER").length;
    let execution = executions.get(task.id);
    const { runningAt, pausedAt } = task.memory;
    const isNew = sent !== (execution ? pausedAt : runningAt);
    if (!execution) {
      // The call of `execute` that this turn would go on with was in another process.
      if (!isNew && !turn.isRerun) return task.fail(CUT_SHORT);
      execution = new Execution(executor, turn, executions);
    }
    const status = await execution.play(task, turn, isNew || turn.isRerun);
    const { state, message, outOfBand } = status;
    const pause = { state, message, timestamp: new Date().toISOString() };
    task.memory = { pause, pausedAt: sent, runningAt: outOfBand ? sent : undefined };
    return turn.endingIn(status);
  }

  const adapter: Adapter = {
    canceledAtPause: (taskId, logger) =>
      executions.get(taskId)?.cancel() ?? tellCanceled(executor, taskId, logger),
  };
  const definition = { ...describedBy(card), ...options, run, [ADAPTER]: adapter };
  return defineAgent(definition);
}
