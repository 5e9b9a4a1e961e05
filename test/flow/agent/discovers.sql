-- The discover merge, and its two callers: a capture's controller and a user.

-- Keeps the bindings whose path was discovered, adds the other discovered ones
-- and drops the rest. Returns the capture's model with a summary, then each
-- collection that is new or whose key changed. "summary" is NULL if nothing changed.
CREATE FUNCTION agent.merge(capture text, capture_model json, update_only boolean)
RETURNS TABLE (name text, spec_type catalog_spec_type, model json, summary text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    connector json := capture_model -> 'endpoint' -> 'connector';
    m record;
    live json;
    bindings text[] := '{}';
    added integer := 0;
    modified integer := 0;
    removed integer := 0;
BEGIN
    spec_type := 'collection';
    FOR m IN
        SELECT binding, stream, key
        FROM json_array_elements(capture_model -> 'bindings') WITH ORDINALITY e (binding, n)
        FULL JOIN agent.discovered(capture, connector ->> 'image', connector -> 'config')
            ON agent.resource_path(binding -> 'resource') = ARRAY[stream]
        ORDER BY n, stream
    LOOP
        IF m.stream IS NULL THEN
            removed := removed + 1;
            CONTINUE;
        ELSIF m.binding IS NULL THEN
            added := added + 1;
            m.binding := agent.object(
                'resource', agent.object('stream', agent.quoted(m.stream)),
                'disable', nullif(update_only, false)::text,
                'target', agent.quoted(regexp_replace(capture, '[^/]*$', '') || coalesce(nullif(
                    trim(regexp_replace(m.stream, '[^-.[:alnum:]]+', '_', 'g'), '_'), ''), 'root')));
        ELSIF agent.is_disabled(m.binding) THEN
            bindings := array_append(bindings, m.binding::text);
            CONTINUE;
        END IF;
        bindings := array_append(bindings, m.binding::text);

        name := m.binding ->> 'target';
        live := (SELECT agent.mask(spec) FROM live_specs WHERE catalog_name = name);
        model := agent.discovered_collection(m.key);
        IF live IS NULL THEN
            RETURN NEXT;
        ELSIF agent.strings(live -> 'key') <> agent.strings(model -> 'key') THEN
            modified := modified + 1;
            model := agent.put(model, '{reset}', 'true');
            RETURN NEXT;
        END IF;
    END LOOP;

    RETURN QUERY VALUES (
        capture, 'capture'::catalog_spec_type,
        agent.put(capture_model, '{bindings}', agent.list(bindings)::json),
        CASE WHEN added + modified + removed > 0
             THEN format('%s added, %s modified, %s removed', added, modified, removed) END);
END
$$;

-- Loads an auto-discover's publication. NULL if it is off or finds no change.
CREATE FUNCTION agent.start_auto_discover(capture text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    live live_specs := agent.live(capture);
    stored json := agent.mask(live.spec);
    started integer;
    m record;
BEGIN
    IF json_typeof(stored -> 'autoDiscover') IS DISTINCT FROM 'object'
        OR agent.is_disabled(stored -> 'shards') THEN
        RETURN NULL;
    END IF;

    FOR m IN SELECT * FROM agent.merge(capture, stored, stored -> 'autoDiscover'
                                       ->> 'addNewBindings' IS DISTINCT FROM 'true')
             ORDER BY spec_type
    LOOP
        IF m.spec_type = 'capture' THEN
            EXIT WHEN m.summary IS NULL;
            started := agent.start_controller_build(
                live, format('auto-discover changes (%s)', m.summary), m.model);
        ELSE
            INSERT INTO agent.specs (build, name, spec_type, drafted, expect_pub_id)
            VALUES (started, m.name, m.spec_type, m.model, agent.expected_pub_id(m.name))
            ON CONFLICT DO NOTHING;
        END IF;
    END LOOP;
    RETURN started;
END
$$;

CREATE FUNCTION agent.expected_pub_id(name text) RETURNS macaddr8 LANGUAGE sql STABLE
RETURN coalesce((SELECT last_pub_id FROM live_specs WHERE catalog_name = name),
                '0000000000000000');

CREATE FUNCTION agent.load_auto_discover(capture text) RETURNS integer LANGUAGE sql
RETURN agent.call('start_auto_discover', capture)::integer;

-- The one transaction of an interactive discover. Returns its status.
CREATE FUNCTION agent.write_discover(discover macaddr8) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    d discovers := (SELECT q FROM discovers q WHERE id = discover);
    prefixes text[] := agent.editable_prefixes((SELECT user_id FROM drafts WHERE id = d.draft_id));
    image text := (SELECT t.image FROM agent.connector_tags t WHERE id = d.connector_tag_id);
    base json;
    status text := 'success';
BEGIN
    SET LOCAL ROLE flow_owner;
    base := agent.mask(coalesce(
        (SELECT spec FROM draft_specs WHERE draft_id = d.draft_id
         AND catalog_name = d.capture_name AND json_typeof(spec) <> 'null'),
        (SELECT spec FROM live_specs
         WHERE catalog_name = d.capture_name AND catalog_name ^@ ANY (prefixes)),
        '{"bindings":[]}'));

    BEGIN
        base := agent.normalize('capture', agent.put(base, '{endpoint,connector}', agent.object(
            'image', agent.quoted(coalesce(image, base #>> '{endpoint,connector,image}')),
            'config', agent.mask(d.endpoint_config)::text)::json));
    EXCEPTION WHEN SQLSTATE 'FA001' THEN
        status := 'mergeFailed';
        INSERT INTO draft_errors VALUES (d.draft_id, 'flow://capture/' || d.capture_name, SQLERRM);
    END;

    IF status = 'success' THEN
        INSERT INTO draft_specs AS s (draft_id, catalog_name, spec_type, spec, expect_pub_id)
        SELECT DISTINCT ON (name) d.draft_id, name, spec_type, agent.unmask(model),
               agent.expected_pub_id(name)
        FROM agent.merge(d.capture_name, base, d.update_only)
        ON CONFLICT (draft_id, catalog_name) DO UPDATE
        SET spec_type = excluded.spec_type, spec = excluded.spec, updated_at = now()
        WHERE excluded.spec_type = 'capture';
    END IF;

    UPDATE discovers SET job_status = jsonb_build_object('type', status), updated_at = now()
    WHERE id = discover;
    DELETE FROM internal.tasks WHERE task_id = discover;
    RETURN status;
END
$$;

CREATE FUNCTION agent.run_discover(discover macaddr8) RETURNS text LANGUAGE sql
RETURN agent.call('write_discover', discover);
