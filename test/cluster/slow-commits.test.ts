// Commits under a `statement_timeout`.

import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { postgresStore } from "../../src/store/postgres/store.ts";
import { freshPostgres, postgresUrl, sql } from "../postgres.ts";
import { eventually, reaches, startServer, textOfTask } from "../servers.ts";
import { closedAfterTest, creation } from "../store-fixtures.ts";

/** A store in which a task's row takes too long to write once its artifacts hold "slow". */
async function hurried() {
  const url = new URL(freshPostgres());
  const schema = url.searchParams.get("schema");
  url.searchParams.set("options", "-c statement_timeout=600");
  const store = await closedAfterTest(postgresStore(url.href));
  await sql(`CREATE FUNCTION ${schema}.dawdle() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_sleep(60); RETURN NEW; END';
    CREATE TRIGGER dawdle BEFORE INSERT OR UPDATE ON ${schema}.tasks
      FOR EACH ROW WHEN (NEW.artifacts LIKE '%slow%') EXECUTE FUNCTION ${schema}.dawdle()`);
  return { store, schema };
}

describe.skipIf(!postgresUrl)("on Postgres", () => {
  test("a write that always runs out of time is refused, and the rest of its commit is made", async () => {
    const { store } = await hurried();
    const results = await store.commit("a", [creation(), creation({ artifacts: '["slow"]' }), creation()]);
    const refused = { transient: false, message: expect.stringContaining("Raise statement_timeout") };
    expect(results).toMatchObject(["done", refused, "done"]);
  });

  test("a write that waits for a lock is not refused", async () => {
    const { store, schema } = await hurried();
    const blocker = new pg.Client(postgresUrl);
    await blocker.connect();
    onTestFinished(() => blocker.end());
    await blocker.query(`BEGIN; LOCK ${schema}.tasks IN SHARE MODE`);
    const write = creation();
    expect(await store.commit("a", [write])).toMatchObject([{ transient: true }]);
    await blocker.query("ROLLBACK");
    expect(await store.commit("a", [write])).toEqual(["done"]);
  });

  test("a task whose last write is too slow fails with the chunks that it had, and the node goes on", async () => {
    const { store } = await hurried();
    const node = await startServer(
      {
        async *run(task) {
          yield task.text;
          await task.step("saved", () => true);
        },
      },
      { store, leaseTimeout: "3s" },
    );
    const { id } = (await (await node.stream("slow")).next()).task;
    await eventually(() => expect(node.log.map(({ msg }) => msg).join()).toContain("could not save it"));
    expect(textOfTask(await reaches(node, id, "FAILED"))).toBe("slow");
    expect((await node.send("quick")).status.state).toBe("TASK_STATE_COMPLETED");
  });
});
