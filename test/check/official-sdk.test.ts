import { expect, onTestFinished, test, vi } from "vitest";
import { checkAgent } from "../../src/check/index.ts";
import { startSdkAgent } from "../peers/sdk-agent.ts";
import { message, rpcClient } from "../servers.ts";
import { failures } from "./agents.ts";

async function start(version) {
  // The SDK logs each error that it answers with.
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const agent = await startSdkAgent({ version });
  onTestFinished(() => agent.close().then(() => logged.mockRestore()));
  return agent;
}

const FAULTS = [
  "version-patch: A2A-Version 1.0.99 got VERSION_NOT_SUPPORTED, not TASK_NOT_FOUND",
  "invalid-message: A message with no parts was accepted",
  "invalid-message: A message with a part without content was accepted",
  "invalid-message: A message with no role was accepted",
  "media-type: A file of the type application/x-parley-check was accepted",
];

test.each(["hello", "ask", "ping", "fail"])(
  "the SDK's faults are found, and no others, with %j",
  async (text) => {
    const report = await checkAgent((await start("1.0")).url, { parts: [{ text }] });
    expect(failures(report)).toEqual(
      ["JSONRPC", "HTTP+JSON", "GRPC"].flatMap((binding) =>
        FAULTS.map((fault) => `${binding} 1.0: ${fault}`),
      ),
    );
    expect(report.findings.find(({ rule }) => rule === "invalid-message")).toMatchObject({
      level: "MUST",
      section: "3.3.2",
    });
    expect(report.leftRunning).toEqual([]);
  },
);

test("each of those faults shows without the check", async () => {
  const url = `${(await start("1.0")).url}/rpc`;
  const file = { raw: "AA==", mediaType: "application/x-parley-check" };
  for (const fields of [{ parts: [] }, { parts: [{}] }, { role: undefined }, { parts: [file] }])
    expect(await rpcClient(url).send("hello", fields)).toHaveProperty("id");
  const patched = rpcClient(url, { "a2a-version": "1.0.99" });
  await expect(patched.send(message("hello"))).rejects.toMatchObject({ code: -32009 });
});

test.each(["hello", "ask"])("the SDK of 0.3 is held to 0.3, with %j", async (text) => {
  const report = await checkAgent((await start("0.3")).url, { parts: [{ text }] });
  expect(failures(report)).toEqual([
    "card: card-max-age: The card has no Cache-Control with a max-age",
    "JSONRPC 0.3: invalid-message: A message with no parts was accepted",
  ]);
  expect(report.findings.findLast(({ status }) => status === "failed")).toMatchObject({
    specification: "0.3",
    section: "8.1",
  });
});
