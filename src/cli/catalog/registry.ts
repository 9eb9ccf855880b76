// The declarations of `parley registry`.

import { type Command, type Flag, pickFrom } from "../command.ts";
import { AGENT_FLAGS, OUTPUT_FLAGS, SERVE_FLAGS } from "./shared-flags.ts";

const calling = pickFrom(() => import("../commands/registry.ts"));

const CALLING_FLAGS: readonly Flag[] = [
  { name: "registry", value: "url", env: "PARLEY_REGISTRY", help: "the registry's host or URL" },
  ...OUTPUT_FLAGS,
  ...AGENT_FLAGS.filter(({ name }) => name !== "agent-card"),
];

/** `parley registry` */
export const REGISTRY_COMMANDS: readonly Command[] = [
  {
    name: "registry serve",
    summary: "Keep a catalogue of agents that anyone can search",
    details:
      "It refreshes each card as its cache headers say. PARLEY_API_KEYS=alice:key1,bob:key2 lets those callers " +
      "add and remove agents; without it, the registry only answers searches.",
    flags: [
      { name: "agent", value: "url", repeats: true, help: "an agent to list, on any host" },
      ...SERVE_FLAGS.filter(({ name }) => ["port", "host", "public-url"].includes(name)),
      { name: "store", value: "store", help: "memory, or a SQLite file: .parley/registry.db by default" },
      {
        name: "allow-host",
        value: "host",
        repeats: true,
        help: "a private host or range that callers may add",
      },
      {
        name: "trust",
        value: "file|origin",
        repeats: true,
        help: "public keys, or an origin, whose signatures count",
      },
    ],
    examples: ["parley registry serve --port 9000 --agent localhost:8080 --agent https://hotels.example.com"],
    load: () => import("../commands/registry-serve.ts"),
  },
  {
    name: "registry search",
    args: "[query...]",
    summary: "Find agents in a registry, the best first",
    flags: [
      { name: "tag", value: "tag", help: "only agents with this tag" },
      { name: "skill", value: "id", help: "only agents with this skill" },
      { name: "media-type", value: "type", help: "only agents that take or give this type" },
      { name: "page-size", value: "n", help: "from 1 to 100: 20 by default" },
      { name: "page-token", value: "token", help: "the page to get" },
      ...CALLING_FLAGS,
    ],
    examples: [
      'parley registry search "book a hotel" --registry localhost:9000',
      "parley registry search --tag travel --registry localhost:9000 -o json",
    ],
    load: calling("search"),
  },
  {
    name: "registry add",
    args: "<agent-url>",
    summary: "List an agent in a registry, or have its card read again",
    flags: CALLING_FLAGS,
    examples: ['parley registry add https://hotels.example.com --registry localhost:9000 --api-key "$KEY"'],
    load: calling("add"),
  },
  {
    name: "registry remove",
    args: "<agent-url>",
    summary: "Take an agent out of a registry",
    flags: CALLING_FLAGS,
    examples: [
      'parley registry remove https://hotels.example.com --registry localhost:9000 --api-key "$KEY"',
    ],
    load: calling("remove"),
  },
];
