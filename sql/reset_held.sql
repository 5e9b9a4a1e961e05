\i test/flow/scenes/reset_users.sql
-- A held requirement is in its binding, and goes wherever the binding goes.

CREATE VIEW binding AS SELECT story.get(story.live('acme/warehouse'), '{bindings,0}') AS binding;

-- Before, during and after a reset.  The return changes no id, and restores every byte.
CALL scene();
CALL act(story.touch('acme/warehouse'));
TABLE binding;
CALL reset();
TABLE binding;
SELECT last_pub_id AS during FROM agent.live('acme/warehouse') \gset
CALL infer();
TABLE binding;
SELECT last_pub_id = :'during' AS keeps_its_id FROM agent.live('acme/warehouse');

-- The binding moves to another task.
CALL scene_on_hold();
SELECT story.draft('acme/lake', story.materialization(ARRAY[binding])) FROM binding;
CALL edit('{bindings}', '[]');
CALL test_then_save();
CALL infer();
TABLE ending;

-- It comes from another deployment, to a collection that lacks the field and was never reset.  It
-- is taken at its word, which an exclusion is not.
CREATE FUNCTION carrying(held json) RETURNS json LANGUAGE sql
RETURN story.put(story.reads('acme/orders'), '{resource,_meta}', json_build_object('held', held));
CALL scene(ARRAY[story.reads('acme/orders')], '{note}');
CALL draft_file(ARRAY[carrying('{"exclude":["tax_id"]}')]);
SELECT test_and_save();
CALL draft_file(ARRAY[carrying('{"require":{"total":{"DDL":"money"}}}')]);
CALL test_then_save();
CALL infer('{total:number}');
TABLE ending;

-- Two tables swap their names, and each keeps its own settings.
CALL scene(ARRAY[orders(), story.reads('acme/orders', '{"total":{"DDL":"text"}}', '{tax_id}', into_table => 'twin')]);
CALL reset();
CALL edit('{bindings,0,resource,table}', '"twin"');
CALL edit('{bindings,1,resource,table}', '"orders"');
CALL test_then_save();
CALL infer();
SELECT resource, config FROM story.running;

-- Deleting it removes it, and the history quotes it.
CALL scene_on_hold();
CALL edit('{bindings,0,resource,_meta,held}', '{}');
CALL test_then_save();
SELECT latest_word();
CALL infer();
TABLE binding;

-- Its settings can be edited where it is.  The same field under "fields" wins.
CALL scene_on_hold();
CALL edit('{bindings,0,resource,_meta,held,require,total}', '{"DDL":"numeric"}');
CALL test_then_save();
SELECT held_in(story.live('acme/warehouse'));
CALL edit('{bindings,0,fields,require}', '{"total":{"DDL":"real"}}');
CALL test_then_save();
SELECT held_in(story.live('acme/warehouse'));

-- A binding that does not run holds nothing.
CALL edit('{bindings,0,disable}', 'true');
CALL test_then_save();
TABLE binding;

-- "held" relaxes nothing else, and one that is malformed is refused with its place.
CREATE FUNCTION save_with(held json) RETURNS text LANGUAGE sql AS $$
	SELECT story.discard();
	CALL edit('{bindings,0,resource,_meta,held}', held);
	SELECT test_and_save();
$$;
CALL scene_on_hold();
SELECT held, save_with(held) FROM unnest(ARRAY[
	'{"require":{"totl":{}}}', '{"exclude":["typo"]}', '[]', '{"require":["total"]}', '{"required":{}}',
	'{"require":{"total":{"DDL":"\u0000"}}}']::json[]) held;

-- Nor does a reset let \u0000 past Flow's check.
CALL scene();
CALL edit('{bindings,0,fields,require,total}', '{"DDL":"\u0000"}');
CALL draft_reset();
SELECT test_and_save();

-- A malformed "held" in a live spec fails nobody's commit.
CALL scene();
CALL add_reader('other/warehouse', orders());
UPDATE live_specs SET spec = story.put(spec, '{bindings,0,resource,_meta,held}', '7')
WHERE catalog_name = 'other/warehouse';
CALL reset();
SELECT held_in(story.live('other/warehouse')), history_quotes('It was 7', 'other/warehouse');

-- The empty "held" that removes a requirement is not kept, whatever the mode.
CALL scene(ARRAY[story.reads('acme/orders', '{"total": {}}')]);
CALL reset();
SELECT flowrules.set_mode('', 'off') \gset
CALL edit('{bindings,0,resource,_meta,held}', '{}');
CALL save();
SELECT story.get(story.live('acme/warehouse'), '{bindings,0,resource}');
SELECT flowrules.set_mode('', NULL) \gset
