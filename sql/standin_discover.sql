\i test/flow/stock.sql
-- The stand-in agent's discover merge, on a relational source.

SELECT story.tenant('acme'), story.source_has('acme/pg', '{orders, users}');

-- A first discover drafts the capture and a collection for each table.
SELECT * FROM story.discover('acme/pg', connector => 'source-postgres');
TABLE story.drafts;
SELECT story.edit('acme/pg', '{bindings,0,backfill}', '3'), (story.publish()).status;

-- Auto-discover runs only when it is on.
SELECT story.source_has('acme/pg', '{items, orders}'), story.auto_discover('acme/pg');
SELECT story.edit('acme/pg', '{autoDiscover}', '{"addNewBindings": true}'), (story.publish()).status;
SELECT story.auto_discover('acme/pg'), story.auto_discover('acme/pg') AS again;
SELECT resource, collection, backfill, disable FROM story.bindings;
TABLE story.edges;

-- A changed key resets the collection.
SELECT story.generation('acme/orders') AS generation \gset
SELECT story.source_has('acme/pg', '{items, orders:number}'), story.auto_discover('acme/pg');
SELECT story.get(story.live('acme/orders'), '{key}') AS key,
       story.generation('acme/orders') <> :'generation' AS reset;

-- An auto-discover in flight gives way to a user's publication.
SELECT story.source_has('acme/pg', '{items}');
SELECT agent.load_auto_discover('acme/pg') AS build \gset
SELECT story.edit('acme/pg', '{autoDiscover}', NULL), (story.publish()).status, agent.finish(:build);
SELECT who, detail FROM story.history WHERE name = 'acme/pg';

-- Refresh bindings starts from the drafted capture, and can add bindings disabled.
SELECT story.source_has('acme/pg', '{items, returns}'),
       story.edit('acme/pg', '{bindings,1,backfill}', '7');
SELECT * FROM story.discover('acme/pg', update_only => true);
SELECT resource, backfill, disable FROM story.bindings_of(story.drafted('acme/pg'));
SELECT * FROM story.publish();
