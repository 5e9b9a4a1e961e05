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

-- By resource path, what a later build needs of each binding that a task has ever run. A built
-- spec keeps those that are disabled or removed in "inactiveBindings". A resource may hold what
-- jsonb cannot, so it is given as a string.
CREATE FUNCTION agent.last_built(built json) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_object_agg(b."resourcePath"::text, jsonb_strip_nulls(jsonb_build_object(
            'resourcePath', b."resourcePath",
            'collection', jsonb_build_object(
                'name', collection -> 'name', 'partitionTemplate', collection -> 'partitionTemplate'),
            'fieldSelection', jsonb_build_object('keys', b."fieldSelection" -> 'keys',
                                                 'values', b."fieldSelection" -> 'values'),
            'backfill', b.backfill, 'resourceConfig', b."resourceConfig"::text))), '{}')
        FROM (SELECT * FROM agent.built_bindings(built)
              UNION ALL
              SELECT value, value -> 'collection'
              FROM json_array_elements(built -> 'inactiveBindings')) known,
             json_to_record(binding) b ("resourcePath" jsonb, "resourceConfig" json,
                                        "fieldSelection" json, backfill integer));
END
$$;

-- By _meta.path, the exclusions of a model's bindings.
CREATE FUNCTION agent.exclusions(model json) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT jsonb_object_agg(path, binding -> 'fields' -> 'exclude')
            FROM json_array_elements(model -> 'bindings') binding,
                 agent.meta_path(binding -> 'resource') path
            WHERE path IS NOT NULL);
END
$$;

-- Why the table of a binding that was "built" before cannot be carried on, or NULL. A raised
-- counter answers a reset. Only late Flow lets it answer a change of key.
CREATE FUNCTION agent.incompatibility(built jsonb, backfill integer, collection json, keys text[],
                                      settings agent.settings)
RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN backfill = coalesce((built -> 'backfill')::integer, 0)
         AND built #>> '{collection,name}' = collection ->> 'name'
         AND built #>> '{collection,partitionTemplate,name}'
             <> collection #>> '{partitionTemplate,name}' THEN 'reset'
    WHEN settings.counter_permits_new_key
         AND backfill > coalesce((built -> 'backfill')::integer, 0) THEN NULL
    WHEN built #> '{fieldSelection,keys}' <> to_jsonb(keys) THEN 're-keyed' END;

-- Does to a binding what its policy says of a change, and returns the line for the history. The
-- caller disables the task.
CREATE FUNCTION agent.apply_policy(task agent.specs, INOUT binding json, policy text, change text,
                                   OUT fix text)
LANGUAGE plpgsql AS $$
DECLARE
    name text := agent.collection_of(binding);
BEGIN
    IF policy = 'abort' THEN
        PERFORM agent.reject(task, format(
            'collection %s was %s, and onIncompatibleSchemaChange is abort', name, change));
    ELSIF policy = 'backfill' THEN
        binding := agent.put(binding, '{backfill}', to_json(agent.backfill_of(binding) + 1));
    ELSIF policy = 'disableBinding' THEN
        binding := agent.put(binding, '{disable}', 'true');
    END IF;
    fix := format('%s of %s collection %s', CASE policy
        WHEN 'backfill' THEN 'backfilled binding' WHEN 'disableBinding' THEN 'disabled binding'
        ELSE 'disabled the task, a reader' END, change, name);
END
$$;

-- Builds one enabled binding. "matched" and "live_exclude" were found by the _meta.path that was
-- drafted, and "built" by the path that the connector gives. Returns the model with the agent's
-- fixes, a line for each fix, the built "fieldSelection", the policy if that was applied, and
-- whether _meta was replaced.
CREATE FUNCTION agent.build_binding(task agent.specs, INOUT binding json, path json,
                                    collection json, matched jsonb, live_exclude jsonb,
                                    built jsonb, task_policy text, settings agent.settings,
                                    connected boolean, OUT fixes text[], OUT selection text,
                                    OUT applied text, OUT has_new_meta boolean)
LANGUAGE plpgsql AS $$
DECLARE
    original text := binding;
    policy text := coalesce(binding ->> 'onIncompatibleSchemaChange', task_policy, 'backfill');
    built_backfill integer := coalesce((built -> 'backfill')::integer, 0);
    keys text[];
    change text;
    outcome record;
    runs boolean := true;
    carries_on boolean;
    stale text[];
BEGIN
    IF task.spec_type = 'materialization' THEN
        keys := agent.group_by(binding -> 'fields', collection);
    END IF;

    change := agent.incompatibility(matched, agent.backfill_of(binding), collection, keys, settings);
    IF change IS NOT NULL THEN
        applied := policy;
        IF change = 'reset' AND settings.resets_always_backfill AND policy <> 'abort' THEN
            applied := 'backfill';
        END IF;
        runs := applied = 'backfill';
        outcome := agent.apply_policy(task, binding, applied, change);
        binding := outcome.binding;
        fixes := fixes || outcome.fix;
    END IF;

    has_new_meta := runs AND agent.meta_path(binding -> 'resource') IS DISTINCT FROM path::jsonb::text;
    IF has_new_meta THEN
        binding := agent.put(binding, '{resource}',
                             agent.with_meta(binding -> 'resource', agent.put(NULL, '{path}', path)));
    END IF;
    IF runs AND agent.backfill_of(binding) < built_backfill THEN
        binding := agent.put(binding, '{backfill}', to_json(built_backfill));
        fixes := fixes || format('raised backfill of %s to %s again', path, built_backfill);
    END IF;

    IF task.spec_type = 'materialization' THEN
        carries_on := built IS NOT NULL AND agent.backfill_of(binding) = built_backfill;
        outcome := agent.select_fields(
            task, binding -> 'fields', collection, keys, live_exclude,
            CASE WHEN carries_on THEN built #> '{fieldSelection,values}' END,
            connected AND (runs OR applied = 'abort'), settings);
        selection := outcome.selection;
        stale := outcome.stale;
    END IF;
    IF stale IS NOT NULL THEN
        binding := agent.put(binding, '{fields,exclude}', to_json(ARRAY(
            SELECT field FROM json_array_elements_text(binding #> '{fields,exclude}') field
            WHERE field <> ALL (stale))));
        fixes := fixes || ARRAY(
            SELECT format('removed dropped exclude projection %s of source collection %s',
                          field, collection ->> 'name')
            FROM unnest(stale) field);
    END IF;

    IF runs AND connected AND carries_on
        AND agent.misfits(task.name, path, selection::json, collection) THEN
        applied := policy;
        outcome := agent.apply_policy(task, binding, applied, 're-typed');
        binding := outcome.binding;
        fixes := fixes || outcome.fix;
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
    connected boolean := (SELECT NOT is_local FROM agent.builds WHERE build = task.build);
    last_built jsonb := agent.last_built(task.live_built);
    exclusions jsonb := agent.exclusions(task.live_model);
    disabled boolean := agent.is_disabled(task.model -> 'shards');
    policy text := task.model ->> 'onIncompatibleSchemaChange';
    linking boolean := settings.linked_collections AND task.spec_type = 'materialization';
    -- The task without its documents, which are too large to pass for each binding.
    brief agent.specs;
    b record;
    result record;
    drafted_path text;
    collection json;
    stopping boolean := false;
    new_metas integer := 0;
    names text[];
    fixes text[] := '{}';
    models text[] := '{}';
    active text[] := '{}';
    active_paths text[] := '{}';
    inactive text;
    linked_names text[] := '{}';
    linked text[] := '{}';
BEGIN
    brief := task;
    brief.drafted := NULL; brief.model := NULL; brief.live_model := NULL; brief.live_built := NULL;

    FOR b IN
        SELECT binding, name, enabled, to_json(path) AS path,
               row_number() OVER (PARTITION BY enabled, path ORDER BY position) > 1 AS repeated
        FROM json_array_elements(task.model -> 'bindings') WITH ORDINALITY e (binding, position),
             LATERAL (SELECT agent.collection_of(binding), NOT agent.is_disabled(binding),
                             agent.resource_path(binding -> 'resource')) f (name, enabled, path)
        ORDER BY position
    LOOP
        collection := CASE WHEN b.enabled AND NOT disabled
                           THEN agent.built_collection(task.build, b.name) END;
        IF collection IS NULL THEN
            models := array_append(models, b.binding::text);
            IF b.enabled THEN
                names := array_append(names, b.name);
            END IF;
            CONTINUE;
        ELSIF b.repeated OR b.path::text = '[]' THEN
            PERFORM agent.reject(brief, format('resource path %s is empty or repeated', b.path));
            CONTINUE;
        END IF;

        drafted_path := agent.meta_path(b.binding -> 'resource');
        result := agent.build_binding(
            brief, b.binding, b.path, collection, last_built -> drafted_path,
            exclusions -> drafted_path, last_built -> b.path::jsonb::text, policy, settings, connected);
        new_metas := new_metas + result.has_new_meta::integer;
        models := array_append(models, result.binding::text);
        IF result.fixes IS NOT NULL THEN
            fixes := fixes || result.fixes;
        END IF;
        IF result.applied = 'disableBinding' THEN
            PERFORM agent.note_reads(task.build, ARRAY[b.name]);
            CONTINUE;
        END IF;
        stopping := stopping OR result.applied IS NOT DISTINCT FROM 'disableTask';

        names := array_append(names, b.name);
        IF linking AND b.name <> ALL (linked_names) THEN
            linked_names := array_append(linked_names, b.name);
            linked := array_append(linked, collection::text);
        END IF;
        active_paths := array_append(active_paths, b.path::jsonb::text);
        active := array_append(active, agent.object(
            'resourceConfig', agent.with_meta(result.binding -> 'resource', NULL)::text,
            'resourcePath', b.path::text,
            'collection', CASE WHEN NOT linking THEN collection::text END,
            'collectionIndex', nullif(array_position(linked_names, b.name) - 1, 0)::text,
            'fieldSelection', result.selection,
            'backfill', result.binding ->> 'backfill'));
    END LOOP;

    -- A binding that does not run still claims the path in its _meta.
    IF cardinality(active) < cardinality(models) THEN
        PERFORM agent.reject(brief, format('resource path %s is empty or repeated', path))
        FROM unnest(models) model, agent.meta_path(model::json -> 'resource') path
        WHERE path IS NOT NULL GROUP BY path HAVING count(*) > 1;
    END IF;
    IF new_metas > 0 THEN
        fixes := fixes || format('updated resource /_meta of %s bindings', new_metas);
    END IF;
    IF stopping THEN
        disabled := true;
        active := '{}'; active_paths := '{}'; linked := '{}';
        task.model := agent.normalize('materialization',
                                      agent.put(task.model, '{shards,disable}', 'true'));
    END IF;
    last_built := last_built - active_paths;
    IF last_built <> '{}' THEN
        inactive := (SELECT json_agg(agent.put(value::json, '{resourceConfig}',
                                               (value ->> 'resourceConfig')::json))
                     FROM jsonb_each(last_built));
    END IF;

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
        'inactiveBindings', inactive,
        'linkedCollections', nullif(agent.list(linked), '[]'));
END
$$;
