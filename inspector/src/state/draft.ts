// The message that is being written. It outlives a visit to another view.

import { signal } from "@preact/signals";
import type { Delivery } from "../../../src/inspector/api.ts";
import type { AgentCard } from "../../../src/protocol/card-types.ts";
import { isObject } from "../../../src/protocol/json.ts";
import type { Part } from "../../../src/protocol/types.ts";
import { tryJson } from "../try-json.ts";
import { skillSchema } from "./extensions.ts";
import { show } from "./view.ts";

/** The message's fields. */
export const draft = {
  text: signal(""),
  files: signal<readonly Part[]>([]),
  /** The text of a data part, while its editor is open. */
  json: signal<string | undefined>(undefined),
  skillId: signal<string | undefined>(undefined),
  /** What was typed into a skill's form, by the field's path. */
  form: signal<ReadonlyMap<string, string>>(new Map()),
  delivery: signal<Delivery>("stream"),
};

/** Empties the draft, and aims it at a skill. */
export function compose(skillId?: string): void {
  draft.text.value = "";
  draft.files.value = [];
  draft.json.value = undefined;
  draft.form.value = new Map();
  draft.skillId.value = skillId;
  show("conversation");
  document.getElementById("message")?.focus();
}

const isEmpty = (): boolean =>
  !draft.text.value && !draft.json.value && draft.files.value.length === 0 && draft.form.value.size === 0;

/** Empties the draft. The result puts it back, unless another has been begun. */
export function takeDraft(): () => void {
  const { text, files, json, skillId, form } = draft;
  const undo = [text, files, json, skillId, form].map((field) => {
    const { value } = field;
    return () => Object.assign(field, { value });
  });
  compose();
  return () => {
    if (isEmpty()) for (const restore of undo) restore();
  };
}

/** Makes one of a skill's examples the draft. Words cannot be the input of a skill with a schema, so they go to the agent. */
export function composeExample(card: AgentCard, skillId: string, example: string): void {
  const isData = isObject(tryJson(example));
  compose(isData || !skillSchema(card, skillId, "input") ? skillId : undefined);
  (isData ? draft.json : draft.text).value = example;
}
