// Holds a result to the caller's schema. It loads for the callers who give one.

import { printable } from "../bindings/client-errors.ts";
import { A2AError } from "../protocol/errors.ts";
import { jsonOrText } from "../protocol/json.ts";
import { dataOf, textOf } from "../protocol/parts.ts";
import type { Part } from "../protocol/types.ts";
import type { Origin } from "./expect.ts";
import type { Expectation } from "./options.ts";

const MAX_REPORTED_ISSUES = 10;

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
