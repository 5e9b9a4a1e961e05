-- Who is exposed to the faults that flowrules fixes, and what has been lost to them already?
--
--     psql -X -d DATABASE -c 'SET jit = off' -f docs/assess.sql
--
-- One read-only SELECT for Flow's control-plane database, on PostgreSQL 15 to 18. It needs no
-- extension. Run it as the owner of Flow's tables, or as another role that may read all of
-- live_specs, publication_specs, controller_jobs and auth.users: row-level security would hide
-- findings. With JIT on, the answer is the same, but compiling the query takes longer than running it.
--
-- A capture writes collections and a materialization copies them to tables, each through its
-- "bindings". A "model" is the JSON that defines one of these, and publication_specs is the history
-- of the models. A "reset" empties a collection, and forgets the fields that Flow had inferred from
-- its documents. A "discover" replaces a capture's bindings with those that its connector finds.
--
--   exclusion_lost       Flow deleted a field from a binding's "exclude", and it is not back
--   projection_lost      Flow deleted a projection, which is a renamed column, and it is not back
--   bindings_lost        An automatic discover deleted a hand-written binding, and it is not back
--   exclusion_at_risk    A reset would delete this field from a binding's "exclude"
--   requirement_at_risk  A reset would be refused, because a binding requires this field
--   projection_at_risk   A reset would delete this projection
--   bindings_at_risk     A discover would delete this hand-written binding
--
-- Rows come in that order, and the last four kinds are estimates. So is a lost binding of a batch
-- SQL source, which may be a dropped table's. Of that source's bindings, only those with a template
-- are named as at risk: a hand-added view looks like any table until a discover misses it. Deleted
-- specs are left out, as is any JSON over 64 MB and any part of a model that has the wrong type.

WITH
-- The connectors whose discovers miss hand-written bindings. One for files finds only the root of
-- its bucket or folder, and one for batch SQL finds tables, but no queries and few views.
images (image, family) AS (
	SELECT 'ghcr.io/estuary/source-' || name, 'files'
	FROM unnest(ARRAY['azure-blob-storage', 'dropbox', 'gcs', 'google-drive', 'http-file',
					  'onedrive', 's3', 'sftp', 'sharepoint']) name
	UNION ALL
	SELECT 'ghcr.io/estuary/source-' || name || '-batch', 'queries'
	FROM unnest(ARRAY['bigquery', 'db2', 'mysql', 'oracle', 'postgres', 'redshift', 'singlestore',
					  'sqlserver']) name
),

-- Each spec's JSON: its live model, which sorts last, its past models, and the build that runs.
stored (id, part, pub_id, published_at, user_id, detail, raw) AS NOT MATERIALIZED (
	SELECT id, 'live', 'ff:ff:ff:ff:ff:ff:ff:ff'::macaddr8, NULL::timestamptz, NULL::uuid,
		   NULL::text, spec::text
	FROM public.live_specs
	UNION ALL
	SELECT live_spec_id, 'past', pub_id::macaddr8, published_at, user_id, detail, spec::text
	FROM public.publication_specs
	UNION ALL
	SELECT id, 'build', NULL, NULL, NULL, NULL, built_spec::text FROM public.live_specs
),

-- The same, in a form on which no json operator raises. It is not materialized, so it serves as a
-- function: each use below looks one spec up by its id, and OFFSET 0 keeps the planner to that.
readable AS NOT MATERIALIZED (
	SELECT id, part, pub_id, published_at, user_id, detail, doc
	FROM stored,
		 -- \u0000 and lone surrogates become U+FFFD and their digits. \P shields a valid pair.
		 LATERAL (SELECT CASE
			WHEN octet_length(raw) > 64 * 1024 * 1024 THEN NULL
			WHEN strpos(raw, E'\\u') = 0 THEN raw
			ELSE replace(regexp_replace(regexp_replace(replace(raw, E'\\\\', E'\\u005c'),
					$$\\u(d[89ab]..)\\u(d[c-f]..)$$, $$\\P\1\\P\2$$, 'gi'),
					$$\\u(0000|d[89a-f]..)$$, $$\\ufffd\1$$, 'gi'), E'\\P', E'\\u')
			END OFFSET 0) defused (body),
		 -- What lies over 40 levels deep is dropped, since it could overflow the parser's stack.
		 LATERAL (SELECT CASE
			WHEN octet_length(body) < 4000
			  OR body ~ ('^' || repeat($$(?:"(?:[^"\\]|\\.)*"|[^][{}"]|[[{]$$, 40)
							 || repeat('[]}])*', 40) || '$') THEN body
			ELSE (SELECT string_agg(token, '' ORDER BY n)
				  FROM (SELECT token, n, sum(step) OVER (ORDER BY n) - greatest(step, 0) AS depth
						FROM regexp_matches(body, $$(?:"(?:[^"\\]|\\.)*"|[^][{}"])+|.$$, 'g')
								 WITH ORDINALITY m (match, n),
							 LATERAL (SELECT match[1], (match[1] IN ('[', '{'))::int
													 - (match[1] IN (']', '}'))::int) t (token, step)
					   ) tokens WHERE depth < 40)
			END::json OFFSET 0) pruned (doc)
),

-- Materializations, and captures of those connectors, with the first row of history that matters.
-- Nothing counts from before a spec was deleted and made anew.
tasks AS MATERIALIZED (
	SELECT id, catalog_name::text, spec_type, (
		SELECT pub_id FROM public.publication_specs
		WHERE live_spec_id = l.id
		  AND (l.spec_type = 'capture' OR detail LIKE '%removed dropped exclude projection %')
		  AND pub_id > ALL (ARRAY(
				SELECT pub_id::macaddr8 FROM public.publication_specs
				WHERE live_spec_id = l.id
				  AND (spec IS NULL OR pg_column_size(spec) < 100 AND json_typeof(spec) = 'null')))
		ORDER BY pub_id LIMIT 1) AS since
	FROM public.live_specs l
	WHERE CASE WHEN spec IS NULL THEN false
			   WHEN spec_type = 'materialization' THEN json_typeof(spec) <> 'null'
			   WHEN spec_type = 'capture' THEN (
				   SELECT substring(doc -> 'endpoint' -> 'connector' ->> 'image' FROM '^[^:@]*')
				   FROM readable WHERE id = l.id AND part = 'live') IN (SELECT image FROM images) END
),

-- What is needed of each of their models. "settings" are the values in a file source's config.
models AS MATERIALIZED (
	SELECT t.id, catalog_name, spec_type, part = 'live' AS is_live, pub_id, detail, family,
		   published_at,
		   to_char(published_at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI "UTC"') AS published,
		   CASE json_typeof(bindings) WHEN 'array' THEN bindings END AS bindings,
		   shards ->> 'disable' = 'true' AS task_disabled,
		   json_typeof("autoDiscover") = 'object' AS discovers_itself,
		   detail ^@ 'auto-discover changes (' AND user_id = ANY (ARRAY(
			   SELECT id FROM auth.users WHERE email = 'support@estuary.dev')) AS by_discover,
		   ARRAY(SELECT btrim(value #>> '{}', '/') || '/'
				 FROM json_each(CASE json_typeof(config) WHEN 'object' THEN config END)
				 WHERE family = 'files' AND json_typeof(value) = 'string'
				   AND octet_length(value::text) < 4000) AS settings
	FROM tasks t,
		 LATERAL (SELECT * FROM readable WHERE id = t.id AND part <> 'build'
					AND pub_id >= coalesce(since, 'ff:ff:ff:ff:ff:ff:ff:ff') OFFSET 0) r,
		 json_to_record(CASE json_typeof(doc) WHEN 'object' THEN doc ELSE '{}' END)
			 AS m (bindings json, endpoint json, shards json, "autoDiscover" json),
		 LATERAL (SELECT endpoint -> 'connector' -> 'config', (
			 SELECT family FROM images
			 WHERE image = (SELECT substring(endpoint -> 'connector' ->> 'image' FROM '^[^:@]*')))
			 OFFSET 0) c (config, family)
),

-- Each field that a binding of a materialization excludes or requires, in each model.
entries AS MATERIALIZED (
	SELECT id, catalog_name, is_live, pub_id, kind, field,
		   coalesce(source ->> 'name', source #>> '{}') AS collection,
		   task_disabled OR disable::text = 'true' AS disabled
	FROM models, json_array_elements(bindings) binding,
		 json_to_record(CASE json_typeof(binding) WHEN 'object' THEN binding ELSE '{}' END)
			 AS b (source json, fields json, disable json),
		 coalesce(fields -> 'exclude') excluded,
		 coalesce(fields -> 'require', fields -> 'include') required,
		 LATERAL (SELECT 'exclusion', value #>> '{}'
				  FROM json_array_elements(CASE json_typeof(excluded) WHEN 'array' THEN excluded END)
				  WHERE json_typeof(value) = 'string'
				  UNION
				  SELECT 'requirement', key
				  FROM json_each(CASE json_typeof(required) WHEN 'object' THEN required END)
				 ) e (kind, field)
	WHERE spec_type = 'materialization'
),

-- Flow notes each exclusion that it deletes in the history; a user's own removal leaves no note.
-- The loss is over once any later model names that field in as many bindings as before.
exclusions_lost AS (
	SELECT id, catalog_name, collection, field, max(published) AS published
	FROM (SELECT id, catalog_name, collection, field, max(published) AS published,
				 count(*) AS named_before, max(count(*) FILTER (WHERE published IS NULL)) OVER (
					 PARTITION BY id, collection, field ORDER BY pub_id DESC) AS named_since
		  FROM (SELECT id, catalog_name, pub_id, note[2], note[1], published
				FROM models, regexp_matches(detail, '^(?:- )??removed dropped exclude projection '
							 || '(.*?) of source collection ([^[:space:]]+)$', 'gw') note
				WHERE spec_type = 'materialization'
				UNION ALL
				SELECT id, catalog_name, pub_id, collection, field, NULL FROM entries
			   ) mentions (id, catalog_name, pub_id, collection, field, published)
		  GROUP BY id, catalog_name, collection, field, pub_id) per_model
	WHERE named_since < named_before
	GROUP BY id, catalog_name, collection, field
),

-- Whether the running build writes those fields. Each build is read once, into an object of the
-- form {collection: {field: "values" or "keys" or "document"}}.
exclusions_lost_now AS (
	SELECT catalog_name, collection, field, published, CASE
		WHEN selected IS NULL THEN 'The running build selects nothing, or could not be read.'
		WHEN selected #> ARRAY[collection, field] IS NOT NULL THEN 'The running build SELECTS it.'
		WHEN EXISTS (SELECT FROM jsonb_object_keys(selected -> collection) parent
					 WHERE field ^@ (parent || '/'))
			THEN 'The running build SELECTS an object that contains it.'
		WHEN selected -> collection @? '$.* ? (@ == "document")'
			THEN 'The running build has no column for it, but stores whole documents.'
		ELSE 'The running build does not select it, but an earlier one may have.' END AS outcome
	FROM (SELECT id, catalog_name, array_agg(collection) AS collections, array_agg(field) AS fields,
				 array_agg(published) AS times
		  FROM exclusions_lost GROUP BY id, catalog_name) t,
		 LATERAL (SELECT jsonb_object_agg(name, chosen) AS selected FROM (
			SELECT name, jsonb_object_agg(field, role) AS chosen
			FROM readable,
				 json_to_record(CASE json_typeof(doc) WHEN 'object' THEN doc ELSE '{}' END)
					 AS built (bindings json, "linkedCollections" json),
				 -- A newer Flow lists the collections apart, and its bindings hold an index.
				 LATERAL (SELECT jsonb_object_agg(n - 1, value ->> 'name') FROM json_array_elements(
					 CASE json_typeof("linkedCollections") WHEN 'array' THEN "linkedCollections" END)
					 WITH ORDINALITY e (value, n)) l (linked),
				 json_array_elements(CASE json_typeof(bindings) WHEN 'array' THEN bindings END) b,
				 coalesce(b -> 'collection' ->> 'name',
						  linked ->> coalesce(b ->> 'collectionIndex', '0')) name,
				 coalesce(b -> 'fieldSelection') selection,
				 unnest(ARRAY['keys', 'values', 'document']) role,
				 json_array_elements_text(CASE json_typeof(selection -> role) WHEN 'array'
					 THEN selection -> role ELSE json_build_array(selection -> role) END) field
			WHERE id = t.id AND part = 'build' AND name IS NOT NULL AND field <> ''
			GROUP BY name) per_collection) s,
		 unnest(collections, fields, times) lost (collection, field, published)
),

-- Flow notes each projection that it deletes too. The model before that row has its location.
-- The loss is over once any later model has a projection of that name, or the collection is deleted.
projections_lost AS (
	SELECT catalog_name::text, p.key AS field,
		   coalesce(projections -> p.key ->> 'location', projections ->> p.key) AS location,
		   to_char(note.published_at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI "UTC"') AS published
	FROM public.live_specs l,
		 LATERAL (SELECT pub_id::macaddr8, published_at, detail FROM public.publication_specs
				  WHERE live_spec_id = l.id AND detail LIKE '%removed projection %' OFFSET 0) note,
		 LATERAL (SELECT doc -> 'projections' FROM readable WHERE id = l.id AND part = 'past'
					AND pub_id = (SELECT pub_id::macaddr8 FROM public.publication_specs
								  WHERE live_spec_id = l.id AND pub_id < note.pub_id
								  ORDER BY pub_id DESC LIMIT 1) OFFSET 0) earlier (projections),
		 LATERAL (SELECT bool_or(json_typeof(doc) IS DISTINCT FROM 'object'),
						 array_agg(DISTINCT name) FILTER (WHERE name IS NOT NULL)
				  FROM (SELECT doc, doc -> 'projections' AS later FROM readable
						WHERE id = l.id AND part <> 'build' AND pub_id >= note.pub_id OFFSET 0) r
				  LEFT JOIN json_object_keys(CASE json_typeof(later) WHEN 'object' THEN later END) name
					  ON true) since (deleted, names),
		 LATERAL (SELECT DISTINCT key FROM json_object_keys(
					  CASE json_typeof(projections) WHEN 'object' THEN projections END) key) p
	WHERE l.spec_type = 'collection' AND NOT deleted AND p.key <> ALL (coalesce(names, '{}'))
	  AND strpos(note.detail, 'removed projection ' || p.key) > 0
),

-- The collections with inferred fields that an entry names, or that may have projections.
inferring AS MATERIALIZED (
	SELECT collection, named, m.*
	FROM (SELECT collection, array_agg(entry) FILTER (WHERE entry IS NOT NULL) AS named
		  FROM (SELECT collection, json_build_object('task', catalog_name, 'kind', kind,
					   'field', field, 'disabled', bool_and(disabled IS TRUE))
				FROM entries WHERE is_live GROUP BY collection, catalog_name, kind, field
				UNION ALL
				SELECT catalog_name, NULL FROM public.live_specs
				WHERE spec_type = 'collection'
				  AND spec::text LIKE ANY (ARRAY['%"projections"%', E'%\\\\u00%'])
			   ) wanted (collection, entry)
		  GROUP BY collection) c,
		 LATERAL (SELECT doc FROM readable WHERE part = 'live' AND id = (
			 SELECT id FROM public.live_specs WHERE catalog_name = collection) OFFSET 0) r,
		 json_to_record(CASE json_typeof(doc) WHEN 'object' THEN doc ELSE '{}' END)
			 AS m ("writeSchema" json, "readSchema" json, key json, projections json)
	WHERE "readSchema"::text ~ $$"\$ref"\s*:\s*"flow:\\?/\\?/inferred-schema$$
	   OR "readSchema" -> '$defs' -> 'flow://inferred-schema' IS NOT NULL
),

-- Their entries and projections whose location only inference knows. This is the estimate: it
-- follows no $ref, and takes every definition but the inferred one to describe its parent.
fields_at_risk AS (
	SELECT task, kind, collection, field, disabled
	FROM inferring,
		 LATERAL (SELECT jsonb_object_agg(p.key, coalesce(value ->> 'location', value #>> '{}'))
				  FROM json_each(CASE json_typeof(projections) WHEN 'object' THEN projections END) p
				 ) p (renamed),
		 LATERAL (
			WITH RECURSIVE walk (location, keyword, node) AS (
				VALUES ('', '', "writeSchema"), ('', '', "readSchema")
				UNION ALL
				SELECT location || CASE WHEN keyword IN ('properties', 'required')
							THEN '/' || replace(replace(name, '~', '~0'), '/', '~1') ELSE '' END,
					   CASE WHEN keyword = '' AND name NOT IN ('then', 'else') THEN name ELSE '' END,
					   child
				FROM walk, LATERAL (
					SELECT * FROM json_each(CASE json_typeof(node) WHEN 'object' THEN node END)
					UNION ALL
					SELECT CASE keyword WHEN 'required' THEN value #>> '{}' ELSE '' END, value
					FROM json_array_elements(CASE json_typeof(node) WHEN 'array' THEN node END)
					) members (name, child)
				WHERE CASE keyword WHEN '' THEN name IN ('properties', 'required', 'allOf', 'anyOf',
												'oneOf', 'then', 'else', '$defs', 'definitions')
						   ELSE name <> 'flow://inferred-schema' END)
			SELECT jsonb_object_agg(location, true) FROM (
				SELECT location FROM walk
				UNION SELECT json_array_elements_text(CASE json_typeof(key) WHEN 'array' THEN key END)
				UNION VALUES ('/flow_document'), ('/flow_published_at'), ('/_meta/flow_truncated'),
							 ('/_meta/uuid/date-time')) known
			WHERE location IS NOT NULL) d (declared),
		 LATERAL (SELECT * FROM json_to_recordset(to_json(named))
					  AS (task text, kind text, field text, disabled boolean)
				  UNION ALL
				  SELECT collection, 'projection', name, false FROM jsonb_object_keys(renamed) name) e
	WHERE NOT declared ? coalesce(renamed ->> field, '/' || field)
),

-- Each model of a capture, numbered, with what the next one did.
capture_models AS MATERIALIZED (
	SELECT *, row_number() OVER w AS n, json_array_length(bindings) = 1 AS is_alone,
		   lead(CASE WHEN by_discover AND bindings IS NOT NULL THEN published END) OVER w AS next_discover,
		   lead(settings) OVER w AS next_settings,
		   lead(bindings -> 0 -> 'resource' ->> 'stream') OVER w AS next_root
	FROM models WHERE spec_type = 'capture' WINDOW w AS (PARTITION BY id ORDER BY pub_id)
),

-- Each binding of each of those, with its fate: what held for the last model that had it.
-- "unbroken" says that the capture had it all the way from this model to that one.
capture_bindings AS (
	SELECT id, catalog_name, path, target, family, stream, settings, by_discover, published_at,
		   resource ->> 'template' <> '' AS has_template,
		   bool_or(by_discover AND detail NOT LIKE '%flowrules: Discovery does not know%')
			   OVER (PARTITION BY catalog_name, path) IS TRUE AS was_returned,
		   rank() OVER w = 1 AS is_last, n + dense_rank() OVER w - 1 = first_value(n) OVER w AS unbroken,
		   is_live, discovers_itself AND task_disabled IS NOT TRUE AS is_imminent, next_discover,
		   first_value(is_alone) OVER w AS was_alone, first_value(next_root) OVER w AS new_root,
		   first_value(next_settings) OVER w AS new_settings
	FROM capture_models, json_array_elements(bindings) binding,
		 coalesce(binding -> 'resource') resource, coalesce(resource ->> 'stream') stream,
		 coalesce(binding -> 'target' ->> 'name', binding ->> 'target') target,
		 coalesce(resource -> '_meta' -> 'path' ->> 0, stream, resource ->> 'name') path
	WHERE target IS NOT NULL AND path IS NOT NULL
	WINDOW w AS (PARTITION BY catalog_name, path ORDER BY n DESC)
),

-- When each capture's latest automatic discover succeeded. One that changed nothing has no history.
last_discovers AS NOT MATERIALIZED (
	SELECT live_spec_id AS id, substring(status::text FROM '"last_success":\s*\{\s*"ts":\s*"'
		|| '(\d{4}-\d\d-\d\dT\d\d:\d\d:[0-9.]+(?:Z|[+-]\d\d:\d\d))"')::timestamptz AS at
	FROM public.controller_jobs
),

-- A binding that has outlived an automatic discover is not hand-written, whatever its shape.
-- Nor is a file source's root. A stream is taken for the root if an automatic discover kept it,
-- or if settings spell it, as a bucket and a prefix do. A lone root that was replaced after an
-- edit of those settings has moved, and is no loss.
judged_bindings AS (
	SELECT b.*, min(published_at) OVER w AS written_at,
		   family = 'files' AND (spelled[1] OR bool_or(by_discover) OVER w OR EXISTS (
			   SELECT FROM unnest(settings) url
			   WHERE url ^@ 'http' AND strpos(url, '/' || stream) > 0)) IS TRUE AS is_root,
		   family = 'files' AND was_alone AND bool_or(by_discover
			   OR spelled[1] AND NOT (spelled[2] AND spelled[3])) OVER w IS TRUE AS has_moved
	FROM capture_bindings b, LATERAL (
		SELECT array_agg(EXISTS (
			WITH RECURSIVE rest (tail, used) AS (
				SELECT ltrim(rtrim(whole, '/') || '/', '/'), 0
				UNION
				SELECT ltrim(substr(tail, length(piece)), '/'), used + 1
				FROM rest, unnest(pieces) piece WHERE tail ^@ piece AND used < 4)
			SELECT FROM rest WHERE tail = '') ORDER BY i)
		FROM (VALUES (1, stream, settings), (2, stream, new_settings), (3, new_root, settings))
			 question (i, whole, pieces)
		WHERE family = 'files' AND (is_live OR was_alone)) s (spelled)
	WHERE unbroken WINDOW w AS (PARTITION BY catalog_name, path)
),

-- All of it, in words.
findings (catalog_name, risk, collection, field, detail) AS (
	SELECT catalog_name, 'exclusion_lost', collection, field,
		   format('Flow deleted this exclusion at %s. %s If the collection has the field now, publish'
				  ' the exclusion again. If not, flowrules puts it back: SELECT flowrules.exclude_field(%L, %L, %L)',
				  published, outcome, catalog_name, collection, field)
	FROM exclusions_lost_now
	UNION ALL
	SELECT catalog_name, 'projection_lost', catalog_name, field,
		   format('Flow deleted this projection at %s. Once the collection has its location, publish it again: %s',
				  published, json_build_object(field, location))
	FROM projections_lost
	UNION ALL
	SELECT task, kind || '_at_risk', collection, field,
		   'Estimate: only inference knows this field, so a reset would '
		   || CASE kind WHEN 'requirement' THEN 'be refused' ELSE 'delete the ' || kind END
		   || CASE WHEN disabled THEN ', once the binding runs again.' ELSE '.' END
	FROM fields_at_risk
	UNION ALL
	SELECT catalog_name, CASE WHEN is_live THEN 'bindings_at_risk' ELSE 'bindings_lost' END, target, NULL,
		   CASE WHEN is_live THEN format('Estimate: binding "%s" is hand-written, so %s would delete it.',
					path, CASE WHEN is_imminent THEN 'the next automatic discover' ELSE 'a discover' END)
				ELSE format('An automatic discover deleted binding "%s" at %s.', path, next_discover)
					 || CASE family WHEN 'queries' THEN ' Estimate: its table may have been dropped.' ELSE '' END END
	FROM judged_bindings b
	WHERE is_last AND (is_live OR next_discover IS NOT NULL) AND CASE
		WHEN family = 'files' AND is_live THEN NOT is_root
		WHEN family = 'files' THEN NOT has_moved
		WHEN family = 'queries' AND is_live THEN has_template AND NOT was_returned
			AND (written_at < (SELECT at FROM last_discovers WHERE id = b.id)) IS NOT TRUE
		WHEN family = 'queries' THEN NOT was_returned END
)

SELECT * FROM findings
ORDER BY array_position(ARRAY['exclusion_lost', 'projection_lost', 'bindings_lost', 'exclusion_at_risk',
							  'requirement_at_risk', 'projection_at_risk', 'bindings_at_risk'], risk),
		 catalog_name, collection, field, detail;
