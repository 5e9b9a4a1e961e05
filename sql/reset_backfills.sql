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

-- The agent does not backfill a binding without _meta.path, and a draft that is rewritten while it
-- is queued does not get one.  The policy backfills, once for two fields.
CALL scene(ARRAY[story.reads('acme/orders', require => '{"total": {}, "tax_id": {}}')]);
CALL draft_reset();
SELECT story.submit() AS save \gset
CALL draft_file(ARRAY[story.reads('acme/orders')]);
SELECT status FROM story.await(:'save');
CALL infer('{note}');
-- A touch that was validated before the sweep writes the old counter back.
SELECT agent.load_touch('acme/warehouse') AS build \gset
SELECT agent.validate(:build);
TABLE sweep;
SELECT agent.commit(:build), story.rest();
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

-- A second reset declares the held field, so the build that backfilled for it is rewound.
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

-- The user raises the counter, and the model leaves its draft during a build that is rewound.
-- The counter stays raised.
CALL scene_on_hold();
CALL edit('{bindings,0,backfill}', '2');
SELECT story.submit() AS save \gset
SELECT story.edit('acme/orders', '{writeSchema,properties,total}', '{"type": "number"}');
SELECT agent.load(:'save') AS build \gset
SELECT story.undraft('acme/warehouse'), agent.finish(:build), story.rest();
TABLE summary;

-- The same with a second reset, which the user's counter serves too.
CALL scene_on_hold();
CALL edit('{bindings,0,backfill}', '5');
CALL draft_reset();
SELECT story.submit() AS save \gset
SELECT story.edit('acme/orders', '{writeSchema,properties,total}', '{"type": "number"}');
SELECT agent.load(:'save') AS build \gset
SELECT story.undraft('acme/warehouse'), agent.finish(:build), story.rest();
TABLE summary;
