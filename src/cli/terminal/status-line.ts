// One line on standard error that shows a wait to a person. It is nothing at all without a terminal.

import { textOf } from "../../protocol/parts.ts";
import type { TaskStatus } from "../../protocol/types.ts";
import { stateName } from "./task-view.ts";
import { canRedraw, ERASE_LINE, paint, safeLine } from "./text.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

/** A spinner with a task's latest status. It first appears after one frame, so a quick answer never flickers. */
export class StatusLine {
  readonly #wanted: boolean;
  readonly #began = Date.now();
  #text = "Waiting";
  #timer: NodeJS.Timeout | undefined;

  constructor(wanted: boolean) {
    this.#wanted = wanted && canRedraw();
    this.show();
  }

  /** Shows the line, with a new status if there is one. */
  show(status?: TaskStatus): void {
    if (status) this.#text = textOf(status.message?.parts ?? []) || stateName(status.state).toLowerCase();
    if (this.#wanted) this.#timer ??= setInterval(() => this.#draw(), FRAME_MS).unref();
  }

  /** Takes the line away, so that something else can be written there. */
  hide(): void {
    if (this.#timer) process.stderr.write(ERASE_LINE);
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #draw(): void {
    const elapsed = Date.now() - this.#began;
    const frame = FRAMES.charAt(Math.floor(elapsed / FRAME_MS) % FRAMES.length);
    const text = `${Math.floor(elapsed / 1000)}s ${safeLine(this.#text.slice(0, 500).replace(/\s+/g, " "))}`;
    // With wrapping off, the terminal cuts a long line itself, whatever the width of its characters.
    process.stderr.write(`${ERASE_LINE}\u001b[?7l${paint("cyan", frame)} ${paint("dim", text)}\u001b[?7h`);
  }
}
