// Completion scripts. Each holds the whole list of commands, so a press of Tab starts no process.

import { quote } from "../../protocol/errors.ts";
import { type Command, namesOf, type Run } from "../command.ts";
import { usageError } from "../failure.ts";
import { flagsOf } from "../flags.ts";

type Table = [typed: string, next: string][];

/** The words that may follow each command or group, and each of its flags that has a fixed choice. */
function tableOf(commands: readonly Command[]): Table {
  const names = commands.map(({ name }) => `parley ${name}`);
  const groups = new Set(names.map((name) => name.replace(/ \S+$/, "")));
  const children = (group: string): string[] =>
    names
      .filter((name) => name.startsWith(`${group} `))
      .map((name) => name.slice(group.length).split(" ")[1] ?? "");
  return [
    ...[...groups].map((group): [string, string] => [
      group,
      [...new Set(children(group)), "--help"].join(" "),
    ]),
    ...commands.flatMap((command) =>
      namesOf(command).flatMap((name): [string, string][] => [
        [`parley ${name}`, [...flagsOf(command).map((flag) => `--${flag.name}`), "--help"].join(" ")],
        ...command.flags.flatMap(({ name: long, short, choices }) =>
          (choices ? [`--${long}`, ...(short ? [`-${short}`] : [])] : []).map(
            (spelling): [string, string] => [`parley ${name} ${spelling}`, choices?.join(" ") ?? ""],
          ),
        ),
      ]),
    ),
  ];
}

const rows = (table: Table, format: (typed: string, next: string) => string): string =>
  table.map(([typed, next]) => format(typed, next)).join("\n");

/** The same in bash and zsh. The command is the longest run of typed words that the table knows. */
const lookUp = (table: Table): string => `_parley_next() {
  case "$1" in
${rows(table, (typed, next) => `    '${typed}') echo '${next}' ;;`)}
  esac
}
_parley_offer() {
  local known=parley word last='' current="$1"
  shift
  for word in "$@"; do
    last="$word"
    if [[ "$word" != -* && -n "$(_parley_next "$known $word")" ]]; then known="$known $word"; fi
  done
  if [[ "$last" == -* && -n "$(_parley_next "$known $last")" ]]; then _parley_next "$known $last"
  elif [[ "$current" == -* || "$(_parley_next "$known")" != -* ]]; then _parley_next "$known"
  fi
}`;

const SCRIPTS: Readonly<Record<string, (table: Table) => string>> = {
  bash: (table) => `${lookUp(table)}
_parley() {
  local current="\${COMP_WORDS[COMP_CWORD]}"
  COMPREPLY=($(compgen -W "$(_parley_offer "$current" "\${COMP_WORDS[@]:1:COMP_CWORD-1}")" -- "$current"))
}
complete -o default -F _parley parley`,

  zsh: (table) => `#compdef parley
${lookUp(table)}
_parley() {
  local -a offered
  offered=($(_parley_offer "\${words[CURRENT]}" "\${(@)words[2,CURRENT-1]}"))
  compadd -a offered || _files
}
if [[ "\${funcstack[1]}" == _parley ]]; then _parley "$@"; else compdef _parley parley; fi`,

  fish: (table) => `function __parley_next
  switch $argv[1]
${rows(table, (typed, next) => `    case '${typed}'; string split -- ' ' '${next}'`)}
  end
end
function __parley_offer
  set -l known parley
  set -l typed (commandline -opc)
  for word in $typed[2..-1]
    if not string match -q -- '-*' $word; and count (__parley_next "$known $word") >/dev/null
      set known "$known $word"
    end
  end
  set -l choices (__parley_next "$known $typed[-1]")
  if set -q choices[1]; printf '%s\\n' $choices; else; __parley_next $known; end
end
complete -c parley -a '(__parley_offer)'`,
};

/** `parley completion`, for these commands. */
export const completionOf =
  (commands: readonly Command[]): Run =>
  async ({ args: [shell = ""] }) => {
    const script = Object.hasOwn(SCRIPTS, shell) ? SCRIPTS[shell] : undefined;
    if (!script)
      throw usageError(`The shell must be one of ${Object.keys(SCRIPTS).join(", ")}, not ${quote(shell)}`);
    process.stdout.write(`${script(tableOf(commands))}\n`);
  };
