// Holds a stranger's result to what the caller expects of it. It loads for the callers who expect something.

import { printable } from "../bindings/client-errors.ts";
import { A2AError, quote } from "../protocol/errors.ts";
import { jsonOrText } from "../protocol/json.ts";
import { matchesMediaType } from "../protocol/media-types.ts";
import { dataOf, textOf } from "../protocol/parts.ts";
import type { Part, Task } from "../protocol/types.ts";
import type { Expectation } from "./options.ts";

/** Whom a fault is laid to. */
export interface Origin {
  url: string;
  task?: Task;
}

const MAX_REPORTED_ISSUES = 10;

/** Throws for a part of a type that is not accepted. A part that names none is plain text, JSON or bytes. */
export function checkMediaTypes(parts: readonly Part[], accepted: readonly string[], origin: Origin): void {
  for (const { text, data, mediaType } of parts) {
    const type =
      mediaType ??
      (text !== undefined
        ? "text/plain"
        : data !== undefined
          ? "application/json"
          : "application/octet-stream");
    if (text === "" || matchesMediaType(accepted, type)) continue;
    const message = `${origin.url} sent a part of type ${quote(type)}, and expect.mediaTypes allows ${accepted.join(", ")}`;
    throw new A2AError("INVALID_AGENT_RESPONSE", message, origin);
  }
}

/** What the schema makes of the first data part, or else of text that is JSON, or else of the text. */
export async function checkData<Data>(
  parts: readonly Part[],
  schema: NonNullable<Expectation<Data>["schema"]>,
  origin: Origin,
): Promise<Data> {
  const [data] = dataOf(parts);
  const text = textOf(parts);
  const checked = await schema["~standard"].validate(data === undefined ? jsonOrText(text) : data);
  if (!checked.issues) return checked.value;
  // An answer such as 42 may be meant as the text that it is.
  const asText = data === undefined ? await schema["~standard"].validate(text) : checked;
  if (!asText.issues) return asText.value;
  const faults = checked.issues.slice(0, MAX_REPORTED_ISSUES).map(({ path = [], message }) => {
    const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
    return `${["data", ...keys].join(".")}: ${message}`;
  });
  throw new A2AError(
    "INVALID_AGENT_RESPONSE",
    printable(`${origin.url} sent a result that does not fit its schema. ${faults.join("; ")}`),
    origin,
  );
}
