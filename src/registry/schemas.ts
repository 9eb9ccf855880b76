// The schemas of the registry's skills, for its own checks and for its card.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { shapeOf } from "../client/skills/shape.ts";
import { isObject } from "../protocol/json.ts";
import type { JsonObject } from "../protocol/types.ts";
import { MAX_PAGE_SIZE, type RegistryEntry, type RegistryPage, type RegistrySearch } from "./entry.ts";

type Schema<Value> = StandardSchemaV1<Value> & StandardJSONSchemaV1<Value>;

const object = (properties: JsonObject, required = Object.keys(properties)): JsonObject => ({
  type: "object",
  properties,
  required,
});
const list = (items: JsonObject): JsonObject => ({ type: "array", items });
const text = (description?: string): JsonObject => ({ type: "string", ...(description && { description }) });

function schemaOf<Value>(json: JsonObject, validate = shapeOf(json)["~standard"].validate): Schema<Value> {
  const jsonSchema = { input: () => json, output: () => json };
  // `validate` has checked what `Value` says.
  return { "~standard": { version: 1, vendor: "parley", validate, jsonSchema } } as Schema<Value>;
}

const SEARCH_FIELDS = {
  query: text("Words that describe the agent"),
  tag: text("A tag of one of its skills"),
  skill: text("The id of one of its skills"),
  mediaType: text("A media type that it takes or gives"),
  pageSize: { type: "integer", minimum: 1, maximum: MAX_PAGE_SIZE },
  pageToken: text("The nextPageToken of the page before"),
};

function faultOf(field: string, value: unknown): string | undefined {
  if (!Object.hasOwn(SEARCH_FIELDS, field)) return `a search takes ${Object.keys(SEARCH_FIELDS).join(", ")}`;
  if (field === "pageSize") {
    const fits = typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= MAX_PAGE_SIZE;
    return fits ? undefined : `it must be a whole number from 1 to ${MAX_PAGE_SIZE}`;
  }
  if (typeof value !== "string") return "it must be text";
  return field === "pageToken" && !/^\d{1,9}$/.test(value) ? "it must be a page's nextPageToken" : undefined;
}

/** A search's data, which is absent when it is plain text. A field that is null or empty is not set. */
export function checkSearch(data: unknown): StandardSchemaV1.Result<RegistrySearch> {
  const given = data ?? {};
  if (!isObject(given)) return { issues: [{ message: 'it must be an object such as { "query": "hotel" }' }] };
  const set = Object.entries(given).filter(
    ([, value]) => value !== undefined && value !== null && value !== "",
  );
  const issues = set.flatMap(([field, value]) => {
    const message = faultOf(field, value);
    return message ? [{ path: [field], message }] : [];
  });
  return issues.length > 0 ? { issues } : { value: Object.fromEntries(set) };
}

const ENTRY_FIELDS = {
  cardUrl: text(),
  name: text(),
  description: text(),
  tags: list(text()),
  skills: list(object({ id: text(), name: text() })),
  reachable: { type: "boolean" },
  signature: { type: "string", enum: ["verified", "unverified", "unsigned"] },
  problems: list(object({ level: text(), path: text(), message: text() })),
};
const ENTRY_JSON = object({ ...ENTRY_FIELDS, checkedAt: text() }, Object.keys(ENTRY_FIELDS));

/** The input of `search`. */
export const SEARCH = schemaOf<RegistrySearch>(
  { ...object(SEARCH_FIELDS, []), additionalProperties: false },
  checkSearch,
);

/** The output of `search`. */
export const PAGE = schemaOf<RegistryPage>(
  object({ agents: list(ENTRY_JSON), nextPageToken: text(), totalSize: { type: "integer" } }),
);

/** The input of `add` and `remove`. */
export const AGENT_URL = schemaOf<{ url: string }>(
  object({ url: text("The URL of an agent, or of its card") }),
);

/** The output of `add`. */
export const ENTRY = schemaOf<RegistryEntry>(ENTRY_JSON);

/** The output of `remove`. */
export const REMOVED = schemaOf<{ removed: boolean }>(object({ removed: { type: "boolean" } }));
