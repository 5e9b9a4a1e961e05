\set shown_bulk :ECHO \set ECHO none
-- Scenes too large for the stand-in to validate.  These write the rows that the agent would.
CREATE SCHEMA bulk;
GRANT USAGE ON SCHEMA bulk TO PUBLIC;

CREATE FUNCTION bulk.list(template text, first integer, last integer) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN (SELECT string_agg(format(template, n), ',') FROM generate_series(first, last) n);

-- A collection whose inferred fields are f1, f2 and so on.  NULL stands for a reset's placeholder.
CREATE FUNCTION bulk.model(fields integer, generation integer) RETURNS json
LANGUAGE sql IMMUTABLE
RETURN format(
	'{"writeSchema":{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]},'
	'"readSchema":{"allOf":[{"$ref":"flow://relaxed-write-schema"},{"$ref":"flow://inferred-schema"}],'
	'"$defs":{"flow://inferred-schema":{%s,"$id":"flow://inferred-schema"}}},"key":["/id"]}',
	CASE WHEN fields IS NULL THEN
		'"properties":{"_meta":{"properties":{"inferredSchemaIsNotAvailable":{"const":true}},'
		'"required":["inferredSchemaIsNotAvailable"]}},"required":["_meta"]'
	ELSE format('"type":"object","properties":{%s"id":{"type":"string"}},"required":["id"],'
				'"additionalProperties":false,"x-collection-generation-id":"%s"',
				bulk.list('"f%s":{"type":"string"}', 1, fields) || ',', lpad(generation::text, 16, '0'))
	END)::json;

CREATE FUNCTION bulk.built(name text, fields integer, generation integer) RETURNS json
LANGUAGE sql IMMUTABLE
RETURN format(
	'{"projections":[%s{"ptr":"/id","field":"id","inference":{"types":["string"],"exists":"MUST"}}],'
	'"partitionTemplate":{"name":"%s/%s"}}',
	bulk.list('{"ptr":"/f%s","field":"f%1$s","inference":{"types":["string"],"exists":"MAY"}}',
			  1, fields) || ',', name, lpad(generation::text, 16, '0'))::json;

CREATE FUNCTION bulk.owner(name text) RETURNS uuid LANGUAGE sql STABLE
RETURN story.user_id(story.owner_of(name));

-- The collections tenant/c1, tenant/c2 and so on.
CREATE PROCEDURE bulk.collections(tenant text, count integer, fields integer)
LANGUAGE sql SET session_replication_role = replica AS $$
	WITH texts AS MATERIALIZED (SELECT bulk.model(fields, 1), bulk.built('NAME', fields, 1)::text)
	INSERT INTO live_specs (catalog_name, spec_type, spec, built_spec)
	SELECT name, 'collection', model, replace(built, 'NAME', name)::json
	FROM texts, generate_series(1, count) n, concat(tenant, '/c', n) name;
$$;

-- Readers name1, name2 and so on of those.  Each requires the first fields, and excludes the next.
CREATE PROCEDURE bulk.readers(name text, readers integer, tenant text, collections integer,
							  required integer, excluded integer DEFAULT 0)
LANGUAGE sql SET session_replication_role = replica AS $$
	WITH model AS MATERIALIZED (
		SELECT format(
			'{"endpoint":{"connector":{"image":"ghcr.io/estuary/materialize-postgres:v1","config":{}}},'
			'"bindings":[%s]}',
			bulk.list(format('{"resource":{"table":"t%%s","_meta":{"path":["t%%1$s"]}},"source":"%s/c%%1$s",'
							 '"fields":{"require":{%s},"exclude":[%s],"recommended":true}}', tenant,
							 bulk.list('"f%s":{"DDL":"money"}', 1, required),
							 bulk.list('"f%s"', required + 1, required + excluded)),
					  1, collections))::json AS spec
	), reader AS (
		INSERT INTO live_specs (catalog_name, spec_type, spec, built_spec)
		SELECT name || n, 'materialization', spec, '{}' FROM model, generate_series(1, readers) n
		RETURNING *
	), history AS (
		INSERT INTO publication_specs (live_spec_id, pub_id, spec, spec_type, user_id)
		SELECT id, last_pub_id, spec, spec_type, bulk.owner(name) FROM reader
	), controller AS (
		INSERT INTO internal.tasks (task_id, task_type) SELECT controller_task_id, 2 FROM reader
	)
	INSERT INTO live_spec_flows
	SELECT c.id, reader.id, 'materialization'
	FROM reader, generate_series(1, collections) n JOIN live_specs c ON c.catalog_name = tenant || '/c' || n;
$$;

-- A draft of the first collections, which resets them unless told otherwise.
CREATE PROCEDURE bulk.draft(tenant text, collections integer, resets boolean DEFAULT true,
							label text DEFAULT 'draft')
LANGUAGE sql AS $$
	WITH draft AS (INSERT INTO drafts (user_id, detail) VALUES (bulk.owner(tenant), label) RETURNING id)
	INSERT INTO draft_specs (draft_id, catalog_name, spec_type, spec)
	SELECT draft.id, catalog_name, 'collection',
		   CASE WHEN resets THEN (left(spec::text, -1) || ',"reset":true}')::json ELSE spec END
	FROM draft, generate_series(1, collections) n JOIN live_specs ON catalog_name = tenant || '/c' || n;
$$;

-- Gives each drafted collection 17 definitions that each use the next twice: 131,070 fields.
CREATE PROCEDURE bulk.nest_schemas()
LANGUAGE sql AS $$
	UPDATE draft_specs SET spec = replace(spec::text, '"writeSchema":{', (
		SELECT '"writeSchema":{"$ref":"#/$defs/d0","$defs":{' || string_agg(format(
			'"d%s":{"properties":{"billing":{"$ref":"#/$defs/d%s"},"sending":{"$ref":"#/$defs/d%2$s"}}},',
			n, n + 1), '') || '"d16":{}},' FROM generate_series(0, 15) n))::json
	WHERE spec_type = 'collection';
$$;

-- The user's request, as the API makes it.
CREATE PROCEDURE bulk.submit(label text DEFAULT 'draft', dry_run boolean DEFAULT false)
LANGUAGE plpgsql AS $$
DECLARE
	draft drafts := (SELECT d FROM drafts d WHERE detail = label);
BEGIN
	PERFORM set_config('request.jwt.claim.sub', draft.user_id::text, true);
	SET LOCAL ROLE authenticated;
	INSERT INTO publications (draft_id, dry_run, detail) VALUES (draft.id, dry_run, label);
	RESET ROLE;
END
$$;

CREATE TYPE bulk.spec AS (name text, type catalog_spec_type, model json, built json);

CREATE FUNCTION bulk.write(specs bulk.spec[], author uuid) RETURNS macaddr8 LANGUAGE plpgsql AS $$
DECLARE
	fresh macaddr8 := internal.id_generator();
BEGIN
	WITH written AS (
		UPDATE live_specs SET spec = model, built_spec = built, last_pub_id = fresh, last_build_id = fresh
		FROM unnest(specs) s WHERE catalog_name = s.name RETURNING id, spec, spec_type)
	INSERT INTO publication_specs (live_spec_id, pub_id, spec, spec_type, user_id)
	SELECT id, fresh, spec, spec_type, author FROM written;
	RETURN fresh;
END
$$;

-- Ends the latest publication.
CREATE PROCEDURE bulk.finish(status text, committed_as macaddr8 DEFAULT NULL) LANGUAGE sql AS $$
	UPDATE publications
	SET job_status = jsonb_build_object('type', status), pub_id = coalesce(committed_as, pub_id)
	WHERE id = (SELECT id FROM publications ORDER BY id DESC LIMIT 1);
$$;

-- Commits the submitted reset.
CREATE PROCEDURE bulk.commit_reset() LANGUAGE plpgsql AS $$
DECLARE
	draft drafts := (SELECT d FROM drafts d WHERE detail = 'draft');
	placeholder json := bulk.model(NULL, 2);
	pub_id macaddr8 := bulk.write(ARRAY(
		SELECT CASE WHEN spec_type = 'collection'
					THEN (catalog_name, spec_type, placeholder, bulk.built(catalog_name, 0, 2))::bulk.spec
					ELSE (catalog_name, spec_type, spec, '{}')::bulk.spec END
		FROM draft_specs WHERE draft_id = draft.id), draft.user_id);
BEGIN
	CALL bulk.finish('success', pub_id);
END
$$;

-- A collection's controller commits a schema of the second generation.
CREATE PROCEDURE bulk.infer(name text, fields integer) LANGUAGE sql AS $$
	SELECT bulk.write(ARRAY[(name, 'collection', bulk.model(fields, 2), bulk.built(name, fields, 2))::bulk.spec],
					  story.user_id('support@estuary.dev'));
$$;

-- The same for each of the first collections, in a commit of its own.
CREATE PROCEDURE bulk.infer_each(tenant text, collections integer, fields integer) LANGUAGE plpgsql AS $$
BEGIN
	FOR n IN 1 .. collections LOOP
		CALL bulk.infer(tenant || '/c' || n, fields);
		COMMIT;
	END LOOP;
END
$$;

-- A task's controller builds its model as it is.
CREATE PROCEDURE bulk.rebuild(name text) LANGUAGE sql AS $$
	UPDATE live_specs SET last_build_id = internal.id_generator(), dependency_hash = 'rebuilt'
	WHERE catalog_name = name;
$$;

-- Tenants with the grants that Flow gives each.
CREATE PROCEDURE bulk.tenants(count integer) LANGUAGE sql AS $$
	INSERT INTO role_grants (subject_role, object_role, capability)
	SELECT subject, object, capability::grant_capability
	FROM generate_series(1, count) n, concat('t', n, '/') t,
		 LATERAL (VALUES (t, t, 'write'), (t, 'ops/dp/public/', 'read'), ('estuary_support/', t, 'admin'))
			 g (subject, object, capability);
$$;

CREATE PROCEDURE bulk.old_publications(count integer)
LANGUAGE sql SET session_replication_role = replica AS $$
	INSERT INTO publications (id, user_id, draft_id, job_status)
	SELECT id, owner, id, '{"type":"success"}'
	FROM bulk.owner('acme') owner, generate_series(1, count) n, CAST(lpad(to_hex(n), 16, '0') AS macaddr8) id;
$$;

CREATE PROCEDURE bulk.empty() LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
	EXECUTE (SELECT 'TRUNCATE live_specs, drafts, publications, internal.tasks' ||
					coalesce(string_agg(', ' || oid::regclass, ''), '') || ' CASCADE'
			 FROM pg_class WHERE relnamespace = to_regnamespace('flowrules') AND relkind = 'r'
			   AND relname <> '_shipped_connectors');
END
$$;
\set ECHO :shown_bulk
