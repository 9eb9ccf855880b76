import { parseOwn } from "../protocol/json.ts";
import type { Task } from "../protocol/types.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";
import { taskToV03 } from "../protocol/v03/responses.ts";

/** One delivery. It is stored whole until it is acknowledged, so that each retry is the same. */
export interface Parcel {
  /** The number of the last event that it tells of. It ends the delivery's id. */
  readonly seq: number;
  readonly body: string;
  readonly failures: number;
  /** The time of the first failure, or 0. */
  readonly failingSince: number;
}

/** A delivery that has not been tried. */
export function newParcel(seq: number, body: string): Parcel {
  return { seq, body, failures: 0, failingSince: 0 };
}

/** The delivery of a whole task, from its JSON text after the event `seq`. */
export function snapshotParcel(seq: number, task: string, version: ProtocolVersion): Parcel {
  return newParcel(
    seq,
    version === "1.0" ? `{"task":${task}}` : JSON.stringify(taskToV03(parseOwn<Task>(task))),
  );
}

/** A parcel as a webhook's `pending`. Its `seq` is the webhook's cursor. */
export function toPending({ failures, failingSince, body }: Parcel): string {
  return `${failures} ${failingSince} ${body}`;
}

/** The parcel that a stored webhook waits to deliver, if any. */
export function fromPending({ cursor, pending }: { cursor: number; pending: string }): Parcel | undefined {
  const [head, failures, failingSince] = /^(\d+) (\d+) /.exec(pending) ?? [];
  if (head === undefined) return undefined;
  const body = pending.slice(head.length);
  return { seq: cursor, body, failures: Number(failures), failingSince: Number(failingSince) };
}
