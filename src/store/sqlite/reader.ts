// Reads, on the main thread. In WAL mode a reader never waits for the writer, and sees a commit only once it is synced.

import { ALL_STATES, escapeText, packHome, stateName, stateNumber, unescapeText } from "../columns.ts";
import {
  type EventRun,
  type Head,
  type Home,
  type ListPage,
  type ListPosition,
  type ListQuery,
  type Scope,
  type StoredTask,
  sees,
} from "../contract.ts";
import { cutPage, cutRuns } from "../pages.ts";
import type { ListedWebhook } from "../webhook-contract.ts";
import type { Database, Value } from "./database.ts";
import { LONG, nameList, SEQ } from "./rows.ts";

const whole = (name: string): string =>
  `iif(${name} = '${LONG}', (SELECT value FROM long_values WHERE long_values.task = tasks.task AND name = '${name}'), ${name})`;

const TAIL = `(SELECT group_concat(events, char(10)) FROM
  (SELECT events FROM runs WHERE runs.task = tasks.task AND seq > folded_seq ORDER BY seq))`;

// Each column costs a call into the driver, so the short ones come as one line each of a single text.
const HEAD = `printf('%s\n%s\n%s\n%s\n%s\n%d\n%d\n%d\n%d\n%d\n%s', id, context, agent, tenant, owner, state, epoch, ${SEQ}, updated_at, followed, holder)`;

type TaskRow = [
  head: string,
  status: string,
  notes: string,
  history: string,
  artifacts: string,
  tail: string | null,
];

const selectTask = (key: string, history: boolean, artifacts: boolean): string =>
  `SELECT ${HEAD}, status, ${whole("notes")}, ${history ? whole("history") : "'[]'"},
  ${artifacts ? `${whole("artifacts")}, ${TAIL}` : "'[]', NULL"} FROM tasks CROSS JOIN homes USING (home) WHERE ${key} = ?`;

const TASK_BY_ID = selectTask("id", true, true);
const TASK_OF_HOME =
  "(SELECT task FROM tasks CROSS JOIN homes USING (home) WHERE id = ? AND agent = ? AND tenant = ? AND owner = ?)";

/** The values of `TASK_OF_HOME`. */
const keyOf = (home: Home, id: string): string[] => [escapeText(id), ...packHome(home).split("\n")];

function toTask([head, status, notes, history, artifacts, tail]: TaskRow): StoredTask {
  const [
    id = "",
    context = "",
    agent = "",
    tenant = "",
    owner = "",
    state,
    epoch,
    seq,
    updatedAt,
    followed,
    holder,
  ] = head.split("\n");
  return {
    id,
    contextId: unescapeText(context),
    home: { agent: unescapeText(agent), tenant: unescapeText(tenant), owner: unescapeText(owner) },
    state: stateName(Number(state)),
    epoch: Number(epoch),
    seq: Number(seq),
    updatedAt: Number(updatedAt),
    holder: holder || undefined,
    followed: followed === "1",
    status,
    history,
    artifacts,
    tail: tail === null ? [] : tail.split("\n"),
    notes,
  };
}

/** The reading half of the store. */
export class Reader {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  load(scope: Scope, id: string): StoredTask | undefined {
    const row = this.#database.get<TaskRow>(TASK_BY_ID, [escapeText(id)]);
    const task = row && toTask(row);
    return task && sees(scope, task.home) ? task : undefined;
  }

  list(scope: Scope, query: ListQuery): ListPage {
    const database = this.#database;
    return database.transaction("DEFERRED", () => {
      const homes = this.#homes(scope);
      const states = query.state === undefined ? ALL_STATES : [stateNumber(query.state)];
      const { found, total } =
        query.contextId === undefined
          ? this.#findByState(homes, states, query)
          : this.#findByContext(homes, states, query.contextId, query);
      const sql = selectTask("task", query.history, query.artifacts);
      const read = ({ serial }: ListPosition): StoredTask => {
        const row = database.get<TaskRow>(sql, [serial]);
        if (!row) throw new Error(`task ${serial} is in an index but not in its table`);
        return toTask(row);
      };
      return { ...cutPage(found, query, read), total };
    });
  }

  /** A subquery for the homes in a scope, and its values. */
  #homes({ agent, tenant, owners }: Scope): Subquery {
    const sql = "SELECT home FROM homes WHERE agent = ? AND tenant = ?";
    const values = [escapeText(agent), escapeText(tenant)];
    if (owners === "all") return { sql, values };
    return {
      sql: `${sql} AND owner IN (SELECT value FROM json_each(?))`,
      values: [...values, nameList(owners)],
    };
  }

  /** Merges the newest of each home and state, since the index keeps those apart. */
  #findByState(homes: Subquery, states: readonly number[], query: ListQuery): Found {
    const database = this.#database;
    const { updatedSince, limit } = query;
    const groups = database
      .all<[number, number, number]>(
        `SELECT home, state, tasks FROM counts WHERE home IN (${homes.sql}) AND tasks > 0`,
        homes.values,
      )
      .filter(([, state]) => states.includes(state));
    let found: ListPosition[] = [];
    let total = 0;
    for (const [home, state, tasks] of groups) {
      const where = "state = ? AND home = ? AND updated_at >= ?";
      total +=
        updatedSince === undefined
          ? tasks
          : database.number(`SELECT count(*) FROM tasks WHERE ${where}`, [state, home, updatedSince]);
      const oldestOfUse = found[limit]?.updatedAt ?? updatedSince ?? 0;
      found = [...found, ...this.#newest(where, [state, home, oldestOfUse], query)]
        .sort((a, b) => b.updatedAt - a.updatedAt || b.serial - a.serial)
        .slice(0, limit + 1);
    }
    return { found, total };
  }

  #findByContext(homes: Subquery, states: readonly number[], contextId: string, query: ListQuery): Found {
    // The + keeps the planner on the index of contexts.
    const where = `context = ? AND home IN (${homes.sql}) AND +state IN (${states.join(", ")}) AND +updated_at >= ?`;
    const values = [escapeText(contextId), ...homes.values, query.updatedSince ?? 0];
    return {
      found: this.#newest(where, values, query),
      total: this.#database.number(`SELECT count(*) FROM tasks WHERE ${where}`, values),
    };
  }

  #newest(where: string, values: readonly Value[], { after, limit }: ListQuery): ListPosition[] {
    const { updatedAt, serial } = after ?? { updatedAt: Number.MAX_SAFE_INTEGER, serial: 0 };
    return this.#database
      .all<[number, number]>(
        `SELECT updated_at, task FROM tasks WHERE ${where} AND updated_at <= ? AND (updated_at < ? OR task < ?)
        ORDER BY updated_at DESC, task DESC LIMIT CAST(? AS INTEGER)`,
        [...values, updatedAt, updatedAt, serial, limit + 1],
      )
      .map(([updatedAt, serial]) => ({ updatedAt, serial }));
  }

  runs(home: Home, id: string, seq: number, maxSize: number): EventRun[] {
    const key = keyOf(home, id);
    return cutRuns(seq, maxSize, (after) => {
      const row = this.#database.get<[number, number, number, string]>(
        `SELECT seq, state, out_of_band, events FROM runs WHERE task = ${TASK_OF_HOME} AND seq > ? ORDER BY seq LIMIT 1`,
        [...key, after],
      );
      return (
        row && { seq: row[0], state: stateName(row[1]), outOfBand: row[2] === 1, events: row[3].split("\n") }
      );
    });
  }

  step(home: Home, id: string, key: string): string | undefined {
    return this.#database.get<[string]>(`SELECT result FROM steps WHERE task = ${TASK_OF_HOME} AND key = ?`, [
      ...keyOf(home, id),
      escapeText(key),
    ])?.[0];
  }

  heads(ids: readonly string[]): Head[] {
    return this.#database
      .all<[string, number, number, number]>(
        `SELECT tasks.id, state, epoch, ${SEQ} FROM json_each(?) AS wanted CROSS JOIN tasks ON tasks.id = wanted.value`,
        [nameList(ids)],
      )
      .map(([id, state, epoch, seq]) => ({ id, state: stateName(state), epoch, seq }));
  }

  webhooks(home: Home, taskId: string): ListedWebhook[] {
    return this.#database
      .all<[string, number, string]>(
        `SELECT id, serial, config FROM webhooks WHERE task = ${TASK_OF_HOME} ORDER BY serial`,
        keyOf(home, taskId),
      )
      .map(([id, serial, config]) => ({ id: unescapeText(id), serial, config: unescapeText(config) }));
  }

  webhookBacklog(agents: readonly string[]): number {
    return this.#database.number(
      "SELECT count(*) FROM webhooks CROSS JOIN homes USING (home) WHERE due AND agent IN (SELECT value FROM json_each(?))",
      [nameList(agents)],
    );
  }

  agents(): string[] {
    return this.#database
      .all<[string]>("SELECT DISTINCT agent FROM homes CROSS JOIN counts USING (home) WHERE tasks > 0")
      .map(([agent]) => unescapeText(agent));
  }
}

interface Subquery {
  readonly sql: string;
  readonly values: readonly Value[];
}

interface Found {
  readonly found: readonly ListPosition[];
  readonly total: number;
}
