\i test/flow/stock.sql
-- The stand-in agent's steps, and how its commit meets other work and errors.

SELECT story.tenant('acme'), story.given('acme/orders', story.collection('{total, tax_id}')),
       story.given('acme/warehouse', story.materialization(ARRAY[story.reads('acme/orders')]));

-- The steps go in order, and validation writes nothing.
SELECT story.edit('acme/warehouse', '{bindings,0,fields,exclude}', '["tax_id"]');
SELECT agent.load(story.submit()) AS build, story.snapshot() \gset
SELECT agent.commit(:build);
SELECT agent.validate(:build), (SELECT count(*) FROM story.changes()) AS changes;

-- A publication that comes between makes the commit's check fail. The new
-- build finds that the draft expects an earlier one.
SELECT story.edit('acme/warehouse', '{bindings,0,backfill}', '1', 'other'),
       (story.publish('other')).status;
SELECT agent.commit(:build);

-- After a mere touch, the new build goes through, with the draft as it was loaded.
SELECT story.discard(), story.edit('acme/warehouse', '{bindings,0,fields,exclude}', '["tax_id"]');
SELECT agent.load(story.submit()) AS build \gset
SELECT story.edit('acme/warehouse', '{bindings,0,fields,exclude}', '["total"]');
SELECT agent.validate(:build), story.touch('acme/warehouse'), agent.commit(:build, rebuild => false);
SELECT agent.finish(:build);
SELECT exclude, (SELECT count(*) FROM drafts) AS drafts FROM story.bindings;

-- A collection that was only read is checked too.
SELECT agent.load_touch('acme/warehouse') AS build \gset
SELECT agent.validate(:build), story.infer('acme/orders', '{total, tax_id}'),
       agent.finish(agent.load_controller('acme/orders')), agent.commit(:build, rebuild => false);
SELECT agent.finish(:build), story.rest();

-- A touch fails on an edit made before its validation, and overwrites a later one,
-- though not its last_pub_id.
PREPARE edit_in_place(json) AS
    UPDATE live_specs SET spec = story.put(spec, '{bindings,0,backfill}', $1), last_pub_id = DEFAULT
    WHERE catalog_name = 'acme/warehouse';
SELECT agent.load_touch('acme/warehouse') AS build \gset
EXECUTE edit_in_place('2');
SELECT agent.finish(:build);
SELECT error FROM story.failing;

SELECT agent.load_touch('acme/warehouse') AS build, story.snapshot() \gset
SELECT agent.validate(:build);
EXECUTE edit_in_place('3');
SELECT agent.commit(:build);
SELECT backfill, ARRAY(SELECT relation FROM story.changes()) AS changed FROM story.bindings;

-- A deferred trigger makes COMMIT itself fail, a given number of times.
CREATE SEQUENCE commits;
CREATE TABLE trouble (code text, times integer);
INSERT INTO trouble DEFAULT VALUES;
GRANT ALL ON commits, trouble TO flow_owner;
CREATE FUNCTION make_trouble() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF nextval('commits') <= times FROM trouble THEN
        RAISE 'trouble for % at %', current_user, current_setting('transaction_isolation')
            USING ERRCODE = (SELECT code FROM trouble);
    END IF;
    RETURN NULL;
END
$$;
CREATE CONSTRAINT TRIGGER trouble AFTER UPDATE ON live_specs INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION make_trouble();

CREATE FUNCTION publish_despite(code text, times integer,
                                OUT status text, OUT commits bigint, OUT errors text)
LANGUAGE sql AS $$
    SELECT agent.transact(format('UPDATE trouble SET code = %L, times = %s', code, times)),
           setval('commits', 1, false), story.draft_live('acme/warehouse');
    SELECT status, pg_sequence_last_value('commits'), errors FROM story.publish();
$$;
SELECT * FROM (VALUES ('40001', 10), ('40001', 11), ('40P01', 1), ('57014', 1)) t (code, times),
     publish_despite(code, times);

-- The commit's statements also run in a transaction of the caller's.
SELECT agent.load(story.submit()) AS build \gset
SELECT agent.validate(:build);
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT agent.write(:build), current_user;
COMMIT;
SELECT agent.conclude(:build);
SELECT name, is_touch, intact FROM agent.committed WHERE build = :build;
