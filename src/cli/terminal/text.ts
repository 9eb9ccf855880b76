// Text that is safe to put on a terminal, and notes for the person at it.

import { styleText } from "node:util";
import { unicodeEscape } from "../../protocol/unicode-escape.ts";

/** Controls, line separators, and the marks that reorder what a person reads. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string): string =>
  character === "\n" || character === "\t" ? character : unicodeEscape(character);

/** Someone else's text with its lines and tabs, and every other control spelt out. JSON stays the same JSON. */
export const safeText = (text: string): string => text.replaceAll("\r\n", "\n").replace(UNSAFE, escaped);

/** The same, on one line. */
export const safeLine = (text: string): string => safeText(text).replaceAll("\n", "\\n");

export { shellWord } from "../../protocol/shell.ts";

/** A colour or a weight. */
export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Text in a style, if the stream is a terminal that wants colour. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stderr): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** Goes back to the start of the line, and empties it. */
export const ERASE_LINE = "\r\u001b[K";

/** Whether standard error is a terminal on which a line can be written again. */
export const canRedraw = (): boolean => process.stderr.isTTY === true && process.env.TERM !== "dumb";

/** Writes `Label: text` to standard error, as one line. */
export function tell(label: string, text: string, style: Style = "cyan"): void {
  process.stderr.write(`${canRedraw() ? ERASE_LINE : ""}${paint(style, `${label}:`)} ${safeLine(text)}\n`);
}

/** Tells the person something that is not the command's result. */
export const note = (text: string): void => tell("Note", text);

/** Warns the person. */
export const warn = (text: string): void => tell("Warning", text, "yellow");
