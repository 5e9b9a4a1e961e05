-- How the predictor finds the schema that a $ref names, and where recursion ends.
\set ECHO none
\i test/flow/scenes/fields.sql

-- Each definition has one field, which tells what the reference found.
SELECT ref, pg_temp.of_schema(format('{"$id": "http://example.com/dir/root", "$ref": %s, "$defs": {
	"a/b~c é": {"required": ["escaped"]},
	"list": {"allOf": [{}, {"required": ["element"]}]},
	"anchored": {"$anchor": "A", "required": ["anchor"]},
	"dynamic": {"not": {"$dynamicAnchor": "D", "required": ["dynamic"]}},
	"sibling": {"$id": "other?q=1", "$ref": "#/$defs/list", "$defs": {"list": {"required": ["rebased"]}}},
	"top": {"$id": "/top#", "required": ["top"]},
	"urn": {"$id": "urn:x:y", "$defs": {"d": {"$anchor": "A", "required": ["urn"]}}}}}', to_json(ref)))
FROM unnest(ARRAY['#/$defs/a~1b~0c é', '#/$defs/a%7E1b~0c%20%C3%A9', '#/$defs/list/allOf/1', '#A', '#D',
	'other?q=1', '../top', './x/%2E%2e/../top#', 'HTTP://EXAMPLE.com:80/top', '//example.com/top',
	'urn:x:y#A', 'other', 'list', '#/$defs/list/allOf/01']) AS ref;

-- Flow accepts spellings that RFC 3986 does not, and makes more of them equal.
SELECT to_json(ref), pg_temp.of_schema(format('{"$id": "https://example.com", "$ref": %s, "$defs": {
	"oracle": {"$anchor": "C##USER", "required": ["oracle"]},
	"odd": {"$id": "/a b/[é]|100%%", "required": ["odd"]},
	"port": {"$id": "//example.com:80/p", "required": ["port"]},
	"colon": {"$id": "my_db:t", "required": ["colon"]},
	"address": {"$id": "http://[::1]/", "required": ["address"]},
	"plain": {"$id": "flow://Host/p", "required": ["plain"]},
	"\u0000": {"required": ["zero"]}}}', to_json(ref)))
FROM unnest(ARRAY['#C##USER', E' https://example.com:443/#C##\tUSER ', '\a%20b\[%C3%A9]|100%', 'https:a b/[é]|100%',
	'//example.com:80/p', '/p', '/my_db:t', 'http://[::1]:80', 'FLOW://Host/p', 'flow://host/p', '#/$defs/%00', '//example.com:x/']) AS ref;
-- A URL and its base have a limit, toward which a fragment does not count.
SELECT n, pg_temp.of_schema(format('{"$id": "%s#%s"}', rpad('urn:', n, 'x'), repeat('y', 9000)))
FROM unnest('{4000,4096,1000000}'::int[]) AS n;

-- The root is not a reference, so it unrolls once more than a definition.
SELECT pg_temp.of_schema('{"properties": {"a": {"$ref": "#"}}}');
SELECT pg_temp.of_schema('{"$ref": "#/$defs/d", "$defs": {"d": {"properties": {"a": {"$ref": "#/$defs/d"}}}}}');
-- Two spellings of one URI are one reference; an anchor for the same schema is another.
SELECT ref, pg_temp.of_schema(format('{"$ref": "#/$defs/d d",
	"$defs": {"d d": {"$anchor": "D", "properties": {"a": {"$ref": "%s"}}}}}', ref))
FROM unnest(ARRAY['#/$defs/d%20d', '#D']) AS ref;
-- Using a definition twice is no recursion.
SELECT pg_temp.of_schema('{"properties": {"a": {"$ref": "#/properties/c"}, "b": {"$ref": "#/properties/c"},
	"c": {"required": ["x"]}}}');
-- A name that two schemas claim cannot be followed.
SELECT pg_temp.of_schema('{"$ref": "#A", "$defs": {"a": {"$anchor": "A"}, "b": {"$anchor": "A"}}}');
