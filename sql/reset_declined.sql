\i test/flow/scenes/resets.sql
-- Where Prepare cannot be sure, it changes nothing, logs why, and lets the agent answer.

-- Submits the reset beside one more spec, and says what came of it.
CREATE FUNCTION reset_with(name text, model json, OUT edited bigint, OUT status text, OUT reason text)
LANGUAGE plpgsql AS $$
DECLARE
	publication macaddr8;
BEGIN
	PERFORM story.discard(), story.draft_reset('acme/orders'), story.draft(name, model);
	PERFORM story.snapshot();
	publication := story.submit();
	edited := (SELECT count(*) FROM story.changes());
	status := (story.await(publication)).status;
	reason := (SELECT string_agg(DISTINCT action || ': ' || regexp_replace(detail, '([.:]) ', E'\\1\n', 'g'), E'\n')
			   FROM flowrules.events WHERE publication_id = publication);
END
$$;
CREATE FUNCTION reset_with_reader(path text[], value json, OUT edited bigint, OUT status text, OUT reason text)
LANGUAGE sql AS $$
	SELECT * FROM reset_with('acme/warehouse', story.put(story.live('acme/warehouse'), path, value))
$$;
CALL scene();

-- A malformed materialization.
SELECT * FROM reset_with('acme/warehouse', '[1]');
SELECT * FROM reset_with_reader('{bindings}', '{}');
SELECT * FROM reset_with_reader('{bindings,1}', '7');
SELECT * FROM reset_with_reader('{bindings,0,source}', '7');
SELECT * FROM reset_with_reader('{bindings,0,fields,require}', '["total"]');
SELECT * FROM reset_with_reader('{bindings,0,fields,include}', '{"id": {}}');
SELECT * FROM reset_with_reader('{bindings,0,fields,exclude}', '[null]');

-- A malformed collection.
SELECT * FROM reset_with('acme/orders', '"reset"');
SELECT * FROM reset_with('acme/orders', story.put(story.put(story.collection(), '{reset}', 'true'), '{key}', '7'));

-- A schema whose fields cannot be predicted.
SELECT * FROM reset_with('acme/orders', story.put(story.put(story.collection(), '{reset}', 'true'),
	'{readSchema,allOf,2}', '{"$ref": "https://schemas.example/order"}'));

-- A name that the user may not edit.
SELECT story.tenant('beta'), story.share('acme/', 'beta/');
CALL add_reader('beta/lake', orders());
SELECT * FROM reset_with('beta/lake', story.live('beta/lake'));
TABLE summary;

-- Under such a schema a held entry stays where it is.
CALL scene_on_hold();
SELECT story.edit('acme/orders', '{readSchema,allOf,2}', '{"$ref": "https://schemas.example/order"}'),
	   story.draft_live('acme/warehouse'), story.submit(dry_run => true) IS NOT NULL AS queued;
SELECT held_in(story.drafted('acme/warehouse'));

-- As the agent does, Prepare passes over a disabled binding and a disabled task.
CALL scene(ARRAY[orders(disable => true)]);
SELECT story.given('acme/off', story.materialization(ARRAY[orders()], disable => true));
CALL reset();
TABLE summary;
TABLE events;

-- Each hold stores its binding's resource, so a task whose holds would pass 32 MB is left to the agent.
SELECT array_agg('f' || n) AS fields FROM generate_series(1, 200) n \gset
CALL scene(ARRAY[story.put(story.reads('acme/orders', '{"f1": {}}', (:'fields'::text[])[2:]),
						   '{resource,padding}', to_json(repeat('x', 200000)))], :'fields');
CALL draft_reset();
SELECT status FROM story.publish();
TABLE reasons;
