// Waits at a webhook. A delivery only says that it is time to look: some agents post out of order, or not at all.

import type { Mailbox } from "../push/receiver.ts";
import { sleep } from "./waits.ts";

/** Makes the function that waits for the next delivery of a status, or for `milliseconds` at most. */
export function alarmOf(
  mailbox: Mailbox,
  taskId: string,
): (milliseconds: number, signal?: AbortSignal) => Promise<void> {
  let rung = false;
  let wake: (() => void) | undefined;
  mailbox.expect(taskId);
  void (async () => {
    for await (const event of mailbox) {
      if (event.artifactUpdate) continue;
      rung = true;
      wake?.();
    }
  })();
  return async (milliseconds, signal) => {
    if (!rung)
      await sleep(milliseconds, signal, (sooner) => {
        wake = sooner;
      });
    rung = false;
  };
}
