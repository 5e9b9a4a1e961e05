\i test/flow/scenes/resets.sql
-- Builds that are under way when an entry goes back.  The agent writes the model that it loaded.

-- A touch is loaded before the return and validated after it.
CALL scene_on_hold();
SELECT agent.load_touch('acme/warehouse') AS build \gset
CALL infer_unbuilt();
SELECT agent.finish(:build) <> 'success' AS failed, story.retry() > 0 AS built_again;
TABLE summary;

-- A touch of a disabled binding does not read its collection, and commits across the return.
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

-- A user's draft disables the binding meanwhile.  It carries the entry, which moves to "fields".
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
SELECT regexp_replace(errors, '[0-9a-f]{16}', 'ID') AS errors FROM story.outcome(:'save');
TABLE summary;

-- A file's entry was moved to "held", and its field returns before the agent loads the draft.
-- It is refused, is given back, and passes at the second try.
CALL scene_on_hold();
CALL draft_file(ARRAY[orders(backfill => 1)]);
SELECT story.submit() AS save \gset
CALL infer_unbuilt();
SELECT story.touch('acme/warehouse');
SELECT * FROM story.await(:'save');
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

-- A draft is emptied once the agent has loaded it, so its model could be taken for a touch.  An
-- edit that changes only how a config or a resource is written is kept all the same.
CREATE PROCEDURE respell(path text[], value json, INOUT stored json DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
	build integer;
BEGIN
	CALL scene(ARRAY[story.reads('acme/orders', '{"id": {"a": 1, "b": 2}}', '{tax_id}')]);
	CALL edit('{endpoint,connector,config}', '{"a": 1, "b": 2}');
	CALL reset();
	CALL edit(path, value);
	build := agent.load(story.submit());
	PERFORM story.undraft('acme/warehouse'), agent.finish(build);
	stored := story.get(story.live('acme/warehouse'), path);
END
$$;
CALL respell('{endpoint,connector,config}', '{"b": 2, "a": 1}');
CALL respell('{bindings,0,fields,require,id}', '{"b": 2, "a": 1}');
CALL respell('{bindings,0,resource}', '{"_meta": {"path": ["orders"]}, "table": "orders"}');
