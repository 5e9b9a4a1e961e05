\set variant newer
\i test/flow/scenes/resets.sql
-- A sealed draft is never edited.  It is prepared before that: by prepare_draft(), or as it is staged.

CALL scene();
CALL draft_reset();
SELECT story.snapshot();
SELECT * FROM story.publish(sealed => true);
SELECT * FROM story.changes();
TABLE reasons;

-- Calling it twice is the same as calling it once.
SELECT flowrules.prepare_draft(story.draft_id());
SELECT story.snapshot();
SELECT flowrules.prepare_draft(story.draft_id());
SELECT * FROM story.changes();

-- Neither a sealed dry run nor a sweep takes the edit back, so the same seal serves for the Save.
SELECT * FROM story.await(story.submit(dry_run => true, sealed => true));
SELECT action FROM flowrules.sweep();
SELECT * FROM story.changes();
SELECT * FROM story.publish(sealed => true);
CALL infer();
TABLE summary;

-- An unsealed Test does not edit a draft that a queued publication has sealed.
CALL scene();
CALL draft_reset();
SELECT story.submit(sealed => true) AS save, story.snapshot() \gset
SELECT status FROM story.test();
SELECT * FROM story.changes();
SELECT * FROM story.await(:'save');

-- The submitter turns the reset off and prepares again: the copy goes.
SELECT flowrules.prepare_draft(story.draft_id());
TABLE story.drafts;
SELECT story.edit('acme/orders', '{reset}', NULL);
SELECT flowrules.prepare_draft(story.draft_id());
TABLE story.drafts;

-- A Test that was queued before the call does not take the edit back.
CALL draft_reset();
SELECT story.submit(dry_run => true) AS test \gset
SELECT flowrules.prepare_draft(story.draft_id());
SELECT status FROM story.await(:'test');
SELECT name FROM story.drafts;

-- A draft is sealed as a Test has prepared it.  It stays so after both have ended.
CALL scene();
CALL draft_reset();
SELECT story.submit(dry_run => true) AS test, story.submit(dry_run => true, sealed => true) AS sealed \gset
SELECT (story.await(:'test')).status AS test, (story.await(:'sealed')).status AS sealed;
SELECT name FROM story.drafts;

-- prepare_draft() refuses a new entry as Prepare does, and a draft that does not exist.
CALL scene();
CALL draft_reset();
CALL edit('{bindings,0,fields,require,totl}', '{}');
SELECT flowrules.prepare_draft(story.draft_id());
\echo :SQLSTATE
SELECT flowrules.prepare_draft('00:00:00:00:00:00:00:01');
\echo :SQLSTATE

-- Late flowctl makes no such call.  Its draft is prepared as it is staged.
CREATE FUNCTION reset_file() RETURNS json LANGUAGE sql RETURN story.put(story.collection(), '{reset}', 'true');
CALL scene();
SELECT * FROM story.flowctl_publish('acme/orders', reset_file(), dry_run => true);
SELECT * FROM story.flowctl_publish('acme/orders', reset_file());
SELECT story.rest();

-- A file that is pulled now passes flowctl's own check, and publishes, at every later stage.
SELECT story.live('acme/warehouse') AS pulled \gset
SELECT * FROM story.flowctl_publish('acme/warehouse', :'pulled'::json);
CALL infer('{note}');
SELECT * FROM story.flowctl_publish('acme/warehouse', :'pulled'::json);
CALL infer();
SELECT * FROM story.flowctl_publish('acme/warehouse', :'pulled'::json);
SELECT * FROM story.flowctl_publish('acme/orders', reset_file());
SELECT * FROM story.flowctl_publish('acme/warehouse', :'pulled'::json);

-- One from before the reset fails that check while the field is away.
SELECT * FROM story.flowctl_publish('acme/warehouse', story.materialization(ARRAY[orders()]));
CALL infer();
TABLE sweep;
TABLE summary;

-- Each staging makes the draft what it should be now.
CALL scene();
SELECT story.stage('acme/orders', reset_file());
TABLE story.drafts;
SELECT story.stage('acme/orders', story.collection());
TABLE story.drafts;

-- accept_reset() works there too.
CALL scene(policy => 'abort');
SELECT status FROM story.flowctl_publish('acme/orders', reset_file());
SELECT flowrules.accept_reset('acme/warehouse');
SELECT status FROM story.flowctl_publish('acme/orders', reset_file());
SELECT backfill FROM story.running;

-- On this host a disable policy backfills at a reset, and the preview does not say otherwise.
CALL scene(policy => 'disableTask');
SELECT kind, outcome FROM flowrules.preview_reset('{acme/orders}') ORDER BY 1;
