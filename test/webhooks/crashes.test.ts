// PARLEY_FAULTS=full runs 1,000 tasks through 20 kills. PARLEY_SEED picks other moments and other failures.

import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { isTerminal } from "../../src/protocol/states.ts";
import { foldAll, gate, message, rpcClient, tempFolder } from "../servers.ts";
import { listen, sendWith, stateIn } from "./listener.ts";

const full = process.env.PARLEY_FAULTS === "full";
const [TASKS, KILLS, AT_ONCE] = full ? [1000, 20, 40] : [80, 3, 16];
const SEED = Number(process.env.PARLEY_SEED ?? 5);

/** A server process on one store. `url` waits while it restarts. */
function killableServer(...args) {
  let child: ChildProcess;
  async function start() {
    child = fork(new URL("./resumable-server.js", import.meta.url), args, { execArgv: [] });
    return (await once(child, "message"))[0];
  }
  async function kill() {
    child.kill("SIGKILL");
    await once(child, "exit");
  }
  const server = {
    url: start(),
    restart() {
      server.url = server.url.then(kill).then(start);
    },
  };
  onTestFinished(() => server.url.then(kill));
  return server;
}

/** `fetch` reports a lost connection as a `TypeError`. */
function unlessCut(error) {
  if (!(error instanceof TypeError)) throw error;
}

function expectInOrder(posts, task, number) {
  const seqOf = ({ id }) => Number(id.split("_")[1]);
  const taken = [];
  for (const [index, post] of posts.entries()) {
    const before = posts[index - 1];
    if (post.id === before?.id) expect(post.body).toBe(before.body);
    else {
      if (before) expect([before.status, seqOf(post) > seqOf(before)]).toEqual([204, true]);
      taken.push(post);
    }
    expect(post.headers["a2a-notification-token"]).toBe(`token-${number}`);
  }
  expect(taken.map(stateIn).filter(isTerminal)).toEqual(["TASK_STATE_COMPLETED"]);
  expect(foldAll(taken.map(({ json }) => json))).toEqual(task);
  expect(task.artifacts.map(({ parts }) => parts)).toEqual([
    ...["search", "reserve", "pay"].map((step) => [{ data: `${step} ${number}` }]),
    [{ text: `all of booking ${number} is done now` }],
  ]);
}

/** Gives how often a step was cut and ran again, and how often a saved one was skipped. */
function expectNoSavedStepRanAgain(notes) {
  const saved = new Set();
  const keys = new Map();
  const counts = { cut: 0, skipped: 0 };
  for (const [what, step, key] of notes.map((line) => line.split(" "))) {
    if (what === "ran") {
      expect([saved.has(step), keys.get(step) ?? key], step).toEqual([false, key]);
      if (keys.has(step)) counts.cut++;
      keys.set(step, key);
    } else if (saved.has(step)) counts.skipped++;
    else saved.add(step);
  }
  expect([saved.size, new Set(keys.values()).size]).toEqual([3 * TASKS, 3 * TASKS]);
  return counts;
}

const name = `${TASKS} tasks survive ${KILLS} kills, with a receiver that fails 30% of the time (seed ${SEED})`;

test(name, { timeout: full ? 600_000 : 120_000 }, async () => {
  const draws = fc.sample(fc.noBias(fc.nat(99)), { seed: SEED, numRuns: 10_007 });
  const folder = tempFolder();
  const server = killableServer(join(folder, "tasks.db"), join(folder, "steps"));
  const killAfter = new Set(
    draws.slice(0, KILLS).map((draw, kill) => Math.floor(((kill + 0.5 + draw / 200) * TASKS) / (KILLS + 1))),
  );
  const tasks = Array.from({ length: TASKS }, () => ({ posts: [], ended: gate() }));
  let kills = 0;
  let tries = 0;

  const hook = await listen((post) => {
    const number = Number(post.path.slice(1));
    const { posts, ended } = tasks[number];
    if (draws[(number * 101 + posts.push(post)) % draws.length] < 30) return 503;
    if (isTerminal(stateIn(post))) ended.open();
    return 204;
  });

  async function book(number) {
    const request = sendWith(message(String(number)), {
      url: `${hook.url}/${number}`,
      token: `token-${number}`,
    });
    // A send that a kill cut may have been committed. Sent again, it must reach the same task.
    let reply = null;
    while (!reply) {
      expect(++tries).toBeLessThan(TASKS + 10 * KILLS * AT_ONCE);
      reply = await rpcClient(await server.url)
        .call("SendMessage", request)
        .catch(unlessCut);
    }
    tasks[number].id = reply.task.id;
    if (killAfter.has(number)) {
      // Into this task's second step, or thereabouts. The others are wherever they happen to be.
      setTimeout(() => server.restart(kills++), 20 + draws[number] / 4);
    }
    await tasks[number].ended.opened;
  }
  const numbers = tasks.keys();
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      for (const number of numbers) await book(number);
    }),
  );

  for (const [number, { id, posts }] of tasks.entries()) {
    expectInOrder(posts, await rpcClient(await server.url).get(id), number);
  }
  const steps = expectNoSavedStepRanAgain(readFileSync(join(folder, "steps"), "utf8").trim().split("\n"));
  const refused = hook.posts.filter(({ status }) => status === 503).length;
  if (full) console.log({ kills, requests: hook.posts.length, refused, steps });
  expect(kills).toBe(KILLS);
  expect(steps.cut + steps.skipped).toBeGreaterThan(0);
  expect(refused / hook.posts.length).toBeCloseTo(0.3, 1);
});
