import { exec } from "node:child_process";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { tempFolder } from "../servers.ts";
import { parley, startParley } from "./run.ts";

test("the project installs, passes its test and serves, after it has been moved", {
  timeout: 300_000,
}, async () => {
  const parent = tempFolder();
  expect((await parley(["init", "My Agent"], { cwd: parent })).field("Next")).toContain("cd 'My Agent'");
  const cwd = join(parent, "moved");
  renameSync(join(parent, "My Agent"), cwd);
  await promisify(exec)("npm install --prefer-offline --no-audit --no-fund", { cwd });
  expect((await promisify(exec)("npm test", { cwd })).stdout).toContain("1 passed");

  const main = join(cwd, "node_modules/.bin/parley");
  const { scripts } = JSON.parse(readFileSync(join(cwd, "package.json"), "utf8"));
  const server = startParley(scripts.start.split(" ").slice(1), { cwd, main, env: { PORT: "0" } });
  const url = await server.until(/^Listening: (\S+)\n/);
  expect((await parley(["chat", "-a", url], { main, input: "Hi\nAda\n" })).stdout).toContain("Hello, Ada!");
  // An installed package has no sources, and still starts a project.
  expect((await parley(["init"], { main })).status).toBe(0);
});

test("a folder that has a project is left as it is", async () => {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "package.json"), "{}");
  const { status, stderr } = await parley(["init"], { cwd });
  expect([status, readdirSync(cwd)]).toEqual([2, ["package.json"]]);
  expect(stderr).toContain("already has package.json");
});
