\i test/flow/scenes/reset_users.sql
-- Files in git have no expect_pub_id, no _meta.path or a stale one, and an old backfill counter.

CREATE PROCEDURE push(VARIADIC bindings json[]) LANGUAGE sql AS $$
	CALL draft_file(bindings);
	CALL test_then_save();
$$;

CREATE PROCEDURE push_reset(VARIADIC bindings json[]) LANGUAGE sql AS $$
	SELECT story.draft('acme/orders', story.put(story.collection(), '{reset}', 'true'));
	CALL push(VARIADIC bindings);
$$;

-- The reset backfills once, and the same file publishes at every stage.
CALL scene();
CALL push_reset(orders());
CALL push(orders());
CALL infer('{note}');
CALL push(orders());
CALL infer();
CALL push(orders());
TABLE summary;

-- So does a second reset, though the file's counter is now behind.
CALL push_reset(orders());
CALL infer();
SELECT backfill FROM story.running;

-- With only an exclusion, and with two bindings of the collection.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}'), orders(into_table => 'twin')]);
CALL push_reset(orders(into_table => 'twin'), story.reads('acme/orders', exclude => '{tax_id}'));
CALL infer();
SELECT resource, selected, config, backfill FROM story.running;

-- The table was renamed long ago, and the file kept its old path.
CREATE FUNCTION stale() RETURNS json LANGUAGE sql
RETURN story.put(orders(into_table => 'orders_v2'), '{resource,_meta}', '{"path":["orders"]}');
CALL scene(ARRAY[stale()]);
CALL push_reset(stale());
CALL push(stale());
CALL infer();
CALL push(stale());
TABLE ending;

-- The older spelling, escapes, another key order and odd spacing.
CREATE FUNCTION odd() RETURNS json LANGUAGE sql
RETURN '{ "fields" : { "exclude" : [ "tax\u005fid" ] , "include" : { "t\u006ftal" : { "DDL" : "money" } } ,
  "recommended" : true } , "source" : { "name" : "acme\/orders" } , "resource" : { "table" : "orders" } }'::json;
CALL scene(ARRAY[odd()]);
CALL push_reset(odd());
CALL push(odd());
CALL infer();
TABLE ending;

-- The file disables its binding during the hold, and enables it before the field is back.
CALL scene_on_hold();
CALL push(orders(disable => true));
CALL infer('{note}');
CALL push(orders());
CALL infer();
TABLE ending;

-- The same with the whole task.
CALL scene_on_hold();
CALL act(story.draft('acme/warehouse', story.materialization(ARRAY[orders()], disable => true)));
CALL test_then_save();
CALL infer('{note}');
CALL push(orders());
CALL infer();
TABLE ending;

-- The binding was disabled at the reset, and is enabled when total is late.
CALL scene();
CALL push(orders(disable => true));
CALL reset();
CALL infer('{note}');
CALL push(orders());
CALL infer();
TABLE ending;

-- A requirement that is deleted from the file stays deleted, and the history quotes it.
CALL scene_on_hold();
CALL push(story.reads('acme/orders', exclude => '{tax_id}'));
SELECT latest_word();
CALL infer();
SELECT require, exclude FROM story.bindings;

-- So does one that is deleted after its return.
CALL scene_on_hold();
CALL infer();
CALL push(story.reads('acme/orders', exclude => '{tax_id}'));
SELECT require, exclude, history_quotes('"total"') FROM story.bindings;

-- A file's policy applies at the reset, as the dashboard's does.
CALL scene(ARRAY[orders('disableBinding')]);
CALL push_reset(orders('disableBinding'));
TABLE ending;
CALL infer();
CALL push(orders('disableBinding', backfill => 1));
TABLE ending;

-- The file gives a held requirement other settings, and the history quotes the old ones.
CALL scene_on_hold();
CALL push(story.put(orders(), '{fields,require,total}', '{"castToString":true}'));
CALL infer();
SELECT config, history_quotes('{"DDL" :  "money"}') FROM story.running;

-- A typo in the file is still refused.
CALL scene();
CALL draft_reset();
CALL draft_file(ARRAY[story.put(orders(), '{fields,require,totl}', '{}')]);
SELECT test_and_save();

-- A whole repository is published: with the reset, during the hold, and as the schema arrives.
CREATE PROCEDURE push_all() LANGUAGE sql AS $$
	SELECT story.draft('acme/orders', story.collection());
	CALL push(orders());
$$;
CALL scene();
CALL push_reset(orders());
CALL push_all();
CALL act(story.infer('acme/orders', '{note}'));
CALL push_all();
CALL act(story.infer('acme/orders', '{total:number, tax_id}'));
CALL push_all();
TABLE ending;

-- Another tenant's file arrives before its controller has seen the reset, and still backfills.
CALL scene();
CALL add_reader('other/warehouse', orders());
CALL draft_reset();
SELECT status FROM story.publish();
CALL act(story.draft('other/warehouse', story.materialization(ARRAY[orders()])));
CALL test_then_save();
CALL infer();
SELECT * FROM ending WHERE task = 'other/warehouse';

-- The file renames its table during the hold.
CALL scene_on_hold();
CALL push(orders(into_table => 'orders_v2'));
CALL infer();
TABLE ending;

-- A reset from files backfills every table once, also one that has no entry.
CALL scene(ARRAY[story.reads('acme/orders', into_table => 'plain'), orders()]);
CALL push_reset(story.reads('acme/orders', into_table => 'plain'), orders());
CALL infer();
SELECT resource, backfill FROM story.running;

-- With the rule off, a file still gets the path and the counter of a table that has a hold.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL reset();
SELECT flowrules.set_mode('', 'off') \gset
CALL draft_file(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
SELECT status FROM story.publish();
SELECT exclude, backfill FROM story.bindings;

-- But a second reset lifts no other entry of that binding.
CALL infer('{total:number}');
CALL edit('{bindings,0,fields,require}', '{"total": {}}');
CALL save();
CALL draft_reset();
SELECT status FROM story.publish();
