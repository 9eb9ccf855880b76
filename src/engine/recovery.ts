// What becomes of a turn whose node is gone.

import { isActive } from "../protocol/states.ts";
import { scopeOf } from "../store/contract.ts";
import { lastCallerMessage } from "./intake.ts";
import { Journal } from "./journal.ts";
import { notesOf } from "./notes.ts";
import type { Abandoned, Runtime } from "./runtime.ts";
import { Turn } from "./turn.ts";

/** What the caller reads when a turn was cut short, and may not run again. */
export const CUT_SHORT =
  "The server stopped while the agent was working on this task, so the work was cut short. It may be partly done.";

const NOT_SAVED =
  "The server could not save the agent's work on this task, so it was stopped. It may be partly done.";

/** Runs or ends an abandoned task, if this node holds its lease and has no turn for it. Rejects with a `StoreError`. */
export async function recover(runtime: Runtime, id: string, entry: Abandoned): Promise<void> {
  const { scheduler, logger, limits, abandoned } = runtime;
  const { home, unstartedAt } = entry;
  const task = await runtime.store.load(scopeOf(home), id);
  // Another write may have been tried meanwhile, which the task as it was read does not show.
  if (abandoned.get(id) !== entry) return;
  abandoned.delete(id);
  const agent = runtime.agents.get(home.agent);
  if (!task || !agent || task.holder !== runtime.node || !isActive(task.state)) return;
  const held = scheduler.turns.get(id);
  if (held && held.journal.epoch >= task.epoch) return;
  held?.lose(task.state);
  runtime.feeds.advance(id, task.seq);

  const notes = notesOf(task);
  // As SUBMITTED the turn commits before its handler runs, and so finds out if the task has moved on since.
  const state = task.epoch === unstartedAt ? "TASK_STATE_SUBMITTED" : task.state;
  const hadStarted = state === "TASK_STATE_WORKING";
  const assignment = { agent, notes, message: lastCallerMessage(task) };
  const journal = new Journal(runtime, { ...task, state }, true);
  // The fold may be the very write that the store refused, and the task could then never end.
  journal.folds = !entry.refused;
  const turn = new Turn(runtime, journal, assignment, hadStarted);
  const tries = (notes.cuts ?? 0) + 1;
  const fields = { agent: agent.id, taskId: id };
  if (!hadStarted) logger.debug(fields, "Running a turn that had not started");
  else if (agent.resumable && tries < limits.turnTries)
    logger.info(fields, "Resuming a turn that was cut short");
  else {
    logger.warn(fields, "A turn was cut short, so its task has failed");
    const givenUp = `The server stopped during each of ${tries} tries at this task, so it was given up.`;
    turn.stop(
      "shutdown",
      "TASK_STATE_FAILED",
      entry.refused ? NOT_SAVED : agent.resumable ? givenUp : CUT_SHORT,
    );
  }
  scheduler.add(turn, scheduler.claim());
}
