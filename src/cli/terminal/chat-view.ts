// One turn of a chat, as a person at a terminal reads it.

import { isPaused } from "../../protocol/states.ts";
import type { Part, StreamResponse, Task } from "../../protocol/types.ts";
import { StatusLine } from "./status-line.ts";
import { describeFile, lastWord, stateName } from "./task-view.ts";
import { paint, type Style, safeLine, safeText } from "./text.ts";

/** Writes an agent's answer as it comes, with a spinner whenever the agent is silent between lines. */
export class TurnView {
  readonly #line: StatusLine;
  /** What has been shown already, since each turn of a task begins with a snapshot of the whole. */
  readonly #shown: Set<string>;
  #artifactId: string | undefined;
  #inLine = false;
  #hasTask = false;

  constructor(shown: Set<string>, spinner: boolean) {
    this.#shown = shown;
    this.#line = new StatusLine(spinner);
  }

  /** Shows an event. */
  take({ task, message, statusUpdate, artifactUpdate }: StreamResponse): void {
    // A message within a task's stream is its last word, or else passing talk.
    if (message && !this.#hasTask) this.#parts(message.parts, false);
    for (const artifact of task?.artifacts ?? []) {
      const key = `${task?.id} ${artifact.artifactId}`;
      if (this.#shown.has(key)) continue;
      this.#shown.add(key);
      this.#parts(artifact.parts, false);
      this.#artifactId = artifact.artifactId;
    }
    if (artifactUpdate) {
      const { taskId, artifact, append } = artifactUpdate;
      this.#shown.add(`${taskId} ${artifact.artifactId}`);
      this.#parts(artifact.parts, append === true && this.#artifactId === artifact.artifactId);
      this.#artifactId = artifact.artifactId;
      if (artifactUpdate.lastChunk) this.#endLine();
    }
    const status = (statusUpdate ?? task)?.status;
    this.#hasTask ||= status !== undefined;
    if (!this.#inLine) this.#line.show(status?.state === "TASK_STATE_WORKING" ? status : undefined);
  }

  /** Ends the turn with the agent's last word, and with its state unless that is the usual one. */
  end(task?: Task): void {
    const state = task?.status.state ?? "TASK_STATE_COMPLETED";
    const style = state === "TASK_STATE_COMPLETED" ? undefined : isPaused(state) ? "yellow" : "red";
    this.#parts((task && lastWord(task)?.parts) ?? [], false, style);
    this.#endLine();
    this.#line.hide();
    if (style && state !== "TASK_STATE_INPUT_REQUIRED") this.#write(`[${stateName(state)}]\n`, style);
  }

  #parts(parts: readonly Part[], continues: boolean, style?: Style): void {
    for (const part of parts) {
      if (part.text === undefined || !continues) this.#endLine();
      if (part.text !== undefined) this.#write(safeText(part.text.replace(/\r$/, "")), style);
      else if (part.data !== undefined)
        this.#write(`${safeText(JSON.stringify(part.data, null, 2))}\n`, style);
      else this.#write(`File: ${safeLine(describeFile(part))}\n`, "cyan");
    }
  }

  #endLine(): void {
    if (this.#inLine) this.#write("\n");
  }

  #write(text: string, style?: Style): void {
    if (text === "") return;
    this.#line.hide();
    process.stdout.write(style ? paint(style, text, process.stdout) : text);
    this.#inLine = !text.endsWith("\n");
  }
}
