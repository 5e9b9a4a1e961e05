-- The self-check.

CREATE FUNCTION flowrules._system_user_id()
RETURNS uuid
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_system_user_id';
COMMENT ON FUNCTION flowrules._system_user_id IS
	'Internal: the user named by flowrules.system_user, or NULL';

CREATE FUNCTION flowrules._duration(setting text)
RETURNS interval
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'flowrules_duration';
COMMENT ON FUNCTION flowrules._duration IS
	'Internal: a server setting of flowrules, which has no default until the library is loaded';

CREATE FUNCTION flowrules._seconds_since(moment timestamptz)
RETURNS bigint
LANGUAGE sql
RETURN floor(extract(epoch FROM clock_timestamp() - moment));
COMMENT ON FUNCTION flowrules._seconds_since IS 'Internal: an age, for monitoring';

CREATE FUNCTION flowrules._installation_status()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE plpgsql AS $$
DECLARE
	has_user boolean;
BEGIN
	SELECT 'host', count(*) = 0, count(*),
		   coalesce(string_agg(problem, '; ' ORDER BY problem COLLATE "C"),
					'every table, column and function is there')
	INTO item, ok, value, detail FROM flowrules._host_problems() problem;
	RETURN NEXT;

	has_user := CASE WHEN ok THEN flowrules._system_user_id() IS NOT NULL END;
	RETURN QUERY
	SELECT 'system_user', coalesce(has_user, false), coalesce(has_user::integer, 0)::bigint,
		   CASE WHEN has_user IS NULL THEN 'cannot be looked up on this host'
				ELSE format('%s is %s auth.users', current_setting('flowrules.system_user'),
							CASE WHEN has_user THEN 'in' ELSE 'not in' END) END;

	RETURN QUERY
	SELECT 'triggers', count(*) = 0, count(*),
		   coalesce(string_agg(format('%s on %s is %s', t.name, t.host_table,
									  CASE WHEN t.present THEN 'disabled' ELSE 'missing' END),
							   '; ' ORDER BY t.name) || '; attach() mends that',
					'every trigger is attached and enabled')
	FROM flowrules._triggers t WHERE NOT t.enabled;

	RETURN QUERY
	SELECT 'pause', count(*) = 0, flowrules._seconds_since(min(p.since)),
		   CASE WHEN count(*) = 0 THEN 'not paused' ELSE 'paused; resume() ends that' END
	FROM flowrules._pause p;
END
$$;
COMMENT ON FUNCTION flowrules._installation_status IS
	'Internal: the items of status() that say whether the rules can run';

CREATE FUNCTION flowrules.status()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
	WITH open AS (
		SELECT h.state, h.held_at, h.changed_at, h.due_at, d.disabling_publication_id,
			   h.due_at <= clock_timestamp() AS due,
			   h.changed_at <= clock_timestamp() - flowrules._duration('flowrules.stuck_after')
				   AS stale
		FROM flowrules.holds h JOIN flowrules._holds d USING (id)
		WHERE h.closed_at IS NULL
	), counts AS (
		SELECT count(*) AS total, min(held_at) AS oldest,
			   count(*) FILTER (WHERE due) AS due,
			   min(due_at) FILTER (WHERE due) AS first_due,
			   count(*) FILTER (WHERE due AND disabling_publication_id IS NULL) AS unswept,
			   count(*) FILTER (WHERE state = 'aborted') AS aborted,
			   min(changed_at) FILTER (WHERE state = 'returning') AS first_returning,
			   count(*) FILTER (WHERE stale AND (state = 'returning' OR
								(due AND disabling_publication_id IS NOT NULL))) AS stuck
		FROM open
	), sweeps AS (
		SELECT max(at) AS latest,
			   EXISTS (SELECT FROM flowrules.events e
					   WHERE e.at > coalesce((SELECT max(at) FROM flowrules._sweeps), '-infinity')
						 AND e.action = 'resumed') AS resumed
		FROM flowrules._sweeps
	), behind AS (
		SELECT CASE WHEN unswept > 0 THEN 'holds are due, and no sweep has dealt with them'
					WHEN resumed AND (total > 0 OR EXISTS (SELECT FROM flowrules._lifts))
						THEN 'no sweep has caught up since the pause' END AS reason
		FROM counts, sweeps
	)
	SELECT * FROM flowrules._installation_status()
	UNION ALL
	SELECT items.*
	FROM counts, sweeps, behind, LATERAL (VALUES
		('sweep', reason IS NULL, flowrules._seconds_since(latest),
		 coalesce(reason, 'no work is waiting for a sweep')),
		('stuck_holds', stuck = 0, stuck,
		 'entries that have been on their way back for longer than flowrules.stuck_after'),
		('open_holds', true, total, 'holds that are open'),
		('due_holds', true, due, 'holds that are past their grace period'),
		('aborted_holds', true, aborted, 'holds that fail their task until a person decides'),
		('oldest_open_hold', true, flowrules._seconds_since(oldest),
		 'seconds since the oldest open hold was opened'),
		('oldest_due_hold', true, flowrules._seconds_since(first_due),
		 'seconds since the oldest due hold fell due'),
		('oldest_returning_hold', true, flowrules._seconds_since(first_returning),
		 'seconds since the oldest entry that is not yet built was put back')) items;
END;
COMMENT ON FUNCTION flowrules.status IS 'Checks the installation, with numbers for monitoring';

