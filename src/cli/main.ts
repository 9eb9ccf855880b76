#!/usr/bin/env node
// The `parley` command.

import { isObject } from "../protocol/json.ts";
import { runCommandLine } from "./program.ts";

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error) => {
  if (isObject(error) && error.code === "EPIPE") process.exit(0);
  console.error(`Error: Cannot write the output: ${error.message}`);
  process.exit(1);
});
process.stderr.on("error", () => {});

const status = await runCommandLine(process.argv.slice(2));
// A failed command may have left a timer or a socket open, as an agent file can.
if (status !== 0) process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
