// Parley's client against the servers of the official JavaScript SDK, 1.3 and 0.3.

import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../src/client/index.ts";
import { all, scenarios, WAYS } from "../client/scenarios.ts";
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

  test("a stream that is given up for its silence is resumed without loss", async () => {
    const peer = await start();
    const observe = ({ operation, type }) =>
      operation === "SubscribeToTask" && type === "frame" && peer.release();
    const agent = await connect(peer.url, { binding, observe, timeout: 500, cache: false });
    expect((await all(agent.stream("hold").text())).join("")).toBe("held released");
    expect(peer.received).toHaveLength(1);
  });
});
