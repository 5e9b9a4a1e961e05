\i test/flow/scenes/reset_users.sql
-- After a reset the agent selects an object that has no known children, and keeps it until a
-- backfill.  So such a parent of an excluded field is excluded too, until it has children.

CREATE FUNCTION hiding(field text DEFAULT 'customer/iban', depth json DEFAULT 'true',
					   require json DEFAULT NULL, policy text DEFAULT NULL, into_table text DEFAULT NULL)
RETURNS json LANGUAGE sql
RETURN story.reads('acme/orders', require, ARRAY[field], recommended => depth, policy => policy,
				   into_table => into_table);

-- The write schema lets customer hold any JSON, so the placeholder has it without children.
CREATE FUNCTION with_customer() RETURNS json LANGUAGE sql
RETURN story.put(story.collection(), '{writeSchema,properties,customer}', '{}');

CREATE PROCEDURE nested_scene(VARIADIC bindings json[]) LANGUAGE sql AS $$
	CALL scene(bindings, '{customer/iban, customer/name}', with_customer());
$$;

-- The columns end as they were, for one backfill, and the history says why.
CALL nested_scene(hiding());
CALL reset();
SELECT exclude, held_in(story.live(task)), latest_word() FROM story.bindings;
CALL infer('{customer/iban, customer/name}');
TABLE summary;
SELECT latest_word();

-- The same with another tenant's reader, which no draft has.
CALL nested_scene(story.reads('acme/orders'));
CALL add_reader('other/warehouse', hiding());
CALL reset();
CALL infer('{customer/iban, customer/name}');
SELECT * FROM summary WHERE task = 'other/warehouse';

-- A sibling comes first, which frees the parent.
CALL nested_scene(hiding());
CALL reset();
CALL infer('{customer/name}');
CALL infer('{customer/iban}');
TABLE summary;

-- Of three bindings, only the first excludes the parent: the others chose the parent themselves.
CALL nested_scene(hiding(), hiding(depth => '1', into_table => 'shallow'),
				  hiding(require => '{"customer":{}}', into_table => 'whole'));
CALL reset();
SELECT resource, exclude FROM story.bindings;
CALL infer('{customer/iban, customer/name}');
TABLE ending;

-- A grandchild, under a name that needs escapes.
CALL scene(ARRAY[hiding('customer/a~1b/iban')], '{customer/a~1b/iban, customer/name}', with_customer());
CALL reset();
CALL infer('{customer/a~1b/iban, customer/name}');
TABLE summary;

-- The user's own publication of the collection brings the child back, without the task.
CALL nested_scene(hiding());
CALL reset();
CALL act(story.infer('acme/orders', '{customer/iban, customer/name}'), story.draft_live('acme/orders'));
CALL test_then_save();
TABLE summary;

-- And with the task in its draft.
CALL nested_scene(hiding());
CALL reset();
CALL act(story.infer('acme/orders', '{customer/iban, customer/name}'), story.draft_live('acme/orders'));
CALL edit_host();
CALL test_then_save();
TABLE summary;

-- A touch that was under way does not bring the parent's exclusion back.
CALL nested_scene(hiding());
CALL reset();
SELECT agent.load_touch('acme/warehouse') AS touch \gset
CALL act(agent.validate(:touch));
CALL infer_unbuilt('{customer/iban, customer/name}');
CALL act(agent.finish(:touch));
CALL rest();
TABLE summary;

-- Nor does an editor that was opened before the return, or a file with the old counter.
CALL nested_scene(hiding());
CALL reset();
CALL edit_host();
CALL infer_unbuilt('{customer/iban, customer/name}');
CALL test_then_save();
TABLE summary;

CALL nested_scene(hiding());
CALL reset();
CALL infer_unbuilt('{customer/iban, customer/name}');
CALL draft_file(ARRAY[hiding()]);
CALL test_then_save();
TABLE summary;

-- The binding is disabled while the child returns.
CALL nested_scene(hiding());
CALL reset();
CALL edit('{bindings,0,disable}', 'true');
CALL save();
CALL infer('{customer/iban, customer/name}');
CALL edit('{bindings,0,disable}', NULL);
CALL test_then_save();
TABLE summary;

-- No policy lets an excluded value through.
CALL nested_scene(hiding(policy => 'abort'));
CALL edit('{bindings,0,backfill}', '1');
CALL reset();
CALL infer('{customer/iban, customer/name}');
TABLE summary;

-- Inference alone knows the parent, which first comes without the child.
CALL scene(ARRAY[hiding(depth => '2')], '{customer/iban, customer/name}');
CALL reset();
CALL infer('{customer:object}');
CALL act(story.infer('acme/orders', '{customer/iban, customer/name}', forget => true));
CALL rest();
TABLE summary;

-- A copy of the task that was made in between excludes the parent too.
CALL nested_scene(hiding());
CALL reset();
CALL act(story.given('acme/copy', story.live('acme/warehouse')));
CALL infer('{customer/iban, customer/name}');
SELECT * FROM summary WHERE task = 'acme/copy';

-- Two excluded children that return one after the other cost no further backfill.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{customer/iban, customer/pin}')],
		   '{customer/iban, customer/name, customer/pin}', with_customer());
CALL reset();
CALL infer_unbuilt('{customer/iban, customer/name}');
CALL infer('{customer/pin}');
TABLE summary;

-- A parent that comes back as a string can hide no child, and is a column.
CALL scene(ARRAY[hiding()], '{customer/iban, customer/name}');
CALL reset();
CALL infer('{customer}');
TABLE ending;

-- In a draft whose fields cannot be predicted, a parent stays excluded.
CALL nested_scene(hiding());
CALL reset();
CALL act(story.edit('acme/orders', '{readSchema,allOf,2}', '{"$ref": "https://schemas.example/order"}'));
CALL edit_host();
SELECT story.submit(dry_run => true) AS test \gset
SELECT exclude FROM story.bindings_of(story.drafted('acme/warehouse'));

-- A binding that is disabled has nothing in "held", so its parent goes until it is enabled again.
CALL nested_scene(hiding());
CALL reset();
CALL edit('{bindings,0,disable}', 'true');
CALL save();
SELECT exclude, held_in(story.live(task)) FROM story.bindings;
CALL edit('{bindings,0,disable}', NULL);
CALL save();
SELECT exclude, held_in(story.live(task)) FROM story.bindings;

-- A new table name costs the parent only its name in "held", which the history need not explain again.
CALL edit('{bindings,0,resource,table}', '"renamed"');
CALL save();
SELECT exclude, held_in(story.live(task)), latest_word() FROM story.bindings;

-- A pause owes a parent, which a backfill has taken out of the table by its end.  So it needs no word.
CALL nested_scene(hiding());
CALL pause();
CALL reset();
CALL infer('{customer/name}');
CALL edit('{bindings,0,backfill}', '2');
CALL save();
CALL resume();
CALL sweep();
SELECT exclude, history_quotes('no longer has to be excluded') FROM story.bindings;

-- A pause owes a parent, and its user then requires it.  What the user says wins.
CALL nested_scene(hiding());
CALL pause();
CALL reset();
CALL edit('{bindings,0,fields,require}', '{"customer": {}}');
CALL save();
CALL resume();
CALL sweep();
SELECT require, exclude, held_in(story.live(task)) FROM story.bindings;
