-- What flowrules needs of the host, and what of that is missing.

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
