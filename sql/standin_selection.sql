\i test/flow/stock.sql
-- Which fields the stand-in agent selects, and what becomes of explicit projections.

SELECT story.tenant('acme'), story.given('acme/orders', story.collection()),
       story.infer('acme/orders', '{total, card:object}'), story.rest(),
       story.given('acme/warehouse',
                   story.materialization(ARRAY[story.reads('acme/orders', recommended => '2')]));
CREATE FUNCTION selected_after(path text[], value json) RETURNS text[] LANGUAGE sql AS $$
    SELECT story.edit('acme/warehouse', '{bindings,0}' || path, value), story.publish();
    SELECT selected FROM story.running;
$$;

-- An object with no known children is selected. It stays, with the excluded child inside, and
-- stands for its other children, until a backfill.
SELECT selected FROM story.running;
SELECT story.infer('acme/orders', '{total, card/number, card/expiry}', forget => true), story.rest();
SELECT selected_after('{fields,exclude}', '["card/number"]');
SELECT selected_after('{backfill}', '1');

-- So does a field that is no longer recommended, unless it is excluded.
SELECT selected_after('{fields}', '{"recommended": false}');
SELECT selected_after('{fields,exclude}', '["total"]');
SELECT selected_after('{backfill}', '2');

-- An explicit projection stands for its location, and an excluded object for its children.
SELECT story.edit('acme/orders', '{projections}', '{"Sum": "/total"}'),
       selected_after('{fields}', '{"recommended": 2, "exclude": ["card"]}');

-- One that has the name of another location fails the publication of the inferred schema.
SELECT story.infer('acme/orders', '{Sum}'), story.rest();
SELECT name, error FROM story.failing;

-- A reset deletes one that loses its location. Under a closed schema it stays, and cannot exist.
SELECT story.draft_reset('acme/orders'), (story.publish()).status;
SELECT story.get(story.live('acme/orders'), '{projections}') AS projections;

SELECT story.given('acme/closed', story.collection('{total}', inferred => false,
                                                   projections => '{"Sum": "/total"}')),
       story.edit('acme/closed', '{schema}', story.schema('{}', '{id}', closed => true)),
       story.draft_reset('acme/closed'), (story.publish()).status;
SELECT field, "exists" FROM story.fields WHERE collection = 'acme/closed' AND field = 'Sum';
