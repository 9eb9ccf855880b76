// Where a message is written: text, files, JSON or a skill's form.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { AgentView, Delivery } from "../../../src/inspector/api.ts";
import { WIRE_LIMITS } from "../../../src/protocol/limits.ts";
import type { Part } from "../../../src/protocol/types.ts";
import { sizeOfBase64 } from "../content/parts.tsx";
import { Button } from "../controls/buttons.tsx";
import { Icon } from "../controls/icon.tsx";
import { size } from "../format.ts";
import { askingTurn, conversation, send } from "../state/conversation.ts";
import { draft, takeDraft } from "../state/draft.ts";
import { skillSchema } from "../state/extensions.ts";
import { useRepaint } from "../state/repaint.ts";
import { Fields } from "./form.tsx";
import { type FormField, formData, formFields } from "./schema.ts";

/** Base64 makes files a third larger. */
const MAX_FILE_BYTES = (WIRE_LIMITS.bytes * 3) / 4;

const DELIVERIES: readonly [Delivery, name: string, meaning: string][] = [
  ["stream", "Stream", "Events arrive on one open connection"],
  ["poll", "Poll", "The inspector asks for the task until it ends or pauses"],
  ["webhook", "Webhook", "The agent posts events to the inspector"],
];

function readFile(file: File): Promise<Part> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Is it a folder?`));
    reader.onload = () => {
      const url = String(reader.result);
      resolve({
        raw: url.slice(url.lastIndexOf(",") + 1),
        filename: file.name,
        mediaType: file.type || "application/octet-stream",
      });
    };
    reader.readAsDataURL(file);
  });
}

async function attach(files: readonly File[]): Promise<void> {
  const held = draft.files.value.reduce((sum, { raw = "" }) => sum + sizeOfBase64(raw), 0);
  const total = files.reduce((sum, file) => sum + file.size, held);
  if (total > MAX_FILE_BYTES)
    throw new Error(
      `The files come to ${size(total)}, and ${size(MAX_FILE_BYTES)} is the most that can be sent`,
    );
  const parts = await Promise.all(files.map(readFile));
  draft.files.value = [...draft.files.value, ...parts];
}

function draftParts(fields: readonly FormField[]): Part[] {
  const parts: Part[] = draft.text.value.trim() ? [{ text: draft.text.value }] : [];
  if (fields.length > 0) parts.push({ data: formData(fields, draft.form.value) });
  else if (draft.json.value?.trim()) parts.push({ data: JSON.parse(draft.json.value) });
  return [...parts, ...draft.files.value];
}

function Attachments(): JSX.Element | null {
  const files = draft.files.value;
  if (files.length === 0) return null;
  const remove = (file: Part): void => {
    draft.files.value = files.filter((other) => other !== file);
  };
  return (
    <ul class="attachments">
      {files.map((file, index) => (
        <li key={index}>
          <Icon name="file" />
          <span>{file.filename}</span>
          <small>{size(sizeOfBase64(file.raw ?? ""))}</small>
          <Button look="quiet" icon="close" label={`Remove ${file.filename}`} onClick={() => remove(file)} />
        </li>
      ))}
    </ul>
  );
}

function DeliveryChoice({ agent, chosen }: { agent: AgentView; chosen: Delivery }): JSX.Element {
  return (
    <div class="segments" role="radiogroup" aria-label="Delivery">
      {DELIVERIES.map(([value, name, meaning]) => (
        <label key={value} title={agent.unavailable[value] ?? meaning}>
          <input
            type="radio"
            name="delivery"
            checked={value === chosen}
            disabled={value in agent.unavailable}
            onChange={() => {
              draft.delivery.value = value;
            }}
          />
          {name}
        </label>
      ))}
    </div>
  );
}

/** The text box and its controls. */
export function Composer({ agent }: { agent: AgentView }): JSX.Element {
  const { card } = agent;
  const [problem, setProblem] = useState<string>();
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  useRepaint();
  const isAnswer = askingTurn() !== undefined;
  useEffect(() => box.current?.focus(), [conversation.value]);

  const skill = card.skills.find(({ id }) => id === draft.skillId.value);
  const schema = skill && skillSchema(card, skill.id, "input");
  const json = draft.json.value;
  const fields = schema && json === undefined ? formFields(schema) : [];
  const delivery = draft.delivery.value in agent.unavailable ? "poll" : draft.delivery.value;

  const complain = (error: unknown): void =>
    setProblem(
      `${error instanceof SyntaxError ? "The data is not JSON: " : ""}${error instanceof Error ? error.message : error}`,
    );
  const take = (event: Event, files: FileList | null | undefined): void => {
    if (!files?.length) return;
    event.preventDefault();
    attach([...files]).then(() => setProblem(undefined), complain);
  };
  // A browser opens a file that is dropped where nothing takes it, and may leave the page to do so.
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    addEventListener(
      "dragover",
      (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
      { signal },
    );
    addEventListener("drop", (event) => take(event, event.dataTransfer?.files), { signal });
    return () => listening.abort();
  }, []);
  const submit = (event: Event): void => {
    event.preventDefault();
    try {
      const parts = draftParts(fields);
      if (parts.length === 0) return;
      const putBack = takeDraft();
      setProblem(undefined);
      void send(parts, delivery, skill?.id).then((isTaken) => isTaken || putBack());
    } catch (error) {
      complain(error);
    }
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.current?.form?.requestSubmit();
  };
  const chooseSkill = (id: string): void => {
    const chosen = skillSchema(card, id, "input");
    draft.skillId.value = id || undefined;
    draft.form.value = new Map();
    if (chosen) draft.json.value = formFields(chosen).length > 0 ? undefined : "";
  };

  return (
    <form class="composer" onSubmit={submit}>
      {problem && (
        <p class="composer-problem" role="alert">
          {problem}
        </p>
      )}
      <div class="composer-box">
        {fields.length > 0 && <Fields fields={fields} />}
        {json !== undefined && (
          <textarea
            class="mono composer-json"
            aria-label="JSON data"
            placeholder='{ "key": "value" }'
            spellcheck={false}
            value={json}
            onInput={({ currentTarget }) => {
              draft.json.value = currentTarget.value;
            }}
          />
        )}
        <Attachments />
        <label class="unseen" for="message">
          Message
        </label>
        <textarea
          id="message"
          ref={box}
          rows={1}
          placeholder={
            isAnswer && !skill
              ? "Answer the agent, on the same task"
              : fields.length > 0
                ? "Add a note, if you like"
                : "Message the agent"
          }
          value={draft.text.value}
          onInput={({ currentTarget }) => {
            draft.text.value = currentTarget.value;
          }}
          onKeyDown={onKeyDown}
          onPaste={(event) =>
            event.clipboardData?.types.includes("text/plain") || take(event, event.clipboardData?.files)
          }
        />
        <div class="composer-bar">
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={(event) => {
              take(event, event.currentTarget.files);
              event.currentTarget.value = "";
            }}
          />
          <Button look="quiet" icon="attach" label="Attach files" onClick={() => picker.current?.click()} />
          <Button
            look="quiet"
            icon="json"
            label="Add JSON"
            aria-pressed={json !== undefined}
            onClick={() => {
              draft.json.value = json === undefined ? "" : undefined;
            }}
          />
          {card.skills.length > 0 && (
            <select
              aria-label="Skill"
              value={skill?.id ?? ""}
              onChange={({ currentTarget }) => chooseSkill(currentTarget.value)}
            >
              <option value="">Any skill</option>
              {card.skills.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          )}
          <DeliveryChoice agent={agent} chosen={delivery} />
          <Button type="submit" look="primary" icon="send" label="Send" />
        </div>
      </div>
    </form>
  );
}
