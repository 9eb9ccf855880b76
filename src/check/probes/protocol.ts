// The probes that send no message: versions, errors and capabilities.

import { V03 } from "../../protocol/v03/names.ts";
import { errorObjectOf } from "../audit.ts";
import type { Outcome, Variation } from "../line.ts";
import {
  describe,
  expectError,
  hindered,
  isHindered,
  type Session,
  spelled,
  succeeded,
  unusedId,
} from "../session.ts";
import { takesCertificates } from "./security.ts";

/** The one request that any agent can answer, and that changes nothing. */
const getUnknown = ({ line }: Session, variation?: Variation, more = {}): Promise<Outcome> =>
  line.unary("GetTask", { id: unusedId(), ...more }, variation);

const NOT_THIS_PROTOCOL = ["METHOD_NOT_FOUND", "INVALID_AGENT_RESPONSE", "VERSION_NOT_SUPPORTED"];

/** Makes first contact. The outcome is what the agent says of an unknown task. */
export async function probeContact(
  session: Session,
): Promise<{ outcome: Outcome; obstacle?: string; isBroken?: boolean }> {
  const outcome = await getUnknown(session);
  const { error } = outcome;
  // Under mutual TLS, a failed connection may be the caller's own fault.
  const isDown = error?.code === "CONNECTION_FAILED" && !takesCertificates(session.card);
  const isBroken = error && (isDown || NOT_THIS_PROTOCOL.includes(error.code));
  if (isBroken) session.verdicts.fail("interface-answers", `GetTask got ${describe(error)}`, [outcome]);
  if (isBroken || (error && isHindered(outcome)))
    return { outcome, obstacle: `GetTask got ${describe(error)}`, isBroken };
  session.verdicts.pass("interface-answers");
  return { outcome };
}

/** Judges a request that must be answered as the plain one was. */
function expectSame(
  session: Session,
  rule: "version-patch" | "version-default" | "unknown-fields",
  what: string,
  outcome: Outcome,
  plain: Outcome,
): void {
  if (hindered(session, rule, outcome)) return;
  const [found = "a task", wanted = "a task"] = [outcome.error?.code, plain.error?.code];
  session.verdicts.judge(rule, found !== wanted && `${what} got ${found}, not ${wanted}`, outcome);
}

/** Probes how the interface reads `A2A-Version`. */
export async function probeVersions(session: Session, plain: Outcome): Promise<void> {
  const { card, verdicts, version, binding } = session;
  const unnamed = "A request without A2A-Version";
  if (version === V03) {
    // Clients of 0.3 send no version.
    const outcome = await getUnknown(session, { version: null });
    if (!isHindered(outcome) && outcome.error?.code !== plain.error?.code)
      verdicts.fail("interface-answers", `${unnamed}, as 0.3 sends it, is not served`, [outcome]);
    return;
  }
  const unknown = await getUnknown(session, { version: "99.0" });
  if (unknown.error && unknown.error.code === plain.error?.code)
    verdicts.fail("version-refused", "A request with A2A-Version 99.0 was served", [unknown]);
  else expectError(session, "version-refused", "A2A-Version 99.0", unknown, ["VERSION_NOT_SUPPORTED"]);
  const patched = await getUnknown(session, { version: "1.0.99" });
  expectSame(session, "version-patch", "A2A-Version 1.0.99", patched, plain);

  const servesOld = card.supportedInterfaces.some(
    (entry) => entry.protocolVersion === V03 && entry.protocolBinding === binding,
  );
  // Then that interface's own check sends the request without a version.
  if (servesOld) return verdicts.waive("version-default");
  const outcome = await getUnknown(session, { version: null });
  if (hindered(session, "version-default", outcome)) return;
  const isServed = outcome.error?.code === plain.error?.code;
  verdicts.judge("version-default", isServed && `${unnamed} was served as 1.0`, outcome);
}

async function probeJsonRpc(session: Session): Promise<void> {
  const unknownMethod = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "NoSuchMethod", params: {} });
  for (const [what, body, wanted] of [
    ["A body that is not JSON", '{"jsonrpc":', -32700],
    ["An unknown method", unknownMethod, -32601],
  ] as const) {
    const outcome = await session.line.post(body);
    if (hindered(session, "jsonrpc-errors", outcome)) continue;
    const code = errorObjectOf(outcome)?.code;
    const found = typeof code === "number" ? code : "no JSON-RPC error";
    session.verdicts.judge(
      "jsonrpc-errors",
      code !== wanted && `${what} got ${found}, not ${wanted}`,
      outcome,
    );
  }
}

/** Probes requests that cannot succeed. */
export async function probeErrors(session: Session, plain: Outcome): Promise<void> {
  const { line, verdicts, card } = session;
  const notFound = (outcome: Outcome): void => {
    const what = `${outcome.operation} of an unknown task`;
    expectError(session, "task-not-found", what, outcome, spelled(session, "TASK_NOT_FOUND"));
  };
  notFound(plain);
  notFound(await line.unary("CancelTask", { id: unusedId() }));
  if (card.capabilities.streaming && session.version !== V03)
    notFound(await line.stream("SubscribeToTask", { id: unusedId() }, () => "enough"));
  if (verdicts.applies("jsonrpc-errors")) await probeJsonRpc(session);
  if (verdicts.applies("unknown-fields")) {
    const outcome = await getUnknown(session, {}, { fieldOfALaterVersion: true });
    expectSame(session, "unknown-fields", "GetTask with an unknown field", outcome, plain);
  }
}

/** Probes each optional capability: it is served if the card declares it, and refused if not. */
export async function probeCapabilities(session: Session): Promise<void> {
  const { line, verdicts, card } = session;
  const { streaming, pushNotifications, extendedAgentCard } = card.capabilities;
  const taskId = session.tasks[0]?.task.id;
  const listConfigs = (id: string): Promise<Outcome> =>
    line.unary("ListTaskPushNotificationConfigs", { taskId: id });

  if (extendedAgentCard) {
    const outcome = await line.unary("GetExtendedAgentCard", {});
    if (outcome.error?.code === "EXTENDED_AGENT_CARD_NOT_CONFIGURED")
      verdicts.skip("extended-card", "The agent says that it has not configured one");
    else if (succeeded(session, "extended-card", outcome)) verdicts.pass("extended-card");
  }
  if (pushNotifications && taskId && verdicts.applies("push-configs")) {
    const outcome = await listConfigs(taskId);
    if (outcome.error?.code === "TASK_NOT_FOUND") verdicts.skip("push-configs", "The task is gone");
    else if (succeeded(session, "push-configs", outcome)) verdicts.pass("push-configs");
  }

  if (!verdicts.applies("undeclared-capability")) return;
  const refused = (outcome: Outcome, code: "UNSUPPORTED_OPERATION" | "PUSH_NOTIFICATION_NOT_SUPPORTED") =>
    expectError(session, "undeclared-capability", outcome.operation, outcome, [code]);
  const id = taskId ?? unusedId();
  if (!streaming)
    refused(await line.stream("SubscribeToTask", { id }, () => "enough"), "UNSUPPORTED_OPERATION");
  if (!pushNotifications) refused(await listConfigs(id), "PUSH_NOTIFICATION_NOT_SUPPORTED");
  if (!extendedAgentCard) refused(await line.unary("GetExtendedAgentCard", {}), "UNSUPPORTED_OPERATION");
}
