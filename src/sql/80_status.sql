-- The self-check.

CREATE OR REPLACE FUNCTION flowrules._system_user_id()
RETURNS uuid
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_system_user_id_0_2';
COMMENT ON FUNCTION flowrules._system_user_id IS
	'Internal: the user named by flowrules.system_user, or NULL';

CREATE OR REPLACE FUNCTION flowrules._duration(setting text)
RETURNS interval
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'flowrules_duration_0_2';
COMMENT ON FUNCTION flowrules._duration IS
	'Internal: a server setting of flowrules, which has no default until the library is loaded';

CREATE OR REPLACE FUNCTION flowrules._seconds_since(moment timestamptz)
RETURNS bigint
LANGUAGE sql
RETURN floor(extract(epoch FROM clock_timestamp() - moment));
COMMENT ON FUNCTION flowrules._seconds_since IS 'Internal: an age, for monitoring';

-- An entry is on its way back from its amendment, or from Sweep's first publication for it.
CREATE OR REPLACE VIEW flowrules._open_holds AS
SELECT h.state, h.held_at, h.due_at,
	   h.due_at <= clock_timestamp() AS is_due,
	   stored.disabling_publication_id IS NOT NULL AS is_disabling,
	   CASE WHEN h.state = 'returning' OR
				 (h.due_at <= clock_timestamp() AND stored.disabling_publication_id IS NOT NULL)
			THEN h.changed_at
	   END AS on_its_way_since
FROM flowrules.holds h JOIN flowrules._holds stored USING (id)
WHERE h.closed_at IS NULL;
COMMENT ON VIEW flowrules._open_holds IS 'Internal: what status() needs to know of each open hold';

CREATE OR REPLACE FUNCTION flowrules._why_sweep_is_needed(last_sweep timestamptz)
RETURNS text
LANGUAGE sql
RETURN CASE
	WHEN EXISTS (SELECT FROM flowrules._open_holds WHERE is_due AND NOT is_disabling)
		THEN 'holds are due, and no sweep has dealt with them'
	WHEN (EXISTS (TABLE flowrules._open_holds) OR EXISTS (SELECT FROM flowrules._lifts)) AND
		 EXISTS (SELECT FROM flowrules.events
				 WHERE action = 'resumed' AND at > coalesce(last_sweep, '-infinity'))
		THEN 'no sweep has caught up since the pause'
END;
COMMENT ON FUNCTION flowrules._why_sweep_is_needed IS
	'Internal: the work that is waiting for a sweep, or NULL';

CREATE OR REPLACE FUNCTION flowrules._installation_checks()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE plpgsql AS $$
DECLARE
	problems text[] := ARRAY(SELECT p FROM flowrules._host_problems() p ORDER BY p COLLATE "C");
	has_user boolean := CASE WHEN problems = '{}' THEN flowrules._system_user_id() IS NOT NULL END;
BEGIN
	RETURN QUERY
	SELECT 'host', count(*) = 0, count(*),
		   coalesce(string_agg(problem, '; '), 'every table, column and function is there')
	FROM unnest(problems) problem;

	RETURN QUERY
	SELECT 'system_user', has_user IS TRUE, (has_user IS TRUE)::integer::bigint,
		   CASE WHEN has_user IS NULL THEN 'cannot be looked up on this host'
				ELSE format('%s is %s auth.users', current_setting('flowrules.system_user'),
							CASE WHEN has_user THEN 'in' ELSE 'not in' END) END;

	RETURN QUERY
	SELECT 'triggers', count(*) = 0, count(*),
		   coalesce(string_agg(format('%s on %s is %s', name, host_table, state),
							   '; ' ORDER BY name COLLATE "C") || '; attach() mends that',
					'every trigger is attached and enabled')
	FROM flowrules._triggers WHERE state <> 'attached';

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
	last_sweep timestamptz := (SELECT max(at) FROM flowrules._sweeps);
	backlog text := flowrules._why_sweep_is_needed(last_sweep);
	patience interval := flowrules._duration('flowrules.stuck_after');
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
RETURNS TABLE (item text, value bigint, detail text)
LANGUAGE sql
BEGIN ATOMIC
	WITH holds AS (TABLE flowrules._open_holds)
	SELECT 'open_holds', count(*), 'holds that are open'
	FROM holds
	UNION ALL
	SELECT 'due_holds', count(*), 'holds that are past their grace period'
	FROM holds WHERE is_due
	UNION ALL
	SELECT 'aborted_holds', count(*), 'holds that fail their task until a person decides'
	FROM holds WHERE state = 'aborted'
	UNION ALL
	SELECT 'oldest_open_hold', flowrules._seconds_since(min(held_at)),
		   'seconds since the oldest open hold was opened'
	FROM holds
	UNION ALL
	SELECT 'oldest_due_hold', flowrules._seconds_since(min(due_at)),
		   'seconds since the oldest due hold fell due'
	FROM holds WHERE is_due
	UNION ALL
	SELECT 'oldest_returning_hold', flowrules._seconds_since(min(on_its_way_since)),
		   'seconds since the oldest entry that is not yet built was put back'
	FROM holds WHERE state = 'returning'
	UNION ALL
	SELECT 'recent_failures', count(*), 'events of action "failed" in the last 24 hours'
	FROM flowrules.events WHERE action = 'failed' AND at > now() - interval '24 hours';
END;
COMMENT ON FUNCTION flowrules._figures IS 'Internal: the counts and ages of status()';

CREATE OR REPLACE FUNCTION flowrules.status()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
	SELECT * FROM flowrules._installation_checks()
	UNION ALL
	SELECT * FROM flowrules._progress_checks()
	UNION ALL
	SELECT f.item, true, f.value, f.detail FROM flowrules._figures() f;
END;
COMMENT ON FUNCTION flowrules.status IS 'Checks the installation, with numbers for monitoring';
