// The probes that send a message which the agent must refuse.

import { matchesMediaType } from "../../protocol/media-types.ts";
import { isPaused, isTerminal } from "../../protocol/states.ts";
import { V03 } from "../../protocol/v03/names.ts";
import { expectError, INVALID, messageOf, type Session, spelled, submit, unusedId } from "../session.ts";

const UNKNOWN_TYPE = "application/x-parley-check";

/** Each invalid message, as a change to a valid one. 0.3 allows an empty list, and its proto requires little. */
function invalidMessages({ version, binding }: Session): [what: string, change: object][] {
  const withoutId: [string, object] = ["no messageId", { messageId: undefined }];
  if (version === V03)
    return binding === "JSONRPC" ? [["no parts", { parts: undefined }], withoutId] : [withoutId];
  return [
    ["no parts", { parts: [] }],
    ["a part without content", { parts: [{}] }],
    ["no role", { role: undefined }],
    withoutId,
  ];
}

/** Run it only once a valid message has been taken: an agent that refuses everything would pass. */
export async function probeRefusals(session: Session): Promise<void> {
  const { card, verdicts, tasks } = session;
  const send = (change: object) => submit(session, { ...messageOf(session), ...change }, { invalid: true });

  for (const [what, change] of invalidMessages(session)) {
    const codes = spelled(session, ...INVALID, "CONTENT_TYPE_NOT_SUPPORTED");
    expectError(session, "invalid-message", `A message with ${what}`, await send(change), codes);
  }

  const finished = tasks.find(({ task }) => isTerminal(task.status.state))?.task;
  if (finished) {
    const outcome = await send({ taskId: finished.id, contextId: finished.contextId });
    // An agent may forget a finished task (§3.3.2), and 0.3 names no code.
    if (outcome.error?.code === "TASK_NOT_FOUND") verdicts.skip("finished-task-message", "The task is gone");
    else {
      const codes = session.version === V03 ? [] : ["UNSUPPORTED_OPERATION" as const];
      expectError(session, "finished-task-message", "A message to a finished task", outcome, codes);
    }
  } else verdicts.skip("finished-task-message", "No task finished");
  if (session.version === V03) return;

  const unknown = await send({ taskId: unusedId() });
  expectError(session, "unknown-task-message", "A message to an unknown task", unknown, ["TASK_NOT_FOUND"]);

  // Any other task may refuse a message for another reason.
  const paused = tasks.find(({ task }) => isPaused(task.status.state))?.task;
  if (paused) {
    const outcome = await send({ taskId: paused.id, contextId: unusedId() });
    expectError(session, "context-mismatch", "A message with another contextId than its task", outcome, []);
  } else verdicts.skip("context-mismatch", "No task paused for input");

  const modes = [card.defaultInputModes, ...card.skills.map(({ inputModes = [] }) => inputModes)].flat();
  if (matchesMediaType(modes, UNKNOWN_TYPE)) verdicts.waive("media-type");
  else {
    const outcome = await send({ parts: [...session.parts, { raw: "AA==", mediaType: UNKNOWN_TYPE }] });
    const codes = ["CONTENT_TYPE_NOT_SUPPORTED" as const, ...INVALID];
    expectError(session, "media-type", `A file of the type ${UNKNOWN_TYPE}`, outcome, codes);
  }

  if (verdicts.applies("required-extension")) {
    const outcome = await submit(session, messageOf(session), { withoutExtensions: true });
    const what = "A message without the required extension";
    expectError(session, "required-extension", what, outcome, ["EXTENSION_SUPPORT_REQUIRED"]);
  }
}
