// Parley's client against the servers of the official JavaScript SDK, 1.3 and 0.3.

import { describe, onTestFinished, vi } from "vitest";
import { scenarios, WAYS } from "../client/scenarios.ts";
import { startSdkAgent } from "../peers/sdk-agent.ts";

// The SDKs print each error that they answer with.
for (const level of ["error", "warn", "info"]) vi.spyOn(console, level).mockImplementation(() => {});

describe.each(WAYS)("%s %s", (binding, version) => {
  async function start() {
    const peer = await startSdkAgent({ version });
    onTestFinished(peer.close);
    return peer;
  }
  scenarios(start, binding, version);
});
