-- Which locations of a schema are fields: its own keywords, then intersections and unions.
\set ECHO none
\i test/flow/scenes/fields.sql

-- Properties are fields at every depth, whatever their types; so are required names.
SELECT pg_temp.of_schema('{"properties": {"a": {"type": "string", "properties": {"b": false}}}, "required": ["r"]}');
-- Names are escaped. An empty one and the top-level flow_document give way to their children.
SELECT pg_temp.of_schema('{"properties": {"~/": {}, "": {"required": ["x"]}, "flow_document": {"required": ["y"]}}}');
-- A declared name takes on matching patterns, never additionalProperties; a required one, either.
SELECT pg_temp.of_schema('{"properties": {"pa": {}, "q": {}}, "required": ["pb", "r"],
	"patternProperties": {"^p": {"required": ["P"]}}, "additionalProperties": {"required": ["E"]}}');
-- unevaluatedProperties describes only bare names.
SELECT pg_temp.of_schema('{"properties": {"a": {}}, "required": ["r"], "unevaluatedProperties": {"required": ["U"]}}');
-- Tuples have fields, and prefixItems outranks an array of items.
SELECT pg_temp.of_schema('{"prefixItems": [{"required": ["p"]}], "items": [{}, {}], "minItems": 5}');
-- A tuple is intersected with the other side's rest: items, else additionalItems, else unevaluatedItems.
SELECT pg_temp.of_schema(format('{"prefixItems": [{}], "allOf": [{%s "unevaluatedItems": {"required": ["U"]}}]}', rest))
FROM unnest(ARRAY['"items": {"required": ["I"]}, "additionalItems": {"required": ["A"]},',
	'"additionalItems": {"required": ["A"]},', '']) AS rest;
-- Other keywords add nothing.
SELECT pg_temp.of_schema('{"not": {"required": ["n"]}, "dependentSchemas": {"d": {"required": ["e"]}},
	"contains": {"required": ["c"]}, "default": {"v": 1}, "$dynamicRef": "#nowhere"}');

-- Even an intersection with nothing removes children that the type rules out.
SELECT pg_temp.of_schema('{"type": "string", "required": ["a"], "allOf": [true]}');
-- A closed branch keeps the other's name but not its children.
SELECT pg_temp.of_schema('{"allOf": [{"properties": {"a": {"required": ["b"]}}}, {"additionalProperties": false}]}');
-- Patterns survive an intersection, and apply to the names of a later one.
SELECT pg_temp.of_schema('{"allOf": [{"patternProperties": {"a": {"required": ["x"]}}},
	{"patternProperties": {"a": {"required": ["y"]}}}, {"required": ["a"]}]}');
-- So does the rest of an array, from either side.
SELECT pg_temp.of_schema('{"allOf": [{"items": {"required": ["x"]}}, {"items": {"required": ["y"]}}, {"prefixItems": [{}]}]}');

-- A union keeps the names that both sides describe, which a bare name is not.
SELECT pg_temp.of_schema('{"anyOf": [{"properties": {"a": {}, "b": {}}, "required": ["r"]},
	{"properties": {"b": {}, "c": {}}, "required": ["r"]}]}');
-- A closed side describes every name, and one that is no object has no say.
SELECT pg_temp.of_schema('{"oneOf": [{"properties": {"a": {}}}, {"additionalProperties": false}, {"type": "null"}]}');
-- A union of tuples is as long as both sides can describe.
SELECT pg_temp.of_schema(format('{"anyOf": [{"items": [{}, {}]}, {"items": [{}] %s}]}', rest))
FROM unnest(ARRAY['', ', "additionalItems": true']) AS rest;
-- A pattern is united with the other side's additionalProperties.
SELECT pg_temp.of_schema('{"required": ["a"], "anyOf": [{"patternProperties": {"a": {"required": ["x"]}}},
	{"additionalProperties": false}]}');
SELECT pg_temp.of_schema('{"required": ["a"], "anyOf": [{"additionalProperties": false},
	{"patternProperties": {"a": {"required": ["x"]}}}]}');
-- Of two impossible shapes the second wins, and a name's own side goes first.
SELECT pg_temp.of_schema('{"anyOf": [{"additionalProperties": {"enum": [], "required": ["left"]}},
	{"properties": {"a": {"enum": [], "required": ["right"]}}}]}');
-- then and else form a union, but only beside an if.
SELECT pg_temp.of_schema(format('{%s "then": {"properties": {"a": {}, "b": {}}}, "else": {"properties": {"a": {}}}}', condition))
FROM unnest(ARRAY['"if": true,', '']) AS condition;
-- nullable makes the first branch possible, so the second is no longer taken as it is.
SELECT nullable, pg_temp.of_schema(format('{"required": ["a"], "anyOf": [
	{"additionalProperties": {"type": [], "nullable": %s}},
	{"additionalProperties": {"type": "string", "required": ["kept"]}}]}', nullable))
FROM unnest(ARRAY['false', 'true']) AS nullable;

-- The child survives only if the two constants are one JSON value.
SELECT a, b, pg_temp.of_schema(format('{"required": ["same"], "const": {"k": %s}, "allOf": [{"enum": [{"k": %s}]}],
	"anyOf": [true]}', a, b))
FROM (VALUES ('1', '1.0'), ('100', '1e2'), ('0', '-0.0'), ('1', '"1"'), ('null', 'false'),
	('18446744073709551616', '18446744073709551617'), ('1e999', '2e999'), ('[1, 2]', '[2, 1]'),
	('{"a": 1, "b": 2}', '{"b": 2, "a": 1}'), ('"\u0000a"', '"\u0000b"'), ('"\u00e9"', '"é"')) AS v (a, b);
-- An impossible branch has no say in a union: 1.0 is an integer, and 1.5 is not.
SELECT n, pg_temp.of_schema(format('{"required": ["a"], "anyOf": [
	{"additionalProperties": {"type": "integer", "const": %s}},
	{"additionalProperties": {"type": "string", "required": ["kept"]}}]}', n))
FROM unnest(ARRAY['1.0', '1.5']) AS n;

-- Escapes never merge or change names, and the last of two equal keys counts.
SELECT pg_temp.of_schema('{"properties": {"a\u0000b": {}, "a\u0000c": {}, "\ud800": {}, "\ud836\udc00": {},
	"q\u0022\\": {}, "d": {"required": ["first"]}, "\u0064": {"required": ["last"]}}}');
