\i test/flow/scenes/reset_users.sql
-- Three parties rewrite a binding without meaning anything by it.  Only then does an entry that
-- is in neither place come back.

CREATE VIEW entries AS
SELECT resource, require, exclude, held_in(model, n - 1)
FROM story.live('acme/warehouse') model, story.bindings_of(model);

-- The agent replaces _meta when the table is renamed.
CALL scene_on_hold();
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
CALL test_then_save();
TABLE entries;

-- It also does for a binding without a path.  If that was submitted during a pause, only the draft
-- shows that it had "held".
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL edit('{bindings,0,resource,_meta}', '{"held":{"require":{"promo":{}}}}');
CALL pause();
SELECT story.submit() AS save \gset
CALL resume();
SELECT status FROM story.await(:'save');
TABLE entries;

-- A client sends the live model with no "held" at all.
CALL scene_on_hold();
CALL edit('{bindings,0,resource}', '{"table":"orders"}');
CALL test_then_save();
TABLE entries;
SELECT latest_word();

-- Without expect_pub_id that is a file, and a file says all that its user wants.
CALL draft_file(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL test_then_save();
TABLE entries;

-- The dashboard takes "fields" from a prepared draft, and "resource" from what it read before.
CALL scene();
CALL draft_reset();
CALL edit_host();
SELECT story.get(story.drafted('acme/warehouse'), '{bindings,0,resource}') AS resource \gset
SELECT story.submit(dry_run => true) AS test \gset
CALL edit('{bindings,0,resource}', :'resource');
SELECT status FROM story.await(:'test');
SELECT require, held_in(story.drafted('acme/warehouse')) FROM story.bindings_of(story.drafted('acme/warehouse'));
CALL save();
TABLE entries;

-- But the entry of a copy that Prepare added counts only while the live spec has it.
CALL scene();
CALL draft_reset();
SELECT story.submit(dry_run => true) AS test \gset
CALL edit('{bindings,0,resource}', :'resource');
SELECT status FROM story.await(:'test');
CALL edit('{bindings,0,fields,require}', NULL, 'colleague');
CALL save('colleague');
CALL act(story.draft_live('acme/warehouse'));
CALL save();
TABLE entries;

-- What a Test has moved goes back only to the binding that had it.  Not to the original of a
-- pasted binding that is deleted again...
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL draft_reset();
CALL paste();
CALL edit('{bindings,1,fields,exclude}', '["tax_id"]');
SELECT status FROM story.test();
CALL edit('{bindings,1}', NULL);
CALL save();
TABLE entries;

-- ...and not to both of two tables that were swapped, and are swapped back.
CREATE PROCEDURE name_tables(first text, second text) LANGUAGE sql AS $$
	CALL edit('{bindings,0,resource,table}', to_json(first));
	CALL edit('{bindings,1,resource,table}', to_json(second));
$$;
CALL scene(ARRAY[story.reads('acme/orders', '{"total":{}}', into_table => 'a'),
				 story.reads('acme/orders', into_table => 'b')]);
CALL draft_reset();
CALL name_tables('b', 'a');
SELECT status FROM story.test();
CALL name_tables('a', 'b');
CALL save();
TABLE entries;

-- A Test has excluded a parent, and then its user does.  That exclusion is theirs, and stays.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{customer/iban}')], '{customer/iban}',
		   story.put(story.collection(), '{writeSchema,properties,customer}', '{}'));
CALL draft_reset();
SELECT status FROM story.test();
CALL edit('{bindings,0,fields}', '{"recommended":1,"exclude":["customer/iban","customer"]}');
CALL save();
TABLE entries;

-- A client drops "held", and its user removes both exclusions.  The parent is then a column.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{customer/iban}')], '{customer/iban}',
		   story.put(story.collection(), '{writeSchema,properties,customer}', '{}'));
CALL reset();
CALL edit('{bindings,0,resource,_meta,held}', NULL);
CALL edit('{bindings,0,fields,exclude}', NULL);
CALL pause();
SELECT story.submit() AS save \gset
CALL resume();
SELECT status FROM story.await(:'save');
SELECT selected FROM story.running;
