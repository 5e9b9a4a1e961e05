\i test/flow/stock.sql
-- Without the extension, a reset is blocked by a required field that only
-- inference knows, and it loses exclusions.

SELECT story.tenant('acme'),
       story.given('acme/orders', story.collection()),
       story.given('acme/mongo', story.capture('source-mongodb', ARRAY[story.writes('acme/orders')]));
SELECT story.infer('acme/orders', '{card/expYear:integer, tax_id}'), story.rest();
SELECT story.given('acme/warehouse', story.materialization(ARRAY[
    story.reads('acme/orders', require => '{"card/expYear": {"castToString": true}}',
                exclude => '{tax_id}')]));
TABLE story.running;

-- The user resets the capture. The materialization, not in the draft, refuses.
SELECT story.draft_reset('acme/mongo'), story.snapshot();
TABLE story.drafts;
SELECT * FROM story.publish();
SELECT * FROM story.changes();

-- With the entry cut out the reset publishes, but the exclusion is gone too.
SELECT story.edit('acme/warehouse', '{bindings,0,fields,require}', NULL);
SELECT * FROM story.publish();
TABLE story.bindings;

-- When inference sees the fields again, the excluded one is materialized.
SELECT story.infer('acme/orders', '{card/expYear:integer, tax_id}'), story.rest();
SELECT build, is_touch, selected, config, backfill FROM story.builds WHERE task = 'acme/warehouse';
TABLE story.history;
