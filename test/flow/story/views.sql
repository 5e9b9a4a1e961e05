-- Small views of the host and of the agent's log, without ids or times.

CREATE FUNCTION story.bindings_of(model json)
RETURNS TABLE (n bigint, resource text, collection text, require text, exclude text[],
               backfill integer, disable boolean)
LANGUAGE sql AS $$
    SELECT n, array_to_string(agent.resource_path(b -> 'resource'), '.'), agent.collection_of(b),
           agent.unmask(coalesce(b #> '{fields,require}', b #> '{fields,include}'))::text,
           nullif(agent.strings(b #> '{fields,exclude}'), '{}'),
           agent.backfill_of(b), agent.is_disabled(b)
    FROM json_array_elements(agent.mask(model) -> 'bindings') WITH ORDINALITY e (b, n)
$$;

CREATE FUNCTION story.built_bindings_of(built json)
RETURNS TABLE (resource text, collection text, selected text[], config text,
               backfill integer, projections text[])
LANGUAGE sql AS $$
    SELECT array_to_string(agent.strings(binding -> 'resourcePath'), '.'), collection ->> 'name',
           nullif(agent.strings(binding #> '{fieldSelection,keys}')
                  || agent.strings(binding #> '{fieldSelection,values}'), '{}'),
           agent.unmask(binding #> '{fieldSelection,fieldConfig}')::text,
           agent.backfill_of(binding),
           ARRAY(SELECT p ->> 'field' FROM json_array_elements(collection -> 'projections') p)
    FROM agent.built_bindings(agent.mask(built))
$$;

CREATE VIEW story.bindings AS
SELECT catalog_name AS task, resource, collection, require, exclude, backfill, disable
FROM live_specs, story.bindings_of(spec)
ORDER BY task, n;

CREATE VIEW story.running AS
SELECT catalog_name AS task, resource, collection, selected, config, backfill
FROM live_specs, story.built_bindings_of(built_spec) WITH ORDINALITY
ORDER BY task, ordinality;

CREATE VIEW story.builds AS
SELECT name AS task, build, is_touch, intact, b.*
FROM (SELECT name, built_spec, is_touch, intact,
             row_number() OVER (PARTITION BY name ORDER BY position) AS build
      FROM agent.committed) c,
     story.built_bindings_of(built_spec) b
ORDER BY task, build, resource;

CREATE VIEW story.columns AS
SELECT task, array_to_string(agent.strings(path::json), '.') AS resource, key AS field, value AS type
FROM agent.tables, jsonb_each_text(columns)
ORDER BY task, resource, field;

CREATE VIEW story.fields AS
SELECT catalog_name AS collection, p ->> 'field' AS field,
       agent.strings(p #> '{inference,types}') AS types, p #>> '{inference,exists}' AS exists
FROM live_specs, json_array_elements(agent.mask(built_spec) -> 'projections') p
ORDER BY collection, field;

CREATE VIEW story.history AS
SELECT catalog_name AS name,
       row_number() OVER (PARTITION BY catalog_name ORDER BY pub_id) AS n,
       email AS who, p.detail
FROM publication_specs p
JOIN live_specs l ON l.id = p.live_spec_id
JOIN auth.users u ON u.id = p.user_id
ORDER BY name, n;

CREATE VIEW story.edges AS
SELECT s.catalog_name AS source, t.catalog_name AS target, flow_type
FROM live_spec_flows JOIN live_specs s ON s.id = source_id JOIN live_specs t ON t.id = target_id
ORDER BY source, target;

CREATE VIEW story.drafts AS
SELECT d.detail AS draft, catalog_name AS name, spec_type,
       story.get(spec, '{reset}')::text IS NOT DISTINCT FROM 'true' AS reset,
       expect_pub_id IS NOT NULL AS expects
FROM draft_specs s JOIN drafts d ON d.id = s.draft_id
ORDER BY draft, name;

CREATE VIEW story.errors AS
SELECT d.detail AS draft, e.scope, e.detail
FROM draft_errors e JOIN drafts d ON d.id = e.draft_id
ORDER BY 1, 2, 3;

CREATE VIEW story.failing AS
SELECT catalog_name::text AS name, failures, failures >= 3 AS alerting, error
FROM controller_jobs JOIN live_specs ON id = live_spec_id WHERE failures > 0 ORDER BY name;

CREATE VIEW story.auto_discovers AS
SELECT catalog_name::text AS capture, status #>> '{auto_discover,interval}' AS interval,
       status #> '{auto_discover,next_at}' IS NOT NULL AS scheduled,
       nullif(jsonb_path_query_array(success, '$.added[*].target'), '[]') AS added,
       nullif(jsonb_path_query_array(success, '$.modified[*].target'), '[]') AS modified,
       nullif(jsonb_path_query_array(success, '$.removed[*].target'), '[]') AS removed,
       status #>> '{auto_discover,failure,count}' AS failures,
       status #>> '{alerts,auto_discover_failed,state}' AS alert
FROM controller_jobs JOIN live_specs ON id = live_spec_id,
     CAST(status #> '{auto_discover,last_success}' AS jsonb) success
WHERE spec_type = 'capture' ORDER BY capture;
