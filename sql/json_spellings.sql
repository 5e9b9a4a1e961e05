\i test/flow/flowrules.sql
\set ECHO none
\i test/flow/scenes/spellings.sql
\i test/flow/scenes/spelled_stories.sql
\set ECHO all
\pset format unaligned
-- However a model is written, every rule does with it what it does with the clean one.

SELECT style, to_json(variety.spell('{"a/b": ["odd"], "c": 1}', s)::text) AS sample
FROM variety.styles s ORDER BY position;

DO $$
DECLARE
    s variety.styles;
BEGIN
    FOR s IN SELECT * FROM variety.styles ORDER BY position LOOP
        PERFORM story.tenant(s.style);
        CALL variety.tell_reset(s);
        CALL variety.tell_file_source(s);
    END LOOP;
END
$$;

-- At each step all eleven agree, and no rule has stepped aside.
TABLE variety.comparison;
SELECT name, action FROM events WHERE action IN ('failed', 'declined');
