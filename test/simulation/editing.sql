-- What users do to their own copies of specs. An action that does not apply does nothing, so that
-- any steps can be left out of a history.

-- "origin" is dashboard (the live spec, with expect_pub_id), flowctl (the same without) or git.
CREATE FUNCTION simulation.copy(to_draft text, of_spec text, origin text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    live live_specs := (SELECT l FROM live_specs l
                        WHERE catalog_name = of_spec AND spec IS NOT NULL);
    type catalog_spec_type := coalesce(live.spec_type, 'materialization');
    file json := live.spec;
BEGIN
    IF file IS NULL AND simulation.short_name(of_spec) NOT IN ('warehouse', 'annex', 'mirror') THEN
        RETURN;
    ELSIF file IS NULL OR origin = 'git' AND type = 'materialization' THEN
        file := simulation.task_file(of_spec);
    ELSIF origin = 'git' AND type = 'collection' THEN
        file := simulation.collection_file(simulation.key_of(file), simulation.declared_in(file));
    END IF;

    INSERT INTO simulation.copies (draft, name, spec_type, expect_pub_id, model)
    VALUES (to_draft, of_spec, type, CASE origin WHEN 'dashboard' THEN live.last_pub_id END, file)
    ON CONFLICT DO NOTHING;
END
$$;

CREATE FUNCTION simulation.twin_of(task text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE task WHEN 'acme/annex' THEN 'acme/warehouse' ELSE 'acme/annex' END;

-- Drafts a task under the name of its twin, which must be free. Deleting the task in the same
-- draft makes that a rename.
CREATE FUNCTION simulation.clone(to_draft text, task text, origin text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO simulation.copies (draft, name, spec_type, model)
    SELECT to_draft, simulation.twin_of(task), 'materialization',
           CASE origin WHEN 'git' THEN simulation.task_file(task) ELSE story.live(task) END
    WHERE story.live(task) IS NOT NULL AND story.live(simulation.twin_of(task)) IS NULL
    ON CONFLICT DO NOTHING;
END
$$;

-- Takes a field out of a binding's "fields", or out of its "held". Empty members stay.
CREATE FUNCTION simulation.without(binding json, place text[], field text) RETURNS json
LANGUAGE plpgsql AS $$
DECLARE
    excluded text[] := agent.strings(binding #> (place || '{exclude}'));
BEGIN
    IF field = ANY (excluded) THEN
        RETURN agent.put(binding, place || '{exclude}', to_json(array_remove(excluded, field)));
    END IF;
    RETURN agent.put(agent.put(binding, place || ARRAY['require', field], NULL),
                     place || ARRAY['include', field], NULL);
END
$$;

-- The binding after an edit, or NULL if the edit removes it. Like the dashboard, "require" and
-- "exclude" know nothing of "held".
CREATE FUNCTION simulation.edited_binding(binding json, verb text, what text, tag text)
RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    held CONSTANT text[] := '{resource,_meta,held}';
    spelling text := CASE WHEN binding #> '{fields,include}' IS NULL THEN 'require' ELSE 'include' END;
BEGIN
    IF json_typeof(binding -> 'resource') = 'string' AND verb IN ('enable', 'carry', 'rename') THEN
        binding := agent.put(binding, '{resource}', agent.put(NULL, '{table}', binding -> 'resource'));
    END IF;
    IF verb IN ('require', 'exclude', 'drop', 'carry') THEN
        binding := simulation.without(binding, '{fields}', what);
    END IF;
    IF verb IN ('drop', 'carry') THEN
        binding := simulation.without(binding, held, what);
    END IF;

    RETURN CASE verb
        WHEN 'drop' THEN binding
        WHEN 'require' THEN
            agent.put(binding, ARRAY['fields', spelling, what], simulation.config(tag)::json)
        WHEN 'carry' THEN agent.put(binding, held || ARRAY['require', what], simulation.config(tag)::json)
        WHEN 'exclude' THEN agent.put(binding, '{fields,exclude}',
                                      to_json(agent.strings(binding #> '{fields,exclude}') || what))
        WHEN 'strip' THEN agent.put(binding, held, NULL)
        WHEN 'mangle' THEN CASE WHEN agent.is_disabled(binding) AND binding #> held IS NULL
                                THEN agent.put(binding, '{resource}', to_json(simulation.table_of(binding)))
                                ELSE binding END
        WHEN 'rename' THEN agent.put(binding, '{resource,table}', to_json(what))
        WHEN 'depth' THEN agent.put(binding, '{fields,recommended}', what::json)
        WHEN 'disable' THEN agent.put(binding, '{disable}', 'true')
        WHEN 'enable' THEN agent.put(binding, '{disable}', NULL)
        WHEN 'policy' THEN agent.put(binding, '{onIncompatibleSchemaChange}', to_json(what))
        WHEN 'backfill' THEN
            agent.put(binding, '{backfill}', to_json(agent.backfill_of(binding) + 1))
        WHEN 'lower' THEN agent.put(binding, '{backfill}', NULL)
        WHEN 'repoint' THEN agent.put(binding, '{source}', to_json(simulation.full_name(what)))
        WHEN 'unbind' THEN NULL
    END;
END
$$;

-- The place of a table or a stream among a model's bindings, from 1.
CREATE FUNCTION simulation.place_of(model json, resource text) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT n FROM json_array_elements(model -> 'bindings') WITH ORDINALITY e (b, n)
            WHERE simulation.table_of(b) = resource);
END
$$;

-- The spec after an edit. "part" is a binding's table or stream, a field, or a secret's tag.
CREATE FUNCTION simulation.edited(model json, verb text, part text, what text, tag text)
RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    bindings json[] := ARRAY(SELECT json_array_elements(model -> 'bindings'));
    place integer := simulation.place_of(model, part);
    other integer;
BEGIN
    CASE verb
    WHEN 'reset' THEN RETURN agent.put(model, '{reset}', 'true');
    WHEN 'unreset' THEN RETURN agent.put(model, '{reset}', NULL);
    WHEN 'declare', 'undeclare' THEN
        RETURN agent.put(model, ARRAY['writeSchema', 'properties', part],
                         CASE verb WHEN 'declare'
                         THEN simulation.properties(ARRAY[part], false)::json -> part END);
    WHEN 'alias' THEN RETURN agent.put(model, '{projections,r}', '"/c"');
    WHEN 'unalias' THEN RETURN agent.put(model, '{projections}', NULL);
    WHEN 'delete' THEN RETURN NULL;
    WHEN 'stop', 'start' THEN RETURN agent.put(model, '{shards,disable}', to_json(verb = 'stop'));
    WHEN 'rotate' THEN
        RETURN agent.put(model, '{endpoint,connector,config}', simulation.config(part)::json);
    WHEN 'automate' THEN
        RETURN agent.put(model, '{autoDiscover}',
                         json_build_object('addNewBindings', part = 'add'));
    WHEN 'reorder' THEN bindings := bindings[2:] || bindings[:1];
    WHEN 'bind' THEN
        IF place IS NULL THEN
            bindings := bindings || CASE WHEN part LIKE '%/%'
                THEN story.writes(simulation.full_name(what), part)
                ELSE story.reads(simulation.full_name(what), into_table => part) END;
        END IF;
    WHEN 'paste' THEN
        IF json_typeof(bindings[place] -> 'resource') = 'object' AND simulation.place_of(model, what) IS NULL THEN
            bindings := bindings || simulation.edited_binding(bindings[place], 'rename', what, NULL);
        END IF;
    ELSE
        IF place IS NULL THEN
            RETURN model;
        END IF;
        -- To take the name of another table is to swap the two.
        other := CASE verb WHEN 'rename' THEN simulation.place_of(model, what) END;
        IF other IS NOT NULL THEN
            bindings[other] := simulation.edited_binding(bindings[other], verb, part, NULL);
        END IF;
        bindings[place] := simulation.edited_binding(bindings[place], verb, what, tag);
    END CASE;
    RETURN agent.put(model, '{bindings}', agent.list(bindings::text[])::json);
END
$$;

-- Only a client that sends expect_pub_id strips "held" without meaning anything by it. A user who
-- goes on to edit a binding answers for what it then lacks.
CREATE FUNCTION simulation.edit(verb text, in_draft text, spec text, details text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM simulation.copies WHERE draft = in_draft AND name = spec) THEN
        PERFORM simulation.copy(in_draft, spec, 'dashboard');
    END IF;
    UPDATE simulation.copies
    SET model = simulation.edited(model, verb, details[1], details[2], details[3]), is_edited = true,
        dropped = ARRAY(SELECT d FROM unnest(dropped) d WHERE resource <> ALL (details))
    WHERE draft = in_draft AND name = spec AND model IS NOT NULL
      AND (verb <> 'strip' OR expect_pub_id IS NOT NULL);
END
$$;

-- Cuts a binding out of a task and pastes it into its twin, which is made if need be.
CREATE FUNCTION simulation.move(in_draft text, task text, resource text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    binding json;
BEGIN
    PERFORM simulation.copy(in_draft, task, 'dashboard'),
            simulation.copy(in_draft, simulation.twin_of(task), 'dashboard');
    SELECT model -> 'bindings' -> (simulation.place_of(model, resource) - 1) INTO binding
    FROM simulation.copies WHERE draft = in_draft AND name = task;

    UPDATE simulation.copies
    SET model = agent.put(model, ARRAY['bindings', json_array_length(model -> 'bindings')::text], binding),
        is_edited = true
    WHERE draft = in_draft AND name = simulation.twin_of(task) AND model IS NOT NULL
      AND binding IS NOT NULL AND simulation.place_of(model, resource) IS NULL;
    IF FOUND THEN
        PERFORM simulation.edit('unbind', in_draft, task, ARRAY[resource]);
    END IF;
END
$$;
