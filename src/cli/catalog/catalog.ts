// The list of commands. To add one, declare it here and write its file in ../commands/.

import { type Command, pickFrom } from "../command.ts";
import { CALLING_COMMANDS, CONFIG_SHOW } from "./calling.ts";
import { CHECK } from "./check.ts";
import { REGISTRY_COMMANDS } from "./registry.ts";
import { AGENT_FLAGS, OUTPUT_FLAGS, SERVE_FLAGS } from "./shared-flags.ts";

/** What each word that only groups commands is for. */
export const GROUPS: Readonly<Record<string, string>> = {
  card: "Read an agent's card",
  task: "Get, list, follow, cancel and download tasks",
  "task push-config": "Create, get, list and delete a task's webhooks",
  webhook: "Receive push notifications",
  auth: "Sign in to an agent, and out again",
  keys: "Make a signing key, and sign and verify cards",
  registry: "Run a registry of agents, search one, and change it",
  config: "Show the settings",
};

const INSPECT: Command = {
  name: "inspect",
  summary: "Open an agent in the inspector, in your browser",
  details:
    "The inspector shows the card, a conversation, the tasks, and each request and frame as it happens.",
  flags: [...AGENT_FLAGS, { name: "port", value: "n", help: "the inspector's port: a free one by default" }],
  examples: ["parley inspect -a https://hotels.example.com", "parley inspect -a localhost:8080 --port 9000"],
  load: () => import("../commands/inspect.ts"),
};

const MCP: Command = {
  name: "mcp",
  summary: "Serve agents as MCP tools, on stdio or HTTP",
  details:
    "Each agent is a tool, and so is each skill that has a schema. Repeat -a for several agents, and put " +
    "each one's credentials after its -a.",
  flags: [
    ...AGENT_FLAGS.map((flag) => (flag.name === "agent-card" ? { ...flag, repeats: true } : flag)),
    { name: "port", value: "n", help: "serve streamable HTTP on this port of 127.0.0.1, in place of stdio" },
  ],
  examples: [
    "parley mcp -a https://hotels.example.com",
    "parley mcp -a localhost:8080 -a localhost:8081 --port 9000",
  ],
  load: async () => ({ run: (await import("../commands/mcp.ts")).mcpOf(MCP) }),
};

const keys = pickFrom(() => import("../commands/keys.ts"));

/** The commands, under the headings that the help gives them. */
export const CATALOG: Readonly<Record<string, readonly Command[]>> = {
  "Call an agent": [...CALLING_COMMANDS, INSPECT, MCP],
  "Build an agent": [
    {
      name: "init",
      args: "[folder]",
      summary: "Write a small project: an agent, its test and scripts",
      flags: [],
      examples: ["parley init my-agent"],
      load: () => import("../commands/init.ts"),
    },
    {
      name: "dev",
      args: "<file>",
      summary: "Serve an agent with the inspector, and reload it on save",
      details:
        "It listens on loopback only, and keeps its tasks across reloads. If the agent has auth, the inspector " +
        "calls it with the credential that a flag gives, or else with the first key in PARLEY_API_KEYS.",
      flags: [
        ...SERVE_FLAGS.filter(({ name }) => name !== "host" && name !== "public-url"),
        ...AGENT_FLAGS.filter(({ name }) => ["bearer", "api-key", "basic"].includes(name)),
      ],
      examples: ["parley dev agent.ts", "parley dev agent.ts --port 3000 --store memory"],
      load: () => import("../commands/dev.ts"),
    },
    {
      name: "serve",
      args: "<file>",
      summary: "Serve the agent that a file exports",
      details:
        "The file's default export is an agent, or a record of agents. It may export `options` for the server, " +
        "which flags override. PARLEY_API_KEYS=alice:key1,bob:key2 turns on API keys in the X-API-Key header.",
      flags: SERVE_FLAGS,
      examples: ["parley serve agent.ts", "parley serve agent.ts --host 0.0.0.0 --port 80 --no-auth"],
      load: () => import("../commands/serve.ts"),
    },
    CHECK,
    {
      name: "keys generate",
      args: "[file]",
      summary: "Make a key that signs cards",
      details: "It goes to signing-key.json unless a file is named, and its public half beside it.",
      flags: [
        {
          name: "alg",
          value: "name",
          choices: ["ES256", "ES384", "ES512", "EdDSA", "RS256", "PS256"],
          fallback: "ES256",
          help: "the algorithm",
        },
        ...OUTPUT_FLAGS,
      ],
      examples: ["parley keys generate", "parley serve agent.ts --signing-key signing-key.json"],
      load: keys("generate"),
    },
    {
      name: "keys sign",
      args: "<card-file>",
      summary: "Print a card with signatures",
      flags: [
        { name: "key", aliases: ["signing-key"], value: "file", help: "the private key" },
        { name: "jwks-url", value: "url", help: "where the public key is published" },
      ],
      examples: ["parley keys sign card.json --key signing-key.json > signed.json"],
      load: keys("sign"),
    },
    {
      name: "keys verify",
      args: "<card-file>",
      summary: "Check a card's signature, and exit 1 unless it is trusted",
      flags: [
        {
          name: "trust",
          value: "file|origin",
          repeats: true,
          help: "public keys, or an origin that publishes them",
        },
        ...OUTPUT_FLAGS,
      ],
      examples: ["parley keys verify signed.json --trust signing-key.public.json"],
      load: keys("verify"),
    },
  ],
  "Find an agent": REGISTRY_COMMANDS,
  More: [
    {
      name: "demo-server",
      summary: "Serve a small agent to practise on",
      details: "It keeps its tasks in memory, unless --store says otherwise.",
      flags: SERVE_FLAGS,
      examples: ["parley demo-server --port 8080"],
      load: () => import("../commands/demo-server.ts"),
    },
    CONFIG_SHOW,
    {
      name: "completion",
      args: "<shell>",
      summary: "Print a completion script for bash, zsh or fish",
      flags: [],
      examples: ["source <(parley completion bash)", "parley completion fish | source"],
      load: async () => ({ run: (await import("../commands/completion.ts")).completionOf(COMMANDS) }),
    },
  ],
};

/** Every command. */
export const COMMANDS: readonly Command[] = Object.values(CATALOG).flat();
