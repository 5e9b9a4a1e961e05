\i test/flow/scenes/reset_users.sql
-- The history's latest word on an entry is true, and says what happens next.

-- A hold gives its deadline, and what each policy does then.
CALL scene_on_hold();
SELECT latest_word();

CREATE FUNCTION after_the_deadline(policy text, OUT promised text, OUT told text, OUT state text)
LANGUAGE plpgsql AS $$
BEGIN
	CALL scene_on_hold(policy);
	promised := substring(latest_word() FROM 'If the field is not back[^\n]*');
	CALL infer('{tax_id}');
	CALL sweep();
	told := substring(latest_word() FROM '[^\n]*has not come back.*');
	SELECT h.state INTO state FROM holds h WHERE field = 'total';
END
$$;
SELECT flowrules.set_grace('', '0') \gset
\x on
SELECT policy, a.* FROM unnest('{backfill, abort, disableBinding, disableTask}'::text[]) policy,
	after_the_deadline(policy) a;
\x off
SELECT flowrules.set_grace('', '25 hours 30 minutes') \gset

-- An open schema admits total before it is a projection, so rows may lack its column.  The
-- default policy backfills; another only says so.
CREATE PROCEDURE infer_open_schema() LANGUAGE sql AS $$
	SELECT story.infer_schema('acme/orders', story.put(story.schema('{}', '{id}', closed => false),
		'{x-collection-generation-id}', to_json(story.generation('acme/orders')))), story.rest();
$$;
CALL scene_on_hold();
CALL infer_open_schema();
CALL infer();
SELECT backfill, latest_word() FROM story.running;

CALL scene_on_hold('abort');
CALL infer_open_schema();
CALL infer();
SELECT backfill, latest_word() FROM story.running;
SELECT action, field FROM flowrules.events WHERE action LIKE '%backfilled';

-- The same when the user's own publication brings the field, with the task or without it.
CALL scene_on_hold();
CALL infer_open_schema();
CALL act(story.edit('acme/orders', '{writeSchema,properties,total}', '{"type":"number"}'));
CALL test_then_save();
SELECT backfill, config FROM story.running;

CALL scene_on_hold();
CALL infer_open_schema();
CALL act(story.edit('acme/orders', '{writeSchema,properties,total}', '{"type":"number"}'));
CALL edit_host();
CALL test_then_save();
SELECT backfill, config FROM story.running;

-- That return raises the counter, so it makes an editor from before it stale.
CALL scene_on_hold();
CALL infer_open_schema();
CALL edit_host();
CALL infer_unbuilt();
SELECT test_and_save();

-- A closed schema admitted no such row.
CALL scene_on_hold();
CALL infer('{note}');
CALL infer();
SELECT backfill, config FROM story.running;

-- A counter at its maximum is not raised, and the history says that the rows stay as they are.
CALL scene_on_hold();
CALL infer_open_schema();
UPDATE live_specs SET spec = story.put(spec, '{bindings,0,backfill}', '4294967295'),
					  built_spec = story.put(built_spec, '{bindings,0,backfill}', '4294967295')
WHERE catalog_name = 'acme/warehouse';
CALL infer_unbuilt();
SELECT story.get(story.live('acme/warehouse'), '{bindings,0,backfill}') AS backfill,
	   history_quotes('is not backfilled');
