\i test/flow/scenes/resets.sql
-- Test, then Save: a dry run or a failure gives the draft back as its user wrote it.

-- The copy that Prepare adds is there only while the dry run is queued.
CALL scene();
CALL draft_reset();
SELECT story.snapshot();
SELECT story.submit(dry_run => true) AS test \gset
TABLE story.drafts;
SELECT require, exclude FROM story.bindings_of(story.drafted('acme/warehouse'));
SELECT * FROM story.await(:'test');
SELECT * FROM story.changes();
TABLE events;

-- The user turns the reset off and saves: the materialization is not published.
SELECT story.edit('acme/orders', '{reset}', NULL);
CALL save();
TABLE summary;
TABLE history;

-- A submitted model gets every byte back, after a dry run and after a failure.
CALL draft_reset();
CALL draft_file(ARRAY[story.reads('acme/orders', require => E'{ "id":{} ,\n\t"tot\\u0061l" : {"DDL":1.50} }',
								  exclude => '{tax_id}', backfill => 1)]);
SELECT story.snapshot();
SELECT * FROM story.test();
SELECT * FROM story.changes();
SELECT story.draft('acme/broken', story.materialization(ARRAY[story.reads('acme/nowhere')])), story.snapshot();
SELECT * FROM story.publish();
SELECT * FROM story.changes();
TABLE holds;

-- The draft lacks the entry after a Test.  That may be a text that was read during the Test, so it
-- stays.
CALL scene();
CALL draft_reset();
SELECT story.draft_live('acme/warehouse'), (story.test()).status;
CALL edit('{bindings,0,fields,require}', NULL);
CALL save();
CALL infer();
TABLE summary;

-- A file is no such text, and its removal sticks.
CALL scene();
CALL draft_reset();
CALL draft_file();
SELECT (story.test()).status;
CALL draft_file(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL save();
CALL infer();
TABLE summary;

-- The first again, while an earlier Test is still queued.
CALL scene();
CALL draft_reset();
SELECT story.draft_live('acme/warehouse'), story.submit(dry_run => true) AS slow_test \gset
SELECT story.edit('acme/orders', '{reset}', NULL), (story.test()).status;
CALL edit('{bindings,0,fields,require}', NULL);
CALL reset();
-- The draft went before that Test ended, so the record of the lift is left for a sweep to drop.
TABLE sweep;
CALL infer();
TABLE summary;

-- An edit of the added copy survives Undo, beside the entry, and is then published.
CALL scene();
CALL draft_reset();
SELECT story.submit(dry_run => true) AS test \gset
CALL edit('{bindings,0,fields,recommended}', '1');
SELECT * FROM story.await(:'test');
SELECT story.get(story.drafted('acme/warehouse'), '{bindings,0,fields}') AS fields;
CALL save();
CALL infer();
SELECT story.get(story.live('acme/warehouse'), '{bindings,0,fields}') AS fields;

-- Save is pressed while the Test is queued.  Undo waits for both, and there is one hold.
CALL scene();
CALL draft_reset();
SELECT story.submit(dry_run => true) AS test, story.submit() AS save \gset
SELECT * FROM story.await(:'test');
TABLE story.drafts;
SELECT * FROM story.await(:'save');
CALL infer();
TABLE summary;

-- The agent has loaded a Save when the user turns the reset off and asks for a Test.  It commits
-- the draft as it loaded it, so the lift that was taken back must still become a hold.
CALL scene();
CALL draft_reset();
SELECT agent.load(story.submit()) AS build \gset
SELECT story.edit('acme/orders', '{reset}', NULL), story.submit(dry_run => true) IS NOT NULL AS queued;
TABLE story.drafts;
SELECT agent.finish(:build);
TABLE holds;
CALL infer();
TABLE sweep;
TABLE summary;

-- The reset is turned off after the lift but before the agent loads: the entry goes straight back.
CALL scene();
CALL draft_reset();
SELECT story.submit() AS save \gset
SELECT story.edit('acme/orders', '{reset}', NULL);
SELECT * FROM story.await(:'save');
SELECT story.rest();
TABLE summary;

-- Someone else publishes the reader after the copy was made.  Their edit wins, and a second try works.
CALL scene();
CALL draft_reset();
SELECT story.submit() AS save \gset
CALL edit('{endpoint,connector,config}', '{"secret": "new"}', 'other');
SELECT status FROM story.publish('other');
SELECT status FROM story.await(:'save');
TABLE story.drafts;
CALL save();
SELECT story.get(story.live('acme/warehouse'), '{endpoint,connector,config}') AS config;
TABLE holds;

-- A Test of a new config during a hold leaves the hold as it was.
CALL edit('{bindings,0,fields,require}', '{"total": {"DDL": "text"}}');
SELECT story.snapshot(), (story.test()).status;
SELECT * FROM story.changes();
TABLE holds;
