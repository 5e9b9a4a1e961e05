\i test/flow/scenes/reset_users.sql
-- Undo takes back all that Prepare wrote, even from a draft that was edited meanwhile.

CREATE FUNCTION drafted_binding() RETURNS jsonb LANGUAGE sql
RETURN story.get(story.drafted('acme/warehouse'), '{bindings,0}')::jsonb - 'source';

-- Edits the draft while its Test is queued.
CREATE FUNCTION edited_during_test(OUT stage text, OUT binding jsonb, OUT expects text,
								   OUT config json)
RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE
	test macaddr8;
BEGIN
	FOREACH stage IN ARRAY '{written, prepared, undone}'::text[] LOOP
		IF stage = 'prepared' THEN
			test := story.submit(dry_run => true);
		ELSIF stage = 'undone' THEN
			CALL edit('{endpoint,connector,config}', '{"edited":1}');
			PERFORM story.await(test);
		END IF;
		SELECT drafted_binding(), d.spec #> '{endpoint,connector,config}',
			   CASE expect_pub_id = last_pub_id WHEN true THEN 'live' WHEN false THEN 'older' END
		INTO binding, config, expects
		FROM draft_specs d JOIN live_specs USING (catalog_name) WHERE catalog_name = 'acme/warehouse';
		RETURN NEXT;
	END LOOP;
END
$$;

-- A file's path, counter and lifted entry.
CALL scene(ARRAY[orders(backfill => 2)]);
CALL draft_reset();
CALL draft_file();
SELECT * FROM edited_during_test();

-- A stale path comes back as it was.
CALL draft_file(ARRAY[story.put(orders(), '{resource,_meta}', '{"path":["old"]}')]);
SELECT stage, binding -> 'resource' AS resource FROM edited_during_test();

-- The counter of an accepted reset.
CALL scene(policy => 'abort');
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL draft_reset();
CALL edit_host();
SELECT stage, binding -> 'backfill' AS backfill FROM edited_during_test();

-- The entry and the id that a stale editor was given.  It can still be saved.
CALL scene_on_hold();
CALL edit_host();
CALL infer();
SELECT stage, binding -> 'fields' AS fields, expects, config FROM edited_during_test();
CALL save();
TABLE ending;

-- A counter that the user has set meanwhile is theirs.
CALL scene(ARRAY[orders(backfill => 2)]);
CALL draft_reset();
CALL draft_file();
SELECT story.submit(dry_run => true) AS test \gset
CALL edit('{bindings,0,backfill}', '7');
SELECT status FROM story.await(:'test');
SELECT drafted_binding();
