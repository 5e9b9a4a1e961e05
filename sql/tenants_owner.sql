\i test/flow/concurrency/load.sql
-- Whoever sets a rule off, the host's own triggers run as the owner of its tables.  Prepare is set
-- off by an end user here, and the functions are called by a superuser.

CREATE TABLE fired (relation name, operation text, role name, superuser boolean);
GRANT INSERT ON fired TO PUBLIC;
CREATE FUNCTION note_role() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF pg_trigger_depth() > 1 OR current_query() LIKE 'SELECT % FROM flowrules.%' THEN
        INSERT INTO public.fired
        SELECT TG_TABLE_NAME, TG_OP, rolname, rolsuper FROM pg_roles WHERE rolname = current_user;
    END IF;
    RETURN NULL;
END
$$;
DO $$
DECLARE
    relation text;
BEGIN
    FOREACH relation IN ARRAY '{live_specs, live_spec_flows, publication_specs, publications, drafts,
                                draft_specs, draft_errors, internal.tasks}'::text[] LOOP
        EXECUTE format('CREATE TRIGGER note_role AFTER INSERT OR UPDATE OR DELETE ON %s
                        FOR EACH ROW EXECUTE FUNCTION note_role()', relation);
    END LOOP;
END
$$;
CREATE VIEW roles AS
SELECT role, superuser, string_agg(DISTINCT relation, ', ' ORDER BY relation) AS wrote
FROM fired GROUP BY 1, 2 ORDER BY 1;

-- Prepare.
CALL race.dataflow();
CALL race.draft_reset();
TRUNCATE fired;
SELECT story.submit() IS NOT NULL AS queued;
TABLE roles;

-- A sweep that amends.
CALL race.due('abort');
TRUNCATE fired;
SELECT action FROM flowrules.sweep();
TABLE roles;

-- prepare_draft(), and a detach that takes its edit back and returns a held entry.
CALL race.held('{acme/refunds}');
CALL race.draft_reset();
TRUNCATE fired;
SELECT count(*) FROM flowrules.prepare_draft(story.draft_id());
SELECT count(*) FROM flowrules.detach(force => true);
TABLE roles;
