// The exact command that goes on from this one (CLI specification §8.2).

import { AGENT_FLAGS } from "../catalog/shared-flags.ts";
import type { Flags } from "../flags.ts";
import { shellWord } from "../terminal/text.ts";

/** `parley`, the words, the flags by which this run reached its agent, and the arguments. Secrets are left to fill in. */
export function nextCommand(flags: Flags, words: string, ...args: string[]): string {
  const reach = flags.given.flatMap(({ name, value }) => {
    const flag = AGENT_FLAGS.find((candidate) => candidate.name === name);
    if (!flag || name === "timeout") return [];
    const spelling = flag.short ? `-${flag.short}` : `--${name}`;
    if (!flag.value) return spelling;
    return `${spelling} ${flag.secret ? `"<${flag.value}>"` : shellWord(value)}`;
  });
  return ["parley", words, ...reach, ...args].join(" ");
}

/** The same, for a command that takes a task's id. An agent chose that id, and it must not pass for a flag. */
export const taskCommand = (flags: Flags, words: string, id: string): string =>
  nextCommand(flags, words, ...(id.startsWith("-") ? ["--"] : []), shellWord(id));

/** The command that answers a paused task. */
export const resumeCommand = (flags: Flags, id: string): string =>
  nextCommand(flags, "send", "--task-id", shellWord(id), '"<reply>"');
