-- Editing a model of 10,000 bindings, against SQL that gives the same result in the same key order.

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

-- An object with one member's value replaced, or removed if it is NULL.
CREATE FUNCTION with_member(object json, name text, new_value text) RETURNS TABLE (result text)
LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
	SELECT '{' || coalesce(string_agg(to_json(key)::text || ':' ||
		CASE key WHEN name THEN new_value ELSE value::text END, ',' ORDER BY n), '') || '}'
	FROM json_each(object) WITH ORDINALITY member (key, value, n);
END;

CREATE FUNCTION sql_lift(model json, collection text, field text) RETURNS text LANGUAGE sql
RETURN (SELECT result FROM with_member(model, 'bindings', (
	SELECT '[' || string_agg(CASE WHEN binding ->> 'source' = collection THEN (
			SELECT whole.result
			FROM with_member(binding #> '{fields,require}', field, NULL) require,
				 with_member(binding -> 'fields', 'require', require.result) fields,
				 with_member(binding, 'fields', fields.result) whole)
		ELSE binding::text END, ',' ORDER BY n) || ']'
	FROM json_array_elements(model -> 'bindings') WITH ORDINALITY element (binding, n))));

CREATE FUNCTION sql_keep_bindings(before json, after json) RETURNS text LANGUAGE sql
BEGIN ATOMIC
	WITH old AS (
		SELECT binding, n, binding #>> '{resource,_meta,path}' AS path
		FROM json_array_elements(before -> 'bindings') WITH ORDINALITY element (binding, n)
	), merged AS (
		SELECT binding::text, 0 AS side, n FROM old
		UNION ALL
		SELECT left(binding::text, -1) || ',"disable":true}', 1, n
		FROM json_array_elements(after -> 'bindings') WITH ORDINALITY element (binding, n)
		WHERE binding #>> '{resource,_meta,path}' NOT IN (SELECT path FROM old)
	)
	SELECT result FROM with_member(after, 'bindings',
		(SELECT '[' || string_agg(binding, ',' ORDER BY side, n) || ']' FROM merged));
END;

DO $$
BEGIN
	ASSERT (SELECT bench.lift(materialization, 'acme/c0', 'total')::text =
				   sql_lift(materialization, 'acme/c0', 'total') AND
				   flowrules.keep_bindings(before, after)::text = sql_keep_bindings(before, after)
			FROM models), 'the two ways give different models';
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
	ELSIF edit = 'sql_lift' THEN
		is_null := sql_lift(model, 'acme/c0', 'total') IS NULL;
	ELSIF edit = 'sql_keep_bindings' THEN
		is_null := sql_keep_bindings(before, after) IS NULL;
	END IF;
	RETURN CASE WHEN NOT is_null THEN bench.ms_since(start) END;
END
$$;

\connect postgres
SELECT compare(work, 0.05, 41, format('SELECT time_edit(%L)', 'sql_' || edit),
			   format('SELECT time_edit(%L)', edit), baseline_in => 'subject')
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
