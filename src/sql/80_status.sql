-- The self-check.

CREATE OR REPLACE FUNCTION flowrules._setting(name text)
RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
	LOAD 'MODULE_PATHNAME';
	RETURN current_setting('flowrules.' || name);
END
$$;
COMMENT ON FUNCTION flowrules._setting IS
	'Internal: a server setting of flowrules, which has no default until the library is loaded';

CREATE OR REPLACE FUNCTION flowrules._seconds_since(moment timestamptz)
RETURNS bigint
LANGUAGE sql
RETURN floor(extract(epoch FROM clock_timestamp() - moment));
COMMENT ON FUNCTION flowrules._seconds_since IS 'Internal: an age, for monitoring';

CREATE OR REPLACE FUNCTION flowrules._first_names(names text[])
RETURNS text
LANGUAGE sql IMMUTABLE
RETURN array_to_string(names[:5], ', ') || CASE WHEN cardinality(names) > 5 THEN ' and more' ELSE '' END;
COMMENT ON FUNCTION flowrules._first_names IS 'Internal: the start of a list, for a sentence';

CREATE OR REPLACE VIEW flowrules._open_holds AS
SELECT state, held_at, due_at, due_at <= clock_timestamp() AS is_due,
	   CASE WHEN state IN ('returning', 'disabling') THEN
		   (SELECT h.changed_at FROM flowrules._waiting_holds w WHERE w.id = h.id)
	   END AS on_its_way_since
FROM flowrules.holds h WHERE closed_at IS NULL;
COMMENT ON VIEW flowrules._open_holds IS 'Internal: what status() needs to know of each open hold';

CREATE OR REPLACE FUNCTION flowrules._why_sweep_is_needed(last_sweep timestamptz, patience interval)
RETURNS text
LANGUAGE sql
RETURN CASE
	WHEN EXISTS (SELECT FROM flowrules._open_holds WHERE is_due)
		THEN 'holds are due, and no sweep has dealt with them'
	WHEN EXISTS (SELECT FROM flowrules._behind UNION ALL SELECT FROM flowrules._draft_edits) AND
		 EXISTS (SELECT FROM flowrules.events
				 WHERE action = 'resumed' AND at > coalesce(last_sweep, '-infinity'))
		THEN 'no sweep has caught up since the pause'
	WHEN (SELECT max(at) FROM flowrules._sweeps) <= clock_timestamp() - patience
		THEN 'no sweep has run for flowrules.stuck_after; have a scheduler call run_sweep()'
	WHEN EXISTS (SELECT FROM flowrules._behind WHERE since <= clock_timestamp() - patience)
		THEN 'sweeps have not caught up with a task; look for its failed events'
END;
COMMENT ON FUNCTION flowrules._why_sweep_is_needed IS
	'Internal: the work that is waiting for a sweep, or NULL';

CREATE OR REPLACE FUNCTION flowrules._installation_checks()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE plpgsql AS $$
DECLARE
	problems text[] := ARRAY(SELECT p FROM flowrules._host_problems() p ORDER BY p COLLATE "C");
	address text := flowrules._setting('system_user');
	has_user boolean;
BEGIN
	IF problems = '{}' THEN
		has_user := flowrules._has_system_user();
	END IF;

	RETURN QUERY
	SELECT 'host', count(*) = 0, count(*),
		   coalesce(string_agg(problem, '; '), 'every table, column and function is there')
	FROM unnest(problems) problem;

	RETURN QUERY
	SELECT 'system_user', has_user IS TRUE, (has_user IS TRUE)::integer::bigint,
		   CASE WHEN has_user IS NULL THEN 'cannot be looked up on this host'
				ELSE format('%s is %s auth.users', address,
							CASE WHEN has_user THEN 'in' ELSE 'not in' END) END;

	RETURN QUERY
	SELECT 'triggers', count(*) = 0, count(*),
		   coalesce(string_agg(problem, '; ' ORDER BY problem COLLATE "C") || '; attach() mends that',
					'every trigger is attached and enabled')
	FROM (SELECT format('%s on %s is %s', name, host_table, state)
		  FROM flowrules._triggers WHERE state <> 'attached'
		  UNION ALL
		  SELECT 'the rows of an earlier release are not converted'
		  WHERE flowrules._old_release() IS NOT NULL) p (problem);

	RETURN QUERY
	SELECT 'pause', count(*) = 0, flowrules._seconds_since(min(since)),
		   CASE WHEN count(*) = 0 THEN 'not paused' ELSE 'paused; resume() ends that' END
	FROM flowrules._pause;
END
$$;
COMMENT ON FUNCTION flowrules._installation_checks IS
	'Internal: the items of status() that say whether the rules can run';

CREATE OR REPLACE FUNCTION flowrules._progress_checks()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE plpgsql AS $$
DECLARE
	last_sweep timestamptz := (SELECT max(at) FROM flowrules._sweeps WHERE NOT is_attach);
	patience interval := flowrules._setting('stuck_after');
	backlog text := flowrules._why_sweep_is_needed(last_sweep, patience);
BEGIN
	RETURN QUERY
	SELECT 'sweep', backlog IS NULL, flowrules._seconds_since(last_sweep),
		   coalesce(backlog, 'no work is waiting for a sweep');

	RETURN QUERY
	SELECT 'stuck_holds', count(*) = 0, count(*),
		   'entries that have been on their way back for longer than flowrules.stuck_after'
	FROM flowrules._open_holds WHERE on_its_way_since <= clock_timestamp() - patience;
END
$$;
COMMENT ON FUNCTION flowrules._progress_checks IS
	'Internal: the items of status() that say whether holds are moving on';

CREATE OR REPLACE FUNCTION flowrules._figures()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE sql
BEGIN ATOMIC
	WITH holds AS (TABLE flowrules._open_holds)
	SELECT 'open_holds', true, count(*), 'holds that are open'
	FROM holds
	UNION ALL
	SELECT 'due_holds', true, count(*), 'holds that are past their grace period'
	FROM holds WHERE is_due
	UNION ALL
	SELECT 'aborted_holds', count(*) = 0, count(*),
		   'holds that fail their task until a person decides'
	FROM flowrules._holds WHERE state = 'aborted' AND closed_at IS NULL AND NOT dormant
	UNION ALL
	SELECT 'oldest_open_hold', true, flowrules._seconds_since(min(held_at)),
		   'seconds since the oldest open hold was opened'
	FROM holds
	UNION ALL
	SELECT 'oldest_due_hold', true, flowrules._seconds_since(min(due_at)),
		   'seconds since the oldest due hold fell due'
	FROM holds WHERE is_due
	UNION ALL
	SELECT 'oldest_returning_hold', true, flowrules._seconds_since(min(on_its_way_since)),
		   'seconds since the oldest entry that is not yet built was put back'
	FROM holds WHERE state = 'returning'
	UNION ALL
	SELECT 'recent_failures', count(*) < 3, count(*),
		   'events of action "failed" in the last 24 hours'
	FROM flowrules.events WHERE action = 'failed' AND at > now() - interval '24 hours'
	UNION ALL
	SELECT 'waiting_holds', true, count(*), 'open holds for which detach() would wait'
	FROM flowrules._waiting_holds;
END;
COMMENT ON FUNCTION flowrules._figures IS 'Internal: the counts and ages of status()';

CREATE OR REPLACE FUNCTION flowrules._failing_tasks()
RETURNS SETOF text
LANGUAGE sql
BEGIN ATOMIC
	WITH waiting AS MATERIALIZED (
		SELECT materialization FROM flowrules._holds WHERE closed_at IS NULL
		GROUP BY materialization
		HAVING bool_or(state IN ('kept', 'returning')) AND NOT bool_or(state = 'aborted' AND NOT dormant))
	SELECT materialization FROM waiting WHERE flowrules._is_failing(materialization);
END;
COMMENT ON FUNCTION flowrules._failing_tasks IS
	'Internal: the tasks that fail to build with a kept or returned entry, and not by their policy';

-- The first binding that is still disabled settles it for a task.
CREATE OR REPLACE FUNCTION flowrules._disabled_tasks()
RETURNS SETOF text
LANGUAGE sql
BEGIN ATOMIC
	WITH recent AS MATERIALIZED (
		SELECT materialization, array_agg(id) AS ids FROM flowrules._holds
		WHERE (closed_at IS NULL AND state = 'disabling' OR closed_at IS NOT NULL AND state = 'disabled')
		  AND changed_at > now() - interval '1 day'
		GROUP BY materialization)
	SELECT r.materialization FROM recent r
	WHERE EXISTS (SELECT FROM flowrules._holds h,
					   flowrules._live_binding(h.materialization, h.collection, h.resource) b
				  WHERE h.id = ANY (r.ids) AND NOT b.runs);
END;
COMMENT ON FUNCTION flowrules._disabled_tasks IS
	'Internal: the tasks in which a policy has disabled something within a day, that still is';

CREATE OR REPLACE FUNCTION flowrules._exposed_columns()
RETURNS SETOF text
LANGUAGE sql
BEGIN ATOMIC
	SELECT DISTINCT format('%s (%s of %s)', e.materialization, e.field, e.collection)
	FROM flowrules._exposures e, flowrules._live_binding(e.materialization, e.collection, e.resource) b
	WHERE e.at > now() - interval '1 day' AND b.backfill <= e.backfill;
END;
COMMENT ON FUNCTION flowrules._exposed_columns IS
	'Internal: the excluded columns that have reached a table within a day, with no backfill since';

CREATE OR REPLACE FUNCTION flowrules._tenant_checks()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE plpgsql AS $$
DECLARE
	failing text[] := '{}';
	disabled text[] := '{}';
	exposed text[] := '{}';
BEGIN
	IF NOT EXISTS (SELECT FROM flowrules._host_problems()) THEN
		failing := ARRAY(SELECT flowrules._failing_tasks() ORDER BY 1);
		disabled := ARRAY(SELECT flowrules._disabled_tasks() ORDER BY 1);
		exposed := ARRAY(SELECT flowrules._exposed_columns() ORDER BY 1);
	END IF;

	RETURN QUERY
	SELECT name, names = '{}', cardinality(names)::bigint,
		   CASE WHEN names = '{}' THEN all_clear ELSE flowrules._first_names(names) || ': ' || advice END
	FROM (VALUES
		('failing_tasks', failing, 'no task fails to build with a kept or returned entry',
		 'builds fail with a kept or returned entry; read the controller''s error, then '
		 'accept_reset() if a type has changed; otherwise its owner must edit the binding'),
		('disabled_tasks', disabled, 'no policy has disabled a task or binding in the last day',
		 'a policy has disabled the task or a binding; its owner must remove the requirement or '
		 'bring the field back, then enable it'),
		('exposed_columns', exposed, 'no excluded column has reached a table in the last day',
		 'an excluded column has reached a table; after resume() and a sweep, its owner must '
		 'backfill the binding, which empties the column')
	) checks (name, names, all_clear, advice);
END
$$;
COMMENT ON FUNCTION flowrules._tenant_checks IS
	'Internal: the items of status() that say what has gone wrong for a tenant';

CREATE OR REPLACE FUNCTION flowrules.status()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
	SELECT * FROM flowrules._installation_checks()
	UNION ALL
	SELECT * FROM flowrules._progress_checks()
	UNION ALL
	SELECT * FROM flowrules._figures()
	UNION ALL
	SELECT * FROM flowrules._tenant_checks();
END;
COMMENT ON FUNCTION flowrules.status IS 'Checks the installation, with numbers for monitoring';
