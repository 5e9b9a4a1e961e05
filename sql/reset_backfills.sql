\i test/flow/scenes/resets.sql
-- A reset costs one backfill, whatever happens after it.
SELECT flowrules.set_grace('', '0');

-- The user raises the counter in the same draft; then come a touch, a lapse and the return.
CALL scene();
CALL edit('{bindings,0,backfill}', '1');
CALL reset();
SELECT story.touch('acme/warehouse');
CALL infer('{note}');
TABLE sweep;
CALL infer();
TABLE summary;

-- The hold lapses before the task has been built for the reset.  The backfill is left to that build.
CALL scene();
SELECT story.tenant('beta'), story.share('acme/', 'beta/');
CALL add_reader('beta/lake', orders());
CALL draft_reset();
SELECT status FROM story.publish();
CALL infer_unbuilt('{note}');
TABLE sweep;
SELECT story.rest();
SELECT * FROM summary WHERE task = 'beta/lake';

-- A second reset declares the held field, so its reader is built with the entry at once.
CALL scene_on_hold();
SELECT story.edit('acme/orders', '{writeSchema,properties,total}', '{"type": "number"}');
CALL reset();
TABLE summary;

-- The binding is disabled during a second reset and its grace period, and is backfilled when enabled.
CALL scene_on_hold();
CALL edit('{bindings,0,disable}', 'true');
CALL save();
CALL reset();
SELECT story.touch('acme/warehouse');
CALL infer('{note}');
TABLE sweep;
CALL infer();
CALL edit('{bindings,0,disable}', 'false');
CALL save();
TABLE summary;

-- A Save of the collection brings the field back.  Its reader is built with the entry, so a policy
-- has no cause to act, and the editor that is open still saves.
CALL scene_on_hold('disableTask');
CALL edit('{endpoint,connector,config}', '{"host":"new"}', 'editor');
SELECT story.edit('acme/orders', '{writeSchema,properties,total}', '{"type": "number"}');
CALL save();
CALL save('editor');
TABLE summary;

-- The draft changes after it was prepared, and its task leaves it during the build.  That build
-- lacks the entry, and is its user's, so it is refused.
CALL scene_on_hold();
CALL edit('{bindings,0,backfill}', '2');
SELECT story.submit() AS save \gset
SELECT story.edit('acme/orders', '{writeSchema,properties,total}', '{"type": "number"}');
SELECT agent.load(:'save') AS build \gset
SELECT story.undraft('acme/warehouse'), agent.finish(:build), story.rest();
TABLE summary;

-- A counter at its maximum is not raised, even by consent.
CALL scene(ARRAY[orders('abort')]);
UPDATE live_specs SET spec = story.put(spec, '{bindings,0,backfill}', '4294967295')
WHERE catalog_name = 'acme/warehouse';
SELECT flowrules.accept_reset('acme/warehouse');
CALL draft_reset();
SELECT story.submit() AS save \gset
SELECT story.get(story.drafted('acme/warehouse'), '{bindings,0,backfill}') AS drafted_counter;
