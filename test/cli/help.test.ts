import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/catalog/catalog.ts";
import { tempFolder } from "../servers.ts";
import { startParleyAgent } from "./agents.ts";
import { parley } from "./run.ts";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("help, the version and a wrong command", async () => {
  expect((await parley([])).stdout).toContain("Examples:\n  parley demo-server");
  expect((await parley(["help", "task", "get"])).stdout).toMatch(
    /^Usage: parley task get.*--wait.*Examples:/s,
  );
  expect((await parley(["-v"])).stdout).toBe(`${JSON.parse(read("package.json")).version}\n`);
  expect(await parley(["sned"])).toMatchObject({ status: 2, stderr: expect.stringContaining("mean send?") });
  expect((await parley(["help", "sned"])).status).toBe(2);
  expect(await parley(["task"])).toMatchObject({ status: 2, stdout: "" });
});

test("examples use only flags that exist, and the reference names every command", () => {
  const reference = read("docs/cli.md");
  for (const { name, examples, flags } of COMMANDS) {
    expect(reference).toContain(`\`${name}`);
    const known = [...flags.flatMap((flag) => [`--${flag.name}`, `-${flag.short}`]), "--debug"];
    for (const example of examples.filter((line) => line.startsWith(`parley ${name} `)))
      expect(known).toEqual(expect.arrayContaining(example.match(/(?<= )--?[a-z][\w-]*/g) ?? []));
  }
});

test("bash completes commands, flags and choices", async () => {
  const script = (await parley(["completion", "bash"])).stdout;
  const complete = (line) =>
    execFileSync("bash", ["-s", "--", ...line.split(" ")], {
      input: `${script}\nCOMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _parley; echo "\${COMPREPLY[*]}"`,
      encoding: "utf8",
    }).trim();
  expect(complete("parley ta")).toBe("task");
  expect(complete("parley task push-config ")).toBe("create get list delete --help");
  expect(complete("parley task get ID --wa")).toBe("--wait");
  expect(complete("parley -a host send -o ")).toBe("text json");
  expect(complete("parley send --file ")).toBe("");
});

test("the help and a card import no server and no library", async () => {
  const cwd = tempFolder();
  const hook =
    'import { writeSync } from "node:fs"; export const load = (url, c, next) => (writeSync(2, url + "\\n"), next(url, c));';
  writeFileSync(join(cwd, "hook.mjs"), hook);
  const env = { NODE_OPTIONS: `--no-warnings --loader ${pathToFileURL(join(cwd, "hook.mjs"))}` };
  for (const args of [["--help"], ["card", "get", "-a", (await startParleyAgent()).url]]) {
    const { status, stderr } = await parley(args, { cwd, env });
    expect([status, [...new Set(stderr.match(/(?<=node_modules\/)[^/]+/g))]]).toEqual([0, []]);
    expect(stderr).toContain("dist/cli/program.js");
    expect(stderr).not.toMatch(/dist\/(server|engine|store)\//);
  }
});
