import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startServer, tempFolder } from "../servers.ts";
import { startParleyAgent, startScriptedAgent, taskWith } from "./agents.ts";
import { parley, startParley } from "./run.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what must not be printed
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202e]/;
const HOSTILE = "a\u001b]0;title\u0007\u009b2J\rb\u202e\n\nState: FORGED";

test("parts keep their order, and a media type binds to the part before it", async () => {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "report.pdf"), Buffer.from([0, 255]));
  writeFileSync(join(cwd, "blob"), "x");
  writeFileSync(join(cwd, "data.json"), '\ufeff{\r\n  "city": "Zürich"\r\n}\r\n');
  const { url, received } = await startParleyAgent();
  const parts =
    "--file report.pdf --text --debug --file blob --media-type text/csv --data data.json --data -";
  const args = [
    "send",
    "-a",
    url,
    ...parts.split(" "),
    "--file",
    "https://files.example/a.png",
    "first",
    "words",
  ];
  await parley([...args, "--metadata", '{"k":[1]}'], { cwd, input: "[1]" });
  expect(received[0].metadata).toEqual({ k: [1] });
  expect(received[0].parts).toEqual([
    { text: "first words" },
    { raw: "AP8=", filename: "report.pdf", mediaType: "application/pdf" },
    { text: "--debug" },
    { raw: "eA==", filename: "blob", mediaType: "text/csv" },
    { data: { city: "Zürich" } },
    { data: [1] },
    { url: "https://files.example/a.png", filename: "a.png", mediaType: "image/png" },
  ]);
});

test("piped text is the message, and an open pipe is not waited for when there is another", async () => {
  const { url, received } = await startParleyAgent();
  await parley(["send", "-a", url], { input: "two\nlines\n" });
  await parley(["-a", url, "send", "typed"], { input: false });
  expect(received.map(({ parts }) => parts)).toEqual([[{ text: "two\nlines" }], [{ text: "typed" }]]);
});

test("a message id that is used again runs once", async () => {
  const { url, received } = await startParleyAgent();
  const args = ["send", "-a", url, "book", "--message-id", crypto.randomUUID()];
  expect((await parley(args)).field("Task ID")).toBe((await parley(args)).field("Task ID"));
  expect(received).toHaveLength(1);
});

test("with no words and an empty pipe, there is nothing to send", async () => {
  const { status, stderr } = await parley(["send", "-a", (await startScriptedAgent(() => ({}))).url]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("nothing to send")]);
});

test("a time-out exits 5, and its error is the last line of a stream", async () => {
  const { url } = await startParleyAgent();
  const { status, lines } = await parley([
    "send",
    "-a",
    url,
    "hold",
    "--timeout",
    "3",
    "--stream",
    "-o",
    "json",
  ]);
  expect([status, lines().at(-1).error.code]).toEqual([5, "A2ACLI_ERR_TIMEOUT"]);
  expect(lines().at(-1).error.hint).toContain(`parley task get --wait -a ${url} ${lines()[0].task.id}`);
});

test("a version that the agent lacks is signalled, and refused", async () => {
  const { url } = await startParleyAgent();
  const { json } = await parley(["send", "-a", url, "hi", "--a2a-version", "9.9", "-o", "json"]);
  expect(json().error.code).toBe("VersionNotSupportedError");
});

test("a transport that the card lacks is skipped, and service parameters are headers", async () => {
  const agent = await startScriptedAgent(() => ({ result: { task: taskWith([{ text: "ok" }]) } }));
  const flags = ["--transport", "grpc", "--svc-param", "X-Trace:a:b", "--extension", "urn:x"];
  expect((await parley(["send", "-a", agent.url, "hi", ...flags])).field("State")).toBe("COMPLETED");
  expect(agent.requests.at(-1).headers).toMatchObject({
    "x-trace": "a:b",
    "a2a-extensions": "urn:x",
    "a2a-version": "1.0",
  });
});

test("service parameters reach another origin only with --allow-origin", async () => {
  const { url, server } = await startServer({ run: () => "ok" }, { grpc: { port: 0 } });
  const send = ["send", "-a", url, "hi", "--transport", "grpc", "--svc-param", "x-pin:4711"];
  const origin = `http://127.0.0.1:${server.grpcPort}`;
  expect((await parley(send)).stderr).toContain(`--allow-origin ${origin}`);
  expect((await parley([...send, "--allow-origin", origin])).field("State")).toBe("COMPLETED");
});

test("every kind of part is rendered, and an answer that is only in the history too", async () => {
  const parts = [{ data: { a: 1 } }, { raw: "aGk=", filename: "a.txt" }, { url: "https://x.example/b" }];
  const history = [{ messageId: "m", role: "ROLE_AGENT", parts: [{ text: "only here" }] }];
  const { url } = await startScriptedAgent(({ params }) => ({
    result: params.id === "t1" ? taskWith(parts) : taskWith([], { artifacts: undefined, history }),
  }));
  expect((await parley(["task", "get", "t1", "-a", url])).stdout).toContain(
    'Data:\n  {\n    "a": 1\n  }\n\nFile: a.txt (unknown type, 2 bytes)\nFile: unnamed (unknown type, https://x.example/b)\n',
  );
  expect((await parley(["task", "get", "t2", "-a", url])).stdout).toContain("Text:\n  only here\n");
});

test("what an agent sends stays text", async () => {
  const id = "$(x)';\u001b[2J";
  const message = { messageId: "m", role: "ROLE_AGENT", parts: [{ text: HOSTILE }] };
  const parts = [{ text: HOSTILE }, { data: { [HOSTILE]: HOSTILE } }, { raw: "", filename: HOSTILE }];
  const task = taskWith(parts, { id, status: { state: "TASK_STATE_INPUT_REQUIRED", message } });
  const { url } = await startScriptedAgent(
    ({ method }) =>
      method === "SendMessage" ? { result: { task } } : { error: { code: -32001, message: HOSTILE } },
    { name: HOSTILE },
  );
  for (const command of ["send hi --verbose --debug", "send hi --stream", "card get", "task get t --debug"]) {
    const { stdout, stderr } = await parley([...command.split(" "), "-a", url]);
    expect(stdout + stderr).toContain("FORGED");
    expect(stdout + stderr).not.toMatch(CONTROLS);
    expect(stdout).not.toMatch(/^State: FORGED/m);
  }
  const { stdout, stderr, json } = await parley(["send", "hi", "-a", url, "-o", "json"]);
  expect(stdout).not.toMatch(CONTROLS);
  expect(json().task).toEqual(task);
  expect(stderr).toContain(String.raw`--task-id '$(x)'\'';\u001b[2J' "<reply>"`);
});

test("a closed pipe ends quietly", async () => {
  const agent = await startParleyAgent();
  const sending = startParley(["send", "-a", agent.url, "hold", "--stream"]);
  await sending.until(/held/);
  sending.child.stdout.destroy();
  agent.release();
  expect(await sending.ended).toMatchObject({ status: 0, stderr: "" });
});

test("pages that go round in a circle end the list", async () => {
  const page = { tasks: [], nextPageToken: "again", pageSize: 1, totalSize: 1 };
  const { url } = await startScriptedAgent(() => ({ result: page }));
  const { json } = await parley(["task", "list", "--all", "-a", url, "-o", "json"]);
  expect(json().error.code).toBe("InvalidAgentResponseError");
});

test("a wait goes on through an unknown state", async () => {
  let polls = 0;
  const { url } = await startScriptedAgent(() => ({
    result: taskWith([{ text: "ok" }], ++polls < 10 && { status: { state: "TASK_STATE_UNSPECIFIED" } }),
  }));
  const waited = await parley(["task", "get", "t1", "-a", url, "--wait", "--poll-interval", "10ms"]);
  expect([waited.field("State"), polls]).toEqual(["COMPLETED", 10]);
});

test("an invalid answer ends a wait through an unknown state", async () => {
  let polls = 0;
  const { url } = await startScriptedAgent(() => ({
    result: ++polls < 3 ? taskWith([{ text: "ok" }], { status: { state: "TASK_STATE_UNSPECIFIED" } }) : 7,
  }));
  const flags = ["--wait", "--poll-interval", "10ms", "-o", "json"];
  const { json } = await parley(["task", "get", "t1", "-a", url, ...flags]);
  expect(json().error.code).toBe("InvalidAgentResponseError");
});
