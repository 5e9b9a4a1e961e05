-- Starts one telling of a story: a fresh host, a heading, and the words in which the story shows
-- and checks its outcomes. Reads the variables "title" and "flowrules".
\set database demo
\ir ../flow/stock.sql
SELECT story.tenant('acme') \g /dev/null

CREATE SCHEMA demo;

CREATE FUNCTION demo.with_flowrules() RETURNS boolean LANGUAGE sql RETURN :'flowrules'::boolean;

-- Lays out a label and its lines within 100 columns.
CREATE FUNCTION demo.layout(label text, lines text[]) RETURNS text LANGUAGE sql
RETURN (SELECT '   ' || rpad(label, 25)
               || string_agg(rtrim(part[1]), E'\n' || repeat(' ', 28) ORDER BY l, p)
        FROM unnest(lines) WITH ORDINALITY a (line, l),
             regexp_matches(line, '(.{1,70}(?: |$)|\S{70})', 'g') WITH ORDINALITY b (part, p));

-- Shows what the database said, if it is what this telling expects. An expected line is a LIKE
-- pattern, and without "flowrules" both tellings expect the same.
CREATE FUNCTION demo.check(label text, actual text[], stock text[], flowrules text[] DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    expected text[] := CASE WHEN demo.with_flowrules() THEN coalesce(flowrules, stock) ELSE stock END;
BEGIN
    actual := coalesce(nullif(array_remove(actual, NULL), '{}'), '{none}');
    IF EXISTS (SELECT FROM unnest(actual, expected) pair (line, pattern)
               WHERE (line LIKE pattern) IS NOT TRUE) THEN
        RAISE E'wrong outcome: %\n%\n%', label,
            demo.layout('expected', expected), demo.layout('found', actual);
    END IF;
    RETURN demo.layout(label, actual);
END
$$;

-- Publishes the draft, and returns what its user is told.
CREATE FUNCTION demo.publish() RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT status || string_to_array(errors, E'\n') FROM story.publish());
EXCEPTION WHEN check_violation THEN
    RETURN ARRAY['refused with SQLSTATE ' || SQLSTATE, SQLERRM];
END
$$;

SELECT format(E'\n%1$s\n%2$s: %3$s\n%1$s', repeat('=', 99), :'title',
              CASE WHEN demo.with_flowrules() THEN 'WITH FLOWRULES' ELSE 'STOCK' END);
