\i test/flow/scenes/reset_users.sql
-- Undo gives back a drafted spec that is still as Prepare left it, and leaves any other.

CREATE VIEW drafted AS
SELECT spec #> '{bindings,0,resource}' AS resource, spec #> '{bindings,0,fields}' AS fields,
	   spec #> '{bindings,0,backfill}' AS backfill
FROM draft_specs WHERE catalog_name = 'acme/warehouse';

-- A file gets its path and its counter, and its entry moves.  After the Test it is the file again.
CALL scene(ARRAY[orders(backfill => 2)]);
CALL draft_reset();
CALL draft_file();
SELECT story.snapshot(), story.submit(dry_run => true) AS test \gset
TABLE drafted;
SELECT status FROM story.await(:'test');
SELECT * FROM story.changes();

-- So it is with a stale path, and with the counter of an accepted reset.
CALL scene(policy => 'abort');
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL draft_reset();
CALL draft_file(ARRAY[story.put(orders('abort'), '{resource,_meta}', '{"path":["old"]}')]);
SELECT story.snapshot(), story.submit(dry_run => true) AS test \gset
TABLE drafted;
SELECT status FROM story.await(:'test');
SELECT * FROM story.changes();

-- The user edits the spec while its Test is queued.  It stays theirs, with every entry in it.
CALL scene();
CALL draft_reset();
CALL draft_file();
SELECT story.submit(dry_run => true) AS test \gset
CALL edit_host();
SELECT status FROM story.await(:'test');
TABLE drafted;

-- They then turn the reset off, and the entry goes back to "fields".
CALL act(story.undraft('acme/orders'));
CALL test_then_save();
TABLE ending;
TABLE running_config;
