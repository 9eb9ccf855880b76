// Runs the built command, as a user would.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { tempFolder } from "../servers.ts";

/** The built entry point. */
export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Where and with what a command runs. Its folder is also its home, so it finds no settings but the test's. */
export interface Place {
  cwd?: string;
  env?: Record<string, string>;
  /** Another copy of the command. */
  main?: string;
  /** Standard input. `false` leaves it open. */
  input?: string | Uint8Array | false;
  /** Takes the function that ends the command, if it is to outlive the test. */
  onEnd?: (end: () => void) => void;
}

/** Starts the command, and ends it with the test. */
export function startParley(
  args: string[],
  { cwd = tempFolder(), env, input = "", main = MAIN, onEnd = onTestFinished }: Place = {},
) {
  const child = spawn(process.execPath, [main, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, ...env },
  });
  onEnd(() => void child.kill("SIGKILL"));
  child.stdin.on("error", () => {});
  if (input !== false) child.stdin.end(input);
  const seen = { stdout: "", stderr: "" };
  const lookers = new Set<() => void>();
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      seen[name] += text;
      for (const look of lookers) look();
    });
  }
  const ended = once(child, "close").then(([status]) => ({
    ...seen,
    status,
    /** Standard output as one JSON document. */
    json: () => JSON.parse(seen.stdout),
    /** Standard output as JSON Lines. */
    lines: () =>
      seen.stdout
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line)),
    /** The last value of a field in text output. */
    field: (label) => [...seen.stdout.matchAll(new RegExp(`^${label}: (.*)$`, "gm"))].at(-1)?.[1],
  }));

  /** Waits for a pattern on either stream, and gives its first group. */
  const until = (pattern: RegExp) =>
    new Promise<string>((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(seen.stdout) ?? pattern.exec(seen.stderr);
        if (match) resolve(match[1] ?? match[0]);
      };
      lookers.add(look);
      look();
      ended.then(() => reject(new Error(`It ended without ${pattern}:\n${seen.stdout}${seen.stderr}`)));
    });
  return { child, ended, until };
}

/** Runs the command to its end. */
export const parley = (args: string[], place?: Place) => startParley(args, place).ended;
