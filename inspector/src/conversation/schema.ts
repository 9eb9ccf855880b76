// Turns a skill's JSON Schema into the fields of a form, and the form into data. The agent checks the result.

import { isObject } from "../../../src/protocol/json.ts";
import type { Json, JsonObject } from "../../../src/protocol/types.ts";
import { tryJson } from "../try-json.ts";

/** One field of a form. What no simpler control can hold is typed as `json`. */
export interface FormField {
  readonly key: string;
  /** Unique in its form. */
  readonly path: string;
  readonly label: string;
  readonly hint: string | undefined;
  readonly required: boolean;
  readonly kind: "text" | "date" | "number" | "integer" | "choice" | "json" | "group";
  /** For a `choice`, each value as JSON. */
  readonly choices: readonly string[];
  /** What the agent takes when the field is left empty. */
  readonly fallback: string | undefined;
  readonly min: number | undefined;
  readonly max: number | undefined;
  /** For a `group`. */
  readonly fields: readonly FormField[];
}

type Schema = Record<string, unknown>;

const MAX_DEPTH = 3;
const MAX_FIELDS = 200;

const text = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
const number = (value: unknown): number | undefined => (typeof value === "number" ? value : undefined);

/** Looks through a local `$ref`, and through a choice between one schema and null. */
function resolve(given: unknown, root: Schema): Schema {
  if (!isObject(given)) return {};
  const options = [given.anyOf ?? given.oneOf ?? []]
    .flat()
    .filter((option) => isObject(option) && option.type !== "null");
  const schema: Schema = { ...(options.length === 1 && isObject(options[0]) ? options[0] : {}), ...given };
  const steps = /^#(\/.*)?$/.test(String(schema.$ref)) ? String(schema.$ref).split("/").slice(1) : undefined;
  const target = steps?.reduce<unknown>(
    (inside, step) => (isObject(inside) ? inside[step] : undefined),
    root,
  );
  return isObject(target) ? { ...target, ...schema } : schema;
}

/** The fields for a schema. There are none unless it describes an object's properties. */
export function formFields(root: Schema): FormField[] {
  let left = MAX_FIELDS;
  function fieldsIn({ properties, required }: Schema, parents: string[]): FormField[] {
    const entries = isObject(properties) && parents.length < MAX_DEPTH ? Object.entries(properties) : [];
    if (entries.length > left) return [];
    left -= entries.length;
    return entries.map(([key, given]) => {
      const schema = resolve(given, root);
      const types = [schema.type].flat().filter((type) => type !== "null");
      const type = types.length === 1 ? types[0] : undefined;
      const values =
        "const" in schema
          ? [schema.const]
          : Array.isArray(schema.enum)
            ? schema.enum
            : type === "boolean"
              ? [true, false]
              : [];
      const fields = fieldsIn(schema, [...parents, key]);
      const scalar =
        type === "string"
          ? schema.format === "date"
            ? "date"
            : "text"
          : type === "number" || type === "integer"
            ? type
            : "json";
      return {
        key,
        path: JSON.stringify([...parents, key]),
        label: text(schema.title) ?? key,
        hint: text(schema.description),
        required: Array.isArray(required) && required.includes(key) && !("default" in schema),
        kind: values.length > 0 ? "choice" : fields.length > 0 ? "group" : scalar,
        choices: values.map((value) => JSON.stringify(value)),
        fallback: text(schema.default) ?? JSON.stringify(schema.default),
        min: number(schema.minimum),
        max: number(schema.maximum),
        fields,
      };
    });
  }
  return fieldsIn(resolve(root, root), []);
}

function fieldValue(field: FormField, typed: ReadonlyMap<string, string>): Json | undefined {
  if (field.kind === "group") {
    const inner = formData(field.fields, typed);
    return field.required || Object.keys(inner).length > 0 ? inner : undefined;
  }
  const entry = typed.get(field.path);
  if (!entry) return undefined;
  if (field.kind === "text" || field.kind === "date") return entry;
  if (field.kind === "number" || field.kind === "integer") return Number(entry);
  const value = tryJson(entry);
  if (value === undefined) throw new Error(`${field.label} must be JSON, such as ["a", "b"]`);
  return value;
}

/** The data in a form. An empty field is left out. */
export function formData(fields: readonly FormField[], typed: ReadonlyMap<string, string>): JsonObject {
  return Object.fromEntries(
    fields.flatMap((field) => {
      const value = fieldValue(field, typed);
      return value === undefined ? [] : [[field.key, value]];
    }),
  );
}
