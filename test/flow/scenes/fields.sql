-- What the tests of the field predictor share. The caller has turned echoing off.

SET client_min_messages = error;
CREATE EXTENSION IF NOT EXISTS flowrules;
RESET client_min_messages;
\pset format unaligned
\pset tuples_only on
\set SHOW_CONTEXT never

-- The fields on one line, or the error.
CREATE FUNCTION pg_temp.all_fields(model json, after_reset boolean DEFAULT false) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
	RETURN array_to_string(ARRAY(SELECT flowrules.fields(model, after_reset)), ' ');
EXCEPTION WHEN invalid_parameter_value OR program_limit_exceeded OR feature_not_supported THEN
	RETURN format('%s: %s', SQLSTATE, SQLERRM);
END
$$;

-- The same without the three that Flow adds, and with the placeholder's long name cut short.
CREATE FUNCTION pg_temp.fields(model json, after_reset boolean DEFAULT false) RETURNS text
RETURN '=> ' || coalesce(nullif(trim(regexp_replace(
	replace(' ' || pg_temp.all_fields(model, after_reset), 'SchemaIsNotAvailable', '...'),
	' (_meta/flow_truncated|flow_document|flow_published_at)(?= |$)', '', 'g')), ''), 'none');

CREATE FUNCTION pg_temp.of_schema(schema text) RETURNS text
RETURN pg_temp.fields(format('{"schema": %s}', schema)::json);

-- The text of a JSON object or array, with one item for each number from 1.
CREATE FUNCTION pg_temp.items(template text, count integer) RETURNS text
RETURN (SELECT string_agg(format(template, i, i + 1), ',') FROM generate_series(1, count) AS i);

-- A schema with a chain of definitions. In each link, %1$s is a reference to the next.
CREATE FUNCTION pg_temp.chain(link text, length integer) RETURNS text
RETURN format('{"$ref": "#/$defs/1", "$defs": {%s, "%s": {}}}',
	pg_temp.items('"%1$s": ' || format(link, '{"$ref": "#/$defs/%2$s"}'), length), length + 1);

\set ECHO all
