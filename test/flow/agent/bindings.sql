-- Building a capture or a materialization, binding by binding.

-- The bindings of a built spec, whether they hold their collection or an index.
CREATE FUNCTION agent.built_bindings(built json)
RETURNS TABLE (binding json, collection json) LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    linked json[] := ARRAY(SELECT json_array_elements(built -> 'linkedCollections'));
BEGIN
    FOR binding IN SELECT json_array_elements(built -> 'bindings') LOOP
        collection := coalesce(binding -> 'collection',
                               linked[coalesce((binding ->> 'collectionIndex')::integer, 0) + 1]);
        RETURN NEXT;
    END LOOP;
END
$$;

-- By resource path, what a build needs of each live binding: "backfill" and
-- "exclude" from the model, and the "collection" that it was last built with.
CREATE FUNCTION agent.live_bindings(task agent.specs) RETURNS jsonb
LANGUAGE plpgsql STABLE AS $$
DECLARE
    built jsonb;
BEGIN
    SELECT jsonb_object_agg((binding -> 'resourcePath')::jsonb::text, jsonb_build_object(
        'name', collection -> 'name', 'partitionTemplate', collection -> 'partitionTemplate'))
    INTO built
    FROM (SELECT * FROM agent.built_bindings(task.live_built)
          UNION ALL
          SELECT value, value -> 'collection'
          FROM json_array_elements(task.live_built -> 'inactiveBindings')) known;

    RETURN (SELECT jsonb_object_agg(path::text, jsonb_strip_nulls(jsonb_build_object(
                'backfill', agent.backfill_of(binding),
                'exclude', binding -> 'fields' -> 'exclude',
                'collection', built -> path::text)))
            FROM json_array_elements(task.live_model -> 'bindings') binding,
                 CAST(binding #> '{resource,_meta,path}' AS jsonb) path
            WHERE path IS NOT NULL);
END
$$;

-- Adds _meta.path, leaving the resource's other bytes alone where it can.
CREATE FUNCTION agent.with_path(resource json, path json) RETURNS json LANGUAGE sql STABLE
RETURN CASE WHEN resource -> '_meta' IS NULL
            THEN (left(resource::text, -1) || ',"_meta":{"path":' || path::text || '}}')::json
            WHEN json_typeof(resource -> '_meta') = 'object'
            THEN agent.put(resource, '{_meta,path}', path)
            ELSE agent.put(resource, '{_meta}', agent.put(NULL, '{path}', path)) END;

-- Builds one enabled binding. Returns its model with the agent's fixes, a line
-- for each fix, and its built "fieldSelection".
CREATE FUNCTION agent.build_binding(task agent.specs, INOUT binding json, path json,
                                    collection json, live jsonb, task_policy text,
                                    lenient boolean, OUT fixes text[], OUT selection text)
LANGUAGE plpgsql AS $$
DECLARE
    original text := binding;
    name text := collection ->> 'name';
    backfill integer := agent.backfill_of(binding);
    live_backfill integer := (live -> 'backfill')::integer;
    stale text[];
BEGIN
    IF (binding #> '{resource,_meta,path}')::jsonb IS DISTINCT FROM path::jsonb THEN
        binding := agent.put(binding, '{resource}', agent.with_path(binding -> 'resource', path));
        IF task.loaded_as_touch THEN
            fixes := fixes || format('added resource path %s', path);
        END IF;
    END IF;

    IF backfill < live_backfill THEN
        PERFORM agent.reject(task, format('backfill of binding %s cannot go down from %s to %s',
                                          path, live_backfill, backfill));
    ELSIF backfill = live_backfill AND live -> 'collection' ->> 'name' = name
        AND live #>> '{collection,partitionTemplate,name}'
            <> collection #>> '{partitionTemplate,name}' THEN
        IF coalesce(binding ->> 'onIncompatibleSchemaChange', task_policy) = 'abort' THEN
            PERFORM agent.reject(task, format(
                'collection %s was reset, and onIncompatibleSchemaChange is abort', name));
        END IF;
        binding := agent.put(binding, '{backfill}', to_json(backfill + 1));
        fixes := fixes || format('backfilled binding of reset collection %s', name);
    END IF;

    IF task.spec_type = 'materialization' THEN
        SELECT * INTO selection, stale FROM agent.select_fields(
            task, binding -> 'fields', collection, live -> 'exclude', lenient);
    END IF;
    IF stale IS NOT NULL THEN
        binding := agent.put(binding, '{fields,exclude}', to_json(ARRAY(
            SELECT field FROM json_array_elements_text(binding #> '{fields,exclude}') field
            WHERE field <> ALL (stale))));
        fixes := fixes || format('removed exclusion of %s from %s',
                                 array_to_string(stale, ', '), name);
    END IF;

    IF binding::text <> original THEN
        binding := agent.normalize(task.spec_type || ' binding', binding);
    END IF;
END
$$;

CREATE FUNCTION agent.build_task(INOUT task agent.specs, build_id macaddr8)
LANGUAGE plpgsql AS $$
DECLARE
    settings agent.settings := (SELECT s FROM agent.settings s);
    live_bindings jsonb := agent.live_bindings(task);
    disabled boolean := agent.is_disabled(task.model -> 'shards');
    policy text := task.model ->> 'onIncompatibleSchemaChange';
    linking boolean := settings.linked_collections AND task.spec_type = 'materialization';
    -- The task without its documents, which are too large to pass for each binding.
    brief agent.specs;
    b record;
    result record;
    live jsonb;
    collection json;
    names text[];
    fixes text[] := '{}';
    models text[] := '{}';
    active text[] := '{}';
    inactive text[] := '{}';
    linked text[] := '{}';
BEGIN
    brief := task;
    brief.drafted := NULL; brief.model := NULL; brief.live_model := NULL; brief.live_built := NULL;

    FOR b IN
        SELECT binding, name, enabled, to_json(path) AS path,
               row_number() OVER (PARTITION BY enabled, path ORDER BY position) > 1 AS repeated,
               dense_rank() OVER (PARTITION BY enabled ORDER BY name) AS link
        FROM json_array_elements(task.model -> 'bindings') WITH ORDINALITY e (binding, position),
             LATERAL (SELECT agent.collection_of(binding), NOT agent.is_disabled(binding),
                             agent.resource_path(binding -> 'resource')) f (name, enabled, path)
        ORDER BY position
    LOOP
        live := live_bindings -> (b.binding #> '{resource,_meta,path}')::jsonb::text;
        collection := NULL;
        IF b.enabled THEN
            names := array_append(names, b.name);
            collection := CASE WHEN NOT disabled THEN agent.built_collection(task.build, b.name) END;
        END IF;

        -- A binding that does not run remembers its generation, to notice a reset later.
        IF collection IS NULL THEN
            models := array_append(models, b.binding::text);
            IF live ? 'collection' THEN
                inactive := array_append(inactive, agent.object(
                    'resourcePath', (b.binding #> '{resource,_meta,path}')::text,
                    'collection', live ->> 'collection'));
            END IF;
            CONTINUE;
        ELSIF b.repeated OR b.path::text = '[]' THEN
            PERFORM agent.reject(brief, format('resource path %s is empty or repeated', b.path));
            CONTINUE;
        END IF;

        result := agent.build_binding(brief, b.binding, b.path, collection, live, policy,
                                      settings.lenient);
        models := array_append(models, result.binding::text);
        IF result.fixes IS NOT NULL THEN
            fixes := array_append(fixes, array_to_string(result.fixes, E'\n'));
        END IF;
        IF linking THEN
            linked[b.link] := collection;
        END IF;
        active := array_append(active, agent.object(
            'resourceConfig', (result.binding -> 'resource')::text,
            'resourcePath', b.path::text,
            'collection', CASE WHEN NOT linking THEN collection::text END,
            'collectionIndex', CASE WHEN linking THEN nullif(b.link - 1, 0)::text END,
            'fieldSelection', result.selection,
            'backfill', result.binding ->> 'backfill'));
    END LOOP;

    names := nullif(ARRAY(SELECT DISTINCT unnest(names) ORDER BY 1), '{}');
    IF task.spec_type = 'capture' THEN
        task.writes_to := names;
    ELSE
        task.reads_from := names;
    END IF;
    task.fixes := fixes;
    task.model := agent.put(agent.put(task.model, '{reset}', NULL), '{bindings}',
                            agent.list(models)::json);
    task.built := agent.object(
        'name', agent.quoted(task.name),
        'config', (task.model -> 'endpoint' -> 'connector')::text,
        'bindings', nullif(agent.list(active), '[]'),
        'shardTemplate', agent.object('build', agent.quoted(build_id::text),
                                      'disable', nullif(disabled, false)::text),
        'inactiveBindings', nullif(agent.list(inactive), '[]'),
        'linkedCollections', nullif(agent.list(linked), '[]'));
END
$$;
