-- The member _meta of a binding's resource, which the agent keeps for itself.

-- Its path, as a key to look a binding up by. NULL unless that is a list of strings.
CREATE FUNCTION agent.meta_path(resource json) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    path jsonb := resource #> '{_meta,path}';
BEGIN
    IF jsonb_typeof(path) = 'array' AND path <> '[]'
        AND NOT path @? 'strict $[*] ? (@.type() != "string")' THEN
        RETURN path::text;
    END IF;
    RETURN NULL;
END
$$;

-- The resource with another _meta, or with none. The agent reads it into a sorted map for that, so
-- the keys are written anew and the last of a repeated key counts. The values keep their bytes.
CREATE FUNCTION agent.with_meta(resource json, meta json) RETURNS json
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN '{' || array_to_string(ARRAY(
        SELECT DISTINCT ON (key) agent.member(key, value::text)
        FROM (SELECT * FROM json_each(resource) WITH ORDINALITY WHERE key <> '_meta'
              UNION ALL
              SELECT '_meta', meta, 0) member
        ORDER BY key, ordinality DESC), ',') || '}';
END
$$;
