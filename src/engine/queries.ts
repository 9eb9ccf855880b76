// The calls that only read.

import { A2AError, invalidParams, quote } from "../protocol/errors.ts";
import { parseOwn } from "../protocol/json.ts";
import type { GetTaskRequest, ListTasksRequest, Task } from "../protocol/types.ts";
import { type ListPosition, type Scope, type StoredTask, scopeOf } from "../store/contract.ts";
import type { Call, Runtime } from "./runtime.ts";
import { taskJson } from "./task-json.ts";

const DEFAULT_PAGE_SIZE = 50;

/** Loads a task. Someone else's is refused in the very words of a missing one. */
export async function findTask(
  { store }: Pick<Runtime, "store">,
  scope: Scope,
  id: string,
): Promise<StoredTask> {
  const task = await store.load(scope, id);
  if (!task) throw new A2AError("TASK_NOT_FOUND", `There is no task ${quote(id)}`);
  return task;
}

/** `GetTask`. */
export async function getTask(runtime: Runtime, { scope }: Call, request: GetTaskRequest): Promise<string> {
  return taskJson(await findTask(runtime, scope, request.id), request);
}

const toPageToken = ({ updatedAt, serial }: ListPosition): string =>
  Buffer.from(`${updatedAt}.${serial}`).toString("base64url");

function readPageToken(token: string): ListPosition {
  const [, updatedAt, serial] =
    /^(\d{1,15})\.(\d{1,15})$/.exec(Buffer.from(token, "base64url").toString()) ?? [];
  const position = { updatedAt: Number(updatedAt), serial: Number(serial) };
  if (updatedAt !== undefined && toPageToken(position) === token) return position;
  throw invalidParams({
    field: "pageToken",
    description: `must be a nextPageToken of this server, not ${quote(token)}`,
  });
}

/** The first whole millisecond that is not before a time. */
const toWholeMilliseconds = (time: string): number =>
  Date.parse(time) + (/\.\d{3}\d*[1-9]/.test(time) ? 1 : 0);

/** `ListTasks`. */
export async function listTasks(
  { store, limits }: Runtime,
  call: Call,
  request: ListTasksRequest,
): Promise<string> {
  const { contextId, pageToken, historyLength, statusTimestampAfter } = request;
  const { pageSize = DEFAULT_PAGE_SIZE, includeArtifacts: artifacts = false } = request;
  const after = pageToken === undefined ? undefined : readPageToken(pageToken);
  const { tasks, next, total } =
    contextId === undefined && !call.listsAll
      ? { tasks: [], next: undefined, total: 0 }
      : await store.list(call.scope, {
          contextId,
          after,
          artifacts,
          state: request.status,
          updatedSince:
            statusTimestampAfter === undefined ? undefined : toWholeMilliseconds(statusTimestampAfter),
          limit: pageSize,
          // A character takes up to three bytes.
          maxSize: limits.bytes / 4,
          history: historyLength !== 0,
        });
  const list = tasks.map((task) => taskJson(task, { historyLength, artifacts })).join(",");
  return `{"tasks":[${list}],"nextPageToken":"${next ? toPageToken(next) : ""}","pageSize":${pageSize},"totalSize":${total}}`;
}

/** The latest other tasks of a task's owner in its context, oldest first. */
export async function earlierTasks(
  { store, limits }: Runtime,
  { id, home, contextId }: Pick<StoredTask, "id" | "home" | "contextId">,
  limit: number,
): Promise<Task[]> {
  if (!Number.isInteger(limit) || limit < 1)
    throw new TypeError(`limit must be a whole number from 1, not ${quote(limit)}`);
  const query = { contextId, limit: limit + 1, maxSize: limits.taskSize, history: true, artifacts: true };
  const { tasks } = await store.list(scopeOf(home), query);
  return tasks
    .filter((task) => task.id !== id)
    .slice(0, limit)
    .reverse()
    .map((task) => parseOwn<Task>(taskJson(task)));
}
