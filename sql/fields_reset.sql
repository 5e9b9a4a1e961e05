-- A collection's fields as it stands and after a reset: schemas, keys and projections.
\set ECHO none
\i test/flow/scenes/fields.sql

CREATE FUNCTION pg_temp.model(write_schema text, inferred text, more text DEFAULT '') RETURNS json
RETURN format('{"writeSchema": %s, "readSchema": {"$defs": {"flow://inferred-schema":
	{"$id": "flow://inferred-schema", %s}},
	"allOf": [{"$ref": "flow://relaxed-write-schema"}, {"$ref": "flow://inferred-schema"}]} %s}',
	write_schema, inferred, more)::json;
CREATE FUNCTION pg_temp.before_and_after(model json) RETURNS SETOF text
BEGIN ATOMIC VALUES (pg_temp.fields(model)), (pg_temp.fields(model, true)); END;

-- A reset swaps the inferred fields for the placeholder's, and stops relaxing the write schema.
SELECT pg_temp.before_and_after(pg_temp.model('{"properties": {"w": {}}, "required": ["r"]}', '"required": ["i"]'));
-- Relaxing opens a closed schema; after the reset it hides the placeholder's child.
SELECT pg_temp.before_and_after(pg_temp.model('{"additionalProperties": false}', '"properties": {"i": {"required": ["x"]}}'));
-- Relaxing enters properties, allOf and items, but neither anyOf nor prefixItems.
SELECT pg_temp.fields(pg_temp.model('{"allOf": [{"required": ["gone"]}], "anyOf": [{"required": ["kept"]}], "properties": {
	"type": {"items": [{"required": ["gone"]}]}, "p": {"prefixItems": [{"required": ["kept"]}]}}}', '"title": ""'));
-- It enters definitions under either keyword, and the schemas for further items and properties.
SELECT keyword, pg_temp.fields(pg_temp.model(format('{"$ref": "#/%1$s/d",
	"%1$s": {"d": {"properties": {"kept": {}}, "required": ["gone"]}}}', keyword), '"title": ""'))
FROM unnest(ARRAY['$defs', 'definitions']) AS keyword;
SELECT keyword, pg_temp.fields(pg_temp.model(format('{"%s": {"properties": {"kept": {}}, "required": ["gone"]}}', keyword),
	'"prefixItems": [{}], "required": ["a"]'))
FROM unnest(ARRAY['items', 'additionalItems', 'additionalProperties']) AS keyword;
-- The placeholder's name anywhere in the read schema stops it too.
SELECT pg_temp.fields(pg_temp.model('{"required": ["r"]}', '"title": "inferredSchemaIsNotAvailable"'));
-- A stale copy of the write schema is replaced, and without inference a reset changes nothing.
SELECT pg_temp.before_and_after('{"writeSchema": {"required": ["new"]}, "readSchema": {"$ref": "flow://write-schema",
	"$defs": {"flow://write-schema": {"$id": "flow://write-schema", "required": ["old"]}}}}');
-- Without its inferred schema, only a model's future is known.
SELECT pg_temp.before_and_after('{"readSchema": {"$ref": "flow://inferred-schema"}}');

-- Keys and projections are fields, beside Flow's own three.
SELECT pg_temp.all_fields('{"schema": {"required": ["a"], "additionalProperties": true}, "key": ["/k~1/0"],
	"projections": {"alias": "/a", "part": {"location": "/a", "partition": true}}}');
-- Projections of the root and of the time of publication replace two of those, through a reset.
SELECT pg_temp.all_fields('{"schema": {}, "projections": {"doc": "", "at": {"location": "/_meta/uuid/date-time"}}}', true);

-- A reset drops the projection p if its location is unknown, but not if it is impossible.
SELECT location, pg_temp.fields(format('{"schema": %s, "projections": {"p": "%s"}}', schema, pointer)::json, true)
FROM (VALUES
	('undescribed', '{}', '/a'),
	('bare', '{"required": ["a"]}', '/a'),
	('under a bare name', '{"required": ["a"]}', '/a/b'),
	('additional', '{"additionalProperties": true}', '/a'),
	('forbidden', '{"additionalProperties": false}', '/a/b'),
	('under a string', '{"type": "string"}', '/a'),
	('in the first pattern', '{"patternProperties": {"^a": {"required": ["b"]}, "a": {}}}', '/a/b'),
	('in the second pattern', '{"patternProperties": {"^a": {}, "a": {"required": ["b"]}}}', '/a/b'),
	('an undescribed index', '{"additionalProperties": true}', '/0'),
	('not an index', '{"additionalProperties": true}', '/00'),
	('an item', '{"items": {}}', '/7'),
	('below the minimum', '{"type": "array", "minItems": 1}', '/0'),
	('below it, maybe no array', '{"minItems": 1}', '/0'),
	('below both of two', '{"type": "array", "anyOf": [{"minItems": 1}, {"minItems": 2}]}', '/0'),
	('below one of two', '{"type": "array", "anyOf": [{"minItems": 1}, {"minItems": 2}]}', '/1'),
	('below the maximum', '{"maxItems": 1}', '/0'),
	('beyond the maximum', '{"allOf": [{"maxItems": 9}, {"maxItems": 1}]}', '/1/a'),
	('beyond one of two', '{"anyOf": [{"maxItems": 9}, {"maxItems": 1}]}', '/1/a')) AS v (location, schema, pointer);
-- A partition is never dropped: Flow refuses the reset instead.
SELECT pg_temp.fields('{"schema": {}, "projections": {"p": {"location": "/a", "partition": true}}}', true);
