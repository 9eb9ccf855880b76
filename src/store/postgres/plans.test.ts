import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { freshSchema, postgresUrl } from "../../../test/postgres.ts";
import {
  alice,
  change,
  closedAfterTest,
  completion,
  creation,
  everything,
} from "../../../test/store-fixtures.ts";
import { newId } from "../../protocol/ids.ts";
import { FOLLOW_GRACE_MS, scopeOf } from "../contract.ts";
import { postgresStore } from "./store.ts";

const webhook = { id: "w", config: "", secrets: "", cursor: 1, pending: "" };
const fresh = (fields = {}) =>
  creation({ create: { contextId: newId(), fingerprint: newId() }, steps: [["s", "1"]], webhook, ...fields });

/** Uses every routine, on a few tasks. */
async function useEverything(store) {
  const [hooked, plain, lapsed] = [fresh(), fresh({ webhook: undefined }), fresh()];
  const { id, home } = hooked;
  await store.renew("a", 0);
  await store.commit("a", [hooked, plain, lapsed, fresh({ create: hooked.create })]);
  await store.commit("a", [change(hooked, { events: ["1", "2"] }), change(plain, { events: ["1"] })]);
  await store.commit("a", [
    { kind: "follow", id, home },
    { kind: "put-webhook", id, home, webhook },
  ]);
  await store.load(scopeOf(home), id);
  await Promise.all([
    store.runs(home, id, 0, 100),
    store.step(home, id, "s"),
    store.heads([id]),
    store.webhooks(home, id),
  ]);
  for (const filter of [{}, { contextId: hooked.create.contextId }, { state: "TASK_STATE_WORKING" }])
    await store.list(scopeOf(home), { ...everything, limit: 5, ...filter });
  await store.webhookBacklog(["hotels"]);
  const [{ serial }] = await store.claimWebhooks("a", ["hotels"], 5);
  const progress = { kind: "webhook-progress", id, home, serial, cursor: 9, pending: "", next: 0 };
  const status = { json: "{}", updatedAt: 1 };
  await store.commit("a", [completion(hooked, { status }), completion(plain, { status }), progress]);
  expect(await store.takeLapsed("b", ["hotels"], 5)).toHaveLength(1);
  await store.commit("b", [completion(lapsed, { epoch: 2, status })]);
  await store.prune(FOLLOW_GRACE_MS + 2, { agents: ["hotels"], finishedBefore: 2 });
  expect(await store.heads([id, plain.id, lapsed.id])).toEqual([]);
}

test.skipIf(!postgresUrl).each(["never analysed", "analysed when empty", "analysed when small"])(
  "plans that were made for tables %s read few rows once those are large",
  async (when) => {
    // One session, so that it keeps its plans and counts what it reads.
    const pool = new pg.Pool({ connectionString: postgresUrl, max: 1 });
    const schema = freshSchema();
    onTestFinished(() => pool.end());
    const store = await closedAfterTest(postgresStore(pool, { schema }));
    const relations = `FROM pg_class WHERE relnamespace = '${schema}'::regnamespace`;
    const tables = (await pool.query(`SELECT oid::regclass AS name ${relations} AND relkind = 'r'`)).rows;
    for (const { name } of tables) await pool.query(`ALTER TABLE ${name} SET (autovacuum_enabled = off)`);
    const paused = (home) => fresh({ home, state: "TASK_STATE_INPUT_REQUIRED", events: ["1"], seq: 1 });
    if (when.endsWith("small")) await store.commit("a", [paused(alice), paused(alice)]);
    if (when.startsWith("analysed")) await pool.query(`VACUUM ANALYZE ${tables.map(({ name }) => name)}`);
    await useEverything(store);

    const many = Array.from({ length: 2000 }, (_, n) =>
      paused({ ...alice, owner: n % 2 ? "alice" : `${n % 100}` }),
    );
    await store.commit("a", [...many, ...many.slice(1000).map((task) => completion(task, { events: [] }))]);
    const read = async () =>
      (
        await pool.query(
          `SELECT relname, pg_stat_get_xact_tuples_returned(oid)::integer AS rows ${relations} ORDER BY 1`,
        )
      ).rows;
    await useEverything(store);
    await pool.query("BEGIN");
    const before = await read();
    await useEverything(store);
    const counts = (await read()).map(({ relname, rows }, index) => [relname, rows - before[index].rows]);
    await pool.query("ROLLBACK");
    expect(Object.fromEntries(counts).tasks_pkey).toBeGreaterThan(0);
    expect(counts.filter(([, rows]) => rows >= 500)).toEqual([]);
  },
);
