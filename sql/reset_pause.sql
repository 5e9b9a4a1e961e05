\i test/flow/scenes/reset_users.sql
-- An exclusion that the agent deletes is put back: without inference, and after a pause.

-- No inference: a column is dropped from the schema, and added again.
CREATE PROCEDURE schema_is(fields text[]) LANGUAGE sql AS $$
	SELECT story.draft('acme/orders', story.collection(fields, inferred => false));
	CALL save();
$$;
CALL start_afresh();
CALL act(story.given('acme/orders', story.collection('{tax_id}', inferred => false)));
CALL add_reader('acme/warehouse', story.reads('acme/orders', exclude => '{tax_id}'));
CALL add_reader('other/warehouse', story.reads('acme/orders', exclude => '{tax_id}'));
CALL schema_is('{}');
CALL schema_is('{tax_id}');
TABLE ending;

-- The binding moves to a collection that lacks the field so far.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL add_collection('acme/orders_v2', '{note}');
CALL edit('{bindings,0,source}', '"acme/orders_v2"');
CALL edit('{bindings,0,backfill}', '1');
CALL test_then_save();
CALL infer('{tax_id}', 'acme/orders_v2');
TABLE summary;

-- During a pause the agent deletes a kept exclusion, and the user renames the table.
CALL scene_on_hold();
CALL pause();
CALL act(story.touch('acme/warehouse'));
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
CALL save();
CALL resume();
CALL sweep();
CALL infer();
TABLE ending;

-- One of two tables of the collection is renamed.
CALL scene(ARRAY[orders(), orders(into_table => 'twin')]);
CALL reset();
CALL pause();
CALL edit('{bindings,1,resource,table}', '"twin_v2"');
CALL save();
CALL resume();
CALL sweep();
CALL infer();
SELECT resource, selected, config FROM story.running;

-- A prepared reset commits during the pause, and the table is renamed.
CALL scene();
CALL draft_reset();
SELECT story.submit() AS save \gset
CALL pause();
SELECT status FROM story.await(:'save');
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
CALL save();
CALL resume();
CALL sweep();
CALL infer();
TABLE ending;

-- The user edits a fresh copy after the pause, before any sweep.
CALL scene_on_hold();
CALL pause();
CALL act(story.touch('acme/warehouse'));
CALL resume();
CALL edit_host();
CALL test_then_save();
CALL sweep();
CALL infer();
TABLE ending;

-- A prepared reset commits during the pause, and the task is edited.  The fields are back before
-- any sweep.
CALL scene();
CALL draft_reset();
SELECT story.submit() AS save \gset
CALL pause();
SELECT status FROM story.await(:'save');
CALL rest();
CALL edit_host();
CALL save();
CALL resume();
CALL infer();
CALL sweep();
TABLE ending;

-- The whole reset happens during the pause, and the field returns.  The sweep names each task
-- that has run with the column.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL add_reader('other/warehouse', story.reads('acme/orders', exclude => '{tax_id}'));
CALL add_reader('acme/plain', story.reads('acme/orders'));
CALL pause();
CALL reset();
CALL infer();
CALL resume();
SELECT name, field FROM sweep WHERE action = 'exposed';
CALL rest();
SELECT task, selected FROM story.running;
SELECT latest_word();

-- status() says so until the table is backfilled, or a day has passed.
CREATE VIEW exposed AS SELECT ok, in_sentences(detail) FROM flowrules.status() WHERE item = 'exposed_columns';
TABLE exposed;
CALL edit('{bindings,0,backfill}', '2');
CALL save();
TABLE exposed;
UPDATE flowrules._exposures SET at = at - interval '25 hours';
TABLE exposed;
CALL sweep();
SELECT count(*) FROM flowrules._exposures;

-- An excluded child comes back inside its parent during the pause.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{customer/iban}')], '{customer/iban, customer/name}',
		   story.put(story.collection(), '{writeSchema,properties,customer}', '{}'));
CALL reset();
CALL pause();
CALL infer('{customer/iban, customer/name}');
CALL resume();
CALL sweep();
TABLE ending;

-- The whole reset happens in the pause, and the parent becomes a column.  The agent would keep that
-- for good, so it is excluded for one build.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{customer/iban}')], '{customer/iban, customer/name}',
		   story.put(story.collection(), '{writeSchema,properties,customer}', '{}'));
CALL pause();
CALL reset();
CALL infer('{customer/iban, customer/name}');
CALL resume();
CALL sweep();
TABLE summary;

-- An exclusion that the user removes during a pause, while its field is there, stays removed.
CALL scene();
CALL pause();
CALL edit('{bindings,0,fields,exclude}', NULL);
CALL save();
CALL resume();
CALL sweep();
SELECT exclude FROM story.bindings;

-- A renamed column, whose projection the agent deletes during the pause.
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL act(story.edit('acme/orders', '{projections}', '{"amount":"/total"}'));
CALL save();
CALL reset();
CALL pause();
CALL act(story.touch('acme/orders'));
CALL infer();
CALL resume();
CALL sweep();
CALL sweep();
SELECT story.get(story.live('acme/orders'), '{projections}') AS projections, selected FROM story.running;
SELECT kind, state FROM holds;

-- A reset in the pause deletes a rename that had no hold yet.
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL act(story.edit('acme/orders', '{projections}', '{"amount":"/total"}'));
CALL save();
CALL pause();
CALL reset();
CALL resume();
CALL sweep();
CALL infer();
SELECT story.get(story.live('acme/orders'), '{projections}') AS projections, selected FROM story.running;

-- Not even the notes can be made.  The model from before is kept instead, and nothing is lost.
CALL scene_on_hold();
CALL pause();
ALTER TABLE flowrules._owed ADD CONSTRAINT broken CHECK (false);
SELECT story.touch('acme/warehouse');
SELECT exclude FROM story.bindings;
ALTER TABLE flowrules._owed DROP CONSTRAINT broken;
CALL resume();
CALL sweep();
CALL infer();
TABLE ending;

-- resume() waits for no reader of its table, such as a backup.
CALL pause();
SELECT agent.dblink_exec('agent', 'BEGIN; RESET ROLE; LOCK flowrules._pause IN ACCESS SHARE MODE');
SET lock_timeout = '1s';
CALL resume();
SELECT agent.dblink_exec('agent', 'ROLLBACK');
