-- Choosing the fields of one materialization binding, and checking those that
-- it names against its collection.

-- Returns the built "fieldSelection", and the exclusions that the live binding
-- also has but that name no projection any more.
CREATE FUNCTION agent.select_fields(task agent.specs, fields json, collection json,
                                    live_exclude jsonb, lenient boolean,
                                    OUT selection text, OUT stale text[])
LANGUAGE plpgsql AS $$
DECLARE
    required json := fields -> 'require';
    excluded text[] := agent.strings(fields -> 'exclude');
    keys text[] := agent.strings(coalesce(fields -> 'groupBy', collection -> 'key'));
    depth integer := CASE coalesce(fields ->> 'recommended', 'true')
        WHEN 'true' THEN 1000 WHEN 'false' THEN 0 ELSE (fields ->> 'recommended')::integer END;
    absent text := ' projection %s does not exist in collection ' || (collection ->> 'name');
    projected text[] := '{}';
    usable text[] := '{}';
    chosen text[] := '{}';
    configs text[] := '{}';
    p record;
    field text;
BEGIN
    IF fields -> 'groupBy' IS NULL THEN
        FOR i IN 1 .. cardinality(keys) LOOP
            keys[i] := substr(keys[i], 2);
        END LOOP;
    END IF;

    FOR p IN SELECT * FROM json_to_recordset(collection -> 'projections')
                           AS (field text, explicit boolean, inference json) LOOP
        projected := array_append(projected, p.field);
        CONTINUE WHEN coalesce(p.inference ->> 'types', '["null"]') = '["null"]';
        usable := array_append(usable, p.field);
        CONTINUE WHEN p.field = ANY (keys || excluded) OR p.field = 'flow_document';
        IF required -> p.field IS NOT NULL
            OR cardinality(string_to_array(p.field, '/')) <= depth
               AND (p.explicit OR p.field !~ '^(_meta(/|$)|flow_published_at$)')
               AND (p.inference ->> 'types' <> '["object"]'
                    OR cardinality(string_to_array(p.field, '/')) = depth) THEN
            chosen := array_append(chosen, p.field);
        END IF;
    END LOOP;

    FOR field IN SELECT json_object_keys(required) LOOP
        IF field = ANY (excluded) THEN
            PERFORM agent.reject(task, format('field %s is both required and excluded', field));
        ELSIF field = ANY (usable) THEN
            configs := array_append(configs, agent.member(field, (required -> field)::text));
        ELSIF lenient THEN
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
        END IF;
    END LOOP;

    FOREACH field IN ARRAY excluded LOOP
        CONTINUE WHEN field = ANY (projected);
        IF live_exclude ? field THEN
            stale := array_append(stale, field);
        ELSE
            PERFORM agent.reject(task, format('excluded' || absent, field));
        END IF;
    END LOOP;

    selection := agent.object(
        'keys', to_json(keys)::text,
        'values', to_json(nullif(chosen, '{}'))::text,
        'document', CASE WHEN 'flow_document' = ANY (usable) AND 'flow_document' <> ALL (excluded)
                         THEN '"flow_document"' END,
        'fieldConfig', '{' || nullif(array_to_string(configs, ','), '') || '}');
END
$$;
