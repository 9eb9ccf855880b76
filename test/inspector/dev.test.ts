import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { tempFolder } from "../servers.ts";
import { inBrowser, inspect, SHOWCASE, startInspector } from "./browser.ts";

const agentFile = (run: string, before = "") => `import { defineAgent } from "parley-a2a";
${before}
export default defineAgent({ name: "Draft", description: "Changes", run: ${run} });`;

function project(files: Record<string, string>) {
  const cwd = tempFolder();
  /** Saves as many editors do, by replacing the file. */
  const save = (name: string, text: string) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, `${name}~`), text);
    renameSync(join(cwd, `${name}~`), join(cwd, name));
  };
  for (const [name, text] of Object.entries(files)) save(name, text);
  return { cwd, save };
}

const answers = (url: string) =>
  expect.poll(async () => (await (await connect(url, { retries: 0 })).send("hi")).text, { timeout: 20_000 });

test.each([
  ["lib/word.ts", (word) => `export default "${word}" as string;`],
  ["lib/word.mjs", (word) => `export default "${word}";`],
  ["lib/word.cjs", (word) => `module.exports = "${word}";`],
  ["lib/word.json", (word) => `{ "text": "${word}" }`],
])("dev reloads when the imported %s is saved", async (name, source) => {
  const { cwd, save } = project({
    "agent.ts": agentFile("() => word.text ?? word", `import word from "./${name}";`),
    [name]: source("one"),
  });
  const { url } = await startInspector(["dev", "agent.ts", "--store", "memory"], { cwd });
  await answers(url).toBe("one");
  for (const word of ["two", "three"]) {
    save(name, source(word));
    await answers(url).toBe(word);
  }
});

test("dev waits for an import that is missing, and then for one that is broken", async () => {
  const { cwd, save } = project({ "agent.ts": agentFile("() => word", 'import word from "./lib/word.ts";') });
  const { url, until } = await startInspector(["dev", "agent.ts", "--store", "memory"], { cwd });
  await until(/Error: Cannot load agent.ts: Cannot find module/);
  save("lib/word.ts", "export default (;");
  await until(/Unexpected token/);
  save("lib/word.ts", "\nexport default missing;");
  await until(/missing is not defined, at .*word\.ts:2/);
  save("lib/word.ts", 'export default "mended";');
  await answers(url).toBe("mended");
});

test("a turn that is running finishes on the version that it began on, and gRPC follows the reload", async () => {
  const waits = `async (task) => { await task.progress("old"); await new Promise((go) => { globalThis.go = go; }); return "old"; }`;
  const { cwd, save } = project({ "agent.ts": agentFile(waits) });
  const { url, until, child, ended } = await startInspector(["dev", "agent.ts", "--grpc-port", "0"], { cwd });
  const stream = (await connect(url)).stream("hi");
  for await (const { statusUpdate } of stream) if (statusUpdate?.status.message) break;
  save("agent.ts", agentFile(`() => { globalThis.go(); return "new"; }`));
  await until(/Reloaded/);
  expect((await (await connect(url, { binding: "GRPC", cache: false })).send("hi")).text).toBe("new");
  expect((await stream.result).text).toBe("old");
  child.kill("SIGINT");
  expect((await ended).status).toBe(0);
});

test("dev outlives what the agent's code leaves uncaught", async () => {
  const { cwd } = project({
    "agent.ts": agentFile(`() => { Promise.reject(new Error("Forgotten")); return "fine"; }`),
  });
  const { url, until } = await startInspector(["dev", "agent.ts", "--store", "memory"], { cwd });
  await answers(url).toBe("fine");
  await until(/Forgotten/);
  await answers(url).toBe("fine");
});

inBrowser("parley dev", () => {
  test("shows a file's error on the page, reloads on save, and keeps a paused task", async () => {
    const { cwd, save } = project({ "agent.ts": "export default {{" });
    const { page, say, answer, child } = await inspect(["dev", "agent.ts", "--store", "memory"], { cwd });
    await page.getByRole("alert").getByText("agent.ts did not load").waitFor();
    save("agent.ts", agentFile(`(task) => task.ask("Which dates?")`));
    await say("hi", "Which dates?");

    save("agent.ts", agentFile("42"));
    await page.getByRole("alert").getByText("still served").waitFor();
    save("agent.ts", agentFile('(task) => "Heard " + task.history[0].parts[0].text'));
    await page.getByRole("alert").waitFor({ state: "detached" });
    await say("December", "Heard hi");
    await answer.getByText("Completed").waitFor();

    child.kill("SIGTERM");
    await page.getByRole("alert").getByText("The inspector has stopped").waitFor();
  });

  test("shows what a handler threw, and calls an agent with keys by the first", async () => {
    const { say, answer, page } = await inspect([...SHOWCASE, "--grpc-port", "0"], {
      env: { PARLEY_API_KEYS: "alice:key-of-alice-123456,bob:key-of-bob-12345678" },
    });
    await say("throw", "Failed");
    await answer.getByText(/The database is down.*agent\.ts:\d+/s).waitFor();
    await page.getByLabel("Interface").selectOption("gRPC 1.0");
    await say("hello", "You said: hello");
  });

  test("offers each agent of a file that has several", async () => {
    const source = `const agent = (name) => ({ name, description: name, run: () => "I am " + name });
export default { ann: agent("Ann"), bo: agent("Bo") };`;
    const { page, say, go } = await inspect(
      ["dev", "agents.ts", "--store", "memory"],
      project({ "agents.ts": source }),
    );
    await say("hi", "I am Ann");
    await page.getByRole("combobox", { name: "Agent" }).selectOption("bo");
    await page.getByRole("heading", { name: "Talk to Bo" }).waitFor();
    await go("Tasks");
    await page.getByText("No tasks yet").waitFor();
    await go("Conversation");
    await say("hi", "I am Bo");
  });
});
