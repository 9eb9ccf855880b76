// `SendMessage` and `SendStreamingMessage`.

import type { Agent, Skill } from "../agent/prepare.ts";
import { checkFiles, namedSkill, noSuchSkill } from "../agent/skills.ts";
import type { EventSink, Subscription } from "../bindings/service.ts";
import { type Content, toParts } from "../protocol/content.ts";
import { A2AError } from "../protocol/errors.ts";
import { newId } from "../protocol/ids.ts";
import type { SendMessageRequest } from "../protocol/types.ts";
import { type StoredTask, scopeOf } from "../store/contract.ts";
import { interrupted } from "./feeds.ts";
import { awaitPause, follow } from "./follow.ts";
import { type Arrival, answerTask, type Begun, type InlineWebhook, startTask } from "./intake.ts";
import { lateAnswer } from "./late-answer.ts";
import { findTask } from "./queries.ts";
import { ReceivedMessage } from "./received.ts";
import type { Call, Runtime } from "./runtime.ts";
import { snapshotJson } from "./task-json.ts";

/** A send, with what came beside its request. */
export interface Send {
  readonly request: SendMessageRequest;
  /** The extensions that are active. */
  readonly extensions: readonly string[] | undefined;
  readonly webhook?: {
    readonly make: InlineWebhook;
    /** Rejects unless the task that the message answers can take one more. */
    checkRoom(taskId: string): Promise<void>;
    /** Gives the webhook to the task that a repeated message had already reached. */
    join(taskId: string): Promise<unknown>;
  };
}

/** A direct answer as JSON text, a turn that has begun, or the task of a repeated message. */
type Routed = string | Begun | StoredTask;

const FINISHED: Subscription = { resume() {}, close() {} };

/** The skill that takes a message which names none, if the agent's own `run` does not. */
function onlySkill(agent: Agent): Skill | undefined {
  if (agent.run) return undefined;
  if (agent.skills.size > 1) throw noSuchSkill(agent, undefined);
  const [skill] = agent.skills.values();
  if (!skill)
    throw new A2AError(
      "UNSUPPORTED_OPERATION",
      "This agent has no answer to that message, and takes no tasks",
    );
  return skill;
}

function directAnswer({ limits }: Runtime, content: unknown, contextId: string): string {
  // `toParts` checks what it is given.
  const parts = toParts(content as Content, limits);
  if (parts.length === 0)
    throw new TypeError("reply returned an empty list. Return undefined to pass the message on");
  return `{"message":{"messageId":"${newId()}","contextId":${JSON.stringify(contextId)},"role":"ROLE_AGENT","parts":${JSON.stringify(parts)}}}`;
}

async function route(
  runtime: Runtime,
  call: Call,
  send: Send,
  onBegun?: Arrival["onBegun"],
): Promise<Routed> {
  const { agent, caller, home } = call;
  const { message, configuration, metadata } = send.request;
  const named = namedSkill(agent, message.metadata?.skillId);
  const envelope = {
    caller,
    modes: configuration?.acceptedOutputModes,
    extensions: send.extensions,
    metadata,
    trace: runtime.telemetry()?.trace(),
  };
  const arrival = { message, envelope, webhook: send.webhook?.make, onBegun };
  const { taskId } = message;
  let store: (arrival: Arrival) => Promise<Begun | StoredTask>;
  if (taskId !== undefined) {
    await send.webhook?.checkRoom(taskId);
    store = (arrival) => answerTask(runtime, call, arrival, named, taskId);
  } else {
    const contextId = message.contextId ?? newId();
    if (agent.reply && !named) {
      checkFiles(message.parts, agent.inputModes);
      const content = await agent.reply(new ReceivedMessage(message, contextId, home.tenant, envelope));
      if (content !== undefined && content !== null) return directAnswer(runtime, content, contextId);
    }
    store = (arrival) => startTask(runtime, call, arrival, named ?? onlySkill(agent), contextId);
  }
  const result = await (agent.adapter ? lateAnswer(runtime, arrival, store) : store(arrival));
  if (typeof result !== "string" && !("journal" in result)) await send.webhook?.join(result.id);
  return result;
}

/** Resolves with the `SendMessageResponse` as JSON text. */
export async function sendMessage(runtime: Runtime, call: Call, send: Send): Promise<string> {
  const view = send.request.configuration;
  const routed = await route(runtime, call, send);
  if (typeof routed === "string") return routed;
  if (!("journal" in routed))
    return snapshotJson(view?.returnImmediately ? routed : await awaitPause(runtime, routed), view);
  if (view?.returnImmediately) return snapshotJson(routed.snapshot, view);
  const { journal } = routed;
  if ((await journal.closed) && journal.isWhole) return snapshotJson(journal.text, view);
  if (runtime.abandoned.has(journal.id)) throw interrupted();
  return snapshotJson(
    await awaitPause(runtime, await findTask(runtime, scopeOf(journal.home), journal.id)),
    view,
  );
}

/** Streams the task from the message's own commit, or the one direct answer. */
export async function streamMessage(
  runtime: Runtime,
  call: Call,
  send: Send,
  sink: EventSink,
): Promise<Subscription> {
  const view = send.request.configuration;
  runtime.feeds.checkRoom();
  let subscription = FINISHED;
  const routed = await route(runtime, call, send, ({ journal, snapshot, events }) => {
    const feed = runtime.feeds.of(journal.id, journal.home);
    subscription = feed.add(sink, "question", [snapshotJson(snapshot, view), ...events], journal);
  });
  if (typeof routed === "string") {
    sink.write([routed]);
    sink.end();
  } else if (!("journal" in routed)) {
    return follow(runtime, routed, "question", sink, (task) => [snapshotJson(task, view)]);
  }
  return subscription;
}
