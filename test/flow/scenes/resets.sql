\set shown_resets :ECHO \set ECHO none
-- A fresh host with the extension, and the words that the stories about resets share.
\ir ../flowrules.sql
\ir orders.sql
\unset variant
DO $$ BEGIN PERFORM story.tenant('acme'); END $$;

-- The usual binding.
CREATE FUNCTION orders(policy text DEFAULT NULL, disable boolean DEFAULT NULL,
					   backfill integer DEFAULT NULL, into_table text DEFAULT NULL)
RETURNS json LANGUAGE sql
RETURN story.reads_orders('acme', '{"total": {"DDL" :  "money"}}', policy, disable, backfill,
						  into_table);

-- Inference sees these fields, and the controllers run until they rest.
CREATE PROCEDURE infer(fields text[] DEFAULT story.order_fields(),
					   collection text DEFAULT 'acme/orders')
LANGUAGE sql AS $$
	SELECT story.infer(collection, fields), story.rest();
$$;

-- The same, but only the collection's controller runs: its readers are not built yet.
CREATE PROCEDURE infer_unbuilt(fields text[] DEFAULT story.order_fields())
LANGUAGE sql AS $$
	SELECT story.infer('acme/orders', fields), agent.finish(agent.load_controller('acme/orders'));
$$;

CREATE PROCEDURE add_collection(name text, fields text[] DEFAULT story.order_fields(),
								model json DEFAULT story.collection())
LANGUAGE sql AS $$
	SELECT story.given_inferred(name, fields, model);
$$;

CREATE PROCEDURE add_reader(name text, VARIADIC bindings json[])
LANGUAGE sql AS $$
	SELECT story.given(name, story.materialization(bindings));
$$;

CREATE PROCEDURE start_afresh()
LANGUAGE sql AS $$
	SELECT story.start_over();
	SELECT agent.transact(string_agg('DELETE FROM flowrules.' || name, '; '), current_user)
	FROM unnest('{_holds, _resets, _lifts, _draft_edits, _submissions, _owed, _behind, _exposures,
				  _consents, events}'::text[]) name;
$$;

-- Starts a story afresh: acme/warehouse reads acme/orders, whose fields only inference knows.
CREATE PROCEDURE scene(bindings json[] DEFAULT ARRAY[orders()],
					   fields text[] DEFAULT story.order_fields(),
					   collection json DEFAULT story.collection(), policy text DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
	CALL start_afresh();
	PERFORM story.dataflow('acme', story.materialization(bindings, policy), fields, collection);
END
$$;

-- Publishes a draft, which must succeed, and lets the controllers come to rest.
CREATE PROCEDURE save(draft text DEFAULT 'draft')
LANGUAGE plpgsql AS $$
DECLARE
	outcome story.outcome := story.publish(draft);
BEGIN
	IF outcome.status <> 'success' THEN
		RAISE '%: %', outcome.status, outcome.errors;
	END IF;
	PERFORM story.rest();
END
$$;

-- The dashboard's reset, saved.
CREATE PROCEDURE reset(name text DEFAULT 'acme/orders')
LANGUAGE sql AS $$
	SELECT story.draft_reset(name);
	CALL save();
$$;

CREATE PROCEDURE draft_reset(name text DEFAULT 'acme/orders')
LANGUAGE sql AS $$
	SELECT story.draft_reset(name);
$$;

-- Changes one value of acme/warehouse in the draft.
CREATE PROCEDURE edit(path text[], value json, draft text DEFAULT 'draft')
LANGUAGE sql AS $$
	SELECT story.edit('acme/warehouse', path, value, draft);
$$;

-- Drafts acme/warehouse as a file in git has it: no _meta.path, and no expect_pub_id.
CREATE PROCEDURE draft_file(bindings json[] DEFAULT ARRAY[orders()])
LANGUAGE sql AS $$
	SELECT story.draft('acme/warehouse', story.materialization(bindings));
$$;

-- The usual scene, reset: total is held and tax_id is kept.  A raised counter keeps a policy
-- from acting at the reset itself.
CREATE PROCEDURE scene_on_hold(policy text DEFAULT NULL)
LANGUAGE sql AS $$
	CALL scene(ARRAY[orders(policy)]);
	SELECT story.edit('acme/warehouse', '{bindings,0,backfill}', '1') WHERE policy <> 'backfill';
	CALL reset();
$$;

-- A capture of acme/orders whose source has changed its key: the next auto-discover resets it.
CREATE PROCEDURE add_source()
LANGUAGE sql AS $$
	SELECT story.source_has('acme/source', '{orders:order_id}'),
		   story.given('acme/source',
					   story.capture('source-mongodb', ARRAY[story.writes('acme/orders')],
									 '{"evolveIncompatibleCollections": true}'));
$$;

CREATE PROCEDURE reset_by_controller()
LANGUAGE sql AS $$
	CALL add_source();
	SELECT story.auto_discover('acme/source'), story.rest();
$$;

-- Every build that was committed of a materialization's binding; a run of equal ones is one row.
CREATE VIEW build_runs AS
SELECT task, resource, min(build) AS first, max(build) AS last, facts
FROM (SELECT *, build - row_number() OVER (PARTITION BY task, resource, facts ORDER BY build) AS run
	  FROM (SELECT task, resource, build,
				   concat_ws(', ', 'selects ' || array_to_string(selected, ' '), config,
							 'backfill ' || backfill, CASE WHEN NOT intact THEN 'rewound' END) AS facts
			FROM story.builds WHERE selected IS NOT NULL) described) numbered
GROUP BY task, resource, facts, run;

CREATE FUNCTION held_in(model json, binding bigint DEFAULT 0) RETURNS json LANGUAGE sql
RETURN story.get(model, ARRAY['bindings', binding::text, 'resource', '_meta', 'held']);

-- A touch writes the model back in the agent's own layout, and adds no history row.
CREATE FUNCTION as_agent_writes(model json) RETURNS text LANGUAGE sql STRICT
RETURN agent.normalize('materialization', agent.mask(model))::text;

-- The builds, models and holds of the materializations.  A row "failing" is a controller's error,
-- and a row "WRONG" is something that no story should leave behind.
CREATE VIEW summary AS
SELECT task, what, binding, facts
FROM (SELECT task, 1, first, 'build ' || first || coalesce('-' || nullif(last, first), ''),
			 resource, facts
	  FROM build_runs
	  UNION ALL
	  SELECT catalog_name, 2, n, 'model', resource,
			 concat_ws(', ', 'require ' || nullif(regexp_replace(require, '^\{\s*\}$', ''), ''),
					   'exclude ' || array_to_string(exclude, ' '), 'held ' || held_in(spec, n - 1),
					   'backfill ' || backfill,
					   CASE WHEN disable THEN 'disabled' END,
					   CASE WHEN story.get(spec, '{shards,disable}')::text = 'true'
							THEN 'task disabled' END)
	  FROM live_specs, story.bindings_of(spec) WHERE spec_type = 'materialization'
	  UNION ALL
	  SELECT materialization, 3, id, 'hold', array_to_string(resource_path, '.'),
			 concat(kind, ' ', field, ': ', state, CASE WHEN due_at IS NOT NULL THEN ', on the clock' END)
	  FROM flowrules.holds
	  UNION ALL
	  SELECT name, 4, 0, 'failing', NULL, error FROM story.failing
	  UNION ALL
	  SELECT name, 5, 0, 'WRONG', NULL, 'the controller is not at rest' FROM agent.awake
	  UNION ALL
	  SELECT catalog_name, 5, 0, 'WRONG', NULL, 'the newest history row is not the stored model'
	  FROM live_specs l
	  WHERE spec_type = 'materialization' AND concat(last_pub_id, as_agent_writes(spec)) IS DISTINCT FROM (
		  SELECT concat(pub_id, as_agent_writes(p.spec)) FROM publication_specs p
		  WHERE live_spec_id = l.id ORDER BY pub_id DESC LIMIT 1)
	  UNION ALL
	  SELECT DISTINCT materialization, 5, 0, 'WRONG', NULL, 'the record of a lift is left'
	  FROM flowrules._lifts WHERE draft_id NOT IN (SELECT id FROM drafts)) line (task, section, position, what, binding, facts)
ORDER BY task, section, position, binding;

-- What the owner of acme/warehouse reads in its history, a sentence to a line.
CREATE VIEW history AS
SELECT n, who, replace(detail, '. ', E'.\n') AS detail
FROM story.history WHERE name = 'acme/warehouse' ORDER BY n;

-- The events that say why flowrules did nothing.
CREATE VIEW reasons AS
SELECT catalog_name AS name, action, replace(detail, '. ', E'.\n') AS detail
FROM flowrules.events WHERE action IN ('declined', 'blocked', 'failed') ORDER BY id;

-- Reading this runs a sweep.
CREATE VIEW sweep AS SELECT catalog_name AS name, action, field FROM flowrules.sweep();
\set ECHO :shown_resets
