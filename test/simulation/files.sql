-- Writing models as a user's files in git have them.

-- An object whose bytes would not survive being parsed and written again.
CREATE FUNCTION simulation.config(tag text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN '{"z": "' || tag || '\/", "castToString": true, "DDL" :1.50e1 }';

-- Field "b" is an integer, so its column depends on its entry. Field "n" may hold any JSON if it is
-- declared. Inference finds it to be an object: at first one that may have any members, and with
-- "n/x" a closed one.
CREATE FUNCTION simulation.properties(fields text[], are_inferred boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT '{' || string_agg(CASE
                WHEN field = 'n/x' THEN '"n":{"type":"object","properties":{"x":{"type":"string"}},'
                                        '"additionalProperties":false}'
                WHEN field = 'b' THEN '"b":{"type":"integer"}'
                WHEN field <> 'n' THEN format('"%s":{"type":"string"}', field)
                WHEN NOT are_inferred THEN '"n":{}'
                WHEN 'n/x' <> ALL (fields) THEN '"n":{"type":"object"}' END, ',') || '}'
            FROM unnest(fields) field WHERE field NOT IN ('r', '*'));
END
$$;

-- A file has every entry under "fields", and no _meta. Table t2 has the older spelling.
CREATE FUNCTION simulation.task_file(task text) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    s simulation.seen := simulation.seen(task);
BEGIN
    RETURN (
        SELECT format(E'{"endpoint": {"connector": {"image": "%s", "config": %s}},\n'
                      ' "shards": {"disable": %s},\n "bindings": [%s]}',
                      story.image('materialize-postgres'),
                      coalesce(s.model #>> '{endpoint,connector,config}', simulation.config('secret')),
                      agent.is_disabled(s.model -> 'shards')::text,
                      string_agg(format(
                          '{"resource": {"table": "%s"}, "source": %s, "disable": %s, '
                          '"backfill": %s, "onIncompatibleSchemaChange": "%s", '
                          '"fields": {"recommended": %s, "%s": {%s}, "exclude": [%s]}}',
                          name, b -> 'source', agent.is_disabled(b)::text, agent.backfill_of(b),
                          coalesce(b ->> 'onIncompatibleSchemaChange', 'backfill'),
                          b #> '{fields,recommended}',
                          CASE name WHEN 't2' THEN 'include' ELSE 'require' END,
                          required, excluded), ', ' ORDER BY n))
        FROM json_array_elements(s.model -> 'bindings') WITH ORDINALITY e (b, n),
             simulation.table_of(b) name, LATERAL (
            SELECT string_agg(format('"%s": %s', field, config), ', ' ORDER BY field)
                       FILTER (WHERE kind = 'require') AS required,
                   string_agg(format('"%s"', field), ', ' ORDER BY field)
                       FILTER (WHERE kind = 'exclude') AS excluded
            FROM unnest((s.reading).entries || s.owed) WHERE resource = name) entries);
END
$$;

CREATE FUNCTION simulation.collection_file(key text, declared text[]) RETURNS json
LANGUAGE sql STABLE
RETURN format('{"writeSchema":{"type":"object","properties":%s,"required":["%s"]},'
              '"readSchema":%s,"key":["/%2$s"]%4$s}',
              simulation.properties(key || declared, false), key, agent.inferring_read_schema(),
              CASE WHEN 'r' = ANY (declared) THEN ',"projections":{"r":"/c"}' END)::json;
