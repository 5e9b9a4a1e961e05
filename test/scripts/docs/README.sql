-- The README installs the extension itself, on a host where acme/warehouse reads acme/orders.
\ir ../../flow/scenes/operator.sql
SELECT story.dataflow('acme'), story.file_source('acme');
SELECT story.given('acme/mongo', story.capture('source-mongodb', ARRAY[story.writes('acme/orders')]));
