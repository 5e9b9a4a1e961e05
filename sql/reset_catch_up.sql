\i test/flow/scenes/resets.sql
-- While flowrules is paused it edits nothing.  Afterwards a sweep puts each entry where it belongs.

-- A draft with a held entry is committed during the pause, and the agent deletes the exclusion.
CALL scene();
CALL draft_reset();
SELECT story.submit() AS save \gset
SELECT flowrules.pause();
SELECT * FROM story.await(:'save');
SELECT flowrules.resume();
TABLE holds;
TABLE sweep;
TABLE sweep;
CALL infer();
TABLE summary;

-- Its dry run ends during the pause: the sweep gives the draft back.
CALL scene();
CALL draft_reset();
SELECT story.snapshot(), story.submit(dry_run => true) AS test \gset
SELECT flowrules.pause();
SELECT * FROM story.await(:'test');
SELECT flowrules.resume();
SELECT * FROM story.changes();
TABLE sweep;
SELECT * FROM story.changes();

-- A sweep leaves the lifts of a queued publication alone, and forgets those of a deleted draft.
SELECT story.submit(dry_run => true) AS test \gset
TABLE sweep;
TABLE story.drafts;
SELECT flowrules.pause();
SELECT status, story.discard() FROM story.await(:'test');
SELECT flowrules.resume();
TABLE sweep;
TABLE summary;

-- The user tests and saves during the pause, so the Save carries the lifts of the Test.
CALL scene();
CALL draft_file(ARRAY[orders(backfill => 1)]);
CALL draft_reset();
SELECT story.submit(dry_run => true) AS test \gset
SELECT flowrules.pause();
SELECT status FROM story.await(:'test');
CALL save();
SELECT flowrules.resume();
TABLE sweep;
CALL infer();
TABLE summary;

-- The fields return during the pause.  Builds 3 and 4 are the stock host's; both entries then go back.
CALL scene_on_hold();
SELECT flowrules.pause();
CALL infer('{note}');
CALL infer();
SELECT flowrules.resume();
TABLE sweep;
SELECT story.rest();
TABLE summary;

-- The user removes a returning entry during the pause.  The sweep does not put it back.
CALL scene_on_hold();
CALL infer_unbuilt();
SELECT flowrules.pause();
CALL edit('{bindings,0,fields,require}', NULL);
CALL save();
SELECT flowrules.resume();
TABLE sweep;
TABLE summary;

-- The first real schema comes during the pause, and then a second reset during another.
CALL scene_on_hold();
SELECT flowrules.pause();
CALL infer('{note}');
SELECT flowrules.resume();
TABLE sweep;
TABLE holds;
SELECT flowrules.pause();
CALL reset();
SELECT flowrules.resume(), flowrules.set_grace('', '0');
TABLE sweep;
TABLE holds;

-- An exclusion's field has returned in a pause, and the task is built already.  The hold still closes.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL reset();
SELECT flowrules.pause() \gset
CALL infer();
SELECT flowrules.resume() \gset
SELECT action, field FROM sweep;
SELECT story.rest();
SELECT field, state FROM holds;

-- A spec with "held" is published while flowrules is detached.  The first sweep after attach() finds it.
CALL scene_on_hold();
SELECT story.live('acme/warehouse') AS pulled \gset
SELECT flowrules.detach(force => true) \gset
SELECT story.given('acme/warehouse', :'pulled') \gset
SELECT flowrules.attach() \gset
SELECT action, field FROM sweep;
CALL infer();
SELECT require, held_in(story.live(task)) FROM story.bindings;

-- So does another detach(), which leaves no "held".
CALL scene_on_hold();
SELECT flowrules.detach(force => true) \gset
SELECT story.given('acme/warehouse', :'pulled') \gset
SELECT flowrules.attach(), flowrules.detach(force => true) \gset
SELECT require, held_in(story.live(task)) FROM story.bindings;
SELECT flowrules.attach() \gset

-- Nor does it leave a hold open for an entry that mode off has passed over.
SELECT story.tenant('other'), story.share('acme/', 'other/') \gset
CALL scene(ARRAY[story.reads('acme/orders')], '{note, tax_id}');
CALL add_reader('other/warehouse', story.reads('acme/orders', exclude => '{note, tax_id}'));
CALL reset();
CALL infer('{note}');
SELECT flowrules.set_mode('', 'off') \gset
CALL draft_reset();
SELECT status FROM story.publish();
SELECT flowrules.set_mode('', NULL), flowrules.detach(force => true) \gset
SELECT field, state FROM holds ORDER BY 1;
