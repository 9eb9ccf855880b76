// Reads a command line, and runs the command that it picks.

import { createRequire } from "node:module";
import type * as Commander from "commander";
import { CATALOG, COMMANDS, GROUPS } from "./catalog/catalog.ts";
import { AGENT_FLAGS } from "./catalog/shared-flags.ts";
import { type Command, type Flag, namesOf } from "./command.ts";
import { usageError } from "./failure.ts";
import { Flags, flagsOf, type Given } from "./flags.ts";
import { manifest } from "./package.ts";
import { Output } from "./terminal/output.ts";

// Importing a CommonJS package makes Node start a lexer, which would be a fifth of the time that the help takes.
const {
  Command: Parser,
  CommanderError,
  Option,
}: typeof Commander = createRequire(import.meta.url)("commander");
type Parser = Commander.Command;

const examplesText = (examples: readonly string[]): string =>
  `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`;

/** Flags may stand before the command, as in `parley -a URL task get ID`. This moves them behind it. */
function commandFirst(argv: readonly string[]): string[] {
  const valued = COMMANDS.flatMap(flagsOf).filter(({ value }) => value !== undefined);
  const words: string[] = [];
  const moved: string[] = [];
  const rest = [...argv];
  while (rest[0] !== undefined && rest[0] !== "--") {
    const [next] = rest;
    if (next.startsWith("-")) {
      const hasValue = valued.some(({ name, short }) => next === `--${name}` || next === `-${short}`);
      moved.push(...rest.splice(0, hasValue ? 2 : 1));
    } else {
      words.push(...rest.splice(0, 1));
      if (!Object.hasOwn(GROUPS, words.join(" "))) break;
    }
  }
  return [...words, ...moved, ...rest];
}

function addFlag(parser: Parser, flag: Flag, given: Given[]): void {
  const { name, short, value, choices, fallback, repeats, aliases = [], env } = flag;
  const notes = [
    choices?.join(", "),
    fallback && `default: ${fallback}`,
    repeats && "repeatable",
    !env?.startsWith("A2ACLI_") && env && `or $${env}`,
  ].filter(Boolean);
  const help = notes.length > 0 ? `${flag.help} (${notes.join("; ")})` : flag.help;
  for (const spelling of [name, ...aliases]) {
    const lead = short && spelling === name ? `-${short}, ` : "";
    const option = new Option(`${lead}--${spelling}${value ? ` <${value}>` : ""}`, help);
    if (AGENT_FLAGS.includes(flag)) option.helpGroup("Reaching the agent:");
    parser.addOption(option.hideHelp(spelling !== name));
    parser.on(`option:${option.name()}`, (text?: string) => given.push({ name, value: text ?? "true" }));
  }
}

/** The parser for the words before a command's last, made on first use. */
function groupOf(root: Parser, words: readonly string[], heading: string): Parser {
  if (words.length === 0) return root;
  const name = words.join(" ");
  const parent = groupOf(root, words.slice(0, -1), heading);
  const known = parent.commands.find((parser) => parser.name() === words.at(-1));
  if (known) return known;
  const examples = COMMANDS.filter((command) => command.name.startsWith(`${name} `));
  return parent
    .command(words.at(-1) ?? "")
    .helpGroup(parent === root ? heading : "Commands:")
    .description(GROUPS[name] ?? "")
    .helpCommand(false)
    .addHelpText("after", examplesText(examples.map((command) => command.examples[0])));
}

interface Picked {
  command: Command;
  args: string[];
}

/** Only the command of this `name` gets its flags, since making them all takes time. */
function buildParser(name: string, given: Given[], pick: (picked: Picked) => void): Parser {
  const { version } = manifest();
  const root = new Parser("parley")
    .description("Serve, call and check agents that speak the Agent2Agent (A2A) protocol.")
    .version(version, "-v, --version", "print the version")
    .helpOption("-h, --help", "show this help")
    .helpCommand(false)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .configureHelp({ subcommandTerm: (parser) => parser.name() })
    .addHelpText(
      "after",
      examplesText(["parley demo-server", 'parley send -a localhost:8080 "hello"', "parley help task get"]),
    );
  for (const [heading, commands] of Object.entries(CATALOG)) {
    for (const command of commands) {
      const words = command.name.split(" ");
      const parent = groupOf(root, words.slice(0, -1), `${heading}:`);
      const parser = parent
        .command(`${words.at(-1)} ${command.args ?? ""}`.trim())
        .helpGroup(parent === root ? `${heading}:` : "Commands:")
        .version(version, "-v, --version", "print the version")
        .aliases(command.aliases ?? [])
        .summary(command.summary)
        .description([`${command.summary}.`, command.details].filter(Boolean).join("\n\n"))
        .addHelpText("after", examplesText(command.examples))
        .action(() => pick({ command, args: parser.args }));
      if (command.name === name) for (const flag of flagsOf(command)) addFlag(parser, flag, given);
    }
  }
  return root;
}

/** The words of the command or group that a command line names, as far as they are known. */
function namedIn(argv: readonly string[]): string {
  const starts = (name: string): boolean => `${argv.join(" ")} `.startsWith(`${name} `);
  const command = COMMANDS.find((candidate) => namesOf(candidate).some(starts));
  return command?.name ?? Object.keys(GROUPS).findLast(starts) ?? "";
}

/** The parser's own complaint, without the value of a misspelt flag, which may be a secret. */
function complaint({ message }: Error): string {
  const text = message.replace(/^error: /, "").replace(/^(unknown option '--[^=']*)=.*'/s, "$1'");
  return text.charAt(0).toUpperCase() + text.slice(1).replace("\n", " ");
}

/** Runs a command line, reports any failure, and gives the exit status. */
export async function runCommandLine(typed: readonly string[]): Promise<number> {
  const asksHelp = typed.length === 0 || typed[0] === "help";
  const words = commandFirst(asksHelp ? typed.slice(1) : typed);
  const name = namedIn(words);
  // Help on a command that does not exist is the same mistake as running it.
  const argv = asksHelp && (name || words.length === 0) ? [...words, "--help"] : words;
  const given: Given[] = [];
  let picked: Picked | undefined;
  let flags: Flags | undefined;
  try {
    const parser = buildParser(name, given, (choice) => {
      picked = choice;
    });
    parser.parse(argv, { from: "user" });
    if (!picked) return 0;
    flags = new Flags(picked.command, given);
    const { run } = await picked.command.load();
    return (await run({ args: picked.args, flags, output: new Output(flags) })) ?? 0;
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
    const error = !(thrown instanceof CommanderError)
      ? thrown
      : usageError(thrown.code === "commander.help" ? "A command is missing" : complaint(thrown));
    const { report } = await import("./report.ts");
    return report(error, { name, argv, flags });
  }
}
