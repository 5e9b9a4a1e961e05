\i test/flow/scenes/file_sources.sql
-- Gate stops the auto-discovers of a capture with hand-written bindings, and leaves its model alone.

SELECT count(story.given(name, s3())) AS published_before_flowrules
FROM unnest('{acme/edited, acme/touched, acme/neighbor, acme/swept, acme/failing, acme/watched}'::text[]) name;
SELECT story.given('acme/z', story.collection()),
       story.given('acme/neighbor', s3(ARRAY[story.writes('acme/z', 'bucket/z/'), story.writes('acme/z', 'bucket/zz/')]));
SELECT story.edit_status('acme/failing', '{auto_discover,failure}', '{"count":3}'),
       story.edit_status('acme/failing', '{auto_discover,pending_publish}', '{}'),
       story.edit_status('acme/failing', '{alerts}',
                         '{"auto_discover_failed":{"state":"firing"},"shard_failed":{"state":"firing"}}'),
       story.edit_status('acme/swept', '{alerts}', '{"auto_discover_failed":{"state":"firing"}}');
SELECT story.snapshot();

-- Creating the extension migrates nothing.
CREATE EXTENSION flowrules;
SELECT count(*) AS changes, (SELECT count(interval) FROM story.auto_discovers) AS gated FROM story.changes();

-- A test of a new capture writes nothing, and leaves the draft alone.
SELECT story.draft('acme/new', s3(auto_discover => '{"addNewBindings":true}')), story.snapshot();
SELECT * FROM story.test();
SELECT count(*) AS changes, events('acme/new') FROM story.changes();

-- Saved, its gate is closed before its controller has run. The history says why.
SELECT * FROM story.publish(detail => 'first version');
SELECT story.status('acme/new');
SELECT story.rest(), due_turns('acme/new');
SELECT * FROM state('acme/new');
SELECT * FROM builds('acme/new');
SELECT who, regexp_split_to_table(detail, '\n|(?<=\.) ') AS detail
FROM story.history WHERE name = 'acme/new';
SELECT action, pub_id = (agent.live('acme/new')).last_pub_id AS of_that_publication
FROM flowrules.events WHERE catalog_name = 'acme/new';

-- Its model is what a stock host stores.
SELECT flowrules.set_mode('acme/stock', 'off');
SELECT story.given('acme/stock', s3(auto_discover => '{"addNewBindings":true}')), gated('acme/stock'),
       story.live('acme/stock')::text = story.live('acme/new')::text AS same_bytes;

-- A user who never asked for auto-discover is told nothing, until they do.
SELECT story.given('acme/plain', s3(auto_discover => NULL)), gated('acme/plain'), events('acme/plain');
SELECT story.given('acme/plain', s3()), gated('acme/plain'), due_turns('acme/plain');
SELECT story.given('acme/plain', s3(auto_discover => NULL)), gated('acme/plain'), events('acme/plain');

-- An old capture is gated by its next write: an edit, a controller's touch, or the touch that
-- comes with a publication of its collection. Later writes have nothing to explain.
SELECT story.edit('acme/edited', '{interval}', '"5m"'), (story.publish()).status;
SELECT story.touch('acme/touched');
SELECT story.draft_live('acme/z'), (story.publish()).status;
SELECT story.touch(name) AS touched_again, story.edit(name, '{interval}', '"9m"'), (story.publish()).status
FROM unnest('{acme/edited, acme/touched, acme/neighbor}'::text[]) name;
SELECT name, gated(name), who, detail
FROM unnest('{acme/edited, acme/touched, acme/neighbor}'::text[]) name, history(name);

-- A sweep gates the rest, but for one that is only observed. It changes no model and no id, so an
-- editor that was open can save. A failure of auto-discover ends, and so does its alert.
SELECT flowrules.set_mode('acme/watched', 'observe', 'file_sources');
SELECT story.draft_live('acme/swept'), story.snapshot();
SELECT catalog_name, action, observed FROM flowrules.sweep() ORDER BY 1;
SELECT * FROM story.changes();
SELECT name, story.status(name)::jsonb FROM unnest('{acme/swept, acme/failing}'::text[]) name;
SELECT (story.publish()).status, story.rest(), due_turns('acme/swept'), gated('acme/watched');
SELECT count(*) AS second_sweep FROM flowrules.sweep();

-- A controller writes back the status that it read before the gate closed, or opened.
\set unaware '{"next_at":"2020-01-01T00:00:00Z","failure":{"count":1}}'
SELECT story.edit_status('acme/swept', '{auto_discover}', :'unaware'), story.status('acme/swept')::jsonb;
SELECT story.edit_status('acme/swept', '{auto_discover}', NULL), story.status('acme/swept')::jsonb;
SELECT story.given('acme/swept', s3('{}')), gated('acme/swept');
SELECT story.edit_status('acme/swept', '{auto_discover}', '{"interval":"10years","next_at":"2099-01-01T00:00:00Z"}'),
       story.status('acme/swept')::jsonb;
SELECT name AS woken FROM agent.awake;

-- A gate holds through a pause. What is published meanwhile waits for the next sweep.
SELECT flowrules.pause();
SELECT story.edit_status('acme/edited', '{auto_discover}', :'unaware'), gated('acme/edited');
SELECT story.given('acme/edited', s3('{}')), gated('acme/edited');
SELECT flowrules.resume();
SELECT catalog_name, action FROM flowrules.sweep();

-- A capture is gated when it becomes a file source, and no longer once it stops being one.
SELECT story.source_has('acme/moving', '{bucket/a=x/, bucket/a=y/}');
SELECT image, story.given('acme/moving', s3(image => image)), gated('acme/moving')
FROM unnest('{source-postgres, source-s3, source-s3-parquet}'::text[]) image;

-- A file source can be deleted, and its name used again.
SELECT story.draft('acme/new', NULL), (story.publish()).status, story.rest();
SELECT story.given('acme/new', s3('{}')), gated('acme/new');
SELECT detail FROM flowrules.events WHERE action = 'failed';
