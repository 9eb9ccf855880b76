// What the probes of one interface share: the line, the verdicts, and the tasks that the check has started.

import type { AgentCard } from "../protocol/card-types.ts";
import type { A2AError, ErrorCode } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import { isTerminal } from "../protocol/states.ts";
import type { Message, Part, SendMessageResponse, Task } from "../protocol/types.ts";
import type { ProtocolVersion } from "../protocol/v03/names.ts";
import type { Identity, Line, Outcome, Variation } from "./line.ts";
import type { RuleId } from "./rules.ts";
import type { Evidence, Verdicts } from "./verdicts.ts";

/** The check of one interface. */
export interface Session {
  readonly card: AgentCard;
  readonly binding: string;
  readonly version: ProtocolVersion;
  readonly tenant: string | undefined;
  readonly line: Line;
  readonly verdicts: Verdicts;
  /** The content of each valid message. */
  readonly parts: readonly Part[];
  /** A caller without credentials. */
  readonly stranger: Identity;
  /** For each way in that the card offers, a caller whose credentials are made up. */
  impostors(): Promise<Identity[]>;
  /** The context of the valid messages, so that `ListTasks` shows nothing but the check's own tasks. */
  contextId: string | undefined;
  /** Each task of a valid message, as it was last seen. */
  readonly tasks: Seen[];
}

/** A task, and the traffic that showed it. */
export interface Seen extends Evidence {
  task: Task;
  /** Whether it was `GetTask` that showed it. */
  stored?: boolean;
}

/** The errors that say nothing of how an agent would have answered. */
const IN_THE_WAY: readonly ErrorCode[] = [
  "TIMEOUT",
  "CONNECTION_FAILED",
  "UNAUTHENTICATED",
  "PERMISSION_DENIED",
  "RATE_LIMITED",
  "UNAVAILABLE",
  "PAYLOAD_TOO_LARGE",
];

/** The errors by which an agent says that a request is invalid. */
export const INVALID: readonly ErrorCode[] = ["INVALID_PARAMS", "INVALID_REQUEST"];

/** An error in a sentence. */
export const describe = ({ code, message }: A2AError): string => `${code} (${message})`;

/** Whether something stood between a call and the agent's answer. */
export function isHindered({ error, traffic }: Outcome): boolean {
  // Without traffic, it was this side that refused.
  return error !== undefined && (IN_THE_WAY.includes(error.code) || traffic.length === 0);
}

/** Whether a call was hindered, in which case these rules are not checked. */
export function hindered({ verdicts }: Session, rules: RuleId | RuleId[], outcome: Outcome): boolean {
  if (!outcome.error || !isHindered(outcome)) return false;
  verdicts.skip(rules, `${outcome.operation} got ${describe(outcome.error)}`);
  return true;
}

/** Judges a call that must fail with one of `codes`, or with any error if there are none. */
export function expectError(
  session: Session,
  rule: RuleId,
  what: string,
  outcome: Outcome,
  codes: readonly ErrorCode[],
): void {
  const { error, replies } = outcome;
  if (replies.length === 0 && hindered(session, rule, outcome)) return;
  const fault =
    !error || replies.length > 0
      ? `${what} was accepted`
      : codes.length > 0 && !codes.includes(error.code) && `${what} got ${error.code}, not ${codes[0]}`;
  session.verdicts.judge(rule, fault, outcome);
}

/** Whether a call that must succeed did so. If not, the rule has its verdict. */
export function succeeded(session: Session, rule: RuleId, outcome: Outcome): boolean {
  if (outcome.error && !hindered(session, rule, outcome))
    session.verdicts.fail(rule, `${outcome.operation} got ${describe(outcome.error)}`, [outcome]);
  return !outcome.error;
}

/** The codes to insist on. Beyond JSON-RPC, 0.3 does not say how its errors are spelled. */
export function spelled({ version, binding }: Session, ...codes: ErrorCode[]): ErrorCode[] {
  return version === "1.0" || binding === "JSONRPC" ? codes : [];
}

/** An id that no task has. It is a UUID, since some agents refuse any other. */
export const unusedId = (): string => crypto.randomUUID();

/** A valid message. */
export function messageOf({ parts }: Session, fields: Partial<Message> = {}): Message {
  return { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [...parts], ...fields };
}

/** Sends a message without waiting for the agent's work. */
export function submit(
  { line }: Session,
  message: object,
  variation?: Variation,
): Promise<Outcome<SendMessageResponse>> {
  return line.unary("SendMessage", { message, configuration: { returnImmediately: true } }, variation);
}

/** The text of each artifact, by its id. Where chunks are joined into parts is the agent's own choice. */
export function artifactTexts({ artifacts = [] }: Task): Map<string, string> {
  return new Map(
    artifacts.map(({ artifactId, parts }) => [artifactId, parts.map(({ text }) => text ?? "").join("")]),
  );
}

/** The first reply of a call, if it is an object. */
export function replyOf({ replies: [reply] }: Outcome): Record<string, unknown> {
  return isObject(reply) ? reply : {};
}

/** Notes a new task of a valid message. */
export function keep({ tasks, verdicts }: Session, seen: Seen): Seen {
  const twin = tasks.find(({ task }) => task.id === seen.task.id);
  if (twin) verdicts.fail("task-ids", "Two messages that named no task got the same task id", [twin, seen]);
  else if (tasks.push(seen) > 1) verdicts.pass("task-ids");
  return twin ?? seen;
}

/** Reads a task again, and brings `seen` up to date. */
export async function reread(session: Session, seen: Seen): Promise<Outcome<Task> | undefined> {
  const { id, status } = seen.task;
  const outcome = await session.line.unary("GetTask", { id });
  if (outcome.error?.code === "TASK_NOT_FOUND" && isTerminal(status.state)) {
    session.verdicts.skip("get-task", "The agent has forgotten a finished task, as it may");
    return undefined;
  }
  if (!succeeded(session, "get-task", outcome) || !outcome.value) return undefined;
  const task = outcome.value;
  const fault =
    task.id !== id
      ? "GetTask gave another task than was asked for"
      : isTerminal(status.state) &&
        task.status.state !== status.state &&
        `A task that had ended in ${status.state} is now in ${task.status.state}`;
  session.verdicts.judge("get-task", fault, seen, outcome);
  if (task.id !== id) return undefined;
  Object.assign(seen, { task, wire: outcome.wire, stored: true });
  return outcome;
}
