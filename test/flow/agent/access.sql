-- The agent's checks of who may edit a name, what a task may use, and whether
-- a sealed draft has changed. Columns of the newer host are read through jsonb.

CREATE FUNCTION agent.system_user_id() RETURNS uuid LANGUAGE sql STABLE
RETURN (SELECT id FROM auth.users WHERE email = 'support@estuary.dev');

CREATE FUNCTION agent.editable_prefixes(editor uuid) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    inherits boolean := (SELECT inherits_role_grants FROM agent.settings);
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE editable (prefix) AS (
            SELECT object_role::text FROM user_grants g
            WHERE user_id = editor
              AND (capability = 'admin' OR to_jsonb(g) -> 'bundles' ?| '{editor,admin}')
            UNION
            SELECT object_role::text FROM role_grants g
            JOIN editable ON subject_role ^@ prefix OR inherits AND prefix ^@ subject_role
            WHERE capability = 'admin' OR to_jsonb(g) -> 'bundles' ?| '{editor,admin}')
        TABLE editable);
END
$$;

CREATE FUNCTION agent.task_may_use(task text, collection text, needed grant_capability)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF split_part(task, '/', 1) = split_part(collection, '/', 1) THEN
        RETURN true;
    END IF;
    RETURN EXISTS (SELECT FROM role_grants WHERE task ^@ subject_role
                   AND collection ^@ object_role AND capability >= needed);
END
$$;

CREATE FUNCTION agent.draft_hash(draft macaddr8) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT md5(coalesce(string_agg((catalog_name, spec_type, spec, expect_pub_id)::text, ''
                                   ORDER BY catalog_name), ''))
    FROM draft_specs WHERE draft_id = draft
$$;
