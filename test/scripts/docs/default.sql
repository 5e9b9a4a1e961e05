-- The scene of a page that has none of its own: acme/warehouse has open holds on acme/orders.
\ir ../../flow/scenes/operator.sql
SELECT story.dataflow('acme'),
       story.given('acme/mongo', story.capture('source-mongodb', ARRAY[story.writes('acme/orders')])),
       story.reset('acme');
