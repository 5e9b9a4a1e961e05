-- Merging what a connector discovers into a capture and its collections.

-- A collection, or NULL for a new one, as a discover leaves it. The key is replaced, and so is a
-- write schema that has no place for the connector's.
CREATE FUNCTION agent.merge_collection(model json, key text, may_reset boolean) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
    writing json := coalesce(model -> 'writeSchema', model -> 'schema');
    place CONSTANT text[] := '{$defs,flow://connector-schema}';
BEGIN
    IF strpos(coalesce(writing::text, ''), 'flow://connector-schema') = 0 THEN
        writing := '{"$ref":"flow://connector-schema"}';
    END IF;
    IF (writing #> place)::text IS DISTINCT FROM agent.connector_schema(key)::text THEN
        writing := agent.put(writing, place, agent.connector_schema(key));
    END IF;
    IF may_reset AND model IS NOT NULL AND agent.strings(model -> 'key') <> ARRAY['/' || key] THEN
        model := agent.put(model, '{reset}', 'true');
    END IF;

    model := agent.put(agent.put(model, '{schema}', NULL), '{writeSchema}', writing);
    model := agent.put(model, '{readSchema}',
                       coalesce(model -> 'readSchema', agent.inferring_read_schema()));
    RETURN agent.normalize('collection', agent.put(model, '{key}', to_json(ARRAY['/' || key])));
END
$$;

-- The collection that a new binding writes, beside its capture.
CREATE FUNCTION agent.recommended_name(capture text, stream text) RETURNS text LANGUAGE sql STABLE
RETURN regexp_replace(capture, '[^/]*$', '') || coalesce(
    (SELECT string_agg(part[1], '_')
     FROM regexp_matches(stream, '[-_.[:alnum:]]+(?:/[-_.[:alnum:]]+)*', 'g') part), 'root');

-- Keeps the bindings whose path was discovered, adds the other discovered ones and drops the
-- rest. Returns the target of each binding, which starts from its model in the draft if it has
-- one, and then the capture. Its "changes" list what was added, modified and removed. The target
-- of a disabled binding never counts as changed.
CREATE FUNCTION agent.merge(capture text, capture_model json, update_only boolean,
                            draft macaddr8 DEFAULT NULL)
RETURNS TABLE (name text, spec_type catalog_spec_type, model json, changed boolean, changes jsonb)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    connector json := capture_model -> 'endpoint' -> 'connector';
    may_reset boolean := capture_model #>> '{autoDiscover,evolveIncompatibleCollections}'
                         IS NOT DISTINCT FROM 'true';
    m record;
    base json;
    change text;
    bindings text[] := '{}';
    listed jsonb := '{}';
BEGIN
    spec_type := 'collection';
    FOR m IN
        SELECT binding, coalesce(path, ARRAY[stream]) AS path, stream, key
        FROM (SELECT binding, coalesce(nullif(agent.strings(binding #> '{resource,_meta,path}'), '{}'),
                                       agent.resource_path(binding -> 'resource')) AS path
              FROM json_array_elements(capture_model -> 'bindings') binding) existing
        FULL JOIN agent.discovered(capture, connector ->> 'image', connector -> 'config')
            ON path = ARRAY[stream]
        ORDER BY 2
    LOOP
        change := CASE WHEN m.stream IS NULL THEN 'removed' WHEN m.binding IS NULL THEN 'added' END;
        IF change = 'added' THEN
            m.binding := agent.object(
                'resource', agent.discovered_resource(connector ->> 'image', m.stream),
                'disable', nullif(update_only, false)::text,
                'target', agent.quoted(agent.recommended_name(capture, m.stream)));
        END IF;
        name := m.binding ->> 'target';

        IF m.stream IS NOT NULL THEN
            bindings := array_append(bindings, m.binding::text);
            base := agent.mask(coalesce(
                (SELECT coalesce(spec, 'null') FROM draft_specs
                 WHERE draft_id = draft AND catalog_name = name),
                (SELECT spec FROM live_specs WHERE catalog_name = name)));
            -- A collection that the draft deletes is left alone.
            IF json_typeof(base) IS DISTINCT FROM 'null' THEN
                model := agent.merge_collection(base, m.key, may_reset);
                changed := NOT agent.is_disabled(m.binding)
                    AND (base IS NULL OR model::text <> agent.normalize('collection', base));
                change := coalesce(change, CASE WHEN changed THEN 'modified' END);
                RETURN NEXT;
            END IF;
        END IF;

        IF change IS NOT NULL THEN
            listed[change] := coalesce(listed -> change, '[]') || jsonb_build_object(
                'resource_path', m.path, 'target', name, 'disable', agent.is_disabled(m.binding));
        END IF;
    END LOOP;

    RETURN QUERY VALUES (capture, 'capture'::catalog_spec_type,
                         agent.put(capture_model, '{bindings}', agent.list(bindings)::json),
                         listed <> '{}', listed);
END
$$;

CREATE FUNCTION agent.expected_pub_id(name text) RETURNS macaddr8 LANGUAGE sql STABLE
RETURN coalesce((SELECT last_pub_id FROM live_specs WHERE catalog_name = name),
                '0000000000000000');
