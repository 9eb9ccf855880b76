// Runs the compiler as a user of the package would.

import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const TSC = createRequire(import.meta.url).resolve("typescript/bin/tsc");

const STRICT = {
  target: "es2023",
  lib: ["es2023"],
  module: "nodenext",
  types: ["node"],
  strict: true,
  noEmit: true,
  allowImportingTsExtensions: true,
};

/** What `tsc` says of these files, as a strict Node project in `folder`. It is empty if all is well. */
export function typeErrors(folder, files, options = {}) {
  const project = { compilerOptions: { ...STRICT, ...options }, files };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(project));
  return new Promise((resolve) => {
    execFile(process.execPath, [TSC], { cwd: folder }, (error, stdout) =>
      resolve(stdout || (error?.message ?? "")),
    );
  });
}
