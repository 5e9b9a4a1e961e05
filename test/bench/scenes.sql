-- What the benchmark loads beside the test host: scenes, and stopwatches that return milliseconds.

CREATE SCHEMA bench;
GRANT USAGE ON SCHEMA bench TO PUBLIC;

CREATE FUNCTION bench.lift(model json, collection text, field text) RETURNS json
LANGUAGE c STRICT AS :'module', 'bench_lift';
CREATE FUNCTION bench.detoast(value json) RETURNS bigint
LANGUAGE c STRICT AS :'module', 'bench_detoast';
CREATE FUNCTION bench.has_projection(built_spec json, field text) RETURNS boolean
LANGUAGE c STRICT AS :'module', 'bench_has_projection';
CREATE FUNCTION bench.peak(edit regproc, first text, second text, third text DEFAULT '')
RETURNS double precision LANGUAGE c STRICT AS :'module', 'bench_peak';

CREATE FUNCTION bench.ms_since(start timestamptz) RETURNS double precision
RETURN extract(epoch FROM clock_timestamp() - start) * 1000;

CREATE FUNCTION bench.time(statement text) RETURNS double precision LANGUAGE plpgsql AS $$
DECLARE
	start timestamptz := clock_timestamp();
BEGIN
	EXECUTE statement;
	RETURN bench.ms_since(start);
END
$$;

CREATE PROCEDURE bench.time_commit(statement text, INOUT ms double precision DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
	start timestamptz := clock_timestamp();
BEGIN
	EXECUTE statement;
	COMMIT;
	ms := bench.ms_since(start);
END
$$;

-- Guards against timing work that was not done.
CREATE FUNCTION bench.expect(condition text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	is_met boolean;
BEGIN
	EXECUTE 'SELECT ' || condition INTO is_met;
	IF is_met IS NOT TRUE THEN
		RAISE 'the work that is measured did not end with %', condition;
	END IF;
	RETURN true;
END
$$;

-- The states of all holds, each once.
CREATE FUNCTION bench.states() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	RETURN (SELECT string_agg(DISTINCT state, ' ' ORDER BY state) FROM flowrules.holds);
END
$$;

CREATE PROCEDURE bench.time_rollback(statement text, outcome text, INOUT ms double precision DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
	ms := bench.time(statement || '; SET CONSTRAINTS ALL IMMEDIATE');
	PERFORM bench.expect(outcome);
	ROLLBACK;
END
$$;

-- How many transaction ids a commit takes.  It is then rolled back.
CREATE PROCEDURE bench.count_ids(statement text, outcome text, INOUT ids bigint DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
	COMMIT;
	SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
	ids := -pg_current_xact_id()::text::bigint;
	EXECUTE statement;
	SET CONSTRAINTS ALL IMMEDIATE;
	RESET ROLE;
	PERFORM bench.expect(outcome);
	ROLLBACK;
	ids := ids + pg_current_xact_id()::text::bigint;
END
$$;

-- The backend's peak in MB, less the shared buffers and the files that it has mapped by now.
CREATE FUNCTION bench.private_peak() RETURNS double precision
RETURN (SELECT sum(CASE part[1] WHEN 'VmHWM' THEN 1 ELSE -1 END * part[2]::bigint) / 1024.0
		FROM regexp_matches(pg_read_file('/proc/self/status'), '(VmHWM|RssShmem|RssFile):\s*(\d+)', 'g') part);

/*
 * A dataflow under "prefix": collections c1, c2 and so on, each with inferred fields f1, f2 and so
 * on, all of which one materialization requires; and more bindings, of another collection.
 */
CREATE FUNCTION bench.dataflow(prefix text, collections integer DEFAULT 1, fields integer DEFAULT 1,
							   more_bindings integer DEFAULT 0)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	names text[] := ARRAY(SELECT prefix || '/c' || n FROM generate_series(1, collections) n);
	inferred text[] := ARRAY(SELECT 'f' || n FROM generate_series(1, fields) n);
	require json := (SELECT json_object_agg(f, '{"DDL": "text"}'::json) FROM unnest(inferred) f);
BEGIN
	PERFORM story.draft(name, story.collection()) FROM unnest(names) name;
	PERFORM story.draft(prefix || '/other', story.collection('{a, b}', inferred => false));
	PERFORM story.publish();
	PERFORM story.infer(name, inferred) FROM unnest(names) name;
	PERFORM story.rest();
	RETURN story.given(prefix || '/warehouse', story.materialization(
		ARRAY(SELECT story.reads(name, require => require) FROM unnest(names) name) ||
		ARRAY(SELECT story.reads(prefix || '/other', into_table => 't' || n,
								 require => '{"a": {"castToString": true}}', exclude => '{b}')
			  FROM generate_series(1, more_bindings) n)));
END
$$;

CREATE FUNCTION bench.validated(build integer) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
	IF agent.validate(build) <> 'success' THEN
		RAISE 'the build does not validate';
	END IF;
	RETURN build;
END
$$;

-- Commits a validated build once more, as if it had been made just now.
CREATE PROCEDURE bench.commit(of_build integer, INOUT ms double precision DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
	start timestamptz;
	fresh macaddr8 := internal.id_generator();
BEGIN
	UPDATE agent.builds SET pub_id = fresh WHERE build = of_build;
	UPDATE agent.specs s
	SET live_build_id = l.last_build_id, last_pub_id = CASE WHEN is_touch THEN l.last_pub_id ELSE fresh END
	FROM live_specs l WHERE s.build = of_build AND l.catalog_name = s.name;
	UPDATE agent.reads r SET last_pub_id = l.last_pub_id
	FROM live_specs l WHERE r.build = of_build AND l.catalog_name = r.name;
	UPDATE internal.tasks SET inbox = NULL WHERE inbox IS NOT NULL;

	-- Queue it again.  Turning the triggers off for this would discard the plans that are timed.
	DELETE FROM internal.tasks USING agent.builds b WHERE b.build = of_build AND task_id = b.publication_id;
	UPDATE publications p SET job_status = DEFAULT
	FROM agent.builds b WHERE b.build = of_build AND p.id = b.publication_id;
	COMMIT;

	SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
	start := clock_timestamp();
	PERFORM agent.write(of_build);
	COMMIT;
	ms := bench.ms_since(start);
END
$$;

/*
 * The end of a controller's run, as the agent writes it: the whole status, with a new time in it,
 * by a prepared statement in a transaction.  "as_client" sends that over a connection, as the
 * agent does, and otherwise only the server's time counts.
 */
CREATE PROCEDURE bench.end_run(name text, as_client boolean, INOUT ms double precision DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
	spec_id macaddr8 := (agent.live(name)).id;
	written json := story.status(name)::jsonb || jsonb_build_object('publications', jsonb_build_object(
		'history', (SELECT jsonb_agg(jsonb_build_object(
						'id', md5(n::text), 'created', now(), 'completed', now(),
						'detail', 'in response to a change in dependencies',
						'result', '{"type": "success"}'::jsonb))
					FROM generate_series(1, 5) n)));
	request text := format('EXECUTE end_run(%L, %L)', spec_id, written);
	start timestamptz;
BEGIN
	IF array_position(agent.dblink_get_connections(), 'client') IS NULL THEN
		PERFORM agent.dblink_connect('client', format('host=%L dbname=%L user=%L',
			current_setting('unix_socket_directories'), current_database(), current_user));
		PERFORM agent.dblink_exec('client', 'PREPARE end_run(macaddr8, json) AS
			INSERT INTO controller_jobs (live_spec_id, status) VALUES ($1, $2) ON CONFLICT (live_spec_id)
			DO UPDATE SET status = $2, failures = 0, error = NULL, updated_at = now()');
	END IF;
	COMMIT;

	start := clock_timestamp();
	IF as_client THEN
		PERFORM agent.dblink_exec('client', 'BEGIN'), agent.dblink_exec('client', request),
				agent.dblink_exec('client', 'COMMIT');
	ELSE
		INSERT INTO controller_jobs (live_spec_id, status) VALUES (spec_id, written)
		ON CONFLICT (live_spec_id) DO UPDATE
		SET status = written, failures = 0, error = NULL, updated_at = now();
		COMMIT;
	END IF;
	ms := bench.ms_since(start);
END
$$;

-- Prepare: the insert of a publication of the open draft, which is then rolled back.
CREATE PROCEDURE bench.prepare(INOUT ms double precision DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
	draft macaddr8 := story.draft_id();
	start timestamptz := clock_timestamp();
BEGIN
	INSERT INTO publications (user_id, draft_id, dry_run)
	SELECT user_id, id, false FROM drafts WHERE id = draft;
	ms := bench.ms_since(start);
	IF NOT EXISTS (SELECT FROM flowrules._lifts) THEN
		RAISE 'nothing was lifted';
	END IF;
	ROLLBACK;
END
$$;

-- Settle: the deferred triggers of a build's commit, which is then rolled back.
CREATE PROCEDURE bench.settle(of_build integer, state text, INOUT ms double precision DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
	start timestamptz;
BEGIN
	COMMIT;
	SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
	PERFORM agent.write(of_build);
	start := clock_timestamp();
	SET CONSTRAINTS ALL IMMEDIATE;
	ms := bench.ms_since(start);
	RESET ROLE;
	IF NOT EXISTS (SELECT FROM flowrules._holds h WHERE h.closed_at IS NULL AND h.state = settle.state) THEN
		RAISE 'no hold is %', state;
	END IF;
	ROLLBACK;
END
$$;
