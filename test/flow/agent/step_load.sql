-- The first step of a publication: reading what is to be published.

-- Adds as touches the specs one edge away from the drafted collections that
-- the user may edit, in place of any added before.
CREATE FUNCTION agent.add_touches(b agent.builds) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    prefixes text[] := agent.editable_prefixes(b.user_id);
BEGIN
    DELETE FROM agent.specs WHERE build = b.build AND loaded_as_touch;

    INSERT INTO agent.specs (build, name, spec_type, drafted, loaded_as_touch)
    SELECT b.build, catalog_name, spec_type, agent.mask(spec), true
    FROM live_specs
    WHERE spec IS NOT NULL AND catalog_name ^@ ANY (prefixes) AND id = ANY (ARRAY(
        SELECT DISTINCT neighbor
        FROM agent.specs s JOIN live_specs c ON c.catalog_name = s.name,
             LATERAL (SELECT target_id::macaddr8 FROM live_spec_flows WHERE source_id = c.id
                      UNION ALL
                      SELECT source_id FROM live_spec_flows WHERE target_id = c.id) e (neighbor)
        WHERE s.build = b.build AND c.spec_type = 'collection'))
    ON CONFLICT DO NOTHING;
END
$$;

CREATE FUNCTION agent.read_publication(publication macaddr8) RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    b agent.builds;
BEGIN
    INSERT INTO agent.builds (user_id, detail, publication_id, draft_id, dry_run, seal_broken)
    SELECT user_id, detail, id, draft_id, dry_run,
           CASE WHEN seal IS NULL THEN false ELSE seal <> agent.draft_hash(draft_id) END
    FROM publications p, jsonb_extract_path_text(to_jsonb(p), 'draft_content_hash') seal
    WHERE id = publication AND job_status ->> 'type' = 'queued'
    RETURNING * INTO b;
    IF NOT FOUND THEN
        RAISE 'the publication is not queued';
    END IF;

    INSERT INTO agent.specs (build, name, spec_type, drafted, expect_pub_id)
    SELECT b.build, catalog_name, spec_type,
           CASE WHEN json_typeof(spec) <> 'null' THEN agent.mask(spec) END, expect_pub_id
    FROM draft_specs WHERE draft_id = b.draft_id;

    PERFORM agent.add_touches(b);
    RETURN b.build;
END
$$;

-- A controller's publication of its own spec: a touch, unless it has a new model.
CREATE FUNCTION agent.start_controller_build(live live_specs, run_status jsonb, detail text,
                                             model json DEFAULT NULL)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    started integer;
BEGIN
    INSERT INTO agent.builds (user_id, detail, controller, controller_status)
    VALUES (agent.system_user_id(), detail, live.catalog_name, run_status)
    RETURNING build INTO started;

    INSERT INTO agent.specs (build, name, spec_type, drafted, expect_pub_id, loaded_as_touch)
    VALUES (started, live.catalog_name, live.spec_type, coalesce(model, agent.mask(live.spec)),
            CASE WHEN model IS NOT NULL THEN live.last_pub_id END, model IS NULL);
    RETURN started;
END
$$;
