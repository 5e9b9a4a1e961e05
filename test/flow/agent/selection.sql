-- Choosing the fields of one materialization binding, and checking those that
-- it names against its collection.

-- The fields by which a binding's table is keyed.
CREATE FUNCTION agent.group_by(fields json, collection json) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    keys text[] := agent.strings(coalesce(fields -> 'groupBy', collection -> 'key'));
BEGIN
    IF fields -> 'groupBy' IS NULL THEN
        FOR i IN 1 .. cardinality(keys) LOOP
            keys[i] := substr(keys[i], 2);
        END LOOP;
    END IF;
    RETURN keys;
END
$$;

-- Chooses the values: those that are required, explicit or "selected" already, then by depth
-- those whose location is not yet taken or excluded. Also lists all projections, those that the
-- connector can store, those that can be a key, and those that a "demanding" connector must have.
CREATE FUNCTION agent.choose_values(fields json, collection json, ruled_out text[], selected jsonb,
                                    demanding boolean, OUT chosen text[], OUT projected text[],
                                    OUT usable text[], OUT solid text[], OUT demanded text[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
    required json := fields -> 'require';
    recommended text := coalesce(fields ->> 'recommended', 'true');
    depth integer := CASE recommended WHEN 'true' THEN 1000 WHEN 'false' THEN 0
                                      ELSE recommended::integer END;
    renamed text[] := '{}';
    covered text[] := '{}';
    is_chosen boolean;
    p record;
BEGIN
    chosen := '{}'; projected := '{}'; usable := '{}'; solid := '{}'; demanded := '{}';
    FOR p IN SELECT field, ptr, explicit IS TRUE AS explicit, inference ->> 'types' AS types,
                    inference ->> 'exists' = 'MUST' AS always, inference -> 'default' AS fallback
             FROM json_to_recordset(collection -> 'projections')
                  AS (field text, ptr text, explicit boolean, inference json)
             ORDER BY 3 DESC, field
    LOOP
        projected := array_append(projected, p.field);
        CONTINUE WHEN coalesce(p.types, '["null"]') = '["null"]';
        usable := array_append(usable, p.field);
        CONTINUE WHEN p.ptr IS NULL;
        IF p.always AND p.types NOT LIKE '%null%' OR p.fallback IS NOT NULL THEN
            solid := array_append(solid, p.field);
        END IF;
        IF demanding AND p.always AND p.ptr = '/' || p.field AND p.field !~ '/|^_meta$'
            AND p.ptr <> ALL (renamed) THEN
            demanded := array_append(demanded, p.field);
        END IF;

        IF p.field = ANY (ruled_out) THEN
            is_chosen := false;
        ELSIF required -> p.field IS NOT NULL OR p.explicit AND depth > 0 OR selected ? p.field
            OR p.field = ANY (demanded) THEN
            is_chosen := true;
        ELSIF p.ptr ^@ '/_meta' OR p.ptr = ANY (renamed) OR p.ptr ^@ ANY (covered) THEN
            is_chosen := false;
        ELSIF cardinality(string_to_array(p.ptr, '/')) - 1 >= depth THEN
            is_chosen := cardinality(string_to_array(p.ptr, '/')) - 1 = depth;
        ELSIF p.types NOT IN ('["object"]', '["null","object"]') THEN
            is_chosen := true;
        ELSE
            is_chosen := recommended <> 'true' AND NOT EXISTS (
                SELECT FROM json_array_elements(collection -> 'projections') child
                WHERE (child ->> 'ptr') ^@ (p.ptr || '/'));
        END IF;

        IF is_chosen THEN
            chosen := array_append(chosen, p.field);
        END IF;
        IF is_chosen AND p.explicit THEN
            renamed := array_append(renamed, p.ptr);
        END IF;
        IF p.types LIKE '%object%'
            AND (is_chosen OR p.field = ANY (ruled_out) AND p.ptr = '/' || p.field) THEN
            covered := array_append(covered, p.ptr || '/');
        END IF;
    END LOOP;

    IF renamed <> '{}' THEN
        chosen := ARRAY(SELECT unnest(chosen) ORDER BY 1);
    END IF;
END
$$;

-- Returns the built "fieldSelection", and the exclusions that the live binding
-- also has but that name no projection any more. The connector has no say on a
-- binding that will not run.
CREATE FUNCTION agent.select_fields(task agent.specs, fields json, collection json, keys text[],
                                    live_exclude jsonb, selected jsonb, runs boolean,
                                    settings agent.settings, OUT selection text, OUT stale text[])
LANGUAGE plpgsql AS $$
DECLARE
    required json := fields -> 'require';
    excluded text[] := agent.strings(fields -> 'exclude');
    choice record := agent.choose_values(fields, collection, keys || excluded, selected,
                                         runs AND settings.demands_required_fields);
    projected text[] := choice.projected;
    usable text[] := CASE WHEN runs THEN choice.usable ELSE projected END;
    absent text := ' projection %s does not exist in collection ' || (collection ->> 'name');
    configs text[] := '{}';
    field text;
BEGIN
    FOR field IN SELECT json_object_keys(required) LOOP
        IF field = ANY (excluded) THEN
            PERFORM agent.reject(task, format('field %s is both required and excluded', field));
        ELSIF field = ANY (usable) THEN
            configs := array_append(configs, agent.member(field, (required -> field)::text));
        ELSIF settings.lenient THEN
            CONTINUE;
        ELSIF field = ANY (projected) THEN
            PERFORM agent.reject(task, format(
                'required field %s of collection %s is forbidden by the connector',
                field, collection ->> 'name'));
        ELSE
            PERFORM agent.reject(task, format('required' || absent, field));
        END IF;
    END LOOP;

    FOREACH field IN ARRAY keys LOOP
        IF field <> ALL (projected) THEN
            PERFORM agent.reject(task, format('groupBy' || absent, field));
        ELSIF field = ANY (excluded) THEN
            PERFORM agent.reject(task, format('key field %s cannot be excluded', field));
        ELSIF runs AND field <> ALL (choice.solid) THEN
            PERFORM agent.reject(task, format(
                'key field %s of collection %s may be null, and has no default',
                field, collection ->> 'name'));
        END IF;
    END LOOP;

    FOREACH field IN ARRAY excluded LOOP
        IF field = ANY (choice.demanded) THEN
            PERFORM agent.reject(task, format(
                'excluded field %s of collection %s is required by the connector',
                field, collection ->> 'name'));
        END IF;
        CONTINUE WHEN field = ANY (projected);
        IF live_exclude ? field THEN
            stale := array_append(stale, field);
        ELSE
            PERFORM agent.reject(task, format('excluded' || absent, field));
        END IF;
    END LOOP;

    selection := agent.object(
        'keys', to_json(keys)::text,
        'values', to_json(nullif(choice.chosen, '{}'))::text,
        'document', CASE WHEN 'flow_document' = ANY (usable) AND 'flow_document' <> ALL (excluded)
                         THEN '"flow_document"' END,
        'fieldConfig', '{' || nullif(array_to_string(configs, ','), '') || '}');
END
$$;
