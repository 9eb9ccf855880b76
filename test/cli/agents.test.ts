// The same commands against Parley and against an agent on the official SDK.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { foldAll, tempFolder, textOfTask } from "../servers.ts";
import { AGENTS, startOfficialAgent } from "./agents.ts";
import { MAIN, parley, startParley } from "./run.ts";

describe.each(AGENTS)("against $name", ({ start }) => {
  test.each([
    ["jsonrpc", "JSONRPC"],
    ["Http+Json", "HTTP+JSON"],
    ["GRPC", "GRPC"],
  ])("%s gives the same results and errors", async (transport, binding) => {
    const reach = ["-a", (await start()).url, "--transport", transport];
    const sent = await parley(["send", ...reach, "--text", "hi", "-o", "json", "--debug"]);
    expect(sent.stderr).toContain(`Interface: ${binding} 1.0`);
    const { task } = sent.json();
    expect([sent.status, task.status.state, textOfTask(task)]).toEqual([
      0,
      "TASK_STATE_COMPLETED",
      "echo: hi",
    ]);

    const got = await parley(["task", "get", task.id, ...reach]);
    expect(got.stdout).toBe(
      `Task ID: ${task.id}\nContext ID: ${task.contextId}\nState: COMPLETED\n` +
        `Artifact: ${task.artifacts[0].artifactId}\nText:\n  echo: hi\n\n`,
    );
    const missing = await parley(["task", "get", "nope", ...reach, "-o", "json"]);
    expect(missing.status).toBe(1);
    expect(missing.json().error).toMatchObject({ code: "TaskNotFoundError", a2aCode: -32001 });
  });

  test("the printed command continues a paused task", async () => {
    const asked = await parley(["send", "-a", (await start()).url, "ask"]);
    expect([asked.status, asked.field("State")]).toEqual([0, "INPUT_REQUIRED"]);
    expect(asked.stdout).toContain("Text:\n  Which dates?\n");
    const command = asked.field("Resume").replace("<reply>", "in May").replace("parley", '"$0" "$1"');
    const cwd = tempFolder();
    const { stdout } = await promisify(execFile)("sh", ["-c", command, process.execPath, MAIN], {
      cwd,
      env: { HOME: cwd, PATH: process.env.PATH },
    });
    expect(stdout).toContain(`Task ID: ${asked.field("Task ID")}\n`);
    expect(stdout).toContain("  echo: in May\n");
  });

  test("a failed task and a direct message both exit 0", async () => {
    const { url } = await start();
    const failed = await parley(["send", "-a", url, "fail"]);
    expect([failed.status, failed.field("State")]).toEqual([0, "FAILED"]);
    expect(failed.stderr).toBe("Warning: The task ended as FAILED\n");
    const direct = await parley(["send", "-a", url, "ping", "--stream", "-o", "json"]);
    expect(direct.status).toBe(0);
    expect(direct.lines()).toMatchObject([{ message: { parts: [{ text: "pong" }] } }]);
  });

  test("a stream is JSON Lines, or text that ends with the ids", async () => {
    const { url } = await start();
    const events = (await parley(["send", "-a", url, "stream 3", "--stream", "-o", "json"])).lines();
    expect(events[0]).toHaveProperty("task");
    expect(events.at(-1).statusUpdate.status.state).toBe("TASK_STATE_COMPLETED");
    expect(textOfTask(foldAll(events))).toBe("0 1 2 ");
    const { stdout } = await parley(["send", "-a", url, "stream 3", "--stream"]);
    expect(stdout).toMatch(/Text:\n {2}0 1 2 \n\nTask ID: \S+\nContext ID: \S+\nState: COMPLETED\n$/);
  });

  test("a task that was not waited for can be polled, followed and listed", async () => {
    const agent = await start();
    const reach = ["-a", agent.url];
    const { id, contextId } = (await parley(["send", ...reach, "hold", "--async", "-o", "json"])).json().task;
    const polling = startParley([
      "task",
      "get",
      id,
      ...reach,
      "--wait",
      "--poll-interval",
      "50ms",
      "-o",
      "json",
    ]);
    const following = startParley(["task", "subscribe", id, ...reach, "--stream", "-o", "json"]);
    await following.until(/held/);
    agent.release();
    expect(textOfTask((await polling.ended).json())).toBe("held released");
    expect(textOfTask(foldAll((await following.ended).lines()))).toBe("held released");

    await parley(["send", ...reach, "fail", "--context-id", contextId]);
    const listed = await parley(["task", "list", ...reach, "--status", "completed", "-o", "json"]);
    expect(listed.json().tasks.map((task) => task.id)).toEqual([id]);
    const all = await parley([
      "task",
      "list",
      ...reach,
      "--page-size",
      "1",
      "--all",
      "--stream",
      "-o",
      "json",
    ]);
    expect(all.lines().map((task) => task.contextId)).toEqual([contextId, contextId]);
  });

  test("an interrupted wait keeps the id, and the task can then be cancelled twice", async () => {
    const reach = ["-a", (await start()).url];
    const sending = startParley(["send", ...reach, "hold", "--stream"]);
    await sending.until(/held/);
    sending.child.kill("SIGINT");
    const { status, field, stderr } = await sending.ended;
    expect([status, stderr]).toEqual([130, expect.stringContaining(field("Task ID"))]);
    const cancel = ["task", "cancel", field("Task ID"), ...reach];
    expect((await parley(cancel)).field("State")).toBe("CANCELED");
    expect((await parley([...cancel, "-o", "json"])).json().status.state).toBe("TASK_STATE_CANCELED");
  });

  test("a rejected task id starts no new task", async () => {
    const agent = await start();
    const { status, stderr } = await parley(["send", "-a", agent.url, "--task-id", "nope", "hi"]);
    expect([status, agent.received]).toEqual([1, []]);
    expect(stderr).toMatch(/TaskNotFoundError.*\nHint: .*--debug/);
  });

  test("webhooks are made, read, delivered and removed", async () => {
    const agent = await start();
    const reach = ["-a", agent.url, "-o", "json"];
    const listener = startParley(["webhook", "listen", "--webhook-token", "t0ken", "-o", "json"]);
    const hook = await listener.until(/Listening: (\S+)/);
    const { id } = (await parley(["send", ...reach, "hold", "--async"])).json().task;
    const config = (...words) => parley(["task", "push-config", ...words, ...reach]);
    await config("create", id, hook, "--id", "kept", "--webhook-token", "t0ken");
    await config("create", id, `${hook}other`, "--id", "dropped");
    expect((await config("get", id, "kept")).json()).toMatchObject({ taskId: id, url: hook });
    expect((await config("delete", id, "dropped")).status).toBe(0);
    expect((await config("list", id)).json().configs).toMatchObject([{ id: "kept" }]);
    agent.release();
    const line = await listener.until(/^(.*TASK_STATE_COMPLETED.*)\n/m);
    expect(JSON.parse(line).statusUpdate.taskId).toBe(id);
  });

  test("a piped chat carries its context and its paused task", async () => {
    const chat = await parley(["chat", "-a", (await start()).url, "-o", "json"], {
      input: "\ufeffask\r\nin May\r\n\r\nthanks",
    });
    const [asked, answered, next] = chat.lines().map(({ task }) => task);
    expect([answered.id, textOfTask(answered)]).toEqual([asked.id, "echo: in May"]);
    expect([next.contextId, next.id === asked.id]).toEqual([asked.contextId, false]);
  });
});

test("an agent that offers only 0.3 is used, with a note", async () => {
  const { url } = await startOfficialAgent({ version: "0.3" });
  const sent = await parley(["send", "-a", url, "hi", "-o", "json"]);
  expect(textOfTask(sent.json().task)).toBe("echo: hi");
  expect(sent.stderr).toMatch(/^Note: .*A2A 0\.3/);
  const pinned = await parley(["send", "-a", url, "hi", "--a2a-version", "1.0", "-o", "json"]);
  expect([pinned.status, pinned.json().error.code]).toEqual([1, "VersionNotSupportedError"]);
});

test("an agent that does not stream is polled under --stream", async () => {
  const { url } = await startOfficialAgent({ card: { capabilities: {} } });
  const sent = await parley(["send", "-a", url, "hi", "--stream", "-o", "json"]);
  expect(textOfTask(foldAll(sent.lines()))).toBe("echo: hi");
});
