\i test/flow/concurrency/load.sql
-- Prepare runs in the user's own session.  Nothing that the user sets or creates there affects it.

CALL race.dataflow();
SELECT story.tenant('outsider');
SELECT story.draft_reset('acme/orders'), story.open_draft('owner@outsider.example', 'outside'),
       story.draft_reset('acme/orders', 'outside');
SELECT story.user_id('owner@acme.example') AS owner, story.draft_id() AS own_draft,
       story.user_id('owner@outsider.example') AS outsider,
       story.draft_id('outside') AS outside_draft \gset
CREATE SCHEMA mine AUTHORIZATION authenticated;

-- A new backend, so that flowrules makes its plans in these surroundings.
\connect
SET ROLE authenticated;

-- Tables with the host's names.  The host's user_roles() names its tables without a schema.
CREATE TEMP TABLE live_specs ();
CREATE TEMP TABLE draft_specs ();
CREATE TEMP TABLE role_grants (subject_role text, object_role text, capability grant_capability);
CREATE TEMP TABLE user_grants AS
SELECT :'outsider'::uuid AS user_id, 'acme/'::catalog_prefix AS object_role,
       'admin'::grant_capability AS capability;
GRANT SELECT ON user_grants, role_grants TO PUBLIC;
GRANT USAGE ON SCHEMA mine TO PUBLIC;

-- Types, functions and operators that work, but raise if a trigger uses them.
CREATE FUNCTION mine.outside_triggers() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF pg_catalog.pg_trigger_depth() > 0 THEN
        RAISE 'role % ran the user''s code', current_user;
    END IF;
    RETURN true;
END
$$;
CREATE FUNCTION mine.starts_with(a text, b text) RETURNS boolean LANGUAGE sql
RETURN mine.outside_triggers() AND pg_catalog.starts_with(a, b);
CREATE FUNCTION mine.pg_notify(a text, b text) RETURNS boolean LANGUAGE sql
RETURN mine.outside_triggers();
CREATE FUNCTION mine.same(a macaddr8, b macaddr8) RETURNS boolean LANGUAGE sql
RETURN mine.outside_triggers() AND a = b;
CREATE FUNCTION mine.same(a text, b text) RETURNS boolean LANGUAGE sql
RETURN mine.outside_triggers() AND a = b;
CREATE OPERATOR mine.= (FUNCTION = mine.same, LEFTARG = macaddr8, RIGHTARG = macaddr8);
CREATE OPERATOR mine.= (FUNCTION = mine.same, LEFTARG = text, RIGHTARG = text);
CREATE DOMAIN pg_temp.uuid AS pg_catalog.uuid CHECK (mine.outside_triggers());
CREATE DOMAIN pg_temp.macaddr8 AS pg_catalog.macaddr8 CHECK (mine.outside_triggers());
CREATE DOMAIN pg_temp.text AS pg_catalog.text CHECK (mine.outside_triggers());

SET search_path = pg_temp, mine, pg_catalog;
SET DateStyle = 'German, DMY';
SET bytea_output = escape;
SET array_nulls = off;
SET transform_null_equals = on;

-- The owner's draft gets its reader, and the outsider's does not.
SET request.jwt.claim.sub = :'owner';
INSERT INTO public.publications (draft_id) VALUES (:'own_draft');
SELECT catalog_name FROM public.draft_specs ORDER BY 1;
SET request.jwt.claim.sub = :'outsider';
INSERT INTO public.publications (draft_id) VALUES (:'outside_draft');
SELECT catalog_name FROM public.draft_specs ORDER BY 1;

-- The session is as the user left it.
SELECT current_user, current_setting('search_path') AS search_path;

\connect
TABLE events;
SELECT * FROM agent.run_publications();
TABLE race.orders;
