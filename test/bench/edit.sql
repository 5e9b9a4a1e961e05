-- Editing a model of 10,000 bindings.

\connect subject
CREATE EXTENSION flowrules;

CREATE TABLE models AS
WITH readers AS (
	SELECT string_agg(format(
		'{"resource":{"table":"table_%1$s","schema":"analytics","delta_updates":false,'
		'"_meta":{"path":["analytics","table_%1$s"]}},"source":"acme/c%2$s","backfill":2,'
		'"fields":{"recommended":true,"require":{"card/expiry":{"castToString":true},'
		'"total":{"DDL":"numeric(12,2)"},"updated_at":{}},"exclude":["tax_id","notes"]}}',
		n, n % 10), ',') AS bindings
	FROM generate_series(1, 10000) n
), streams AS (
	SELECT n, format(
		'{"resource":{"stream":"acme-exports/warehouse/daily/region=%1$s/",'
		'"_meta":{"path":["acme-exports/warehouse/daily/region=%1$s/"]}},'
		'"target":"acme/exports/warehouse/daily/region_%1$s","backfill":1}', n) AS binding
	FROM generate_series(0, 10000) n
), shell AS (
	SELECT '{"endpoint":{"connector":{"image":"x","config":{"b":1,"a":2}}},"bindings":[%s]}' AS model
)
SELECT format(model, (TABLE readers))::json AS materialization,
	   format(model, (SELECT string_agg(binding, ',') FROM streams WHERE n > 0))::json AS before,
	   format(model, (SELECT binding FROM streams WHERE n = 0))::json AS after
FROM shell;

DO $$
BEGIN
	ASSERT (SELECT regexp_count(bench.lift(materialization, 'acme/c0', 'total')::text, '"held"') = 1000
			   AND json_array_length(flowrules.keep_bindings(before, after) -> 'bindings') = 10001
			FROM models), 'an edit does not do the work that it is timed for';
END
$$;

-- Times one edit of a model that is already in memory.
CREATE FUNCTION time_edit(edit text) RETURNS double precision LANGUAGE plpgsql AS $$
DECLARE
	model json := (SELECT (materialization::text || '')::json FROM models);
	before json := (SELECT (m.before::text || '')::json FROM models m);
	after json := (SELECT m.after FROM models m);
	start timestamptz := clock_timestamp();
	is_null boolean;
BEGIN
	IF edit = 'lift' THEN
		is_null := bench.lift(model, 'acme/c0', 'total') IS NULL;
	ELSIF edit = 'keep_bindings' THEN
		is_null := flowrules.keep_bindings(before, after) IS NULL;
	END IF;
	RETURN CASE WHEN NOT is_null THEN bench.ms_since(start) END;
END
$$;

\connect postgres
-- These have no baseline and no goal.  The first three turns warm up.
INSERT INTO results (work, measured, unit)
SELECT work, (SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY ms)
			  FROM (SELECT turn, run('subject', format('SELECT time_edit(%L)', edit))::float AS ms
					FROM generate_series(1, 44) turn) turns
			  WHERE turn > 3), 'ms'
FROM (VALUES ('Edit: lift from 1,000 of 10,000 bindings', 'lift'),
			 ('Edit: keep_bindings, 10,000 bindings', 'keep_bindings')) edits (work, edit);

INSERT INTO results (work, baseline, measured, unit, goal)
SELECT format('Edit: peak memory of %s, against its input', edit),
	   run('subject', format('SELECT bench.detoast(%s) / 1024.0 / 1024 FROM models', input))::float,
	   run('subject', format('SELECT bench.peak(%L, %s::text, %s) FROM models', function, input, more))::float,
	   'MB', 2
FROM (VALUES ('a lift', 'bench.lift', 'materialization', $$'acme/c0', 'total'$$),
			 ('keep_bindings', 'flowrules.keep_bindings', 'before', 'after::text'))
	edits (edit, function, input, more);
