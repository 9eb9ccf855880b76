// Pieces of SQL that reading and writing share.

import { unescapeText } from "../columns.ts";
import type { Home } from "../contract.ts";

/** Stands in a column whose value is in `long_values`. It is no JSON, so no value is mistaken for it. */
export const LONG = "*";

/** The number of a task's last event. */
export const SEQ = "max(folded_seq, coalesce((SELECT max(seq) FROM runs WHERE runs.task = tasks.task), 0))";

/** The home that three columns name. */
export function toHome(agent: string, tenant: string, owner: string): Home {
  return { agent: unescapeText(agent), tenant: unescapeText(tenant), owner: unescapeText(owner) };
}
