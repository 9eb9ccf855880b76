import type { Caller } from "../agent/running-task.ts";
import { parseOwn } from "../protocol/json.ts";
import type { JsonObject } from "../protocol/types.ts";
import type { StoredTask } from "../store/contract.ts";
import type { Child } from "./children.ts";
import type { TraceHeaders } from "./telemetry.ts";

/**
 * What any node needs, beside the history, to run a task's turn or the next one. It is stored as JSON with the
 * message, no caller sees it, and it is erased when the task ends. Its fields are part of the stored format.
 */
export interface Notes {
  /** Counts from 1. */
  turn: number;
  /** How often this turn was cut short since it last finished a step. */
  cuts?: number;
  skillId?: string;
  /** The skill's input as it was sent, since what a schema makes of it need not be JSON. */
  input?: unknown;
  /** The memory that the turn began with, as JSON. Without it, the agent's first. */
  memory?: string;
  caller?: Caller;
  modes?: readonly string[];
  extensions?: readonly string[];
  metadata?: JsonObject;
  /** The trace of the call that brought the message. */
  trace?: TraceHeaders;
  children?: Child[];
  /** The task waits for the application to resume it. */
  outOfBand?: boolean;
}

/** The notes of a task that has not ended. */
export function notesOf(task: StoredTask): Notes {
  return parseOwn<Notes>(task.notes);
}
