\i test/resets.sql
-- Builds that are under way when an entry goes back.  The agent writes the model that it loaded.

-- A touch is loaded before the return and validated after it.
CALL scene_on_hold();
SELECT agent.load_touch('acme/warehouse') AS build \gset
CALL infer_unbuilt();
SELECT agent.finish(:build) <> 'success' AS failed, story.retry() > 0 AS built_again;
TABLE summary;

-- A touch does not read the collection of a disabled binding, so it overwrites the returning entry.
CALL scene_on_hold();
CALL edit('{bindings,0,disable}', 'true');
CALL save();
SELECT agent.load_touch('acme/warehouse') AS build \gset
SELECT agent.validate(:build);
CALL infer_unbuilt();
SELECT agent.commit(:build);
SELECT require FROM story.bindings;
SELECT story.rest();
TABLE summary;

-- So does a user's draft that disables the binding.  Its user never saw the entry, so it goes back.
CALL scene_on_hold();
CALL edit('{bindings,0,disable}', 'true');
SELECT agent.load(story.submit()) AS build \gset
SELECT agent.validate(:build);
CALL infer_unbuilt();
SELECT agent.commit(:build), story.rest();
TABLE summary;

-- A touch overwrites an aborted entry.
CALL scene_on_hold('abort');
CALL infer('{note}');
SELECT agent.load_touch('acme/warehouse') AS build \gset
SELECT agent.validate(:build), flowrules.set_grace('', '0');
SELECT action FROM flowrules.sweep();
SELECT agent.commit(:build), story.rest();
TABLE summary;

-- A user's edit is validated before the return, and built again after it without the entry.
CALL scene_on_hold();
SELECT story.draft('acme/warehouse', story.put(story.live('acme/warehouse'), '{bindings,0,fields,recommended}', '1'));
SELECT story.submit() AS save \gset
SELECT agent.load(:'save') AS build \gset
SELECT agent.validate(:build);
CALL infer_unbuilt();
SELECT agent.commit(:build), story.rest();
SELECT errors FROM story.outcome(:'save');
TABLE summary;

-- A file's entries were lifted from its draft, and their fields return before the agent loads it.
-- It is refused, gets them back, and passes at the second try.
CALL scene_on_hold();
CALL draft_file(ARRAY[orders(backfill => 1)]);
SELECT story.submit() AS save \gset
CALL infer_unbuilt();
SELECT story.touch('acme/warehouse');
SELECT * FROM story.await(:'save');
CALL save();
TABLE summary;

-- A copy made during the hold is published after the return.  With expect_pub_id it is refused.
CALL scene_on_hold();
SELECT story.draft_live('acme/warehouse', 'checked'), story.draft('acme/warehouse', story.live('acme/warehouse'));
CALL infer();
SELECT status FROM story.publish('checked');
-- Without it, it counts as the user removing the entry.
CALL save();
TABLE summary;

-- The user's removal of both entries is queued when a controller's reset lifts one.  It sticks.
CALL scene();
CALL add_source();
CALL draft_file(ARRAY[story.reads('acme/orders', backfill => 1)]);
SELECT story.submit() AS save \gset
SELECT story.auto_discover('acme/source');
SELECT * FROM story.await(:'save');
CALL infer();
TABLE summary;
