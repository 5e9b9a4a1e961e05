\i test/flow/scenes/reset_users.sql
-- flowrules amends a spec while the agent builds it, and the agent's commit overwrites that.

CREATE VIEW entries AS
SELECT resource, require, exclude, held_in(model, n - 1), backfill
FROM story.live('acme/warehouse') model, story.bindings_of(model);

-- An exclusion that is added during a Save cannot be told from one that the Save removes.
CALL scene_on_hold();
CALL edit('{bindings,0,fields,exclude}', NULL);
CALL save_across($$SELECT agent.transact(
	$do$SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'iban')$do$, current_user)$$);
TABLE entries;

-- Not even if that is a file, which expects no publication.
CALL scene();
CALL act(story.draft('acme/warehouse', story.put(story.live('acme/warehouse'), '{shards}', '{}')));
CALL save_across($$SELECT agent.transact(
	$do$SELECT flowrules.exclude_field('acme/warehouse', 'acme/orders', 'iban')$do$, current_user)$$);
TABLE entries;

-- Nor can a rename that a sweep puts back after a pause.
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL act(story.edit('acme/orders', '{projections}', '{"amount":"/total"}'));
CALL save();
CALL pause();
CALL reset();
CALL resume();
CALL act(story.edit('acme/orders', '{journals}', '{"fragments":{"length":16}}'));
CALL save_across($$SELECT agent.transact('SELECT count(*) FROM flowrules.sweep()', current_user)$$);
SELECT story.get(story.live('acme/orders'), '{projections}') AS projections;

-- A sweep puts back what a pause owes, while the reset of another collection backfills the task,
-- which is in no draft.  The exclusion outlasts that build, whether its binding runs or not.
CREATE PROCEDURE sweep_during_reset(meanwhile text, disables boolean DEFAULT false,
									INOUT answer text DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
	save flowid;
BEGIN
	CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
	CALL add_collection('acme/refunds');
	CALL edit('{bindings,1}', story.reads('acme/refunds', into_table => 'refunds'));
	CALL save();
	CALL pause();
	COMMIT;
	CALL reset();
	CALL infer();
	CALL edit('{bindings,0,disable}', to_json(disables));
	CALL save();
	PERFORM story.draft_reset('acme/refunds');
	save := story.submit();
	CALL resume();
	COMMIT;
	CALL save_across($do$SELECT agent.transact('SELECT count(*) FROM flowrules.sweep()', current_user);$do$
					 || meanwhile, save, answer);
	CALL rest();
END
$$;
CALL sweep_during_reset('');
TABLE entries;
SELECT resource, selected FROM story.running ORDER BY 1;
CALL sweep_during_reset('', disables => true);
TABLE entries;

-- If the task joins that draft after the sweep, too late to be built, the Save is refused.
CALL sweep_during_reset('CALL edit_host()');
TABLE entries;

-- The same build would take back a backfill that the sweep has added.
CALL scene(ARRAY[story.put(story.reads('acme/orders', '{"total": {}}'), '{fields,recommended}', 'false')]);
CALL add_collection('acme/refunds');
CALL edit('{bindings,1}', story.reads('acme/refunds', into_table => 'refunds'));
CALL save();
CALL reset();
CALL pause();
CALL infer();
CALL act(story.draft_reset('acme/refunds'));
SELECT story.submit() AS save \gset
CALL resume();
CALL save_across($$SELECT agent.transact('SELECT count(*) FROM flowrules.sweep()', current_user)$$, :'save');
CALL rest();
TABLE entries;

-- A controller's touch is under way during the sweep that ends a pause.
CREATE PROCEDURE sweep_during_touch(name text) LANGUAGE plpgsql AS $$
DECLARE
	build integer := agent.load_touch(name);
BEGIN
	PERFORM agent.validate(build);
	PERFORM agent.transact('SELECT count(*) FROM flowrules.sweep()', current_user);
	PERFORM agent.commit(build);
	CALL sweep();
END
$$;

-- It loses no rename whose location is still missing...
CALL scene(ARRAY[story.reads('acme/orders')]);
CALL act(story.edit('acme/orders', '{projections}', '{"amount":"/total"}'));
CALL save();
CALL pause();
CALL reset();
CALL resume();
CALL sweep_during_touch('acme/orders');
SELECT story.get(story.live('acme/orders'), '{projections}') AS projections;

-- ...no exclusion of a binding that does not run...
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{tax_id}')]);
CALL pause();
CALL reset();
CALL infer();
CALL edit('{bindings,0,disable}', 'true');
CALL save();
CALL resume();
CALL sweep_during_touch('acme/warehouse');
TABLE entries;

-- ...and not that of a parent which the pause has let in.
CALL scene(ARRAY[story.reads('acme/orders', exclude => '{customer/iban}')], '{customer/iban, customer/name}',
		   story.put(story.collection(), '{writeSchema,properties,customer}', '{}'));
CALL pause();
CALL reset();
CALL infer('{customer/iban, customer/name}');
CALL resume();
CALL sweep_during_touch('acme/warehouse');
SELECT exclude, selected FROM story.bindings JOIN story.running USING (task, resource);

-- A file has no such parent.  If it is published before the rebuild, Prepare adds that.  If it was
-- submitted in the pause, it is refused.
CREATE PROCEDURE draft_file_in_pause() LANGUAGE plpgsql AS $$
DECLARE
	binding json := story.reads('acme/orders', exclude => '{customer/iban}');
BEGIN
	CALL scene(ARRAY[binding], '{customer/iban, customer/name}',
			   story.put(story.collection(), '{writeSchema,properties,customer}', '{}'));
	CALL pause();
	COMMIT;
	CALL reset();
	CALL infer('{customer/iban, customer/name}');
	PERFORM story.draft('acme/warehouse', story.materialization(ARRAY[story.put(binding, '{backfill}', '1')]));
END
$$;
CALL draft_file_in_pause();
CALL resume();
SELECT count(*) > 0 AS has_swept FROM flowrules.sweep();
CALL save();
SELECT exclude, selected FROM story.bindings JOIN story.running USING (task, resource);

CALL draft_file_in_pause();
SELECT story.submit() AS save \gset
CALL resume();
SELECT count(*) > 0 AS has_swept FROM flowrules.sweep();
SELECT status FROM story.await(:'save');
CALL rest();
SELECT exclude, selected FROM story.bindings JOIN story.running USING (task, resource);

-- A parent that Prepare has freed is no sign of an overtaken amendment.  Here "customer" becomes a
-- string while the task awaits a rebuild, and the build that selects it stands.
CREATE PROCEDURE scene_with_parent() LANGUAGE plpgsql AS $$
BEGIN
	CALL scene(ARRAY[story.reads('acme/orders', exclude => '{customer/iban}'),
					 story.reads('acme/orders', into_table => 'twin', exclude => '{tax_id}')],
			   '{customer/iban, tax_id}', story.put(story.collection(), '{writeSchema,properties,customer}', '{}'));
	CALL reset();
END
$$;
CALL scene_with_parent();
SELECT flowrules.release('acme/warehouse', 'tax_id');
CALL act(story.edit('acme/orders', '{writeSchema,properties,customer}', '{"type":"string"}'));
CALL save();
SELECT action, field FROM flowrules.events WHERE action IN ('parent_excluded', 'parent_freed', 'rewound');

-- Nor is a Save refused for lacking the parent of a binding that it disables.
CALL scene_with_parent();
CALL edit('{bindings,0,disable}', 'true');
CALL edit('{bindings,1}', NULL);
CALL save_across($$SELECT agent.transact(
	$do$SELECT flowrules.release('acme/warehouse', 'tax_id')$do$, current_user)$$);
TABLE entries;
