// The routines that no caller waits for: leases, and deleting what has expired. They skip the rows that a commit
// has locked, and so never hold one up for long.

import { ACTIVE_STATES, TERMINAL_STATES } from "../columns.ts";
import { FOLLOW_GRACE_MS, FORGET_NODES_AFTER_MS, REPEAT_WINDOW_MS } from "../contract.ts";
import { addCounts, TAKE_SLOT } from "./commit-routine.ts";
import { isOfAgents } from "./reads.ts";
import { beginReceipt, END_RECEIPT, FIRST_RESULTS, RECEIPT_PARAMETERS } from "./receipts.ts";
import { NOW, type Routine } from "./routines.ts";

/** How many rows of each kind one transaction deletes. */
const PRUNE_BATCH = 1000;

/** Keeps a node's leases. */
export const RENEW: Routine = {
  name: "renew",
  parameters: ["_node text", "_ttl numeric"],
  returns: "void",
  writes: true,
  body: `DECLARE _now bigint := ${NOW};
  BEGIN
    INSERT INTO nodes VALUES (_node, _now, _ttl, 0) ON CONFLICT (node) DO UPDATE SET renewed_at = _now, ttl = _ttl,
      resumed_at = CASE WHEN _now > nodes.renewed_at + nodes.ttl / 2 THEN _now ELSE nodes.resumed_at END;
  END`,
};

/**
 * The nodes that `_node` must take nothing from. A holder lapses only while the taker is there to see it: when the
 * database comes back, the first node to reach it must not take the turns of the others.
 */
const LIVE_NODES = `ARRAY(SELECT node FROM nodes WHERE _now < ttl + greatest(renewed_at,
  extract(epoch FROM pg_postmaster_start_time()) * 1000, (
    SELECT CASE WHEN _now > renewed_at + ttl / 2 THEN _now ELSE resumed_at END FROM nodes WHERE node = _node
  ))) || _node`;

const isFree = (table: string): string =>
  `(holder IS NULL OR holder <> ALL (_live)) AND ${isOfAgents(table)}`;

/** A routine that makes `_node` the holder of some rows, and tells another try of the same call the same rows. */
function taking(name: string, returns: string, take: string, read: string): Routine {
  return {
    name,
    parameters: [...RECEIPT_PARAMETERS, "_node text", "_agents text[]", "_limit integer"],
    returns: `TABLE (${returns})`,
    writes: true,
    body: `DECLARE _now bigint := ${NOW}; _live text[]; _results text[];
    BEGIN
      ${beginReceipt("NULL")}
      IF FOUND THEN
        _live := ${LIVE_NODES};
        ${take};
        ${END_RECEIPT}
      ELSE
        _results := ${FIRST_RESULTS};
      END IF;
      RETURN QUERY SELECT found.* FROM unnest(_results) AS taken, LATERAL (${read} AND holder = _node OFFSET 0) AS found;
    END`,
  };
}

const namesOf = (table: string): string => `(SELECT names FROM homes WHERE homes.home = ${table}.home)`;

/** Takes the leases of active tasks that no live node holds. */
export const TAKE_LAPSED: Routine = taking(
  "take_lapsed",
  "id text, names text",
  `_results := ARRAY(SELECT id FROM tasks WHERE state IN ${ACTIVE_STATES} AND ${isFree("tasks")}
    LIMIT _limit FOR NO KEY UPDATE SKIP LOCKED);
  UPDATE tasks SET holder = _node, epoch = epoch + 1, followed = true WHERE id = ANY (_results)`,
  `SELECT id, ${namesOf("tasks")} FROM tasks WHERE id = taken`,
);

/** Takes the webhooks that are ready, as `WebhookRow`. */
export const CLAIM_WEBHOOKS: Routine = taking(
  "claim_webhooks",
  "task text, names text, serial bigint, id text, config text, secrets text, cursor integer, pending text",
  `_results := ARRAY(SELECT serial FROM webhooks WHERE due AND ready_at <= _now AND ${isFree("webhooks")}
    ORDER BY ready_at, serial LIMIT _limit FOR NO KEY UPDATE SKIP LOCKED);
  UPDATE webhooks SET holder = _node WHERE serial = ANY (_results::bigint[])`,
  `SELECT task, ${namesOf("webhooks")}, serial, id, config, secrets, cursor, pending FROM webhooks
    WHERE serial = taken::bigint`,
);

const hasDueWebhook = (task: string): string =>
  `coalesce((SELECT bool_or(due) FROM webhooks WHERE task = ${task}), false)`;

const deleteOld = (table: string, condition: string): string =>
  `DELETE FROM ${table} WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM ${table} WHERE ${condition} LIMIT ${PRUNE_BATCH} FOR UPDATE SKIP LOCKED));`;

// A task that a webhook still needs goes back into `kept_runs` with that webhook's next progress.
const TRIM_RUNS = `
  _ids := ARRAY(SELECT id FROM kept_runs,
    LATERAL (SELECT id FROM tasks WHERE id = task FOR NO KEY UPDATE SKIP LOCKED) AS locked
    WHERE since < _now - ${FOLLOW_GRACE_MS} LIMIT ${PRUNE_BATCH});
  _most := greatest(_most, cardinality(_ids));
  DELETE FROM kept_runs WHERE task = ANY (_ids);
  _ids := ARRAY(SELECT each FROM unnest(_ids) AS each WHERE NOT ${hasDueWebhook("each")});
  UPDATE tasks SET followed = false WHERE id = ANY (_ids);
  DELETE FROM runs WHERE task = ANY (_ids) AND seq <= (SELECT folded_seq FROM tasks WHERE id = task);`;

// The second look at the webhooks sees one that was added just before its task was locked.
const DELETE_FINISHED = `
  _ids := ARRAY(SELECT id FROM homes, LATERAL (
      SELECT id FROM tasks WHERE state IN ${TERMINAL_STATES} AND home = homes.home AND updated_at < _finished_before
        AND NOT (hooked AND ${hasDueWebhook("tasks.id")}) FOR UPDATE SKIP LOCKED
    ) AS locked WHERE agent = ANY (_agents) LIMIT ${PRUNE_BATCH});
  _most := greatest(_most, cardinality(_ids));
  _ids := ARRAY(SELECT each FROM unnest(_ids) AS each WHERE NOT ${hasDueWebhook("each")});
  ${["runs", "kept_runs", "webhooks"].map((table) => `DELETE FROM ${table} WHERE task = ANY (_ids);`).join("\n")}
  ${TAKE_SLOT}
  WITH gone AS (
    DELETE FROM tasks WHERE id = ANY (_ids) RETURNING home, state, fingerprint
  ), forgotten AS (
    DELETE FROM repeats WHERE fingerprint = ANY (ARRAY(SELECT fingerprint FROM gone)) AND task = ANY (_ids)
  )
  ${addCounts("SELECT home, state, -1 FROM gone")};`;

/** Deletes a share of what has expired, and says whether there is more. */
export const PRUNE: Routine = {
  name: "prune",
  parameters: ["_now bigint", "_agents text[]", "_finished_before bigint"],
  returns: "boolean",
  writes: true,
  body: `DECLARE _ids text[]; _most integer; _slot integer := 0; _long_ago bigint := ${NOW} - ${FORGET_NODES_AFTER_MS};
  BEGIN
    ${deleteOld("nodes", "renewed_at + ttl < _long_ago")}
    ${deleteOld("receipts", "made_at < _long_ago")}
    ${deleteOld("repeats", `created_at <= _now - ${REPEAT_WINDOW_MS}`)}
    GET DIAGNOSTICS _most = ROW_COUNT;
    ${TRIM_RUNS}
    IF _agents IS NOT NULL THEN ${DELETE_FINISHED} END IF;
    RETURN _most = ${PRUNE_BATCH};
  END`,
};
