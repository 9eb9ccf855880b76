// Loads the agent that a TypeScript or JavaScript file exports, and decides how it is served.

import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { apiKeysFromEnvironment } from "../../auth/server/api-key.ts";
import { messageOf } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import type { Agents, ServeOptions } from "../../server/index.ts";
import { Failure, usageError } from "../failure.ts";
import { readText } from "../files.ts";
import type { Flags } from "../flags.ts";
import { manifest, PACKAGE_URL } from "../package.ts";

/** What an agent file exports. */
export interface AgentFile {
  readonly agents: Agents;
  readonly options: ServeOptions;
}

/** Each entry point of this package, so that a file imports the running copy, and needs no other installed. */
function entryPoints(): Record<string, string> {
  const { name, exports } = manifest();
  const entries = Object.entries(exports).map(([path, target]) => [
    name + path.slice(1),
    fileURLToPath(new URL(typeof target === "string" ? target : target.default, PACKAGE_URL)),
  ]);
  return Object.fromEntries(entries);
}

/** Runs an agent file, and gives its exports. */
export async function loadAgentFile(path: string): Promise<AgentFile> {
  const source = readText(path, "the agent file");
  const filename = resolve(path);
  const { createJiti } = await import("jiti");
  // The cache on disk would be in the temporary folder, where another user could plant code.
  const jiti = createJiti(filename, { alias: entryPoints(), fsCache: false });
  let exported: unknown;
  try {
    exported = await jiti.evalModule(source, { filename, async: true, forceTranspile: true });
  } catch (cause) {
    const reason = messageOf(cause)
      .replace(/\nRequire stack:.*/s, "")
      .replace(/\s+/g, " ");
    const hint = "Mend the file, or install what it imports. Add --debug to see the stack";
    throw new Failure("INTERNAL", `Cannot load ${path}: ${reason}`, { hint, cause });
  }
  const { default: agents, options = {} } = isObject(exported) ? { ...exported } : {};
  if (!isObject(agents))
    throw usageError(`${path} exports no agent`, "End it with `export default defineAgent({ ... })`");
  if (!isObject(options)) throw usageError(`The \`options\` that ${path} exports must be an object`);
  // `serve` checks both, and says what to mend.
  return { agents: agents as Agents, options };
}

/** The options for `serve`: those of `SERVE_FLAGS` and the environment, over the file's own. */
export function serveOptions(flags: Flags, own: ServeOptions): ServeOptions {
  const keys = apiKeysFromEnvironment(process.env.PARLEY_API_KEYS);
  const open = flags.on("no-auth");
  if (keys && open)
    throw usageError("--no-auth and PARLEY_API_KEYS contradict each other", "Drop one of them");
  const grpcPort = flags.port("grpc-port");
  const keyFile = flags.text("signing-key");
  const allow = flags.list("allow-webhook");
  const push = typeof own.push === "object" ? own.push : {};
  const set = {
    port: flags.port("port"),
    host: flags.text("host"),
    publicUrl: flags.text("public-url"),
    store: flags.text("store"),
    grpc: grpcPort === undefined ? undefined : { ...own.grpc, port: grpcPort },
    signingKey: keyFile === undefined ? undefined : readText(keyFile, "the signing key"),
    push: allow.length === 0 ? undefined : { ...push, allow: [...(push.allow ?? []), ...allow] },
    auth: open ? "none" : keys,
    logger: flags.on("debug") ? "debug" : undefined,
  };
  return { ...own, ...Object.fromEntries(Object.entries(set).filter(([, value]) => value !== undefined)) };
}
