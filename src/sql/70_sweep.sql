-- The scheduled sweep.

CREATE TABLE IF NOT EXISTS flowrules._sweeps (at timestamptz NOT NULL);
COMMENT ON TABLE flowrules._sweeps IS 'Internal: when the latest sweep ended';
SELECT pg_extension_config_dump('flowrules._sweeps', '');

CREATE OR REPLACE FUNCTION flowrules._sweep()
RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'flowrules_sweep_0_2';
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
