\i test/flow/scenes/reset_users.sql
-- Copies of a task that were made at one stage of a reset, and are published at another.

-- An editor is opened during the hold, and saved after the return.
CALL scene_on_hold();
CALL edit_host();
CALL infer();
CALL test_then_save();
TABLE ending;
TABLE running_config;

-- It is saved before the return is built, and the mode is off by then.
CALL scene_on_hold();
CALL edit_host();
CALL infer_unbuilt();
SELECT flowrules.set_mode('', 'off') \gset
CALL test_then_save();
TABLE ending;
SELECT flowrules.set_mode('', 'enforce') \gset

-- Returns add no history row, and an editor from between them saves too.
CALL scene(ARRAY[story.reads('acme/orders', '{"a":{},"b":{},"c":{}}')], '{a,b,c}');
CALL reset();
CALL infer('{a}');
CALL edit_host();
CALL infer('{b}');
CALL infer('{c}');
SELECT count(*) AS history_rows, latest_word() FROM history;
CALL test_then_save();
SELECT require FROM story.bindings;

-- The editor's own word on the field wins.
CALL scene_on_hold();
CALL edit('{bindings,0,fields,exclude,1}', '"total"');
CALL infer();
CALL test_then_save();
SELECT require, exclude, history_quotes('{"DDL" :  "money"}') FROM story.bindings;

-- It renames the table.
CALL scene_on_hold();
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
CALL infer();
CALL test_then_save();
SELECT resource, require, exclude FROM story.bindings;

-- Somebody else's publication makes it stale, as on a stock host, before the return or after.
CALL scene_on_hold();
CALL edit_host();
CALL edit('{bindings,0,fields,recommended}', '2', 'colleague');
CALL save('colleague');
CALL infer();
SELECT status FROM story.publish();

CALL scene_on_hold();
CALL edit_host();
CALL infer();
CALL edit('{bindings,0,fields,recommended}', '2', 'colleague');
CALL save('colleague');
SELECT status FROM story.publish();

-- An editor that was opened after the return removes the entry.
CALL scene_on_hold();
CALL infer();
CALL edit('{bindings,0,fields,require}', NULL);
CALL test_then_save();
SELECT require, latest_word() FROM story.bindings;

-- A Save that the return overtakes is refused, and succeeds when pressed again.
CALL scene_on_hold();
CALL edit_host();
SELECT story.submit() AS save \gset
CALL infer_unbuilt();
SELECT status FROM story.await(:'save');
CALL test_then_save();
TABLE ending;

-- A spec is pulled during the hold, loses its expectPubId, and is published at every later stage.
CALL scene_on_hold();
SELECT story.live('acme/warehouse') AS pulled \gset
CREATE PROCEDURE push(model json) LANGUAGE sql AS $$
	SELECT story.draft('acme/warehouse', model);
	CALL test_then_save();
$$;
CALL push(:'pulled');
CALL infer();
CALL push(:'pulled');
CALL reset();
CALL push(:'pulled');
CALL infer();
TABLE ending;

-- A client reads the whole draft while its Test is queued, and writes it back afterwards.
CALL scene();
CALL draft_reset();
SELECT story.submit(dry_run => true) AS test \gset
CREATE TABLE local_files AS SELECT catalog_name, spec, expect_pub_id FROM draft_specs;
SELECT status FROM story.await(:'test');
CALL sweep();
SELECT story.draft(catalog_name, spec, 'draft', expect_pub_id) FROM local_files ORDER BY 1;
CALL save();
CALL infer();
TABLE ending;

-- The same, but the reset is turned off before the Save.
CALL scene();
CALL draft_reset();
CALL edit_host();
SELECT story.submit(dry_run => true) AS test \gset
SELECT spec AS read, expect_pub_id FROM draft_specs WHERE catalog_name = 'acme/warehouse' \gset
SELECT status FROM story.await(:'test');
CALL act(story.undraft('acme/orders'), story.draft('acme/warehouse', :'read', 'draft', :'expect_pub_id'));
CALL test_then_save();
TABLE ending;

-- A draft that brings the held field back, with the task in it, passes its Test and its Save.
CALL scene_on_hold();
CALL act(story.edit('acme/orders', '{writeSchema,properties,total}', '{"type":"number"}'));
CALL edit_host();
CALL test_then_save();
TABLE ending;
TABLE running_config;

-- So does one that only inlines the schema that inference has by now.
CALL scene_on_hold();
CALL act(story.infer('acme/orders', '{total:number, tax_id}'), story.draft_live('acme/orders'));
CALL edit_host();
CALL test_then_save();
TABLE ending;

-- An editor outlasts other publications of the collection, and the return of an exclusion.
CALL scene_on_hold();
CALL edit_host();
CALL infer('{note}');
CALL infer('{tax_id}');
CALL act(story.touch('acme/warehouse'));
CALL infer('{total:number}');
CALL test_then_save();
TABLE ending;

-- It outlasts a return that the user's own publication of the collection caused, and a lapse.
CALL scene_on_hold();
CALL edit_host('editor');
CALL infer('{note}');
SELECT flowrules.set_grace('', '0') \gset
CALL sweep();
CALL act(story.infer('acme/orders', '{total:number}'), story.draft_live('acme/orders'));
CALL save();
CALL test_then_save('editor');
TABLE ending;

-- The editor itself resets the collection again.
CALL scene_on_hold();
CALL edit_host();
CALL infer();
CALL draft_reset();
CALL test_then_save();
CALL infer();
TABLE ending;

-- Three collections with both entries return one by one, under one open editor.
CALL scene();
CALL add_collection('acme/b');
CALL add_collection('acme/c');
CALL edit('{bindings,1}', story.put(orders(into_table => 'b'), '{source}', '"acme/b"'));
CALL edit('{bindings,2}', story.put(orders(into_table => 'c'), '{source}', '"acme/c"'));
CALL save();
CALL draft_reset('acme/b');
CALL draft_reset('acme/c');
CALL reset();
SELECT count(*) AS before FROM history \gset
CALL edit_host();
CALL infer('{total:number}', 'acme/c');
CALL infer();
CALL infer(collection => 'acme/b');
SELECT count(*) - :before AS new_history_rows FROM history;
CALL test_then_save();
SELECT resource, require, exclude, backfill FROM story.bindings;

-- A spec that was pulled before the reset, and has lost its expectPubId, publishes in the hold.
CALL scene();
SELECT story.live('acme/warehouse') AS pulled \gset
CALL reset();
CALL act(story.draft('acme/warehouse', :'pulled'));
CALL test_then_save();
CALL infer();
TABLE ending;

-- A binding, or the task, was disabled at the reset, and is enabled when total is late.
CREATE FUNCTION enabled_again(switch text[]) RETURNS SETOF ending LANGUAGE sql AS $$
	CALL scene();
	CALL edit(switch, 'true');
	CALL save();
	CALL reset();
	CALL infer('{note}');
	CALL edit(switch, NULL);
	CALL test_then_save();
	CALL infer();
	TABLE ending;
$$;
SELECT * FROM enabled_again('{bindings,0,disable}');
SELECT * FROM enabled_again('{shards,disable}');

-- Two texts cannot be told from others.  A copy from a hold that has lost "held" is a removal once
-- the field is back.
CALL scene_on_hold();
CALL edit('{bindings,0,resource,_meta,held}', NULL);
CALL infer();
CALL test_then_save();
SELECT require FROM story.bindings;

-- And a removal is a copy that has lost "held", between another tenant's reset and the next build.
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL add_reader('other/warehouse', orders());
CALL act(story.edit('other/warehouse', '{bindings,0,fields,require}', NULL, 'removal'));
CALL act(story.draft_reset('acme/orders'), (story.publish()).status);
SELECT status FROM story.publish('removal');
SELECT held_in(story.live('other/warehouse')), latest_word('other/warehouse');
