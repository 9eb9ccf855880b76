// Writes a small project that installs and runs as it is.

import { execSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf } from "../../protocol/errors.ts";
import type { Invocation } from "../command.ts";
import { Failure, usageError } from "../failure.ts";
import { createFile, createFolder } from "../files.ts";
import { manifest, PACKAGE_URL } from "../package.ts";
import { projectFiles } from "../project/project-files.ts";
import { shellWord } from "../terminal/text.ts";

/**
 * Packs the running package. A link to it would break when the project moves, or when npx clears its cache.
 * The copy has no scripts, since npm would try to build it from sources that an installed package lacks.
 */
function packSelf(destination: string): void {
  const staging = mkdtempSync(join(tmpdir(), "parley-"));
  try {
    const own = manifest();
    for (const entry of [...own.files, "LICENSE"]) {
      const source = fileURLToPath(new URL(entry, PACKAGE_URL));
      if (existsSync(source)) cpSync(source, join(staging, entry), { recursive: true });
    }
    writeFileSync(join(staging, "package.json"), JSON.stringify({ ...own, scripts: undefined }, null, 2));
    execSync("npm pack --loglevel=error", { cwd: staging, stdio: "pipe" });
    cpSync(join(staging, basename(destination)), destination);
  } catch (cause) {
    const hint = "Check that npm is installed, and that the folder can be written";
    throw new Failure("INTERNAL", `Cannot pack Parley for the project: ${messageOf(cause)}`, { hint, cause });
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** A folder's name as npm allows a package's. */
const packageName = (folder: string): string =>
  basename(resolve(folder))
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join("-") ?? "agent";

/** `parley init` */
export async function run({ args: [folder = "."], output }: Invocation): Promise<void> {
  const { name, version } = manifest();
  const archive = `vendor/${name}-${version}.tgz`;
  const files = projectFiles(packageName(folder), archive);
  // A new repository often has these two already.
  for (const kept of ["README.md", ".gitignore"]) if (existsSync(join(folder, kept))) delete files[kept];
  const names = [...Object.keys(files), archive];
  const taken = names.filter((file) => existsSync(join(folder, file)));
  if (taken.length > 0) {
    const hint = "Name a new folder, as in `parley init my-agent`";
    throw usageError(`${resolve(folder)} already has ${taken.join(", ")}. Nothing was written`, hint);
  }
  createFolder(dirname(join(folder, archive)));
  packSelf(join(folder, archive));
  for (const [file, text] of Object.entries(files)) createFile(join(folder, file), text);
  for (const file of names) output.field("Created", join(folder, file));
  output.field("Next", `${folder === "." ? "" : `cd ${shellWord(folder)} && `}npm install && npm run dev`);
}
