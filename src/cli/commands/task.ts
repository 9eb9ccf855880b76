// Reads, follows, lists and cancels tasks.

import { A2AError } from "../../protocol/errors.ts";
import { isActive, isPaused, isTerminal } from "../../protocol/states.ts";
import type { ListTasksRequest, Task, TaskState } from "../../protocol/types.ts";
import { withAgent } from "../calling/connect.ts";
import { follow, reportTask } from "../calling/follow.ts";
import { idOf, metadataOf, taskIdOf } from "../calling/message-options.ts";
import type { Invocation } from "../command.ts";
import type { Flags } from "../flags.ts";
import { showIdentity, showTask } from "../terminal/task-view.ts";
import { note, shellWord } from "../terminal/text.ts";

/** `parley task get` */
export async function get(invocation: Invocation): Promise<void> {
  const { flags } = invocation;
  const id = taskIdOf(invocation);
  const historyLength = flags.integer("history");
  await withAgent(flags, async (agent, signal) => {
    if (!flags.on("wait"))
      return reportTask(invocation, await agent.getTask({ id, historyLength }, { signal }));
    await follow(invocation, {
      live: false,
      wrapped: false,
      agent,
      signal,
      start: (following) => agent.task(id).result({ ...following, wait: "poll" }),
    });
  });
}

/** `parley task subscribe` */
export async function subscribe(invocation: Invocation): Promise<void> {
  const { flags, output } = invocation;
  const id = taskIdOf(invocation);
  await withAgent(flags, async (agent, signal) => {
    if (!agent.card.capabilities.streaming) note("The agent does not stream, so it is polled");
    await follow(invocation, {
      live: !output.isJson || flags.on("stream"),
      wrapped: false,
      agent,
      signal,
      start: (following) => agent.task(id).result(following),
    });
  });
}

/** `parley task cancel` */
export async function cancel(invocation: Invocation): Promise<void> {
  const { flags, output } = invocation;
  const request = { id: taskIdOf(invocation), metadata: metadataOf(flags) };
  const task = await withAgent(flags, (agent, signal) => agent.cancelTask(request, { signal }));
  output.result(task, () => showTask(output, task));
}

function stateOf(flags: Flags): TaskState | undefined {
  const name = flags.text("status")?.toUpperCase().replaceAll("-", "_").replace("CANCELLED", "CANCELED");
  if (name === undefined) return undefined;
  // It is checked on the next line.
  const state = `TASK_STATE_${name.replace("TASK_STATE_", "")}` as TaskState;
  if (isActive(state) || isPaused(state) || isTerminal(state)) return state;
  return flags.refuse("status", "a state such as working, input-required or completed");
}

function timeOf(flags: Flags): string | undefined {
  const text = flags.text("since");
  if (text === undefined) return undefined;
  if (!/^\d{4}-/.test(text)) return new Date(Date.now() - (flags.duration("since") ?? 0)).toISOString();
  const time = /^\d{4}-\d\d-\d\d([T ]|$)/.test(text) ? Date.parse(text) : Number.NaN;
  // `Date.parse` takes the 31st of February for a day in March.
  const day = text.slice(0, 10);
  return Number.isNaN(time) || new Date(day).toJSON()?.slice(0, 10) !== day
    ? flags.refuse("since", "a time such as 2026-03-01T09:00Z")
    : new Date(time).toISOString();
}

/** `parley task list` */
export async function list({ flags, output }: Invocation): Promise<void> {
  const request: ListTasksRequest = {
    contextId: idOf(flags, "context-id"),
    status: stateOf(flags),
    statusTimestampAfter: timeOf(flags),
    pageSize: flags.integer("page-size", 1, 100),
    pageToken: flags.text("page-token"),
    historyLength: flags.integer("history"),
    includeArtifacts: flags.on("artifacts") || undefined,
  };
  const whole = output.verbose || request.includeArtifacts || request.historyLength !== undefined;
  const show = (task: Task): void => {
    if (whole) showTask(output, task, output.verbose || request.historyLength !== undefined);
    else showIdentity(output, task);
    if (!output.verbose) output.field("Updated", task.status.timestamp);
    output.gap();
  };
  await withAgent(flags, async (agent, signal) => {
    const gathered: Task[] = [];
    const tokens = new Set<string>();
    for (let { pageToken } = request; ; ) {
      const page = await agent.listTasks({ ...request, pageToken }, { signal });
      if (!output.isJson) page.tasks.forEach(show);
      else if (flags.on("stream")) for (const task of page.tasks) output.json(task);
      else gathered.push(...page.tasks);
      pageToken = page.nextPageToken;
      if (tokens.has(pageToken))
        throw new A2AError("INVALID_AGENT_RESPONSE", "The agent's pages go round in a circle");
      tokens.add(pageToken);
      if (pageToken && flags.on("all")) continue;
      if (page.tasks.length === 0 && tokens.size === 1 && request.contextId === undefined)
        note(
          "No task is listed. An agent may show a caller without credentials only those of a --context-id",
        );
      if (!output.isJson) {
        output.field("Total", page.totalSize);
        output.field("Next page token", pageToken);
      } else if (!flags.on("stream")) output.json({ ...page, tasks: gathered });
      else if (pageToken) note(`There are more tasks. Add --all, or --page-token ${shellWord(pageToken)}`);
      return;
    }
  });
}
