\i test/flow/scenes/file_sources.sql
-- A discover leaves alone the collection that a hand-written binding writes. Here each such
-- collection has the name that the root's would have, and a key and a schema of its own.

CREATE FUNCTION narrowed(prefix text) RETURNS json LANGUAGE sql
RETURN s3(ARRAY[story.writes(prefix || 'bucket', 'bucket/eu/')],
          '{"addNewBindings":true,"evolveIncompatibleCollections":true}');

CREATE FUNCTION publish(prefix text) RETURNS text LANGUAGE sql AS $$
    SELECT story.given(prefix || 'bucket', story.collection('{total}', key => 'order')),
           story.given(prefix || 's3', narrowed(prefix));
    SELECT prefix;
$$;
SELECT publish('acme/stock/'), publish('acme/kept/'), publish('acme/reviewed/'), publish('acme/watched/');
SELECT story.given('acme/warehouse', story.materialization(ARRAY[story.reads('acme/kept/bucket', '{"total":{}}')]));

-- On a stock host, the root takes the collection over and resets it.
SELECT story.generation('acme/stock/bucket') AS generation \gset
SELECT story.auto_discover('acme/stock/s3'), story.live('acme/stock/bucket') -> 'key' AS key,
       story.generation('acme/stock/bucket') <> :'generation' AS was_reset;
SELECT story.rest();
CREATE EXTENSION flowrules;

-- Keep puts back the collection's model, its build, both ids and its history, and adds no root.
-- The capture is only rebuilt, and gated. The collection's reader notices nothing.
SELECT story.snapshot(), story.auto_discover('acme/kept/s3');
SELECT * FROM story.changes();
SELECT story.rest();
SELECT * FROM story.changes();
SELECT * FROM state('acme/kept/s3');
SELECT action, regexp_split_to_table(detail, '(?<=\.) ') AS detail
FROM flowrules.events WHERE action <> 'gated' ORDER BY id;
SELECT count(*) AS holds FROM flowrules.holds;

-- Review removes the copy of the live collection that the discover drafted.
SELECT refresh('acme/reviewed/s3');
SELECT catalog_name AS drafted FROM draft_specs;

-- What the user has drafted comes back byte for byte, and the dashboard's Save keeps their reset.
SELECT story.edit('acme/reviewed/bucket', '{reset}', ' true '), story.generation('acme/reviewed/bucket') AS generation,
       story.drafted('acme/reviewed/bucket') AS drafted \gset
SELECT refresh('acme/reviewed/s3'), story.drafted('acme/reviewed/bucket')::text = :'drafted' AS same_bytes;
SELECT (story.dashboard_save()).status, story.rest(), story.live('acme/reviewed/bucket') -> 'key' AS key,
       story.generation('acme/reviewed/bucket') <> :'generation' AS was_reset;

-- The same holds for a capture that is not live yet.
SELECT story.draft('acme/new/bucket', story.collection(key => 'order')), story.draft('acme/new/s3', narrowed('acme/new/'));
SELECT refresh('acme/new/s3'), (story.dashboard_save()).status, story.live('acme/new/bucket') -> 'key' AS key;

-- A target that neither the draft nor the catalog has is left as the discover created it.
SELECT story.draft('acme/bare/s3', narrowed('acme/bare/'));
SELECT refresh('acme/bare/s3'), (story.dashboard_save()).status;

-- A discovered root's collection gets a key of its user's. A new secret lets an auto-discover run,
-- which changes neither the key, nor the generation, nor the backfill counter.
SELECT (story.discover('acme/root/s3', connector => 'source-s3', config => '{"bucket":"bucket"}')).status,
       story.draft('acme/root/bucket', story.collection(key => 'order')), (story.publish()).status,
       due_turns('acme/root/s3');
SELECT story.generation('acme/root/bucket') AS generation, story.live('acme/root/bucket') AS model \gset
SELECT story.edit('acme/root/s3', '{endpoint,connector,config,secret}', '"new"'), (story.publish()).status,
       due_turns('acme/root/s3');
SELECT story.live('acme/root/bucket') -> 'key' AS key, story.live('acme/root/bucket')::text = :'model' AS same_bytes,
       story.generation('acme/root/bucket') <> :'generation' AS was_reset, backfill
FROM story.running WHERE task = 'acme/root/s3';
SELECT detail FROM flowrules.events WHERE action = 'bindings_kept' ORDER BY id DESC LIMIT 1;

-- The root moves away and back, to a collection that exists by then.
SELECT bucket, story.edit('acme/root/s3', '{endpoint,connector,config,bucket}', to_json(bucket)) IS NOT NULL AS edited,
       (story.publish()).status, due_turns('acme/root/s3')
FROM unnest('{other, bucket}'::text[]) bucket;
SELECT running, edges, gated, story.live('acme/root/bucket')::text = :'model' AS same_bytes FROM state('acme/root/s3');

-- In mode observe nothing is put back.
SELECT flowrules.set_mode('acme/watched/', 'observe');
SELECT refresh('acme/watched/s3'), story.drafted('acme/watched/bucket') -> 'key' AS key, story.discard();
SELECT story.auto_discover('acme/watched/s3'), story.live('acme/watched/bucket') -> 'key' AS key,
       events('acme/watched/s3');

-- Under the triggers that a dump of release 0.1.0 brings, Review is not told of drafted
-- collections. It must not take one for the discover's copy.
DROP TRIGGER flowrules_note_draft ON draft_specs;
CREATE TRIGGER flowrules_note_draft AFTER UPDATE OF spec ON draft_specs
FOR EACH ROW WHEN (NEW.spec_type = 'capture') EXECUTE FUNCTION flowrules._note_draft();
SELECT story.edit('acme/reviewed/bucket', '{projections}', '{"sum":"/total"}');
SELECT refresh('acme/reviewed/s3'), story.drafted('acme/reviewed/bucket') -> 'projections' AS projections;
TABLE story.failing;
