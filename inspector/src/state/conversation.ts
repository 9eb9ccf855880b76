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
  /** A task that was opened from the list may have lost its history. */
  sent?: Message;
  taskId?: string;
  tracked?: Tracked;
  /** As it last was in this turn. */
  status?: TaskStatus;
  /** What the agent said, beside its status. */
  readonly replies: Message[];
  /** The artifacts that began in this turn. */
  readonly artifactIds: Set<string>;
  /** Whether events are awaited. */
  live: boolean;
  error?: Failure;
}

/** The turns in one context. */
export interface Conversation {
  readonly turns: Turn[];
  contextId?: string;
  following?: AbortController;
}

/** The conversation on show. Its turns change in place. */
export const conversation = signal<Conversation>({ turns: [] });

/** The turn that events go to. */
export const lastTurn = (): Turn | undefined => conversation.value.turns.at(-1);

/** The task that waits for an answer. */
export function pausedTaskId(): string | undefined {
  const task = lastTurn()?.tracked?.task;
  return task && isPaused(task.status.state) ? task.id : undefined;
}

function addTurn(sent?: Message, from?: Turn): Turn {
  const turn: Turn = {
    key: newId(),
    sent,
    taskId: from?.taskId,
    tracked: from?.tracked,
    replies: [],
    artifactIds: new Set(),
    live: false,
  };
  conversation.value.turns.push(turn);
  return turn;
}

function apply(turn: Turn, event: StreamResponse, at: number): void {
  const current = conversation.value;
  const tracked = track(event, at);
  current.contextId = tracked?.task.contextId ?? event.message?.contextId ?? current.contextId;
  if (event.message && event.message.role !== "ROLE_USER") turn.replies.push(event.message);
  repaint();
  if (!tracked) return;
  const { id, status } = tracked.task;
  turn.taskId = id;
  turn.tracked = tracked;
  if (event.task || event.statusUpdate) turn.status = status;
  for (const { artifactId } of event.task?.artifacts ??
    (event.artifactUpdate ? [event.artifactUpdate.artifact] : [])) {
    if (!current.turns.some((other) => other.taskId === id && other.artifactIds.has(artifactId)))
      turn.artifactIds.add(artifactId);
  }
}

/** Gives a turn the events of an action, in place of any that was being followed. */
async function follow(turn: Turn, start: (options: ActOptions) => Promise<Outcome<unknown>>): Promise<void> {
  const current = conversation.value;
  const following = new AbortController();
  current.following?.abort();
  current.following = following;
  Object.assign(turn, { live: true, error: undefined });
  repaint();
  const { signal } = following;
  const { error } = await start({
    signal,
    subject: turn,
    onEvent: (event, at) => signal.aborted || apply(turn, event, at),
  });
  if (!signal.aborted) turn.error = error;
  if (current.following === following || turn !== current.turns.at(-1)) turn.live = false;
  repaint();
}

/** Sends a message. After a pause it goes to the task that asked, unless it picks a skill: a task stays with its own. */
export function send(parts: Part[], delivery: Delivery, skillId?: string): void {
  const taskId = skillId === undefined ? pausedTaskId() : undefined;
  const message: Message = {
    messageId: newId(),
    role: "ROLE_USER",
    contextId: conversation.value.contextId,
    taskId,
    parts,
    metadata: skillId === undefined ? undefined : { skillId },
  };
  const turn = addTurn(message, taskId === undefined ? undefined : lastTurn());
  void follow(turn, (options) => act("send", { message, delivery }, options));
}

/** Follows the last task again, until it ends. */
export function resubscribe(): void {
  const turn = lastTurn();
  const id = turn?.taskId;
  if (turn && id !== undefined) void follow(turn, (options) => act("subscribe", { id }, options));
}

/** Asks the agent to cancel the last task. */
export async function cancel(): Promise<void> {
  const current = conversation.value;
  const asking = lastTurn();
  if (asking?.taskId === undefined) return;
  const { result, error } = await act("cancel", { id: asking.taskId }, { subject: asking });
  if (conversation.value !== current) return;
  asking.error = error;
  repaint();
  if (!result) return;
  // The question of a paused task stays on show.
  const turn = asking.status && isPaused(asking.status.state) ? addTurn(undefined, asking) : asking;
  if (isTerminal(result.status.state)) current.following?.abort();
  // Some agents answer a cancel with the status alone.
  apply(turn, { task: { ...turn.tracked?.task, ...result } }, Date.now());
}

/** Leaves the conversation. Its tasks go on. */
export function startOver(): void {
  conversation.value.following?.abort();
  conversation.value = { turns: [] };
}

/** Makes a stored task the conversation, and follows it if it is running. `follow` waits out a pause too. */
export function open(task: Task, follow: boolean): void {
  startOver();
  let turn: Turn | undefined;
  for (const message of task.history ?? []) {
    if (message.role === "ROLE_USER") turn = addTurn(message);
    else if (message.messageId !== task.status.message?.messageId) {
      turn ??= addTurn();
      turn.replies.push(message);
    }
  }
  apply(turn ?? addTurn(), { task }, Date.now());
  if (isActive(task.status.state) || (follow && isPaused(task.status.state))) resubscribe();
}
