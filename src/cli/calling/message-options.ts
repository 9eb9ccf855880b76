// What flags say about a message, beside its parts.

import type { SendOptions } from "../../client/options.ts";
import { isObject } from "../../protocol/json.ts";
import type { JsonObject, TaskPushNotificationConfig } from "../../protocol/types.ts";
import type { Invocation } from "../command.ts";
import { usageError } from "../failure.ts";
import { parseJson } from "../files.ts";
import type { Flags } from "../flags.ts";

/** The object that `--metadata` gives. */
export function metadataOf(flags: Flags): JsonObject | undefined {
  const text = flags.text("metadata");
  if (text === undefined) return undefined;
  const json = parseJson(text, "--metadata");
  // It came from JSON.
  return isObject(json) ? (json as JsonObject) : flags.refuse("metadata", `a JSON object such as {"k":"v"}`);
}

/** An id that a flag gives. An empty one, as from an unset shell variable, must not start a new task in silence. */
export function idOf(flags: Flags, name: string): string | undefined {
  const id = flags.text(name);
  return id === "" ? flags.refuse(name, "an id") : id;
}

/** A webhook at `url`, with the secrets that the flags give it. */
export function webhookOf(flags: Flags, url: string): TaskPushNotificationConfig {
  const given = flags.text("webhook-auth");
  const [, scheme, credentials] = /^(\S+) +(\S.*)$/.exec(given ?? "") ?? [];
  if (given !== undefined && scheme === undefined)
    flags.refuse("webhook-auth", 'a scheme and a secret, as "Bearer abc"');
  return {
    url,
    token: flags.text("webhook-token"),
    authentication: scheme ? { scheme, credentials } : undefined,
  };
}

/** The options of every message that a command sends. */
export function messageOptions(flags: Flags): SendOptions {
  const metadata = metadataOf(flags);
  const accepted = flags.list("accept");
  return {
    contextId: idOf(flags, "context-id"),
    taskId: idOf(flags, "task-id"),
    skill: flags.text("skill"),
    // "The message/request", says §7.2, and agents read one or the other.
    metadata,
    requestMetadata: metadata,
    acceptedOutputModes: accepted.length > 0 ? accepted : undefined,
  };
}

/** The task that a command's first argument names. */
export function taskIdOf({ args: [id] }: Invocation): string {
  if (id) return id;
  throw usageError("The task's id is empty");
}
