// The form for a skill's input.

import type { JSX } from "preact";
import { useId } from "preact/hooks";
import { draft } from "../state/draft.ts";
import type { FormField } from "./schema.ts";

function Control({ field, isNeeded }: { field: FormField; isNeeded: boolean }): JSX.Element {
  const id = useId();
  const { kind, label, hint, fallback, path } = field;
  const shared = {
    id,
    required: isNeeded && field.required,
    value: draft.form.value.get(path) ?? "",
    "aria-describedby": hint && `${id}-hint`,
    onInput({ currentTarget }: { currentTarget: { value: string } }): void {
      draft.form.value = new Map(draft.form.value).set(path, currentTarget.value);
    },
  };
  return (
    <div class="field">
      <span>
        <label for={id}>{label}</label>
        {!field.required && <small> optional</small>}
      </span>
      {kind === "choice" ? (
        <select {...shared}>
          <option value="">{fallback === undefined ? "Choose" : `Default: ${fallback}`}</option>
          {field.choices.map((json) => (
            <option key={json} value={json}>
              {String(JSON.parse(json))}
            </option>
          ))}
        </select>
      ) : kind === "number" || kind === "integer" ? (
        <input
          {...shared}
          type="number"
          step={kind === "integer" ? 1 : "any"}
          min={field.min}
          max={field.max}
          placeholder={fallback}
        />
      ) : kind === "date" ? (
        <input {...shared} type="date" />
      ) : (
        <input
          {...shared}
          class={kind === "json" ? "mono" : ""}
          placeholder={fallback ?? (kind === "json" ? "JSON" : "")}
        />
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** Fields, of which none is demanded inside a group that may be left out. */
export function Fields({
  fields,
  isNeeded = true,
}: {
  fields: readonly FormField[];
  isNeeded?: boolean;
}): JSX.Element {
  return (
    <div class="fields">
      {fields.map((field) =>
        field.kind === "group" ? (
          <fieldset key={field.path}>
            <legend>
              {field.label}
              {!field.required && <small> optional</small>}
            </legend>
            <Fields fields={field.fields} isNeeded={isNeeded && field.required} />
          </fieldset>
        ) : (
          <Control key={field.path} field={field} isNeeded={isNeeded} />
        ),
      )}
    </div>
  );
}
