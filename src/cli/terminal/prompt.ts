// Reads a person's messages at a terminal, with line editing and history.

import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { canRedraw, ERASE_LINE, safeText } from "./text.ts";

/** While this is on, a terminal marks where a paste starts and ends. */
const MARK_PASTES = { on: "\u001b[?2004h", off: "\u001b[?2004l" };

/** What the reader needs of its caller. */
export interface Prompting {
  prompt(): string;
  /** Called at Ctrl-C. Says whether there was work to interrupt. */
  interrupt(): boolean;
}

/** Yields each message until Ctrl-D, or Ctrl-C on an empty line. Pasted lines are one message. */
export async function* typedMessages(chat: Prompting): AsyncGenerator<string> {
  const { stdin, stdout } = process;
  const lines = createInterface({ input: stdin, output: stdout });
  const entered = new PassThrough({ objectMode: true });
  let pasting = false;
  let pasted: string[] = [];
  stdin.on("keypress", (_text, key?: { name?: string }) => {
    if (key?.name?.startsWith("paste-")) pasting = key.name === "paste-start";
  });
  lines.on("line", (line) => {
    pasted.push(line);
    lines.setPrompt("");
    if (!pasting) entered.write(pasted.splice(0).join("\n").trim());
  });
  lines.on("close", () => entered.end());
  lines.on("SIGINT", () => {
    if (chat.interrupt()) return;
    if (lines.line === "" && pasted.length === 0) return lines.close();
    pasted = [];
    lines.setPrompt(chat.prompt());
    for (const name of ["e", "u"]) lines.write(null, { ctrl: true, name });
  });
  if (canRedraw()) {
    stdout.write(MARK_PASTES.on);
    process.once("exit", () => stdout.write(MARK_PASTES.off));
  }
  const messages = entered[Symbol.asyncIterator]();
  try {
    for (;;) {
      // What was typed during the last answer is shown again, above its own answer.
      const ahead = entered.readableLength > 0;
      stdout.write("\n");
      if (!ahead && !entered.writableEnded) {
        lines.setPrompt(chat.prompt());
        lines.prompt(true);
      }
      const { done, value } = await messages.next();
      if (done) return void (canRedraw() && stdout.write(ERASE_LINE));
      if (ahead) stdout.write(`${chat.prompt()}${safeText(value)}\n`);
      yield value;
    }
  } finally {
    lines.close();
  }
}
