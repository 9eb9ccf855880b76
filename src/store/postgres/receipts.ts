// A connection can drop after its statement has committed, or before the statement has even arrived. So each call
// that must happen once has a number, and leaves its results in its caller's row of `receipts`.

import { randomUUID } from "node:crypto";
import { NOW, type Routine } from "./routines.ts";

/** The first parameters of a routine that keeps a receipt. */
export const RECEIPT_PARAMETERS = ["_caller uuid", "_number bigint"];

/** Waits for an earlier try that still runs, and sets `FOUND` if this is the first try. Only that one may act. */
export const beginReceipt = (results: string): string =>
  `INSERT INTO receipts VALUES (_caller, _number, ${NOW}, ${results}) ON CONFLICT (caller)
    DO UPDATE SET number = _number, made_at = excluded.made_at, results = excluded.results
    WHERE receipts.number < _number;`;

/** Saves `_results`. */
export const END_RECEIPT = `IF cardinality(_results) > 0 THEN
    UPDATE receipts SET results = _results WHERE caller = _caller;
  END IF;`;

/** The results of the first try, as an expression. */
export const FIRST_RESULTS = "(SELECT results FROM receipts WHERE caller = _caller AND number = _number)";

/** Gives the results of a call as one line each, or NULL if it was not made. It then never will be. */
export const SETTLE: Routine = {
  name: "settle",
  parameters: RECEIPT_PARAMETERS,
  returns: "text",
  writes: true,
  body: `BEGIN
    ${beginReceipt("NULL")}
    RETURN array_to_string(${FIRST_RESULTS}, chr(10));
  END`,
};

/** Makes calls one at a time, since it has one receipt. */
export class Caller {
  readonly #id = randomUUID();
  #number = 1;
  #last: Promise<unknown> = Promise.resolve();

  /** The values of `RECEIPT_PARAMETERS`. Until `advance`, every call is another try of the same one. */
  get receipt(): [caller: string, number: number] {
    return [this.#id, this.#number];
  }

  /** Call it once the fate of a call is known. */
  advance(): void {
    this.#number++;
  }

  /** Runs `work` after the work before it has ended. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }
}
