// Nodes that die, freeze or are told to stop.

import { describe, expect, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { freshPostgres, postgresUrl } from "../postgres.ts";
import { eventually, foldAll, message, reaches, textOfTask } from "../servers.ts";
import { completes, listen, sendWith } from "../webhooks/listener.ts";
import { authorsOf, counted, roundRobin, startProcess } from "./nodes.ts";

describe.skipIf(!postgresUrl)("on Postgres", { timeout: 60_000 }, () => {
  function pair(options) {
    const all = { store: freshPostgres(), leaseTimeout: "2s", ...options };
    return Promise.all([startProcess(all), startProcess(all)]);
  }

  /** Starts a count on one node, and follows it on another up to its first chunk. */
  async function underWay(runner, watcher, text) {
    const { id } = await runner.submit(text);
    const stream = await watcher.subscribe(id);
    while (!(await stream.next()).artifactUpdate);
    return { id, stream };
  }

  test("with default settings, a dead node's turn is failed and its webhook is taken over", async () => {
    const options = { store: freshPostgres(), resumable: false };
    const a = await startProcess(options);
    // The first delivery hangs, so the node holds the webhook as it dies.
    const hook = await listen(({ index }) => (index === 0 ? undefined : 204));
    const { task } = await a.call("SendMessage", sendWith(message("x 1 60000"), { url: hook.url }));
    await hook.until(() => true);
    const stream = await (await startProcess(options)).subscribe(task.id);
    a.child.kill("SIGKILL");
    const { status } = foldAll(await stream.rest());
    expect([status.state, status.message.parts[0].text]).toEqual([
      "TASK_STATE_FAILED",
      expect.stringContaining("server stopped"),
    ]);
    await hook.until(({ json }) => json.statusUpdate?.status.state === "TASK_STATE_FAILED");
    expect(hook.posts[1].id).toBe(hook.posts[0].id);
  });

  test("a dead node's resumable turn goes on elsewhere, for a stream and a webhook alike", async () => {
    const [[a, b], hook] = await Promise.all([pair(), listen()]);
    const { id, stream } = await underWay(a, b, "x 50 20");
    await a.call("CreateTaskPushNotificationConfig", { taskId: id, url: hook.url });
    a.child.kill("SIGKILL");
    const task = foldAll(await stream.rest());
    expect([textOfTask(task), authorsOf(task)]).toEqual([counted("x", 50), [b.child.pid]]);
    await hook.until(completes);
    expect(textOfTask(foldAll(hook.posts.map(({ json }) => json)))).toBe(counted("x", 50));
  });

  test("a node that was frozen past its lease writes nothing, and its readers get what the other wrote", async () => {
    const [a, b] = await pair();
    const { id, stream } = await underWay(a, a, "x 50 20");
    a.child.kill("SIGSTOP");
    const task = await reaches(b, id, "COMPLETED");
    a.child.kill("SIGCONT");
    expect(foldAll(await stream.rest())).toEqual(task);
    await eventually(() => expect(a.said).toEqual(["x aborted: lease-lost"]));
    expect([await a.get(id), textOfTask(task), authorsOf(task)]).toEqual([
      task,
      counted("x", 50),
      [b.child.pid],
    ]);
    expect(textOfTask(await a.send("y 1 0"))).toBe(counted("y", 1));
  });

  test("a node that is told to stop finishes what it can, and hands the rest over without waiting for its lease", async () => {
    const [a, b] = await pair({ shutdownGrace: "1s", leaseTimeout: "1h" });
    const [short, long] = [await underWay(a, b, "short 5 40"), await underWay(a, b, "long 100 20")];
    a.child.kill("SIGTERM");
    expect(await a.exited).toEqual([0, null]);
    const tasks = await Promise.all([short, long].map(async ({ stream }) => foldAll(await stream.rest())));
    expect(tasks.map(textOfTask)).toEqual([counted("short", 5), counted("long", 100)]);
    expect(tasks.map(authorsOf)).toEqual([[a.child.pid], [b.child.pid]]);
  });

  test("the client follows its task while every node is replaced", async () => {
    const nodes = [];
    const { url } = await roundRobin(nodes);
    const options = { store: freshPostgres(), shutdownGrace: 0, publicUrl: url, auth: "none" };
    nodes.push(...(await Promise.all([startProcess(options), startProcess(options)])));
    const successors = await Promise.all([startProcess(options), startProcess(options)]);
    const stream = (await connect(url)).stream("x 150 20");
    let [text, replaced] = ["", 0];
    for await (const chunk of stream.text()) {
      text += chunk;
      if (replaced === 2 || !text.includes(`x:${10 + 20 * replaced} `)) continue;
      nodes[replaced].child.kill("SIGTERM");
      await nodes[replaced].exited;
      nodes[replaced] = successors[replaced++];
    }
    const { task } = await stream.result;
    expect([text, textOfTask(task), replaced]).toEqual([counted("x", 150), counted("x", 150), 2]);
    expect(authorsOf(task)).toBeOneOf(successors.map(({ child }) => [child.pid]));
  });
});
