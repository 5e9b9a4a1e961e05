\i test/flow/scenes/reset_users.sql
-- A draft changes after the agent has loaded it, so the commit is of a version that is gone.

CREATE VIEW entries AS
SELECT resource, require, exclude, held_in(model, n - 1), backfill
FROM story.live('acme/warehouse') model, story.bindings_of(model);

-- The draft changes while a renamed table is built, so that no binding matches.  The commit is refused.
CALL scene_on_hold();
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
SELECT story.submit() AS save \gset
SELECT agent.load(:'save') AS build \gset
CALL edit('{bindings,0,resource,table}', '"orders_v3"');
SELECT agent.finish(:build);
SELECT in_sentences(errors) FROM story.outcome(:'save');
TABLE entries;

-- It is not refused if the binding with the entries is still there, and the other is new.
CALL scene_on_hold();
CALL edit('{bindings,1}', story.reads('acme/orders', into_table => 'orders_v2'));
SELECT story.submit() AS save \gset
SELECT agent.load(:'save') AS build \gset
CALL edit('{bindings,1,resource,table}', '"orders_v3"');
SELECT agent.finish(:build);
TABLE entries;

-- Nor if a disabled binding takes its place, since the agent drops nothing from that.
CALL scene_on_hold();
CALL edit('{bindings,0}', story.reads('acme/orders', into_table => 'orders_v2', disable => true));
SELECT story.submit() AS save \gset
SELECT agent.load(:'save') AS build \gset
CALL edit('{bindings,0,resource,table}', '"orders_v3"');
SELECT agent.finish(:build);
TABLE entries;

-- A new binding brings its own "held", and leaves the draft while it is built.  The agent drops
-- that entry, which no spec has any longer, and the commit is refused.
CALL scene_on_hold();
CALL edit('{bindings,1}', story.put(story.reads('acme/orders', into_table => 'twin'),
									'{resource,_meta}', '{"held":{"require":{"total":{}}}}'));
SELECT story.submit() AS save \gset
SELECT agent.load(:'save') AS build \gset
CALL edit('{bindings,1}', NULL);
SELECT story.submit() AS again \gset
SELECT agent.finish(:build);
TABLE entries;

-- The agent drops the "held" of a binding that is pasted and given another table.
CALL scene(ARRAY[story.reads('acme/orders', '{"total": {}}')]);
CALL reset();
CALL paste();
CALL save_across($$CALL edit('{bindings,1}', NULL)$$);
TABLE entries;

-- And its exclusion of a missing field, which Prepare had no reason to move.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL reset();
CALL paste();
CALL save_across($$CALL edit('{bindings,1}', NULL)$$);
TABLE entries;

-- That needs no reset, if the binding reads a collection that lacks the field.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL add_collection('acme/refunds', '{note}');
CALL paste('acme/refunds');
CALL save_across($$CALL edit('{bindings,1}', NULL)$$);
TABLE entries;

-- Nothing is at stake if that collection has the field.
CALL infer(collection => 'acme/refunds');
CALL paste('acme/refunds');
CALL save_across($$CALL edit('{bindings,1}', NULL)$$);
TABLE entries;

-- A binding is still in the draft, but without an entry that it was submitted with.  Nobody has
-- saved that removal.
CALL scene_on_hold();
CALL edit_host();
CALL save_across($$CALL edit('{bindings,0,fields,exclude}', NULL)$$);
TABLE entries;

-- The same for a task that has no hold yet, and that Prepare had no reason to edit.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL draft_reset();
CALL edit_host();
CALL save_across($$CALL edit('{bindings,0,fields,exclude}', NULL)$$);
TABLE entries;

-- Nor is an entry published that has joined the draft unsaved.
CALL scene_on_hold();
CALL edit_host();
CALL save_across($$CALL edit('{bindings,0,fields,exclude}', '["tax_id", "total"]')$$);
TABLE entries;

-- Or one with other settings.
CALL edit('{bindings,0,fields,exclude}', '["tax_id"]');
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
CALL save_across($$CALL edit('{bindings,0,resource,_meta,held,require,total}', '{}')$$);
TABLE entries;

-- Or another binding has taken its table's name.
CALL scene_on_hold();
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
CALL save_across($$CALL edit('{bindings,0,resource,table}', '"orders"');
	CALL edit('{bindings,1}', story.reads('acme/orders', into_table => 'orders_v2'))$$);
TABLE entries;

-- A reader that the agent backfills is in no draft.  It gets nothing of a binding that was removed
-- earlier in a pause.
CALL scene(ARRAY[story.reads('acme/orders'),
				 story.reads('acme/orders', exclude => '{tax_id}', into_table => 'twin')]);
CALL pause();
CALL reset();
CALL edit('{bindings,1}', NULL);
CALL save();
CALL resume();
CALL reset();
TABLE entries;

-- A version that was written after the submission is on no record.  It could have had any entry
-- of the live task...
CALL scene(ARRAY[story.reads('acme/orders', '{"total": {}}')]);
CALL reset();
CALL edit_host();
SELECT story.submit() AS save \gset
CALL paste();
SELECT agent.load(:'save') AS build \gset
CALL edit('{bindings,1}', NULL);
SELECT agent.finish(:build);

-- ...or any that Prepare has lifted for a later Test.
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL draft_reset();
CALL edit_host();
SELECT story.submit() AS save \gset
CALL paste();
CALL edit('{bindings,1,fields,exclude}', '["tax_id"]');
SELECT story.submit(dry_run => true) AS test \gset
SELECT agent.load(:'save') AS build \gset
CALL edit('{bindings,1}', NULL);
SELECT agent.finish(:build);

-- In such a version, a binding that is live may have taken the place of another...
CALL scene(ARRAY[orders(), story.reads('acme/orders', into_table => 'twin')]);
CALL reset();
CALL edit_host();
SELECT story.submit() AS save \gset
CALL edit('{bindings,1}', NULL);
CALL edit('{bindings,0,resource,table}', '"twin"');
CALL save_across($$SELECT story.undraft('acme/warehouse')$$, :'save');

-- ...or a new one may be in the draft under another name.
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL edit_host();
SELECT story.submit() AS save \gset
CALL edit('{bindings,1}', story.put(story.reads('acme/orders', into_table => 'twin'),
									'{resource,_meta}', '{"held":{"require":{"promo":{}}}}'));
CALL save_across($$CALL edit('{bindings,1,resource,table}', '"twin_v2"')$$, :'save');

-- ...or a renamed one may have lost its exclusion just before its policy disabled it.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')], policy => 'disableBinding');
CALL edit_host();
SELECT story.submit() AS save \gset
CALL draft_reset();
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
CALL save_across($$CALL edit('{bindings,0,resource,table}', '"orders"')$$, :'save');

-- What was submitted is Prepare's copy, and a user's model without an entry takes its place.
CALL scene();
CALL draft_reset();
CALL save_across($$CALL edit('{bindings,0,fields,exclude}', NULL)$$);

-- The agent builds that copy with its table renamed.  By the commit, a second submission has put the
-- lifted requirement back under "fields".  The renamed table gets it all the same.
CALL scene(ARRAY[story.reads('acme/orders', '{"total": {}}')]);
CALL draft_reset();
SELECT story.submit() AS save \gset
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
CALL save_across($$SELECT story.edit('acme/orders', '{writeSchema,properties,total}', '{"type":"number"}'),
	story.submit()$$, :'save');
TABLE entries;

-- A task joins the draft with two tables swapped, after the agent has built the live one.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}'),
				 story.reads('acme/orders', into_table => 'twin')]);
CALL draft_reset();
CALL save_across($$CALL edit('{bindings,0,resource,table}', '"twin"');
	CALL edit('{bindings,1,resource,table}', '"orders"')$$);

-- In a pause the exclusion stays, although that model has the opposite entry.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL pause();
CALL draft_reset();
CALL save_across($$CALL edit('{bindings,0,fields}', '{"require":{"tax_id":{}},"recommended":true}')$$);
CALL resume();
CALL sweep();
TABLE entries;

-- A pause refuses nothing, but records a submission too.  So a pasted binding gets its original's
-- entry, and not the opposite one of a neighbour.
CALL scene(ARRAY[story.reads('acme/orders', '{"total": {}}'),
				 story.reads('acme/orders', exclude => '{total}', into_table => 'neighbour')]);
CALL reset();
CALL pause();
CALL edit('{bindings,2}', story.get(story.live('acme/warehouse'), '{bindings,0}'));
CALL edit('{bindings,2,resource,table}', '"twin"');
CALL save_across($$CALL edit('{bindings,2}', NULL)$$);
CALL resume();
CALL sweep();
TABLE entries;

-- But a copy that a Test has left in the draft is no user's edit, and makes no editor stale.
CALL scene_on_hold();
SELECT last_pub_id AS before FROM live_specs WHERE catalog_name = 'acme/warehouse' \gset
CALL act(story.edit('acme/orders', '{writeSchema,properties,total}', '{"type":"number"}'));
SELECT story.submit(dry_run => true) AS test \gset
CALL pause();
SELECT story.submit() AS save \gset
CALL resume();
SELECT (story.await(:'test')).status AS test, (story.await(:'save')).status AS save;
SELECT last_pub_id = :'before' AS keeps_its_id FROM live_specs WHERE catalog_name = 'acme/warehouse';

-- The agent drops no requirement from "fields".  So it has built the later version, which lacks id.
CALL scene(ARRAY[story.reads('acme/orders', '{"id": {}, "total": {}}')]);
CALL reset();
CALL edit_host();
SELECT story.submit() AS save \gset
CALL edit('{bindings,0,fields,require}', NULL);
SELECT status FROM story.await(:'save');
TABLE entries;

-- The task leaves the draft, and a second submission adds a copy of the live one in its place.
CALL scene(ARRAY[story.reads('acme/orders', '{"total": {}}')]);
CALL draft_reset();
CALL edit('{bindings,1}', story.reads('acme/orders', exclude => '{tax_id}', into_table => 'twin'));
CALL save_across($$SELECT story.undraft('acme/warehouse'), story.submit()$$);
TABLE entries;

-- It is still a user's model after that second submission.  So a return has it refused, where a
-- rewind would take the raised counter back.
CALL scene(ARRAY[story.reads('acme/orders', '{"total": {}}')]);
CALL reset();
CALL edit('{bindings,0,backfill}', '5');
CALL save_across($$SELECT story.undraft('acme/warehouse'), story.submit(); CALL infer_unbuilt()$$);

-- What an earlier Test had in the draft does not count.  First, Prepare's copy of a requirement
-- that a colleague has removed since.
CALL scene(ARRAY[story.reads('acme/orders', '{"total": {}}')]);
CALL draft_reset();
SELECT status FROM story.test();
CALL edit('{bindings,0,fields,require}', NULL, 'colleague');
CALL save('colleague');
CALL save();
TABLE entries;

-- Second, a new exclusion that its user has taken out of the draft again, with the task.
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL draft_reset();
CALL edit('{bindings,0,fields,exclude}', '["tax_id"]');
SELECT status FROM story.test();
CALL act(story.undraft('acme/warehouse'));
CALL save();
TABLE entries;

-- Both versions of a changed binding have an exclusion, which is released during the build.  The
-- Save is refused as one with a new exclusion, and does not publish without it.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL reset();
CALL edit_host();
CALL save_across($$SELECT agent.transact(
	$do$SELECT flowrules.release('acme/warehouse', 'tax_id')$do$, current_user);
	CALL edit('{bindings,0,backfill}', '7')$$);
TABLE entries;

-- A requirement of a field that exists joins the draft unsaved.  The agent cannot have dropped
-- that, so it has built the submitted version, which stands.
CALL scene_on_hold();
CALL edit_host();
CALL save_across($$CALL edit('{bindings,0,fields,require}', '{"id":{}}')$$);
TABLE entries;

-- If it was submitted too, the agent has built a version in between.  That is not published without it.
CALL scene_on_hold();
CALL edit('{bindings,0,fields,require}', '{"id":{}}');
SELECT story.submit() AS save \gset
CALL edit('{bindings,0,fields,require}', NULL);
CALL save_across($$CALL edit('{bindings,0,fields,require}', '{"id":{}}'); CALL edit_host()$$, :'save');
TABLE entries;

-- But such a version may have had a live requirement under "held", as an old copy does.  So one
-- that is back in the draft, and was not submitted, is in doubt.
CALL scene(ARRAY[orders()]);
CALL edit('{bindings,0,fields,require}', NULL);
SELECT story.submit() AS save \gset
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
CALL edit('{bindings,0,resource,_meta,held}', '{"require":{"total":{}}}');
CALL save_across($$CALL edit('{bindings,0,resource,_meta,held}', NULL);
	CALL edit('{bindings,0,fields,require}', '{"total":{}}')$$, :'save');
TABLE entries;

-- In a pause, an exclusion of a held field joins the draft during the build.  The sweep puts that
-- in the requirement's place, and ends its hold at once.
CALL scene_on_hold();
CALL pause();
CALL edit_host();
CALL save_across($$CALL edit('{bindings,0,fields,exclude}', '["tax_id", "total"]')$$);
CALL resume();
SELECT agent.transact('DO $do$ BEGIN PERFORM flowrules.sweep(); END $do$', current_user);
TABLE entries;
SELECT field, kind, state FROM flowrules.holds ORDER BY field, kind;

-- A Test or a Save leaves no record of what it submitted.
CALL scene_on_hold();
CALL edit_host();
SELECT story.submit(dry_run => true) AS test \gset
SELECT count(*) AS while_queued FROM flowrules._submissions;
SELECT status FROM story.await(:'test');
SELECT count(*) AS after_a_test FROM flowrules._submissions;
CALL save();
SELECT count(*) AS after_a_save FROM flowrules._submissions;

-- If the Test ends during a pause, a sweep sees to that.
SELECT story.draft('acme/warehouse', story.live('acme/warehouse'));
SELECT story.submit(dry_run => true) AS test \gset
CALL pause();
SELECT status FROM story.await(:'test');
CALL resume();
CALL sweep();
SELECT count(*) AS after_a_sweep FROM flowrules._submissions;
