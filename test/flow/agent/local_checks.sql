-- Late flowctl runs the agent's validation on the user's machine before it makes a draft. It reads
-- the live specs and the inferred schemas, adds no touches, and asks no connector.

-- Takes a list of objects with the columns of draft_specs that it reads. Returns the errors, or NULL.
CREATE FUNCTION agent.check_locally(files json) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    started integer;
    errors text;
BEGIN
    INSERT INTO agent.builds (user_id, is_local) VALUES (agent.system_user_id(), true)
    RETURNING build INTO started;
    INSERT INTO agent.specs (build, name, spec_type, drafted, expect_pub_id)
    SELECT started, name, spec_type, model, expect_pub_id
    FROM json_to_recordset(agent.mask(files))
         AS (name text, spec_type catalog_spec_type, model json, expect_pub_id macaddr8);

    PERFORM agent.check_build(started);
    SELECT string_agg(detail, E'\n' ORDER BY scope, detail) INTO errors
    FROM agent.errors WHERE build = started;

    DELETE FROM agent.errors WHERE build = started;
    DELETE FROM agent.reads WHERE build = started;
    DELETE FROM agent.specs WHERE build = started;
    DELETE FROM agent.builds WHERE build = started;
    RETURN errors;
END
$$;
