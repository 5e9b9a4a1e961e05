-- The scheduled sweep.

CREATE TABLE IF NOT EXISTS flowrules._sweeps (
	at timestamptz PRIMARY KEY,
	is_attach boolean NOT NULL DEFAULT false	-- no sweep, but the time from which one is expected
);
COMMENT ON TABLE flowrules._sweeps IS 'Internal: when the latest sweep ended';
SELECT pg_extension_config_dump('flowrules._sweeps', '');

CREATE OR REPLACE VIEW flowrules._to_sweep (kind, name) AS
SELECT 'draft', draft_id::text FROM flowrules._lifts
UNION ALL SELECT 'draft', draft_id::text FROM flowrules._draft_edits
UNION ALL SELECT 'draft', draft_id::text FROM flowrules._submissions
UNION ALL SELECT 'collection', collection FROM flowrules._holds WHERE closed_at IS NULL
UNION ALL SELECT CASE WHEN kind = 'projection' THEN 'collection with renames' ELSE 'task' END,
				 materialization
		  FROM flowrules._holds WHERE closed_at IS NULL
UNION ALL SELECT CASE WHEN is_collection THEN 'collection' ELSE 'task' END || suffix, materialization
		  FROM flowrules._behind, (VALUES (''), (' behind')) s (suffix);
COMMENT ON VIEW flowrules._to_sweep IS 'Internal: what a sweep has to look at, with repetitions';

-- An event stays while it tells of an open hold.  A lift comes before its hold, so has no hold_id.
CREATE OR REPLACE FUNCTION flowrules._finish_sweep(retention interval)
RETURNS boolean
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
	batch CONSTANT integer := 10000;
	pruned integer;
BEGIN
	DELETE FROM flowrules.events WHERE id = ANY (ARRAY(
		SELECT id FROM flowrules.events e
		WHERE at < now() - retention AND xact IS DISTINCT FROM pg_current_xact_id_if_assigned()
		  AND NOT EXISTS (SELECT FROM flowrules._holds h WHERE h.id = e.hold_id AND h.closed_at IS NULL)
		  AND NOT EXISTS (SELECT FROM flowrules._holds h
						  WHERE e.hold_id IS NULL AND h.closed_at IS NULL
							AND (h.materialization, h.collection, h.field) =
								(e.catalog_name, e.collection, e.field))
		LIMIT batch FOR UPDATE SKIP LOCKED));
	GET DIAGNOSTICS pruned = ROW_COUNT;
	IF pruned = batch THEN
		RETURN false;
	END IF;

	DELETE FROM flowrules._holds WHERE id = ANY (ARRAY(
		SELECT id FROM flowrules._holds WHERE closed_at < now() - retention AND NOT policy_stands
		LIMIT batch FOR UPDATE SKIP LOCKED));
	GET DIAGNOSTICS pruned = ROW_COUNT;
	IF pruned = batch THEN
		RETURN false;
	END IF;

	DELETE FROM flowrules._consents WHERE materialization IN (
		SELECT materialization FROM flowrules._consents WHERE until < now() FOR UPDATE SKIP LOCKED);
	DELETE FROM flowrules._exposures WHERE id = ANY (ARRAY(
		SELECT id FROM flowrules._exposures WHERE at < now() - interval '1 day' FOR UPDATE SKIP LOCKED));
	PERFORM flowrules._forget_old_discovers();

	-- A new row in place of the old, so that two sweeps never wait for each other.
	DELETE FROM flowrules._sweeps WHERE at IN (SELECT at FROM flowrules._sweeps FOR UPDATE SKIP LOCKED);
	INSERT INTO flowrules._sweeps VALUES (clock_timestamp());
	RETURN true;
END
$$;
COMMENT ON FUNCTION flowrules._finish_sweep IS
	'Internal: prunes a batch of old rows; if that was the last, records the sweep and says so';

CREATE OR REPLACE PROCEDURE flowrules.run_sweep()
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_run_sweep_0_3';
COMMENT ON PROCEDURE flowrules.run_sweep IS
	'Does what sweep() does, with a commit after each task; for a scheduler';

CREATE OR REPLACE FUNCTION flowrules._sweep()
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_sweep_0_3';
COMMENT ON FUNCTION flowrules._sweep IS 'Internal: the work of sweep()';

CREATE OR REPLACE FUNCTION flowrules.sweep()
RETURNS SETOF flowrules.events
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
	latest bigint := (SELECT coalesce(max(id), 0) FROM flowrules.events);
BEGIN
	PERFORM flowrules._sweep();
	RETURN QUERY SELECT * FROM flowrules.events e
				 WHERE e.id > latest AND e.xact = pg_current_xact_id_if_assigned() ORDER BY e.id;
END
$$;
COMMENT ON FUNCTION flowrules.sweep IS
	'Catches up, applies the policies that are due and prunes events; returns its own events';
