\i test/flow/scenes/resets.sql
-- A required field that never returns leads to the binding's onIncompatibleSchemaChange, once.

-- The clock starts at the first real schema, and runs for the grace period of the longest prefix.
CALL scene_on_hold();
SELECT flowrules.set_grace('', '0');
TABLE sweep;
SELECT flowrules.set_grace('', NULL);
CALL infer('{note}');
TABLE sweep;
SELECT field, round(extract(epoch FROM due_at - now()) / 3600) AS due_in_hours FROM flowrules.holds ORDER BY 1;
SELECT flowrules.set_grace('', '0'), flowrules.set_grace('acme/', '5 hours');
TABLE sweep;
SELECT field, round(extract(epoch FROM due_at - now()) / 3600) AS due_in_hours FROM flowrules.holds ORDER BY 1;
SELECT flowrules.set_grace('acme/', NULL);

-- backfill: the reset has backfilled the binding already, so only the history's last word changes.
SELECT story.snapshot();
TABLE sweep;
TABLE sweep;
SELECT * FROM story.changes();
-- A file that still has the entry does not start the clock again, and a lapsed entry returns.
CALL draft_file(ARRAY[orders(backfill => 1)]);
CALL save();
TABLE sweep;
CALL infer();
TABLE summary;

-- disableBinding, the binding's value before the task's.  The other binding keeps its exclusion.
-- Here and below the user raises the counter, or the agent would disable at the reset itself.
CALL scene(ARRAY[orders('disableBinding'), orders('backfill', into_table => 'copy')], policy => 'disableTask');
CALL edit('{bindings,0,backfill}', '1');
CALL reset();
CALL infer('{note}');
TABLE sweep;
TABLE sweep;
SELECT story.rest();
TABLE sweep;
CALL infer();
TABLE summary;

-- disableTask, taken from the task.  When the field is back the user only has to enable it.
CALL scene(policy => 'disableTask');
CALL edit('{bindings,0,backfill}', '1');
CALL reset();
CALL infer('{note}');
TABLE sweep;
SELECT story.rest();
TABLE sweep;
TABLE summary;
CALL infer();
CALL edit('{shards,disable}', 'false');
CALL save();
TABLE summary;

-- That stops the other bindings too, so none of them holds anything.
CALL scene(ARRAY[orders('disableTask'), orders('backfill', into_table => 'copy')]);
CALL edit('{bindings,0,backfill}', '1');
CALL reset();
CALL infer('{note}');
TABLE sweep;
SELECT resource, require, held_in(story.live('acme/warehouse'), n - 1)
FROM story.bindings_of(story.live('acme/warehouse'));

-- abort: builds fail, and so do the user's drafts, until the field returns ...
CALL scene_on_hold('abort');
CALL infer('{note}');
TABLE sweep;
SELECT story.rest();
TABLE sweep;
TABLE summary;
CALL edit('{bindings,0,fields,recommended}', '1');
SELECT * FROM story.test();
CALL infer();
TABLE summary;

-- ... or the user removes the entry.
CALL scene_on_hold('abort');
CALL infer('{note}');
TABLE sweep;
CALL edit('{bindings,0,fields,require}', NULL);
CALL save();
CALL infer();
TABLE summary;

-- Nor can the user hold it again, by carrying it in "held".
CALL scene_on_hold('abort');
SELECT story.live('acme/warehouse') AS pulled \gset
CALL infer('{note}');
TABLE sweep;
SELECT story.draft('acme/warehouse', :'pulled');
SELECT * FROM story.publish();

-- Another reset puts an aborted entry back on hold.
CALL scene_on_hold('abort');
CALL infer('{note}');
TABLE sweep;
CALL edit('{bindings,0,backfill}', '2');
CALL reset();
TABLE summary;

-- Disabling takes no publication, so a tenant that has left support is served too.  A secret
-- that is rotated before the build stays.
CALL scene_on_hold('disableBinding');
CALL infer('{note}');
DELETE FROM user_grants WHERE user_id = story.user_id('support@estuary.dev');
SELECT count(*) AS publications FROM publications \gset
TABLE sweep;
SELECT count(*) - :publications AS new_publications FROM publications;
TABLE holds;
CALL edit('{endpoint,connector,config}', '{"secret": "new"}');
CALL save();
TABLE sweep;
SELECT story.get(story.live('acme/warehouse'), '{endpoint,connector,config}') AS config;
TABLE summary;

-- A touch that was under way overwrites the disabling, which is done again.
CALL scene_on_hold('disableTask');
CALL infer('{note}');
SELECT agent.load_touch('acme/warehouse') AS build \gset
SELECT agent.validate(:build);
TABLE sweep;
SELECT agent.commit(:build), story.rest();
TABLE summary;

-- An edit that changes the policy overwrites it during a pause.  The entry then fails the task.
CALL scene_on_hold('disableBinding');
CALL infer('{note}');
CALL edit('{bindings,0,onIncompatibleSchemaChange}', '"backfill"');
SELECT agent.load(story.submit()) AS build \gset
SELECT agent.validate(:build);
TABLE sweep;
SELECT flowrules.pause();
SELECT agent.commit(:build);
SELECT flowrules.resume();
TABLE sweep;
TABLE holds;

-- Its members stand where Flow writes them, so the build that follows moves no byte.
CALL scene_on_hold('disableBinding');
CALL infer('{note}');
SELECT story.touch('acme/warehouse'), (SELECT count(*) FROM flowrules.sweep()) AS events;
SELECT story.live('acme/warehouse')::text = as_agent_writes(story.live('acme/warehouse')) AS as_flow_writes;

-- A binding that the user has disabled does not get the whole task disabled.
CALL scene(ARRAY[orders(), story.reads('acme/orders', recommended => 'false', into_table => 'keys')], policy => 'disableTask');
CALL edit('{bindings,0,backfill}', '1');
CALL edit('{bindings,1,backfill}', '1');
CALL reset();
CALL edit('{bindings,0,disable}', 'true');
CALL save();
CALL infer('{note}');
TABLE sweep;
-- The policy applies once it runs again.
CALL edit('{bindings,0,disable}', 'false');
CALL save();
TABLE sweep;

-- No policy applies to a disabled binding, even if a pause has kept its hold from noting that.
CALL scene_on_hold('disableTask');
CALL infer('{note}');
SELECT flowrules.pause() \gset
CALL edit('{bindings,0,disable}', 'true');
CALL save();
SELECT flowrules.resume() \gset
SELECT flowrules.set_grace('', '0') \gset
SELECT action, field FROM sweep;
SELECT field, state, due_at FROM flowrules.holds ORDER BY 1;

-- Nor while the collection has no built spec to say that the field is missing.
CALL scene_on_hold();
CALL infer('{note}');
UPDATE live_specs SET built_spec = NULL WHERE catalog_name = 'acme/orders';
SELECT flowrules.set_grace('', '0') \gset
SELECT count(*) AS actions FROM sweep;
SELECT field, state FROM holds ORDER BY 1;
