\i test/flow/scenes/resets.sql
-- A new requirement on a missing field is refused, and outside a reset nothing is relaxed.

-- A typo beside a reset fails the insert, in a message that stands alone.
CALL scene(fields => '{total:number, tax_id, note}');
CALL draft_reset();
CALL edit('{bindings,0,fields,require,totl}', '{}');
SELECT story.snapshot();
SELECT * FROM story.publish();
\echo :SQLSTATE
SELECT * FROM story.changes();
TABLE events;

-- So does a real field that the reset removes, if it was not required before.
CALL edit('{bindings,0,fields,require}', '{"total": {}, "note": {}}');
SELECT * FROM story.test();
-- But a second binding may have what the live task has.
CALL edit('{bindings,0,fields,require}', '{"total": {}}');
CALL edit('{bindings,1}', story.reads('acme/orders', require => '{"total": {}}', into_table => 'copy'));
SELECT * FROM story.test();

-- During a hold the agent refuses a new requirement, and a new exclusion.
CALL scene_on_hold();
CALL edit('{bindings,0,fields,require}', '{"totl": {}}');
CALL edit('{bindings,0,fields,exclude}', '["tax_id", "ssn"]');
SELECT * FROM story.publish();

-- Inference prunes a required field with no reset, long after one: the task fails as on a stock host.
CALL scene_on_hold();
CALL infer();
SELECT story.infer('acme/orders', '{tax_id}', forget => true), story.rest();
SELECT action FROM flowrules.sweep();
TABLE summary;
CALL edit('{bindings,0,fields,recommended}', '1');
SELECT * FROM story.publish();

-- An agent that lets a missing field through is stopped at the commit.
UPDATE agent.settings SET lenient = true;
CALL scene();
CALL edit('{bindings,0,fields,require,totl}', '{}');
SELECT story.snapshot();
SELECT * FROM story.publish();
SELECT * FROM story.changes();
SELECT code FROM agent.load(story.submit()) build, agent.validate(build), agent.try_commit(build);

-- The check passes over a disabled binding and a disabled task.
CALL scene();
CALL add_reader('acme/idle', story.reads('acme/orders', require => '{"totl": {}}', disable => true));
SELECT story.given('acme/off', story.materialization(
	ARRAY[story.reads('acme/orders', require => '{"totl": {}}')], disable => true));
SELECT * FROM summary WHERE task <> 'acme/warehouse';

-- It passes over an old entry too, which stays in the model since there was no reset.
CALL scene();
SELECT story.infer('acme/orders', '{tax_id}', forget => true), story.rest();
CALL edit('{bindings,0,fields,require,total}', '{"DDL": "text"}');
CALL save();
SELECT require FROM story.bindings;
TABLE holds;

-- With such an agent, a reset that Prepare left alone commits with the entry in place.  Settle lifts it.
CALL scene();
CALL draft_reset();
SELECT flowrules.set_mode('', 'off');
SELECT story.submit() AS save \gset
SELECT flowrules.set_mode('', NULL);
SELECT * FROM story.await(:'save');
SELECT story.rest();
CALL infer();
TABLE summary;
