import fc from "fast-check";
import { expect, test } from "vitest";
import { alice, at, bob, creation, everything, storeKinds } from "../../test/store-fixtures.ts";
import { ENUMS } from "../protocol/fields.ts";
import { isTerminal } from "../protocol/states.ts";
import { type ListPosition, scopeOf } from "./contract.ts";
import { memoryStore } from "./memory.ts";

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const state = fc.constantFrom(...ENUMS.TaskState.slice(1), ...Array(12).fill("TASK_STATE_WORKING"));
const json = fc.constantFrom("[1]", "[2]", JSON.stringify(["x".repeat(9000)]));
const time = fc.integer({ min: 1, max: 5 });
const webhook = fc.record({
  id: fc.constantFrom("v", "w"),
  config: json,
  secrets: fc.constant("s"),
  cursor: fc.nat(3),
  pending: fc.constantFrom("", "p"),
});

const move = fc.record({
  kind: fc.constantFrom(
    "create",
    "change",
    "change",
    "change",
    "stale",
    "follow",
    "put-webhook",
    "delete-webhook",
  ),
  pick: fc.nat(),
  contextId: fc.constantFrom("c", "d"),
  fingerprint: maybe(fc.constantFrom("f", "g")),
  holds: fc.boolean(),
  webhook,
  fields: fc.record({
    state,
    events: fc.array(fc.nat().map(String), { maxLength: 2 }),
    lease: maybe(fc.constantFrom("take", "release")),
    status: maybe(time.map(at)),
    history: maybe(json),
    artifacts: maybe(json),
    notes: maybe(json),
    follow: fc.constantFrom(true, ...Array(8).fill(undefined)),
    steps: maybe(json.map((result) => [["s", result]])),
    webhook: fc.oneof({ arbitrary: webhook, weight: 1 }, { arbitrary: fc.constant(undefined), weight: 8 }),
  }),
});

/** A write that the engine could make, given the tasks so far. */
function toWrite({ kind, pick, contextId, fingerprint, holds, webhook, fields }, agent, tasks) {
  const task = tasks[pick % tasks.length];
  if (kind === "create" || !task || (kind === "change" && isTerminal(task.state))) {
    return creation({
      ...fields,
      home: { ...(pick % 2 ? alice : bob), agent },
      create: { contextId, fingerprint: fingerprint && agent + fingerprint },
      status: fields.status ?? at(3),
      seq: fields.events.length,
    });
  }
  const { id, home, epoch, seq } = task;
  if (kind === "stale") return { ...fields, kind: "task", id, home, epoch: epoch + 1 };
  if (kind !== "change") return { kind, id, home, webhook, webhookId: webhook.id };
  return { ...fields, kind: "task", id, home, epoch, seq: holds ? seq + fields.events.length : undefined };
}

/** All that a store shows of an agent's tasks. Serial numbers are each store's own. */
async function view(store, agent, ids) {
  const scope = { agent, tenant: "", owners: "all" };
  const lists = [];
  for (const filter of [{}, { contextId: "c" }, { state: "TASK_STATE_WORKING" }, { updatedSince: 3 }]) {
    let after: ListPosition | undefined;
    do {
      const page = await store.list(scope, { ...everything, ...filter, limit: 3, after });
      lists.push([page.total, page.tasks]);
      after = page.next;
    } while (after);
  }
  const tasks = [];
  for (const id of ids) {
    for (const home of [alice, bob].map((home) => ({ ...home, agent }))) {
      const webhooks = (await store.webhooks(home, id)).map(({ id, config }) => [id, config]);
      tasks.push([
        await store.load(scopeOf(home), id),
        await store.runs(home, id, 1, 1e9),
        await store.step(home, id, "s"),
        webhooks,
      ]);
    }
  }
  const due = (await store.claimWebhooks("c", [agent], 1000)).map(({ serial, ...rest }) =>
    JSON.stringify(rest, Object.keys(rest).sort()),
  );
  return { lists, tasks, due: due.sort(), backlog: await store.webhookBacklog([agent]) };
}

test.each(storeKinds().slice(1))(
  "$name agrees with memory on any commits from two nodes",
  async ({ make }) => {
    const open = make();
    const stores = [await open(), await open()];
    let run = 0;
    const commits = fc.array(fc.tuple(fc.nat(1), fc.array(move, { minLength: 1, maxLength: 8 })), {
      minLength: 1,
      maxLength: 6,
    });
    await fc.assert(
      fc.asyncProperty(commits, async (commits) => {
        const agent = `agent${run++}`;
        const model = memoryStore();
        const ids = [];
        for (const [node, moves] of commits) {
          const [writes, expected] = [[], []];
          for (const move of moves) {
            const known = await Promise.all(
              ids.map((id) => model.load({ agent, tenant: "", owners: "all" }, id)),
            );
            const write = toWrite(move, agent, known);
            const [result] = await model.commit(`node${node}`, [write]);
            if (write.create && result === "done") ids.push(write.id);
            writes.push(write);
            expected.push(result);
          }
          expect(await stores[node].commit(`node${node}`, writes)).toEqual(expected);
        }
        expect(await view(stores[0], agent, ids)).toEqual(await view(model, agent, ids));
      }),
      { seed: 1, numRuns: 100 },
    );
  },
);
