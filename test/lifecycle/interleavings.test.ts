import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { isTerminal } from "../../src/index.ts";
import { memoryStore } from "../../src/server/index.ts";
import { foldAll, freshStore, STORES, startServer } from "../servers.ts";

const action = fc.record({
  kind: fc.constantFrom(
    ...["send", "send", "answer", "answer", "answer", "subscribe", "subscribe"],
    ...["cancel", "disconnect", "restart"],
  ),
  pick: fc.nat(20),
  chunks: fc.nat(8),
  asks: fc.boolean(),
  thenWait: fc.nat(6),
});

const stateOf = (event) => (event.task ?? event.statusUpdate)?.status.state;
/** The errors that a race may rightly end in. A call to a server that is closing fails without a code. */
const mayFail = (error) => expect([undefined, -32002, -32004, -32603]).toContain(error.code);

async function play(store, resumable, actions) {
  const running = new Map();
  const overlaps = [];
  const agent = {
    resumable,
    async *run(task) {
      if (running.get(task.id)?.aborted === false) overlaps.push(task.id);
      running.set(task.id, task.signal);
      const { chunks, asks } = JSON.parse(task.text);
      for (let index = 0; index < chunks; index++) {
        await sleep(index % 3);
        yield `${task.history.length}.${index} `;
      }
      if (running.get(task.id) === task.signal) running.delete(task.id);
      if (asks) return task.ask("More?");
    },
  };
  const start = () => startServer(agent, { store, leaseTimeout: 2000 });
  let node = await start();
  const ids = [];
  const readers = [];
  const calls = [];
  const endings = [];

  async function read(opening, untilEnd) {
    const stream = await opening;
    const reader = { stream, untilEnd };
    readers.push(reader);
    await stream.next();
    if (!ids.includes(stream.events[0].task.id)) ids.push(stream.events[0].task.id);
    await stream.rest();
    reader.whole = true;
  }

  for (const { kind, pick, thenWait, ...script } of actions) {
    const id = ids[pick % ids.length];
    const text = JSON.stringify(script);
    let call: Promise<unknown> | undefined;
    if (kind === "restart") {
      await node.server.close({ grace: 0 });
      node = await start();
    } else if (kind === "send" || !id) call = read(node.stream(text), false);
    else if (kind === "answer") call = read(node.stream(text, { taskId: id }), false);
    else if (kind === "subscribe") call = read(node.subscribe(id), true);
    else if (kind === "cancel") call = node.cancel(id).then((task) => endings.push(task));
    else readers[pick % readers.length].stream.close();
    calls.push(call?.catch((error) => error.name === "AbortError" || error.cause || mayFail(error)));
    await sleep(thenWait);
  }

  // Every task comes to rest by itself. Cancelling the paused ones then ends every stream.
  await vi.waitFor(
    async () => {
      for (const id of ids) {
        const { status } = await node.get(id);
        expect(status.state).not.toMatch(/SUBMITTED|WORKING/);
        if (!isTerminal(status.state)) await node.cancel(id);
      }
      expect(await Promise.race([Promise.all(calls), sleep(50)])).toBeDefined();
    },
    { timeout: 15_000, interval: 5 },
  );
  await Promise.all(calls);

  expect(overlaps).toEqual([]);
  for (const task of endings) expect(await node.get(task.id)).toEqual(task);
  for (const { stream, untilEnd, whole } of readers.filter(({ stream }) => stream.events.length > 0)) {
    const folded = foldAll(stream.events);
    const stored = await node.get(folded.id);
    expect(stream.events.slice(0, -1).map(stateOf).filter(isTerminal)).toEqual([]);
    if (whole && untilEnd) expect(isTerminal(folded.status.state)).toBe(true);
    if (isTerminal(folded.status.state)) expect(folded).toEqual(stored);
    else {
      expect(stored.history.slice(0, folded.history.length)).toEqual(folded.history);
      // A turn that paused is never run again, so its artifacts are as they will stay.
      if (whole) expect(stored.artifacts ?? []).toEqual(expect.arrayContaining(folded.artifacts ?? []));
    }
  }
  await node.server.close({ grace: 0 });
}

test.each(STORES.map((kind) => [kind, kind === "memory" ? 40 : 12]))(
  "on %s, however calls and restarts interleave, endings are final, turns never overlap, and streams fold to the stored task",
  (kind, numRuns) =>
    fc.assert(
      fc.asyncProperty(
        fc.boolean(),
        fc.array(action, { minLength: 15, maxLength: 30 }),
        (resumable, actions) =>
          play(kind === "memory" ? memoryStore() : freshStore(kind), resumable, actions),
      ),
      { seed: 2027, numRuns: numRuns * Number(process.env.PARLEY_TEST_SCALE ?? 1), endOnFailure: true },
    ),
  300_000,
);
