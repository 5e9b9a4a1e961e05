-- Runs a measurement and its baseline in turns, each in its own database, and keeps the medians.

CREATE EXTENSION dblink;

CREATE TABLE results (
	position serial,
	work text,
	baseline double precision,
	measured double precision,
	unit text,
	goal numeric,	-- the highest ratio that meets it
	most numeric	-- or else the highest measure
);

CREATE VIEW report AS
SELECT work, round(baseline::numeric, 3) AS baseline, round(measured::numeric, 3) AS measured, unit,
	   round(ratio, 3) AS ratio, coalesce(goal::text, most || ' ' || unit) AS "at most",
	   CASE coalesce(ratio <= goal, measured <= most) WHEN true THEN 'yes' WHEN false THEN 'NO' END AS met
FROM results, LATERAL (SELECT (measured / baseline)::numeric AS ratio) r
ORDER BY position;

-- Runs a statement in database "baseline" or "subject", and returns its value.
CREATE FUNCTION run(database text, statement text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	IF array_position(dblink_get_connections(), database) IS NULL THEN
		PERFORM dblink_connect(database, format('host=%L dbname=%L user=%L',
			current_setting('unix_socket_directories'), database, current_user));
	END IF;
	RETURN (SELECT min(value) FROM dblink(database, statement) AS remote (value text));
END
$$;

CREATE FUNCTION run_in_both(statement text) RETURNS void LANGUAGE sql
BEGIN ATOMIC
	SELECT run('baseline', statement), run('subject', statement);
END;

-- Empties both databases, and runs these statements there.  "{size}" stands for each one's size.
CREATE PROCEDURE set_sized_scene(baseline integer, subject integer, VARIADIC statements text[])
LANGUAGE sql AS $$
	SELECT run(database, replace(statement, '{size}', coalesce(size::text, '')))
	FROM (VALUES ('baseline', baseline), ('subject', subject)) sizes (database, size),
		 unnest('CALL bulk.empty()'::text || statements || 'VACUUM ANALYZE'::text) WITH ORDINALITY
			 steps (statement, position)
	ORDER BY position, database;
$$;

CREATE PROCEDURE set_scene(VARIADIC statements text[]) LANGUAGE sql AS $$
	CALL set_sized_scene(NULL, NULL, VARIADIC statements);
$$;

-- Both statements return a measure.  The first three turns warm up, and who goes first alternates.
CREATE FUNCTION compare(work text, goal numeric, turns integer, baseline text,
						subject text DEFAULT NULL, baseline_in text DEFAULT 'baseline',
						unit text DEFAULT 'ms')
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
	baselines double precision[];
	measures double precision[];
BEGIN
	FOR turn IN 1 .. turns + 3 LOOP
		IF turn % 2 = 0 THEN
			baselines[turn] := run(baseline_in, baseline);
		END IF;
		measures[turn] := run('subject', coalesce(subject, baseline));
		IF turn % 2 = 1 THEN
			baselines[turn] := run(baseline_in, baseline);
		END IF;
	END LOOP;

	-- A write of our own would keep the dead rows of later turns from being pruned.
	PERFORM run(current_database(), format(
		'INSERT INTO results (work, baseline, measured, unit, goal) '
		'VALUES (%L, %L, %L, %L, %L) RETURNING work',
		work, percentile_cont(0.5) WITHIN GROUP (ORDER BY b),
		percentile_cont(0.5) WITHIN GROUP (ORDER BY m), unit, goal))
	FROM unnest(baselines[4:], measures[4:]) t (b, m);
END
$$;

-- Times a statement that is rolled back.  "outcome" is a condition that shows it has done its work.
CREATE FUNCTION compare_rollbacks(work text, goal numeric, turns integer, statement text, outcome text)
RETURNS void
RETURN compare(work, goal, turns, format('CALL bench.time_rollback(%L, %L)', statement, outcome));

-- Times two statements, both in database "subject".
CREATE FUNCTION compare_statements(work text, goal numeric, turns integer, baseline text, subject text)
RETURNS void
RETURN compare(work, goal, turns, format('SELECT bench.time(%L)', baseline),
			   format('SELECT bench.time(%L)', subject), baseline_in => 'subject');

/*
 * Takes the dataflow under acme/flow in both databases through a reset of all its collections and
 * the return of one, and compares what flowrules does at each of the three steps.
 */
CREATE FUNCTION compare_resets(work text, goal numeric, turns integer) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	settle text := $q$CALL bench.settle(current_setting('bench.build')::integer, %L)$q$;
	validate text := $q$SELECT set_config('bench.build', bench.validated(%s)::text, false)$q$;
BEGIN
	PERFORM run_in_both($q$SELECT story.draft_reset(catalog_name) FROM live_specs
						   WHERE catalog_name ~ '^acme/flow/c\d+$'$q$);
	PERFORM run_in_both('VACUUM ANALYZE');
	PERFORM compare(work || ': Prepare', goal, turns, 'CALL bench.prepare()');

	PERFORM run_in_both(format(validate, 'agent.load(story.submit())'));
	PERFORM compare(work || ': Settle, reset', goal, turns, format(settle, 'held'));

	PERFORM run_in_both($q$SELECT agent.commit(current_setting('bench.build')::integer)$q$);
	PERFORM run_in_both('SELECT story.rest()');
	PERFORM run_in_both($q$SELECT story.infer('acme/flow/c1', array_agg(field))
						   FROM flowrules.holds WHERE collection = 'acme/flow/c1'$q$);
	PERFORM run_in_both(format(validate, $q$agent.load_controller('acme/flow/c1')$q$));
	PERFORM run_in_both('VACUUM ANALYZE');
	PERFORM compare(work || ': Settle, return', goal, turns, format(settle, 'returning'));
END
$$;

-- Compares the commits of a build.  "make" loads it, with the same number in both databases.
CREATE FUNCTION compare_commits(work text, goal numeric, turns integer, make text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
	build text := run('baseline', format('SELECT bench.validated(%s)', make));
BEGIN
	PERFORM run('subject', format('SELECT bench.validated(%s)', make));

	-- Earlier turns leave the two hosts' tables at different sizes.
	PERFORM run_in_both('VACUUM FULL ANALYZE');
	PERFORM compare(work, goal, turns, format('CALL bench.commit(%s)', build));
	PERFORM run_in_both(format('SELECT agent.call(''conclude'', %s)', build));
END
$$;
