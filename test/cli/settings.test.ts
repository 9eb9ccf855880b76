import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../servers.ts";
import { startScriptedAgent, taskWith } from "./agents.ts";
import { parley } from "./run.ts";

function homeWith(files) {
  const home = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content);
  }
  return home;
}

const settings = async (place, ...flags) =>
  (await parley(["config", "show", "-o", "json", ...flags], place)).json().settings;

test("a flag goes before the environment, the nearest file and the global one", async () => {
  const lines = (names, value) => names.map((name) => `A2ACLI_${name}=${value}`).join("\n");
  const home = homeWith({
    ".config/a2a-cli/.env": lines(["SKILL", "TASK_ID", "CONTEXT_ID", "AGENT_CARD"], "global"),
    "project/.env": lines(["SKILL", "TASK_ID", "CONTEXT_ID"], "local"),
    "project/deep/.env/pyvenv.cfg": "",
    "named.env": lines(["SKILL"], "named"),
  });
  const place = {
    cwd: join(home, "project/deep"),
    env: { HOME: home, A2ACLI_SKILL: "env", A2ACLI_TASK_ID: "env" },
  };
  expect(await settings(place, "--skill", "flag")).toMatchObject({
    skill: { value: "flag", source: "flag" },
    "task-id": { value: "env", source: "environment A2ACLI_TASK_ID" },
    "context-id": { value: "local", source: `file ${join(home, "project/.env")}` },
    "agent-card": { value: "global", source: `file ${join(home, ".config/a2a-cli/.env")}` },
    timeout: { value: null, source: "default" },
  });
  expect(await settings(place, "--config", join(home, "named.env"))).toMatchObject({
    skill: { value: "env" },
    "context-id": { value: "global" },
  });
});

test("a file saved on Windows, among another program's settings, reads the same", async () => {
  const lines = [
    "\ufeffA2ACLI_SKILL=é",
    "# note",
    "stray words",
    'export A2ACLI_TASK_ID = "a b" # why',
    "A2ACLI_ASYNC=1",
  ];
  expect(await settings({ cwd: homeWith({ ".env": `${lines.join("\r\n")}\r\n` }) })).toMatchObject({
    skill: { value: "é" },
    "task-id": { value: "a b" },
    async: { value: "true" },
  });
});

test("another encoding is refused where it touches a setting, and passed over where it does not", async () => {
  const show = (bytes) => parley(["config", "show"], { cwd: homeWith({ ".env": bytes }) });
  expect((await show(Buffer.from("# café\nA2ACLI_SKILL=a", "latin1"))).field("skill")).toMatch(/^a /);
  for (const encoding of ["latin1", "utf16le"])
    expect((await show(Buffer.from("A2ACLI_SKILL=café", encoding))).stderr).toContain("is not UTF-8");
  expect((await show("A2ACLI_SKILL: a")).stderr).toContain('has no "="');
});

test("a bad setting is named with its file, and secrets are never shown", async () => {
  const cwd = homeWith({ ".env": "A2ACLI_OUTPUT=yaml" });
  const { status, stderr } = await parley(["config", "show"], { cwd });
  expect([status, stderr]).toEqual([
    2,
    expect.stringContaining(`A2ACLI_OUTPUT in ${join(cwd, ".env")} must be`),
  ]);
  const env = { A2ACLI_BEARER: "hunter2", A2ACLI_SVC_PARAM: "x-a:hunter2,x-b:hunter2" };
  const shown = await parley(["config", "show", "-a", "https://me:hunter2@agent.example"], { env });
  expect(shown.stdout).toContain("svc-param: x-a:***, x-b:***");
  expect(shown.stdout).not.toContain("hunter2");
});

test("a file's secret goes only to the agent that the file names, and --stream is never a setting", async () => {
  const answer = () => ({ result: { task: taskWith([{ text: "ok" }]) } });
  const [ours, other] = [await startScriptedAgent(answer), await startScriptedAgent(answer)];
  const file = [`AGENT_CARD=${ours.url}`, "BEARER=t0ken", "OUTPUT=json", "STREAM=true"];
  const cwd = homeWith({ ".env": file.map((line) => `A2ACLI_${line}\n`).join("") });
  expect((await parley(["send", "hi"], { cwd })).stdout).toMatch(/^\{\n {2}"task"/);
  expect(ours.requests.at(-1).headers.authorization).toBe("Bearer t0ken");
  expect((await parley(["send", "hi", "-a", other.url], { cwd })).stderr).toContain(
    "is not sent to this agent",
  );
  expect(other.requests.at(-1).headers.authorization).toBeUndefined();
});
