-- After the update, or a restore and attach(), and with flowrules resumed: the captures of
-- discovers_seed.sql. Release 0.1.0 stored nothing of discovers, so less is known after it.

CREATE FUNCTION pg_temp.reads(capture text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(resource, ', ' ORDER BY resource) FROM story.running WHERE task = capture
$$;
CREATE FUNCTION pg_temp.is_gated(capture text) RETURNS boolean LANGUAGE sql AS $$
    SELECT story.status(capture) #> '{auto_discover,interval}' IS NOT NULL
$$;
CREATE FUNCTION pg_temp.after_a_day(capture text) RETURNS text LANGUAGE sql AS $$
    SELECT story.auto_discover_if_due(capture, '1 day'), story.rest();
    SELECT pg_temp.reads(capture);
$$;
CREATE FUNCTION pg_temp.after_a_move(capture text) RETURNS text LANGUAGE sql AS $$
    SELECT story.edit(capture, '{endpoint,connector,config,bucket}', '"new"', capture), story.publish(capture);
    SELECT story.edit(capture, '{autoDiscover}', '{"addNewBindings":true}', capture), story.publish(capture);
    SELECT pg_temp.after_a_day(capture);
$$;

SELECT :'release' <> '0.1.0' AS had_gates \gset
DO $$ BEGIN ASSERT NOT flowrules._convert_discovers(), 'the conversion has work left'; END $$;
SELECT count(*) FROM flowrules.sweep();

\if :had_gates
DO $$
BEGIN
    ASSERT pg_temp.is_gated('found/query/sql'), 'a query that was written under flowrules is not hand-written';
    ASSERT pg_temp.after_a_move('found/root/s3') = 'new/', 'a discovered root does not follow its bucket';
    ASSERT pg_temp.after_a_day('found/typed/s3') = 'old/', 'a typed root is lost';
    ASSERT pg_temp.after_a_move('found/typed/s3') = 'new/', 'a typed root does not follow its bucket';
END
$$;
\endif

DO $$
BEGIN
    ASSERT NOT pg_temp.is_gated('found/seen/sql') AND NOT pg_temp.is_gated('found/unseen/sql'),
           'the gate of a capture of 2024 is closed';
    PERFORM story.source_has('found/seen/sql', '{orders, refunds}'),
            story.source_has('found/unseen/sql', '{orders, refunds, users}');
    ASSERT pg_temp.after_a_day('found/seen/sql') = 'orders, refunds', 'a dropped table stays';
    ASSERT pg_temp.after_a_day('found/unseen/sql') = 'orders, refunds, users', 'a new table is missing';
    ASSERT pg_temp.after_a_day('found/query/sql') = 'orders, own, users', 'a query is lost';
    ASSERT pg_temp.after_a_move('found/narrow/s3') = 'old/eu/', 'a hand-written stream is lost';
END
$$;
