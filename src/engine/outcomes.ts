import type { Outcome } from "../agent/running-task.ts";
import type { Part, TaskState } from "../protocol/types.ts";

/** The state that each way of ending a turn leads to. */
export const OUTCOME_STATES = {
  complete: "TASK_STATE_COMPLETED",
  ask: "TASK_STATE_INPUT_REQUIRED",
  requireAuth: "TASK_STATE_AUTH_REQUIRED",
  reject: "TASK_STATE_REJECTED",
  fail: "TASK_STATE_FAILED",
} as const satisfies Record<Exclude<Outcome["outcome"], "runSkill">, TaskState>;

/** An outcome that ends the turn. */
export class Ending implements Outcome {
  readonly outcome: keyof typeof OUTCOME_STATES;
  readonly parts: Part[] | undefined;
  readonly outOfBand: boolean;

  constructor(outcome: Ending["outcome"], parts?: Part[], outOfBand = false) {
    this.outcome = outcome;
    this.parts = parts;
    this.outOfBand = outOfBand;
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
