-- Malformed and extreme models get a clear error; merely large ones get an answer.
\set ECHO none
\i test/flow/scenes/fields.sql

SELECT pg_temp.fields(model::json) FROM unnest(ARRAY['[]', '{}', '{"schema": "a.yaml"}',
	'{"readSchema": {"$ref": "flow://write-schema"}}',
	'{"readSchema": {"$ref": "flow://write-schema", "$defs": []}, "writeSchema": {}}',
	'{"readSchema": {"$ref": "flow://write-schema"}, "writeSchema": {"allOf": [{}, 1]}}',
	'{"schema": {}, "key": "/a"}', '{"schema": {}, "key": ["/a", "b"]}',
	'{"schema": {}, "projections": {"p": {}}}']) AS model;
SELECT pg_temp.of_schema(schema) FROM unnest(ARRAY['{"properties": []}', '{"properties": {"a/b": null}}',
	'{"type": ["null", "text"]}', '{"required": [1]}', '{"enum": {}}', '{"minItems": -1}', '{"$ref": 1}',
	'{"items": {"$ref": "#/nowhere"}}', '{"$id": "urn:x", "$ref": "y"}', '{"const": 1e99999999999999999999}']) AS schema;

-- Size and nesting.
SELECT pg_temp.of_schema(format('{"title": "%s"}', repeat('x', 17000000)));
SELECT pg_temp.of_schema(format('{"default": [%s{}]}', repeat('{},', 200000)));
SELECT pg_temp.of_schema(format('{"default": [%s0]}', repeat('0,', 1000000)));
SELECT pg_temp.of_schema(repeat('{"items": ', n - 1) || '{}' || repeat('}', n - 1)) FROM unnest('{1000,1001}'::int[]) AS n;
SELECT pg_temp.of_schema(pg_temp.chain('%s', 20000));

-- Exponential growth: in work, in the number of fields, and in their length.
SELECT pg_temp.of_schema(pg_temp.chain('{"allOf": [%1$s, %1$s]}', 60));
SELECT pg_temp.of_schema(pg_temp.chain('{"properties": {"a": %1$s, "b": %1$s}}', 60));
SELECT pg_temp.of_schema(pg_temp.chain('{"required": ["a", "b"], "additionalProperties": %s}', 60));
SELECT pg_temp.of_schema(pg_temp.chain(
	'{"required": ["a", "' || repeat('b', 1000) || '"], "additionalProperties": %s}', 60));
-- A shared shape that yields no fields is not copied once for each way to reach it.
SELECT pg_temp.of_schema(format('{"items": %s}', repeat('{"required": ["a", "b"], "additionalProperties": ', 60)
	|| 'true' || repeat('}', 60)));

-- Quadratic work on any of these would pass the limit on steps many times over.
SELECT count(*) FROM flowrules.fields(format('{"schema": {"allOf": [%1$s, {"anyOf": [%1$s, %1$s]}]}}',
	format('{"properties": {%s}, "required": [%s], "patternProperties": {"^p": {}}}',
		pg_temp.items('"p%s": true', 50000), pg_temp.items('"p%s"', 50000)))::json);
SELECT pg_temp.of_schema(format('{"required": ["a"], "enum": [{}, %s], "allOf": [{"enum": [%1$s, {}]}]}',
	pg_temp.items('%s', 200000)));
SELECT pg_temp.of_schema(format('{"required": ["a"], "const": {}, "oneOf": [%s, {"const": {}}]}',
	pg_temp.items('{"const": %s}', 50000)));

-- Long work can be cancelled. The timer, not the limit on steps, ends this one.
SELECT format('{"schema": %s}', pg_temp.chain('{"allOf": [%1$s, %1$s]}', 60)) AS endless \gset
BEGIN;
SET LOCAL statement_timeout = '10ms';
SELECT flowrules.fields(:'endless');
ROLLBACK;
