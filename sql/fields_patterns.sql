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
SELECT pg_temp.matching('(?m)^$', E'a\n', E'a\r');
SELECT pg_temp.matching('^\d+$', '12', '٣', '²', 'x');
SELECT pg_temp.matching('^\w+$', 'a_1', 'é', '名', 'ա', 'a-b', '€');
SELECT pg_temp.matching('^\S\s', E'a\t', U&'a\2003', 'ab');
SELECT pg_temp.matching('\bid\b', 'id', 'x-id', 'x_id', 'éid');
SELECT pg_temp.matching('\Bid\b', 'id', 'xid', 'xidx');
SELECT pg_temp.matching('^(?P<a>x)(?<b>y)(?:z)+?$', 'xyzz', 'xy');
SELECT pg_temp.matching('^(?i:ké)x', 'KÉx', 'kéX', U&'\212Aéx');
SELECT pg_temp.matching('(?i)^[^a]$', 'A', 'b');
SELECT pg_temp.matching('^\x41\u{e9}\u0042\.$', 'AéB.', 'AéBx');
SELECT pg_temp.matching('^\p{Lu}\pL\P{Nd}$', 'Жxy', 'жxy', 'Ax1');
SELECT pg_temp.matching('^[]a-c\d-]$', ']', 'b', '7', '-', 'd');
SELECT pg_temp.matching('^a{2,3}$', 'a', 'aa', 'aaa', 'aaaa');
SELECT n, pg_temp.matching('^a{256,300}$', repeat('a', n)) <> '=> []' FROM unnest('{255,256,300,301}'::int[]) AS n;

-- Syntax that Rust and PCRE2 read differently is refused, and so is what only one of them has.
SELECT pg_temp.matching(pattern, 'a')
FROM unnest(ARRAY['a\b{end}', '\<a', '[a-z&&b]', '[a-z--b]', '[a~~b]', '[a[b]]', '[[:alpha:]]', '[]-a]', 'a++', 'a{,2}',
	'\v', '\x{e9}', '\p{Greek}', '(?i)\p{Lu}', '(?i)[a-\uffff]', '(?x)[a b]', '(?-u)\w', 'a(?=b)', '(a)\1', '(*ACCEPT)']) AS pattern;
-- So is a name with a character that only one of them counts in a word, if the pattern asks about words.
SELECT pg_temp.matching(pattern, name) FROM unnest(ARRAY['^\w+$', '^m']) AS pattern, unnest(ARRAY['m²', 'कि']) AS name;
-- Or one that PCRE2's version of Unicode does not have, if the pattern asks about its category.
SELECT pattern, pg_temp.matching(pattern, U&'\+0DFFFD') ~ '0A000: cannot tell' FROM unnest(ARRAY['\d', '.']) AS pattern;
-- A name that text cannot hold is never matched.
SELECT pg_temp.of_schema('{"required": ["\u0000"], "patternProperties": {"^.$": {}}}');
-- A pattern that meets no name is never read.
SELECT pg_temp.of_schema('{"patternProperties": {"a(?=b)": {}}}');
-- Malformed patterns.
SELECT pg_temp.matching(pattern, 'a')
FROM unnest(ARRAY['(a', 'a)', 'a{2,1}', '[b-a]', '\u{110000}']) AS pattern;

-- A match ends at a limit on its size, its backtracking or its memory.
SELECT regexp_replace(pg_temp.matching(pattern, name), '".*"', '...')
FROM (VALUES ('((a{9}b){200}){200}', 'a'), ('^(a+)+$', repeat('a', 40) || 'b'),
	('^(?:' || repeat('()', 150) || 'a)*$', repeat('a', 40))) AS v (pattern, name);
-- Work that passes none of those at any one position of a name still counts as steps.
SELECT pg_temp.matching('[a-z]*[0-9]', repeat('a', 100000));
