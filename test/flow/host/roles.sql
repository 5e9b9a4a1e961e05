-- The host's roles and schemas. No role is a superuser. Roles belong to the
-- whole cluster, so an earlier test may have left them.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{flow_owner,stats_loader,authenticated}'::text[] LOOP
        IF to_regrole(name) IS NULL THEN
            EXECUTE format('CREATE ROLE %I', name);
        END IF;
    END LOOP;
END
$$;

GRANT CREATE ON SCHEMA public TO flow_owner;
CREATE SCHEMA auth AUTHORIZATION flow_owner;
CREATE SCHEMA internal AUTHORIZATION flow_owner;
