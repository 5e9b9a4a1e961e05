\i test/flow/scenes/file_sources.sql
-- Gate takes autoDiscover out of every file-source capture, and says why in its history.

SELECT count(story.given(name, s3())) AS published_before_flowrules
FROM unnest('{acme/edited, acme/touched, acme/neighbor, acme/swept, acme/overtaken,
              acme/resaved, acme/watched}'::text[]) name;
SELECT story.given('acme/z', story.collection()),
       story.given('acme/neighbor', s3(ARRAY[story.writes('acme/z', 'bucket/z/')]));
SELECT story.snapshot();

-- Creating the extension migrates nothing.
CREATE EXTENSION flowrules;
SELECT * FROM story.changes();

-- A test of a new capture writes nothing, and leaves the draft alone.
SELECT story.draft('acme/new', s3(auto_discover => '{"addNewBindings":true}')), story.snapshot();
SELECT * FROM story.test();
SELECT count(*) AS changes, events('acme/new') FROM story.changes();

-- Saved, it is born without autoDiscover. The history and the event keep the removed value.
SELECT * FROM story.publish(detail => 'first version');
SELECT turns('acme/new');
SELECT * FROM state('acme/new');
SELECT * FROM builds('acme/new');
SELECT who, regexp_split_to_table(detail, '\n|(?<=\.) ') AS detail
FROM story.history WHERE name = 'acme/new';
SELECT action, value, pub_id = (agent.live('acme/new')).last_pub_id AS of_that_publication
FROM flowrules.events WHERE catalog_name = 'acme/new';

-- No other byte differs from the model of a user who never asked for it, and who is told nothing.
SELECT story.given('acme/plain', s3(auto_discover => NULL));
SELECT story.live('acme/plain')::text = story.live('acme/new')::text AS same_bytes,
       events('acme/plain'), detail FROM history('acme/plain');

-- An old capture is healed by its next write: an edit, a controller's touch, or the touch that
-- comes with a publication of its collection. Later writes have nothing to explain.
SELECT story.edit('acme/edited', '{interval}', '"5m"'), (story.publish()).status;
SELECT story.touch('acme/touched');
SELECT story.draft_live('acme/z'), (story.publish()).status;
SELECT story.touch(name) AS touched_again, story.edit(name, '{interval}', '"9m"'), (story.publish()).status
FROM unnest('{acme/edited, acme/touched, acme/neighbor}'::text[]) name;
SELECT name, who, auto, detail
FROM unnest('{acme/edited, acme/touched, acme/neighbor}'::text[]) name, history(name);

-- A sweep heals the rest, but for one that is only observed. Two builds are under way meanwhile:
-- a touch, and a user's publication of an unchanged model.
SELECT flowrules.set_mode('acme/watched', 'observe', 'file_sources');
SELECT agent.validate(agent.load_touch('acme/overtaken')),
       story.draft_live('acme/resaved'), agent.validate(agent.load(story.submit(detail => 'saved again'))),
       story.snapshot();
SELECT catalog_name, action, observed FROM flowrules.sweep() ORDER BY 1;
SELECT * FROM story.changes() WHERE name LIKE 'acme/swept%';
SELECT count(*) AS second_sweep FROM flowrules.sweep();

-- Neither build brings autoDiscover back. The touch adds no history. The user's row stays, and
-- since its id is below the sweep's, one more row gives the capture a higher one.
SELECT agent.commit(agent.build_of('acme/overtaken')) AS touch,
       agent.commit(agent.build_of('acme/resaved')) AS publication, story.rest();
SELECT name, who, auto, detail
FROM unnest('{acme/swept, acme/overtaken, acme/resaved}'::text[]) name, history(name);
SELECT name, running, auto, in_history
FROM unnest('{acme/edited, acme/touched, acme/neighbor, acme/swept, acme/overtaken,
              acme/resaved, acme/watched}'::text[]) name, state(name);
SELECT count(*) AS rewound_builds FROM agent.committed WHERE NOT intact;

-- A capture is gated when it becomes a file source, and left alone once it stops being one.
SELECT story.given('acme/moving', s3(image => 'source-postgres', auto_discover => '{}')),
       story.given('acme/moving', s3(auto_discover => '{}')),
       story.given('acme/moving', s3(image => 'source-postgres', auto_discover => '{}'));
SELECT auto, detail FROM history('acme/moving');

-- A file source can be deleted.
SELECT story.draft('acme/new', NULL), (story.publish()).status, story.rest();
SELECT story.live('acme/new') IS NULL AS deleted;
