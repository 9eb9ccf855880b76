// Three nodes behind a load balancer, while nodes die and freeze and Postgres crashes.
// PARLEY_FAULTS=full runs 8 rounds of faults under 48 callers. PARLEY_SEED picks other faults and other calls.

import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.ts";
import { sql } from "../postgres.ts";
import { postgresFolder, startPostgres } from "../postgres-server.ts";
import { eventually, textOfTask } from "../servers.ts";
import { authorsOf, counted, roundRobin, startProcess } from "./nodes.ts";

const full = process.env.PARLEY_FAULTS === "full";
const [ROUNDS, CALLERS] = full ? [8, 48] : [1, 16];
const SEED = Number(process.env.PARLEY_SEED ?? 6);
const LEASE_MS = 2000;

const name = `no task is lost, stuck or doubled through ${ROUNDS} rounds of faults (seed ${SEED})`;

test.skipIf(!postgresFolder())(name, { timeout: full ? 600_000 : 120_000 }, async () => {
  const sample = (arbitrary, numRuns) => fc.sample(fc.noBias(arbitrary), { seed: SEED, numRuns });
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const nodes = [];
  const { url } = await roundRobin(nodes);
  // A turn may be cut by one fault after another, and is not to be given up for that.
  const limits = { turnTries: 100 };
  const start = () =>
    startProcess({ store: postgres.url, leaseTimeout: LEASE_MS, publicUrl: url, auth: "none", limits });
  nodes.push(...(await Promise.all([start(), start(), start()])));
  const agent = await connect(url, { retries: 12 });

  const plans = sample(
    fc.record({ how: fc.constantFrom("stream", "poll", "answer"), count: fc.integer({ min: 1, max: 30 }) }),
    1009,
  );
  /** By task: what its caller put together, and what that should be. */
  const told = new Map();
  let [sent, calls] = [0, true];
  async function call(number) {
    const { how, count } = plans[number % plans.length];
    const taskId = how === "answer" ? (await agent.send(`ask${number}`)).taskId : undefined;
    const wait = how === "poll" ? "poll" : "stream";
    const stream = agent.stream(`t${number} ${count} 20`, { taskId, wait, pollInterval: 200 });
    let text = "";
    for await (const chunk of stream.text()) text += chunk;
    told.set(stream.taskId, { text, whole: counted(`t${number}`, count), turns: taskId ? 2 : 1 });
  }
  const callers = Promise.all(
    Array.from({ length: CALLERS }, async () => {
      while (calls) await call(sent++);
    }),
  );

  const faults = {
    async kill(place) {
      nodes[place].child.kill("SIGKILL");
      nodes[place] = await start();
    },
    async freeze(place) {
      nodes[place].child.kill("SIGSTOP");
      await sleep(1.5 * LEASE_MS);
      nodes[place].child.kill("SIGCONT");
    },
    crash: (place) => postgres.restart(() => sleep(place * LEASE_MS * 0.6)),
  };
  const round = fc.shuffledSubarray(["kill", "kill", "freeze", "crash"], { minLength: 4 });
  const places = sample(fc.nat(2), 4 * ROUNDS);
  async function misbehave() {
    for (const fault of sample(round, ROUNDS).flat()) {
      // Each fault meets a cluster that is at work.
      const done = told.size;
      await eventually(() => expect(told.size).toBeGreaterThan(done + CALLERS));
      await faults[fault](places.pop());
    }
  }
  await Promise.all([callers, misbehave().finally(() => (calls = false))]);

  let resumed = 0;
  for (const [id, { text, whole, turns }] of told) {
    const task = await agent.getTask({ id });
    expect([task.status.state, textOfTask(task), text]).toEqual(["TASK_STATE_COMPLETED", whole, whole]);
    expect([authorsOf(task).length, task.history.length]).toEqual([1, 2 * turns - 1]);
  }
  // A turn takes the lease and lets go of it, so any higher epoch is a takeover.
  const rows = await sql("SELECT id, epoch FROM parley.tasks", [], postgres.url);
  for (const { id, epoch } of rows) if (epoch > 2 * told.get(id)?.turns) resumed++;
  if (full) console.log({ tasks: told.size, resumed, faults: 4 * ROUNDS });
  expect([told.size, rows.length]).toEqual([sent, sent]);
  expect(resumed).toBeGreaterThan(0);
});
