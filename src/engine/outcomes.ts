import type { Outcome } from "../agent/running-task.ts";
import type { JsonObject, Message, Part, TaskState } from "../protocol/types.ts";

/** The state that each way of ending a turn leads to. */
export const OUTCOME_STATES = {
  complete: "TASK_STATE_COMPLETED",
  ask: "TASK_STATE_INPUT_REQUIRED",
  requireAuth: "TASK_STATE_AUTH_REQUIRED",
  reject: "TASK_STATE_REJECTED",
  fail: "TASK_STATE_FAILED",
} as const satisfies Record<Exclude<Outcome["outcome"], "runSkill">, TaskState>;

/** The status that ends a turn, as an adapter's code has spelled it. */
export interface LastStatus {
  readonly state: TaskState;
  readonly message?: Message;
  /** The event's metadata. */
  readonly metadata?: JsonObject;
  readonly outOfBand?: boolean;
}

/** An outcome that ends the turn. */
export class Ending implements Outcome {
  readonly outcome: keyof typeof OUTCOME_STATES;
  readonly parts: Part[] | undefined;
  readonly outOfBand: boolean;
  /** Stands in for `outcome` and `parts`. */
  readonly verbatim: LastStatus | undefined;

  constructor(outcome: Ending["outcome"], parts?: Part[], outOfBand = false, verbatim?: LastStatus) {
    this.outcome = outcome;
    this.parts = parts;
    this.outOfBand = outOfBand;
    this.verbatim = verbatim;
  }
}

/** An outcome that passes the turn to a skill. */
export class SkillEntry implements Outcome {
  readonly outcome = "runSkill";
  readonly skillId: string;
  readonly input: unknown;

  constructor(skillId: string, input: unknown) {
    this.skillId = skillId;
    this.input = input;
  }
}
