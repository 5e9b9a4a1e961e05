\i test/flow/stock.sql
-- What the stand-in agent accepts, refuses and writes back.

SELECT story.tenant('acme'), story.given('acme/orders', story.collection('{promo}'));
SELECT story.infer('acme/orders', '{total:number, note:null, card/expiry}'), story.rest();
SELECT story.edit('acme/orders', '{projections}', '{"Sum": "/total"}'), (story.publish()).status;

-- The closed inferred schema rules out promo, which the write schema allows.
SELECT field, types, "exists" FROM story.fields;

SELECT story.given('acme/warehouse',
                   story.materialization(ARRAY[story.reads('acme/orders', backfill => 2)]));

-- Tries one edit of the live binding, as a dry run.
CREATE FUNCTION try(path text[], value json) RETURNS text LANGUAGE sql AS $$
    SELECT story.draft_live('acme/warehouse'),
           story.edit('acme/warehouse', '{bindings,0}' || path, value);
    SELECT coalesce(errors, status) FROM story.test();
$$;

SELECT label, try(path::text[], value::json) FROM (VALUES
    ('present', '{fields,require}', '{"total": {}}'),
    ('missing', '{fields,require}', '{"typo": {}}'),
    ('null only', '{fields,require}', '{"note": {}}'),
    ('cannot exist', '{fields,require}', '{"promo": {}}'),
    ('groupBy', '{fields,groupBy}', '["typo"]'),
    ('new exclusion', '{fields,exclude}', '["typo"]'),
    ('conflict', '{fields}', '{"recommended": 1, "require": {"total": {}}, "exclude": ["total"]}'),
    ('both spellings', '{fields}', '{"recommended": 1, "require": {}, "include": {}}'),
    ('no depth', '{fields}', '{}'),
    ('unknown key', '{fields,marker}', 'true'),
    ('wrong type', '{fields,exclude}', '"total"'),
    ('no collection', '{source}', '"acme/none"'),
    ('other tenant', '{source}', '"other/orders"')) edit (label, path, value);

UPDATE agent.settings SET lenient = true;
SELECT try('{fields,require}', '{"typo": {}}') AS lenient;
UPDATE agent.settings SET lenient = false;

SELECT story.draft('acme/orders', story.collection(), 'new', expect_pub_id => '0000000000000000');
SELECT * FROM story.publish('new');
SELECT story.open_draft('owner@acme.example'), (story.publish()).status;

-- A model is written back in the agent's form, and its raw parts as they came.
SELECT story.given('acme/warehouse', $${
    "bindings": [{
        "backfill": 2, "disable": false,
        "fields": {"recommended": 1, "exclude": [],
                   "include": {"total": { "n": 1e999999 }, "S\u0075m": {"s": "\ud800 \\u0000"}}},
        "source": {"name": "acme/orders"},
        "resource": { "table": "orders", "x": "\u0001\ud83d\ude00" }}],
    "endpoint": {"connector": {"config": {"z": 1, "a": 2, "z": 3}, "image": "x/y:v1@sha256:0"}}
}$$);
\pset format unaligned
SELECT spec, connector_image_name FROM live_specs WHERE catalog_name = 'acme/warehouse';
SELECT selected, config FROM story.running;
\pset format aligned

-- A reset deletes the explicit projection, and policy abort refuses it.
SELECT story.edit('acme/warehouse', '{bindings,0,fields}', NULL),
       story.edit('acme/warehouse', '{onIncompatibleSchemaChange}', '"abort"'),
       story.draft_reset('acme/orders');
SELECT * FROM story.publish();

-- A binding without a path matches no live one, so the reset goes unnoticed.
SELECT story.edit('acme/warehouse', '{bindings,0,resource}', '{"table": "orders"}');
SELECT * FROM story.publish();
SELECT backfill FROM story.bindings;
SELECT story.get(story.live('acme/orders'), '{reset}') AS reset, array_agg(field) AS fields
FROM story.fields;
