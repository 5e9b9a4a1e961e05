\set variant newer
\i test/flow/scenes/resets.sql
-- A sealed draft is never edited.  Its submitter calls prepare_draft() before sealing it.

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

-- It refuses a new entry as Prepare does, and a draft that does not exist.
CALL draft_reset();
CALL edit('{bindings,0,fields,require,totl}', '{}');
SELECT flowrules.prepare_draft(story.draft_id());
\echo :SQLSTATE
SELECT flowrules.prepare_draft('00:00:00:00:00:00:00:01');
\echo :SQLSTATE
