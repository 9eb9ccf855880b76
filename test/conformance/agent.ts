// The agent that the official conformance kit (a2aproject/a2a-tck) expects. A message's id says what it does.

import { defineAgent, type RunningTask, type RunResult } from "../../src/index.ts";
import { customScheme, type ServeOptions } from "../../src/server/index.ts";

const FILE = { filename: "output.txt", mediaType: "text/plain" };

const BEHAVIOURS: Record<string, (task: RunningTask) => RunResult> = {
  "": (task) => task.complete("Hello from TCK"),
  "tck-input-required": (task) => task.ask("More input is required"),
  "tck-artifact-text": () => "Generated text content",
  "tck-artifact-file": () => ({ bytes: Buffer.from("Generated file content"), ...FILE }),
  "tck-artifact-file-url": () => ({ url: "https://example.com/output.txt", ...FILE }),
  "tck-artifact-data": () => ({ data: { key: "value", count: 42 } }),
  "tck-stream-001": () => "Stream hello from TCK",
  "tck-stream-002": () => undefined,
  "tck-stream-003": () => "Stream task lifecycle",
  "tck-stream-ordering-001": () => "Ordered output",
};

const LONGEST_FIRST = Object.entries(BEHAVIOURS).sort(([a], [b]) => b.length - a.length);

/** The capabilities of each profile. Some of the kit's tests run only when a capability is off. */
export const PROFILES = {
  full: {},
  minimal: { streaming: false, pushNotifications: false },
  "required-extension": { extensions: [{ uri: "urn:a2a:tck:required-extension", required: true }] },
};

// The kit asks for the extended card without a credential, which §13.3 forbids. So this scheme admits everyone.
const everyone = customScheme({
  name: "everyone",
  card: { httpAuthSecurityScheme: { scheme: "Bearer" } },
  verify: () => ({ id: "tck" }),
});

/** The agent of a profile, and how to serve it. */
export function conformanceSetup(profile: keyof typeof PROFILES) {
  const agent = defineAgent({
    name: "Conformance Agent",
    description: "Behaves as the A2A conformance kit expects",
    defaultInputModes: ["text/plain", "application/json"],
    capabilities: PROFILES[profile],
    reply: ({ message }) =>
      message.messageId.startsWith("tck-message-response") ? "Direct message response" : undefined,
    run: (task) => LONGEST_FIRST.find(([prefix]) => task.message.messageId.startsWith(prefix))?.[1](task),
  });
  const options: ServeOptions = {
    store: "memory",
    grpc: { port: 0 },
    ...(profile !== "minimal" && { auth: everyone, extendedCard: { description: "The extended card" } }),
    // The kit refuses 0.3 fields in a card, and sends one message id for different tasks.
    versions: ["1.0"],
    repeats: false,
    // It also registers a webhook at example.com, which must never be dialled.
    push: { only: ["localhost", "127.0.0.1"], allow: ["localhost"] },
  };
  return { agent, options };
}
