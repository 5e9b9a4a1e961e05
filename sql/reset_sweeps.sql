\i test/flow/scenes/reset_users.sql
-- The clock of a hold, and a sweep's patience with a controller that is backing off.

SELECT flowrules.set_grace('', '0') \gset
CREATE VIEW total AS SELECT state, on_the_clock FROM holds WHERE field = 'total';
CREATE PROCEDURE writer(name text, path text[], value json) LANGUAGE sql AS $$
	SELECT story.edit(name, path, value);
	CALL save();
$$;
CREATE PROCEDURE written_by(VARIADIC captures text[]) LANGUAGE sql AS $$
	CALL scene();
	SELECT story.given(name, story.capture('source-mongodb', ARRAY[story.writes('acme/orders')]))
	FROM unnest(captures) name;
	CALL reset();
	CALL infer('{note}');
$$;

-- No hold falls due while all the writers are disabled, as tasks or in their bindings.
CALL written_by('acme/one', 'acme/two');
CALL writer('acme/one', '{shards}', '{"disable":true}');
CALL writer('acme/two', '{bindings,0,disable}', 'true');
CALL sweep();
SELECT state, due_at, next_step FROM flowrules.holds WHERE field = 'total';
CALL writer('acme/two', '{bindings,0,disable}', NULL);
CALL sweep();
CALL sweep();
TABLE total;

-- One writer that runs is enough.
CALL written_by('acme/one', 'acme/two');
CALL writer('acme/one', '{shards}', '{"disable":true}');
CALL sweep();
TABLE total;

-- A derivation is its collection's writer.
CALL start_afresh();
CALL add_collection('acme/raw');
CALL add_collection('acme/orders', model => story.derived('acme/raw'));
CALL add_reader('acme/warehouse', orders());
CALL reset();
CALL infer('{note}');
CALL writer('acme/orders', '{derive,shards}', '{"disable":true}');
CALL sweep();
TABLE total;

-- A return overtakes a touch, which fails.  A sweep asks for the build again.
CALL scene_on_hold();
SELECT agent.load_touch('acme/warehouse') AS touch \gset
CALL infer_unbuilt();
SELECT agent.finish(:touch);
SELECT name, failures FROM story.failing;
TABLE sweep;
CALL rest();
TABLE total;

-- If the build keeps failing, it asks three times.
CALL scene(ARRAY[orders(), story.reads('acme/orders', '{"note":{}}', into_table => 'notes')],
		   '{total:number, tax_id, note}');
CALL reset();
CALL infer('{note}');
CALL act(story.infer('acme/orders', '{total:number}', forget => true));
CALL rest();
DO $$ BEGIN FOR i IN 1..5 LOOP CALL sweep(); END LOOP; END $$;
SELECT count(*) AS asked FROM events WHERE action = 'woken';
TABLE total;
