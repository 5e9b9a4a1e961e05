\i test/flow/stock.sql
-- The stand-in agent's controllers.

SELECT story.tenant('acme'), story.tenant('other'), story.share('acme/', 'other/'),
       story.given('acme/orders', story.collection());
SELECT story.given('acme/totals', story.derived('acme/orders')),
       story.given('other/lake', story.materialization(ARRAY[
           story.reads('acme/orders'), story.reads('acme/orders', into_table => 'copy')]));
TABLE story.edges;

-- An inferred schema is published, and each reader is then touched.
SELECT max(position) AS seen FROM agent.committed \gset
SELECT story.infer('acme/orders', '{total}'), story.rest();
SELECT name, is_touch FROM agent.committed WHERE position > :seen ORDER BY position;

-- A user's reset does not touch another tenant's reader: its controller does.
-- A disabled binding notices the reset when it is enabled again.
SELECT story.edit('other/lake', '{bindings,1,disable}', 'true'), (story.publish()).status;
SELECT story.draft_reset('acme/orders'), (story.publish()).status;
SELECT resource, backfill FROM story.bindings;
SELECT story.rest();
SELECT resource, backfill FROM story.bindings;
SELECT story.edit('other/lake', '{bindings,1,disable}', NULL), (story.publish()).status;
SELECT resource, backfill FROM story.bindings;
SELECT who, detail FROM story.history WHERE name = 'other/lake';

-- A spoiled hash matters only once the controller is woken.
SELECT story.rest();
UPDATE live_specs SET dependency_hash = 'spoiled' WHERE catalog_name = 'other/lake';
SELECT story.rest() AS asleep, story.wake('other/lake'), story.rest() AS woken;
UPDATE live_specs SET updated_at = now() - interval '21 days' WHERE catalog_name = 'other/lake';
SELECT story.wake('other/lake'), story.rest() AS after_20_days;

-- A disabled task is not touched after 20 days.
SELECT story.given('acme/idle', story.materialization('{}', disable => true)),
       story.turn('acme/idle', '21 days') AS disabled, story.turn('other/lake', '21 days') AS enabled,
       story.draft('acme/idle', NULL), (story.publish()).status;

-- Inference prunes a required field. The touch fails, and the third failure alerts.
SELECT story.infer('acme/orders', '{total}'), story.rest(),
       story.edit('other/lake', '{bindings,0,fields,require}', '{"total": {}}'),
       (story.publish()).status, story.rest();
SELECT story.infer('acme/orders', forget => true), story.rest(), story.retry(), story.retry();
TABLE story.failing;
SELECT story.infer('acme/orders', '{total}'), story.rest();
TABLE story.failing;

-- An unknown message jams a controller.
SELECT agent.send(controller_task_id, 'unheard_of') FROM live_specs WHERE catalog_name = 'other/lake';
SELECT story.infer('acme/orders', '{promo}'), story.rest();
SELECT name, error FROM story.failing;
SELECT resource, selected FROM story.running;

-- A collection in use cannot be deleted. A deleted spec keeps its row until
-- its controller runs.
SELECT story.draft('acme/orders', NULL);
SELECT * FROM story.publish();
SELECT story.undraft('acme/orders'), story.draft('acme/totals', NULL), (story.publish()).status;
SELECT spec_type, spec FROM live_specs WHERE catalog_name = 'acme/totals';
SELECT story.rest();
SELECT catalog_name FROM live_specs ORDER BY 1;
