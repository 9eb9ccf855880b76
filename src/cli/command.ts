// What a command is. Its declaration is in the list, and its code is a file in commands/ that exports `run`.

import type { Flags } from "./flags.ts";
import type { Output } from "./terminal/output.ts";

/** One flag. */
export interface Flag {
  /** The long name, without its dashes. */
  readonly name: string;
  readonly short?: string;
  /** What its value is called in the help. A flag without one is a switch. */
  readonly value?: string;
  readonly help: string;
  /** The only values that it takes, in any letter case. */
  readonly choices?: readonly string[];
  /** Its value when nothing sets it. */
  readonly fallback?: string;
  readonly repeats?: boolean;
  readonly aliases?: readonly string[];
  /** The variable that stands in for it. Those named `A2ACLI_*` are also read from `.env` files. */
  readonly env?: string;
  /** Whether its value is never shown. */
  readonly secret?: boolean;
}

/** What a command is run with. */
export interface Invocation {
  /** The arguments that are not flags. Those declared as `<required>` are there. */
  readonly args: readonly string[];
  readonly flags: Flags;
  readonly output: Output;
}

/** Runs a command. It may give an exit status, and the process lives on while something listens. */
export type Run = (invocation: Invocation) => Promise<number | undefined> | Promise<void>;

/** One command's declaration. */
export interface Command {
  /** The words that pick it, such as `task get`. */
  readonly name: string;
  readonly aliases?: readonly string[];
  /** Such as `<id>`, `[folder]` or `[text...]`. */
  readonly args?: string;
  /** One line, for the list of commands. */
  readonly summary: string;
  /** More, for its own help. */
  readonly details?: string;
  readonly flags: readonly Flag[];
  /** Whole command lines. */
  readonly examples: readonly [string, ...string[]];
  /** Imports its code. */
  load(): Promise<{ run: Run }>;
}

/** For a file that holds several commands: gives the `load` of each, by the name of its function. */
export const pickFrom =
  <Name extends string>(file: () => Promise<Record<Name, Run>>) =>
  (name: Name): Command["load"] =>
  async () => ({ run: (await file())[name] });

/** Each way to spell a command. */
export const namesOf = ({ name, aliases = [] }: Command): string[] => [
  name,
  ...aliases.map((alias) => name.replace(/\S+$/, alias)),
];
