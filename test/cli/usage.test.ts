// Wrong command lines. They end before any call, so they run in this process.

import { expect, onTestFinished, test, vi } from "vitest";
import { runCommandLine } from "../../src/cli/program.ts";
import { tempFolder } from "../servers.ts";
import { startScriptedAgent } from "./agents.ts";

test.each([
  [["send", "--media-type", "text/plain", "--text", "a"], /must follow/],
  [["send", "--file", "gone.pdf"], /gone\.pdf: there is no such file/],
  [["send", "--data", "{bad"], /--data is not JSON/],
  [["send", "--data", "-", "--text", "-"], /Only one part/],
  [["send", "a", "--metadata", "[1]"], /--metadata must be a JSON object/],
  [["send", "a", "--async", "--stream"], /contradict/],
  [["send", "a", "--task-id", ""], /--task-id must be an id/],
  [["send", "a", "--timeout", "soon"], /--timeout must be a duration/],
  [["send", "a", "--history", "-1"], /--history must be a whole number/],
  [["send", "a", "--transport", "pigeon"], /--transport must be one of/],
  [["send", "a", "--svc-param", "a:b\r\nc:d"], /--svc-param must be a name and a value/],
  [["send", "a", "--bearr=hunter2"], /^Unknown option '--bearr'( \(Did you mean --bearer\?\))?$/],
  [["send", "--file", "file://elsewhere/a.pdf"], /names no file/],
  [["send", "--file", `${import.meta.filename}/a.pdf`], /a part of that path is not a folder/],
  [["send", "--file", "/dev/zero"], /over the limit of 32 MiB/],
  [["task", "list", "--since", "2026-02-31"], /--since must be a time/],
])("%j is a usage error, and sends nothing", async (args, message) => {
  const agent = await startScriptedAgent(() => ({}));
  const home = tempFolder();
  vi.stubEnv("XDG_CONFIG_HOME", home);
  vi.spyOn(process, "cwd").mockReturnValue(home);
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => void vi.restoreAllMocks().unstubAllEnvs());
  const status = await runCommandLine(["-o", "json", "-a", agent.url, ...args]);
  expect(JSON.parse(write.mock.calls.join("")).error).toEqual({
    code: "A2ACLI_ERR_USAGE",
    message: expect.stringMatching(message),
    hint: expect.stringMatching(/\w/),
    a2aCode: null,
  });
  expect([status, agent.requests.filter(({ method }) => method === "POST")]).toEqual([2, []]);
});
