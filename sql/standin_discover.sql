\i test/flow/stock.sql
-- The stand-in agent's discover merge, on a relational source.

SELECT story.tenant('acme'), story.source_has('acme/pg', '{orders, users}');

-- A first discover drafts the capture and a collection for each table.
SELECT * FROM story.discover('acme/pg', connector => 'source-postgres');
TABLE story.drafts;
SELECT story.edit('acme/pg', '{bindings,0,backfill}', '3'), (story.publish()).status;

-- A new capture has auto-discover on. It runs only then.
SELECT story.get(story.live('acme/pg'), '{autoDiscover}') AS setting \gset
SELECT story.edit('acme/pg', '{autoDiscover}', NULL), (story.publish()).status, :'setting' AS was;
SELECT story.source_has('acme/pg', '{items, orders}'), story.auto_discover('acme/pg');
SELECT story.edit('acme/pg', '{autoDiscover}', :'setting'), (story.publish()).status;
SELECT story.auto_discover('acme/pg'), story.auto_discover('acme/pg') AS again;
SELECT resource, collection, backfill, disable FROM story.bindings;
TABLE story.edges;

-- A changed key resets the collection, under evolveIncompatibleCollections.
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
       story.edit('acme/pg', '{bindings,0,backfill}', '7');
SELECT * FROM story.discover('acme/pg', update_only => true);
SELECT resource, backfill, disable FROM story.bindings_of(story.drafted('acme/pg'));
SELECT * FROM story.publish();

-- Refresh and flowctl both read autoDiscover: one for a changed key, the other for new bindings.
SELECT story.source_has('acme/pg', '{items:sku, returns, users}');
CREATE FUNCTION discover_under(setting json, OUT resets boolean, OUT adds_disabled boolean)
LANGUAGE sql AS $$
    SELECT story.discard(), story.edit('acme/pg', '{autoDiscover}', setting),
           story.flowctl_discover('acme/pg');
    SELECT (SELECT reset FROM story.drafts WHERE name = 'acme/items'), disable
    FROM story.bindings_of(story.drafted('acme/pg')) WHERE resource = 'users';
$$;
SELECT * FROM (VALUES (NULL::json), ('{}'), ('{"addNewBindings": true}'),
                      ('{"evolveIncompatibleCollections": true}')) s (setting),
     discover_under(setting);

-- The dashboard's Save, but not its Test, takes the targets of disabled bindings out of the draft.
SELECT story.edit('acme/users', '{projections}', '{"Id": "/id"}'), (story.test()).status;
SELECT name FROM story.drafts;
SELECT * FROM story.dashboard_save();
SELECT story.get(story.live('acme/users'), '{projections}') AS projections;

-- A discover takes over a collection of the name that it recommends. It replaces the key, and a
-- write schema that has no place for the connector's. A drafted collection fares the same.
SELECT story.given('acme/carts', story.collection('{by_hand}', key => 'cart')),
       story.draft('acme/lists', story.put(story.discovered(), '{writeSchema,required}', '["by_hand"]')),
       story.source_has('acme/shop', '{carts, lists:list}'),
       (story.discover('acme/shop', connector => 'source-postgres')).status;
SELECT name, reset, story.get(model, '{key}') AS key, model::text LIKE '%by_hand%' AS by_hand
FROM story.drafts, story.drafted(name) model WHERE spec_type = 'collection';

-- A batch SQL source discovers its tables, and so drops a query.
SELECT story.discard(), story.source_has('acme/batch', '{items:sku, notes}'),
       story.given('acme/batch', story.capture('source-postgres-batch', ARRAY[
           story.polls('acme/items'), story.polls('acme/carts', query => 'SELECT 1')]));
SELECT resource FROM story.running WHERE task = 'acme/batch';
SELECT * FROM story.discover('acme/batch');
SELECT b -> 'resource' AS resource FROM json_array_elements(story.drafted('acme/batch') -> 'bindings') b;
