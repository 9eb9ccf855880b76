import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { importPeer } from "./peer.ts";

const missing = async () => createRequire(import.meta.url)("@parley-test/absent");

test("a missing peer gives the command that installs it", async () => {
  await expect(importPeer("@parley-test/absent@6", "agentTools", missing)).rejects.toThrow(
    'agentTools needs the package "@parley-test/absent". Install it with: npm install @parley-test/absent@6',
  );
});

test("a peer that is there, but cannot load, gives its own error", async () => {
  await expect(importPeer("ai", "agentTools", missing)).rejects.toMatchObject({ code: "MODULE_NOT_FOUND" });
});
