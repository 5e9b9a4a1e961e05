\i test/flow/scenes/reset_users.sql
-- A field can return while its reader cannot be amended, here because of a pause.  The agent then
-- builds the reader without its entry.  That build is taken back, with all that a policy did in it.

CREATE PROCEDURE return_unnoticed(fields text[] DEFAULT story.order_fields()) LANGUAGE sql AS $$
	SELECT agent.transact('SELECT flowrules.pause()', current_user);
	CALL infer_unbuilt(fields);
	SELECT agent.transact('SELECT flowrules.resume()', current_user);
	SELECT story.rest();
$$;
CREATE VIEW taken_back AS
SELECT action, field, in_sentences(detail) AS detail FROM flowrules.events
WHERE action IN ('rewound', 'overtaken', 'exposed') ORDER BY id;

-- Without its entry, total is a number, which its column of text cannot take.
CREATE FUNCTION as_text(policy text) RETURNS json LANGUAGE sql
RETURN story.reads('acme/orders', '{"total": {"castToString": true}}', '{tax_id}', policy => policy);

-- The binding that the policy disabled runs again.  One that its user disabled does not.
CALL scene(ARRAY[as_text('disableBinding'), orders(disable => true, into_table => 'old')]);
CALL edit('{bindings,0,backfill}', '1');
CALL reset();
CALL return_unnoticed();
TABLE taken_back;
TABLE ending;

-- So does a task, even if the rule has been switched off since the reset.
CALL scene(ARRAY[as_text('disableTask')]);
CALL edit('{bindings,0,backfill}', '1');
CALL reset();
SELECT flowrules.set_mode('', 'off') \gset
CALL return_unnoticed();
TABLE taken_back;
TABLE ending;
SELECT flowrules.set_mode('', NULL) \gset

-- Likewise a build that selects the parent of an excluded field, which the reset has left childless.
CALL scene(ARRAY[story.reads('acme/orders', '{"id": {}}')], '{customer/iban}',
		   story.put(story.collection(), '{writeSchema,properties,customer}', '{}'));
CALL add_reader('other/warehouse', story.reads('acme/orders', exclude => '{customer/iban}'));
CALL pause();
CALL act(story.draft_reset('acme/orders'), (story.publish()).status);
CALL resume();
CALL rest();
TABLE taken_back;
SELECT * FROM summary WHERE task = 'other/warehouse';

-- A build that was under way overwrites a policy, which is applied again.
CREATE PROCEDURE overtake_policy(policy text, mode text) LANGUAGE plpgsql AS $$
DECLARE
	build integer;
BEGIN
	CALL scene_on_hold(policy);
	CALL infer('{note}');
	PERFORM agent.transact(format('SELECT flowrules.set_mode('''', %L)', mode), current_user);
	build := agent.load_touch('acme/warehouse');
	PERFORM agent.validate(build);
	PERFORM agent.transact('DO $do$ BEGIN PERFORM flowrules.sweep(); END $do$', current_user);
	PERFORM agent.commit(build), story.rest();
END
$$;
SELECT flowrules.set_grace('', '0') \gset
CALL overtake_policy('disableBinding', 'enforce');
TABLE taken_back;
TABLE ending;
CALL overtake_policy('disableTask', 'off');
TABLE taken_back;
TABLE ending;
SELECT action, field FROM flowrules.events WHERE action LIKE 'disabl%' ORDER BY id;
SELECT flowrules.set_grace('', NULL), flowrules.set_mode('', NULL) \gset

-- It overwrites the backfill for a column that rows lack, which is made again.
CALL scene(ARRAY[story.reads('acme/orders', '{"total": {}}', recommended => '0')]);
CALL reset();
CALL pause();
CALL infer();
CALL resume();
SELECT agent.load_touch('acme/warehouse') AS build \gset
SELECT agent.validate(:build);
SELECT action, field FROM sweep;
SELECT agent.commit(:build), story.rest();
TABLE taken_back;
TABLE ending;

-- It overwrites a return during a pause.  The hold stays open until a build has the entry.
CALL scene_on_hold();
CALL pause();
CALL infer_unbuilt();
CALL resume();
SELECT agent.load_touch('acme/warehouse') AS build \gset
SELECT agent.validate(:build);
SELECT action, field FROM sweep;
CALL pause();
SELECT agent.commit(:build);
CALL resume();
SELECT action, field FROM sweep;
SELECT state FROM holds WHERE field = 'total';
CALL rest();
SELECT state FROM holds WHERE field = 'total';

-- A Save brings the field back, and its entry is released meanwhile.  So the touch stands.
CALL scene(ARRAY[story.reads('acme/orders', '{"total": {}}')]);
CALL reset();
SELECT story.draft_live('acme/orders'), story.submit() AS publication \gset
SELECT story.infer('acme/orders', story.order_fields()), agent.load(:'publication') AS build \gset
SELECT agent.validate(:build);
SELECT flowrules.release('acme/warehouse', 'total');
SELECT agent.commit(:build), story.rest();
TABLE taken_back;
SELECT what, facts FROM summary;

-- The agent may add a binding of its own accord, as it does for a task with a sourceCapture.
CALL scene_on_hold();
SELECT agent.load_touch('acme/warehouse') AS build \gset
UPDATE agent.specs SET loaded_as_touch = false,
	drafted = story.put(drafted, '{bindings,1}', story.reads('acme/orders', into_table => 'added'))
WHERE build = :build;
SELECT agent.finish(:build), story.rest();
TABLE ending;
