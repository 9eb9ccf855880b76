// Tells a retry from a new message, so that a retry runs nothing twice.

import { hash } from "node:crypto";
import { isUuid } from "../protocol/ids.ts";
import { parseOwn, sortedJson } from "../protocol/json.ts";
import type { Message, Part } from "../protocol/types.ts";
import { REPEAT_WINDOW_MS, type StoredTask } from "../store/contract.ts";
import type { Call, Runtime } from "./runtime.ts";

/** 132 bits of a hash. */
const FINGERPRINT_LENGTH = 22;

/** Anonymous callers share an owner, and two strangers may well both send the id "1". */
const counts = ({ repeats }: Runtime, { caller }: Call, { messageId }: Message): boolean =>
  repeats && (caller !== undefined || isUuid(messageId));

const isBareText = (part: Part): boolean =>
  part.text !== undefined && (part.metadata ?? part.mediaType ?? part.filename) === undefined;

const withBytesHashed = (part: Part): Part =>
  part.raw === undefined ? part : { ...part, raw: hash("sha256", part.raw) };

/** What a message says, whatever the order of its keys. Bare text has only one order, and need not be sorted. */
function contentOf({ parts, metadata }: Message): string {
  return metadata === undefined && parts.every(isBareText)
    ? JSON.stringify(parts)
    : sortedJson([parts.map(withBytesHashed), metadata ?? {}]);
}

/** What the store knows a task's first message by, if a retry of it is to be recognised. */
export function fingerprintOf(runtime: Runtime, call: Call, message: Message): string | undefined {
  if (!counts(runtime, call, message)) return undefined;
  const { agent, tenant, owner } = call.home;
  const sender = JSON.stringify([agent, tenant, owner, message.messageId, message.contextId]);
  return hash("sha256", sender + contentOf(message), "base64url").slice(0, FINGERPRINT_LENGTH);
}

/** Whether a task has had this very message as an answer. */
export function isRepeatedAnswer(runtime: Runtime, call: Call, task: StoredTask, message: Message): boolean {
  if (!counts(runtime, call, message) || task.updatedAt <= Date.now() - REPEAT_WINDOW_MS) return false;
  if (!task.history.includes(JSON.stringify(message.messageId))) return false;
  const content = contentOf(message);
  // The first message named no task, so it was another message.
  return parseOwn<Message[]>(task.history)
    .slice(1)
    .some(
      (old) => old.role === "ROLE_USER" && old.messageId === message.messageId && contentOf(old) === content,
    );
}
