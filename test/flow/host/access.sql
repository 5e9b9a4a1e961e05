-- Who may do what: the system user, the grant graph, and the privileges and
-- row-level security that end users meet as role "authenticated".

WITH system_account AS (
    INSERT INTO auth.users (email) VALUES ('support@estuary.dev') RETURNING id)
INSERT INTO user_grants (user_id, object_role, capability)
SELECT id, 'estuary_support/', 'admin' FROM system_account;

CREATE FUNCTION auth.uid() RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT nullif(current_setting('request.jwt.claim.sub', true), '')::uuid
$$;

-- As in production, the tables are unqualified and the body is kept as text:
-- the caller needs "public" on its search path.
CREATE FUNCTION internal.user_roles(target_user_id uuid,
                                    min_capability grant_capability DEFAULT 'read')
RETURNS TABLE (role_prefix catalog_prefix, capability grant_capability)
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE reached (role_prefix, capability) AS (
        SELECT object_role, capability
        FROM user_grants
        WHERE user_id = target_user_id AND capability >= min_capability
        UNION
        SELECT g.object_role, g.capability
        FROM reached r JOIN role_grants g ON starts_with(g.subject_role, r.role_prefix)
        WHERE r.capability = 'admin' AND g.capability >= min_capability)
    SELECT role_prefix, max(capability) FROM reached GROUP BY role_prefix
$$;

CREATE FUNCTION auth_roles(min_capability grant_capability DEFAULT 'read')
RETURNS TABLE (role_prefix catalog_prefix, capability grant_capability)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    RETURN QUERY SELECT * FROM internal.user_roles(auth.uid(), min_capability);
END
$$;

ALTER TABLE drafts ALTER user_id SET DEFAULT auth.uid();
ALTER TABLE publications ALTER user_id SET DEFAULT auth.uid();

GRANT USAGE ON SCHEMA auth TO authenticated;
GRANT SELECT ON live_specs, live_spec_flows, publication_specs, inferred_schemas,
    drafts, draft_specs, draft_errors, publications, discovers TO authenticated;
GRANT INSERT (detail), DELETE ON drafts TO authenticated;
GRANT INSERT, UPDATE, DELETE ON draft_specs TO authenticated;
GRANT DELETE ON draft_errors TO authenticated;
GRANT INSERT (detail, draft_id, dry_run, data_plane_name) ON publications TO authenticated;
GRANT INSERT (capture_name, connector_tag_id, draft_id, endpoint_config, update_only)
    ON discovers TO authenticated;

CREATE POLICY own ON drafts TO authenticated USING (user_id = auth.uid());
CREATE POLICY own ON draft_specs TO authenticated
    USING (EXISTS (SELECT FROM drafts d WHERE d.id = draft_id));
CREATE POLICY own ON draft_errors TO authenticated
    USING (EXISTS (SELECT FROM drafts d WHERE d.id = draft_id));
CREATE POLICY own ON discovers TO authenticated
    USING (EXISTS (SELECT FROM drafts d WHERE d.id = draft_id));
CREATE POLICY own ON publications TO authenticated USING (user_id = auth.uid())
    WITH CHECK (EXISTS (SELECT FROM drafts d WHERE d.id = draft_id));

CREATE POLICY readable ON live_specs TO authenticated
    USING (catalog_name ^@ ANY (ARRAY(SELECT role_prefix::text FROM auth_roles())));
CREATE POLICY readable ON inferred_schemas TO authenticated
    USING (collection_name ^@ ANY (ARRAY(SELECT role_prefix::text FROM auth_roles())));
CREATE POLICY readable ON publication_specs TO authenticated
    USING (EXISTS (SELECT FROM live_specs l WHERE l.id = live_spec_id));
CREATE POLICY readable ON live_spec_flows TO authenticated
    USING (EXISTS (SELECT FROM live_specs l WHERE l.id = source_id)
           AND EXISTS (SELECT FROM live_specs l WHERE l.id = target_id));

-- Another role will own this table, so the agent needs a policy too.
CREATE POLICY agent ON inferred_schemas TO flow_owner USING (true);

DO $$
DECLARE
    guarded regclass;
BEGIN
    FOR guarded IN SELECT DISTINCT polrelid FROM pg_policy LOOP
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', guarded);
    END LOOP;
END
$$;
