// The rules for what travels both ways: parts, messages and webhook configs. Reading takes either dialect's
// spelling where that is unambiguous, as some HTTP+JSON peers send the JSON-RPC shapes.

import { isObject } from "../json.ts";
import { camelCased, type Fields, type Rules } from "./walk.ts";

/** 0.3 data is always an object. The official SDKs wrap any other value as `{ value }`, under this flag. */
const WRAPPED = "data_part_compat";

/** The resource name of a task, or of one of its webhook configs. */
export function resourceName(taskId: unknown, configId?: unknown): string {
  return `tasks/${taskId ?? ""}${configId === undefined ? "" : `/pushNotificationConfigs/${configId}`}`;
}

/** The ids in a resource name. */
export function idsOf(name: unknown): { taskId?: string; id?: string } {
  if (typeof name !== "string" || !name.startsWith("tasks/")) return {};
  const [taskId, ...rest] = name.slice("tasks/".length).split("/pushNotificationConfigs");
  return { taskId, id: rest.join("/pushNotificationConfigs").slice(1) || undefined };
}

/** From 1.0. */
export const CONTENT_DOWN = {
  Part({ text, raw, url, data, metadata, filename: name, mediaType: mimeType }, proto) {
    if (text !== undefined) return proto ? { text, metadata } : { kind: "text", text, metadata };
    if (data === undefined) {
      return proto
        ? { file: { fileWithBytes: raw, fileWithUri: url, name, mimeType }, metadata }
        : { kind: "file", file: { bytes: raw, uri: url, name, mimeType }, metadata };
    }
    const part = isObject(data)
      ? { data, metadata }
      : { data: { value: data }, metadata: { ...(isObject(metadata) && metadata), [WRAPPED]: true } };
    return proto ? { ...part, data: { data: part.data } } : { kind: "data", ...part };
  },
  Message(message, proto) {
    if (!proto) return { kind: "message", ...message, role: message.role === "ROLE_USER" ? "user" : "agent" };
    const { parts, referenceTaskIds: _, ...rest } = message;
    return { ...rest, content: parts };
  },
  AuthenticationInfo: ({ scheme, credentials }) => ({ schemes: [scheme], credentials }),
  TaskPushNotificationConfig({ taskId, id, url, token, authentication }, proto) {
    const pushNotificationConfig = { id, url, token, authentication };
    return proto
      ? { name: resourceName(taskId, id ?? taskId), pushNotificationConfig }
      : { taskId, pushNotificationConfig };
  },
} satisfies Rules;

function dataUp(data: unknown, metadata: unknown): Fields {
  if (!isObject(metadata) || metadata[WRAPPED] !== true || !isObject(data) || !("value" in data))
    return { data, metadata };
  const { [WRAPPED]: _, ...rest } = metadata;
  return { data: data.value, metadata: Object.keys(rest).length > 0 ? rest : undefined };
}

/** Into 1.0. */
export const CONTENT_UP = {
  Part({ kind, text, file, data, metadata }, proto) {
    // Where a part has a kind, that decides: some serialisers write the other kinds' fields too, empty.
    const is = (name: string): boolean => (kind ?? name) === name;
    const { bytes, fileWithBytes, uri, fileWithUri, name, mimeType } = camelCased(is("file") && file);
    const content = proto && kind === undefined && isObject(data) ? (data.data ?? {}) : data;
    return {
      text: is("text") ? text : undefined,
      raw: bytes ?? fileWithBytes,
      url: uri ?? fileWithUri,
      ...dataUp(is("data") ? content : undefined, metadata),
      filename: name,
      mediaType: mimeType,
    };
  },
  Message: (message) => ({
    ...message,
    role: message.role === "user" ? "ROLE_USER" : message.role === "agent" ? "ROLE_AGENT" : message.role,
    parts: message.parts ?? message.content,
  }),
  AuthenticationInfo: ({ schemes, credentials }) => ({
    scheme: Array.isArray(schemes) ? schemes[0] : schemes,
    credentials,
  }),
  // Takes the config bare, with its task, or in the request that creates it. Peers send each.
  TaskPushNotificationConfig(given) {
    const outer = given.config ? camelCased(given.config) : given;
    const config = camelCased(outer.pushNotificationConfig ?? outer);
    const named = idsOf(outer.name);
    const taskId = given.taskId ?? idsOf(given.parent).taskId ?? named.taskId;
    // In 0.3 a task's one unnamed config has the task's id.
    return { ...config, tenant: given.tenant, taskId, id: config.id || given.configId || named.id || taskId };
  },
} satisfies Rules;
