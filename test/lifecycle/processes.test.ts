import { fork } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { foldAll, freshStore, gate, message, rpcClient, textOfTask } from "../servers.ts";

const script = new URL("killed-server.js", import.meta.url).pathname;

/** `fileSizeKb` stands in for a full disk: a write past it fails. */
async function startProcess(options, fileSizeKb = undefined) {
  const limited = {
    execPath: "bash",
    execArgv: ["-c", `ulimit -f ${fileSizeKb}; exec "$@"`, "-", process.execPath],
  };
  const child = fork(script, [JSON.stringify(options)], fileSizeKb ? limited : { execArgv: [] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  const [url] = await once(child, "message");
  return { child, exited, ...rpcClient(url) };
}

const isActive = ({ status }) => /SUBMITTED|WORKING/.test(status.state);
const settled = (node, ids, timeout) =>
  vi.waitFor(
    async () => {
      const tasks = await Promise.all(ids.map(node.get));
      expect(tasks.filter(isActive)).toEqual([]);
      return tasks;
    },
    { timeout, interval: 250 },
  );

test("after SIGKILL under load, with default settings, all that was acknowledged is there and nothing stays WORKING", async () => {
  const store = freshStore("sqlite");
  const first = await startProcess({ store, listAnonymousTasks: true });
  /** By id: the message's text, and the last that the caller was told. */
  const told = new Map();
  const enough = gate();
  const callers = Array.from({ length: 24 }, async (_, caller) => {
    for (let count = 0; ; count++) {
      const text = caller % 4 === 0 ? "ask" : `message ${count} of caller ${caller}`;
      if (caller % 4 === 1) {
        const stream = await first.stream(text);
        while (await stream.next())
          told.set(stream.events[0].task.id, { text, seen: foldAll(stream.events) });
      } else {
        const seen = await (caller === 2 ? first.submit(text) : first.send(text));
        told.set(seen.id, { text, seen });
      }
      if (caller === 1 && count === 3) enough.open();
    }
  }).map((caller) => caller.catch(() => {}));
  await enough.opened;
  first.child.kill("SIGKILL");
  await Promise.all([first.exited, ...callers]);

  const second = await startProcess({ store, listAnonymousTasks: true });
  await vi.waitFor(
    async () => expect((await second.call("ListTasks", { status: "TASK_STATE_WORKING" })).totalSize).toBe(0),
    { timeout: 20_000, interval: 250 },
  );
  const tasks = await settled(second, [...told.keys()], 20_000);
  for (const task of tasks) {
    const { text, seen } = told.get(task.id);
    expect(task.history[0].parts).toEqual([{ text }]);
    expect(textOfTask(task).startsWith(textOfTask(seen))).toBe(true);
    if (!isActive(seen)) expect(task.status).toEqual(seen.status);
    if (task.status.state === "TASK_STATE_COMPLETED") expect(textOfTask(task)).toBe(text);
  }
  const inState = (state) => tasks.filter(({ status }) => status.state === `TASK_STATE_${state}`);
  expect(inState("FAILED")[0].status.message.parts[0].text).toMatch(/server stopped/);
  expect(inState("COMPLETED")).not.toEqual([]);
  const answered = await second.send("this", { taskId: inState("INPUT_REQUIRED")[0].id });
  expect(textOfTask(answered)).toBe("answer: this");
}, 60_000);

test("a resumable turn that keeps ending its process is given up", async () => {
  const options = {
    store: freshStore("sqlite"),
    resumable: true,
    leaseTimeout: 200,
    limits: { turnTries: 3 },
  };
  const sent = message("crash");
  const first = await startProcess(options);
  await first.submit(sent).catch(() => {});
  await first.exited;
  for (let tries = 1; tries < 3; tries++) await (await startProcess(options)).exited;
  const { status } = await (await startProcess(options)).send(sent);
  expect(status.state).toBe("TASK_STATE_FAILED");
  expect(status.message.parts[0].text).toMatch(/each of 3 tries/);
});

test("on SIGTERM a running turn finishes, and the process exits with 0", async () => {
  const node = await startProcess({ store: freshStore("sqlite") });
  const text = "a long answer ".repeat(10);
  const stream = await node.stream(text);
  node.child.kill("SIGTERM");
  const task = foldAll(await stream.rest());
  expect([task.status.state, textOfTask(task)]).toEqual(["TASK_STATE_COMPLETED", text]);
  expect(await node.exited).toEqual([0, null]);
});

test("a message that the disk cannot take is refused, and the server goes on", async () => {
  const store = freshStore("sqlite");
  const node = await startProcess({ store }, 1024);
  const before = await node.send("before");
  const large = message("ask", { metadata: { filler: "x".repeat(2_000_000) } });
  await expect(node.send(large)).rejects.toMatchObject({ code: -32603 });
  expect(await node.get(before.id)).toEqual(before);
  expect(textOfTask(await node.send("after"))).toBe("after");
});
