-- The comparison behind test/tools/vectors, which sends the vectors on standard input.

\set VERBOSITY terse
CREATE EXTENSION IF NOT EXISTS flowrules;

CREATE TEMP TABLE vectors (file text, line integer, vector text);
\copy vectors FROM pstdin

-- The server's operators refuse a document with \u0000 anywhere in it, so that escape is
-- spelled as flowrules.fields() would return it.
UPDATE vectors SET vector = regexp_replace(vector, '(?<!\\)((?:\\\\)*)\\u0000', '\1\\ufffd0000', 'g');

-- How the prediction differs from the answer, or null if it does not.
CREATE FUNCTION pg_temp.disagreement(vector text, answer text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
	expected text[];
	predicted text[];
BEGIN
	expected := ARRAY(SELECT json_array_elements_text(vector::json -> answer));
	predicted := ARRAY(SELECT flowrules.fields(vector::json -> 'model', answer <> 'fields'));
	IF predicted = expected AND predicted <> '{}' THEN
		RETURN NULL;
	END IF;
	RETURN format('%s: lacks %s, adds %s', vector::json ->> 'name',
		to_json(ARRAY(SELECT unnest(expected) EXCEPT SELECT unnest(predicted) ORDER BY 1)),
		to_json(ARRAY(SELECT unnest(predicted) EXCEPT SELECT unnest(expected) ORDER BY 1)));
EXCEPTION WHEN data_exception OR program_limit_exceeded OR feature_not_supported THEN
	RETURN format('error %s: %s', SQLSTATE, SQLERRM);
END
$$;

CREATE TEMP TABLE disagreements AS
SELECT file, line, answer, how
FROM vectors, unnest('{fields,fields_after_reset}'::text[]) AS answer,
	pg_temp.disagreement(vector, answer) AS how
WHERE how IS NOT NULL;

SELECT format('%s:%s (%s) %s', file, line, answer, how) FROM disagreements ORDER BY file, line, answer;

SELECT format('%s vectors: %s agree, %s disagree', total, total - wrong, wrong)
FROM (SELECT count(*) FROM vectors) AS v (total),
	(SELECT count(DISTINCT (file, line)) FROM disagreements) AS d (wrong);

DO $$
BEGIN
	IF NOT EXISTS (SELECT FROM vectors) THEN
		RAISE 'the files hold no vectors';
	ELSIF EXISTS (SELECT FROM disagreements) THEN
		RAISE 'the prediction disagrees with the vectors';
	END IF;
END
$$;
