// A node whose database goes away, and comes back.

import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { freshPostgres, postgresUrl } from "../postgres.ts";
import { eventually, foldAll, gate, message, reaches, startServer, textOfTask } from "../servers.ts";
import { linkTo } from "./link.ts";
import { readiness } from "./nodes.ts";

describe.skipIf(!postgresUrl)("on Postgres", () => {
  async function behindLink(run, count = 1) {
    const link = await linkTo(freshPostgres());
    const start = () => startServer({ run }, { store: link.url, leaseTimeout: "3s" });
    return [link, ...(await Promise.all(Array.from({ length: count }, start)))];
  }

  test("calls get 503 and readiness fails, and afterwards no turn has failed and no stream has a gap", async () => {
    let [counts, counted] = [true, ""];
    const [link, a, b] = await behindLink(async function* ({ text }) {
      for (let i = 0; text === "count" && counts; i++) {
        counted += `${i},`;
        yield await sleep(5, `${i},`);
      }
    }, 2);
    const own = await a.stream("count");
    const { id } = (await own.next()).task;
    const remote = await b.subscribe(id);
    while (!(await remote.next()).artifactUpdate);

    link.cut();
    const calls = {
      SendMessage: { message: message("hi") },
      GetTask: { id },
      SubscribeToTask: { id },
      CancelTask: { id },
    };
    for (const [method, params] of Object.entries(calls)) {
      const { status, headers } = await b.post(method, params);
      expect([method, status, headers.get("retry-after")]).toEqual([method, 503, "1"]);
    }
    for (const node of [a, b]) await eventually(async () => expect(await readiness(node)).toBe(503));
    expect((await fetch(`${a.url}/healthz`)).status).toBe(200);
    // Past the lease, which must lapse for no one while no one can renew.
    await sleep(3000);

    link.mend();
    for (const node of [a, b]) await eventually(async () => expect(await readiness(node)).toBe(200));
    expect((await b.send("hi")).status.state).toBe("TASK_STATE_COMPLETED");
    counts = false;
    const task = await reaches(b, id, "COMPLETED");
    expect(textOfTask(task)).toBe(counted);
    for (const stream of [own, remote]) {
      expect(foldAll(await stream.rest())).toEqual(task);
      expect(stream.events.filter((event) => event.task)).toHaveLength(1);
    }
    expect(a.log.map(({ msg }) => msg)).toContain("The store is back");
    expect(inspect([a.log, b.log], { depth: 9 })).not.toContain(new URL(postgresUrl).password || "password");
  });

  test("a database that falls silent fails readiness too, and a message is then refused at once", async () => {
    const [link, node] = await behindLink(() => "done");
    link.silence();
    const first = node.post("SendMessage", { message: message("hi") });
    await eventually(async () => expect(await readiness(node)).toBe(503));
    link.cut();
    expect((await first).status).toBe(503);
    const logged = node.log.length;
    await expect(node.send("more")).rejects.toThrow("store is not available");
    expect(node.log.slice(logged).filter(({ reference }) => reference)).toEqual([]);
    link.mend();
    expect(textOfTask(await eventually(() => node.send("after")))).toBe("done");
  });

  test("one dropped connection costs a call nothing", async () => {
    let runs = 0;
    const finish = gate();
    const [link, node] = await behindLink(() => ++runs && finish.opened);
    const lost = link.loseAnswerTo(".commit_");
    const sending = node.send("hi");
    await lost;
    await eventually(() => expect(runs).toBe(1));
    const lostAgain = link.loseAnswerTo(".commit_");
    finish.open("done");
    await lostAgain;
    expect([textOfTask(await sending), runs]).toEqual(["done", 1]);
  });

  test("a message that was stored as the database went away runs once, and its retry gets the result", async () => {
    let runs = 0;
    const [link, node] = await behindLink(() => `run ${++runs}`);
    const sent = message("book");
    link.loseAnswerTo(".commit_", link.cut);
    expect((await node.post("SendMessage", { message: sent })).status).toBe(503);
    link.mend();
    const task = await eventually(() => node.send(sent));
    expect([task.status.state, textOfTask(task), runs]).toEqual(["TASK_STATE_COMPLETED", "run 1", 1]);
  });
});
