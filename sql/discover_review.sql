\i test/flow/scenes/file_sources.sql
-- Review keeps a file source's bindings in the draft that an interactive discover gives.
CREATE EXTENSION flowrules;

-- Refresh bindings, on an empty draft. It changes nothing live, and a second one changes no byte.
SELECT story.given('acme/s3', s3()), story.snapshot();
SELECT refresh('acme/s3');
SELECT * FROM story.changes();
SELECT story.snapshot();
SELECT refresh('acme/s3'), refresh('acme/s3', update_only => true);
SELECT * FROM story.changes();
SELECT action, detail, draft_id = story.draft_id() AS of_that_draft
FROM flowrules.events WHERE catalog_name = 'acme/s3' ORDER BY id DESC LIMIT 1;

-- The draft publishes as it stands.
SELECT (story.publish()).status, story.rest();
SELECT * FROM state('acme/s3');
SELECT * FROM builds('acme/s3');

-- The draft counts, not the live model: one binding is only there, and one was deleted there.
SELECT story.edit('acme/s3', '{bindings,1}', NULL),
       story.draft('acme/z', story.collection()),
       story.edit('acme/s3', '{bindings,9}', story.writes('acme/z', 'bucket/a=z/'));
SELECT refresh('acme/s3'), (story.publish()).status;
SELECT * FROM state('acme/s3');

-- flowctl discover drafts a file from git, whose bindings have no path. Their bytes stay.
SELECT story.given('acme/sftp', sftp()), story.draft('acme/sftp', sftp());
SELECT refresh('acme/sftp');
SELECT starts_with(bytes(story.drafted('acme/sftp')), bytes(sftp())) AS same_bytes;
SELECT (story.publish()).status;
SELECT resource, collection, backfill, disable FROM story.bindings WHERE task = 'acme/sftp';

-- A capture that is not live yet keeps its drafted bindings too.
SELECT story.draft('acme/unborn', s3());
SELECT refresh('acme/unborn'), (story.publish()).status;

-- A first discover has nothing to keep, and its root is enabled.
SELECT (story.discover('acme/first', connector => 'source-s3', config => '{"bucket":"typo"}')).status;
SELECT streams(story.drafted('acme/first'));

-- The user corrects the bucket: the root has moved, and its binding is replaced.
SELECT refresh('acme/first', '{"bucket":"logs"}'), (story.publish()).status;

-- So it is for a live capture whose config differs.
SELECT refresh('acme/first', '{"bucket":"logs2"}'), (story.publish()).status;
SELECT * FROM state('acme/first');
SELECT action, detail FROM flowrules.events WHERE catalog_name = 'acme/first' ORDER BY id;

-- No discover made these bindings, so they stay whatever the config becomes.
SELECT story.given('acme/lone', s3((x_and_y())[:1])), story.given('acme/several', s3()),
       story.given('acme/drive', story.capture('source-google-drive',
           ARRAY[story.writes('acme/x', '1child')], config => '{"folderId":"0root","token":"t"}'));
SELECT name, config, refresh(name, config) FROM (VALUES
    ('acme/lone', '{"bucket":"bucket","secret":"rotated"}'::json),
    ('acme/drive', '{ "token": "t", "folderId": "0root" }'),
    ('acme/several', '{"bucket":"other"}')) v (name, config);
SELECT (story.publish()).status;

-- A draft that deletes the capture is discovered from the live model.
SELECT story.draft('acme/s3', NULL);
SELECT refresh('acme/s3'), story.discard();

-- A drafted capture without a type is still the one that the discover starts from.
SELECT story.edit('acme/s3', '{bindings,1}', NULL);
UPDATE draft_specs SET spec_type = NULL;
SELECT refresh('acme/s3'), story.discard();

-- Another tenant learns nothing by discovering under this capture's name.
SELECT story.tenant('rival'), story.open_draft('owner@rival.example');
SELECT refresh('acme/s3', '{"bucket":"bucket"}'), story.discard();

-- Modes observe and off leave the draft as the discover made it.
SELECT flowrules.set_mode('acme/lone', 'observe'), flowrules.set_mode('acme/drive', 'off');
SELECT refresh('acme/lone') AS observe, refresh('acme/drive') AS off;
SELECT events('acme/lone') AS observe, events('acme/drive') AS off;
