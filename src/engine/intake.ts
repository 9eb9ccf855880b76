// Stores a message and sets its turn going: as a new task, or on a paused one.

import type { Agent, Skill } from "../agent/prepare.ts";
import { checkFiles, checkScopes, readInput } from "../agent/skills.ts";
import { A2AError, invalidParams, quote } from "../protocol/errors.ts";
import { newId } from "../protocol/ids.ts";
import { parseOwn } from "../protocol/json.ts";
import { isPaused, isTerminal } from "../protocol/states.ts";
import type { Message } from "../protocol/types.ts";
import type { StoredTask, TaskWrite } from "../store/contract.ts";
import type { NewWebhook } from "../store/webhook-contract.ts";
import type { Committed } from "./committer.ts";
import { contentJson, statusJson } from "./events.ts";
import { Journal } from "./journal.ts";
import { type Notes, notesOf } from "./notes.ts";
import { findTask } from "./queries.ts";
import type { Envelope } from "./received.ts";
import { fingerprintOf, isRepeatedAnswer } from "./repeats.ts";
import type { Call, Runtime } from "./runtime.ts";
import { NONE, type TaskText, taskJson } from "./task-json.ts";
import { type Assignment, Turn } from "./turn.ts";

/** Makes the webhook that comes with a message. `task` is the task's JSON after the event `seq`. */
export type InlineWebhook = (start: { taskId: string; seq: number; task: string }) => NewWebhook;

/** A turn whose message is committed. */
export interface Begun {
  readonly journal: Journal;
  /** The task as the message left it. */
  readonly snapshot: TaskText;
  /** The events that were committed with the message, after the snapshot. */
  readonly events: readonly string[];
}

/** A message that has arrived, and who waits for its turn. */
export interface Arrival {
  readonly message: Message;
  readonly envelope: Envelope;
  readonly webhook?: InlineWebhook;
  /** Called after the commit and before the handler, so that a reader can start without missing an event. */
  readonly onBegun?: (begun: Begun) => void;
}

const SUBMITTED = "TASK_STATE_SUBMITTED";

/** Adding keys after a spread makes a new hidden class each time on Node 20, at twenty times the cost of this. */
const inTask = (message: Message, taskId: string, contextId: string): Message =>
  Object.assign({}, message, { contextId, taskId });

/** Takes the lease with the message's commit. Unless turns must wait, that commit also says WORKING. */
async function begin(
  runtime: Runtime,
  journal: Journal,
  assignment: Assignment,
  { webhook, onBegun }: Omit<Arrival, "message" | "envelope">,
  create?: TaskWrite["create"],
): Promise<Begun | Exclude<Committed, "done">> {
  const { scheduler } = runtime;
  // Each message that fails leaves an entry for recovery, so in an outage those would pile up without end.
  if (!runtime.storeAnswers && runtime.abandoned.size > 0) {
    const message = "The server's store is not available. Try again shortly";
    throw new A2AError("UNAVAILABLE", message, { retryAfterMs: 1000 });
  }
  const snapshot = journal.text;
  const inline = webhook?.({ taskId: journal.id, seq: journal.seq, task: taskJson(snapshot) });
  const place = scheduler.reserve();
  const events = place === "running" ? [journal.status("TASK_STATE_WORKING")] : [];
  journal.saveNotes(JSON.stringify(assignment.notes));
  let result: Committed | undefined;
  try {
    result = await journal.acquire({ create, webhook: inline });
  } finally {
    if (result !== "done") scheduler.release(place);
  }
  if (result !== "done") return result;
  const begun = { journal, snapshot, events };
  onBegun?.(begun);
  scheduler.add(new Turn(runtime, journal, assignment), place);
  runtime.waitUntil?.(journal.closed);
  return begun;
}

/** Checks a message on its way into a skill, and notes the skill for later turns. */
async function enter(skill: Skill, message: Message, notes: Notes): Promise<{ input: unknown }> {
  const index = message.parts.findIndex(({ data }) => data !== undefined);
  const sent = message.parts[index]?.data;
  notes.skillId = skill.id;
  if (skill.input) notes.input = sent;
  const field = index < 0 ? "message.parts" : `message.parts[${index}].data`;
  return { input: await readInput(skill, skill.input && structuredClone(sent), field) };
}

function checkTurn(agent: Agent, skill: Skill | undefined, message: Message, { caller }: Envelope): void {
  if (skill) checkScopes(skill, caller);
  checkFiles(message.parts, skill ? skill.inputModes : agent.inputModes);
}

/** Makes a task, or gives the one that this message has made before. */
export async function startTask(
  runtime: Runtime,
  call: Call,
  arrival: Arrival,
  skill: Skill | undefined,
  contextId: string,
): Promise<Begun | StoredTask> {
  const { agent, home } = call;
  const { envelope } = arrival;
  checkTurn(agent, skill, arrival.message, envelope);
  const notes: Notes = { turn: 1, ...envelope };
  const checked = skill && (await enter(skill, arrival.message, notes));
  const fingerprint = fingerprintOf(runtime, call, arrival.message);
  const id = newId();
  const message = inTask(arrival.message, id, contextId);
  const updatedAt = Date.now();
  const start = {
    id,
    contextId,
    home,
    updatedAt,
    state: SUBMITTED,
    epoch: 0,
    seq: 0,
    status: statusJson(SUBMITTED, updatedAt),
    history: `[${contentJson(message)}]`,
    artifacts: NONE,
    tail: [],
  } as const;
  const journal = new Journal(runtime, start, false);
  const result = await begin(runtime, journal, { agent, message, notes, checked }, arrival, {
    contextId,
    fingerprint,
  });
  if (result === "stale") throw new Error(`The store has a task ${id} already`);
  return "repeatOf" in result ? findTask(runtime, call.scope, result.repeatOf) : result;
}

function refuseUnlessPaused({ state }: StoredTask): void {
  if (isPaused(state)) return;
  throw new A2AError(
    "UNSUPPORTED_OPERATION",
    isTerminal(state)
      ? `The task has ended in ${state}, and takes no more messages. Send one without a taskId to start another`
      : "The task is still working. Wait until it pauses or ends, and send the message then",
  );
}

/** Starts the next turn of a paused task. Without `message`, the turn gets the caller's last one again. */
export async function continueTask(
  runtime: Runtime,
  agent: Agent,
  task: StoredTask,
  arrival: Partial<Arrival>,
  named?: Skill,
): Promise<Begun | "stale"> {
  refuseUnlessPaused(task);
  const { turn, skillId, input, memory, children, caller, modes, extensions, metadata, trace } =
    notesOf(task);
  const envelope = arrival.envelope ?? { caller, modes, extensions, metadata, trace };
  const notes: Notes = { turn: turn + 1, skillId, input, memory, children, ...envelope };
  const sent = arrival.message && inTask(arrival.message, task.id, task.contextId);
  const message = sent ?? lastCallerMessage(task);
  const skill = skillId === undefined ? named : agent.skills.get(skillId);
  checkTurn(agent, skill, message, envelope);
  const checked = skill && skillId === undefined ? await enter(skill, message, notes) : undefined;
  const journal = new Journal(runtime, task, false);
  journal.status(SUBMITTED, sent);
  const { taskSize } = runtime.limits;
  if (journal.history.length > taskSize) {
    throw new A2AError("PAYLOAD_TOO_LARGE", `The task's history would pass the limit of ${taskSize} bytes`);
  }
  const result = await begin(runtime, journal, { agent, message, notes, checked }, arrival);
  return typeof result === "object" && "journal" in result ? result : "stale";
}

/** Answers a paused task, or gives the task if it has had this answer before. */
export async function answerTask(
  runtime: Runtime,
  call: Call,
  arrival: Arrival,
  named: Skill | undefined,
  taskId: string,
): Promise<Begun | StoredTask> {
  const { message } = arrival;
  let task = await findTask(runtime, call.scope, taskId);
  if (message.contextId !== undefined && message.contextId !== task.contextId) {
    const description = `is ${quote(message.contextId)}, but the task is in the context ${quote(task.contextId)}`;
    throw invalidParams({ field: "message.contextId", description });
  }
  if (isRepeatedAnswer(runtime, call, task, message)) return task;
  const result = await continueTask(runtime, call.agent, task, arrival, named);
  if (result !== "stale") return result;
  task = await findTask(runtime, call.scope, taskId);
  if (isRepeatedAnswer(runtime, call, task, message)) return task;
  refuseUnlessPaused(task);
  // Trying again would answer a question that the sender never saw.
  throw new A2AError(
    "UNSUPPORTED_OPERATION",
    "Another message reached the task first. Read the task, and answer its new question",
  );
}

/** The message that a task's latest turn was given. */
export function lastCallerMessage({ id, history }: StoredTask): Message {
  const message = parseOwn<Message[]>(history).findLast(({ role }) => role === "ROLE_USER");
  if (!message) throw new Error(`The stored task ${id} has no message from its caller`);
  return message;
}
