// How values are spelled in the columns of a SQL store.

import { ENUMS } from "../protocol/fields.ts";
import { parseOwn } from "../protocol/json.ts";
import { isActive, isTerminal } from "../protocol/states.ts";
import type { TaskState } from "../protocol/types.ts";

/** A state is stored as its protobuf number. */
export function stateNumber(state: TaskState): number {
  return ENUMS.TaskState.indexOf(state);
}

/** The state of a stored number. */
export function stateName(number: number): TaskState {
  return ENUMS.TaskState[number] ?? "TASK_STATE_UNSPECIFIED";
}

/** The numbers of all the states that a stored task can have. */
export const ALL_STATES: readonly number[] = ENUMS.TaskState.slice(1).map(stateNumber);

/** The numbers of the states that hold a lease, as a SQL list. */
export const ACTIVE_STATES = `(${ENUMS.TaskState.filter(isActive).map(stateNumber).join(", ")})`;

/** The numbers of the terminal states, as a SQL list. */
export const TERMINAL_STATES = `(${ENUMS.TaskState.filter(isTerminal).map(stateNumber).join(", ")})`;

/** Someone's text, with JSON's escapes. Drivers cut text at a NUL and replace half a surrogate pair. */
export function escapeText(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** The text that `escapeText` was given. */
export function unescapeText(column: string): string {
  return column.includes("\\") ? parseOwn(`"${column}"`) : column;
}
