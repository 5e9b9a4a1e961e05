-- The scene of a page that has none of its own: acme/warehouse has open holds on acme/orders.
\ir ../operator/scenes.sql
SELECT story.dataflow('acme'), story.reset('acme');
