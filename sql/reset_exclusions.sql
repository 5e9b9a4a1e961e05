\i test/flow/scenes/resets.sql
-- An excluded field is in no build, whatever happens between its reset and its return.

-- With no requirement beside it, the draft needs no edit.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id, ssn}')], fields => '{total, tax_id, ssn}');
CALL reset();
TABLE summary;

-- The agent deletes the exclusions at every touch.  The model, its id and the history do not
-- change by a byte, and no controller has anything left to do.
SELECT story.snapshot();
SELECT story.touch('acme/warehouse'), story.rest() FROM generate_series(1, 3);
SELECT * FROM story.changes();
TABLE events;

-- The fields return one at a time, and the exclusions keep their order.
CALL infer('{total, ssn}');
CALL infer('{tax_id}');
TABLE summary;
TABLE history;

-- The binding is disabled before the reset, and enabled before the field returns.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL edit('{bindings,0,disable}', 'true');
CALL save();
CALL reset();
CALL edit('{bindings,0,disable}', 'false');
CALL save();
CALL infer();
TABLE summary;

-- The same for the whole task, enabled by a file without _meta.path.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL edit('{shards}', '{"disable": true}');
CALL save();
CALL reset();
CALL draft_file(ARRAY[story.reads('acme/orders', exclude => '{tax_id}', backfill => 1)]);
CALL save();
CALL infer();
TABLE summary;

-- The binding is disabled during the hold, and enabled after the return.
CALL scene_on_hold();
CALL edit('{bindings,0,disable}', 'true');
CALL save();
CALL infer();
CALL edit('{bindings,0,disable}', 'false');
CALL save();
TABLE summary;

-- An exclusion that the user leaves out stays out: in the draft of the reset, and later.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id, ssn, dob}')], fields => '{tax_id, ssn, dob}');
CALL draft_reset();
CALL edit('{bindings,0,fields,exclude}', '["tax_id", "ssn"]');
CALL save();
CALL edit('{bindings,0,fields,exclude}', '["tax_id"]');
CALL save();
CALL infer('{tax_id, ssn, dob}');
TABLE summary;

-- Inference prunes the field without any reset, and sees it again.
CALL scene();
SELECT story.infer('acme/orders', '{total:number}', forget => true), story.rest();
CALL infer();
TABLE summary;

-- Without inference a person or a discover may bring the field back, so the exclusion stays too.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')],
		   collection => story.collection('{tax_id}', inferred => false));
SELECT story.draft('acme/orders', story.collection(inferred => false));
CALL reset();
TABLE summary;
