// The arguments of an agent's own tool.

import { type Chunk, toParts } from "../protocol/content.ts";
import { quote } from "../protocol/errors.ts";
import { isObject } from "../protocol/json.ts";
import { refuseUnknownKeys } from "../protocol/option-names.ts";
import type { JsonObject } from "../protocol/types.ts";

const text = (description: string): JsonObject => ({ type: "string", description });

const FILE = {
  url: text("Where the agent can fetch the file"),
  base64: text("The file's bytes, in place of a url"),
  mediaType: text("Such as image/png"),
  filename: text("The file's name"),
};

const PROPERTIES = {
  message: text(
    "What to ask the agent, or the answer to its question. Empty, with a taskId, checks on that task.",
  ),
  taskId: text("Only to continue a task: the taskId that an earlier result gave."),
  contextId: text("Only to follow up in an earlier conversation: the contextId that its result gave."),
  data: { type: "object", description: "Structured data to send too, if the agent asks for some." },
  files: { type: "array", description: "Files to send too.", items: { type: "object", properties: FILE } },
};

/** The JSON Schema of the arguments, for an agent that has these skills to choose from. */
export function messageSchema(skills: readonly string[]): JsonObject {
  const skill = { ...text("The skill that a new task is for."), enum: [...skills] };
  return {
    type: "object",
    properties: { ...PROPERTIES, ...(skills.length > 0 && { skill }) },
    required: ["message"],
  };
}

/** Models fill the arguments that they do not need with `""` or `null`. */
function optionalText(value: unknown, name: string): string | undefined {
  if (value === undefined || value === null || typeof value === "string") return value || undefined;
  throw new TypeError(`The argument ${name} must be text, not ${quote(value)}`);
}

function readFile(file: unknown, index: number): Chunk[] {
  const where = `files[${index}]`;
  if (!isObject(file)) throw new TypeError(`The argument ${where} must be an object, not ${quote(file)}`);
  refuseUnknownKeys(file, Object.keys(FILE), where);
  const [url, raw, mediaType, filename] = Object.keys(FILE).map((key) =>
    optionalText(file[key], `${where}.${key}`),
  );
  if (url && !raw) return toParts({ url, mediaType, filename });
  if (raw && !url) return toParts({ raw, mediaType, filename });
  throw new TypeError(`The argument ${where} needs either url or base64`);
}

/** What a model's arguments ask to send. Throws a `TypeError` that tells the model how to mend them. */
export function readMessage(args: unknown): {
  content: Chunk[];
  taskId?: string;
  contextId?: string;
  skill?: string;
} {
  if (!isObject(args)) throw new TypeError(`The arguments must be an object, not ${quote(args)}`);
  refuseUnknownKeys(args, [...Object.keys(PROPERTIES), "skill"], "The tool");
  const [message, taskId, contextId, skill] = ["message", "taskId", "contextId", "skill"].map((name) =>
    optionalText(args[name], name),
  );
  const data = args.data ?? {};
  const files = args.files ?? [];
  if (!isObject(data)) throw new TypeError(`The argument data must be an object, not ${quote(data)}`);
  if (!Array.isArray(files)) throw new TypeError(`The argument files must be a list, not ${quote(files)}`);
  const content = [
    ...(message ? [message] : []),
    ...(Object.keys(data).length > 0 ? [{ data }] : []),
    ...files.flatMap(readFile),
  ];
  if (content.length === 0 && !taskId)
    throw new TypeError("The argument message is empty. Say what the agent should do");
  // A task keeps its context and its skill.
  return taskId ? { content, taskId } : { content, contextId, skill };
}
