// The list of commands. To add one, declare it here and write its file in commands/.

import type { Command } from "./command.ts";
import { SERVE_FLAGS } from "./shared-flags.ts";

/** What each word that only groups commands is for. */
export const GROUPS: Readonly<Record<string, string>> = {};

/** The commands, under the headings that the help gives them. */
export const CATALOG: Readonly<Record<string, readonly Command[]>> = {
  "Build an agent": [
    {
      name: "serve",
      args: "<file>",
      summary: "Serve the agent that a file exports",
      details:
        "The file's default export is an agent, or a record of agents. It may export `options` for the server, " +
        "which flags override. PARLEY_API_KEYS=alice:key1,bob:key2 turns on API keys in the X-API-Key header.",
      flags: SERVE_FLAGS,
      examples: ["parley serve agent.ts", "parley serve agent.ts --host 0.0.0.0 --port 80 --no-auth"],
      load: () => import("./commands/serve.ts"),
    },
  ],
};

/** Every command. */
export const COMMANDS: readonly Command[] = Object.values(CATALOG).flat();
