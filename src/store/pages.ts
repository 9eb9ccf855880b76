// Cuts lists to size, the same way in every store.

import type { EventRun, ListPage, ListPosition, ListQuery, StoredTask } from "./contract.ts";

/** The characters in some texts. */
export function sizeOf(texts: readonly string[]): number {
  let size = 0;
  for (const text of texts) size += text.length;
  return size;
}

/** Reads the tasks of one page. `found` holds one more than the page when there is a next. */
export function cutPage<Found extends ListPosition>(
  found: readonly Found[],
  query: ListQuery,
  read: (entry: Found) => StoredTask,
): Omit<ListPage, "total"> {
  const tasks: StoredTask[] = [];
  let size = 0;
  for (const entry of found.slice(0, query.limit)) {
    const task = read(entry);
    size += task.status.length + task.history.length + task.artifacts.length + sizeOf(task.tail);
    if (size > query.maxSize && tasks.length > 0) break;
    tasks.push(task);
  }
  const last = tasks.length < found.length ? found[tasks.length - 1] : undefined;
  return { tasks, next: last && { updatedAt: last.updatedAt, serial: last.serial } };
}

/** Reads one run after another, from `seq`, until they hold `maxSize` of text. */
export function cutRuns(
  seq: number,
  maxSize: number,
  next: (seq: number) => EventRun | undefined,
): EventRun[] {
  const runs: EventRun[] = [];
  let size = 0;
  for (let run = next(seq); run; run = size < maxSize ? next(run.seq) : undefined) {
    runs.push(run);
    size += sizeOf(run.events);
  }
  return runs;
}
