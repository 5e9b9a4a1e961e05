\i test/flow/scenes/resets.sql
-- During a hold the user's own edit wins.  Each story starts with total held and tax_id kept, and
-- ends with both fields back.

-- Another part of the binding changes.
CALL scene_on_hold();
CALL edit('{bindings,0,fields,recommended}', 'false');
CALL edit('{bindings,0,fields,require}', '{"id": {"DDL": "uuid"}}');
CALL save();
CALL infer();
TABLE summary;
SELECT story.get(story.live('acme/warehouse'), '{bindings,0,fields,recommended}') AS recommended;

-- The whole of "fields" goes, and the exclusion with it.  The requirement is under "held".
CALL scene_on_hold();
CALL edit('{bindings,0,fields}', NULL);
CALL save();
CALL infer();
TABLE summary;

-- A new binding of the same collection takes the first place.
CALL scene_on_hold();
CALL edit('{bindings,1}', story.get(story.live('acme/warehouse'), '{bindings,0}'));
CALL edit('{bindings,0}', story.reads('acme/orders', into_table => 'copy'));
CALL save();
CALL infer();
TABLE summary;

-- The binding's table is renamed.
CALL scene_on_hold();
CALL edit('{bindings,0,resource,table}', '"sales"');
CALL save();
CALL infer();
TABLE summary;

-- The binding is removed.  One that is added later under its name starts clean.
CALL scene_on_hold();
CALL edit('{bindings}', '[]');
CALL save();
CALL edit('{bindings,0}', story.reads('acme/orders', backfill => 1));
CALL save();
CALL infer();
TABLE summary;

-- The binding reads another collection, which has a total of its own.
CALL scene_on_hold();
CALL add_collection('acme/refunds');
CALL edit('{bindings,0,source}', '"acme/refunds"');
CALL save();
CALL infer();
TABLE summary;

-- The other collection is waiting after a reset of its own, and the user keeps the exclusion.
CALL scene_on_hold();
CALL add_collection('acme/refunds');
CALL reset('acme/refunds');
CALL edit('{bindings,0,source}', '"acme/refunds"');
CALL save();
CALL infer(collection => 'acme/refunds');
TABLE summary;

-- The field gets a new config.
CALL scene_on_hold();
CALL edit('{bindings,0,fields,require}', '{"total": {"DDL":"text"}}');
CALL save();
TABLE holds;
CALL infer();
TABLE summary;

-- The field gets a new config between its return and the build.
CALL scene_on_hold();
CALL infer_unbuilt();
CALL edit('{bindings,0,fields,require,total}', '{"DDL":"text"}');
CALL save();
TABLE summary;

-- The entry is removed between its return and the build.
CALL scene_on_hold();
CALL infer_unbuilt();
CALL edit('{bindings,0,fields,require}', NULL);
CALL save();
CALL infer('{note}');
TABLE summary;

-- The held field is excluded, and the excluded one is required.
CALL scene_on_hold();
CALL edit('{bindings,0,fields}', '{"recommended": true, "exclude": ["total"], "require": {"tax_id": {"DDL": "text"}}}');
CALL save();
CALL infer();
TABLE summary;

-- The task is deleted, and made again.
CALL scene_on_hold();
SELECT story.draft('acme/warehouse', NULL);
CALL save();
CALL add_reader('acme/warehouse', story.reads('acme/orders'));
CALL infer();
TABLE summary;

-- The collection is deleted, and made again.
CALL scene_on_hold();
CALL edit('{bindings,0,disable}', 'true');
CALL save();
SELECT story.draft('acme/orders', NULL);
CALL save();
CALL add_collection('acme/orders');
TABLE summary;
