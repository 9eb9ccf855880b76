// What work costs Postgres itself: the figures of docs/deployment.md. It reads /proc, so it needs Linux.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { postgresFolder, startPostgres } from "../../test/postgres-server.ts";
import { type Call, streamOf, task } from "../calls.ts";
import { cpuOfProcess } from "../contender.ts";
import { overHttp, type Result, type Rows, round, withServers } from "../measure.ts";

const STORED_TASKS = 1_000_000;

const SIZES = `SELECT (pg_current_wal_lsn() - '0/0')::float8 AS wal, sum(pg_total_relation_size(oid))::float8 AS disk
  FROM pg_class WHERE relnamespace = 'parley'::regnamespace AND relkind = 'r'`;

const COPY_A_TASK = `
  INSERT INTO parley.tasks (updated_at, home, state, epoch, seq, folded_seq, followed, hooked, id, context,
    fingerprint, status, notes, history, artifacts)
  SELECT updated_at - copy, home, state, epoch, seq, folded_seq, followed, hooked, lpad(copy::text, 36, '0'),
    lpad(copy::text, 36, '0'), left(md5(copy::text), 22), status, notes, history, artifacts
  FROM (SELECT * FROM parley.tasks WHERE fingerprint IS NOT NULL LIMIT 1) AS one, generate_series(1, $1::integer) AS copy`;
const COPY_ITS_FINGERPRINT =
  "INSERT INTO parley.repeats SELECT updated_at, fingerprint, id FROM parley.tasks WHERE id LIKE '00000000%'";

/** The µs of CPU that a server and its children have used, those that have ended too. */
function cpuOf(pid: string): number {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ");
  return [pid, ...children].reduce((sum, each) => sum + cpuOfProcess(each), 0);
}

export default {
  async database(): Promise<Result[]> {
    if (!postgresFolder()) {
      console.error("The database's costs are left out, since Postgres is not installed.");
      return [];
    }
    const { url, folder, stop } = await startPostgres({});
    const [pid = ""] = readFileSync(join(folder, "postmaster.pid"), "utf8").split("\n");
    const client = new pg.Client(url);
    try {
      await client.connect();
      const used = async () => ({ ...(await client.query(SIZES)).rows[0], cpu: cpuOf(pid) });
      return await withServers([{ server: "parley", store: url }], async ([server]) => {
        async function cost(
          work: string,
          call: Call,
          connections: number,
        ): Promise<[Result, Result, Result]> {
          let units = 0;
          const counted: Call = async (connection) => {
            const done = await call(connection);
            units += done;
            return done;
          };
          await round(server, overHttp(call, connections)(server));
          const before = await used();
          await round(server, overHttp(counted, connections)(server));
          const after = await used();
          return [
            { work: `${work}: Postgres CPU`, unit: "µs", parley: (after.cpu - before.cpu) / units },
            { work: `${work}: WAL`, unit: "bytes", parley: (after.wal - before.wal) / units },
            {
              work: `${work}: disk, before vacuum`,
              unit: "bytes",
              parley: (after.disk - before.disk) / units,
            },
          ];
        }
        const results = [
          ...(await cost("A task, in an empty store", task, 32)),
          // From here on, new rows also fill the room of dead ones, so the disk's growth says little.
          ...(await cost("A task on an idle node", task, 1)).slice(0, 2),
          ...(await cost("A chunk, among 100 streams", streamOf(200, 20), 100)).slice(0, 2),
        ];
        const before = await used();
        await client.query(COPY_A_TASK, [STORED_TASKS]);
        for (const statement of [COPY_ITS_FINGERPRINT, "VACUUM ANALYZE", "CHECKPOINT"])
          await client.query(statement);
        const stored = ((await used()).disk - before.disk) / STORED_TASKS;
        return [
          ...results,
          { work: "A task: disk, without dead rows", unit: "bytes", parley: stored },
          ...(await cost("A task, beside 1,000,000", task, 32)).slice(0, 2),
        ];
      });
    } finally {
      await client.end();
      await stop();
    }
  },
} satisfies Rows;
