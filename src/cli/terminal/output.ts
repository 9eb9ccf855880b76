// Standard output: fields and blocks, or JSON (CLI specification §11).

import type { Flags } from "../flags.ts";
import { safeLine, safeText } from "./text.ts";

/** A value as JSON that holds no character which a terminal obeys. */
export const safeJson = (value: unknown, indent?: number): string =>
  safeText(JSON.stringify(value, null, indent));

/** Writes a command's result. Whatever it is given stays text. */
export class Output {
  readonly isJson: boolean;
  readonly verbose: boolean;
  readonly #oneLine: boolean;
  /** Set while a block is open. */
  #atLineStart: boolean | undefined;

  /** With `manyDocuments`, as under `--stream`, each JSON document is one line. */
  constructor(flags: Flags, manyDocuments = false) {
    this.isJson = flags.text("output") === "json";
    this.verbose = flags.on("verbose");
    this.#oneLine = flags.on("stream") || manyDocuments;
  }

  /** Writes `value` under `-o json`, and otherwise calls `asText`. */
  result(value: unknown, asText: () => void): void {
    if (this.isJson) this.json(value);
    else asText();
  }

  /** One JSON document, which under `--stream` is one line. */
  json(value: unknown): void {
    process.stdout.write(`${safeJson(value, this.#oneLine ? undefined : 2)}\n`);
  }

  /** `Label: value` on one line, or nothing for a value that is absent. */
  field(label: string, value: string | number | undefined): void {
    if (value === undefined || value === "") return;
    this.closeBlock();
    process.stdout.write(`${label}: ${safeLine(String(value))}\n`);
  }

  /** An empty line between two records. */
  gap(): void {
    if (this.#atLineStart === undefined) process.stdout.write("\n");
    else this.closeBlock();
  }

  /** `Label:`, the content and an empty line. */
  block(label: string, content: string): void {
    this.openBlock(label);
    this.append(content);
    this.closeBlock();
  }

  /** Starts a block whose content comes in pieces. Whatever else is written next closes it. */
  openBlock(label: string): void {
    this.closeBlock();
    process.stdout.write(`${label}:\n`);
    this.#atLineStart = true;
  }

  /** Adds to the open block. Every line is indented, so none can pass for a field or for the block's end. */
  append(content: string): void {
    // A CRLF may be split between two pieces.
    const text = safeText(content.replace(/\r$/, ""));
    if (text === "") return;
    process.stdout.write((this.#atLineStart ? "  " : "") + text.replace(/\n(?!$)/g, "\n  "));
    this.#atLineStart = text.endsWith("\n");
  }

  /** Ends the open block, if there is one. */
  closeBlock(): void {
    if (this.#atLineStart !== undefined) process.stdout.write(this.#atLineStart ? "\n" : "\n\n");
    this.#atLineStart = undefined;
  }
}
