// The probes of streams.

import { fold } from "../../protocol/fold.ts";
import { isPaused, isTerminal } from "../../protocol/states.ts";
import type { StreamResponse, Task, TaskState } from "../../protocol/types.ts";
import { type Listener, OUT_OF_TIME, type Outcome } from "../line.ts";
import type { RuleId } from "../rules.ts";
import { artifactTexts, describe, keep, messageOf, reread, type Session, succeeded } from "../session.ts";

const AFTER_OPENING: RuleId[] = ["stream-order", "stream-closes", "stream-complete"];

/** The rules that only an agent which streams is held to. */
export const STREAM_RULES: RuleId[] = [
  "stream-opens",
  ...AFTER_OPENING,
  "subscribe-snapshot",
  "subscribe-finished",
];

const stateOf = ({ task, statusUpdate }: StreamResponse): TaskState =>
  (task ?? statusUpdate)?.status.state ?? "TASK_STATE_UNSPECIFIED";

const kindOf = (event: StreamResponse): string => Object.keys(event).join();

/** A stream may stay open at a pause (§7.6.1), so there the check hangs up. */
function untilSettled(): Listener {
  let count = 0;
  return (event) => {
    const state = stateOf(event);
    if ((count++ === 0 && event.message) || isTerminal(state)) return "last";
    return isPaused(state) ? "enough" : "more";
  };
}

function orderFault([first, ...rest]: StreamResponse[]): string | undefined {
  if (first?.message) return rest[0] && `A ${kindOf(rest[0])} follows the message that began the stream`;
  if (!first?.task) return first && `The stream begins with a ${kindOf(first)}, not with the task`;
  let state = first.task.status.state;
  for (const event of rest) {
    const id = event.task?.id ?? (event.statusUpdate ?? event.artifactUpdate)?.taskId;
    if (event.message) return "A message stands among a task's updates";
    if (id !== first.task.id) return `A ${kindOf(event)} is about another task`;
    // A last snapshot is allowed (§11.7), and a repeated status does no harm.
    if (isTerminal(state) && stateOf(event) !== state) return `A ${kindOf(event)} follows ${state}`;
    if (!event.artifactUpdate) state = stateOf(event);
  }
  return undefined;
}

async function compareWithStored(session: Session, task: Task, stream: Outcome): Promise<void> {
  const streamed = artifactTexts(task);
  const seen = keep(session, { task, wire: stream.wire });
  const stored = await reread(session, seen);
  if (!stored || !isTerminal(task.status.state))
    return session.verdicts.skip("stream-complete", "The streamed task did not finish, or cannot be read");
  if (!seen.task.artifacts) return session.verdicts.skip("stream-complete", "The task has no artifact");
  const differs = [...artifactTexts(seen.task)].some(([id, text]) => streamed.get(id) !== text);
  const fault = differs && "An artifact's streamed chunks do not make the text that GetTask gives";
  session.verdicts.judge("stream-complete", fault, stream, stored);
}

/** Streams one valid message. */
export async function probeStream(session: Session): Promise<void> {
  const { verdicts, line, contextId } = session;
  const message = messageOf(session, { contextId });
  const outcome = await line.stream("SendStreamingMessage", { message }, untilSettled());
  const { value: events = [], error, traffic } = outcome;
  if (events.length === 0) {
    if (succeeded(session, "stream-opens", outcome))
      verdicts.fail("stream-opens", "The stream closed without an event", [outcome]);
    return verdicts.skip(AFTER_OPENING, "No stream opened");
  }
  const isWhole = session.binding !== "GRPC" && !traffic.some(({ type }) => type === "frame");
  verdicts.judge("stream-opens", isWhole && "The answer is not a text/event-stream", outcome);
  verdicts.judge("stream-order", orderFault(events), outcome);

  const task = events[0]?.message ? undefined : events.reduce<Task | undefined>(fold, undefined);
  const hasEnded = !task || events.some((event) => isTerminal(stateOf(event)));
  if (hasEnded && error?.code === "TIMEOUT" && error !== OUT_OF_TIME)
    verdicts.fail("stream-closes", "The stream stayed open after its last event", [outcome]);
  else if (error) verdicts.skip("stream-closes", `The stream ended with ${describe(error)}`);
  else if (hasEnded) verdicts.pass("stream-closes");
  else verdicts.skip("stream-closes", "The streamed task did not finish");

  if (task?.id) await compareWithStored(session, task, outcome);
}

/** Subscribes to a task that was open a moment ago, and hangs up after one event. */
export async function probeSubscription(session: Session, id: string): Promise<void> {
  const outcome = await session.line.stream("SubscribeToTask", { id }, () => "enough");
  const [first] = outcome.value ?? [];
  if (outcome.error?.code === "UNSUPPORTED_OPERATION" || outcome.error?.code === "TASK_NOT_FOUND")
    return session.verdicts.skip("subscribe-snapshot", "The task ended before the subscription");
  if (!succeeded(session, "subscribe-snapshot", outcome)) return;
  const begins = first ? `begins with a ${kindOf(first)}, not with the task` : "closed without an event";
  session.verdicts.judge(
    "subscribe-snapshot",
    first?.task?.id !== id && `The subscription ${begins}`,
    outcome,
  );
}
