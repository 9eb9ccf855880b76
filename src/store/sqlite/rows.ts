// Pieces of SQL that reading and writing share.

import { escapeText } from "../columns.ts";

/** Stands in a column whose value is in `long_values`. It is no JSON, so no value is mistaken for it. */
export const LONG = "*";

/** The number of a task's last event. */
export const SEQ = "max(folded_seq, coalesce((SELECT max(seq) FROM runs WHERE runs.task = tasks.task), 0))";

/** A row of `homes`, as `packHome` spells it. */
export const PACKED_HOME = "agent || char(10) || tenant || char(10) || owner";

/** Names as one parameter, for `json_each`. */
export function nameList(names: readonly string[]): string {
  return JSON.stringify(names.map(escapeText));
}
