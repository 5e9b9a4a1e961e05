\i test/flow/scenes/reset_users.sql
-- A task can be copied or renamed during a hold, and a column excluded in the reset that purges it.

-- Long after a reset forgot tax_id, the live model is published under a second name.
CALL scene_on_hold();
CALL infer('{total:number}');
CALL act(story.draft('acme/copy', story.live('acme/warehouse')));
CALL test_then_save();
CALL infer();
SELECT * FROM ending WHERE task = 'acme/copy';

-- A file has the held requirement too.
CALL scene_on_hold();
CALL act(story.draft('acme/copy', story.materialization(ARRAY[orders()])));
CALL test_then_save();
CALL infer();
SELECT * FROM ending WHERE task = 'acme/copy';

-- So may a second binding of the same task.
CALL scene_on_hold();
CALL edit('{bindings,1}', orders(into_table => 'twin'));
CALL test_then_save();
CALL infer();
SELECT * FROM ending WHERE binding = 'twin';

-- One publication deletes the task and creates another: the entries go with the binding.
CALL scene_on_hold();
CALL act(story.draft('acme/renamed', story.live('acme/warehouse')), story.draft('acme/warehouse', NULL));
CALL test_then_save();
SELECT materialization, field, state FROM holds;
CALL infer();
TABLE ending;

-- Likewise if the new name sorts last, and the same draft brings the fields back.
CALL scene_on_hold();
CALL act(story.draft('acme/zoo', story.live('acme/warehouse')), story.draft('acme/warehouse', NULL),
		 story.infer('acme/orders', '{total:number, tax_id}'), story.draft_live('acme/orders'));
CALL test_then_save();
TABLE ending;

-- Another tenant's holds vouch for nothing, and a typo is still a typo.
CALL scene_on_hold();
CALL act(story.draft('other/copy', story.materialization(ARRAY[orders()])));
SELECT test_and_save();
CALL act(story.discard());
CALL act(story.draft('acme/copy', story.put(story.live('acme/warehouse'), '{bindings,0,fields,exclude,1}', '"typo"')));
SELECT test_and_save();

-- The reset that purges a column may exclude it, from the dashboard or from a file.
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL draft_reset();
CALL edit('{bindings,0,fields,exclude}', '["tax_id"]');
CALL test_then_save();
CALL infer();
TABLE summary;

CALL scene(ARRAY[story.reads('acme/orders')]);
CALL draft_reset();
CALL draft_file(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL test_then_save();
CALL infer();
TABLE summary;

-- But not a column that never was.
CALL draft_reset();
CALL edit('{bindings,0,fields,exclude,1}', '"typo"');
SELECT test_and_save();
