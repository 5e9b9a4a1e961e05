\i test/flow/scenes/reset_users.sql
-- After the retention, a deleted tenant has left no row in any table of flowrules.

CREATE FUNCTION tables_that_name(tenant text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
	name text;
BEGIN
	FOR name IN SELECT oid::regclass::text FROM pg_class
				WHERE relnamespace = 'flowrules'::regnamespace AND relkind = 'r' ORDER BY relname LOOP
		RETURN QUERY EXECUTE format('SELECT %L FROM %s t WHERE strpos(t::text, $1) > 0 LIMIT 1', name, name)
		USING tenant;
	END LOOP;
END
$$;

-- It has holds, a task that its policy has disabled, a consent, a prepared draft and two captures.
CALL scene(ARRAY[orders('disableBinding'), orders(into_table => 'twin')]);
CALL edit('{bindings,0,backfill}', '1');
CALL reset();
CALL infer('{note}');
SELECT flowrules.set_grace('', '0'), flowrules.accept_reset('acme/warehouse') \gset
CALL sweep();
CALL add_collection('acme/users', '{email}');
CALL add_reader('acme/mail', story.reads('acme/users', '{"email":{}}'));
CALL act(story.draft_reset('acme/users', 'left'), (story.test('left')).status);
CALL act(story.given('acme/s3', story.capture('source-s3',
	ARRAY[story.writes('acme/users', 'b/x/'), story.writes('acme/users', 'b/y/')], '{}', config => '{"bucket":"b"}')));
CALL act(story.source_has('acme/sql', '{items}'),
		 (story.discover('acme/sql', 'sql', connector => 'source-postgres-batch')).status);
CALL save('sql');
SELECT * FROM tables_that_name('acme/');

CALL act(story.discard('left'));
SELECT count(story.draft(catalog_name, NULL)) AS deleted FROM live_specs;
CALL save();
SET flowrules.event_retention = 0;
CALL flowrules.run_sweep();
CALL flowrules.run_sweep();
SELECT * FROM tables_that_name('acme/');

-- The hold of a binding that its policy has disabled outlasts the retention.  So the requirement is
-- not held a second time when its user enables the binding.
CALL scene_on_hold('disableBinding');
CALL infer('{note}');
CALL sweep();
CALL flowrules.run_sweep();
SELECT state FROM holds WHERE field = 'total';
CALL edit('{bindings,0,disable}', NULL);
SELECT status FROM story.publish();
