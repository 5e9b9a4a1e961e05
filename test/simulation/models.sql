-- Reading the simulation's models, and writing them as a user's files in git have them.

-- Steps call a spec by its last name.
CREATE FUNCTION simulation.full_name(short text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE short WHEN 'mirror' THEN 'beta/' ELSE 'acme/' END || short;

CREATE FUNCTION simulation.short_name(name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN split_part(name, '/', -1);

CREATE FUNCTION simulation.owner_of(draft text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE draft WHEN 'theirs' THEN 'owner@beta.example' ELSE 'owner@acme.example' END;

-- An object whose bytes would not survive being parsed and written again.
CREATE FUNCTION simulation.config(tag text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN '{"z": "' || tag || '\/", "DDL" :1.50e1 }';

CREATE FUNCTION simulation.bindings_of(model json)
RETURNS TABLE (resource text, n bigint, collection text, disabled boolean, task_disabled boolean,
               policy text, backfill integer, config text)
LANGUAGE sql IMMUTABLE AS $$
    SELECT b.resource ->> 'table', b.n, b.source, b.disable IS TRUE,
           agent.is_disabled(model -> 'shards'),
           coalesce(b.policy, model ->> 'onIncompatibleSchemaChange', 'backfill'),
           coalesce(b.backfill, 0), model #>> '{endpoint,connector,config}'
    FROM (SELECT resource, source, disable, backfill, "onIncompatibleSchemaChange", ordinality
          FROM ROWS FROM (json_to_recordset(model -> 'bindings') AS (
              resource json, source text, disable boolean, backfill integer,
              "onIncompatibleSchemaChange" text)) WITH ORDINALITY
         ) b (resource, source, disable, backfill, policy, n)
$$;

CREATE FUNCTION simulation.entries_of(model json)
RETURNS TABLE (resource text, field text, kind text, config text) LANGUAGE sql IMMUTABLE AS $$
    SELECT b.resource ->> 'table', e.*
    FROM json_to_recordset(model -> 'bindings') AS b (resource json, fields json),
         LATERAL (SELECT key, 'require', value::text FROM json_each(b.fields -> 'require')
                  UNION ALL
                  SELECT value, 'exclude', NULL
                  FROM json_array_elements_text(b.fields -> 'exclude')) e
$$;

CREATE FUNCTION simulation.has_path(model json, of_resource text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM json_to_recordset(model -> 'bindings') AS (resource json)
                   WHERE resource ->> 'table' = of_resource AND resource -> '_meta' IS NOT NULL);
END
$$;

-- A binding that cannot have been copied from the live spec.
CREATE FUNCTION simulation.is_file(c simulation.copies, resource text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN (c).expect_pub_id IS NULL AND NOT simulation.has_path((c).sent, resource);

-- What a built materialization selects.
CREATE FUNCTION simulation.selections_of(built json)
RETURNS TABLE (resource text, selected text[], configs json, backfill integer)
LANGUAGE sql IMMUTABLE AS $$
    SELECT "resourcePath"[1], coalesce(s."values", '{}'), s."fieldConfig", coalesce(b.backfill, 0)
    FROM json_to_recordset(built -> 'bindings')
             AS b ("resourcePath" text[], "fieldSelection" json, backfill integer),
         json_to_record("fieldSelection") AS s ("values" text[], "fieldConfig" json)
$$;

CREATE FUNCTION simulation.counters_of(built json) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT coalesce(jsonb_object_agg("resourcePath"[1], backfill), '{}')
            FROM json_to_recordset(built -> 'bindings') AS ("resourcePath" text[], backfill integer));
END
$$;

-- A capture's bindings, each as "stream target backfill on|off".
CREATE FUNCTION simulation.streams_of(model json) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT concat_ws(' ', b #>> '{resource,stream}', b ->> 'target',
                                  agent.backfill_of(b),
                                  CASE WHEN agent.is_disabled(b) THEN 'off' ELSE 'on' END)
                 FROM json_array_elements(model -> 'bindings') b);
END
$$;

CREATE FUNCTION simulation.declared_in(collection json) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT field FROM json_object_keys(collection #> '{writeSchema,properties}') field
                 WHERE length(field) = 1 ORDER BY field);
END
$$;

-- A materialization without the members that the extension may edit.
CREATE FUNCTION simulation.skeleton(model text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN replace(replace(regexp_replace(
    model, '"require":\{(?:[^{}]|\{[^{}]*\})*\}|"exclude":\[[^]]*\]|"backfill":[0-9]+|'
           '"disable":(?:true|false)', '', 'g'),
    ',', ''), '"shards":{}', '');

-- Field "n" may hold any JSON if it is declared. Inference finds it to be an object: at first one
-- that may have any members, and with "n/x" a closed one.
CREATE FUNCTION simulation.properties(fields text[], are_inferred boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT '{' || string_agg(CASE
                WHEN field = 'n/x' THEN '"n":{"type":"object","properties":{"x":{"type":"string"}},'
                                        '"additionalProperties":false}'
                WHEN field <> 'n' THEN format('"%s":{"type":"string"}', field)
                WHEN NOT are_inferred THEN '"n":{}'
                WHEN 'n/x' <> ALL (fields) THEN '"n":{"type":"object"}' END, ',') || '}'
            FROM unnest(fields) field);
END
$$;

-- The dashboard's Rename of field "c".
CREATE FUNCTION simulation.alias_in(collection json) RETURNS text LANGUAGE sql IMMUTABLE
RETURN (collection #> '{projections,r}')::text;

-- A file has every entry that its user wants, held or not, and no _meta.path.
CREATE FUNCTION simulation.task_file(name text) RETURNS json LANGUAGE plpgsql AS $$
BEGIN
    RETURN (
        SELECT format(E'{"endpoint": {"connector": {"image": "%s", "config": %s}},\n'
                      ' "shards": {"disable": %s},\n "bindings": [%s]}',
                      story.image('materialize-postgres'),
                      coalesce(min(b.config), simulation.config('secret')),
                      (bool_or(task_disabled) IS TRUE)::text,
                      string_agg(format(
                          '{"resource": {"table": "%s"}, "source": "%s", "disable": %s, '
                          '"backfill": %s, "onIncompatibleSchemaChange": "%s", '
                          '"fields": {"recommended": true, "require": {%s}, "exclude": [%s]}}',
                          resource, collection, disabled::text, backfill, policy,
                          required, excluded), ', ' ORDER BY n))
        FROM simulation.bindings b, LATERAL (
            SELECT string_agg(format('"%s": %s', field, w.config), ', ' ORDER BY field)
                       FILTER (WHERE kind = 'require') AS required,
                   string_agg(format('"%s"', field), ', ' ORDER BY field)
                       FILTER (WHERE kind = 'exclude') AS excluded
            FROM simulation.wishes w
            WHERE (w.task, w.resource) = (b.task, b.resource) AND NOT doubtful) entries
        WHERE b.task = name);
END
$$;

CREATE FUNCTION simulation.collection_file(key text, declared text[], alias text) RETURNS json
LANGUAGE sql STABLE
RETURN format('{"writeSchema":{"type":"object","properties":%s,"required":["%s"]},'
              '"readSchema":%s,"key":["/%2$s"]%4$s}',
              simulation.properties(key || declared, false), key, agent.inferring_read_schema(),
              ',"projections":{"r":' || alias || '}')::json;

CREATE FUNCTION simulation.key_of(collection json) RETURNS text LANGUAGE sql IMMUTABLE
RETURN substr(collection #>> '{key,0}', 2);
