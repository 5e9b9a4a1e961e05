-- Patterns mean what they mean in Rust, and a match that is in doubt is an error.
\set ECHO none
\i test/flow/scenes/fields.sql

-- The names that the pattern matches, or the error.
CREATE FUNCTION pg_temp.matching(pattern text, VARIADIC names text[]) RETURNS text
RETURN (SELECT CASE WHEN result ~ '^=> \w{5}:' THEN result
		ELSE '=> ' || to_json(ARRAY(SELECT n FROM unnest(names) AS n WHERE strpos(result, ' ' || n || '/m') > 0)) END
	FROM pg_temp.of_schema(format('{"required": %s, "patternProperties": {%s: {"required": ["m"]}}}',
		to_json(names), to_json(pattern))) AS result);

SELECT pg_temp.matching('b|^c', 'abc', 'ac', 'ca');
SELECT pg_temp.matching('^a.$', 'ab', 'aé', E'a\n', E'ab\n');
SELECT pg_temp.matching('(?s)\Aa.\z', E'a\n', 'abc');
SELECT pg_temp.matching('(?m)^b$', E'a\nb\nc', 'ab');
SELECT pg_temp.matching('^\d+$', '12', '٣', '²', 'x');
SELECT pg_temp.matching('^\w+$', 'a_1', 'é', '名', 'a-b', '€');
SELECT pg_temp.matching('^\S\s', E'a\t', U&'a\2003', 'ab');
SELECT pg_temp.matching('(?-u)^\w$', 'e', 'é');
SELECT pg_temp.matching('\bid\b', 'id', 'x-id', 'x_id', 'éid');
SELECT pg_temp.matching('\Bid\b{end}', 'id', 'xid', 'xidx');
SELECT pg_temp.matching('^(?P<a>x)(?<b>y)(?:z)+?$', 'xyzz', 'xy');
SELECT pg_temp.matching('^(?i:ké)x', 'KÉx', 'kéX', U&'\212Aéx');
SELECT pg_temp.matching('(?i)^[^a]$', 'A', 'b');
SELECT pg_temp.matching('(?x) a \  b # a comment', 'a b', 'ab');
SELECT pg_temp.matching('^\x41\x{e9}\u0042\.$', 'AéB.', 'AéBx');
SELECT pg_temp.matching('^\p{Lu}\pL\P{Greek}$', 'Жxy', 'жxy', 'Axλ');
SELECT pg_temp.matching('^[]a-c[:digit:]-]$', ']', 'b', '7', '-', 'd');
SELECT pg_temp.matching('^[a-z&&[^b]--c]$', 'a', 'b', 'c');
SELECT pg_temp.matching('^a{2,3}$', 'a', 'aa', 'aaa', 'aaaa');
SELECT n, pg_temp.matching('^a{256,300}$', repeat('a', n)) <> '=> []' FROM unnest('{255,256,300,301}'::int[]) AS n;

-- Nothing is known of Armenian here, which matters only where it decides the match.
SELECT pg_temp.matching('^\w+$', 'ա');
SELECT pg_temp.matching('^\w+', 'aա', '-ա');
SELECT pg_temp.matching('\p{Emoji}', 'a');
SELECT pg_temp.matching('a(?=b)', 'ab');
SELECT pg_temp.matching('(a)\1', 'aa');
-- A pattern that meets no name is never read.
SELECT pg_temp.of_schema('{"patternProperties": {"a(?=b)": {}}}');

SELECT pg_temp.matching(pattern, 'a')
FROM unnest(ARRAY['(a', 'a)', '[a', '*', 'a{2,1}', '[b-a]', '\x{110000}', '(a{200}){200}']) AS pattern;

-- Patterns that make other engines backtrack, or labour to compile, are ordinary here.
SELECT pg_temp.matching(pattern, 'ac', repeat('a', 200))
FROM unnest(ARRAY['^(a*)*c', '(a?){1000}c', '((^|$)*){50}c', '(\b|\B){12}c']) AS pattern;
