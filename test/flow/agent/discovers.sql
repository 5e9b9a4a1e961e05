-- A user's discover: Refresh bindings in the dashboard, or flowctl discover.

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
        '{"autoDiscover":{"addNewBindings":true,"evolveIncompatibleCollections":true},'
        '"bindings":[]}'));

    BEGIN
        base := agent.normalize('capture', agent.put(base, '{endpoint,connector}', agent.object(
            'image', agent.quoted(coalesce(image, base #>> '{endpoint,connector,image}')),
            'config', agent.mask(d.endpoint_config)::text)::json));

        INSERT INTO draft_specs (draft_id, catalog_name, spec_type, spec, expect_pub_id)
        SELECT DISTINCT ON (name) d.draft_id, name, spec_type, agent.unmask(model),
               agent.expected_pub_id(name)
        FROM agent.merge(d.capture_name, base, d.update_only, d.draft_id)
        ON CONFLICT (draft_id, catalog_name) DO UPDATE
        SET spec_type = excluded.spec_type, spec = excluded.spec, updated_at = now();
    EXCEPTION WHEN SQLSTATE 'FA001' THEN
        status := 'mergeFailed';
        INSERT INTO draft_errors VALUES (d.draft_id, 'flow://capture/' || d.capture_name, SQLERRM);
    END;

    UPDATE discovers SET job_status = jsonb_build_object('type', status), updated_at = now()
    WHERE id = discover;
    DELETE FROM internal.tasks WHERE task_id = discover;
    RETURN status;
END
$$;

CREATE FUNCTION agent.run_discover(discover macaddr8) RETURNS text LANGUAGE sql
RETURN agent.call('write_discover', discover);
