// A conversation: interactive at a terminal, and otherwise one turn for each line of standard input.

import { createInterface } from "node:readline";
import type { RemoteAgent } from "../../client/agent.ts";
import type { SendOptions } from "../../client/options.ts";
import { A2AError } from "../../protocol/errors.ts";
import type { Part } from "../../protocol/types.ts";
import { deadline, withAgent } from "../calling/connect.ts";
import { follow, outcomeOf } from "../calling/follow.ts";
import { messageOptions } from "../calling/message-options.ts";
import { messageParts } from "../calling/message-parts.ts";
import { nextCommand, taskCommand } from "../calling/next-command.ts";
import type { Invocation } from "../command.ts";
import { usageError } from "../failure.ts";
import type { Flags } from "../flags.ts";
import { explain } from "../report.ts";
import { TurnView } from "../terminal/chat-view.ts";
import { Output } from "../terminal/output.ts";
import { type Prompting, typedMessages } from "../terminal/prompt.ts";
import { note, paint, type Style, safeLine, shellWord, tell } from "../terminal/text.ts";

const HELP = [
  "/file PATH  attach a file to the next message",
  "/cancel     cancel the task that waits for your answer",
  "/new        start a new conversation",
  "/ids        show the ids of the context and the last task",
  "/quit       leave, as Ctrl-D does. Ctrl-C cancels a running task",
];

const styled = (style: Style, text: string): string => paint(style, safeLine(text), process.stdout);
const say = (style: Style, text: string): void => void process.stdout.write(`${styled(style, text)}\n`);

/** What an interactive chat remembers from one line to the next. */
class Chat implements Prompting {
  readonly #agent: RemoteAgent;
  readonly #flags: Flags;
  readonly #options: SendOptions;
  readonly #shown = new Set<string>();
  #conversation: ReturnType<RemoteAgent["conversation"]>;
  #attached: Part[] = [];
  #lastTaskId: string | undefined;
  #stopTurn: (() => void) | undefined;

  constructor(agent: RemoteAgent, flags: Flags, options: SendOptions) {
    this.#agent = agent;
    this.#flags = flags;
    this.#options = options;
    this.#conversation = agent.conversation(options);
  }

  interrupt(): boolean {
    this.#stopTurn?.();
    return this.#stopTurn !== undefined;
  }

  prompt(): string {
    return this.#conversation.taskId ? `${styled("yellow", "answer ›")} ` : `${styled("green", "you ›")} `;
  }

  /** The command that takes this conversation up again. */
  get resume(): string | undefined {
    const { contextId, taskId } = this.#conversation;
    const id = taskId ?? contextId;
    return id && nextCommand(this.#flags, "chat", taskId ? "--task-id" : "--context-id", shellWord(id));
  }

  /** Acts on a line that the person typed. Only the words of `HELP` are commands, so a path can begin a message. */
  async take(line: string): Promise<void> {
    const [, word, rest = ""] = /^\/(\w+)(?: +(.*))?$/.exec(line) ?? [];
    const { contextId, taskId } = this.#conversation;
    if (word === "help") for (const text of HELP) say("dim", text);
    else if (word === "new") this.#restart(undefined, "A new conversation begins");
    else if (word === "ids") say("dim", `Context ${contextId ?? "none"}, task ${this.#lastTaskId ?? "none"}`);
    else if (word === "cancel") {
      if (taskId) await this.#agent.cancelTask({ id: taskId }, { signal: deadline(this.#flags) });
      this.#restart(contextId, taskId ? "The task is canceled" : "No task is waiting");
    } else if (word === "file") {
      if (!rest || rest === "-") throw usageError("No file is named", "Type /file and its path");
      this.#attached.push(
        ...(await messageParts([], [{ name: "file", value: rest.replace(/^(["'])(.*)\1$/, "$2") }])),
      );
      say("dim", `${rest} goes with your next message`);
    } else await this.#turn([{ text: line }, ...this.#attached]);
  }

  #restart(contextId: string | undefined, news: string): void {
    this.#conversation = this.#agent.conversation({ ...this.#options, contextId, taskId: undefined });
    say("dim", news);
  }

  async #turn(parts: Part[]): Promise<void> {
    const flags = this.#flags;
    const view = new TurnView(this.#shown, !flags.on("debug"));
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, deadline(flags) ?? stop.signal]);
    const stream = this.#conversation.stream(parts, { signal, onEvent: (event) => view.take(event) });
    this.#stopTurn = () => {
      // An agent may refuse, or be slow to stop. Then the chat only stops waiting.
      this.#stopTurn = () => stop.abort();
      stream.cancel().catch(() => stop.abort());
    };
    try {
      const { task } = await outcomeOf(stream.result);
      view.end(task);
      this.#attached = [];
      if (task?.artifacts?.some(({ parts }) => parts.some(({ raw, url }) => raw ?? url)))
        say("dim", `To save the files: ${taskCommand(flags, "task download", task.id)}`);
    } catch (error) {
      view.end();
      if (stream.taskId && signal.aborted)
        note(
          `The task may go on. Follow it with \`${taskCommand(flags, "task get --wait", stream.taskId)}\``,
        );
      if (!stop.signal.aborted) throw error;
    } finally {
      this.#lastTaskId = stream.taskId ?? this.#lastTaskId;
      this.#stopTurn = undefined;
    }
  }
}

async function interact(agent: RemoteAgent, flags: Flags, options: SendOptions): Promise<void> {
  const chat = new Chat(agent, flags, options);
  const { name, description } = agent.card;
  process.stdout.write(`${styled("bold", name)} ${styled("dim", `(${agent.interface.url})`)}\n`);
  process.stdout.write(`${safeLine(description)}\n`);
  say("dim", "/help lists the commands. Ctrl-D leaves.");
  for await (const line of typedMessages(chat)) {
    if (line === "/quit" || line === "/exit") break;
    if (line === "") continue;
    await chat.take(line).catch((error: unknown) => {
      const { message, hint } = explain(error, "chat");
      tell("Error", flags.redact(message), "red");
      // The usual hints for these two speak of flags.
      const stuck = error instanceof A2AError && /^(TASK_NOT_FOUND|UNSUPPORTED_OPERATION)$/.test(error.code);
      tell("Hint", stuck ? "/new starts afresh" : hint);
    });
  }
  if (chat.resume) tell("Resume", chat.resume);
}

/** `parley chat` */
export async function run({ args, flags }: Invocation): Promise<void> {
  const output = new Output(flags, true);
  const invocation = { args, flags, output };
  const options = messageOptions(flags);
  const interactive = process.stdout.isTTY && process.stdin.isTTY;
  if (process.stdin.isTTY && (!interactive || output.isJson)) {
    const hint = "Pipe the messages in, one to a line, or use `parley send`";
    throw usageError("chat asks a person only when its output is text on a terminal", hint);
  }
  await withAgent(flags, async (agent) => {
    if (interactive) return interact(agent, flags, options);
    const conversation = agent.conversation(options);
    for await (const typed of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
      const line = typed.trim();
      if (line === "") continue;
      await follow(invocation, {
        live: false,
        wrapped: true,
        agent,
        signal: deadline(flags),
        start: (following) => conversation.send(line, following),
      });
    }
  });
}
