// The probes that start a task, read it and cancel it.

import { isActive, isTerminal } from "../../protocol/states.ts";
import type { SendMessageResponse } from "../../protocol/types.ts";
import type { Outcome } from "../line.ts";
import {
  describe,
  expectError,
  hindered,
  isHindered,
  keep,
  messageOf,
  reread,
  type Seen,
  type Session,
  spelled,
  submit,
  succeeded,
} from "../session.ts";
import { probeSubscription } from "./streams.ts";

/** The errors that no valid message earns. With any other, the agent may just want another message. */
const BROKEN = ["METHOD_NOT_FOUND", "INVALID_AGENT_RESPONSE", "VERSION_NOT_SUPPORTED"];

function sendFirst(session: Session): Promise<Outcome<SendMessageResponse>> {
  return session.line.unary("SendMessage", { message: messageOf(session, { contextId: session.contextId }) });
}

/** Sends the first valid message, and waits for its end. `obstacle` says why the agent did not take it. */
export async function probeSend(
  session: Session,
): Promise<{ obstacle?: string; failed?: Outcome; isDirect?: boolean }> {
  const { verdicts } = session;
  const asked = session.contextId;
  let outcome = await sendFirst(session);
  if (outcome.error && !isHindered(outcome) && outcome.error.code !== "INTERNAL_ERROR") {
    // An agent may refuse a context that it did not make (§3.4.1).
    session.contextId = undefined;
    outcome = await sendFirst(session);
  }
  const { error, value } = outcome;
  if (error?.code === "TIMEOUT") {
    // The agent is at work, so it took the message.
    hindered(session, ["send-answers", "send-blocks", "context-kept"], outcome);
    return {};
  }
  if (error && !BROKEN.includes(error.code)) {
    const advice = isHindered(outcome) ? "" : ". Give the check a message that the agent takes";
    return { obstacle: `SendMessage got ${describe(error)}${advice}`, failed: outcome };
  }
  const answer = value?.task ?? value?.message;
  if (!answer) {
    const detail = error ? `SendMessage got ${describe(error)}` : "The answer holds neither task nor message";
    verdicts.fail("send-answers", detail, [outcome]);
    return { obstacle: "SendMessage gave no task or message" };
  }
  verdicts.pass("send-answers");
  if (session.contextId && !answer.contextId) verdicts.skip("context-kept", "The answer names no context");
  else {
    const isReplaced = session.contextId && answer.contextId !== asked;
    verdicts.judge(
      "context-kept",
      isReplaced && "The answer has another contextId than the message",
      outcome,
    );
  }
  session.contextId = answer.contextId;
  if (value?.task) {
    const { state } = value.task.status;
    verdicts.judge("send-blocks", isActive(state) && `A blocking send was answered in ${state}`, outcome);
    keep(session, { task: value.task, wire: outcome.wire });
  }
  return { isDirect: !value?.task };
}

/** Probes `GetTask` with the first task. */
export async function probeGet(session: Session): Promise<void> {
  const { verdicts, line } = session;
  const [seen] = session.tasks;
  if (!seen || !(await reread(session, seen)) || !verdicts.applies("history-length")) return;
  const whole = seen.task.history?.length ?? 0;
  if (whole === 0) return verdicts.skip("history-length", "The task has no history");
  for (const historyLength of whole > 1 ? [0, 1] : [0]) {
    const outcome = await line.unary("GetTask", { id: seen.task.id, historyLength });
    if (!succeeded(session, "history-length", outcome)) continue;
    const isLonger = (outcome.value?.history?.length ?? 0) > historyLength;
    verdicts.judge(
      "history-length",
      isLonger && `historyLength ${historyLength} gave more messages`,
      outcome,
    );
  }
}

async function cancelOpen(session: Session, seen: Seen): Promise<void> {
  const { verdicts, line } = session;
  const { id } = seen.task;
  const outcome = await line.unary("CancelTask", { id });
  const excuses = spelled(session, "TASK_NOT_CANCELABLE", "TASK_NOT_FOUND");
  if (outcome.error && !isHindered(outcome) && (excuses.length === 0 || excuses.includes(outcome.error.code)))
    return verdicts.skip("cancel-open", "The task ended before the cancel, or cannot be canceled");
  if (!succeeded(session, "cancel-open", outcome) || !outcome.value) return;
  const { state } = outcome.value.status;
  if (outcome.value.id !== id)
    return verdicts.fail("cancel-open", "CancelTask did not answer with the task", [outcome]);
  // Success is not guaranteed, nor need it be at once (§3.1.5).
  if (state !== "TASK_STATE_CANCELED")
    return verdicts.skip("cancel-open", `The cancel left the task in ${state}`);
  const after = await line.unary("GetTask", { id });
  if (hindered(session, "cancel-open", after)) return;
  const now = after.value?.status.state ?? state;
  verdicts.judge("cancel-open", now !== state && `A canceled task is in ${now} again`, outcome, after);
  Object.assign(seen, { task: after.value ?? outcome.value, wire: after.wire, stored: !after.error });
}

/** Starts a task without waiting, subscribes to it and cancels it. */
export async function probeOpenTask(session: Session): Promise<void> {
  const rules = ["cancel-open" as const, "subscribe-snapshot" as const];
  const outcome = await submit(session, messageOf(session, { contextId: session.contextId }));
  if (outcome.error) return session.verdicts.skip(rules, `SendMessage got ${describe(outcome.error)}`);
  const task = outcome.value?.task;
  if (!task) return;
  const seen = keep(session, { task, wire: outcome.wire });
  if (isTerminal(task.status.state)) return session.verdicts.skip(rules, "The task ended at once");
  if (session.verdicts.applies("subscribe-snapshot")) await probeSubscription(session, task.id);
  await cancelOpen(session, seen);
}

/** Probes what a finished task must refuse. */
export async function probeFinishedTask(session: Session): Promise<void> {
  const { verdicts, line, tasks } = session;
  // To cancel a canceled task again may succeed (§3.3.1).
  const task = tasks.find(
    ({ task: { status } }) => isTerminal(status.state) && status.state !== "TASK_STATE_CANCELED",
  )?.task;
  if (!task) return verdicts.skip(["cancel-finished", "subscribe-finished"], "No task finished");
  const { id } = task;
  const what = `of a task in ${task.status.state}`;

  const canceled = await line.unary("CancelTask", { id });
  if (canceled.error?.code === "TASK_NOT_FOUND")
    return verdicts.skip(["cancel-finished", "subscribe-finished"], "The task is gone");
  expectError(
    session,
    "cancel-finished",
    `CancelTask ${what}`,
    canceled,
    spelled(session, "TASK_NOT_CANCELABLE"),
  );
  if (!verdicts.applies("subscribe-finished")) return;
  const subscribed = await line.stream("SubscribeToTask", { id }, () => "enough");
  expectError(session, "subscribe-finished", `SubscribeToTask ${what}`, subscribed, [
    "UNSUPPORTED_OPERATION",
  ]);
}
