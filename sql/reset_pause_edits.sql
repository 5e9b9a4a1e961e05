\i test/flow/scenes/reset_users.sql
-- What a pause owes goes with its binding, whatever users do before their task has caught up.

CREATE VIEW entries AS
SELECT task, resource, require, exclude, selected
FROM story.bindings JOIN story.running USING (task, resource) ORDER BY 1, 2;

-- The agent deletes the kept exclusion of "tax_id" during a pause.  The table "twin" has none.
CREATE PROCEDURE scene_in_pause() LANGUAGE plpgsql AS $$
BEGIN
	CALL scene(ARRAY[orders(), story.reads('acme/orders', into_table => 'twin')]);
	CALL add_reader('acme/annex', story.reads('acme/orders', into_table => 'own'));
	CALL reset();
	CALL pause();
	COMMIT;
	CALL act(story.touch('acme/warehouse'));
END
$$;
CREATE PROCEDURE draft_move() LANGUAGE sql AS $$
	SELECT story.edit('acme/annex', '{bindings,1}', story.get(story.live('acme/warehouse'), '{bindings,0}'));
	CALL edit('{bindings,0}', NULL);
$$;
CREATE PROCEDURE catch_up() LANGUAGE sql AS $$
	CALL sweep();
	CALL infer();
$$;

-- The binding moves to another task, during the pause.
CALL scene_in_pause();
SELECT resource, exclude FROM story.bindings WHERE task = 'acme/warehouse';
CALL draft_move();
CALL save();
CALL resume();
CALL catch_up();
TABLE entries;

-- It moves in files, which have no path.
CALL scene_in_pause();
CALL resume();
CALL draft_move();
CALL act(story.edit('acme/annex', '{bindings,1}', story.put(orders(), '{fields,exclude}', NULL)));
CALL test_then_save();
CALL catch_up();
TABLE entries;

-- It moves after the pause, and the field is back before any sweep.
CALL scene_in_pause();
CALL draft_move();
CALL resume();
CALL test_then_save();
CALL infer();
TABLE entries;

-- The two tables swap their names.  Only the one that had the exclusion gets it.
CALL scene_in_pause();
CALL resume();
CALL edit('{bindings,0,resource,table}', '"twin"');
CALL edit('{bindings,1,resource,table}', '"orders"');
CALL test_then_save();
CALL catch_up();
TABLE entries;

-- One table goes, and the other takes its name.  The history does not say that the exclusion went.
CALL scene_in_pause();
CALL resume();
CALL edit('{bindings,1}', NULL);
CALL edit('{bindings,0,resource,table}', '"twin"');
CALL test_then_save();
TABLE entries;
SELECT history_quotes('The entry was');

-- Another task has a table of the same name, and is edited in the same draft.  It is no copy.
CALL scene_in_pause();
CALL add_reader('acme/namesake', story.reads('acme/orders'));
CALL resume();
CALL edit_host();
CALL act(story.draft_live('acme/namesake'));
CALL test_then_save();
CALL catch_up();
TABLE entries;

-- The field returns, and its user now requires it.  That ends the exclusion.
CALL scene_in_pause();
CALL infer();
CALL edit('{bindings,0,fields,require}', '{"tax_id": {}}');
CALL save();
CALL resume();
CALL catch_up();
TABLE entries;

-- The binding takes over a table that the other task has.
CALL scene_in_pause();
CALL act(story.edit('acme/annex', '{bindings,0}', story.put(
	story.get(story.live('acme/warehouse'), '{bindings,0}'), '{resource,table}', '"own"')));
CALL edit('{bindings,0}', NULL);
CALL save();
CALL resume();
CALL catch_up();
TABLE entries;

-- It is pointed at another collection, which has the field.
CALL scene_in_pause();
CALL resume();
CALL add_collection('acme/orders_v2');
CALL edit('{bindings,0,source}', '"acme/orders_v2"');
CALL test_then_save();
TABLE entries;

-- A client drops "held" during the pause, and renames the table.
CALL scene_in_pause();
CALL edit('{bindings,0,resource}', '{"table":"orders_v2","_meta":{"path":["orders"]}}');
CALL save();
CALL resume();
CALL catch_up();
TABLE entries;

-- The draft changes while a renamed table is built, so that no binding matches.  A pause refuses
-- nothing, and the table gets the entries of the binding that is gone.
CALL scene_in_pause();
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
SELECT agent.load(story.submit()) AS build \gset
CALL edit('{bindings,0,resource,table}', '"orders_v3"');
SELECT agent.finish(:build);
CALL resume();
CALL catch_up();
TABLE entries;

-- After the pause such a commit is refused, even if only an owed exclusion is at stake.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL pause();
CALL reset();
CALL edit('{bindings,0,resource,table}', '"orders_v2"');
SELECT story.submit() AS save \gset
SELECT agent.load(:'save') AS build \gset
CALL edit('{bindings,0,resource,table}', '"orders_v3"');
CALL resume();
SELECT agent.finish(:build);
SELECT in_sentences(errors) FROM story.outcome(:'save');

-- An exclusion that is owed has no hold yet, and its collection may never have been reset.  An edit
-- publishes all the same.
CALL start_afresh();
CALL act(story.given('acme/orders', story.collection('{tax_id}', inferred => false)));
CALL add_reader('acme/warehouse', story.reads('acme/orders', exclude => '{tax_id}'));
CALL pause();
CALL act(story.draft('acme/orders', story.collection('{}', inferred => false)));
CALL save();
CALL resume();
CALL edit_host();
CALL test_then_save();
TABLE entries;

-- A task is deleted, and another is made under its name, in one pause.  The new one is owed nothing,
-- and an event quotes the exclusion of the old one.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL pause();
CALL reset();
CALL act(story.draft('acme/warehouse', NULL));
CALL save();
CALL add_reader('acme/warehouse', story.reads('acme/orders'));
CALL resume();
CALL catch_up();
TABLE entries;
SELECT in_sentences(detail) FROM flowrules.events WHERE action = 'superseded';

-- The same if the old task's write could not be noted, so that its whole model was kept.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL pause();
ALTER TABLE flowrules._owed ADD CONSTRAINT broken CHECK (false) NOT VALID;
CALL reset();
ALTER TABLE flowrules._owed DROP CONSTRAINT broken;
SELECT count(spec) > 0 AS is_kept FROM flowrules._behind WHERE materialization = 'acme/warehouse';
CALL act(story.draft('acme/warehouse', NULL));
CALL save();
CALL add_reader('acme/warehouse', story.reads('acme/orders'));
CALL resume();
CALL catch_up();
TABLE entries;
