// The declaration of `parley check`.

import type { Command } from "../command.ts";
import { AGENT_FLAGS, configurable } from "./shared-flags.ts";

const DETAILS = [
  "It checks the card, then each binding and version that the card declares, in about 30 requests each. " +
    "Given a card file, it lints the card and calls no agent. It exits 1 if a MUST is broken.",
  "The agent will do real work. Each interface gets three valid messages: one that the check waits for, " +
    'one streamed, and one that it cancels. They say "Hello. This is a conformance check: please answer ' +
    'in a few words.", unless --text, --data or --file gives other parts.',
  "Up to nine more must be refused: with no parts, an empty part, no role, no messageId, an unknown task, " +
    "a finished task, another contextId, an unlisted file type, or without a required extension. If the " +
    "card requires credentials, two go without any, and up to three with made-up ones.",
  "It cancels the tasks that it started, registers no webhook, and stops after 2 minutes or --timeout.",
].join("\n\n");

/** `parley check`, which the CLI specification calls `conformance`. */
export const CHECK: Command = {
  name: "check",
  aliases: ["conformance"],
  args: "[agent]",
  summary: "Check an agent, or a card file, against the specification",
  details: DETAILS,
  flags: [
    { name: "text", value: "text", repeats: true, help: "a text part for the valid messages" },
    { name: "data", value: "json|file", repeats: true, help: "a data part for them" },
    { name: "file", value: "path|url", repeats: true, help: "a file part for them" },
    { name: "card-only", help: "check the card and how it is served, and send no message" },
    ...configurable(
      {
        name: "output",
        short: "o",
        value: "format",
        choices: ["text", "json", "junit"],
        fallback: "text",
        help: "how to print the report",
      },
      { name: "verbose", help: "also list what passed, and show the headers of each exchange" },
    ),
    ...AGENT_FLAGS,
  ],
  examples: [
    "parley check -a localhost:8080",
    'parley check -a https://hotels.example.com --bearer "$TOKEN" -o junit > a2a.xml',
    "parley check agent-card.json",
  ],
  load: () => import("../commands/check.ts"),
};
