-- Reading and writing JSON as text, so that what is not edited keeps its bytes.

-- The server's JSON operators refuse \u0000 and lone surrogates. Masking puts
-- the noncharacter U+FDD0 in place of the backslash of those escapes. Control
-- characters, which JSON text cannot hold, stand in for other backslashes meanwhile.
CREATE FUNCTION agent.mask(document json) RETURNS json
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    bytes text := document;
BEGIN
    IF strpos(bytes, '\u') = 0 THEN
        RETURN document;
    END IF;
    bytes := replace(bytes, '\\', E'\1\1');
    bytes := regexp_replace(bytes, '\\(ud[89ab]..)\\(ud[c-f]..)', E'\1\\1\1\\2', 'gi');
    bytes := regexp_replace(bytes, '\\(u0000|ud[89a-f]..)', U&'\FDD0\\1', 'gi');
    RETURN replace(bytes, E'\1', '\');
END
$$;

CREATE FUNCTION agent.unmask(document json) RETURNS json LANGUAGE sql IMMUTABLE
RETURN replace(document::text, U&'\FDD0', '\')::json;

CREATE FUNCTION agent.member(key text, value text) RETURNS text LANGUAGE sql STABLE
RETURN to_json(key)::text || ':' || value;

-- A compact object from alternating keys and JSON texts, without the NULL ones.
CREATE FUNCTION agent.object(VARIADIC pairs text[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    members text[] := '{}';
BEGIN
    FOR i IN 1 .. cardinality(pairs) BY 2 LOOP
        members := array_append(members, agent.member(pairs[i], pairs[i + 1]));
    END LOOP;
    RETURN '{' || array_to_string(members, ',') || '}';
END
$$;

CREATE FUNCTION agent.list(items text[]) RETURNS text LANGUAGE sql STABLE
RETURN '[' || coalesce(array_to_string(items, ','), '') || ']';

CREATE FUNCTION agent.quoted(value text) RETURNS text LANGUAGE sql STABLE
RETURN to_json(value)::text;

CREATE FUNCTION agent.strings(list json) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF list IS NULL THEN
        RETURN '{}';
    END IF;
    RETURN ARRAY(SELECT json_array_elements_text(list));
END
$$;

-- Sets the value at a path, or removes it if the value is NULL. An index just
-- past the end appends. Only the containers along the path are written anew.
CREATE FUNCTION agent.put(document json, path text[], value json) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
    child text;
    keys text[];
    items text[];
BEGIN
    IF cardinality(path) = 0 THEN
        RETURN value;
    ELSIF value IS NULL AND document #> path IS NULL THEN
        RETURN document;
    END IF;
    child := agent.put(document #> path[1:1], path[2:], value);

    IF json_typeof(document) = 'array' THEN
        items := ARRAY(SELECT json_array_elements(document)::text);
        items[path[1]::integer + 1] := child;
        RETURN agent.list(items);
    END IF;

    SELECT array_agg(e.key),
           array_agg(agent.member(e.key, CASE e.key WHEN path[1] THEN child
                                         ELSE e.value::text END))
    INTO keys, items FROM json_each(document) e;
    IF array_position(keys, path[1]) IS NULL THEN
        items := array_append(items, agent.member(path[1], child));
    END IF;
    RETURN '{' || array_to_string(items, ',') || '}';
END
$$;
