// The routines that read. `OFFSET 0` keeps a subquery's other conditions from drawing the planner to another index.

import { stateName, unescapeText, unpackHome } from "../columns.ts";
import type { StoredTask } from "../contract.ts";
import type { Routine } from "./routines.ts";

/** The columns of a task. */
export type TaskRow = [
  serial: string,
  id: string,
  context: string,
  home: string,
  state: string,
  epoch: string,
  seq: string,
  updatedAt: string,
  holder: string | null,
  followed: string,
  /** NULL for a task that is past the size of its page. */
  status: string | null,
  notes: string | null,
  history: string | null,
  artifacts: string | null,
  tail: string | null,
];

/** The task that those columns hold. */
export function toTask(row: TaskRow): StoredTask {
  const [, id, context, home, state, epoch, seq, updatedAt, holder, followed, ...texts] = row;
  const [status, notes, history, artifacts, tail] = texts;
  return {
    id,
    contextId: unescapeText(context),
    home: unpackHome(home),
    state: stateName(Number(state)),
    epoch: Number(epoch),
    seq: Number(seq),
    updatedAt: Number(updatedAt),
    holder: holder ?? undefined,
    followed: followed === "t",
    status: status ?? "",
    notes: notes ?? "",
    history: history ?? "[]",
    artifacts: artifacts ?? "[]",
    tail: tail?.split("\n") ?? [],
  };
}

const TASK_COLUMNS = `serial bigint, id text, context text, names text, state integer, epoch integer, seq integer,
  updated_at bigint, holder text, followed boolean, status text, notes text, history text, artifacts text, tail text`;
const HEAD = `serial, id, context, (SELECT names FROM homes WHERE home = tasks.home), state, epoch, seq, updated_at,
  holder, followed`;

/** An aggregate of the events since the last fold. */
const ofTail = (aggregate: string): string =>
  `CASE WHEN seq > folded_seq THEN (SELECT ${aggregate} FROM runs WHERE task = id AND runs.seq > folded_seq) END`;
const TAIL = ofTail("string_agg(events, chr(10) ORDER BY runs.seq)");

const SCOPE = ["_realm uuid", "_homes uuid[]"];
const TASK_OF_HOME = ["_home uuid", "_id text"];
const IS_AT_HOME = "(SELECT home FROM tasks WHERE id = _id) = _home";

const query = (sql: string): string => `BEGIN RETURN QUERY ${sql}; END`;

/** One task of a scope. */
export const LOAD: Routine = {
  name: "load",
  parameters: [...SCOPE, "_id text"],
  returns: `TABLE (${TASK_COLUMNS})`,
  body: query(`SELECT ${HEAD}, status, notes, history, artifacts, ${TAIL}
    FROM (SELECT * FROM tasks WHERE id = _id OFFSET 0) AS tasks
    WHERE coalesce(home = ANY (_homes), (SELECT realm FROM homes WHERE home = tasks.home) = _realm)`),
};

const NEWEST = "ORDER BY updated_at DESC, serial DESC";
const IS_AFTER = "(updated_at, serial) < (_after_time, _after_serial)";
const IN_GROUP = "state = groups.state AND home = groups.home AND updated_at >= coalesce(_since, 0)";

/** Gives the total in the first column of a first row, and then up to one task more than the limit. */
export const LIST: Routine = {
  name: "list",
  parameters: [
    ...SCOPE,
    "_context text",
    "_state integer",
    "_since bigint",
    "_after_time bigint",
    "_after_serial bigint",
    "_limit integer",
    "_max_size numeric",
    "_history boolean",
    "_artifacts boolean",
  ],
  returns: `TABLE (${TASK_COLUMNS})`,
  body: `DECLARE _places tid[];
  BEGIN
    _homes := coalesce(_homes, ARRAY(SELECT home FROM homes WHERE realm = _realm));
    IF _context IS NULL THEN
      -- Merges the newest of each home and state, since the index keeps those apart.
      WITH groups AS (
        SELECT home, state, sum(tasks) AS tasks FROM counts WHERE home = ANY (_homes)
        GROUP BY home, state HAVING sum(tasks) > 0 AND state = coalesce(_state, state)
      )
      SELECT (
        SELECT sum(CASE WHEN _since IS NULL THEN tasks ELSE (SELECT count(*) FROM tasks WHERE ${IN_GROUP}) END) FROM groups
      ), ARRAY(
        SELECT place FROM groups, LATERAL (
          SELECT ctid AS place, updated_at, serial FROM tasks WHERE ${IN_GROUP} AND ${IS_AFTER} ${NEWEST} LIMIT _limit + 1
        ) AS newest ${NEWEST} LIMIT _limit + 1
      ) INTO serial, _places;
    ELSE
      SELECT count(*), (array_agg(place ${NEWEST}) FILTER (WHERE ${IS_AFTER}))[:_limit + 1] INTO serial, _places
      FROM unnest(_homes) AS wanted, LATERAL (
        SELECT ctid AS place, context, state, updated_at, serial FROM tasks
        WHERE left(context, 200) = left(_context, 200) AND uuid_send(home) = uuid_send(wanted) OFFSET 0
      ) AS found WHERE context = _context AND state = coalesce(_state, state) AND updated_at >= coalesce(_since, 0);
    END IF;
    RETURN NEXT;

    RETURN QUERY SELECT ${HEAD}, CASE WHEN fits THEN status END, CASE WHEN fits THEN notes END,
      CASE WHEN fits AND _history THEN history END, CASE WHEN fits AND _artifacts THEN artifacts END,
      CASE WHEN fits AND _artifacts THEN ${TAIL} END
    FROM (
      SELECT *, row_number() OVER page = 1 OR (row_number() OVER page <= _limit AND _max_size >= sum(
        octet_length(status) + CASE WHEN _history THEN octet_length(history) ELSE 0 END + CASE WHEN _artifacts
          THEN octet_length(artifacts) + coalesce(${ofTail("sum(octet_length(events))")}, 0) ELSE 0 END
      ) OVER page) AS fits
      FROM tasks WHERE ctid = ANY (_places) WINDOW page AS (${NEWEST})
    ) AS tasks ${NEWEST};
  END`,
};

/** The runs after `_seq`, until they hold `_max_size` of text. */
export const RUNS: Routine = {
  name: "runs",
  parameters: [...TASK_OF_HOME, "_seq integer", "_max_size numeric"],
  returns: "TABLE (seq integer, state integer, out_of_band boolean, events text)",
  body: `BEGIN
    FOR seq, state, out_of_band, events IN
      SELECT seq, state, out_of_band, events FROM runs WHERE ${IS_AT_HOME} AND task = _id AND seq > _seq ORDER BY seq
    LOOP
      RETURN NEXT;
      _max_size := _max_size - octet_length(events);
      EXIT WHEN _max_size <= 0;
    END LOOP;
  END`,
};

/** The saved result of a step. */
export const STEP: Routine = {
  name: "step",
  parameters: [...TASK_OF_HOME, "_key uuid"],
  returns: "SETOF text",
  body: query(`SELECT result FROM steps WHERE ${IS_AT_HOME} AND task = _id AND key = _key`),
};

/** The heads of tasks, in the order of `_ids`. */
export const HEADS: Routine = {
  name: "heads",
  parameters: ["_ids text[]"],
  returns: "TABLE (id text, state integer, epoch integer, seq integer)",
  body: query(`SELECT found.* FROM unnest(_ids) AS wanted,
    LATERAL (SELECT id, state, epoch, seq FROM tasks WHERE id = wanted OFFSET 0) AS found`),
};

/** A task's webhooks. */
export const WEBHOOKS: Routine = {
  name: "webhooks",
  parameters: TASK_OF_HOME,
  returns: "TABLE (id text, serial bigint, config text)",
  body: query(
    "SELECT id, serial, config FROM webhooks WHERE task = _id AND home = _home ORDER BY serial + 0",
  ),
};

/** That the row's `home` belongs to one of `_agents`. */
export const isOfAgents = (table: string): string =>
  `(SELECT agent FROM homes WHERE homes.home = ${table}.home) = ANY (_agents)`;

/** How many webhooks are due. */
export const BACKLOG: Routine = {
  name: "backlog",
  parameters: ["_agents text[]"],
  returns: "SETOF bigint",
  body: query(`SELECT count(*) FROM webhooks WHERE due AND ${isOfAgents("webhooks")}`),
};

/** The agents that have tasks. */
export const AGENTS: Routine = {
  name: "agents",
  parameters: [],
  returns: "SETOF text",
  body: query(`SELECT agent FROM (SELECT agent, array_agg(home) AS homes FROM homes GROUP BY agent) AS agents
    WHERE EXISTS (SELECT FROM unnest(homes) AS each WHERE (SELECT sum(tasks) FROM counts WHERE home = each) > 0)`),
};
