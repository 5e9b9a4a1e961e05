-- Extreme models, and short ways to put them before flowrules. The stand-in would take hours to
-- build them, so they are written straight into live_specs, as if it had.

CREATE SCHEMA extreme;

-- Items for a JSON object or array, one for each number. %1$s is the number.
CREATE FUNCTION extreme.items(template text, first integer, last integer) RETURNS text
RETURN (SELECT string_agg(format(template, i), ',')
        FROM generate_series(first, last, CASE WHEN last < first THEN -1 ELSE 1 END) i);

CREATE FUNCTION extreme.nested(levels integer) RETURNS text
RETURN repeat('{"a":[', levels / 2) || repeat(']}', levels / 2);

-- Text that does not compress.
CREATE FUNCTION extreme.noise(bytes integer) RETURNS text
RETURN (SELECT string_agg(md5(i::text), '') FROM generate_series(1, bytes / 32) i);

CREATE FUNCTION extreme.writes(resource text) RETURNS text
RETURN '{"resource":' || resource || ',"target":"acme/files"}';

-- An object, after a member of this many bytes.
CREATE FUNCTION extreme.padded(object json, bytes integer) RETURNS json
RETURN ('{"padding":"' || repeat('x', bytes) || '",' || substr(object::text, 2))::json;

-- Commits a build with the built specs of its collections padded.
CREATE PROCEDURE extreme.commit_padded(of_build integer, bytes integer, INOUT status text DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM agent.validate(of_build);
    UPDATE agent.specs SET built = extreme.padded(built, bytes)
    WHERE build = of_build AND spec_type = 'collection';
    COMMIT;
    status := agent.commit(of_build);
END
$$;

-- A binding of the collection that extreme.set_scene() makes.
CREATE FUNCTION extreme.reads(name text, require text, more text DEFAULT '') RETURNS text
RETURN '{"resource":{"table":"' || name || '","_meta":{"path":["' || name || '"]}},'
       '"source":"@","fields":{"require":{' || require || '},"recommended":true}' || more || '}';

-- How many bindings keep_bindings() gives, or its error.
CREATE FUNCTION extreme.keep(before text, after text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN json_array_length(flowrules.keep_bindings(('{"bindings":[' || before || ']}')::json,
                                                     ('{"bindings":[' || after || ']}')::json) -> 'bindings');
EXCEPTION WHEN program_limit_exceeded THEN
    DECLARE
        detail text;
    BEGIN
        GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
        RETURN SQLSTATE || ': ' || detail;
    END;
END
$$;

-- Gives acme a collection with an inferred field, and another tenant two readers of it: a plain
-- one, and one with these bindings. That reader may get a padded built spec.
CREATE PROCEDURE extreme.set_scene(name text, bindings text, padding integer DEFAULT 0)
LANGUAGE plpgsql AS $$
DECLARE
    collection text := 'acme/' || name;
BEGIN
    PERFORM story.start_over();
    PERFORM story.given(collection, story.collection()), story.infer(collection, '{total}'), story.rest();
    PERFORM story.given('other/' || name || suffix,
                        story.materialization(ARRAY[story.reads(collection, '{"total":{}}', into_table => 't')]))
    FROM unnest('{"", /plain}'::text[]) suffix;

    UPDATE live_specs
    SET spec = ('{"bindings":[' || replace(bindings, '"@"', to_json(collection)::text) || ']}')::json
    WHERE catalog_name = 'other/' || name;
    UPDATE live_specs SET built_spec = extreme.padded(built_spec, padding)
    WHERE catalog_name = 'other/' || name AND padding > 0;
END
$$;

-- The holds of the two readers, and whether flowrules declined to deal with the extreme one.
CREATE FUNCTION extreme.outcome(name text) RETURNS text LANGUAGE sql
RETURN concat_ws(', ',
    (SELECT 'plain ' || state FROM flowrules.holds WHERE materialization = 'other/' || name || '/plain'),
    (SELECT string_agg(count || ' ' || state, ', ' ORDER BY state)
     FROM (SELECT state, count(*) FROM flowrules.holds
           WHERE materialization = 'other/' || name GROUP BY state) states),
    (SELECT 'declined' FROM flowrules.events
     WHERE catalog_name = 'other/' || name AND action = 'declined' LIMIT 1));
