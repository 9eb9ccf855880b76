--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: parley; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA parley;


--
-- Name: agents_0f4f776d4f97(); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.agents_0f4f776d4f97() RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
BEGIN RETURN QUERY SELECT agent FROM (SELECT agent, array_agg(home) AS homes FROM homes GROUP BY agent) AS agents
    WHERE EXISTS (SELECT FROM unnest(homes) AS each WHERE (SELECT sum(tasks) FROM counts WHERE home = each) > 0); END $$;


--
-- Name: backlog_9ef04b16267f(text[]); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.backlog_9ef04b16267f(_agents text[]) RETURNS SETOF bigint
    LANGUAGE plpgsql STABLE
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
BEGIN RETURN QUERY SELECT count(*) FROM webhooks WHERE due AND (SELECT agent FROM homes WHERE homes.home = webhooks.home) = ANY (_agents); END $$;


--
-- Name: claim_webhooks_8a3e5b319e47(uuid, bigint, text, text[], integer); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.claim_webhooks_8a3e5b319e47(_caller uuid, _number bigint, _node text, _agents text[], _limit integer) RETURNS TABLE(task text, names text, serial bigint, id text, config text, secrets text, cursor integer, pending text)
    LANGUAGE plpgsql
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
DECLARE _now bigint := floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint; _live text[]; _results text[];
    BEGIN
      INSERT INTO receipts VALUES (_caller, _number, floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint, NULL) ON CONFLICT (caller)
    DO UPDATE SET number = _number, made_at = excluded.made_at, results = excluded.results
    WHERE receipts.number < _number;
      IF FOUND THEN
        _live := ARRAY(SELECT node FROM nodes WHERE _now < ttl + greatest(renewed_at,
  extract(epoch FROM pg_postmaster_start_time()) * 1000, (
    SELECT CASE WHEN _now > renewed_at + ttl / 2 THEN _now ELSE resumed_at END FROM nodes WHERE node = _node
  ))) || _node;
        _results := ARRAY(SELECT serial FROM webhooks WHERE due AND ready_at <= _now AND (holder IS NULL OR holder <> ALL (_live)) AND (SELECT agent FROM homes WHERE homes.home = webhooks.home) = ANY (_agents)
    ORDER BY ready_at, serial LIMIT _limit FOR NO KEY UPDATE SKIP LOCKED);
  UPDATE webhooks SET holder = _node WHERE serial = ANY (_results::bigint[]);
        IF cardinality(_results) > 0 THEN
    UPDATE receipts SET results = _results WHERE caller = _caller;
  END IF;
      ELSE
        _results := (SELECT results FROM receipts WHERE caller = _caller AND number = _number);
      END IF;
      RETURN QUERY SELECT found.* FROM unnest(_results) AS taken, LATERAL (SELECT task, (SELECT names FROM homes WHERE homes.home = webhooks.home), serial, id, config, secrets, cursor, pending FROM webhooks
    WHERE serial = taken::bigint AND holder = _node OFFSET 0) AS found;
    END $$;


--
-- Name: commit_f62806363f81(uuid, bigint, text, text[], uuid[], integer[], boolean[], text[], text[], integer[], integer[], text[], integer[], boolean[], boolean[], bigint[], text[], text[], text[], text[], text[], integer[], integer[], integer[], uuid[], uuid[], text[], integer[], uuid[], text[]); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.commit_f62806363f81(_caller uuid, _number bigint, _node text, _ids text[], _homes uuid[], _epochs integer[], _takes boolean[], _contexts text[], _fingerprints text[], _seqs integer[], _counts integer[], _events text[], _states integer[], _out_of_band boolean[], _follows boolean[], _times bigint[], _statuses text[], _notes text[], _histories text[], _artifacts text[], _hooks text[], _new integer[], _old integer[], _others integer[], _new_homes uuid[], _new_realms uuid[], _new_names text[], _step_writes integer[], _step_keys uuid[], _step_results text[]) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
DECLARE
    _now bigint := floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint;
    _slot integer := 0;
    _results text[] := '{}';
    _repeated integer[]; _current integer[]; _places tid[]; _old_states integer[]; _old_seqs integer[];
    _hooked integer[]; _kept integer[];
    _i integer; _write jsonb; _kind text; _task record;
  BEGIN
    IF current_setting('statement_timeout') <> '0' THEN
    PERFORM set_config('lock_timeout', ceil(1000 * extract(epoch FROM least(
      current_setting('statement_timeout')::interval / 2, nullif(current_setting('lock_timeout'), '0')::interval
    )))::text, true);
  END IF;
    INSERT INTO receipts VALUES (_caller, _number, floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint, '{}') ON CONFLICT (caller)
    DO UPDATE SET number = _number, made_at = excluded.made_at, results = excluded.results
    WHERE receipts.number < _number;
    IF NOT FOUND THEN RETURN NULL; END IF;
    IF cardinality(_new) > 0 THEN 
  WITH claimed AS (
    INSERT INTO repeats (created_at, fingerprint, task)
    SELECT _times[i], _fingerprints[i] COLLATE "C", _ids[i] FROM unnest(_new) AS i
    WHERE _fingerprints[i] IS NOT NULL ORDER BY 2
    ON CONFLICT (fingerprint) DO UPDATE SET created_at = excluded.created_at, task = excluded.task
    WHERE repeats.created_at <= excluded.created_at - 86400000
    RETURNING task
  )
  SELECT array_agg(i) INTO _repeated FROM unnest(_new) AS i
  WHERE _fingerprints[i] IS NOT NULL AND _ids[i] NOT IN (SELECT task FROM claimed);

  IF _repeated IS NOT NULL THEN
    _results := ARRAY(
      SELECT format('repeat %s %s', i, (SELECT task FROM repeats WHERE fingerprint = _fingerprints[i]))
      FROM unnest(_repeated) AS i);
    _new := ARRAY(SELECT i FROM unnest(_new) AS i WHERE i <> ALL (_repeated));
  END IF; 
  INSERT INTO homes SELECT home, realm, split_part(names, chr(10), 1), names
  FROM unnest(_new_homes, _new_realms, _new_names) AS given (home, realm, names) ORDER BY home
  ON CONFLICT DO NOTHING; END IF;
    IF cardinality(_old) > 0 THEN 
  SELECT array_agg(i) FILTER (WHERE current), array_agg(place) FILTER (WHERE current),
    array_agg(state) FILTER (WHERE current), array_agg(seq) FILTER (WHERE current),
    _results || array_agg('stale ' || i) FILTER (WHERE current IS NOT TRUE AND _states[i] IS NOT NULL)
  INTO _current, _places, _old_states, _old_seqs, _results
  FROM unnest(_old) AS i LEFT JOIN LATERAL (
    SELECT ctid AS place, state, seq, home = _homes[i] AND epoch = _epochs[i] AS current
    FROM tasks WHERE id = _ids[i] FOR NO KEY UPDATE
  ) AS found ON true; END IF;
    IF cardinality(_new) > 0 OR _current IS NOT NULL THEN WHILE NOT pg_try_advisory_xact_lock('counts'::regclass::oid::integer, _slot) LOOP
    _slot := _slot + 1;
  END LOOP; 
  WITH inserted AS (
    INSERT INTO tasks (updated_at, home, state, epoch, seq, folded_seq, followed, hooked, id, context, fingerprint,
      holder, status, notes, history, artifacts)
    SELECT _times[i], _homes[i], _states[i], (_takes[i] IS NOT NULL)::integer, coalesce(_seqs[i], _counts[i]),
      CASE WHEN _artifacts[i] IS NULL THEN 0 ELSE coalesce(_seqs[i], _counts[i]) END, (_follows[i] OR _hooks[i] IS NOT NULL),
      _hooks[i] IS NOT NULL, _ids[i], _contexts[i], _fingerprints[i], CASE WHEN _takes[i] THEN _node END,
      _statuses[i], coalesce(_notes[i], ''), coalesce(_histories[i], '[]'), coalesce(_artifacts[i], '[]')
    FROM unnest(_new) AS i
  ), updated AS (
    UPDATE tasks SET updated_at = coalesce(_times[i], updated_at), state = _states[i],
      epoch = epoch + (_takes[i] IS NOT NULL)::integer, seq = coalesce(_seqs[i], seq + _counts[i]),
      folded_seq = CASE WHEN _artifacts[i] IS NULL THEN folded_seq ELSE coalesce(_seqs[i], seq + _counts[i]) END,
      followed = followed OR (_follows[i] OR _hooks[i] IS NOT NULL), hooked = hooked OR _hooks[i] IS NOT NULL,
      holder = CASE WHEN _takes[i] IS NULL THEN holder WHEN _takes[i] THEN _node END,
      status = coalesce(_statuses[i], status), notes = coalesce(_notes[i], notes),
      history = coalesce(_histories[i], history), artifacts = coalesce(_artifacts[i], artifacts)
    FROM unnest(_current, _places, _old_states, _old_seqs) AS old (i, place, old_state, old_seq)
    WHERE ctid = place
    RETURNING i, old_state, old_seq, seq, followed, hooked
  ), written AS (
    SELECT *, _artifacts[i] IS NOT NULL AND NOT followed AS drops, _states[i] IN (3, 4, 5, 7) AS ended FROM (
      SELECT * FROM updated UNION ALL
      SELECT i, NULL, 0, coalesce(_seqs[i], _counts[i]), (_follows[i] OR _hooks[i] IS NOT NULL), _hooks[i] IS NOT NULL FROM unnest(_new) AS i
    ) AS each
  ), runs_added AS (
    INSERT INTO runs (seq, state, out_of_band, task, events)
    SELECT seq, _states[i], _out_of_band[i], _ids[i], _events[i] FROM written WHERE seq > old_seq AND NOT drops
  ), runs_dropped AS (
    DELETE FROM runs WHERE task = ANY (ARRAY(SELECT _ids[i] FROM written WHERE drops AND old_seq > 0))
  ), steps_dropped AS (
    DELETE FROM steps WHERE task = ANY (ARRAY(SELECT _ids[i] FROM written WHERE ended))
  ), counted AS (
    INSERT INTO counts (home, state, slot, tasks)
    SELECT home, state, _slot, sum(change) FROM (SELECT _homes[i], _states[i], 1 FROM written
      UNION ALL SELECT _homes[i], old_state, -1 FROM updated) AS changes (home, state, change)
    GROUP BY home, state HAVING sum(change) <> 0
    ON CONFLICT (home, state, slot) DO UPDATE SET tasks = counts.tasks + excluded.tasks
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
  END IF; END IF;
    FOREACH _i IN ARRAY _hooked || _others LOOP 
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
  IF _task.followed AND _task.state IN (3, 4, 5, 7) THEN
    INSERT INTO kept_runs VALUES (_now, _ids[_i]) ON CONFLICT DO NOTHING;
  END IF;

  CONTINUE WHEN _kind IN ('follow', 'delete-webhook');
  WITH reviewed AS (
    UPDATE webhooks SET due = (NOT stopped AND (cursor < _task.seq OR pending <> '')), ready_at = greatest(ready_at, _now),
      secrets = CASE WHEN (stopped OR (_task.state IN (3, 4, 5, 7) AND NOT (NOT stopped AND (cursor < _task.seq OR pending <> '')))) THEN '' ELSE secrets END
    WHERE task = _ids[_i] AND (due <> (NOT stopped AND (cursor < _task.seq OR pending <> '')) OR ((stopped OR (_task.state IN (3, 4, 5, 7) AND NOT (NOT stopped AND (cursor < _task.seq OR pending <> '')))) AND secrets <> ''))
    RETURNING due
  )
  SELECT _results || array_agg('due ' || _i) INTO _results FROM reviewed WHERE due; END LOOP;
    IF cardinality(_results) > 0 THEN
    UPDATE receipts SET results = _results WHERE caller = _caller;
  END IF;
    RETURN array_to_string(_results, chr(10));
  END $$;


--
-- Name: heads_52e4c76ebfba(text[]); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.heads_52e4c76ebfba(_ids text[]) RETURNS TABLE(id text, state integer, epoch integer, seq integer)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
BEGIN RETURN QUERY SELECT found.* FROM unnest(_ids) AS wanted,
    LATERAL (SELECT id, state, epoch, seq FROM tasks WHERE id = wanted OFFSET 0) AS found; END $$;


--
-- Name: list_742688173256(uuid, uuid[], text, integer, bigint, bigint, bigint, integer, numeric, boolean, boolean); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.list_742688173256(_realm uuid, _homes uuid[], _context text, _state integer, _since bigint, _after_time bigint, _after_serial bigint, _limit integer, _max_size numeric, _history boolean, _artifacts boolean) RETURNS TABLE(serial bigint, id text, context text, names text, state integer, epoch integer, seq integer, updated_at bigint, holder text, followed boolean, status text, notes text, history text, artifacts text, tail text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
DECLARE _places tid[];
  BEGIN
    _homes := coalesce(_homes, ARRAY(SELECT home FROM homes WHERE realm = _realm));
    IF _context IS NULL THEN
      -- Merges the newest of each home and state, since the index keeps those apart.
      WITH groups AS (
        SELECT home, state, sum(tasks) AS tasks FROM counts WHERE home = ANY (_homes)
        GROUP BY home, state HAVING sum(tasks) > 0 AND state = coalesce(_state, state)
      )
      SELECT (
        SELECT sum(CASE WHEN _since IS NULL THEN tasks ELSE (SELECT count(*) FROM tasks WHERE state = groups.state AND home = groups.home AND updated_at >= coalesce(_since, 0)) END) FROM groups
      ), ARRAY(
        SELECT place FROM groups, LATERAL (
          SELECT ctid AS place, updated_at, serial FROM tasks WHERE state = groups.state AND home = groups.home AND updated_at >= coalesce(_since, 0) AND (updated_at, serial) < (_after_time, _after_serial) ORDER BY updated_at DESC, serial DESC LIMIT _limit + 1
        ) AS newest ORDER BY updated_at DESC, serial DESC LIMIT _limit + 1
      ) INTO serial, _places;
    ELSE
      SELECT count(*), (array_agg(place ORDER BY updated_at DESC, serial DESC) FILTER (WHERE (updated_at, serial) < (_after_time, _after_serial)))[:_limit + 1] INTO serial, _places
      FROM unnest(_homes) AS wanted, LATERAL (
        SELECT ctid AS place, context, state, updated_at, serial FROM tasks
        WHERE left(context, 200) = left(_context, 200) AND uuid_send(home) = uuid_send(wanted) OFFSET 0
      ) AS found WHERE context = _context AND state = coalesce(_state, state) AND updated_at >= coalesce(_since, 0);
    END IF;
    RETURN NEXT;

    RETURN QUERY SELECT serial, id, context, (SELECT names FROM homes WHERE home = tasks.home), state, epoch, seq, updated_at,
  holder, followed, CASE WHEN fits THEN status END, CASE WHEN fits THEN notes END,
      CASE WHEN fits AND _history THEN history END, CASE WHEN fits AND _artifacts THEN artifacts END,
      CASE WHEN fits AND _artifacts THEN CASE WHEN seq > folded_seq THEN (SELECT string_agg(events, chr(10) ORDER BY runs.seq) FROM runs WHERE task = id AND runs.seq > folded_seq) END END
    FROM (
      SELECT *, row_number() OVER page = 1 OR (row_number() OVER page <= _limit AND _max_size >= sum(
        octet_length(status) + CASE WHEN _history THEN octet_length(history) ELSE 0 END + CASE WHEN _artifacts
          THEN octet_length(artifacts) + coalesce(CASE WHEN seq > folded_seq THEN (SELECT sum(octet_length(events)) FROM runs WHERE task = id AND runs.seq > folded_seq) END, 0) ELSE 0 END
      ) OVER page) AS fits
      FROM tasks WHERE ctid = ANY (_places) WINDOW page AS (ORDER BY updated_at DESC, serial DESC)
    ) AS tasks ORDER BY updated_at DESC, serial DESC;
  END $$;


--
-- Name: load_8965832173e4(uuid, uuid[], text); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.load_8965832173e4(_realm uuid, _homes uuid[], _id text) RETURNS TABLE(serial bigint, id text, context text, names text, state integer, epoch integer, seq integer, updated_at bigint, holder text, followed boolean, status text, notes text, history text, artifacts text, tail text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
BEGIN RETURN QUERY SELECT serial, id, context, (SELECT names FROM homes WHERE home = tasks.home), state, epoch, seq, updated_at,
  holder, followed, status, notes, history, artifacts, CASE WHEN seq > folded_seq THEN (SELECT string_agg(events, chr(10) ORDER BY runs.seq) FROM runs WHERE task = id AND runs.seq > folded_seq) END
    FROM (SELECT * FROM tasks WHERE id = _id OFFSET 0) AS tasks
    WHERE coalesce(home = ANY (_homes), (SELECT realm FROM homes WHERE home = tasks.home) = _realm); END $$;


--
-- Name: prune_976ae2923eb0(bigint, text[], bigint); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.prune_976ae2923eb0(_now bigint, _agents text[], _finished_before bigint) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
DECLARE _ids text[]; _most integer; _slot integer := 0; _long_ago bigint := floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint - 86400000;
  BEGIN
    DELETE FROM nodes WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM nodes WHERE renewed_at + ttl < _long_ago LIMIT 1000 FOR UPDATE SKIP LOCKED));
    DELETE FROM receipts WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM receipts WHERE made_at < _long_ago LIMIT 1000 FOR UPDATE SKIP LOCKED));
    DELETE FROM repeats WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM repeats WHERE created_at <= _now - 86400000 LIMIT 1000 FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS _most = ROW_COUNT;
    
  _ids := ARRAY(SELECT id FROM kept_runs,
    LATERAL (SELECT id FROM tasks WHERE id = task FOR NO KEY UPDATE SKIP LOCKED) AS locked
    WHERE since < _now - 600000 LIMIT 1000);
  _most := greatest(_most, cardinality(_ids));
  DELETE FROM kept_runs WHERE task = ANY (_ids);
  _ids := ARRAY(SELECT each FROM unnest(_ids) AS each WHERE NOT coalesce((SELECT bool_or(due) FROM webhooks WHERE task = each), false));
  UPDATE tasks SET followed = false WHERE id = ANY (_ids);
  DELETE FROM runs WHERE task = ANY (_ids) AND seq <= (SELECT folded_seq FROM tasks WHERE id = task);
    IF _agents IS NOT NULL THEN 
  _ids := ARRAY(SELECT id FROM homes, LATERAL (
      SELECT id FROM tasks WHERE state IN (3, 4, 5, 7) AND home = homes.home AND updated_at < _finished_before
        AND NOT (hooked AND coalesce((SELECT bool_or(due) FROM webhooks WHERE task = tasks.id), false)) FOR UPDATE SKIP LOCKED
    ) AS locked WHERE agent = ANY (_agents) LIMIT 1000);
  _most := greatest(_most, cardinality(_ids));
  _ids := ARRAY(SELECT each FROM unnest(_ids) AS each WHERE NOT coalesce((SELECT bool_or(due) FROM webhooks WHERE task = each), false));
  DELETE FROM runs WHERE task = ANY (_ids);
DELETE FROM kept_runs WHERE task = ANY (_ids);
DELETE FROM webhooks WHERE task = ANY (_ids);
  WHILE NOT pg_try_advisory_xact_lock('counts'::regclass::oid::integer, _slot) LOOP
    _slot := _slot + 1;
  END LOOP;
  WITH gone AS (
    DELETE FROM tasks WHERE id = ANY (_ids) RETURNING home, state, fingerprint
  ), forgotten AS (
    DELETE FROM repeats WHERE fingerprint = ANY (ARRAY(SELECT fingerprint FROM gone)) AND task = ANY (_ids)
  )
  INSERT INTO counts (home, state, slot, tasks)
    SELECT home, state, _slot, sum(change) FROM (SELECT home, state, -1 FROM gone) AS changes (home, state, change)
    GROUP BY home, state HAVING sum(change) <> 0
    ON CONFLICT (home, state, slot) DO UPDATE SET tasks = counts.tasks + excluded.tasks; END IF;
    RETURN _most = 1000;
  END $$;


--
-- Name: renew_b5f3beef6136(text, numeric); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.renew_b5f3beef6136(_node text, _ttl numeric) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
DECLARE _now bigint := floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint;
  BEGIN
    INSERT INTO nodes VALUES (_node, _now, _ttl, 0) ON CONFLICT (node) DO UPDATE SET renewed_at = _now, ttl = _ttl,
      resumed_at = CASE WHEN _now > nodes.renewed_at + nodes.ttl / 2 THEN _now ELSE nodes.resumed_at END;
  END $$;


--
-- Name: runs_e00eb7e969ae(uuid, text, integer, numeric); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.runs_e00eb7e969ae(_home uuid, _id text, _seq integer, _max_size numeric) RETURNS TABLE(seq integer, state integer, out_of_band boolean, events text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
BEGIN
    FOR seq, state, out_of_band, events IN
      SELECT seq, state, out_of_band, events FROM runs WHERE (SELECT home FROM tasks WHERE id = _id) = _home AND task = _id AND seq > _seq ORDER BY seq
    LOOP
      RETURN NEXT;
      _max_size := _max_size - octet_length(events);
      EXIT WHEN _max_size <= 0;
    END LOOP;
  END $$;


--
-- Name: settle_383cb4ff481d(uuid, bigint); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.settle_383cb4ff481d(_caller uuid, _number bigint) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
BEGIN
    INSERT INTO receipts VALUES (_caller, _number, floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint, NULL) ON CONFLICT (caller)
    DO UPDATE SET number = _number, made_at = excluded.made_at, results = excluded.results
    WHERE receipts.number < _number;
    RETURN array_to_string((SELECT results FROM receipts WHERE caller = _caller AND number = _number), chr(10));
  END $$;


--
-- Name: step_dc2fcb4b0e75(uuid, text, uuid); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.step_dc2fcb4b0e75(_home uuid, _id text, _key uuid) RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
BEGIN RETURN QUERY SELECT result FROM steps WHERE (SELECT home FROM tasks WHERE id = _id) = _home AND task = _id AND key = _key; END $$;


--
-- Name: take_lapsed_00be0f4a7846(uuid, bigint, text, text[], integer); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.take_lapsed_00be0f4a7846(_caller uuid, _number bigint, _node text, _agents text[], _limit integer) RETURNS TABLE(id text, names text)
    LANGUAGE plpgsql
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
DECLARE _now bigint := floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint; _live text[]; _results text[];
    BEGIN
      INSERT INTO receipts VALUES (_caller, _number, floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint, NULL) ON CONFLICT (caller)
    DO UPDATE SET number = _number, made_at = excluded.made_at, results = excluded.results
    WHERE receipts.number < _number;
      IF FOUND THEN
        _live := ARRAY(SELECT node FROM nodes WHERE _now < ttl + greatest(renewed_at,
  extract(epoch FROM pg_postmaster_start_time()) * 1000, (
    SELECT CASE WHEN _now > renewed_at + ttl / 2 THEN _now ELSE resumed_at END FROM nodes WHERE node = _node
  ))) || _node;
        _results := ARRAY(SELECT id FROM tasks WHERE state IN (1, 2) AND (holder IS NULL OR holder <> ALL (_live)) AND (SELECT agent FROM homes WHERE homes.home = tasks.home) = ANY (_agents)
    LIMIT _limit FOR NO KEY UPDATE SKIP LOCKED);
  UPDATE tasks SET holder = _node, epoch = epoch + 1, followed = true WHERE id = ANY (_results);
        IF cardinality(_results) > 0 THEN
    UPDATE receipts SET results = _results WHERE caller = _caller;
  END IF;
      ELSE
        _results := (SELECT results FROM receipts WHERE caller = _caller AND number = _number);
      END IF;
      RETURN QUERY SELECT found.* FROM unnest(_results) AS taken, LATERAL (SELECT id, (SELECT names FROM homes WHERE homes.home = tasks.home) FROM tasks WHERE id = taken AND holder = _node OFFSET 0) AS found;
    END $$;


--
-- Name: webhooks_40dcfe4d60f1(uuid, text); Type: FUNCTION; Schema: parley; Owner: -
--

CREATE FUNCTION parley.webhooks_40dcfe4d60f1(_home uuid, _id text) RETURNS TABLE(id text, serial bigint, config text)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'parley', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET jit TO 'off'
    AS $$ #variable_conflict use_column
BEGIN RETURN QUERY SELECT id, serial, config FROM webhooks WHERE task = _id AND home = _home ORDER BY serial + 0; END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: counts; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.counts (
    tasks bigint NOT NULL,
    home uuid NOT NULL,
    state integer NOT NULL,
    slot integer NOT NULL
);


--
-- Name: homes; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.homes (
    home uuid NOT NULL,
    realm uuid NOT NULL,
    agent text NOT NULL,
    names text NOT NULL
);


--
-- Name: kept_runs; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.kept_runs (
    since bigint NOT NULL,
    task text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: nodes; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.nodes (
    node text NOT NULL,
    renewed_at bigint NOT NULL,
    ttl bigint NOT NULL,
    resumed_at bigint NOT NULL
);


--
-- Name: parley_formats; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.parley_formats (
    format integer NOT NULL
);


--
-- Name: receipts; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.receipts (
    caller uuid NOT NULL,
    number bigint NOT NULL,
    made_at bigint NOT NULL,
    results text[]
);


--
-- Name: repeats; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.repeats (
    created_at bigint NOT NULL,
    fingerprint text NOT NULL COLLATE pg_catalog."C",
    task text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: runs; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.runs (
    seq integer NOT NULL,
    state integer NOT NULL,
    out_of_band boolean NOT NULL,
    task text NOT NULL COLLATE pg_catalog."C",
    events text NOT NULL
)
WITH (vacuum_truncate=off);


--
-- Name: steps; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.steps (
    key uuid NOT NULL,
    task text NOT NULL COLLATE pg_catalog."C",
    result text NOT NULL
);


--
-- Name: tasks; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.tasks (
    serial bigint NOT NULL,
    updated_at bigint NOT NULL,
    home uuid NOT NULL,
    state integer NOT NULL,
    epoch integer NOT NULL,
    seq integer NOT NULL,
    folded_seq integer NOT NULL,
    followed boolean NOT NULL,
    hooked boolean NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    context text NOT NULL COLLATE pg_catalog."C",
    fingerprint text COLLATE pg_catalog."C",
    holder text,
    status text NOT NULL,
    notes text NOT NULL,
    history text NOT NULL,
    artifacts text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05');


--
-- Name: tasks_serial_seq; Type: SEQUENCE; Schema: parley; Owner: -
--

ALTER TABLE parley.tasks ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME parley.tasks_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: webhooks; Type: TABLE; Schema: parley; Owner: -
--

CREATE TABLE parley.webhooks (
    serial bigint NOT NULL,
    ready_at bigint DEFAULT 0 NOT NULL,
    home uuid NOT NULL,
    cursor integer NOT NULL,
    due boolean DEFAULT false NOT NULL,
    stopped boolean DEFAULT false NOT NULL,
    task text NOT NULL COLLATE pg_catalog."C",
    holder text,
    id text NOT NULL,
    config text NOT NULL,
    secrets text NOT NULL,
    pending text NOT NULL
);


--
-- Name: webhooks_serial_seq; Type: SEQUENCE; Schema: parley; Owner: -
--

ALTER TABLE parley.webhooks ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME parley.webhooks_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Data for Name: counts; Type: TABLE DATA; Schema: parley; Owner: -
--

INSERT INTO parley.counts VALUES (1, 'ce865623-7e8e-3e36-2357-374645e21c85', 7, 0);
INSERT INTO parley.counts VALUES (1, '1a29d06b-be4b-0fa8-86ff-28107a88283b', 6, 0);
INSERT INTO parley.counts VALUES (0, '1a29d06b-be4b-0fa8-86ff-28107a88283b', 2, 0);
INSERT INTO parley.counts VALUES (1, 'ce865623-7e8e-3e36-2357-374645e21c85', 6, 0);
INSERT INTO parley.counts VALUES (1, '5e4e2dfb-e099-8fa0-edec-4f24c34f4e52', 2, 0);
INSERT INTO parley.counts VALUES (1, 'ce865623-7e8e-3e36-2357-374645e21c85', 2, 0);
INSERT INTO parley.counts VALUES (4, 'ce865623-7e8e-3e36-2357-374645e21c85', 3, 0);


--
-- Data for Name: homes; Type: TABLE DATA; Schema: parley; Owner: -
--

INSERT INTO parley.homes VALUES ('ce865623-7e8e-3e36-2357-374645e21c85', '8a84ad4b-6e68-1a99-1a8c-027198472e63', 'desk', 'desk

[\"apiKey\",\"alice\"]');
INSERT INTO parley.homes VALUES ('1a29d06b-be4b-0fa8-86ff-28107a88283b', '9b9b3a3c-56c5-4a02-73ff-59fb6a67907b', 'hotel', 'hotel

[\"apiKey\",\"desk\"]');
INSERT INTO parley.homes VALUES ('5e4e2dfb-e099-8fa0-edec-4f24c34f4e52', '9b9b3a3c-56c5-4a02-73ff-59fb6a67907b', 'hotel', 'hotel

[\"apiKey\",\"alice\"]');


--
-- Data for Name: kept_runs; Type: TABLE DATA; Schema: parley; Owner: -
--



--
-- Data for Name: nodes; Type: TABLE DATA; Schema: parley; Owner: -
--

INSERT INTO parley.nodes VALUES ('01a2e0f0-7a23-7d67-b7bb-c32fb8aeb13e', 1799070186082, 10000, 0);


--
-- Data for Name: parley_formats; Type: TABLE DATA; Schema: parley; Owner: -
--

INSERT INTO parley.parley_formats VALUES (1);


--
-- Data for Name: receipts; Type: TABLE DATA; Schema: parley; Owner: -
--

INSERT INTO parley.receipts VALUES ('18458dc8-e8db-4e42-94cb-6b944cb2749f', 1, 1799070186133, NULL);
INSERT INTO parley.receipts VALUES ('c921958d-a1d0-4fad-8cab-4740103501c0', 2, 1799070186402, '{1}');
INSERT INTO parley.receipts VALUES ('2b3ac0dd-b65a-4aae-9581-d82397ed917a', 22, 1799070186426, '{}');


--
-- Data for Name: repeats; Type: TABLE DATA; Schema: parley; Owner: -
--

INSERT INTO parley.repeats VALUES (1799070186156, 'hIKrZ1anIEHJDycXCk_VIU', '01a2e0f0-7aac-76da-bf6d-1482327e9cd1');
INSERT INTO parley.repeats VALUES (1799070186199, 'GypHHGFWsDKRLtvnF-RY_n', '01a2e0f0-7ad7-74b9-9e4d-e91ab0ac311e');
INSERT INTO parley.repeats VALUES (1799070186245, 'oQ4Ejk1LN-bagScolxl2b1', '01a2e0f0-7b05-776b-9069-e2d3028b6b9f');
INSERT INTO parley.repeats VALUES (1799070186300, 't7nWqS5L2AkN18lSp1zG1r', '01a2e0f0-7b3c-7832-a19b-e6358957ce74');
INSERT INTO parley.repeats VALUES (1799070186340, '4T1ENlW0biWQWNYEUEBcBr', '01a2e0f0-7b63-75a1-8fb0-7650b235b7ea');
INSERT INTO parley.repeats VALUES (1799070186361, 'AW1gKYg--0ZS-Jzs02ndjs', '01a2e0f0-7b79-75a4-b562-aa94bfef893d');
INSERT INTO parley.repeats VALUES (1799070186383, 'igMDhW9UtBoLisQvzYlaS_', '01a2e0f0-7b8f-78cf-a646-65a8c2dcddca');
INSERT INTO parley.repeats VALUES (1799070186395, 'iTlr6OPeiUClMMxkBMIPdT', '01a2e0f0-7b9b-7849-9a64-3394145dd93a');
INSERT INTO parley.repeats VALUES (1799070186422, 'b3zovnkGA9nWOlOxDPXa8p', '01a2e0f0-7bb6-7935-8ee0-7e8e603e4723');


--
-- Data for Name: runs; Type: TABLE DATA; Schema: parley; Owner: -
--

INSERT INTO parley.runs VALUES (1, 2, false, '01a2e0f0-7b8f-78cf-a646-65a8c2dcddca', '{"statusUpdate":{"taskId":"01a2e0f0-7b8f-78cf-a646-65a8c2dcddca","contextId":"01a2e0f0-7b8f-746b-b59c-5230e23d2fbf","status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T13:43:06.383Z"}}}');
INSERT INTO parley.runs VALUES (2, 2, false, '01a2e0f0-7b8f-78cf-a646-65a8c2dcddca', '{"artifactUpdate":{"taskId":"01a2e0f0-7b8f-78cf-a646-65a8c2dcddca","contextId":"01a2e0f0-7b8f-746b-b59c-5230e23d2fbf","artifact":{"name":"invoice","artifactId":"01a2e0f0-7b8f-78cf-a646-65a8c2dcddca.1.1bb69105e89f.1","parts":[{"text":"Invoice"}]},"lastChunk":true}}');
INSERT INTO parley.runs VALUES (2, 2, false, '01a2e0f0-7b9b-7849-9a64-3394145dd93a', '{"statusUpdate":{"taskId":"01a2e0f0-7b9b-7849-9a64-3394145dd93a","contextId":"01a2e0f0-7b9b-7b8a-b328-1b23474ec65c","status":{"state":"TASK_STATE_WORKING","message":{"messageId":"01a2e0f0-7bb5-7226-b1bf-48a91f005937","contextId":"01a2e0f0-7b9b-7b8a-b328-1b23474ec65c","taskId":"01a2e0f0-7b9b-7849-9a64-3394145dd93a","role":"ROLE_AGENT","parts":[{"text":"Holding"}]},"timestamp":"2027-01-04T13:43:06.421Z"}}}');


--
-- Data for Name: steps; Type: TABLE DATA; Schema: parley; Owner: -
--

INSERT INTO parley.steps VALUES ('6d359dd6-986f-1fc8-594e-da45f3ae7b28', '01a2e0f0-7b63-75a1-8fb0-7650b235b7ea', '{"turn":1,"wrote":[],"result":"the first quote"}');
INSERT INTO parley.steps VALUES ('16535f75-a506-b714-ce4c-988954bd9f7d', '01a2e0f0-7b63-75a1-8fb0-7650b235b7ea', '{"url":"http://127.0.0.1:35463/hotel","task":{"id":"01a2e0f0-7b79-75a4-b562-aa94bfef893d","contextId":"01a2e0f0-7b72-777b-aeac-ac43a528f40e","status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"01a2e0f0-7b7f-70a5-8180-529e2e216959","contextId":"01a2e0f0-7b72-777b-aeac-ac43a528f40e","taskId":"01a2e0f0-7b79-75a4-b562-aa94bfef893d","role":"ROLE_AGENT","parts":[{"text":"Which dates?"}]},"timestamp":"2027-01-04T13:43:06.367Z"},"history":[{"messageId":"01a2e0f0-7b7f-70a5-8180-529e2e216959","contextId":"01a2e0f0-7b72-777b-aeac-ac43a528f40e","taskId":"01a2e0f0-7b79-75a4-b562-aa94bfef893d","role":"ROLE_AGENT","parts":[{"text":"Which dates?"}]}]}}');
INSERT INTO parley.steps VALUES ('1bb69105-e89f-9c13-0874-6403f50010b3', '01a2e0f0-7b8f-78cf-a646-65a8c2dcddca', '{"turn":1,"wrote":[[2,2,false]],"result":"the first charge"}');


--
-- Data for Name: tasks; Type: TABLE DATA; Schema: parley; Owner: -
--

INSERT INTO parley.tasks OVERRIDING SYSTEM VALUE VALUES (1, 1799070186168, 'ce865623-7e8e-3e36-2357-374645e21c85', 3, 2, 3, 3, false, false, '01a2e0f0-7aac-76da-bf6d-1482327e9cd1', '01a2e0f0-7aac-7b36-96f1-786a0209f996', 'hIKrZ1anIEHJDycXCk_VIU', NULL, '{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-04T13:43:06.168Z"}', '', '[{"messageId":"greeting","role":"ROLE_USER","parts":[{"text":"Hello"}],"contextId":"01a2e0f0-7aac-7b36-96f1-786a0209f996","taskId":"01a2e0f0-7aac-76da-bf6d-1482327e9cd1"}]', '[{"artifactId":"01a2e0f0-7aac-76da-bf6d-1482327e9cd1.1.1","parts":[{"text":"Hello"}]}]');
INSERT INTO parley.tasks OVERRIDING SYSTEM VALUE VALUES (2, 1799070186214, 'ce865623-7e8e-3e36-2357-374645e21c85', 3, 2, 3, 3, false, false, '01a2e0f0-7ad7-74b9-9e4d-e91ab0ac311e', '01a2e0f0-7ad6-7117-a47e-1a7a0ec1fcb4', 'GypHHGFWsDKRLtvnF-RY_n', NULL, '{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-04T13:43:06.214Z"}', '', '[{"parts":[{"data":{"b":1,"a":2}},{"raw":"AP8=","filename":"é.bin"}],"messageId":"parcel","role":"ROLE_USER","contextId":"01a2e0f0-7ad6-7117-a47e-1a7a0ec1fcb4","taskId":"01a2e0f0-7ad7-74b9-9e4d-e91ab0ac311e"}]', '[{"parts":[{"data":{"b":1,"a":2}},{"raw":"AP8=","filename":"é.bin"}],"artifactId":"01a2e0f0-7ad7-74b9-9e4d-e91ab0ac311e.1.1"}]');
INSERT INTO parley.tasks OVERRIDING SYSTEM VALUE VALUES (3, 1799070186258, 'ce865623-7e8e-3e36-2357-374645e21c85', 3, 2, 3, 3, false, false, '01a2e0f0-7b05-776b-9069-e2d3028b6b9f', '01a2e0f0-7b05-7990-86b4-a257e443c2a2', 'oQ4Ejk1LN-bagScolxl2b1', NULL, '{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-04T13:43:06.258Z"}', '', '[{"messageId":"01a2e0f0-7b04-75ed-9f34-df4421193fd1","role":"ROLE_USER","parts":[{"text":"Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 "}],"contextId":"01a2e0f0-7b05-7990-86b4-a257e443c2a2","taskId":"01a2e0f0-7b05-776b-9069-e2d3028b6b9f"}]', '[{"artifactId":"01a2e0f0-7b05-776b-9069-e2d3028b6b9f.1.1","parts":[{"text":"Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 Ünïcode 🏨 "}]}]');
INSERT INTO parley.tasks OVERRIDING SYSTEM VALUE VALUES (4, 1799070186312, 'ce865623-7e8e-3e36-2357-374645e21c85', 7, 2, 2, 2, false, false, '01a2e0f0-7b3c-7832-a19b-e6358957ce74', '01a2e0f0-7b3c-7598-b08a-a8ced0d971ae', 't7nWqS5L2AkN18lSp1zG1r', NULL, '{"state":"TASK_STATE_REJECTED","message":{"messageId":"01a2e0f0-7b48-79d5-a346-76d986c1e4b2","contextId":"01a2e0f0-7b3c-7598-b08a-a8ced0d971ae","taskId":"01a2e0f0-7b3c-7832-a19b-e6358957ce74","role":"ROLE_AGENT","parts":[{"text":"Not today"}]},"timestamp":"2027-01-04T13:43:06.312Z"}', '', '[{"messageId":"01a2e0f0-7b38-7ac8-8643-051b64bec668","role":"ROLE_USER","parts":[{"text":"No"}],"contextId":"01a2e0f0-7b3c-7598-b08a-a8ced0d971ae","taskId":"01a2e0f0-7b3c-7832-a19b-e6358957ce74"},{"messageId":"01a2e0f0-7b48-79d5-a346-76d986c1e4b2","contextId":"01a2e0f0-7b3c-7598-b08a-a8ced0d971ae","taskId":"01a2e0f0-7b3c-7832-a19b-e6358957ce74","role":"ROLE_AGENT","parts":[{"text":"Not today"}]}]', '[]');
INSERT INTO parley.tasks OVERRIDING SYSTEM VALUE VALUES (6, 1799070186367, '1a29d06b-be4b-0fa8-86ff-28107a88283b', 6, 2, 2, 2, false, false, '01a2e0f0-7b79-75a4-b562-aa94bfef893d', '01a2e0f0-7b72-777b-aeac-ac43a528f40e', 'AW1gKYg--0ZS-Jzs02ndjs', NULL, '{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"01a2e0f0-7b7f-70a5-8180-529e2e216959","contextId":"01a2e0f0-7b72-777b-aeac-ac43a528f40e","taskId":"01a2e0f0-7b79-75a4-b562-aa94bfef893d","role":"ROLE_AGENT","parts":[{"text":"Which dates?"}]},"timestamp":"2027-01-04T13:43:06.367Z"}', '{"turn":1,"caller":{"id":"desk","issuer":"apiKey","scopes":[]},"metadata":{"parleyHops":1}}', '[{"messageId":"01a2e0f0-7b72-777b-aeac-ac43a528f40e","contextId":"01a2e0f0-7b72-777b-aeac-ac43a528f40e","role":"ROLE_USER","parts":[{"text":"A room"}],"taskId":"01a2e0f0-7b79-75a4-b562-aa94bfef893d"},{"messageId":"01a2e0f0-7b7f-70a5-8180-529e2e216959","contextId":"01a2e0f0-7b72-777b-aeac-ac43a528f40e","taskId":"01a2e0f0-7b79-75a4-b562-aa94bfef893d","role":"ROLE_AGENT","parts":[{"text":"Which dates?"}]}]', '[]');
INSERT INTO parley.tasks OVERRIDING SYSTEM VALUE VALUES (5, 1799070186380, 'ce865623-7e8e-3e36-2357-374645e21c85', 6, 2, 2, 2, false, false, '01a2e0f0-7b63-75a1-8fb0-7650b235b7ea', '01a2e0f0-7b63-7014-bf2e-2634ce52abd3', '4T1ENlW0biWQWNYEUEBcBr', NULL, '{"state":"TASK_STATE_INPUT_REQUIRED","message":{"messageId":"01a2e0f0-7b8c-7a7b-acda-401d227378f7","contextId":"01a2e0f0-7b63-7014-bf2e-2634ce52abd3","taskId":"01a2e0f0-7b63-75a1-8fb0-7650b235b7ea","role":"ROLE_AGENT","parts":[{"text":"Which dates?"}]},"timestamp":"2027-01-04T13:43:06.380Z"}', '{"turn":1,"caller":{"id":"alice","issuer":"apiKey","scopes":[]},"skillId":"trip","input":{"city":"Paris"},"memory":"{\"wish\":\"A view\"}","children":[{"name":"room","agent":"https://hotel.test/","contextId":"01a2e0f0-7b72-777b-aeac-ac43a528f40e","taskId":"01a2e0f0-7b79-75a4-b562-aa94bfef893d","over":false,"last":"child:1.0:room","asked":true}]}', '[{"messageId":"01a2e0f0-7b5f-75bb-9388-6a94f008b332","role":"ROLE_USER","parts":[{"text":"A view"},{"data":{"city":"Paris"}}],"metadata":{"skillId":"trip"},"contextId":"01a2e0f0-7b63-7014-bf2e-2634ce52abd3","taskId":"01a2e0f0-7b63-75a1-8fb0-7650b235b7ea"},{"messageId":"01a2e0f0-7b8c-7a7b-acda-401d227378f7","contextId":"01a2e0f0-7b63-7014-bf2e-2634ce52abd3","taskId":"01a2e0f0-7b63-75a1-8fb0-7650b235b7ea","role":"ROLE_AGENT","parts":[{"text":"Which dates?"}]}]', '[]');
INSERT INTO parley.tasks OVERRIDING SYSTEM VALUE VALUES (7, 1799070186383, 'ce865623-7e8e-3e36-2357-374645e21c85', 2, 1, 2, 1, true, true, '01a2e0f0-7b8f-78cf-a646-65a8c2dcddca', '01a2e0f0-7b8f-746b-b59c-5230e23d2fbf', 'igMDhW9UtBoLisQvzYlaS_', '01a2e0f0-7a23-7d67-b7bb-c32fb8aeb13e', '{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T13:43:06.383Z"}', '{"turn":1,"caller":{"id":"alice","issuer":"apiKey","scopes":[]},"skillId":"pay"}', '[{"messageId":"01a2e0f0-7b8e-7542-8424-e32dbff74ece","role":"ROLE_USER","parts":[{"text":"Pay"}],"metadata":{"skillId":"pay"},"contextId":"01a2e0f0-7b8f-746b-b59c-5230e23d2fbf","taskId":"01a2e0f0-7b8f-78cf-a646-65a8c2dcddca"}]', '[]');
INSERT INTO parley.tasks OVERRIDING SYSTEM VALUE VALUES (8, 1799070186421, '5e4e2dfb-e099-8fa0-edec-4f24c34f4e52', 2, 1, 2, 1, false, false, '01a2e0f0-7b9b-7849-9a64-3394145dd93a', '01a2e0f0-7b9b-7b8a-b328-1b23474ec65c', 'iTlr6OPeiUClMMxkBMIPdT', '01a2e0f0-7a23-7d67-b7bb-c32fb8aeb13e', '{"state":"TASK_STATE_WORKING","message":{"messageId":"01a2e0f0-7bb5-7226-b1bf-48a91f005937","contextId":"01a2e0f0-7b9b-7b8a-b328-1b23474ec65c","taskId":"01a2e0f0-7b9b-7849-9a64-3394145dd93a","role":"ROLE_AGENT","parts":[{"text":"Holding"}]},"timestamp":"2027-01-04T13:43:06.421Z"}', '{"turn":1,"caller":{"id":"alice","issuer":"apiKey","scopes":[]}}', '[{"messageId":"01a2e0f0-7b9a-7c3a-8917-27d873db7cb9","role":"ROLE_USER","parts":[{"text":"Hold on"}],"contextId":"01a2e0f0-7b9b-7b8a-b328-1b23474ec65c","taskId":"01a2e0f0-7b9b-7849-9a64-3394145dd93a"}]', '[]');
INSERT INTO parley.tasks OVERRIDING SYSTEM VALUE VALUES (9, 1799070186426, 'ce865623-7e8e-3e36-2357-374645e21c85', 3, 2, 3, 3, false, false, '01a2e0f0-7bb6-7935-8ee0-7e8e603e4723', '01a2e0f0-7bb6-79bf-9995-dbb304c899cd', 'b3zovnkGA9nWOlOxDPXa8p', NULL, '{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-04T13:43:06.426Z"}', '', '[{"messageId":"01a2e0f0-7bb5-744b-a5ed-cb3578ff5400","role":"ROLE_USER","parts":[{"text":"Goodbye"}],"contextId":"01a2e0f0-7bb6-79bf-9995-dbb304c899cd","taskId":"01a2e0f0-7bb6-7935-8ee0-7e8e603e4723"}]', '[{"artifactId":"01a2e0f0-7bb6-7935-8ee0-7e8e603e4723.1.1","parts":[{"text":"Goodbye"}]}]');


--
-- Data for Name: webhooks; Type: TABLE DATA; Schema: parley; Owner: -
--

INSERT INTO parley.webhooks OVERRIDING SYSTEM VALUE VALUES (1, 1799070246423, 'ce865623-7e8e-3e36-2357-374645e21c85', 0, true, false, '01a2e0f0-7b8f-78cf-a646-65a8c2dcddca', NULL, 'd89e64c8891a2bd76722a35e41c5bd2c', '{\"url\":\"http://127.0.0.1:46301/hook\",\"version\":\"1.0\",\"stream\":\"01a2e0f0-7b8f-7461-82ff-3ab256c223ff\",\"mark\":\"e7ff\"}', '{\"token\":\"the webhook''s token\"}', '1 1799070186417 {\"task\":{\"id\":\"01a2e0f0-7b8f-78cf-a646-65a8c2dcddca\",\"contextId\":\"01a2e0f0-7b8f-746b-b59c-5230e23d2fbf\",\"status\":{\"state\":\"TASK_STATE_SUBMITTED\",\"timestamp\":\"2027-01-04T13:43:06.383Z\"},\"history\":[{\"messageId\":\"01a2e0f0-7b8e-7542-8424-e32dbff74ece\",\"role\":\"ROLE_USER\",\"parts\":[{\"text\":\"Pay\"}],\"metadata\":{\"skillId\":\"pay\"},\"contextId\":\"01a2e0f0-7b8f-746b-b59c-5230e23d2fbf\",\"taskId\":\"01a2e0f0-7b8f-78cf-a646-65a8c2dcddca\"}]}}');


--
-- Name: tasks_serial_seq; Type: SEQUENCE SET; Schema: parley; Owner: -
--

SELECT pg_catalog.setval('parley.tasks_serial_seq', 9, true);


--
-- Name: webhooks_serial_seq; Type: SEQUENCE SET; Schema: parley; Owner: -
--

SELECT pg_catalog.setval('parley.webhooks_serial_seq', 1, true);


--
-- Name: counts counts_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.counts
    ADD CONSTRAINT counts_pkey PRIMARY KEY (home, state, slot);


--
-- Name: homes homes_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.homes
    ADD CONSTRAINT homes_pkey PRIMARY KEY (home);


--
-- Name: kept_runs kept_runs_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.kept_runs
    ADD CONSTRAINT kept_runs_pkey PRIMARY KEY (task);


--
-- Name: nodes nodes_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (node);


--
-- Name: parley_formats parley_formats_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.parley_formats
    ADD CONSTRAINT parley_formats_pkey PRIMARY KEY (format);


--
-- Name: receipts receipts_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (caller);


--
-- Name: repeats repeats_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.repeats
    ADD CONSTRAINT repeats_pkey PRIMARY KEY (fingerprint);


--
-- Name: runs runs_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (task, seq);


--
-- Name: steps steps_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.steps
    ADD CONSTRAINT steps_pkey PRIMARY KEY (task, key);


--
-- Name: tasks tasks_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);


--
-- Name: webhooks webhooks_pkey; Type: CONSTRAINT; Schema: parley; Owner: -
--

ALTER TABLE ONLY parley.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (serial);


--
-- Name: homes_by_realm; Type: INDEX; Schema: parley; Owner: -
--

CREATE INDEX homes_by_realm ON parley.homes USING btree (realm);


--
-- Name: kept_runs_by_age; Type: INDEX; Schema: parley; Owner: -
--

CREATE INDEX kept_runs_by_age ON parley.kept_runs USING btree (since);


--
-- Name: repeats_by_age; Type: INDEX; Schema: parley; Owner: -
--

CREATE INDEX repeats_by_age ON parley.repeats USING btree (created_at);


--
-- Name: tasks_by_context; Type: INDEX; Schema: parley; Owner: -
--

CREATE INDEX tasks_by_context ON parley.tasks USING btree ("left"(context, 200), uuid_send(home));


--
-- Name: tasks_by_state; Type: INDEX; Schema: parley; Owner: -
--

CREATE INDEX tasks_by_state ON parley.tasks USING btree (state, home, updated_at, serial);


--
-- Name: webhooks_by_task; Type: INDEX; Schema: parley; Owner: -
--

CREATE INDEX webhooks_by_task ON parley.webhooks USING btree (task);


--
-- Name: webhooks_due; Type: INDEX; Schema: parley; Owner: -
--

CREATE INDEX webhooks_due ON parley.webhooks USING btree (ready_at, serial) WHERE due;


--
-- PostgreSQL database dump complete
--


