// A task as the JSON Schema of protocol 0.3 has it, for those who send or receive its webhooks.

import type { Artifact, JsonObject, Message, OneOf, Task } from "../types.ts";

/** One piece of content. */
type V03Part = { metadata?: JsonObject } & (
  | { kind: "text"; text: string }
  | { kind: "data"; data: JsonObject }
  | { kind: "file"; file: OneOf<{ bytes: string; uri: string }> & { name?: string; mimeType?: string } }
);

/** One utterance of a client or an agent. */
interface V03Message extends Omit<Message, "role" | "parts"> {
  kind: "message";
  role: "user" | "agent";
  parts: V03Part[];
}

/** Where a task stands in its life. */
type V03TaskState =
  | "submitted"
  | "working"
  | "input-required"
  | "auth-required"
  | "completed"
  | "canceled"
  | "failed"
  | "rejected"
  | "unknown";

/** A unit of work that an agent does for a client. */
export interface V03Task extends Pick<Task, "id" | "metadata"> {
  kind: "task";
  contextId: string;
  status: { state: V03TaskState; message?: V03Message; timestamp?: string };
  artifacts?: (Omit<Artifact, "parts"> & { parts: V03Part[] })[];
  history?: V03Message[];
}
