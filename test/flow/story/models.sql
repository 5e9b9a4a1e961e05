-- Models from short arguments. A field is written "a/b", or "a/b:type" if it
-- is no string; "a:integer|null" has two types. Every document has "a!".

-- Sets the value at a path of any JSON, or removes it if the value is NULL.
CREATE FUNCTION story.put(document json, path text[], value json) RETURNS json LANGUAGE sql
RETURN agent.unmask(agent.put(agent.mask(document), path, agent.mask(value)));

CREATE FUNCTION story.get(document json, path text[]) RETURNS json LANGUAGE sql
RETURN agent.unmask(agent.mask(document) #> path);

-- An object schema with these fields, in which the key fields and those with "!" are required.
CREATE FUNCTION story.schema(fields text[], key text[], closed boolean) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
    properties text[];
    required text[];
BEGIN
    key := key || ARRAY(SELECT substring(field, '^[^:!]*') FROM unnest(fields) field
                        WHERE field LIKE '%!');
    SELECT array_agg(agent.member(name, CASE
               WHEN below IS NOT NULL THEN story.schema(below, key_below, closed)::text
               WHEN type LIKE '%|%' THEN agent.object('type', to_json(string_to_array(type, '|'))::text)
               ELSE agent.object('type', agent.quoted(coalesce(type, 'string'))) END) ORDER BY name),
           array_agg(name ORDER BY name) FILTER (WHERE is_key)
    INTO properties, required
    FROM (SELECT (agent.tokens('/' || part[1]))[1] AS name, max(part[3]) AS type,
                 array_agg(part[2] || coalesce(':' || part[3], ''))
                     FILTER (WHERE part[2] IS NOT NULL) AS below,
                 array_agg(part[2]) FILTER (WHERE field = ANY (key)) AS key_below,
                 bool_or(field = ANY (key)) AS is_key
          FROM unnest(fields || key) marked, rtrim(marked, '!') field,
               regexp_match(field, '^([^/:]*)(?:/([^:]*))?(?::(.*))?$') part
          GROUP BY 1) grouped;

    RETURN agent.object('type', '"object"',
                        'properties', '{' || array_to_string(properties, ',') || '}',
                        'required', to_json(required)::text,
                        'additionalProperties', CASE WHEN closed THEN 'false' END);
END
$$;

-- A collection that declares its key and, as optional, the given fields.
CREATE FUNCTION story.collection(declares text[] DEFAULT '{}', key text DEFAULT 'id',
                                 inferred boolean DEFAULT true, projections json DEFAULT NULL)
RETURNS json LANGUAGE sql
RETURN agent.object(
    CASE WHEN inferred THEN 'writeSchema' ELSE 'schema' END,
        story.schema(declares, ARRAY[key], closed => false)::text,
    'readSchema', CASE WHEN inferred THEN agent.inferring_read_schema()::text END,
    'key', to_json(ARRAY['/' || key])::text,
    'projections', projections::text)::json;

-- A collection as a discover makes it, which later discovers therefore leave alone.
CREATE FUNCTION story.discovered(key text DEFAULT 'id') RETURNS json LANGUAGE sql
RETURN agent.merge_collection(NULL, key, may_reset => false);

-- A materialization's binding. Its table is the collection's last name unless given.
CREATE FUNCTION story.reads(collection text, require json DEFAULT NULL,
                            exclude text[] DEFAULT NULL, group_by text[] DEFAULT NULL,
                            recommended json DEFAULT 'true', backfill integer DEFAULT NULL,
                            disable boolean DEFAULT NULL, policy text DEFAULT NULL,
                            into_table text DEFAULT NULL)
RETURNS json LANGUAGE sql
RETURN agent.object(
    'resource', agent.object(
        'table', agent.quoted(coalesce(into_table, split_part(collection, '/', -1)))),
    'source', agent.quoted(collection),
    'disable', disable::text,
    'fields', agent.object('groupBy', to_json(group_by)::text, 'require', require::text,
                           'exclude', to_json(exclude)::text, 'recommended', recommended::text),
    'backfill', backfill::text,
    'onIncompatibleSchemaChange', agent.quoted(policy))::json;

-- A capture's binding. Its stream is the collection's last name unless given.
CREATE FUNCTION story.writes(collection text, stream text DEFAULT NULL,
                             backfill integer DEFAULT NULL, disable boolean DEFAULT NULL)
RETURNS json LANGUAGE sql
RETURN agent.object(
    'resource', agent.object(
        'stream', agent.quoted(coalesce(stream, split_part(collection, '/', -1)))),
    'disable', disable::text,
    'target', agent.quoted(collection),
    'backfill', backfill::text)::json;

-- A batch SQL capture's binding, named as its collection: of that table, or of a query.
CREATE FUNCTION story.polls(collection text, query text DEFAULT NULL) RETURNS json LANGUAGE sql
RETURN story.put(story.writes(collection), '{resource}', CASE
    WHEN query IS NULL THEN agent.discovered_resource('source-postgres-batch',
                                                      split_part(collection, '/', -1))
    ELSE agent.object('name', agent.quoted(split_part(collection, '/', -1)),
                      'template', agent.quoted(query)) END::json);

CREATE FUNCTION story.image(connector text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN connector LIKE '%/%' THEN connector
            ELSE 'ghcr.io/estuary/' || connector || ':v1' END;

CREATE FUNCTION story.task(connector text, config json, bindings json[], disable boolean)
RETURNS json LANGUAGE sql
RETURN agent.object(
    'endpoint', agent.object('connector', agent.object(
        'image', agent.quoted(story.image(connector)), 'config', config::text)),
    'bindings', agent.list(bindings::text[]),
    'shards', CASE WHEN disable THEN '{"disable":true}' END)::json;

CREATE FUNCTION story.materialization(bindings json[], policy text DEFAULT NULL,
                                      disable boolean DEFAULT false, config json DEFAULT '{}')
RETURNS json LANGUAGE sql
RETURN story.put(story.task('materialize-postgres', config, bindings, disable),
                 '{onIncompatibleSchemaChange}', to_json(policy));

CREATE FUNCTION story.capture(connector text, bindings json[], auto_discover json DEFAULT NULL,
                              disable boolean DEFAULT false, config json DEFAULT '{}')
RETURNS json LANGUAGE sql
RETURN story.put(story.task(connector, config, bindings, disable),
                 '{autoDiscover}', auto_discover);

-- The collection as a derivation of another.
CREATE FUNCTION story.derived(source text, collection json DEFAULT story.collection())
RETURNS json LANGUAGE sql
RETURN story.put(collection, '{derive}', format(
    '{"using":{"sqlite":{}},"transforms":[{"name":"all","source":%s,"shuffle":"any"}]}',
    to_json(source))::json);

CREATE FUNCTION story.type_of(model json) RETURNS catalog_spec_type LANGUAGE sql
RETURN CASE WHEN story.get(model, '{key}') IS NOT NULL THEN 'collection'
            WHEN story.get(model, '{steps}') IS NOT NULL THEN 'test'
            WHEN story.get(model, '{endpoint,connector,image}')::text LIKE '%source-%'
              OR story.get(model, '{bindings,0,target}') IS NOT NULL THEN 'capture'
            ELSE 'materialization' END::catalog_spec_type;
