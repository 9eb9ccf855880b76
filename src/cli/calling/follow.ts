// Follows a task to its end or its next pause, and reports it (CLI specification §9, §11).

import type { RemoteAgent } from "../../client/agent.ts";
import type { FollowOptions } from "../../client/options.ts";
import type { Result } from "../../client/result.ts";
import { sleep } from "../../client/waits.ts";
import { A2AError } from "../../protocol/errors.ts";
import { isActive, isPaused, isTerminal } from "../../protocol/states.ts";
import type { SendMessageResponse, Task } from "../../protocol/types.ts";
import type { Invocation } from "../command.ts";
import { Hinted } from "../failure.ts";
import { StatusLine } from "../terminal/status-line.ts";
import { eventPrinter, showIdentity, showReply, showTask, stateName } from "../terminal/task-view.ts";
import { tell, warn } from "../terminal/text.ts";
import { resumeCommand, taskCommand } from "./next-command.ts";

/** What a turn came to. To the command line, a task that failed is an answer like any other (§6.6). */
export async function outcomeOf(turn: Promise<Result>): Promise<SendMessageResponse> {
  try {
    const { task, message } = await turn;
    // A result has a task, or else a message.
    return task ? { task } : ({ message } as SendMessageResponse);
  } catch (error) {
    if (error instanceof A2AError && error.task && /^TASK_(FAILED|REJECTED|CANCELED)$/.test(error.code))
      return { task: error.task };
    throw error;
  }
}

/** Says what comes next for a task that is paused or still runs, and warns of one that did not succeed. */
function showNextStep({ flags, output }: Invocation, { id, status: { state } }: Task): void {
  const offer = output.isJson ? tell : (label: string, command: string) => output.field(label, command);
  if (isPaused(state)) offer("Resume", resumeCommand(flags, id));
  else if (isActive(state)) offer("Follow", taskCommand(flags, "task get --wait", id));
  output.closeBlock();
  if (isPaused(state)) warn(`The task is paused in ${stateName(state)}`);
  else if (isTerminal(state) && state !== "TASK_STATE_COMPLETED")
    warn(`The task ended as ${stateName(state)}`);
}

/** Prints a task, or `json` in its place under `-o json`. */
export function reportTask(invocation: Invocation, task: Task, json: unknown = task): void {
  const { flags, output } = invocation;
  output.result(json, () => showTask(output, task, output.verbose || flags.text("history") !== undefined));
  showNextStep(invocation, task);
}

/** How a turn is followed and printed. */
interface Following {
  /** Whether each event is printed as it comes. */
  live: boolean;
  /** Whether the JSON is a `SendMessageResponse`, and not a bare task. */
  wrapped: boolean;
  agent: RemoteAgent;
  signal: AbortSignal | undefined;
  start(options: FollowOptions): Promise<Result>;
}

/** Follows a turn, and prints it. If the wait is cut short, the task's id is not lost. */
export async function follow(
  invocation: Invocation,
  { live, wrapped, agent, signal, start }: Following,
): Promise<SendMessageResponse> {
  const { flags, output } = invocation;
  const line = new StatusLine(!live && !flags.on("debug"));
  const print = output.isJson ? (event: unknown) => output.json(event) : eventPrinter(output);
  let known: Task | undefined;
  const goesOn = ({ id }: Task): string =>
    `The task may go on. Follow it with \`${taskCommand(flags, "task get --wait", id)}\``;
  const leave = (): void => {
    line.hide();
    if (known && !output.isJson) showIdentity(output, known);
  };
  const interrupted = (): void => {
    leave();
    if (known) tell("Interrupted", goesOn(known), "yellow");
    process.exit(130);
  };
  process.once("SIGINT", interrupted);
  const options: FollowOptions = {
    signal,
    historyLength: flags.integer("history"),
    pollInterval: flags.duration("poll-interval"),
    onTask(task) {
      known = task;
    },
    onEvent(event) {
      const status = (event.statusUpdate ?? event.task)?.status;
      if (known && status) known.status = status;
      if (live) print(event);
      else line.show(status);
    },
  };
  // The client gives up on a state that stays unknown. Here only `--timeout` ends that wait (§9.1).
  const persist = async (error: unknown): Promise<Result> => {
    const invalid = error instanceof A2AError && error.code === "INVALID_AGENT_RESPONSE";
    if (!invalid || known?.status.state !== "TASK_STATE_UNSPECIFIED") throw error;
    const { id } = known;
    await sleep(flags.duration("poll-interval") ?? 2000, signal);
    // An answer that is invalid in any other way fails here, and ends the wait.
    await agent.getTask({ id, historyLength: 0 }, { signal });
    return agent
      .task(id)
      .result({ ...options, wait: "poll" })
      .catch(persist);
  };
  const outcome = await outcomeOf(start(options).catch(persist))
    .catch((error: unknown) => {
      leave();
      throw known ? new Hinted(error, goesOn(known)) : error;
    })
    .finally(() => process.off("SIGINT", interrupted));
  line.hide();
  const { task, message } = outcome;
  if (live && task) showNextStep(invocation, task);
  else if (task) reportTask(invocation, task, wrapped ? outcome : task);
  else if (message && !live) output.result(outcome, () => showReply(output, message));
  return outcome;
}
