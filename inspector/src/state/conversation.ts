// The conversation: what was sent, and what the agent made of it.

import { signal } from "@preact/signals";
import type { Delivery, Failure } from "../../../src/inspector/api.ts";
import { newId } from "../../../src/protocol/ids.ts";
import { isActive, isPaused, isTerminal } from "../../../src/protocol/states.ts";
import type { Message, Part, StreamResponse, Task, TaskStatus } from "../../../src/protocol/types.ts";
import { type ActOptions, act, type Outcome } from "./backend.ts";
import { repaint } from "./repaint.ts";
import { type Tracked, track } from "./tasks.ts";

/** A message to the agent, and what followed until the task ended or paused. */
export interface Turn {
  readonly key: string;
  readonly conversation: Conversation;
  /** Absent when the task's history lacks it, or when a task went on without a message. */
  readonly sent: Message | undefined;
  taskId?: string;
  tracked?: Tracked;
  /** As it last was in this turn. */
  status?: TaskStatus;
  /** What the agent said, beside its status. */
  readonly replies: Message[];
  /** The artifacts that began in this turn. */
  readonly artifactIds: Set<string>;
  /** Set while events are awaited. */
  following?: AbortController;
  error?: Failure;
}

/** The turns in one context. */
export interface Conversation {
  readonly turns: Turn[];
  contextId?: string;
}

/** A browser gives one host six connections, and Cancel must still get one. */
const MAX_FOLLOWED = 3;

/** The conversation on show. Its turns change in place. */
export const conversation = signal<Conversation>({ turns: [] });

/** The latest turn. */
export const lastTurn = (): Turn | undefined => conversation.value.turns.at(-1);

const hasPaused = ({ status }: Turn): boolean => status !== undefined && isPaused(status.state);

/** The turn whose task the next message answers. An answer that the agent refused leaves the task waiting. */
export function askingTurn(): Turn | undefined {
  const turn = lastTurn();
  const state = turn?.tracked?.task.status.state;
  return state && isPaused(state) ? turn : undefined;
}

function stopFollowing(turn: Turn): void {
  turn.following?.abort();
  turn.following = undefined;
}

/** Adds a turn, which carries on the task of `before` if that is given. */
function addTurn(sent?: Message, before?: Turn): Turn {
  const within = before?.conversation ?? conversation.value;
  const turn: Turn = {
    key: newId(),
    conversation: within,
    sent,
    taskId: before?.taskId,
    tracked: before?.tracked,
    replies: [],
    artifactIds: new Set(),
  };
  within.turns.push(turn);
  return turn;
}

function apply(turn: Turn, event: StreamResponse, at: number): void {
  const within = turn.conversation;
  const tracked = track(event, at);
  within.contextId ??= tracked?.task.contextId ?? event.message?.contextId;
  if (event.message && event.message.role !== "ROLE_USER") turn.replies.push(event.message);
  repaint();
  if (!tracked) return;
  const { id, status } = tracked.task;
  turn.taskId = id;
  turn.tracked = tracked;
  if (!event.message) turn.status = status;
  for (const { artifactId } of event.task?.artifacts ??
    (event.artifactUpdate ? [event.artifactUpdate.artifact] : [])) {
    if (!within.turns.some((other) => other.taskId === id && other.artifactIds.has(artifactId)))
      turn.artifactIds.add(artifactId);
  }
}

/** Gives a turn the events of an action. If its task goes on after a pause, that is a new turn. */
async function follow(first: Turn, start: (options: ActOptions) => Promise<Outcome<unknown>>): Promise<void> {
  const following = new AbortController();
  const { signal } = following;
  const others = first.conversation.turns.filter((other) => other.following);
  for (const other of others.slice(0, 1 - MAX_FOLLOWED)) stopFollowing(other);
  // Some agents open an answer's stream with the pause that it answers.
  const isSubscription = first.status !== undefined;
  let turn = first;
  turn.following = following;
  turn.error = undefined;
  repaint();
  const onEvent = (event: StreamResponse, at: number): void => {
    if (signal.aborted) return;
    const status = (event.statusUpdate ?? event.task)?.status;
    if (isSubscription && hasPaused(turn) && status && !isPaused(status.state)) {
      turn.following = undefined;
      turn = addTurn(status.message?.role === "ROLE_USER" ? status.message : undefined, turn);
      turn.following = following;
    }
    apply(turn, event, at);
  };
  const { error } = await start({ signal, subject: first, onEvent });
  if (!signal.aborted) Object.assign(turn, { following: undefined, error });
  repaint();
}

/**
 * Sends a message. After a pause it goes to the task that asked, unless it picks a skill: a task stays with its own.
 * `false` means that it failed before the agent had said anything.
 */
export async function send(parts: Part[], delivery: Delivery, skillId?: string): Promise<boolean> {
  const asking = skillId === undefined ? askingTurn() : undefined;
  if (asking) stopFollowing(asking);
  const message: Message = {
    messageId: newId(),
    role: "ROLE_USER",
    contextId: asking?.tracked?.task.contextId ?? conversation.value.contextId,
    taskId: asking?.taskId,
    parts,
    metadata: skillId === undefined ? undefined : { skillId },
  };
  const turn = addTurn(message, asking);
  await follow(turn, (options) => act("send", { message, delivery }, options));
  return !turn.error || turn.status !== undefined || turn.replies.length > 0;
}

/** Follows a turn's task again, until it ends. */
export function resubscribe(turn: Turn): void {
  const { taskId: id } = turn;
  if (id !== undefined) void follow(turn, (options) => act("subscribe", { id }, options));
}

/** Asks the agent to cancel a turn's task. */
export async function cancel(turn: Turn): Promise<void> {
  const { taskId: id } = turn;
  if (id === undefined) return;
  const { result, error } = await act("cancel", { id }, { subject: turn });
  const latest = turn.conversation.turns.findLast(({ taskId }) => taskId === id) ?? turn;
  latest.error = error;
  repaint();
  if (!result) return;
  if (isTerminal(result.status.state)) stopFollowing(latest);
  // A question stays on show. Some agents answer a cancel with the status alone.
  apply(
    hasPaused(latest) ? addTurn(undefined, latest) : latest,
    { task: { ...latest.tracked?.task, ...result } },
    Date.now(),
  );
}

/** Leaves the conversation. Its tasks go on. */
export function startOver(): void {
  for (const turn of conversation.value.turns) stopFollowing(turn);
  conversation.value = { turns: [] };
}

/** Makes a stored task the conversation, and follows it if it is running. `subscribe` waits out a pause too. */
export function open(task: Task, subscribe: boolean): void {
  startOver();
  const { state, message: current } = task.status;
  let turn: Turn | undefined;
  for (const message of task.history ?? []) {
    if (message.role === "ROLE_USER") turn = addTurn(message);
    else if (message.messageId !== current?.messageId) {
      turn ??= addTurn();
      turn.replies.push(message);
    }
  }
  turn ??= addTurn();
  apply(turn, { task }, Date.now());
  if (isActive(state) || (subscribe && isPaused(state))) resubscribe(turn);
}
