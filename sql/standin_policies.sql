\i test/flow/stock.sql
-- What the stand-in agent does to a binding whose collection is reset, and to its counter.

SELECT story.tenant('acme');
CREATE PROCEDURE scene(policy text) LANGUAGE sql AS $$
    SELECT story.start_over(), story.given('acme/orders', story.collection()),
           story.infer('acme/orders', '{tax_id}'), story.rest(),
           story.given('acme/warehouse', story.materialization(ARRAY[
               story.reads('acme/orders', exclude => '{tax_id}', backfill => 2)], policy));
$$;
CREATE TYPE result AS (outcome text, exclude text[], backfill integer, binding_off boolean,
                       task_off boolean, running bigint, edges bigint);
CREATE FUNCTION saved() RETURNS result LANGUAGE plpgsql AS $$
DECLARE
    outcome text := (SELECT coalesce(errors, status) FROM story.publish());
BEGIN
    RETURN (SELECT (outcome, exclude, backfill, disable,
                    agent.is_disabled(story.live('acme/warehouse') -> 'shards'),
                    (SELECT count(*) FROM story.running), (SELECT count(*) FROM story.edges))::result
            FROM story.bindings);
END
$$;
CREATE FUNCTION reset_under(policy text, key json DEFAULT '["/id"]', backfill json DEFAULT '2')
RETURNS result LANGUAGE sql AS $$
    CALL scene(policy);
    SELECT story.draft('acme/orders', story.collection('{line!}')), story.draft_reset('acme/orders'),
           story.edit('acme/orders', '{key}', key),
           story.edit('acme/warehouse', '{bindings,0,backfill}', backfill);
    SELECT saved();
$$;
CREATE VIEW policies AS
SELECT unnest('{abort, backfill, disableBinding, disableTask}'::text[]) AS policy;

-- The policy acts in the reset's own build, which has deleted the exclusion by then.
SELECT * FROM policies, reset_under(policy);

-- Enabled as it is, the task is disabled again. A raised counter lets it run.
SELECT story.edit('acme/warehouse', '{shards}', NULL);
SELECT * FROM saved();
SELECT story.edit('acme/warehouse', '{shards}', NULL),
       story.edit('acme/warehouse', '{bindings,0,backfill}', '3');
SELECT * FROM saved();

-- A raised counter answers a reset, unless the key changes too.
SELECT * FROM policies, reset_under(policy, backfill => '3');
SELECT * FROM policies, reset_under(policy, backfill => '3', key => '["/line"]');

-- A lowered counter is raised again, and hides the reset.
SELECT * FROM reset_under('abort', backfill => '1');
SELECT detail FROM story.history WHERE name = 'acme/warehouse' AND n = 2;

-- So is that of a binding which was removed and is added again.
SELECT story.given('acme/warehouse', story.materialization('{}')),
       story.draft('acme/warehouse', story.materialization(ARRAY[story.reads('acme/orders')]));
SELECT * FROM saved();

-- A binding with a stale _meta.path matches no live one: its exclusion is new, and it sees no reset.
CALL scene('abort');
SELECT story.draft_reset('acme/orders'),
       story.edit('acme/warehouse', '{bindings,0,resource,_meta,path}', '["stale"]');
SELECT * FROM saved();
SELECT story.edit('acme/warehouse', '{bindings,0,fields,exclude}', NULL);
SELECT * FROM saved();

-- A build that disables a binding has read its collection, and is stale once that changes.
CALL scene('disableBinding');
SELECT story.tenant('other'), story.share('acme/', 'other/'),
       story.given('other/lake', story.materialization(ARRAY[story.reads('acme/orders')], 'disableBinding')),
       story.draft_reset('acme/orders'), (story.publish()).status;
SELECT agent.load_touch('other/lake') AS build \gset
SELECT agent.validate(:build), story.infer('acme/orders'), story.turn('acme/orders'),
       agent.commit(:build, rebuild => false);
