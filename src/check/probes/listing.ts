// The probes of `ListTasks`. Each names the check's own context, so nobody else's tasks are asked for.

import { isObject } from "../../protocol/json.ts";
import { isActive } from "../../protocol/states.ts";
import type { ListTasksResponse } from "../../protocol/types.ts";
import type { Outcome } from "../line.ts";
import type { RuleId } from "../rules.ts";
import { describe, expectError, INVALID, replyOf, type Session, succeeded } from "../session.ts";

const OF_PAGES: RuleId[] = ["list-artifacts", "list-order", "list-paging"];

function judgePage(session: Session, outcome: Outcome<ListTasksResponse>): void {
  const { verdicts, binding } = session;
  const tasks = outcome.value?.tasks ?? [];
  const reply = replyOf(outcome);
  // Protobuf cannot tell an empty string from none.
  const lacksToken = binding !== "GRPC" && typeof (reply.nextPageToken ?? reply.next_page_token) !== "string";
  verdicts.judge("list-tasks", lacksToken && "The last page has no nextPageToken", outcome);

  const listed = [reply.tasks].flat().filter(isObject);
  if (listed.some((task) => task.artifacts !== undefined))
    verdicts.fail("list-artifacts", "A listed task has an artifacts field", [outcome]);
  else if (session.tasks.some(({ task }) => task.artifacts && tasks.some(({ id }) => id === task.id)))
    verdicts.pass("list-artifacts");
  else verdicts.skip("list-artifacts", "No listed task has an artifact");

  const times = tasks.map(({ status }) => Date.parse(status.timestamp ?? "")).filter((time) => time > 0);
  if (new Set(times).size < 2) verdicts.skip("list-order", "It needs two tasks with different timestamps");
  else {
    const isUnsorted = times.some((time, index) => time > (times[index - 1] ?? time));
    verdicts.judge("list-order", isUnsorted && "An older task stands before a newer one", outcome);
  }
}

async function walkPages(session: Session, whole: Outcome<ListTasksResponse>): Promise<void> {
  const { verdicts, line, contextId } = session;
  const tasks = whole.value?.tasks ?? [];
  // A task that changes moves in the list, and may then be missed without any fault.
  const steady = tasks.filter(({ status }) => !isActive(status.state));
  if (steady.length < 2 || tasks.length > 5)
    return verdicts.skip("list-paging", "It needs the check's own tasks in the list, two of them at rest");
  const pages: Outcome<ListTasksResponse>[] = [];
  const fail = (detail: string): void => verdicts.fail("list-paging", detail, pages);
  for (let pageToken: string | undefined; pages.length === 0 || pageToken; ) {
    if (pages.length > tasks.length) return fail("The pages do not end");
    const page = await line.unary("ListTasks", { contextId, pageSize: 1, pageToken });
    if (!succeeded(session, "list-paging", page)) return;
    pages.push(page);
    if ((page.value?.tasks.length ?? 0) > 1) return fail("A page holds more tasks than its pageSize");
    pageToken = page.value?.nextPageToken;
  }
  const paged = pages.flatMap(({ value }) => value?.tasks ?? []);
  const counts = steady.map(({ id }) => paged.filter((task) => task.id === id).length);
  if (counts.every((count) => count === 1)) verdicts.pass("list-paging");
  else if (steady.length < tasks.length) verdicts.skip("list-paging", "A task was still at work meanwhile");
  else fail(counts.includes(0) ? "A task is on no page" : "A task is on two pages");
}

/** Lists the check's tasks, whole and page by page. */
export async function probeListing(session: Session): Promise<void> {
  const { verdicts, line } = session;
  const contextId = session.contextId ?? crypto.randomUUID();
  const whole = await line.unary("ListTasks", { contextId });
  const all: RuleId[] = ["list-tasks", "list-invalid", ...OF_PAGES];
  if (whole.error?.code === "UNSUPPORTED_OPERATION")
    return verdicts.skip(all, `ListTasks got ${describe(whole.error)}`);
  if (!succeeded(session, "list-tasks", whole)) return verdicts.skip(all, "ListTasks failed");
  if (whole.value?.tasks.some((task) => task.contextId && task.contextId !== contextId)) {
    // Those tasks may be other people's, so neither this answer nor any more of them is shown.
    const wire = whole.wire.filter(({ type }) => type === "request");
    verdicts.fail("list-tasks", "The list has tasks of another context than was asked for", [{ wire }]);
    return verdicts.skip(all, "ListTasks does not filter by context");
  }
  judgePage(session, whole);
  await walkPages(session, whole);
  for (const [what, paging] of [
    ["A pageSize of -1", { pageSize: -1 }],
    ["A made-up pageToken", { pageToken: "not a token" }],
  ] as const) {
    const outcome = await line.unary("ListTasks", { contextId, ...paging });
    expectError(session, "list-invalid", what, outcome, INVALID);
  }
}
