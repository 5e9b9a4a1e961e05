\i test/flow/scenes/resets.sql
-- However a reset starts, total returns with its config and tax_id is never selected.

-- A controller resets the collection, without any draft, because its key changed.
CALL scene();
CALL reset_by_controller();
CALL infer();
TABLE summary;

-- A reader of another tenant is never put in the draft.  It is amended at the commit.
CALL scene();
SELECT story.tenant('beta'), story.share('acme/', 'beta/');
CALL add_reader('beta/lake', orders());
CALL draft_reset();
SELECT story.submit() AS publication \gset
TABLE story.drafts;
SELECT * FROM story.await(:'publication');
SELECT story.rest();
CALL infer();
SELECT * FROM summary WHERE task = 'beta/lake';

-- A derived collection is reset, and so is its source.
CALL scene();
CALL add_collection('acme/rollup', model => story.derived('acme/orders'));
CALL edit('{bindings,1}', story.reads('acme/rollup', require => '{"total": {"DDL": "numeric"}}'));
CALL save();
CALL draft_reset('acme/rollup');
CALL reset();
CALL infer(collection => 'acme/rollup');
CALL infer();
TABLE summary;

-- A second reset during a hold stops the clock and opens no second hold.
CALL scene_on_hold();
CALL infer('{note}');
TABLE holds;
CALL reset();
TABLE holds;
CALL infer();
TABLE summary;

-- A second reset between the return and its build: from the dashboard, then by a controller.
CALL scene_on_hold();
CALL infer_unbuilt();
CALL reset();
TABLE holds;
CALL infer();
TABLE summary;

CALL scene();
CALL add_source();
CALL reset();
CALL infer_unbuilt();
SELECT story.auto_discover('acme/source');
TABLE holds;
CALL infer();
TABLE summary;

-- A reset after the return is a new hold.
CALL scene_on_hold();
CALL infer();
CALL reset();
CALL infer();
TABLE summary;

-- A binding that was disabled at the reset is enabled before the first schema: it is held then.
CALL scene(ARRAY[orders(disable => true)]);
CALL reset();
CALL edit('{bindings,0,disable}', 'false');
CALL save();
CALL infer();
TABLE summary;

-- So it is after the first schema, while the field is still missing.
CALL scene(ARRAY[orders(disable => true)]);
CALL reset();
CALL infer('{tax_id}');
CALL edit('{bindings,0,disable}', 'false');
SELECT * FROM story.publish();
CALL infer();
TABLE summary;
