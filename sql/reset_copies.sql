\i test/flow/scenes/resets.sql
-- A copy that Prepare added to a queued draft is overwritten by its user.  The entry that was
-- lifted from it came from the live spec, and counts for as long as the live spec has it.

-- "meanwhile" runs while the reset is queued.  A second save takes Prepare's edit back.
CREATE FUNCTION overwrite(meanwhile text, saves_again boolean, OUT status text, OUT require text)
LANGUAGE plpgsql AS $$
DECLARE
	queued macaddr8;
BEGIN
	CALL scene();
	CALL draft_reset();
	queued := story.submit();
	EXECUTE meanwhile;
	CALL draft_file(ARRAY[story.reads('acme/orders', backfill => 5)]);
	IF saves_again THEN
		PERFORM story.submit();
	END IF;
	status := (story.await(queued)).status;
	CALL infer();
	SELECT b.require INTO require FROM story.bindings_of(story.live('acme/warehouse')) b;
END
$$;

CREATE VIEW cases (position, meanwhile, statement) AS VALUES
	(1, 'nothing', $$SELECT$$),
	(2, 'another user removes the entry',
	 $$CALL edit('{bindings,0,fields,require}', NULL, 'other'); SELECT story.publish('other')$$),
	(3, 'another reset holds the entry',
	 $$SELECT story.draft_reset('acme/orders', 'other'); SELECT story.publish('other')$$);

SELECT meanwhile, saves_again, status, require
FROM cases, (VALUES (false), (true)) v (saves_again), overwrite(statement, saves_again)
ORDER BY position, saves_again;

-- The held entry goes back into the draft too, or publishing that after the return would remove it.
CALL scene();
CALL draft_reset();
SELECT story.submit(dry_run => true) AS test \gset
SELECT story.draft_reset('acme/orders', 'other');
SELECT status FROM story.publish('other');
CALL draft_file(ARRAY[story.reads('acme/orders', backfill => 5)]);
SELECT status FROM story.await(:'test');
SELECT require FROM story.bindings_of(story.drafted('acme/warehouse'));
