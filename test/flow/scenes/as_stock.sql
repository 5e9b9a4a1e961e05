\set stock_echo :ECHO \set ECHO none
-- Plays one story without the extension, in mode observe and in mode off, and shows how the
-- host's rows and the users' answers differ from the first run's. Mode enforce is the control.
\ir ../stock.sql
\ir operator.sql

CREATE FUNCTION story.play_both_rules() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    answers text;
BEGIN
    PERFORM story.start_over(), story.dataflow('acme'), story.file_source('acme');
    answers := story.reset('acme');
    PERFORM story.edit('acme/warehouse', '{bindings,0,fields,require}', NULL, 'acme');
    answers := concat_ws(', ', answers, (story.publish('acme')).status);
    PERFORM story.rest(), story.fields_return('acme');
    IF to_regprocedure('flowrules.sweep()') IS NOT NULL THEN
        PERFORM story.in_session('operator', 'SELECT count(*) FROM flowrules.sweep()');
    END IF;
    RETURN concat_ws(', ', answers, (story.discover('acme/s3')).status,
                     story.auto_discover('acme/s3'));
END
$$;

SELECT story.play_both_rules() AS stock \gset
SELECT story.snapshot() \gset
CREATE EXTENSION flowrules;
CREATE TABLE runs (mode text, answers text, rows_unlike_stock bigint, holds bigint, events text);

\o /dev/null
SELECT format('SELECT FROM flowrules.set_mode(%L, %L)', 'acme/', mode),
       'DELETE FROM flowrules.events',
       format('INSERT INTO runs VALUES (%L, story.play_both_rules())', mode),
       $$UPDATE runs SET
           rows_unlike_stock = (SELECT count(*) FROM story.changes(ignore_ids => true)),
           holds = (SELECT count(*) FROM flowrules.holds),
           events = (SELECT string_agg(DISTINCT action || CASE WHEN observed THEN '?' ELSE '' END, ' ')
                     FROM flowrules.events)
         WHERE holds IS NULL$$
FROM unnest('{observe, off, enforce}'::text[]) mode \gexec
\o

SELECT mode, answers = :'stock' AS answers_as_stock, rows_unlike_stock = 0 AS rows_as_stock, holds,
       events AS "events (? if only observed)"
FROM runs;
\set ECHO :stock_echo
