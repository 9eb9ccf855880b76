// A whole commit as one function. A write is a place in arrays of columns, and the writes to tasks are made by one
// statement, however many they are. Locks are taken in one order on all nodes: fingerprints, homes, tasks.

import { TERMINAL_STATES } from "../columns.ts";
import { REPEAT_WINDOW_MS } from "../contract.ts";
import { beginReceipt, END_RECEIPT, RECEIPT_PARAMETERS } from "./receipts.ts";
import { NOW, type Routine } from "./routines.ts";

/**
 * Sets `_slot` to one that no other transaction has. A row of `counts` stays locked while its commit waits for the
 * disk, so nodes that shared one would take turns.
 */
export const TAKE_SLOT = `WHILE NOT pg_try_advisory_xact_lock('counts'::regclass::oid::integer, _slot) LOOP
    _slot := _slot + 1;
  END LOOP;`;

/** Adds the rows of `changes (home, state, change)` to the counts. */
export const addCounts = (changes: string): string =>
  `INSERT INTO counts (home, state, slot, tasks)
    SELECT home, state, _slot, sum(change) FROM (${changes}) AS changes (home, state, change)
    GROUP BY home, state HAVING sum(change) <> 0
    ON CONFLICT (home, state, slot) DO UPDATE SET tasks = counts.tasks + excluded.tasks`;

/** Gives a wait for a lock an error of its own, so that only a commit that is too slow meets `statement_timeout`. */
const BOUND_LOCK_WAITS = `IF current_setting('statement_timeout') <> '0' THEN
    PERFORM set_config('lock_timeout', ceil(1000 * extract(epoch FROM least(
      current_setting('statement_timeout')::interval / 2, nullif(current_setting('lock_timeout'), '0')::interval
    )))::text, true);
  END IF;`;

const CLAIM_FINGERPRINTS = `
  WITH claimed AS (
    INSERT INTO repeats (created_at, fingerprint, task)
    SELECT _times[i], _fingerprints[i] COLLATE "C", _ids[i] FROM unnest(_new) AS i
    WHERE _fingerprints[i] IS NOT NULL ORDER BY 2
    ON CONFLICT (fingerprint) DO UPDATE SET created_at = excluded.created_at, task = excluded.task
    WHERE repeats.created_at <= excluded.created_at - ${REPEAT_WINDOW_MS}
    RETURNING task
  )
  SELECT array_agg(i) INTO _repeated FROM unnest(_new) AS i
  WHERE _fingerprints[i] IS NOT NULL AND _ids[i] NOT IN (SELECT task FROM claimed);

  IF _repeated IS NOT NULL THEN
    _results := ARRAY(
      SELECT format('repeat %s %s', i, (SELECT task FROM repeats WHERE fingerprint = _fingerprints[i]))
      FROM unnest(_repeated) AS i);
    _new := ARRAY(SELECT i FROM unnest(_new) AS i WHERE i <> ALL (_repeated));
  END IF;`;

const ADD_HOMES = `
  INSERT INTO homes SELECT home, realm, split_part(names, chr(10), 1), names
  FROM unnest(_new_homes, _new_realms, _new_names) AS given (home, realm, names) ORDER BY home
  ON CONFLICT DO NOTHING;`;

// An update by the place of a locked row needs no second look at the index.
const LOCK_TASKS = `
  SELECT array_agg(i) FILTER (WHERE current), array_agg(place) FILTER (WHERE current),
    array_agg(state) FILTER (WHERE current), array_agg(seq) FILTER (WHERE current),
    _results || array_agg('stale ' || i) FILTER (WHERE current IS NOT TRUE AND _states[i] IS NOT NULL)
  INTO _current, _places, _old_states, _old_seqs, _results
  FROM unnest(_old) AS i LEFT JOIN LATERAL (
    SELECT ctid AS place, state, seq, home = _homes[i] AND epoch = _epochs[i] AS current
    FROM tasks WHERE id = _ids[i] FOR NO KEY UPDATE
  ) AS found ON true;`;

const FOLLOWS = "(_follows[i] OR _hooks[i] IS NOT NULL)";

const WRITE_TASKS = `
  WITH inserted AS (
    INSERT INTO tasks (updated_at, home, state, epoch, seq, folded_seq, followed, hooked, id, context, fingerprint,
      holder, status, notes, history, artifacts)
    SELECT _times[i], _homes[i], _states[i], (_takes[i] IS NOT NULL)::integer, coalesce(_seqs[i], _counts[i]),
      CASE WHEN _artifacts[i] IS NULL THEN 0 ELSE coalesce(_seqs[i], _counts[i]) END, ${FOLLOWS},
      _hooks[i] IS NOT NULL, _ids[i], _contexts[i], _fingerprints[i], CASE WHEN _takes[i] THEN _node END,
      _statuses[i], coalesce(_notes[i], ''), coalesce(_histories[i], '[]'), coalesce(_artifacts[i], '[]')
    FROM unnest(_new) AS i
  ), updated AS (
    UPDATE tasks SET updated_at = coalesce(_times[i], updated_at), state = _states[i],
      epoch = epoch + (_takes[i] IS NOT NULL)::integer, seq = coalesce(_seqs[i], seq + _counts[i]),
      folded_seq = CASE WHEN _artifacts[i] IS NULL THEN folded_seq ELSE coalesce(_seqs[i], seq + _counts[i]) END,
      followed = followed OR ${FOLLOWS}, hooked = hooked OR _hooks[i] IS NOT NULL,
      holder = CASE WHEN _takes[i] IS NULL THEN holder WHEN _takes[i] THEN _node END,
      status = coalesce(_statuses[i], status), notes = coalesce(_notes[i], notes),
      history = coalesce(_histories[i], history), artifacts = coalesce(_artifacts[i], artifacts)
    FROM unnest(_current, _places, _old_states, _old_seqs) AS old (i, place, old_state, old_seq)
    WHERE ctid = place
    RETURNING i, old_state, old_seq, seq, followed, hooked
  ), written AS (
    SELECT *, _artifacts[i] IS NOT NULL AND NOT followed AS drops, _states[i] IN ${TERMINAL_STATES} AS ended FROM (
      SELECT * FROM updated UNION ALL
      SELECT i, NULL, 0, coalesce(_seqs[i], _counts[i]), ${FOLLOWS}, _hooks[i] IS NOT NULL FROM unnest(_new) AS i
    ) AS each
  ), runs_added AS (
    INSERT INTO runs (seq, state, out_of_band, task, events)
    SELECT seq, _states[i], _out_of_band[i], _ids[i], _events[i] FROM written WHERE seq > old_seq AND NOT drops
  ), runs_dropped AS (
    DELETE FROM runs WHERE task = ANY (ARRAY(SELECT _ids[i] FROM written WHERE drops AND old_seq > 0))
  ), steps_dropped AS (
    DELETE FROM steps WHERE task = ANY (ARRAY(SELECT _ids[i] FROM written WHERE ended))
  ), counted AS (
    ${addCounts(`SELECT _homes[i], _states[i], 1 FROM written
      UNION ALL SELECT _homes[i], old_state, -1 FROM updated`)}
  )
  SELECT array_agg(i) FILTER (WHERE hooked), array_agg(i) FILTER (WHERE ended),
    _results || array_agg('changed ' || i) FILTER (WHERE old_state IS NOT NULL)
  INTO _hooked, _kept, _results FROM written WHERE followed OR hooked;

  IF _kept IS NOT NULL THEN
    INSERT INTO kept_runs SELECT coalesce(_times[i], _now), _ids[i] FROM unnest(_kept) AS i ON CONFLICT DO NOTHING;
  END IF;
  IF cardinality(_step_writes) > 0 THEN
    INSERT INTO steps (key, task, result) SELECT key, _ids[i], result
    FROM unnest(_step_writes, _step_keys, _step_results) AS given (i, key, result) WHERE i = ANY (_current || _new)
    ON CONFLICT (task, key) DO UPDATE SET result = excluded.result;
  END IF;`;

const IS_DUE = "(NOT stopped AND (cursor < _task.seq OR pending <> ''))";
const IS_SPENT = `(stopped OR (_task.state IN ${TERMINAL_STATES} AND NOT ${IS_DUE}))`;

/** Makes the write `_i`, if it is no `TaskWrite`, and then brings its task's webhooks up to date. */
const WRITE_OTHER = `
  _write := _hooks[_i]::jsonb;
  _kind := _write->>'kind';
  SELECT home, state, seq, followed, hooked INTO _task FROM tasks WHERE id = _ids[_i];
  IF _task.home IS DISTINCT FROM _homes[_i] THEN
    _results := _results || ('stale ' || _i);
    CONTINUE;
  END IF;

  IF _kind IN ('put-webhook', 'delete-webhook') THEN
    DELETE FROM webhooks WHERE task = _ids[_i] AND id = coalesce(_write->>'webhookId', _write#>>'{webhook,id}');
  END IF;
  IF _kind = 'put-webhook' THEN
    INSERT INTO webhooks (home, task, id, config, secrets, cursor, pending)
    SELECT _task.home, _ids[_i], given.* FROM jsonb_to_record(_write->'webhook')
      AS given (id text, config text, secrets text, cursor integer, pending text);
  ELSIF _kind = 'webhook-progress' THEN
    UPDATE webhooks SET cursor = (_write->>'cursor')::integer, pending = _write->>'pending',
      stopped = _write->>'next' = 'stop', holder = CASE WHEN _write->>'next' = 'hold' THEN holder END,
      due = due AND _write->>'next' <> 'stop' AND ((_write->>'cursor')::integer < _task.seq OR _write->>'pending' <> ''),
      ready_at = CASE WHEN jsonb_typeof(_write->'next') = 'number' THEN _now + (_write->>'next')::numeric ELSE ready_at END
    WHERE task = _ids[_i] AND serial + 0 = (_write->>'serial')::bigint AND holder = _node;
    IF NOT FOUND THEN
      _results := _results || ('stale ' || _i);
      CONTINUE;
    END IF;
  END IF;
  IF (_kind = 'follow' AND NOT _task.followed) OR (_kind = 'put-webhook' AND NOT (_task.followed AND _task.hooked)) THEN
    UPDATE tasks SET followed = true, hooked = hooked OR _kind = 'put-webhook' WHERE id = _ids[_i];
    _task.followed := true;
  END IF;
  IF _task.followed AND _task.state IN ${TERMINAL_STATES} THEN
    INSERT INTO kept_runs VALUES (_now, _ids[_i]) ON CONFLICT DO NOTHING;
  END IF;

  CONTINUE WHEN _kind IN ('follow', 'delete-webhook');
  WITH reviewed AS (
    UPDATE webhooks SET due = ${IS_DUE}, ready_at = greatest(ready_at, _now),
      secrets = CASE WHEN ${IS_SPENT} THEN '' ELSE secrets END
    WHERE task = _ids[_i] AND (due <> ${IS_DUE} OR (${IS_SPENT} AND secrets <> ''))
    RETURNING due
  )
  SELECT _results || array_agg('due ' || _i) INTO _results FROM reviewed WHERE due;`;

/** The columns of a commit, with a place for each write. A NULL leaves a task's column as it is. */
export const COLUMNS = {
  ids: "text",
  homes: "uuid",
  epochs: "integer",
  /** True takes the lease, and false releases it. */
  takes: "boolean",
  contexts: "text",
  fingerprints: "text",
  seqs: "integer",
  counts: "integer",
  events: "text",
  /** NULL for a write that is no `TaskWrite`. */
  states: "integer",
  out_of_band: "boolean",
  follows: "boolean",
  times: "bigint",
  statuses: "text",
  notes: "text",
  histories: "text",
  artifacts: "text",
  /** An `OtherWrite` as JSON. For a `TaskWrite`, the one that adds its webhook. */
  hooks: "text",
  // The rest are lists of their own. The first three hold places, and `old` is in the order of its ids.
  new: "integer",
  old: "integer",
  others: "integer",
  new_homes: "uuid",
  new_realms: "uuid",
  new_names: "text",
  step_writes: "integer",
  step_keys: "uuid",
  step_results: "text",
} as const;

/**
 * Makes at most one `TaskWrite` for each task and fingerprint, and after them the other writes in order. It gives a
 * line for each thing of note: `stale N`, `repeat N ID`, `changed N` for a followed task, and `due N` for a webhook.
 */
export const COMMIT: Routine = {
  name: "commit",
  parameters: [
    ...RECEIPT_PARAMETERS,
    "_node text",
    ...Object.entries(COLUMNS).map(([name, type]) => `_${name} ${type}[]`),
  ],
  returns: "text",
  writes: true,
  body: `DECLARE
    _now bigint := ${NOW};
    _slot integer := 0;
    _results text[] := '{}';
    _repeated integer[]; _current integer[]; _places tid[]; _old_states integer[]; _old_seqs integer[];
    _hooked integer[]; _kept integer[];
    _i integer; _write jsonb; _kind text; _task record;
  BEGIN
    ${BOUND_LOCK_WAITS}
    ${beginReceipt("'{}'")}
    IF NOT FOUND THEN RETURN NULL; END IF;
    IF cardinality(_new) > 0 THEN ${CLAIM_FINGERPRINTS} ${ADD_HOMES} END IF;
    IF cardinality(_old) > 0 THEN ${LOCK_TASKS} END IF;
    IF cardinality(_new) > 0 OR _current IS NOT NULL THEN ${TAKE_SLOT} ${WRITE_TASKS} END IF;
    FOREACH _i IN ARRAY _hooked || _others LOOP ${WRITE_OTHER} END LOOP;
    ${END_RECEIPT}
    RETURN array_to_string(_results, chr(10));
  END`,
};
