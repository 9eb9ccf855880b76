import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/catalog/catalog.ts";
import { namesOf } from "../../src/cli/command.ts";
import { flagsOf } from "../../src/cli/flags.ts";
import { PAGES, samplesOf, tokensOf } from "./pages.ts";

/** What follows each `parley` in a script, with quoted text and comments taken out. */
function callsIn(script) {
  const bare = script
    .replaceAll("\\\n", " ")
    .replace(/"[^"]*"|'[^']*'/g, "TEXT")
    .replace(/(^|\s)#.*/g, "");
  return [...bare.matchAll(/(?:^|[|&;(]|\bnpx|\w=\S*) *\bparley +([^|&;>)\n]+)/gm)].map(([, call]) =>
    call.trim(),
  );
}

/** The words of a call that the command line does not know. */
function unknownIn(call) {
  if (call.startsWith("help ") || call === "--help") return [];
  const command = COMMANDS.find((each) => namesOf(each).some((name) => `${call} `.startsWith(`${name} `)));
  if (!command) return [call];
  const known = flagsOf(command).flatMap(({ name, short, aliases = [] }) => [
    ...[name, ...aliases].map((spelling) => `--${spelling}`),
    `-${short}`,
  ]);
  const flags = call.match(/(?<= )--?[a-z][\w-]*/gi) ?? [];
  return flags.filter((flag) => !known.includes(flag)).map((flag) => `${command.name} ${flag}`);
}

test("a wrong command or flag is found wherever it stands in a script", () => {
  const script = 'A=1 parley sned # parley no\ngit diff | npx parley send "a --b" \\\n  --steam -a URL > out';
  expect(callsIn(script).flatMap(unknownIn)).toEqual(["sned", "send --steam"]);
});

test.each(PAGES)("%s names only real commands and flags", (page) => {
  const scripts = [...samplesOf(page, "sh"), ...tokensOf(page, "codespan").map(({ text }) => text)];
  expect(scripts.flatMap(callsIn).flatMap(unknownIn)).toEqual([]);
});
