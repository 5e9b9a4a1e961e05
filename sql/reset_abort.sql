\i test/flow/scenes/reset_users.sql
-- Policy abort refuses a reset, with true errors only.  accept_reset() lets one through.

CREATE VIEW consents AS SELECT materialization FROM flowrules._consents;

-- No error speaks of total, and the advice works in the same draft.
CALL scene(policy => 'abort');
CALL draft_reset();
SELECT test_and_save();
SELECT flowrules.accept_reset('acme/warehouse') \gset
SELECT outcome, field FROM flowrules.preview_reset('{acme/orders}');
SELECT status FROM story.test();
TABLE consents;
CALL test_then_save();
TABLE consents;
SELECT latest_word();
CALL infer();
TABLE ending;
SELECT story.get(story.live('acme/warehouse'), '{onIncompatibleSchemaChange}') AS policy;

-- The commit has used it up.
CALL draft_reset();
SELECT status FROM story.publish();

-- It can be withdrawn, and it expires.
SELECT flowrules.accept_reset('acme/warehouse'), flowrules.accept_reset('acme/warehouse', '0') \gset
SELECT status FROM story.publish();
SELECT flowrules.accept_reset('acme/warehouse', '1 microsecond') \gset
SELECT status FROM story.publish();
CALL sweep();
TABLE consents;

-- Neither an ordinary publication nor a failed one uses it.
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL edit_host('other draft');
CALL save('other draft');
CALL act(story.draft('acme/broken', story.materialization(ARRAY[story.reads('acme/nothing')])));
SELECT status FROM story.publish();
TABLE consents;

-- It raises only the abort bindings of the collections that are reset, and each of them once.
CALL scene(ARRAY[orders('abort'), orders('abort', into_table => 'twin'), orders(into_table => 'plain')]);
CALL add_collection('acme/users');
CALL edit('{bindings,3}', story.reads('acme/users', policy => 'abort'));
CALL save();
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL draft_reset();
CALL test_then_save();
SELECT resource, backfill FROM story.running;

-- A binding with no entry at all, and a file.
CALL scene(ARRAY[story.reads('acme/orders', policy => 'abort')]);
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL draft_reset();
CALL test_then_save();
SELECT resource, backfill FROM story.running;

CALL scene(ARRAY[orders('abort')]);
CALL draft_reset();
CALL draft_file(ARRAY[orders('abort')]);
SELECT test_and_save();
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL test_then_save();
CALL infer();
TABLE ending;

-- It acts only in a draft whose user may edit the task.  Another tenant's reader does not stop the
-- reset, and fails to build until its owner backfills it.
CALL scene();
CALL add_reader('other/warehouse', orders('abort'));
SELECT flowrules.accept_reset('other/warehouse') \gset
CALL draft_reset();
CALL test_then_save();
SELECT task, backfill FROM story.bindings;
SELECT name FROM story.failing;
SELECT detail FROM reasons;
TABLE consents;
CALL act(story.edit('other/warehouse', '{bindings,0,backfill}', '1'));
CALL test_then_save();
CALL infer();
SELECT * FROM ending WHERE task = 'other/warehouse';

-- With a new key no counter helps, and the advice says so.
CALL scene(policy => 'abort');
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL act(story.draft('acme/orders', story.put(story.collection(key => 'order_id'), '{reset}', 'true')));
SELECT test_and_save();
CALL edit('{onIncompatibleSchemaChange}', '"backfill"');
CALL test_then_save();

-- In mode observe it does nothing.
CALL scene(ARRAY[story.reads('acme/orders', policy => 'abort')]);
SELECT flowrules.accept_reset('acme/warehouse'), flowrules.set_mode('', 'observe') \gset
CALL draft_reset();
SELECT status FROM story.publish();

SELECT flowrules.accept_reset('acme/orders');
SELECT flowrules.set_mode('', NULL) \gset

-- The field returns with another type, so the task fails once more.  A second consent mends it.
CALL scene_on_hold('abort');
CALL infer('{total}');
SELECT field, state FROM holds ORDER BY 1;
SELECT item, in_sentences(detail) FROM flowrules.status() WHERE NOT ok;
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL rest();
TABLE ending;
SELECT item FROM flowrules.status() WHERE NOT ok;
TABLE consents;

-- A consent does not pass to a new task of the same name.
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL act(story.given('acme/warehouse', NULL));
TABLE consents;

-- An edit after a reset, and a table that is new at one, need no consent and use none.
CALL scene_on_hold('abort');
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL edit_host();
CALL save();
SELECT resource, backfill FROM story.bindings;
CALL edit('{bindings,0}', story.reads('acme/orders', policy => 'abort', into_table => 'new'));
CALL reset();
SELECT resource, backfill FROM story.bindings;
TABLE consents;

-- An exclusion that returns beside the re-typed field does not add to the backfill.
CALL scene_on_hold('abort');
CALL infer('{total, tax_id}');
SELECT flowrules.accept_reset('acme/warehouse') \gset
CALL rest();
SELECT action, field FROM flowrules.events WHERE action IN ('accepted', 'backfilled');

-- Nor does a consent act in mode observe on a binding that has a hold from before.
CALL scene_on_hold('abort');
SELECT flowrules.accept_reset('acme/warehouse'), flowrules.set_mode('', 'observe') \gset
CALL draft_reset();
SELECT status FROM story.publish();
