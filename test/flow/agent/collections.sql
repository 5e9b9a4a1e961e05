-- Building a collection: its generation, its inferred schema and its projections.

-- Old collections have no suffix, which counts as generation zero.
CREATE FUNCTION agent.generation(built json) RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce(nullif(substr(built -> 'partitionTemplate' ->> 'name',
                              length(built ->> 'name') + 2), ''), repeat('0', 16));

CREATE FUNCTION agent.uses_inference(model json) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN coalesce(model ->> 'readSchema', '') ~ '"\$ref"\s*:\s*"flow:\\?/\\?/inferred-schema"';

-- The model with the inferred schema of this generation, or else the
-- placeholder, inlined. It is returned as it came if it already has that.
CREATE FUNCTION agent.with_inferred_schema(name text, model json, generation text)
RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    place CONSTANT text[] := '{readSchema,$defs,flow://inferred-schema}';
    inferred json;
BEGIN
    IF NOT agent.uses_inference(model) THEN
        RETURN model;
    END IF;

    SELECT agent.mask(schema) INTO inferred FROM inferred_schemas WHERE collection_name = name;
    IF inferred IS NULL OR inferred ->> 'x-collection-generation-id' <> generation THEN
        inferred := '{"properties":{"_meta":{"properties":{"inferredSchemaIsNotAvailable":'
            '{"const":true,"description":"No documents have been written yet."}},'
            '"required":["inferredSchemaIsNotAvailable"]}},"required":["_meta"]}';
    END IF;
    inferred := agent.put(inferred, '{$id}', '"flow://inferred-schema"');
    RETURN CASE WHEN (model #> place)::text = inferred::text THEN model
                ELSE agent.put(model, place, inferred) END;
END
$$;

CREATE FUNCTION agent.read_shape(model json) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    reading json := coalesce(model -> 'schema', model -> 'readSchema');
    writing json := model -> 'writeSchema';
    known jsonb := '{}';
BEGIN
    IF num_nonnulls(model -> 'readSchema', writing)
        <> (CASE WHEN model -> 'schema' IS NULL THEN 2 ELSE 0 END) THEN
        RAISE SQLSTATE 'FA001' USING MESSAGE =
            'a collection needs either schema, or both writeSchema and readSchema';
    END IF;

    IF writing IS NOT NULL AND reading::text LIKE '%/write-schema"%' THEN
        known['flow://write-schema'] := agent.shape(writing, writing, '{}', false);
    END IF;
    IF writing IS NOT NULL AND reading::text LIKE '%/relaxed-write-schema"%' THEN
        known['flow://relaxed-write-schema'] := agent.shape(
            writing, writing, '{}', reading::text NOT LIKE '%"inferredSchemaIsNotAvailable"%');
    END IF;
    RETURN agent.shape(reading, reading, known, false);
END
$$;

CREATE FUNCTION agent.pointer_of(projection json) RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce(projection ->> 'location', projection #>> '{}');

-- The "projections" of a built spec.
CREATE FUNCTION agent.projections(model json, shape jsonb) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN agent.list(ARRAY(
        WITH explicit AS (
            SELECT key AS field, agent.pointer_of(value) AS pointer
            FROM json_each(model -> 'projections')),
        synthetic (field, pointer, types) AS (VALUES
            ('flow_document', '', '{object}'::text[]),
            ('flow_published_at', '/_meta/uuid/date-time', '{string}'),
            ('_meta/flow_truncated', '/_meta/flow_truncated', '{boolean}')),
        candidate AS (
            SELECT field, pointer, 1 AS rank FROM explicit
            UNION ALL
            SELECT field, pointer, 2 FROM synthetic
            WHERE field LIKE '\_meta%' OR pointer NOT IN (SELECT pointer FROM explicit)
            UNION ALL
            SELECT substr(pointer, 2), pointer, 3 FROM agent.pointers(shape) pointer
            WHERE pointer NOT LIKE '%/' AND pointer <> '/flow_document')
        SELECT DISTINCT ON (c.field) agent.object(
            'ptr', agent.quoted(nullif(pointer, '')),
            'field', agent.quoted(c.field),
            'explicit', CASE rank WHEN 1 THEN 'true' END,
            'inference', agent.object(
                'types', to_json(nullif(coalesce(s.types, l.types), '{}'))::text,
                'default', fallback,
                'exists', agent.quoted(CASE WHEN s.types IS NULL THEN existence ELSE 'MUST' END)))
        FROM candidate c LEFT JOIN synthetic s USING (pointer), agent.locate(shape, pointer) l
        ORDER BY c.field, rank));
END
$$;

-- Deletes each unchanged explicit projection whose location is no longer
-- known. Rejects any other that points nowhere, and one that has the name of
-- another location.
CREATE FUNCTION agent.check_projections(INOUT spec agent.specs, shape jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    p record;
BEGIN
    FOR p IN
        SELECT key AS field, pointer, existence,
               pointer = agent.pointer_of(spec.live_model -> 'projections' -> key)
                   AND value ->> 'partition' IS DISTINCT FROM 'true' AS tolerated
        FROM json_each(spec.model -> 'projections'), agent.pointer_of(value) pointer,
             agent.locate(shape, pointer)
        WHERE existence IN ('IMPLICIT', 'CANNOT') AND pointer <> '/_meta/uuid/date-time'
    LOOP
        IF p.tolerated IS NOT TRUE THEN
            PERFORM agent.reject(spec, format(
                'location %s of projection %s is not in the schema', p.pointer, p.field));
        ELSIF p.existence = 'IMPLICIT' THEN
            spec.model := agent.normalize(
                'collection', agent.put(spec.model, ARRAY['projections', p.field], NULL));
            spec.fixes := spec.fixes || format(
                'removed projection %s: %s, which is no longer in the schema', p.field, p.pointer);
        END IF;
    END LOOP;

    IF spec.model -> 'projections' IS NOT NULL THEN
        PERFORM agent.reject(spec, format('projection %s of location %s has the name of location %s',
                                          key, agent.pointer_of(value), canonical))
        FROM json_each(spec.model -> 'projections')
        JOIN agent.pointers(shape) canonical ON canonical = '/' || key
        WHERE agent.pointer_of(value) <> canonical AND key <> 'flow_document';
    END IF;
END
$$;

CREATE FUNCTION agent.build_collection(INOUT spec agent.specs, pub_id macaddr8)
LANGUAGE plpgsql AS $$
DECLARE
    template text := spec.live_built -> 'partitionTemplate' ->> 'name';
    identity json;
    inlined json;
    shape jsonb;
BEGIN
    IF spec.model ->> 'reset' = 'true' OR template IS NULL THEN
        template := spec.name || '/' || replace(pub_id::text, ':', '');
        spec.model := agent.put(spec.model, '{reset}', NULL);
    ELSIF agent.strings(spec.model -> 'key') <> agent.strings(spec.live_model -> 'key') THEN
        PERFORM agent.reject(spec, format(
            'the key of collection %s cannot change without a reset', spec.name));
    END IF;
    identity := agent.object('name', agent.quoted(spec.name),
                             'partitionTemplate', agent.object('name', agent.quoted(template)));

    inlined := agent.with_inferred_schema(spec.name, spec.model, agent.generation(identity));
    IF spec.loaded_as_touch AND inlined::text <> spec.model::text THEN
        spec.fixes := spec.fixes || 'updated inferred schema'::text;
    END IF;
    spec.model := inlined;

    shape := agent.read_shape(spec.model);
    spec := agent.check_projections(spec, shape);
    PERFORM agent.reject(spec, format('location %s of the key is not in the schema', pointer))
    FROM unnest(agent.strings(spec.model -> 'key')) pointer, agent.locate(shape, pointer)
    WHERE existence IN ('IMPLICIT', 'CANNOT');

    SELECT array_agg(DISTINCT agent.collection_of(transform)) INTO spec.reads_from
    FROM json_array_elements(spec.model -> 'derive' -> 'transforms') transform
    WHERE NOT agent.is_disabled(transform);

    spec.built := agent.object(
        'name', agent.quoted(spec.name),
        'writeSchema', coalesce(spec.model -> 'schema', spec.model -> 'writeSchema')::text,
        'readSchema', (spec.model -> 'readSchema')::text,
        'key', (spec.model -> 'key')::text,
        'projections', agent.projections(spec.model, shape),
        'partitionTemplate', (identity -> 'partitionTemplate')::text);
END
$$;

-- A collection's built spec as a build sees it: its own, or else the live one.
CREATE FUNCTION agent.built_collection(build integer, name text) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
    result json;
BEGIN
    SELECT CASE s.spec_type WHEN 'collection' THEN s.built END INTO result FROM agent.specs s
    WHERE s.build = built_collection.build AND s.name = built_collection.name;
    IF NOT FOUND THEN
        SELECT agent.mask(built_spec) INTO result FROM live_specs
        WHERE catalog_name = name AND spec_type = 'collection';
    END IF;
    RETURN result;
END
$$;
