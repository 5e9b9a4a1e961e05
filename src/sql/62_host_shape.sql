-- What flowrules needs of the host, and what of that is missing.
--
-- The objects below check the host's shape.  Nothing can check its behaviour, so the assumptions
-- about that are listed here, each with what needs it in brackets.  They come from the public source
-- of Flow, its dashboard and its connectors, from 2024 to 2026, and the tests' stand-in follows them.
-- "Inferred" marks what the source implies without stating, and "newer" what only late-2026 versions
-- have, which were read and not run.
--
-- The database:
-- * Specs are json, and configs are compared and decrypted byte for byte. Unknown keys are rejected
--   everywhere but in resource. [Splicing]
-- * resource._meta is stripped before any connector or build sees it, and replaced when a binding's
--   path changes. [Holding an entry there; the agent's accident]
-- * The owner of live_specs can read the other tables, and write drafts and history. [Every query
--   of the host]
-- * journal_template_name changes at a reset and at no other time. [Noticing a reset]
-- * Ids rise with time, in the database and in the agent, up to five minutes of clock skew.
--   [Ordering history; finding a draft's publications without an index]
-- * The controllers act as the user in flowrules.system_user. [Signing amendments; telling a
--   controller's history row from a user's]
-- * Publishing a name takes admin on a prefix, or (newer) the bundle editor or admin, directly or
--   along role grants that give the same. Newer versions also follow a grant from a prefix above or
--   below the user's. [Showing nobody a spec that they may not edit]
-- * A task reads by role grants with capability read or more. Each build checks that for every
--   enabled binding, even of a disabled task. [Telling no task the fields of another's collection]
-- * Anyone may write any name into their own draft, and row-level security has run before an AFTER
--   trigger. [The same]
-- * No table that carries a trigger of flowrules is partitioned, and none that it uses has a
--   deferrable trigger. [Seeing every write; running the host's code with no more than its owner's
--   rights]
-- * Every controller understands the message dependency_updated. [Waking a task]
--
-- A publication:
-- * The agent loads the draft after the publications row commits, and adds the readers that the
--   user may edit. [Prepare]
-- * It inlines the row of inferred_schemas, unless that names another generation, and otherwise a
--   placeholder that no document passes. [Predicting fields; needing no backfill at a return]
-- * It refuses a require or groupBy of a missing field, and deletes an exclude of one from a
--   binding that it can match by _meta.path. [What is lifted, and what is kept]
-- * It sees a reset in a binding that has the live _meta.path and the built backfill, if the task
--   was built from an older generation. It then applies onIncompatibleSchemaChange, and, but for
--   newer versions, does so at a change of key whatever the counter. [One backfill for a reset]
-- * Under disableBinding and disableTask it disables in the reset's own build, after deleting the
--   exclusions. From May 2026 it backfills instead. [Keeping the exclusions of a disabled binding]
-- * It raises a lowered backfill to the one that it last built. [Taking a counter back in a rewind]
-- * It refuses \u0000 in a spec that it has built. [Refusing it in held too]
-- * The dashboard's copy of a spec has expect_pub_id, and any copy has _meta.path. The agent writes
--   that path into each enabled binding. [Telling a client's accident from a file]
-- * It deletes an explicit projection whose location the schema has lost, but keeps one that a
--   closed schema forbids. One whose name is another location's fails the build. [Keeping renamed
--   columns]
-- * It selects an object that has no known children, and keeps a selected field until a backfill.
--   [Excluding the parent of an excluded child]
-- * A built spec keeps each binding that no longer runs in inactiveBindings, with its resource,
--   path and counter. [Backfilling a binding that a file had disabled]
-- * Success is one REPEATABLE READ transaction: an upsert of live_specs, row locks on what it read,
--   edges, history, then the status. It leaves deferred triggers deferred. [Gate, Settle and Keep.
--   After SET CONSTRAINTS ALL IMMEDIATE they would run too early to do their work]
-- * It repeats that transaction after 40001, also from COMMIT, and shows any other error to the
--   user. [Never waiting in a commit; refusals]
-- * A failure or a dry run replaces draft_errors and then sets the status, in one transaction, and
--   keeps the draft. [Undo]
-- * A draft with draft_content_hash (newer) fails if it is edited (inferred). flowctl stages it
--   beforehand, in a transaction of the agent's that updates drafts.updated_at. [Preparing a draft
--   before it is sealed]
-- * flowctl (newer) validates a file on its user's machine, against the live collections. [The
--   advice to pull a file again]
-- * The dashboard shows a refused insert's message, without detail or hint. [The wording of
--   refusals]
--
-- Controllers and discovers:
-- * Controllers publish with no drafts or publications row. [Telling them from users]
-- * A task or a collection is rebuilt when its dependency_hash is stale. A collection's controller
--   wakes its readers. [Amending]
-- * A controller that is backing off has failures in controller_jobs, and tries again at once for a
--   new hash. [Asking again for the build of a return]
-- * Shard failures and config_updates count only if their build is last_build_id, which that
--   table's flow_document repeats in hex. Older hosts lack the table. [Rewinding the id with the
--   build; carrying a refreshed token over to a rebuild]
-- * Each change of a model leaves a row in publication_specs, with that model and the time of its
--   transaction. Where the agent deleted an exclusion, the detail has the line - removed dropped
--   exclude projection F of source collection C. [Amending; keeping the history true]
-- * A controller's rebuild writes the model back, checked only against last_build_id, and keeps the
--   row's current last_pub_id unless the agent had to fix the model. [Amending again; skipping
--   commits that change nothing]
-- * An earlier built spec is still valid, and a built spec can be activated as soon as it commits
--   (inferred). [Rewinding in the same transaction]
-- * A collection's built spec lists its projections, and a task's has the journal name of each
--   collection that it reads. [Judging fields and backfills]
-- * Auto-discover runs only with autoDiscover, which is no part of the built spec. Its detail
--   starts with auto-discover changes (. [Gate, Keep, recovery]
-- * An interactive discover upserts the draft and sets its status in one transaction. [Review]
-- * A discover matches bindings by _meta.path, or else by their resource, and drops those that it
--   did not find. It replaces the key of each target. Flow of 2025 also replaces a write schema
--   that lacks flow://connector-schema; newer versions fail instead. [Keep and Review]
-- * A file source discovers one binding, {"stream": ROOT}. [Telling a root]
-- * auto_discover.interval in a controller's status overrides the time between auto-discovers, and
--   last_success tells of the latest. A run writes its whole status back. [Gate. Keep loses nothing
--   without it]
-- * A publication leaves its pub_id in the inbox_next of a controller that is running. [Gate, to
--   tell an auto-discover of the old config]

CREATE OR REPLACE VIEW flowrules._host_columns AS
SELECT host_table, split_part(item, ':', 1) AS name, nullif(split_part(item, ':', 2), '') AS type
FROM (VALUES
	('public.live_specs',
	 'id:macaddr8 catalog_name:text spec_type spec:json built_spec:json last_pub_id:macaddr8 '
	 'last_build_id:macaddr8 writes_to:text[] connector_image_name:text dependency_hash:text '
	 'controller_task_id:macaddr8 journal_template_name:text updated_at:timestamptz'),
	('public.live_spec_flows', 'source_id:macaddr8 target_id:macaddr8 flow_type'),
	('public.publications',
	 'id:macaddr8 created_at:timestamptz detail:text job_status:jsonb user_id:uuid draft_id:macaddr8 '
	 'dry_run:boolean pub_id:macaddr8'),
	('public.publication_specs',
	 'live_spec_id:macaddr8 pub_id:macaddr8 detail:text published_at:timestamptz spec:json '
	 'spec_type user_id:uuid'),
	('public.drafts', 'id:macaddr8 detail:text user_id:uuid updated_at:timestamptz'),
	('public.draft_specs',
	 'draft_id:macaddr8 catalog_name:text detail:text spec_type spec:json expect_pub_id:macaddr8 '
	 'created_at:timestamptz'),
	('public.draft_errors', 'draft_id:macaddr8 scope:text detail:text'),
	('public.discovers', 'job_status capture_name:text draft_id:macaddr8'),
	('public.controller_jobs', 'live_spec_id:macaddr8 status:json failures'),
	('public.inferred_schemas', 'collection_name:text schema:json'),
	('public.user_grants', 'user_id:uuid object_role:text capability'),
	('public.role_grants', 'subject_role:text object_role:text capability'),
	('auth.users', 'id:uuid email'),
	('internal.tasks', 'task_id:macaddr8 inbox_next')
) needed (host_table, items), string_to_table(items, ' ') item;
COMMENT ON VIEW flowrules._host_columns IS
	'Internal: the columns that flowrules uses, with their base type where it matters';

CREATE OR REPLACE FUNCTION flowrules._base_type(type oid)
RETURNS regtype
LANGUAGE sql STABLE STRICT
BEGIN ATOMIC
	WITH RECURSIVE chain AS (
		SELECT t.oid, t.typbasetype FROM pg_type t WHERE t.oid = type
		UNION ALL
		SELECT t.oid, t.typbasetype FROM pg_type t JOIN chain ON t.oid = chain.typbasetype)
	SELECT oid::regtype FROM chain WHERE typbasetype = 0;
END;
COMMENT ON FUNCTION flowrules._base_type IS 'Internal: the type under any domains';

CREATE OR REPLACE FUNCTION flowrules._host_problems()
RETURNS SETOF text
LANGUAGE sql STABLE
BEGIN ATOMIC
	WITH owner AS (
		SELECT relowner AS role FROM pg_class WHERE oid = to_regclass('public.live_specs')
	), tables AS (
		SELECT DISTINCT host_table, to_regclass(host_table) AS relation
		FROM flowrules._host_columns
	), columns AS (
		SELECT c.*, flowrules._base_type(a.atttypid) AS actual,
			   has_column_privilege((SELECT role FROM owner), a.attrelid, a.attnum, 'SELECT')
				   AS readable
		FROM flowrules._host_columns c
		JOIN tables t USING (host_table)
		LEFT JOIN pg_attribute a ON a.attrelid = t.relation AND a.attname = c.name::name
		WHERE t.relation IS NOT NULL
	)
	SELECT format('table %s is missing', host_table) FROM tables WHERE relation IS NULL
	UNION ALL
	SELECT format('column %s.%s is missing', host_table, name) FROM columns WHERE actual IS NULL
	UNION ALL
	SELECT format('column %s.%s is %s, not %s', host_table, name, actual, type)
	FROM columns WHERE actual <> to_regtype(type)
	UNION ALL
	SELECT format('table %s is closed to the owner of live_specs', host_table)
	FROM columns WHERE NOT readable GROUP BY host_table
	UNION ALL
	SELECT DISTINCT format('table public.%s is partitioned', host_table)
	FROM flowrules._wanted_triggers JOIN pg_class c ON c.oid = to_regclass('public.' || host_table)
	WHERE c.relkind = 'p'
	UNION ALL
	-- It would fire later, with the rights of whoever called flowrules.
	SELECT format('trigger %s on %s can be deferred, and flowrules lets no code of the host run later',
				  g.tgname, host_table)
	FROM tables JOIN pg_trigger g ON g.tgrelid = relation JOIN pg_proc p ON p.oid = g.tgfoid
	WHERE g.tgdeferrable AND NOT g.tgisinternal
	  AND p.pronamespace <> to_regnamespace('flowrules')
	UNION ALL
	SELECT format('function internal.%s is missing', name)
	FROM (VALUES ('id_generator', 0), ('send_to_task', 3)) f (name, arguments)
	WHERE NOT EXISTS (SELECT FROM pg_proc p
					  WHERE p.pronamespace = to_regnamespace('internal')
						AND p.proname = f.name::name AND p.pronargs = f.arguments);
END;
COMMENT ON FUNCTION flowrules._host_problems IS 'Internal: what the host lacks, or has that cannot work';
