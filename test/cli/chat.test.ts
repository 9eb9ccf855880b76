// Drives `chat` in a real terminal, which tmux provides.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../servers.ts";
import { startOfficialAgent, startParleyAgent } from "./agents.ts";
import { MAIN } from "./run.ts";

async function openChat(url, redirect = "") {
  const cwd = tempFolder();
  const options = { cwd, env: { PATH: process.env.PATH, HOME: cwd, LANG: "C.UTF-8", SHELL: "/bin/sh" } };
  const tmux = async (...args) =>
    (await promisify(execFile)("tmux", ["-S", join(cwd, "socket"), ...args], options)).stdout;
  const script = `"$0" "$1" chat -a "$2" ${redirect}; echo "Exit: $?"; read _`;
  await tmux("new", "-d", "-x", "200", "-y", "50", "sh", "-c", script, process.execPath, MAIN, url);
  onTestFinished(() => tmux("kill-server"));
  return {
    tmux,
    keys: (...keys) => tmux("send-keys", ...keys),
    shows: (pattern, ...flags) =>
      expect
        .poll(async () => (await tmux("capture-pane", "-p", ...flags)).trimEnd(), { timeout: 20_000 })
        .toMatch(pattern),
  };
}

test.each([
  ["Parley", startParleyAgent],
  ["the official SDK", startOfficialAgent],
])("with %s, a person answers, cancels and leaves", async (_name, start) => {
  const agent = await start();
  const { keys, shows } = await openChat(agent.url);
  await shows(/you ›$/);
  await keys("ask", "Enter");
  await shows(/you › ask\nWhich dates\?\n\nanswer ›$/);
  await shows("\u001b[33mWhich dates?", "-e");
  await keys("in May", "Enter");
  await shows(/answer › in May\necho: in May\n\nyou ›$/);
  expect(agent.received[1].taskId).toBeDefined();
  await keys("hold", "Enter");
  await shows(/\nheld$/);
  await keys("C-c");
  await shows(/held\n\[CANCELED\]\n\nyou ›$/);
  await keys("half a thought", "C-c", "C-d");
  await shows(/\n\nResume: parley chat -a \S+ --context-id \S+\nExit: 0$/);
});

test("a paste is one message, and an error does not end the chat", async () => {
  const agent = await startParleyAgent();
  const { tmux, keys, shows } = await openChat(agent.url);
  await shows(/you ›$/);
  await keys("/file gone.pdf", "Enter");
  await shows(/no such file\nHint: .*\n\nyou ›$/);
  await tmux("set-buffer", "one\ntwo\nthree");
  await tmux("paste-buffer", "-p");
  await keys("Enter");
  await shows(/echo: one\ntwo\nthree\n\nyou ›$/);
  expect(agent.received).toHaveLength(1);
});

test("with its output in a file, chat does not wait for a person", async () => {
  const { shows } = await openChat((await startParleyAgent()).url, "> out.txt");
  await shows(/Exit: 2$/);
});
