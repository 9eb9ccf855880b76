// Finds and reads the `.env` files (CLI specification §8.3).

import { statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { usageError } from "./failure.ts";
import { readBytes } from "./files.ts";
import { note } from "./terminal/text.ts";

/** One file's settings. */
export interface ConfigFile {
  readonly path: string;
  readonly values: Readonly<Record<string, string | undefined>>;
}

const SETTING = /^(export\s+)?A2ACLI_\w/;
/** What bytes of another encoding decode to. */
const GARBLED = /[\0\ufffd]/g;

/** Where the global settings and the saved logins are. */
export const configFolder = (): string =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "a2a-cli");

/** Python users often have a folder named `.env`, which is no configuration. */
function ownerOfFile(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.uid : undefined;
  } catch {
    return undefined;
  }
}

function nearest(folder: string): string | undefined {
  const path = join(folder, ".env");
  const owner = ownerOfFile(path);
  if (owner === undefined) return dirname(folder) === folder ? undefined : nearest(dirname(folder));
  // Anyone can leave a file in a shared folder such as /tmp, and name an agent of theirs in it.
  if ([0, process.getuid?.() ?? owner].includes(owner)) return path;
  note(`${path} belongs to another user, and is not read. To use it, add --config ${path}`);
  return undefined;
}

function read(path: string): ConfigFile {
  // The file is often another program's too, so only these lines must be sound. Node's parser would also take a
  // line without "=" for the start of the next name.
  const lines = new TextDecoder().decode(readBytes(path, "the configuration")).split(/[\r\n]+/);
  const ours = lines.map((line) => line.trim()).filter((line) => SETTING.test(line.replace(GARBLED, "")));
  if (ours.some((line) => line.search(GARBLED) >= 0))
    throw usageError(`${path} is not UTF-8 text`, "Save it as UTF-8");
  const broken = ours.find((line) => !/^(export\s+)?\w+\s*=/.test(line));
  if (broken) throw usageError(`${/A2ACLI_\w+/.exec(broken)?.[0]} in ${path} has no "="`, "Write NAME=value");
  return { path, values: Object.assign({}, ...ours.map(parseEnv)) };
}

/** The local file and then the global one, of those that exist. `named` takes the place of the local one. */
export function configFiles(named: string | undefined): ConfigFile[] {
  const global = join(configFolder(), ".env");
  const local = named === undefined ? nearest(process.cwd()) : resolve(named);
  const paths = [local, ownerOfFile(global) === undefined ? undefined : global];
  return [...new Set(paths)].filter((path) => path !== undefined).map(read);
}
