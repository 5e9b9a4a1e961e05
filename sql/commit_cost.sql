-- What the rules do at the end of a commit that none of them concerns: they fetch no built spec,
-- and run no query.
\i test/flow/flowrules.sql
\pset format unaligned
\pset tuples_only on

SELECT story.tenant('acme'), story.given('acme/orders', story.collection('{total, note}'));
SELECT story.given('acme/warehouse', story.materialization(ARRAY[
    story.reads('acme/orders', require => '{"total": {}}', exclude => '{note}')]));
SELECT story.given('acme/db', story.capture('source-postgres', ARRAY[story.writes('acme/orders')]));
SELECT story.given('acme/s3', story.capture('source-s3', ARRAY[story.writes('acme/orders')]));

-- Padded with spaces and not compressed, every built spec is stored out of line.
ALTER TABLE live_specs ALTER built_spec SET STORAGE EXTERNAL;
UPDATE live_specs SET built_spec = (built_spec::text || repeat(' ', 100000))::json;

-- Runs a build's commit, and rolls back.  Its deferred triggers find no kept plan, so each of their
-- queries prints a line "PLANNER STATISTICS".  The result counts their fetches of out-of-line values.
CREATE PROCEDURE watch_commit(build integer, INOUT fetches bigint DEFAULT NULL)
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
    RESET ROLE;
    DISCARD PLANS;
    SET LOCAL client_min_messages = log;
    SET LOCAL log_planner_stats = on;
    SET CONSTRAINTS ALL IMMEDIATE;
    SET LOCAL log_planner_stats = off;
    fetches := fetches + pg_stat_get_xact_numscans(chunks);
    ROLLBACK;
END
$$;

-- Touches.
CALL watch_commit(agent.load_touch('acme/warehouse'));
CALL watch_commit(agent.load_touch('acme/db'));
CALL watch_commit(agent.load_touch('acme/orders'));

-- A new inferred schema, and a user's edit of something other than an entry.
SELECT story.infer('acme/orders', '{promo}');
CALL watch_commit(agent.load_controller('acme/orders'));
SELECT story.edit('acme/warehouse', '{bindings,0,backfill}', '1');
CALL watch_commit(agent.load(story.submit()));

-- That one looks for "held" in its draft.  On a host without the index for it, it takes queries.
ALTER INDEX draft_specs_draft_id_catalog_name_key RENAME TO unknown;
CALL watch_commit(agent.load(story.submit()));
ALTER INDEX unknown RENAME TO draft_specs_draft_id_catalog_name_key;

-- A file source does concern Gate, which runs queries but needs no built spec.
CALL watch_commit(agent.load_touch('acme/s3'));

-- A new requirement concerns Settle, which checks it against the collection's built spec.
SELECT story.edit('acme/warehouse', '{bindings,0,fields,require,id}', '{}');
CALL watch_commit(agent.load(story.submit()));
