-- The rules fetch no built spec in a commit that none of them concerns.
\i test/flow/flowrules.sql
\pset format unaligned
\pset tuples_only on

SELECT story.tenant('acme'), story.given('acme/orders', story.collection('{total, note}'));
SELECT story.given('acme/warehouse', story.materialization(ARRAY[
    story.reads('acme/orders', require => '{"total": {}}', exclude => '{note}')]));
SELECT story.given('acme/s3', story.capture('source-s3', ARRAY[story.writes('acme/orders')]));

-- Padded with spaces and not compressed, every built spec is stored out of line.
ALTER TABLE live_specs ALTER built_spec SET STORAGE EXTERNAL;
UPDATE live_specs SET built_spec = (built_spec::text || repeat(' ', 100000))::json;

-- Runs a build's commit, counts the rules' fetches of out-of-line values, and rolls back.
CREATE PROCEDURE count_fetches(build integer, INOUT fetches bigint DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
    chunks oid := (SELECT indexrelid FROM pg_index JOIN pg_class c ON indrelid = c.reltoastrelid
                   WHERE c.oid = 'live_specs'::regclass);
BEGIN
    PERFORM agent.validate(build);
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
    PERFORM agent.write(build);
    fetches := -pg_stat_get_xact_numscans(chunks);
    SET CONSTRAINTS ALL IMMEDIATE;
    fetches := fetches + pg_stat_get_xact_numscans(chunks);
    ROLLBACK;
END
$$;

-- Touches.
CALL count_fetches(agent.load_touch('acme/warehouse'));
CALL count_fetches(agent.load_touch('acme/s3'));
CALL count_fetches(agent.load_touch('acme/orders'));

-- A new inferred schema, and a user's edit of something other than an entry.
SELECT story.infer('acme/orders', '{promo}');
CALL count_fetches(agent.load_controller('acme/orders'));
SELECT story.edit('acme/warehouse', '{bindings,0,backfill}', '1');
CALL count_fetches(agent.load(story.submit()));

-- A new requirement does concern Settle, which checks it against the collection's built spec.
SELECT story.edit('acme/warehouse', '{bindings,0,fields,require,id}', '{}');
CALL count_fetches(agent.load(story.submit()));
