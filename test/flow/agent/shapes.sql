-- What a schema allows at each location. A shape is a jsonb object of "types"
-- (a bit set), "names" (a shape each), "required" (a set), "default" (as text) and,
-- if the schema limits other names, "extra" (their shape).

CREATE FUNCTION agent.type_bits(name text) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN CASE name WHEN 'null' THEN 1 WHEN 'boolean' THEN 2 WHEN 'integer' THEN 4
                 WHEN 'number' THEN 12 WHEN 'string' THEN 16 WHEN 'array' THEN 32
                 WHEN 'object' THEN 64 ELSE 127 END;

CREATE FUNCTION agent.type_names(bits integer) RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN array_remove(ARRAY[
    CASE WHEN bits & 32 > 0 THEN 'array' END,
    CASE WHEN bits & 2 > 0 THEN 'boolean' END,
    CASE WHEN bits & 12 = 4 THEN 'integer' END,
    CASE WHEN bits & 1 > 0 THEN 'null' END,
    CASE WHEN bits & 8 > 0 THEN 'number' END,
    CASE WHEN bits & 64 > 0 THEN 'object' END,
    CASE WHEN bits & 16 > 0 THEN 'string' END], NULL);

CREATE FUNCTION agent.plain_shape(types integer DEFAULT 127) RETURNS jsonb LANGUAGE sql STABLE
RETURN '{"names": {}, "required": {}}' || jsonb_build_object('types', types);

-- The shape that allows what both allow. NULL sets no limit.
CREATE FUNCTION agent.meet(one jsonb, other jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    types integer := (one -> 'types')::integer & (other -> 'types')::integer;
    names jsonb;
BEGIN
    IF one IS NULL OR other IS NULL THEN
        RETURN coalesce(one, other);
    ELSIF types & agent.type_bits('object') = 0 THEN
        RETURN jsonb_strip_nulls(agent.plain_shape(types) || jsonb_build_object(
            'default', coalesce(one -> 'default', other -> 'default')));
    END IF;

    SELECT jsonb_object_agg(name, agent.meet(coalesce(one -> 'names' -> name, one -> 'extra'),
                                             coalesce(other -> 'names' -> name, other -> 'extra')))
    INTO names FROM jsonb_object_keys((one -> 'names') || (other -> 'names')) name;
    RETURN jsonb_strip_nulls(jsonb_build_object(
        'types', types,
        'default', coalesce(one -> 'default', other -> 'default'),
        'names', coalesce(names, '{}'),
        'required', (one -> 'required') || (other -> 'required'),
        'extra', agent.meet(one -> 'extra', other -> 'extra')));
END
$$;

-- The shape of a schema within the document "base". "known" holds the shapes
-- of flow:// references, and "expanding" the references that led here.
CREATE FUNCTION agent.shape(schema json, base json, known jsonb, relaxed boolean,
                            expanding text[] DEFAULT '{}')
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    shape jsonb := agent.plain_shape();
    ref text := schema ->> '$ref';
    part json;
    name text;
BEGIN
    IF json_typeof(schema) <> 'object' THEN
        RETURN agent.plain_shape(CASE schema::text WHEN 'false' THEN 0 ELSE 127 END);
    END IF;

    IF NOT relaxed AND json_typeof(schema -> 'type') = 'array' THEN
        shape := agent.plain_shape((SELECT bit_or(agent.type_bits(type))
                                    FROM json_array_elements_text(schema -> 'type') type));
    ELSIF NOT relaxed THEN
        shape := agent.plain_shape(agent.type_bits(
            coalesce(schema ->> 'type', json_typeof(schema -> 'const'))));
    END IF;

    IF schema -> 'default' IS NOT NULL THEN
        shape['default'] := to_jsonb((schema -> 'default')::text);
    END IF;
    part := schema -> 'additionalProperties';
    IF part IS NOT NULL AND NOT (relaxed AND part::text = 'false') THEN
        shape['extra'] := agent.shape(part, base, known, relaxed, expanding);
    END IF;
    IF json_typeof(schema -> 'properties') = 'object' THEN
        shape['names'] := (
            SELECT coalesce(jsonb_object_agg(
                key, agent.shape(value, base, known, relaxed, expanding)), '{}')
            FROM json_each(schema -> 'properties'));
    END IF;
    IF NOT relaxed AND json_typeof(schema -> 'required') = 'array' THEN
        FOREACH name IN ARRAY agent.strings(schema -> 'required') LOOP
            shape['required'][name] := 'true';
            shape['names'][name] :=
                coalesce(shape -> 'names' -> name, shape -> 'extra', agent.plain_shape());
        END LOOP;
    END IF;

    IF known ? ref THEN
        shape := agent.meet(shape, known -> ref);
    ELSIF array_position(expanding, ref) IS NULL AND ref IS NOT NULL THEN
        part := CASE WHEN ref LIKE '#%' THEN base #> agent.tokens(substr(ref, 2))
                     ELSE base -> '$defs' -> ref END;
        IF part IS NULL THEN
            RAISE SQLSTATE 'FA001' USING MESSAGE = format('schema $ref %s was not found', ref);
        END IF;
        shape := agent.meet(shape, agent.shape(
            part, CASE WHEN ref LIKE '#%' THEN base ELSE part END, known, relaxed,
            expanding || ref));
    END IF;

    IF json_typeof(schema -> 'allOf') = 'array' THEN
        FOR part IN SELECT json_array_elements(schema -> 'allOf') LOOP
            shape := agent.meet(shape, agent.shape(part, base, known, relaxed, expanding));
        END LOOP;
    END IF;
    RETURN shape;
END
$$;

CREATE FUNCTION agent.tokens(pointer text) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT replace(replace(token, '~1', '/'), '~0', '~')
                 FROM unnest((string_to_array(pointer, '/'))[2:]) token);
END
$$;

-- The JSON pointer of every location that a shape names.
CREATE FUNCTION agent.pointers(root jsonb) RETURNS SETOF text LANGUAGE sql STABLE AS $$
    WITH RECURSIVE location (pointer, shape) AS (
        VALUES ('', root)
        UNION ALL
        SELECT pointer || '/' || replace(replace(key, '~', '~0'), '/', '~1'), value
        FROM location, jsonb_each(shape -> 'names'))
    SELECT pointer FROM location WHERE pointer <> ''
$$;

-- A location's types and default, and whether it MUST, MAY or CANNOT exist. It is IMPLICIT
-- if the schema says nothing of it.
CREATE FUNCTION agent.locate(shape jsonb, pointer text, OUT types text[], OUT existence text,
                             OUT fallback text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    token text;
    child jsonb;
BEGIN
    existence := 'MUST';
    FOREACH token IN ARRAY agent.tokens(pointer) LOOP
        child := coalesce(shape -> 'names' -> token, shape -> 'extra');
        IF (shape -> 'types')::integer & agent.type_bits('object') = 0 THEN
            shape := agent.plain_shape(0);
            EXIT;
        ELSIF child IS NULL THEN
            existence := 'IMPLICIT';
        ELSIF existence = 'MUST' AND NOT (shape -> 'required' ? token
              AND (shape -> 'types')::integer = agent.type_bits('object')) THEN
            existence := 'MAY';
        END IF;
        shape := coalesce(child, agent.plain_shape());
    END LOOP;

    fallback := shape ->> 'default';
    types := agent.type_names((shape -> 'types')::integer);
    IF types = '{}' THEN
        existence := 'CANNOT';
    END IF;
END
$$;
