\i test/flow/stock.sql
-- What the stand-in agent does with a resource's _meta, and with other text that it does not parse.

SELECT story.tenant('acme'), story.given('acme/orders', story.collection()),
       story.given('acme/warehouse', story.materialization(ARRAY[story.reads('acme/orders')]));
CREATE FUNCTION saved(resource json, OUT outcome text, OUT model json, OUT built json, OUT history text)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM story.edit('acme/warehouse', '{bindings,0,resource}', resource);
    outcome := (SELECT concat_ws(': ', status, errors) FROM story.publish());
    SELECT story.get(spec, '{bindings,0,resource}'), story.get(built_spec, '{bindings,0,resourceConfig}')
    INTO model, built FROM live_specs WHERE catalog_name = 'acme/warehouse';
    history := (SELECT detail FROM story.history WHERE name = 'acme/warehouse' ORDER BY n DESC LIMIT 1);
END
$$;
\x on
\pset format unaligned

-- While the path is right the model keeps every byte. No build has _meta.
SELECT * FROM saved('{"table": "orders", "delta": [ 1 ], "_meta": {"note": 1, "path": [ "orders" ]}}');

-- Otherwise all of _meta is replaced, and the resource's keys are sorted.
SELECT * FROM saved('{"table": "renamed", "delta": [ 1 ], "_meta": {"note": 1, "path": ["orders"]}}');
SELECT * FROM saved('{"table": "renamed", "_meta": {"note": 1}}');

-- The commit refuses a null character in what was built. A dry run does not look.
SELECT * FROM saved('{"table": "renamed", "_meta": {"note": "\u0000", "path": ["renamed"]}}');
SELECT * FROM story.test();
SELECT * FROM saved('{"table": "renamed", "_meta": {"note": "\u0000"}}');
SELECT * FROM saved('{"table": "renamed", "note": "\\u0000"}');

-- Only a connector reads the rest, so a disabled binding may have anything there.
SELECT * FROM saved('"warehouse.resource.0.config.yaml"');
SELECT story.edit('acme/warehouse', '{bindings,0,disable}', 'true');
SELECT * FROM saved('"warehouse.resource.0.config.yaml"');
\x off
\pset format aligned

-- A collection's controller publishes when the row of its inferred schema changes. It does not
-- notice that the model's copy differs from that row.
SELECT story.infer('acme/orders', '{total}'), story.rest();
\set copied '{readSchema,$defs,flow://inferred-schema,properties,extra}'
UPDATE live_specs SET spec = story.put(spec, :'copied', '{"type": "null"}') WHERE catalog_name = 'acme/orders';
SELECT story.turn('acme/orders'), story.get(story.live('acme/orders'), :'copied') AS extra;

-- Any build overwrites the copy, which turns a touch into a publication.
SELECT story.touch('acme/orders'), story.get(story.live('acme/orders'), :'copied') AS extra;
SELECT detail FROM story.history WHERE name = 'acme/orders' ORDER BY n DESC LIMIT 1;

-- The controller also publishes for a row that a user's publication has brought in already.
SELECT story.infer('acme/orders', '{promo}'), story.draft_live('acme/orders'), (story.publish()).status,
       story.turn('acme/orders') AS first_turn, story.turn('acme/orders') AS second_turn;

-- No binding may take the path of a disabled one.
SELECT story.given('acme/twice', story.materialization(ARRAY[story.reads('acme/orders')])),
       story.edit('acme/twice', '{bindings,0,disable}', 'true'),
       story.edit('acme/twice', '{bindings,1}', story.reads('acme/orders'));
SELECT * FROM story.publish();
