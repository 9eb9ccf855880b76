import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../servers.ts";
import { startSite } from "./agents.ts";
import { parley, startParley } from "./run.ts";

const AGENT = `import { defineAgent } from "parley-a2a";
export default defineAgent({ name: "Echo", description: "Echoes", run: (task) => "You said: " + task.text });`;
const LISTENING = /^Listening: (\S+)\n/;

function folderWith(source = AGENT, name = "agent.ts") {
  const cwd = tempFolder();
  writeFileSync(join(cwd, name), source);
  return cwd;
}

test("a file is served with nothing installed beside it, and its tasks outlive the process", async () => {
  const place = { cwd: folderWith(`\ufeff${AGENT.replace("\n", "\r\n")}`), env: { PORT: "0" } };
  const first = startParley(["serve", "agent.ts"], place);
  const id = (await parley(["send", "-a", await first.until(LISTENING), "hi"])).field("Task ID");
  first.child.kill("SIGTERM");
  expect((await first.ended).status).toBe(0);
  const url = await startParley(["serve", "agent.ts"], place).until(LISTENING);
  expect((await parley(["task", "get", id, "-a", url])).stdout).toContain("You said: hi");
});

test.each(["agent.ts", "agent.mjs"])("%s shares the running copy of the package", async (name) => {
  const source = `import { TurnAborted } from "parley-a2a";
    import { memoryStore } from "parley-a2a/server";
    export const options = { port: 0, store: memoryStore(), turnTimeout: 50 };
    export default { name: "A", description: "B", run: ({ signal }) => new Promise(() => {
      signal.onabort = () => console.log("Shared:", signal.reason instanceof TurnAborted);
    }) };`;
  const server = startParley(["serve", name], { cwd: folderWith(source, name) });
  await parley(["send", "-a", await server.until(LISTENING), "hi"]);
  expect(await server.until(/Shared: (\w+)\n/)).toBe("true");
});

test("flags and the environment go before the file's options", async () => {
  const cwd = folderWith(`${AGENT}\nexport const options = { port: -1, store: "file.db" };`);
  await parley(["keys", "generate"], { cwd });
  const env = { PARLEY_API_KEYS: "alice:alice-key-0001", PARLEY_STORE: "memory" };
  const flags = "--port 0 --grpc-port 0 --signing-key signing-key.json --allow-webhook 127.0.0.1".split(" ");
  const url = await startParley(["serve", "agent.ts", ...flags], { cwd, env }).until(LISTENING);
  const card = await parley(["card", "get", "-a", url, "--trust", "signing-key.public.json"], { cwd });
  expect(card.stdout).toMatch(/Signature: verified.*Interface: GRPC.*API key in the header X-API-Key/s);
  const listener = startParley(["webhook", "listen"]);
  const webhook = (await listener.until(/(--webhook .*)\n/)).split(" ");
  await parley(["send", "-a", url, "hi", "--api-key", "alice-key-0001", ...webhook]);
  await listener.until(/You said: hi.*State: COMPLETED/s);
  expect(existsSync(join(cwd, "file.db"))).toBe(false);
});

test.each([
  ["a missing file", AGENT, ["gone.ts"], /gone\.ts: there is no such file/],
  ["a syntax error", "export default {{", ["agent.ts"], /Cannot load agent\.ts: .*agent\.ts:1/],
  ["a missing import", 'import "gone"', ["agent.ts"], /Cannot find module 'gone'/],
  ["no export", "setInterval(() => {}, 1000); export const a = 1", ["agent.ts"], /exports no agent/],
  ["a bad agent", 'export default { name: "A" }', ["agent.ts"], /it does nothing/],
  ["an unwritable store", AGENT, ["agent.ts", "--store", "agent.ts/tasks.db"], /Cannot open the store/],
  ["an open host", AGENT, ["agent.ts", "--host", "0.0.0.0"], /--no-auth/],
  ["a bad port", AGENT, ["agent.ts", "--port", "http"], /--port must be a whole number/],
])("%s gives one line and a hint", async (_name, source, args, message) => {
  const { status, stderr } = await parley(["serve", ...args], {
    cwd: folderWith(source),
    env: { PORT: "0" },
  });
  expect(status).not.toBe(0);
  expect(stderr).toMatch(/^Error: .*\nHint: .*\n$/);
  expect(stderr).toMatch(message);
});

test("a store that cannot be opened names its flag", async () => {
  const args = ["serve", "agent.ts", "--port", "0", "--store", "agent.ts/tasks.db"];
  expect((await parley(args, { cwd: folderWith() })).stderr).toMatch(/^Error: .*\nHint: --store .*\n$/);
});

test("a taken port gives one line and a hint", async () => {
  const { port } = await startSite(() => {});
  const { status, stderr } = await parley(["serve", "agent.ts", "--port", `${port}`], { cwd: folderWith() });
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^Error: .*the port is taken.*\nHint: .*--port.*\n$/),
  ]);
});

test("the demo agent shows a stream, a file and a list", async () => {
  const cwd = tempFolder();
  const reach = ["-a", await startParley(["demo-server", "--port", "0"]).until(LISTENING)];
  expect((await parley(["send", ...reach, "count"])).stdout).toContain("One, two, three, four, five.");
  const id = (await parley(["send", ...reach, "file"])).field("Task ID");
  await parley(["task", "download", id, ...reach], { cwd });
  expect(readFileSync(join(cwd, "artifacts/hello.txt"), "utf8")).toBe("Hello from a file\n");
  expect((await parley(["task", "list", ...reach, "--since", "1h"])).field("Total")).toBe("2");
});
