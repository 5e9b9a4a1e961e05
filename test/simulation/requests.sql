-- The writes of clients and of schema inference. They run on the stand-in's connection, with
-- the privileges of whoever makes them, and are functions so that their plans are kept.

CREATE FUNCTION simulation.write_draft(draft macaddr8, copies simulation.copies[])
RETURNS macaddr8 LANGUAGE plpgsql AS $$
BEGIN
    IF draft IS NULL THEN
        INSERT INTO drafts DEFAULT VALUES RETURNING id INTO draft;
    END IF;
    INSERT INTO draft_specs (draft_id, catalog_name, spec_type, spec, expect_pub_id)
    SELECT write_draft.draft, name, spec_type, model, expect_pub_id FROM unnest(copies)
    ON CONFLICT (draft_id, catalog_name) DO UPDATE
    SET spec = excluded.spec, expect_pub_id = excluded.expect_pub_id, updated_at = now();
    RETURN draft;
END
$$;

CREATE FUNCTION simulation.write_publication(draft macaddr8, is_test boolean) RETURNS macaddr8
LANGUAGE plpgsql AS $$
DECLARE
    publication macaddr8;
BEGIN
    INSERT INTO publications (draft_id, dry_run) VALUES (draft, is_test)
    RETURNING id INTO publication;
    RETURN publication;
END
$$;

-- A schema of this generation, with the key and these fields. It is closed unless one is "*".
CREATE FUNCTION simulation.write_inferred_schema(collection text, fields text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    live live_specs := agent.live(collection);
    key text := simulation.key_of(live.spec);
BEGIN
    SET LOCAL ROLE stats_loader;
    INSERT INTO inferred_schemas (collection_name, schema, flow_document)
    VALUES (collection, format(
        '{"type":"object","properties":%s,"required":["%s"],"additionalProperties":%s,'
        '"x-collection-generation-id":"%s"}',
        simulation.properties(key || fields, true), key, ('*' = ANY (fields))::text,
        split_part(live.journal_template_name, '/', -1))::json, '{}')
    ON CONFLICT (collection_name) DO UPDATE SET schema = excluded.schema;
    SET LOCAL ROLE flow_owner;
    PERFORM agent.send(live.controller_task_id, 'inferred_schema_updated');
END
$$;
